// Cursor and VS Code call other clients' hooks too, so two of ours may get one event. It is decided and recorded once.

import type { HookEvent } from '../clients/dialects/dialect.ts';
import { sha256 } from '../shared/digest.ts';
import type { JsonObject } from '../shared/json.ts';
import { isRunning } from '../store/dashboards.ts';
import { Scoped } from '../store/scoped.ts';
import { type Store, unlessUnusable } from '../store/store.ts';

type Answer = JsonObject | undefined;

interface Claim {
  readonly hook: string;
  readonly pid: number;
  /** Set once it has answered. */
  readonly outcome?: { readonly answer: Answer } | 'not kept';
}

const KEPT_MS = 600_000;
/** By then the other hook has answered or is gone, and the client has not yet given up on this one. */
const WAIT_MS = 290_000;
const POLL_MS = 20;

/** The hook that comes first finds the answer, and the other repeats it. */
export async function answerOnce(
  event: HookEvent,
  hook: string,
  state: Store,
  scope: string,
  find: () => Promise<Answer>,
): Promise<Answer> {
  if (!('use' in event) || event.use.id === undefined) return find();
  const claims = new Scoped<Claim>(state, 'hook-claim', KEPT_MS);
  const { pid } = process;
  const key = sha256(JSON.stringify(event));
  const isTwin = unlessUnusable(() =>
    state.transaction(() => {
      const isTaken = (claims.get(scope, key)?.hook ?? hook) !== hook;
      if (!isTaken) claims.set(scope, key, { hook, pid });
      return isTaken;
    }),
  );
  if (isTwin) {
    const outcome = await outcomeOf(() => claims.get(scope, key));
    return outcome === 'not kept' ? find() : outcome.answer;
  }
  let outcome: Claim['outcome'] = 'not kept';
  try {
    const answer = await find();
    // An answer to a result may hold all of it.
    if (event.kind === 'before' || answer === undefined) outcome = { answer };
    return answer;
  } finally {
    unlessUnusable(() => claims.set(scope, key, { hook, pid, outcome }));
  }
}

async function outcomeOf(read: () => Claim | undefined): Promise<NonNullable<Claim['outcome']>> {
  for (let claim = read(); claim && !claim.outcome && isRunning(claim.pid); claim = read()) {
    if (performance.now() > WAIT_MS) break;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  const outcome = read()?.outcome;
  if (outcome) return outcome;
  throw new Error('the other hook that was given this event never answered');
}
