// The index of the `taint` rows. A row for each fragment would touch a page for each, so the newest rows, the tail, are
// not indexed at all. Once the tail is too long to read for one call, it is folded: sorted by hash into buckets.
// The index only points at rows, and ids are never used again, so whoever deletes a row need not know of it.
import type { Store } from '../store/store.ts';
import { hashOfFragment, type Key } from './hashes.ts';
import { type Packed, ROWS_AFTER, type Row, signOf, unpacked } from './rows.ts';
import { anchorOf } from './secret-marks.ts';

/** A fragment's record is its hash and a pointer. A secret's has its mark as well. */
export const FRAGMENT_WIDTH = 2;
export const SECRET_WIDTH = 3;
export const FOLDED = '(SELECT coalesce(max(up_to), 0) FROM taint_folds)';

/** More would make a fold write more pages, and fewer would make a look read more. */
const FRAGMENT_BUCKETS = 256;
/** A text looks into a bucket for each of its characters, so these have to be small. */
const ANCHORS_IN_BUCKET = 16;
export const SECRET_BUCKETS = 2 ** 16 / ANCHORS_IN_BUCKET;
const TAGS = 2 ** 20;
/** What reading the tail costs, counted in fragments. */
const TAIL_COST = `SELECT total(128 + fragments * iif(kind = 'secret', 32, 1)) AS cost FROM taint WHERE id > ${FOLDED}`;
const MAX_TAIL_COST = 16_384;
const DEAD_FOLDS = `SELECT up_to AS upTo, buckets FROM taint_folds
  WHERE up_to < coalesce((SELECT min(id) FROM taint), ${Number.MAX_SAFE_INTEGER})`;
const DROP_BUCKETS = 'DELETE FROM taint_buckets WHERE up_to = ? AND bucket IN (SELECT value FROM json_each(?))';

export function bucketOfFragment(hash: number): number {
  return Math.floor(hash / 2 ** 32) % FRAGMENT_BUCKETS;
}

export function bucketOfAnchor(anchor: number): number {
  return FRAGMENT_BUCKETS + Math.floor(anchor / ANCHORS_IN_BUCKET);
}

/** 0 for no conversation. Two may share a tag: it only spares a look at most rows of the others. */
export function tagOf(key: Key, conversation: string | null): number {
  return conversation === null ? 0 : 1 + (hashOfFragment(key, conversation) % (TAGS - 1));
}

export function pointerTo(key: Key, { id, kind, conversation }: Omit<Row, keyof Packed>): number {
  return (id * TAGS + tagOf(key, conversation)) * 2 + Number(kind === 'used');
}

export function readPointer(pointer: number): { id: number; tag: number; isUsed: boolean } {
  return { id: Math.floor(pointer / 2 / TAGS), tag: Math.floor(pointer / 2) % TAGS, isUsed: pointer % 2 === 1 };
}

export function isTailLong(state: Store): boolean {
  return state.statement(TAIL_COST).get().cost > MAX_TAIL_COST;
}

/** For use inside a transaction. */
export function foldTail(state: Store, key: Key): void {
  const { folded, upTo } = state.statement(`SELECT ${FOLDED} AS folded, max(id) AS upTo FROM taint`).get();
  if (upTo <= folded) return;
  const buckets: number[][] = [];
  const recordsOf = (bucket: number): number[] => (buckets[bucket] ??= []);
  for (const row of state.statement(ROWS_AFTER).all(folded) as Row[]) {
    const [numbers, pointer, sign] = [unpacked(row), pointerTo(key, row), signOf(row)];
    for (let index = 0; index < numbers.length; index++) {
      const hash = sign * (numbers[index] as number);
      if (row.kind === 'secret') {
        const mark = numbers[++index] as number;
        recordsOf(bucketOfAnchor(anchorOf(mark))).push(hash, pointer, mark);
      } else recordsOf(bucketOfFragment(hash)).push(hash, pointer);
    }
  }
  const insert = state.statement('INSERT INTO taint_buckets VALUES (?, ?, ?)');
  const filled: number[] = [];
  buckets.forEach((records, bucket) => {
    insert.run(bucket, upTo, new Uint8Array(new Float64Array(records).buffer));
    filled.push(bucket);
  });
  state.statement('INSERT INTO taint_folds VALUES (?, ?)').run(upTo, JSON.stringify(filled));
}

/** Removes the folds whose rows are all gone. For use inside a transaction. */
export function dropDeadFolds(state: Store): void {
  for (const { upTo, buckets } of state.statement(DEAD_FOLDS).all()) {
    state.statement(DROP_BUCKETS).run(upTo, buckets);
    state.statement('DELETE FROM taint_folds WHERE up_to = ?').run(upTo);
  }
}

export function dropAllFolds(state: Store): void {
  state.statement('DELETE FROM taint_buckets').run();
  state.statement('DELETE FROM taint_folds').run();
}
