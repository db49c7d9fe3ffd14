import { CANCELLED, type Held } from '../gate/waiting.ts';
import { at } from '../shared/json.ts';
import { Recent } from '../shared/recent.ts';
import type { Id } from '../wire/ids.ts';
import type { Request } from '../wire/messages.ts';

/** A request whose call, or whose result, the gate may hold. */
export interface Owed {
  /** There is none to answer for a notification, after a cancellation, or between two rounds of a request. */
  id: Id | undefined;
}

const MAX_APPROVED = 100;

/** The protocol's side of what the gate holds: the ids that are owed an answer, and the rounds of one call. */
export class HeldRequests {
  readonly #held = new Map<Owed, Held>();
  /** By the `requestState` under which the client was told to come back. False means that it brought another call. */
  readonly rounds = new Map<unknown, (request: Request) => boolean>();
  /** The rules that were approved for a call whose server wants another round of it. */
  readonly approved = new Recent<string, readonly string[]>(MAX_APPROVED);
  /** What the client declared in `initialize`. */
  clientCapabilities: unknown;

  add(owed: Owed, held: Held): void {
    this.#held.set(owed, held);
  }

  delete(owed: Owed): void {
    this.#held.delete(owed);
  }

  has(id: Id): boolean {
    return this.#find(id) !== undefined;
  }

  cancel(id: Id): void {
    const [owed, held] = this.#find(id) ?? [];
    if (owed) owed.id = undefined;
    held?.refuse(CANCELLED);
  }

  /** True where the request is a held call's next round, which that call has now taken over. */
  resume(request: Request): boolean {
    return this.rounds.size > 0 && (this.rounds.get(at(request.params, 'requestState'))?.(request) ?? false);
  }

  #find(id: Id): [Owed, Held] | undefined {
    for (const entry of this.#held) if (entry[0].id === id) return entry;
    return undefined;
  }
}
