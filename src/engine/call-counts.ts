// What `call_count` counts: the calls of one conversation, or of one run.
import type { Policy } from '../policy/policy.ts';
import type { Store } from '../store/store.ts';

type Counted = ReturnType<Policy['counted']>;

export interface CallCounts {
  note(scope: string, counted: Counted, now: number): void;
  /** The count need not go past `upTo`. */
  count(scope: string, pattern: string, since: number, upTo: number): number;
}

/** For real calls, which may each come by a process of their own. */
export class StoredCounts implements CallCounts {
  readonly #state: Store;

  constructor(state: Store) {
    this.#state = state;
  }

  note(scope: string, counted: Counted, now: number): void {
    if (counted.length === 0) return;
    this.#state.transaction(() => {
      this.#state.statement('DELETE FROM call_counts WHERE expires_at <= ?').run(now);
      const insert = 'INSERT INTO call_counts (scope, pattern, made_at, expires_at) VALUES (?, ?, ?, ?)';
      for (const { pattern, windowMs } of counted)
        this.#state.statement(insert).run(scope, pattern, now, now + windowMs);
    });
  }

  count(scope: string, pattern: string, since: number, upTo: number): number {
    const query = `SELECT count(*) AS calls
      FROM (SELECT 1 FROM call_counts WHERE scope = ? AND pattern = ? AND made_at > ? LIMIT ?)`;
    return this.#state.read(() => this.#state.statement(query).get(scope, pattern, since, upTo)).calls;
  }
}

/** For calls that are only tried or replayed, and must not count against real ones. */
export class TrialCounts implements CallCounts {
  readonly #times = new Map<string, number[]>();

  note(scope: string, counted: Counted, now: number): void {
    for (const { pattern, upTo } of counted) {
      const times = this.#times.get(`${scope}\n${pattern}`) ?? [];
      times.push(now);
      this.#times.set(`${scope}\n${pattern}`, times.length > 2 * upTo ? times.slice(-upTo) : times);
    }
  }

  count(scope: string, pattern: string, since: number): number {
    const times = this.#times.get(`${scope}\n${pattern}`) ?? [];
    let [low, high] = [0, times.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((times[middle] as number) > since) high = middle;
      else low = middle + 1;
    }
    return times.length - low;
  }
}
