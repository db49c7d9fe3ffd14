import { steadily } from '../store/steady.ts';
import type { Store } from '../store/store.ts';
import { compact, type Waiting } from './compaction.ts';
import { expire, stepAfterJump } from './expiry.ts';
import { Finder } from './finder.ts';
import { dropAllFolds, dropDeadFolds, foldTail, isTailLong } from './folds.ts';
import type { Key } from './hashes.ts';
import {
  costOf,
  hashed,
  type Kind,
  LIFETIME_MS,
  type Origin,
  packed,
  ROW_COST,
  SOURCE_COLUMNS,
  type Source,
} from './rows.ts';
import { summaryOf } from './summary.ts';
import { Typed } from './typed.ts';
import { View } from './view.ts';

export { LIFETIME_MS, type Origin, type Source };

const MAX_FRAGMENTS = 4_000_000;
/** Less than this share of the capacity is not worth a compaction. */
const COMPACTION_STEP = 1 / 16;
/** Secrets have room of their own beyond the limit, so that a flood of text does not keep them out. */
const SECRET_RESERVE = 400_000;
/** Each row holds the cost of all rows up to it, so the load is a subtraction. */
const LOAD = `SELECT coalesce((SELECT running FROM taint ORDER BY id DESC LIMIT 1), 0) AS running,
  coalesce((SELECT running - fragments - ${ROW_COST} FROM taint ORDER BY id LIMIT 1), 0) AS base,
  (SELECT running FROM taint WHERE id <= compacted_up_to ORDER BY id DESC LIMIT 1) AS compacted FROM taint_upkeep`;
/** Rows that a clock which was behind dated earlier than the live ones before them. */
const STRANDED = `SELECT total(fragments + ${ROW_COST}) AS cost FROM taint
  WHERE kind IN ('untrusted', 'secret', 'used') AND seen_at <= ?`;
