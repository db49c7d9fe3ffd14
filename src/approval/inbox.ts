import { randomBytes } from 'node:crypto';
import { isRunning } from '../store/dashboards.ts';
import { Scoped } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';
import { type Answer, type Choice, describeAnswer } from './answers.ts';
import { Grants, type Offer } from './grants.ts';
import type { Prompt } from './prompt.ts';

export interface PendingApproval extends Prompt {
  readonly id: string;
  readonly createdAt: string;
  /** False once the call was refused for lack of an answer. A yes then serves its retry. */
  readonly waiting: boolean;
}

/** What whoever answers needs, and nobody is shown. A wrapper of an earlier version leaves none. */
export interface Terms extends Offer {
  /** The path of the log that has the call. */
  readonly log: string;
}

export interface Answered {
  readonly prompt: Prompt;
  readonly log: string | undefined;
  /** Its call has been refused, so no wrapper will put this answer on record. */
  readonly isLate: boolean;
}

type Stored = Prompt & { readonly terms?: Terms };

/** How long a yes serves, and how long a request stays open after its call gave up. */
export const LATE_MS = 5 * 60_000;

const OUTCOME_MS = 3_600_000;
const IS_OPEN = 'choice IS NULL AND expires_at > ?';

/**
 * The requests for approval of all wrappers. A row is open, then answered, then taken; taking deletes it, so that one
 * answer serves one call. `binding` is a digest of all that the person agreed to.
 */
export class Inbox {
  readonly #state: Store;
  /** The answers that won, for whoever comes second. */
  readonly #outcomes: Scoped<Answer>;
  readonly #looks: Scoped<true>;

  constructor(state: Store) {
    this.#state = state;
    this.#outcomes = new Scoped(state, 'answer', OUTCOME_MS);
    this.#looks = new Scoped(state, 'look', LATE_MS);
  }

  /** Joins the request that an identical call left behind, answered or not, or else makes one. */
  request(binding: string, prompt: Stored, waitMs: number): string {
    const now = Date.now();
    return this.#state.transaction(() => {
      this.#run('DELETE FROM approvals WHERE expires_at <= ?', now);
      const left = `SELECT id, choice FROM approvals
        WHERE binding = ? AND waits_until <= ? AND choice IS NOT 'deny' ORDER BY choice IS NULL LIMIT 1`;
      const row = this.#state.statement(left).get(binding, now) as { id: string; choice: Choice | null } | undefined;
      const id = row?.id ?? randomBytes(4).toString('hex');
      if (row?.choice) return id;
      const put = `INSERT OR REPLACE INTO approvals (id, binding, prompt, created_at, waits_until, expires_at)
        VALUES (?, ?, ?, ?, ?, ?)`;
      this.#run(put, id, binding, JSON.stringify(prompt), now, now + waitMs, now + waitMs + LATE_MS);
      return id;
    });
  }

  /** Undefined where it is no longer open: the first answer wins. */
  answer(id: string, answer: Answer): Answered | undefined {
    const now = Date.now();
    return this.#state.transaction(() => {
      const query = `SELECT prompt, waits_until FROM approvals WHERE id = ? AND ${IS_OPEN}`;
      const row = this.#state.statement(query).get(id, now);
      if (!row) return undefined;
      const { terms, ...prompt } = JSON.parse(row.prompt) as Stored;
      // Between two rounds a call waits past its time.
      const isLate = row.waits_until === 0 || (row.waits_until <= now && !(terms && isRunning(terms.pid)));
      // The yes is then free for a retry too, in case the wrapper that waited for it has died.
      const update = `UPDATE approvals SET choice = ?, approver = ?, expires_at = ?, waits_until = min(waits_until, ?)
        WHERE id = ?`;
      this.#run(update, answer.choice, answer.approver, now + LATE_MS, now + 1000, id);
      for (const name of [id, prompt.callId]) this.#outcomes.set('inbox', name, answer);
      if (answer.choice === 'run' && terms && isLate) {
        new Grants(this.#state).give(terms, prompt, answer);
        // The grant serves the retry, so that revoking it leaves no yes behind. It accepts no definition.
        if (prompt.changes.length === 0 && terms.covers.length > 0) this.withdraw(id);
      }
      return { prompt, log: terms?.log, isLate };
    });
  }

  /** Why a request, or a call's, takes no answer. Completes "It ...". */
  whyClosed(id: string): string {
    const winner = this.#outcomes.get('inbox', id);
    return winner
      ? `was already ${describeAnswer(winner)}, and the first answer wins`
      : 'is not waiting: it was withdrawn, has expired or was answered long ago';
  }

  status(id: string): 'open' | 'answered' | 'gone' {
    const query = 'SELECT choice FROM approvals WHERE id = ? AND expires_at > ?';
    const row = this.#state.read(() => this.#state.statement(query).get(id, Date.now()));
    if (!row) return 'gone';
    return row.choice === null ? 'open' : 'answered';
  }

  /** Spends the answer. Of several who try, one gets it. */
  take(id: string): Answer | undefined {
    const query =
      'DELETE FROM approvals WHERE id = ? AND choice NOT NULL AND expires_at > ? RETURNING choice, approver';
    return this.#state.transaction(() => this.#state.statement(query).all(id, Date.now())[0]);
  }

  /** The call stops waiting. It gets the answer if there is one, and any later one is for its retry. */
  leave(id: string, takesAnswer: boolean): Answer | undefined {
    return this.#state.transaction(() => {
      const answer = takesAnswer ? this.take(id) : undefined;
      this.#run('UPDATE approvals SET waits_until = 0 WHERE id = ?', id);
      return answer;
    });
  }

  withdraw(id: string): void {
    this.#state.transaction(() => this.#run('DELETE FROM approvals WHERE id = ?', id));
  }

  pending(): PendingApproval[] {
    const now = Date.now();
    const query = `SELECT id, prompt, created_at, waits_until FROM approvals WHERE ${IS_OPEN} ORDER BY created_at`;
    const rows = this.#state.read(() => this.#state.statement(query).all(now));
    return rows.map((row) => {
      const { terms: _, ...prompt } = JSON.parse(row.prompt) as Stored;
      return {
        id: row.id,
        createdAt: new Date(row.created_at).toISOString(),
        waiting: row.waits_until > now,
        ...prompt,
      };
    });
  }

  /** Somebody has listed the requests, and so may answer the next. */
  noteLook(): void {
    this.#looks.set('inbox', '', true);
  }

  get isWatched(): boolean {
    return this.#looks.get('inbox') ?? false;
  }

  #run(sql: string, ...values: (string | number)[]): void {
    this.#state.statement(sql).run(...values);
  }
}
