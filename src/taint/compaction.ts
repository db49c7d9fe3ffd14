// Takes out of older rows what a newer one says again. Looking each fragment up as it is written would cost more.
import type { Store } from '../store/store.ts';
import { latestPlausibleTime } from './expiry.ts';
import { dropAllFolds, foldTail } from './folds.ts';
import type { Key } from './hashes.ts';
import { costOf, LIFETIME_MS, packed, type Row, unpacked } from './rows.ts';

interface Stored extends Row {
  readonly seenAt: number;
  readonly fragments: number;
}

/** A result that does not fit, unless the load falls by `lacking`. */
export interface Waiting extends Omit<Row, 'id'> {
  readonly fragments: number;
  readonly lacking: number;
}

/** What is left of each row that changes. */
type Changes = Map<Stored, Stored | undefined>;

const ROWS = 'SELECT id, kind, conversation, seen_at AS seenAt, fragments, hashes, checks FROM taint ORDER BY id';
const REWRITE = 'UPDATE taint SET fragments = ?, hashes = ?, checks = ? WHERE id = ?';
const RECOUNT = 'UPDATE taint SET running = ? WHERE id = ?';
/** A smaller gain than this share of the load is not worth a new index, while there is room. */
const MIN_GAIN = 1 / 4;
const WAITING_ID = Number.MAX_SAFE_INTEGER;

/**
 * For use inside a transaction. Every look has the same answer afterwards, for as long. Where it makes room for the
 * waiting result, that has to be stored next, since it stands in for its earlier copies.
 */
export function compact(state: Store, key: Key, now: number, waiting: Waiting | undefined): void {
  const rows = state.statement(ROWS).all() as Stored[];
  state.statement('UPDATE taint_upkeep SET compacted_up_to = ?').run(rows.at(-1)?.id ?? 0);
  const withWaiting = waiting && changesTo([...rows, { ...waiting, id: WAITING_ID, seenAt: now }], now);
  const changes = withWaiting && gainOf(withWaiting) >= waiting.lacking ? withWaiting : changesTo(rows, now);
  const load = rows.reduce((sum, row) => sum + costOf(row), 0);
  if (gainOf(changes) > (waiting ? 0 : load * MIN_GAIN)) apply(state, key, rows, changes);
}

function changesTo(rows: readonly Stored[], now: number): Changes {
  const changes: Changes = new Map();
  const groups = new Map<string, Stored[]>();
  const latest = latestPlausibleTime();
  for (const row of rows) {
    if (row.seenAt <= now - LIFETIME_MS) changes.set(row, undefined);
    else if (row.kind !== 'overflow' && row.seenAt <= latest) {
      const name = `${row.kind} ${JSON.stringify(row.conversation)}`;
      if (!groups.get(name)?.push(row)) groups.set(name, [row]);
    }
  }
  for (const group of groups.values()) shrink(group, changes);
  return changes;
}

function gainOf(changes: Changes): number {
  let gain = 0;
  for (const [row, left] of changes) if (row.id !== WAITING_ID) gain += costOf(row) - (left ? costOf(left) : 0);
  return gain;
}

function apply(state: Store, key: Key, rows: readonly Stored[], changes: Changes): void {
  let running = 0;
  for (const row of rows) {
    const left = changes.has(row) ? changes.get(row) : row;
    if (!left) {
      state.statement('DELETE FROM taint WHERE id = ?').run(row.id);
      continue;
    }
    if (left !== row) state.statement(REWRITE).run(left.fragments, left.hashes, left.checks, row.id);
    running += costOf(left);
    state.statement(RECOUNT).run(running, row.id);
  }
  dropAllFolds(state);
  foldTail(state, key);
}

/** The newest row stays, even if empty: it says that a page was read. */
function shrink(group: Stored[], changes: Changes): void {
  const isNew = firstSightings(group.reduce((sum, row) => sum + row.fragments, 0));
  group.sort((one, other) => other.seenAt - one.seenAt || other.id - one.id);
  for (const row of group) {
    const [numbers, width] = [unpacked(row), row.kind === 'secret' ? 2 : 1];
    const kept = new Float64Array(numbers.length);
    let length = 0;
    for (let at = 0; at < numbers.length; at += width) {
      if (!isNew(numbers[at] as number)) continue;
      for (let part = 0; part < width; part++) kept[length++] = numbers[at + part] as number;
    }
    if (length === 0 && row !== group[0]) changes.set(row, undefined);
    else if (length < numbers.length) {
      changes.set(row, { ...row, ...packed(row.kind, kept.slice(0, length)), fragments: length / width });
    }
  }
}

/** A `Set` of millions would take several times the memory. */
function firstSightings(count: number): (hash: number) => boolean {
  const seen = new Float64Array(2 ** (32 - Math.clz32(1.5 * count)));
  const mask = seen.length - 1;
  return (hash) => {
    let slot = hash & mask;
    for (; seen[slot] !== 0; slot = (slot + 1) & mask) if (seen[slot] === hash) return false;
    seen[slot] = hash;
    return true;
  };
}
