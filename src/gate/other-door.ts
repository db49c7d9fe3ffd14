// An MCP call fires the client's hook and then passes its wrapper. This is what the two tell each other: the wrapper that
// it is there, so that the call is decided once, and the hook whose call is coming.

import { canonical } from '../pins/canonical.ts';
import { sha256 } from '../shared/digest.ts';
import type { Party } from '../shared/types.ts';
import { isRunning } from '../store/dashboards.ts';
import { Scoped } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';
import { clientProcess } from '../transport/client-process.ts';

export interface RunningWrapper {
  readonly runId: string;
  readonly pid: number;
  readonly server: string;
  readonly tools: readonly string[];
}

const WRAPPER_MS = 90 * 86_400_000;
/** The client's own prompt may come between the hook and the call. */
const ANNOUNCEMENT_MS = 3_600_000;

/** Between the processes that one running client started. */
export class OtherDoor {
  readonly #scope = `process:${clientProcess()}`;
  readonly #wrappers: Scoped<RunningWrapper>;
  readonly #announcements: Scoped<Party>;

  constructor(state: Store) {
    this.#wrappers = new Scoped(state, 'wrapper', WRAPPER_MS);
    this.#announcements = new Scoped(state, 'announcement', ANNOUNCEMENT_MS);
  }

  enter(wrapper: RunningWrapper): void {
    this.#wrappers.set(this.#scope, wrapper.runId, wrapper);
  }

  leave(runId: string): void {
    this.#wrappers.delete(this.#scope, runId);
  }

  /** One that was killed leaves its row behind, so the process is looked for. */
  wrappers(): RunningWrapper[] {
    return this.#wrappers.entries(this.#scope).flatMap(([, wrapper]) => (isRunning(wrapper.pid) ? wrapper : []));
  }

  announce({ runId }: RunningWrapper, given: unknown, callId: string, party: Party): void {
    this.#announcements.set(this.#scope, `${runId} ${digestOf(given)} ${callId}`, party);
  }

  /** Whose call this is. Where two conversations announced the same one, that cannot be told. */
  claim(runId: string, given: unknown): Party | undefined {
    const all = this.#announcements.mayHave(this.#scope) ? this.#announcements.entries(this.#scope, `${runId} `) : [];
    if (all.length === 0) return undefined;
    const digest = digestOf(given);
    const same = all.filter(([key]) => key.includes(digest));
    const [key, party] = same[0] ?? [];
    if (key === undefined) return undefined;
    // It stays, so that the second of the two calls is not taken for the other's.
    if (same.some(([, other]) => other.conversation !== party?.conversation)) return { client: party?.client };
    this.#announcements.delete(this.#scope, key);
    return party;
  }
}

function digestOf(given: unknown): string {
  return sha256(canonical(given ?? {}));
}
