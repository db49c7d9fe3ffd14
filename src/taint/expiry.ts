// Rows expire in the order of their ids, so one that is dated in the future would keep itself and all later ones.
// It gets an hour from when that is noticed. Its date stays, in case it is the clock that is wrong now.
import type { Store } from '../store/store.ts';
import { LIFETIME_MS } from './rows.ts';
import type { Summary } from './summary.ts';

/** A small correction of the clock is no jump. */
const SLACK_MS = 60_000;
const EXPIRE = `DELETE FROM taint WHERE id < coalesce(
  (SELECT id FROM taint WHERE seen_at > ? ORDER BY id LIMIT 1), (SELECT max(id) + 1 FROM taint))`;
const NOTE = 'UPDATE taint_upkeep SET ahead_since = ?, ahead_up_to = (SELECT max(id) FROM taint)';

/** By the clock, and not by a call's own time, which may be that of a call that waited. */
export function latestPlausibleTime(): number {
  return Date.now() + SLACK_MS;
}

/** What is to be done about rows that are dated in the future. */
export function stepAfterJump({ newest, aheadSince: since }: Summary): 'note' | 'drop' | 'forget' | undefined {
  if (Math.max(...Object.values(newest)) <= latestPlausibleTime()) return since === null ? undefined : 'forget';
  if (since === null || since > latestPlausibleTime()) return 'note';
  return Date.now() - since >= LIFETIME_MS ? 'drop' : undefined;
}

/** For use inside a transaction. */
export function expire(state: Store, summary: Summary, now: number): void {
  const step = stepAfterJump(summary);
  if (step === 'drop') state.statement('DELETE FROM taint WHERE id <= (SELECT ahead_up_to FROM taint_upkeep)').run();
  if (step) state.statement(NOTE).run(step === 'note' ? Date.now() : null);
  state.statement(EXPIRE).run(now - LIFETIME_MS);
}
