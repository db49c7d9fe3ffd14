// The record that pruning leaves in the chain.
import { at, jsonIn } from '../shared/json.ts';
import type { Store } from '../store/store.ts';
import { chainEnds, HASHED_COLUMNS, hashOf, type Row } from './schema.ts';

/** The `result` of such a record. These names are public. Earlier records of pruning are not counted. */
export interface Pruning {
  readonly removed: number;
  readonly oldest: string;
  readonly newest: string;
  readonly limit: 'max_age' | 'max_size';
  readonly firstSeq: number;
  readonly lastSeq: number;
  readonly lastHash: string;
  /** By this pruning and all before it. */
  readonly removedInAll: number;
}

/** They belong to no call. With one id for them all, the index of calls finds them. */
export const PRUNING_ID = '0'.repeat(26);

export function lastPruning(store: Store): Pick<Pruning, 'lastSeq' | 'removedInAll'> | undefined {
  const row = store.statement('SELECT result FROM records WHERE call_id = ? ORDER BY seq DESC LIMIT 1').get(PRUNING_ID);
  const [lastSeq, removedInAll] = ['lastSeq', 'removedInAll'].map((key) => at(row && jsonIn(row.result), key));
  return typeof lastSeq === 'number' && typeof removedInAll === 'number' ? { lastSeq, removedInAll } : undefined;
}

/** Inside a transaction. It joins the last run, so that the run `latest` is still one that made calls. */
export function recordPruning(store: Store, pruning: Pruning): void {
  const { last_seq, last_hash } = chainEnds(store);
  const run = store.statement('SELECT run_id, mode, profile FROM records ORDER BY seq DESC LIMIT 1').get();
  const row: Omit<Row, 'hash'> = {
    ...(run as Pick<Row, 'run_id' | 'mode' | 'profile'>),
    ...{ seq: last_seq + 1, timestamp: new Date().toISOString(), call_id: PRUNING_ID, phase: 'pruning' },
    ...{ server: 'portcullis', method: 'log/prune', tool: 'log prune', agent: '', session: '' },
    ...{ decision: 'allowed', action: 'allow', rule_ids: '[]', reason: null, duration_us: 0 },
    ...{ arguments: null, result: JSON.stringify(pruning), details: '{}' },
  };
  const values = HASHED_COLUMNS.map((column) => row[column]);
  const hash = hashOf(last_hash, values);
  const insert = `INSERT INTO records (${HASHED_COLUMNS}, hash) VALUES (${'?, '.repeat(values.length)}?)`;
  store.statement(insert).run(...values, hash);
  store.statement('UPDATE chain SET last_seq = ?, last_hash = ?').run(row.seq, hash);
}
