import type { Store } from '../store/store.ts';

/** The `once` rules that any process has spent. */
export class SpentRules {
  readonly #state: Store;

  constructor(state: Store) {
    this.#state = state;
  }

  readonly isSpent = (digest: string): boolean =>
    this.#state.read(() => this.#state.statement('SELECT 1 FROM spent_rules WHERE digest = ?').get(digest)) !==
    undefined;

  /** Spends all of them or none. False means that another process was first. */
  spend(digests: readonly string[], now: number): boolean {
    if (digests.length === 0) return true;
    return this.#state.transaction(() => {
      if (digests.some(this.isSpent)) return false;
      const insert = this.#state.statement('INSERT OR IGNORE INTO spent_rules (digest, spent_at) VALUES (?, ?)');
      for (const digest of digests) insert.run(digest, now);
      return true;
    });
  }

  refund(digests: readonly string[]): void {
    for (const digest of digests) {
      this.#state.transaction(() => this.#state.statement('DELETE FROM spent_rules WHERE digest = ?').run(digest));
    }
  }
}
