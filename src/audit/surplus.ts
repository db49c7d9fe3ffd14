// Which records are beyond what the log keeps. This only reads.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Store } from '../store/store.ts';
import { PRUNING_ID, type Pruning } from './prune-record.ts';
import type { Row } from './schema.ts';

export interface Bounds {
  /** Records from before this moment go. */
  readonly cutoff: number;
  /** And the oldest, until the rest fit in this. */
  readonly maxBytes: number;
}

export type Surplus = Omit<Pruning, 'removedInAll'>;
type Candidate = Pick<Row, 'seq' | 'timestamp' | 'hash' | 'call_id'> & { readonly bytes: number };

const PAGE = `SELECT seq, timestamp, hash, call_id, octet_length(concat(arguments, result, details, reason)) + 300 AS bytes
  FROM records WHERE seq > ? ORDER BY seq LIMIT 500`;

/** In one statement, because another process may be pruning. */
export function extentOf(store: Store): { readonly prunedSeq: number; readonly bytes: number } {
  const query = `SELECT (SELECT pruned_seq FROM chain) AS prunedSeq, (page_count - freelist_count) * page_size AS bytes
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;
  return store.read(() => store.statement(query).get());
}

/** The oldest records, as far as they are surplus. At the deadline, those found so far. */
export async function findSurplus(
  store: Store,
  { cutoff, maxBytes }: Bounds,
  deadline = 0,
): Promise<Surplus | undefined> {
  const extent = extentOf(store);
  const firstSeq = extent.prunedSeq + 1;
  let surplus: Surplus | undefined;
  let [position, excess, removed, oldest, newest] = [extent.prunedSeq, extent.bytes - maxBytes, 0, '', ''];
  do {
    const page = store.read(() => store.statement(PAGE).all(position)) as Candidate[];
    if (page.length === 0) break;
    for (const { seq, timestamp, hash, call_id: callId, bytes } of page) {
      const time = Date.parse(timestamp);
      const limit = time < cutoff ? 'max_age' : excess > 0 ? 'max_size' : undefined;
      // One that is dated in the future is as old as those after it, so it goes when the next of them does.
      if (!limit && time <= Date.now()) return surplus;
      [position, excess] = [seq, excess - bytes];
      if (callId !== PRUNING_ID) [removed, oldest, newest] = [removed + 1, oldest || timestamp, timestamp];
      if (limit) surplus = { removed, oldest, newest, limit, firstSeq, lastSeq: seq, lastHash: hash };
    }
    await nextTurn();
    // Giving up among records of the future would never get past them.
  } while (performance.now() < deadline || !surplus);
  return surplus;
}
