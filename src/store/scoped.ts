import { steadily } from './steady.ts';
import type { Store } from './store.ts';

/** Whose a call is: its conversation's where that is known, else its wrapper's run's. */
export function scopeOf(conversation: string | undefined, runId: string): string {
  return conversation === undefined ? `run:${runId}` : `conversation:${conversation}`;
}

const LIVE = 'scope = ? AND kind = ? AND expires_at > ?';

/** One kind of small thing that has to outlive a process, such as a grant or an open call. Each expires by itself. */
export class Scoped<Value> {
  readonly #state: Store;
  readonly #kind: string;
  readonly #lifetimeMs: number;

  constructor(state: Store, kind: string, lifetimeMs: number) {
    this.#state = state;
    this.#kind = kind;
    this.#lifetimeMs = lifetimeMs;
  }

  /** For a kind that every call asks about, and that is seldom there. What has expired may still count. */
  mayHave(scope: string): boolean {
    const query = 'SELECT 1 FROM scoped WHERE scope = ? AND kind = ? LIMIT 1';
    const ask = (): boolean => this.#state.statement(query).get(scope, this.#kind) !== undefined;
    return steadily(this.#state, `${this.#kind} ${scope}`, ask);
  }

  get(scope: string, key = ''): Value | undefined {
    const query = `SELECT value FROM scoped WHERE ${LIVE} AND key = ?`;
    const row = this.#state.read(() => this.#state.statement(query).get(scope, this.#kind, Date.now(), key));
    return row && JSON.parse(row.value);
  }

  /** Those whose key starts with `prefix`, by key. */
  entries(scope: string, prefix = ''): [key: string, value: Value][] {
    const query = `SELECT key, value FROM scoped WHERE ${LIVE} AND key >= ? AND key < ? ORDER BY key`;
    const rows = this.#state.read(() =>
      this.#state.statement(query).all(scope, this.#kind, Date.now(), prefix, `${prefix}\u{10ffff}`),
    );
    return rows.map(({ key, value }) => [key, JSON.parse(value)]);
  }

  /** Those of every scope, the newest last. */
  all(): { scope: string; key: string; value: Value; expiresAt: number }[] {
    const query = 'SELECT * FROM scoped WHERE kind = ? AND expires_at > ? ORDER BY expires_at';
    const rows = this.#state.read(() => this.#state.statement(query).all(this.#kind, Date.now()));
    return rows.map(({ scope, key, value, expires_at }) => ({
      scope,
      key,
      value: JSON.parse(value),
      expiresAt: expires_at,
    }));
  }

  set(scope: string, key: string, value: Value): void {
    const now = Date.now();
    this.#state.transaction(() => {
      this.#state.statement('DELETE FROM scoped WHERE expires_at <= ?').run(now);
      this.#state
        .statement('INSERT OR REPLACE INTO scoped (scope, kind, key, value, expires_at) VALUES (?, ?, ?, ?, ?)')
        .run(scope, this.#kind, key, JSON.stringify(value), now + this.#lifetimeMs);
    });
  }

  /** False where it was gone already, so that of several who take one thing, one gets it. */
  delete(scope: string, key: string): boolean {
    const query = 'DELETE FROM scoped WHERE scope = ? AND kind = ? AND key = ?';
    return this.#state.transaction(() => this.#state.statement(query).run(scope, this.#kind, key).changes) > 0;
  }
}
