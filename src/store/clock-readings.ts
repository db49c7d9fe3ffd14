// A clock that jumps ahead looks like a machine that was off, until the clock is put right or time goes on from there.
import type { Store } from './store.ts';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
/** A leap is believed once the clock has been seen to run on from it for this many steps. */
const STEPS_TO_BELIEVE = 7;
const READINGS_A_STEP = 4;
const KEPT_READINGS = 200;

/** The present, or an earlier time while the clock's last leap is in doubt. No gap counts for more than one step. */
export function believedTime(store: Store, maxAgeMs: number, otherReadings: readonly number[] = []): number {
  const [now, step] = [Date.now(), stepFor(maxAgeMs)];
  const earlier = [...otherReadings, ...store.read(() => readings(store))].filter((time) => time < now);
  let [anchor, passed] = [now, 0];
  for (const time of earlier.sort((left, right) => right - left)) {
    if (passed >= STEPS_TO_BELIEVE * step) break;
    passed += Math.min(anchor - time, step);
    anchor = time;
  }
  return anchor + passed;
}

/** Shows that time passes on a machine where no call is made. */
export function noteReading(store: Store, maxAgeMs: number): void {
  const now = Date.now();
  const isRecent = (time: number): boolean => Math.abs(now - time) < stepFor(maxAgeMs) / READINGS_A_STEP;
  if (store.read(() => readings(store)).some(isRecent)) return;
  store.transaction(() => {
    // Made here and not on opening, so that reading a database never has to write to it.
    store.statement('CREATE TABLE IF NOT EXISTS clock_readings (id INTEGER PRIMARY KEY, at INTEGER NOT NULL)').run();
    const { lastInsertRowid } = store.statement('INSERT INTO clock_readings (at) VALUES (?)').run(now);
    store.statement('DELETE FROM clock_readings WHERE id <= ?').run(Number(lastInsertRowid) - KEPT_READINGS);
  });
}

function readings(store: Store): number[] {
  if (!store.statement("SELECT 1 FROM sqlite_schema WHERE name = 'clock_readings'").get()) return [];
  return JSON.parse(store.statement('SELECT json_group_array(at) AS times FROM clock_readings').get().times);
}

function stepFor(maxAgeMs: number): number {
  return Math.min(Math.max(maxAgeMs / 10, MINUTE_MS), DAY_MS);
}
