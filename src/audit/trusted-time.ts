import { believedTime } from '../store/clock-readings.ts';
import type { Store } from '../store/store.ts';

const SAMPLES = 256;

const SAMPLED = `WITH RECURSIVE parts (part) AS (SELECT 0 UNION ALL SELECT part + 1 FROM parts WHERE part < ${SAMPLES})
  SELECT json_group_array(timestamp) AS times FROM records
  WHERE seq IN (SELECT pruned_seq + 1 + (last_seq - pruned_seq - 1) * part / ${SAMPLES} FROM parts, chain)`;

/** The times of records from all over the log, its oldest and its newest among them. */
export function sampledTimes(store: Store): number[] {
  return (JSON.parse(store.read(() => store.statement(SAMPLED).get()).times) as string[]).map(Date.parse);
}

/** Each record is a reading of the clock too. */
export function trustedTime(store: Store, maxAgeMs: number): number {
  return believedTime(store, maxAgeMs, sampledTimes(store));
}
