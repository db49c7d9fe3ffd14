import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tryLock } from '../../store/file-lock.ts';
import { Scoped } from '../../store/scoped.ts';
import type { Store } from '../../store/store.ts';
import { type AuditRecord, toRecord } from '../records.ts';
import { chainEnds, type Row } from '../schema.ts';

/** The last record that was delivered. Its hash tells this log from another one that has come as far. */
type Position = Pick<Row, 'seq' | 'hash'>;

export interface Unsent {
  readonly records: readonly AuditRecord[];
  /** Where they go on from: past the last one delivered, unless the log was replaced or pruned. */
  readonly after: Position;
  readonly wasReplaced: boolean;
  readonly pruned: number;
}

const START: Position = { seq: 0, hash: '' };
const FOR_EVER_MS = 1000 * 365 * 86_400_000;

/** How far one log has been delivered to one destination. It is kept in the home, where no agent may write. */
export class Cursor {
  readonly #log: Store;
  readonly #positions: Scoped<Position>;
  readonly #scope: string;
  readonly #lockPath: string;

  constructor(state: Store, log: Store, url: URL) {
    const digest = hash('sha256', `${log.path}\n${url}`).slice(0, 32);
    this.#log = log;
    this.#positions = new Scoped(state, 'cursor', FOR_EVER_MS);
    this.#scope = `export:${digest}`;
    this.#lockPath = join(dirname(state.path), 'exports', `${digest}.lock`);
  }

  /** Exports to one destination take turns, so that they send nothing twice. Undefined while it is another's turn. */
  async inTurn<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const lock = tryLock(this.#lockPath);
    return lock && work().finally(() => lock.close());
  }

  /** From one snapshot, which ends before anything is sent. */
  unsent(most: number): Unsent {
    const log = this.#log;
    const last = this.#positions.get(this.#scope) ?? START;
    if (!existsSync(log.path)) return { records: [], after: last, wasReplaced: false, pruned: 0 };
    return log.read(() => {
      log.statement('BEGIN').run();
      const ends = chainEnds(log);
      const oldEnd = { seq: ends.pruned_seq, hash: ends.pruned_hash };
      const found =
        last.seq === oldEnd.seq ? oldEnd : log.statement('SELECT hash FROM records WHERE seq = ?').get(last.seq);
      const wasReplaced = last.seq >= oldEnd.seq && found?.hash !== last.hash;
      const pruned = Math.max(0, oldEnd.seq - (wasReplaced ? 0 : last.seq));
      const after = wasReplaced || pruned > 0 ? oldEnd : last;
      const rows = log.statement('SELECT * FROM records WHERE seq > ? ORDER BY seq LIMIT ?').all(after.seq, most);
      log.statement('COMMIT').run();
      return { records: (rows as Row[]).map(toRecord), after, wasReplaced, pruned };
    });
  }

  moveTo({ seq, hash }: Position): void {
    this.#positions.set(this.#scope, '', { seq, hash });
  }
}
