import type { Refusal } from './refusals.ts';

/** What a door sees of a call or a result that is held. */
export interface Held {
  readonly about: 'call' | 'result';
  refuse(refusal: Refusal): void;
}

export const CANCELLED: Refusal = {
  kind: 'abandoned',
  ruleIds: ['cancelled'],
  reasons: ['The client cancelled the call'],
};

/** What this process should not end before. */
export class Waiting {
  readonly held = new Set<Held>();
  #clientLeft: AbortController | undefined;
  #errands = 0;

  get size(): number {
    return this.held.size + this.#errands;
  }

  /** Keeps the process until `errand` is done, which must take a bounded time and not reject. */
  waitFor(errand: Promise<unknown>): void {
    this.#errands++;
    void errand.then(() => this.#errands--);
  }

  /** Nobody would get the result of a call that is approved after this. */
  get clientLeft(): AbortSignal {
    this.#clientLeft ??= new AbortController();
    return this.#clientLeft.signal;
  }

  noteClientLeft(): void {
    this.#clientLeft ??= new AbortController();
    this.#clientLeft.abort();
  }

  abandon(about: Held['about'], ruleId: string, reason: string): void {
    for (const held of this.held) {
      if (held.about === about) held.refuse({ kind: 'abandoned', ruleIds: [ruleId], reasons: [reason] });
    }
  }
}
