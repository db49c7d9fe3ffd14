import { randomUUID } from 'node:crypto';
import type { OpenCall } from '../gate/open-call.ts';
import { Recent } from '../shared/recent.ts';
import type { Id } from '../wire/ids.ts';
import type { Response } from '../wire/messages.ts';

export interface Asked {
  readonly method: string;
  /** Set where the reply is a call's output, and so is inspected and recorded. */
  readonly call?: OpenCall | undefined;
  readonly onResult?: (result: unknown) => void;
  /** Kept for lists and subscriptions. */
  readonly params?: unknown;
  /** Set where the request is ours, so that its reply goes no further. It gets undefined if none will come. */
  readonly settle?: (reply: Response | undefined) => void;
}

export const OWN_PREFIX = 'portcullis-';

/** A request of our own, under an id that the other side's cannot collide with. The caller sends `text`. */
export function askOwn(
  pending: Pending,
  method: string,
  params: object,
): { id: Id; text: string; reply: Promise<Response | undefined> } {
  const name = OWN_PREFIX + randomUUID();
  const id = JSON.stringify(name) as Id;
  const reply = new Promise<Response | undefined>((settle) => pending.add(id, { method, settle }));
  return { id, reply, text: JSON.stringify({ jsonrpc: '2.0', id: name, method, params }) };
}

/** A cancelled request need never be answered, so only so many can be remembered. */
const MAX_CANCELLED = 1000;

/** The requests of one direction that await their answer. */
export class Pending {
  readonly #open = new Map<Id, Asked>();
  readonly #cancelled = new Recent<Id, Asked>(MAX_CANCELLED);

  get(id: Id): Asked | undefined {
    return this.#open.get(id);
  }

  mayBeAnswered(id: Id): boolean {
    return this.#open.has(id) || this.#cancelled.has(id);
  }

  add(id: Id, asked: Asked): void {
    this.#open.set(id, asked);
  }

  /** A reply that crosses its cancellation is still known, and so still inspected. */
  cancel(id: Id): void {
    const asked = this.#open.get(id);
    if (asked && this.#open.delete(id)) this.#cancelled.set(id, asked);
  }

  /** Each request is taken once, so a second reply to it matches nothing. */
  take(id: Id): Asked | undefined {
    const asked = this.#open.get(id) ?? this.#cancelled.get(id);
    this.#open.delete(id);
    this.#cancelled.delete(id);
    return asked;
  }

  /** For a request that will get no reply. True where the other side is still owed an answer to it. */
  abandon(id: Id): boolean {
    const asked = this.take(id);
    asked?.settle?.(undefined);
    return asked !== undefined && !asked.settle;
  }

  get size(): number {
    return this.#open.size;
  }

  ids(): Id[] {
    return [...this.#open.keys()];
  }

  /** A subscription stays open by design, so nobody waits for its answer. */
  get awaitsAnswer(): boolean {
    for (const { method } of this.#open.values()) if (method !== 'subscriptions/listen') return true;
    return false;
  }
}