const INSERT = `INSERT INTO taint
  (kind, server, tool, location, call_id, conversation, seen_at, fragments, running, hashes, checks)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
const DROP_OVERFLOW = "DELETE FROM taint WHERE kind = 'overflow' AND conversation IS ?";
const LOST = { kind: 'overflow', fragments: 0, hashes: new Uint8Array(8), checks: null } as const;

/** What all processes have seen in the last hour. A result is one row of keyed hashes. */
export class TaintMemory {
  readonly #state: Store;
  readonly #capacity: number;
  #finder: Finder | undefined;
  /** The key as last seen. */
  #key: Key | undefined;
  /** The newest row that the index is known to have kept up with. */
  #keptUpTo = 0;

  constructor(state: Store, capacity = MAX_FRAGMENTS) {
    this.#state = state;
    this.#capacity = capacity;
  }

  /** Committed on return. False where there was no room: nothing that is remembered makes way. */
  remember(kind: Kind, origin: Origin, values: ReadonlySet<string>, now: number): boolean {
    const state = this.#state;
    const { server, tool, location, callId, conversation = null } = origin;
    // Hashing a large result takes a while, so it is done outside the lock.
    const likelyKey = this.#key ?? state.read(() => summaryOf(state).key);
    let numbers = hashed({ kind, conversation }, likelyKey, values);
    return state.transaction(() => {
      const summary = summaryOf(state);
      const { key } = summary;
      this.#key = key;
      if (key.text !== likelyKey.text) numbers = hashed({ kind, conversation }, key, values);
      expire(state, summary, now);
      const wanted = { kind, conversation, fragments: values.size, ...packed(kind, numbers) };
      const { running, fits } = this.#makeRoom(key, wanted, now);
      if (!fits && kind === 'used') return false;
      if (!fits) state.statement(DROP_OVERFLOW).run(conversation);
      const row = fits ? wanted : LOST;
      const about = [server, tool, location, callId, conversation];
      const { lastInsertRowid } = state
        .statement(INSERT)
        .run(row.kind, ...about, now, row.fragments, running + costOf(row), row.hashes, row.checks);
      this.#keepIndex(key);
      this.#keptUpTo = Number(lastInsertRowid);
      return fits;
    });
  }

  rememberTyped(conversation: string | undefined, text: string): void {
    const key = this.#state.read(() => summaryOf(this.#state).key);
    new Typed(this.#state).note(key, conversation ?? null, text);
  }

  /** Whether any conversation has such a row. It costs far less than `consult`. */
  mayHave(kind: Kind, now: number): boolean {
    return steadily(this.#state, 'taint', () => summaryOf(this.#state)).newest[kind] > now - LIFETIME_MS;
  }

  /** `look` sees one committed state, whatever other processes do meanwhile, and must not write. */
  consult<Result>(conversation: string | undefined, now: number, look: (view: View) => Result): Result {
    const state = this.#state;
    return state.read(() => {
      state.statement('SAVEPOINT look').run();
      let summary = summaryOf(state);
      // A wrapper of an earlier version adds rows and folds none.
      if (stepAfterJump(summary) || (summary.lastId !== this.#keptUpTo && isTailLong(state))) {
        state.statement('RELEASE look').run();
        state.transaction(() => {
          const current = summaryOf(state);
          expire(state, current, now);
          this.#keepIndex(current.key);
        });
        state.statement('SAVEPOINT look').run();
        summary = summaryOf(state);
      }
      const { key, folded, lastId, newest } = summary;
      if (this.#finder?.key.text !== key.text || this.#finder.folded !== folded || this.#finder.lastId > lastId) {
        this.#finder = new Finder(state, key, folded);
      }
      this.#finder.lastId = lastId;
      this.#keptUpTo = lastId;
      const result = look(new View(state, this.#finder, newest, conversation ?? null, now));
      state.statement('RELEASE look').run();
      return result;
    });
  }

  sources(now: number): Source[] {
    const query = `SELECT ${SOURCE_COLUMNS} FROM taint WHERE seen_at > ? AND kind != 'used' ORDER BY id`;
    return this.#state.read(() => this.#state.statement(query).all(now - LIFETIME_MS));
  }

  /** A new key tells every process to drop what it has read. */
  clear(): void {
    this.#state.transaction(() => {
      this.#state.statement('DELETE FROM taint').run();
      this.#state.statement("DELETE FROM scoped WHERE kind IN ('typed', 'saved-page')").run();
      dropAllFolds(this.#state);
      this.#state.statement('UPDATE taint_key SET key = hex(randomblob(16))').run();
    });
  }

  /**
   * A compaction holds the lock while it reads all rows. So a small store gets one each time that its load has doubled,
   * and a large one only when it is full and enough has changed.
   */
  #makeRoom(key: Key, row: Omit<Waiting, 'lacking'>, now: number): { running: number; fits: boolean } {
    const state = this.#state;
    const maxLoad = this.#capacity + (row.kind === 'secret' ? SECRET_RESERVE : 0) - costOf(row);
    let { running, base, compacted } = state.statement(LOAD).get();
    const [load, written] = [running - base, running - (compacted ?? base)];
    const needsRoom = load > maxLoad;
    const step = this.#capacity * COMPACTION_STEP;
    const isDue = needsRoom
      ? written + row.fragments >= step || state.statement(STRANDED).get(now - LIFETIME_MS).cost >= step
      : written >= Math.max(step, load / 2) && load < this.#capacity / 3;
    if (isDue) {
      compact(state, key, now, needsRoom ? { ...row, lacking: load - maxLoad } : undefined);
      ({ running, base } = state.statement(LOAD).get());
    }
    return { running, fits: running - base <= maxLoad };
  }

  #keepIndex(key: Key): void {
    dropDeadFolds(this.#state);
    if (isTailLong(this.#state)) foldTail(this.#state, key);
  }
}
