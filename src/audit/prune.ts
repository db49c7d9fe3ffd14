import { setTimeout as sleep } from 'node:timers/promises';
import { noteReading } from '../store/clock-readings.ts';
import type { Store } from '../store/store.ts';
import { lastPruning, recordPruning } from './prune-record.ts';
import { chainEnds } from './schema.ts';
import { type Bounds, extentOf, findSurplus, type Surplus } from './surplus.ts';
import { sampledTimes, trustedTime } from './trusted-time.ts';

export interface Retention {
  readonly maxAgeMs: number;
  readonly maxBytes: number;
}

/** Other proxies wait for each batch, and get their turn in the pause after it. */
const BATCH_ROWS = 500;
const PAUSE_MS = 5;
/** The share by which a limit is passed before upkeep acts. Else a full log would get a record of pruning a minute. */
const SLACK = 0.01;
/** Removing a record takes longer than finding it. */
const SEARCH_SHARE = 0.25;

/** The upkeep that runs by itself. Past `budgetMs` it starts no new batch, and the next call goes on. Returns how many. */
export async function pruneLog(
  store: Store,
  { maxAgeMs, maxBytes }: Retention,
  budgetMs = Number.POSITIVE_INFINITY,
): Promise<number> {
  const deadline = performance.now() + budgetMs;
  noteReading(store, maxAgeMs);
  const cutoff = trustedTime(store, maxAgeMs) - maxAgeMs;
  const isTooOld = sampledTimes(store).some((time) => time < cutoff - maxAgeMs * SLACK);
  const isTooLarge = extentOf(store).bytes > maxBytes;
  if (!isTooOld && !isTooLarge) return removeUpTo(store, 0, deadline);
  return pruneTo(store, { cutoff, maxBytes: isTooLarge ? maxBytes * (1 - SLACK) : maxBytes }, deadline);
}

/**
 * Removes only from the old end, and keeps the last removed hash, so that the rest still verifies. The record of it is
 * committed first, and what one process leaves unfinished the next one finishes.
 */
export async function pruneTo(store: Store, bounds: Bounds, deadline = Number.POSITIVE_INFINITY): Promise<number> {
  const leftOver = await removeUpTo(store, 0, deadline);
  const now = performance.now();
  if (leftOver > 0 && now > deadline) return leftOver;
  const surplus = await findSurplus(store, bounds, now + (deadline - now) * SEARCH_SHARE);
  if (!surplus || !store.transaction(() => announce(store, surplus))) return leftOver;
  return leftOver + (await removeUpTo(store, surplus.lastSeq, deadline));
}

/** How many records are gone, without those of pruning as far as the log still tells. */
export function prunedCount(store: Store): number {
  const [{ pruned_seq: prunedSeq }, last] = [chainEnds(store), lastPruning(store)];
  return last ? last.removedInAll - Math.max(0, last.lastSeq - prunedSeq) : prunedSeq;
}

/** False where another process was first, or the log was replaced. */
function announce(store: Store, surplus: Surplus): boolean {
  const taken = Math.max(chainEnds(store).pruned_seq, lastPruning(store)?.lastSeq ?? 0);
  if (taken >= surplus.firstSeq || hashAt(store, surplus.lastSeq) !== surplus.lastHash) return false;
  // Removing nothing but records of pruning leaves none, or they would feed each other for ever.
  if (surplus.removed > 0) recordPruning(store, { ...surplus, removedInAll: prunedCount(store) + surplus.removed });
  return true;
}

/** And whatever else the last record of pruning names. */
async function removeUpTo(store: Store, seq: number, deadline: number): Promise<number> {
  const upTo = Math.max(seq, store.read(() => lastPruning(store))?.lastSeq ?? 0);
  const hash = store.read(() => hashAt(store, upTo));
  for (let removed = 0; hash !== undefined; await sleep(PAUSE_MS)) {
    const count = store.transaction(() => (hashAt(store, upTo) === hash ? removeBatch(store, upTo) : 0));
    removed += count;
    if (count < BATCH_ROWS || performance.now() > deadline) return removed;
  }
  return 0;
}

function removeBatch(store: Store, upTo: number): number {
  const query = `SELECT max(seq) AS seq FROM (SELECT seq FROM records WHERE seq <= ? ORDER BY seq LIMIT ${BATCH_ROWS})`;
  const { seq } = store.statement(query).get(upTo);
  store.statement('UPDATE chain SET pruned_seq = ?, pruned_hash = ?').run(seq, hashAt(store, seq));
  const { changes } = store.statement('DELETE FROM records WHERE seq <= ?').run(seq);
  store.statement('PRAGMA incremental_vacuum').all();
  return Number(changes);
}

function hashAt(store: Store, seq: number): string | undefined {
  return store.statement('SELECT hash FROM records WHERE seq = ?').get(seq)?.hash;
}
