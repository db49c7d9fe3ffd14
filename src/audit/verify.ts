import { messageOf } from '../shared/errors.ts';
import type { Store } from '../store/store.ts';
import { prunedCount } from './prune.ts';
import { PRUNING_ID } from './prune-record.ts';
import { chainEnds, HASHED_COLUMNS, hashOf, type Row } from './schema.ts';

/** Records of pruning are verified like any other, but counted apart. */
export type Verification =
  | {
      readonly intact: true;
      readonly records: number;
      readonly pruned: number;
      readonly prunings: number;
      readonly lastHash: string;
    }
  | { readonly intact: false; readonly problem: string };

const DAMAGE = /malformed|not a database|no such (table|column)|was altered|something else/;

/** Walks the chain in one snapshot, so that writers and pruning can go on. */
export function verifyLog(store: Store): Verification {
  try {
    return store.read(() => {
      store.statement('BEGIN').run();
      const verification = walk(store);
      store.statement('COMMIT').run();
      return verification;
    });
  } catch (error) {
    if (DAMAGE.test(messageOf(error))) return { intact: false, problem: messageOf(error) };
    throw error;
  }
}

function broken(seq: number, how: string): Verification {
  return { intact: false, problem: `record ${seq} ${how}` };
}

function walk(store: Store): Verification {
  const ends = chainEnds(store);
  let [seq, hash, prunings] = [ends.pruned_seq, ends.pruned_hash, 0];
  for (const row of store.statement('SELECT * FROM records ORDER BY seq').iterate() as Iterable<Row>) {
    if (row.seq <= seq || seq === ends.last_seq) return broken(row.seq, 'was not written by Portcullis');
    if (row.seq !== ++seq) return broken(seq, 'is missing');
    const values = HASHED_COLUMNS.map((column) => row[column]);
    hash = hashOf(hash, values);
    if (hash !== row.hash) return broken(seq, 'was altered');
    if (row.call_id === PRUNING_ID) prunings++;
  }
  if (seq < ends.last_seq) return broken(seq + 1, 'is missing');
  if (hash !== ends.last_hash) return broken(seq, 'was altered');
  return {
    intact: true,
    records: seq - ends.pruned_seq - prunings,
    pruned: prunedCount(store),
    prunings,
    lastHash: hash,
  };
}
