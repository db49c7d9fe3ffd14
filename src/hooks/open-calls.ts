import type { ToolUse } from '../clients/dialects/dialect.ts';
import type { Asked } from '../gate/door.ts';
import type { OpenCall } from '../gate/open-call.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { elapsedMs } from '../shared/clock.ts';
import { sha256 } from '../shared/digest.ts';
import { stringsIn } from '../shared/json.ts';
import { Scoped } from '../store/scoped.ts';
import { type Store, unlessUnusable } from '../store/store.ts';

export interface KeptCall extends OpenCall {
  readonly asked?: Asked | undefined;
}

const KEPT_MS = 86_400_000;
const LONGEST_TEXT = 200;

/** The calls that a hook has released, for the hook that gets their result. */
export class OpenCalls {
  readonly #calls: Scoped<KeptCall>;
  readonly #scope: string;

  constructor(state: Store, scope: string) {
    this.#calls = new Scoped(state, 'open-call', KEPT_MS);
    this.#scope = scope;
  }

  keep(use: ToolUse, call: KeptCall, redactor: Redactor): void {
    const shown = (text: string): string => redactor.text(text, LONGEST_TEXT).text;
    this.#calls.set(this.#scope, `${keyOf(use)} ${call.callId}`, {
      ...call,
      caller: { ...call.caller, name: shown(call.caller.name) },
      location: call.location && shown(call.location),
      startedAt: call.startedAt + clockOffset(),
    });
  }

  /** One with an id stays, since a call in the background has more results than one. */
  take(use: Pick<ToolUse, 'id'> & Partial<ToolUse>): KeptCall | undefined {
    // The newest first: an older one may have been declined in the client's own prompt.
    for (const [key, call] of this.#calls.entries(this.#scope, `${keyOf(use)} `).reverse()) {
      // A row that cannot be removed still says whose result this is.
      if (use.id !== undefined || (unlessUnusable(() => this.#calls.delete(this.#scope, key)) ?? true))
        return { ...call, startedAt: call.startedAt - clockOffset() };
    }
    return undefined;
  }
}

/** Without an id, a call is known by its texts. Gemini CLI adds numbers to the arguments while the tool runs. */
function keyOf({ id, name, input }: Partial<ToolUse>): string {
  return sha256(JSON.stringify(id ?? [name, stringsIn(input).sort()])).slice(0, 32);
}

/** From this process's clock to one that all processes share. */
function clockOffset(): number {
  return Date.now() - elapsedMs();
}
