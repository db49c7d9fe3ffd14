import type { Store } from '../store/store.ts';
import type { Encoding } from './decodings.ts';
import { bucketOfAnchor, bucketOfFragment, FRAGMENT_WIDTH, pointerTo, SECRET_BUCKETS, SECRET_WIDTH } from './folds.ts';
import { HashList } from './hash-list.ts';
import { hashOfFragment, hashOfSecret, type Key } from './hashes.ts';
import { numbersIn, ROWS_AFTER, type Row, signOf, unpacked } from './rows.ts';
import { anchorOf, Marks, markOf } from './secret-marks.ts';

interface TailRow {
  readonly hashes: HashList;
  readonly sign: number;
  readonly pointer: number;
}

const BUCKETS = `SELECT bucket, CAST(group_concat(records, '') AS BLOB) AS records FROM taint_buckets
  WHERE bucket IN (SELECT value FROM json_each(?)) GROUP BY bucket`;
const EMPTY = new HashList(new Float64Array(0), 1);

/**
 * Which rows hold a value, as pointers, the newest first. It reads the tail and a bucket when a look first needs them,
 * and serves until the next fold. Some of the rows may have expired or gone since.
 */
export class Finder {
  readonly key: Key;
  readonly folded: number;
  /** The newest row in the store. */
  lastId = 0;
  readonly #state: Store;
  readonly #buckets = new Map<number, HashList>();
  readonly #fragmentTail: TailRow[] = [];
  readonly #secretTail: TailRow[] = [];
  readonly #marks: Marks;
  #readUpTo: number;
  #unreadSecretBuckets: number;

  constructor(state: Store, key: Key, folded: number) {
    this.#state = state;
    this.key = key;
    this.folded = folded;
    this.#readUpTo = folded;
    this.#unreadSecretBuckets = folded === 0 ? 0 : SECRET_BUCKETS;
    this.#marks = new Marks((anchors) => this.#loadMarks(anchors));
  }

  fragment(value: string): number[] {
    this.#readTail();
    const hash = hashOfFragment(this.key, value);
    const bucket = bucketOfFragment(hash);
    if (!this.#buckets.has(bucket)) this.#load([bucket], FRAGMENT_WIDTH);
    return this.#pointersTo(hash, this.#fragmentTail, bucket);
  }

  *secrets(text: string): Iterable<{ secret: string; encoding: Encoding; pointers: number[] }> {
    this.#readTail();
    for (const [secret, encoding] of this.#marks.candidates(text)) {
      const bucket = bucketOfAnchor(anchorOf(markOf(secret)));
      const pointers = this.#pointersTo(hashOfSecret(this.key, secret), this.#secretTail, bucket);
      if (pointers.length > 0) yield { secret, encoding, pointers };
    }
  }

  #pointersTo(hash: number, tail: readonly TailRow[], bucket: number): number[] {
    const pointers: number[] = [];
    for (const { hashes, sign, pointer } of tail)
      if (hashes.positionsOf(sign * hash).length > 0) pointers.push(pointer);
    const records = this.#buckets.get(bucket) ?? EMPTY;
    for (const at of records.positionsOf(hash)) pointers.push(records.numbers[at + 1] as number);
    return pointers;
  }

  #readTail(): void {
    if (this.#readUpTo >= this.lastId) return;
    for (const row of this.#state.statement(ROWS_AFTER).all(this.#readUpTo) as Row[]) {
      const [numbers, isSecret] = [unpacked(row), row.kind === 'secret'];
      const hashes = new HashList(numbers, isSecret ? 2 : 1);
      const tail = isSecret ? this.#secretTail : this.#fragmentTail;
      tail.unshift({ hashes, sign: signOf(row), pointer: pointerTo(this.key, row) });
      if (isSecret) for (let at = 1; at < numbers.length; at += 2) this.#marks.add(numbers[at] as number);
    }
    this.#readUpTo = this.lastId;
  }

  #loadMarks(anchors: Uint16Array): void {
    if (this.#unreadSecretBuckets === 0) return;
    const missing = new Set<number>();
    for (const anchor of anchors) if (!this.#buckets.has(bucketOfAnchor(anchor))) missing.add(bucketOfAnchor(anchor));
    if (missing.size === 0) return;
    for (const { numbers } of this.#load([...missing], SECRET_WIDTH)) {
      for (let at = 0; at < numbers.length; at += SECRET_WIDTH) this.#marks.add(numbers[at + 2] as number);
    }
    this.#unreadSecretBuckets -= missing.size;
  }

  /** Returns those that hold anything. */
  #load(buckets: readonly number[], width: number): HashList[] {
    const rows = this.folded === 0 ? [] : this.#state.statement(BUCKETS).all(JSON.stringify(buckets));
    for (const bucket of buckets) this.#buckets.set(bucket, EMPTY);
    return rows.map(({ bucket, records }) => {
      const list = new HashList(numbersIn(records), width);
      this.#buckets.set(bucket, list);
      return list;
    });
  }
}
