// The dashboards that run on this home. Whoever can read a token here can write to the inbox beside it anyway.
import { randomBytes } from 'node:crypto';
import type { Store } from './store.ts';

export interface DashboardEntry {
  readonly port: number;
  readonly pid: number;
  /** The path of the audit log that it shows. */
  readonly log: string;
  readonly token: string;
}

const TOKEN_PREFIX = 'pcd_';

export function newToken(): string {
  return TOKEN_PREFIX + randomBytes(16).toString('hex');
}

/** The running dashboards whose token stands in one of the texts. Nearly every text is cleared without a query. */
export function dashboardsExposedBy(texts: readonly string[], state: Store): DashboardEntry[] {
  const suspects = texts.filter((text) => text.includes(TOKEN_PREFIX));
  if (suspects.length === 0) return [];
  return runningDashboards(state).filter(({ token }) => suspects.some((text) => text.includes(token)));
}

/** One that was killed leaves its row behind, so the process is looked for. */
export function runningDashboards(state: Store): DashboardEntry[] {
  const query = 'SELECT port, pid, log, token FROM dashboards WHERE pid NOT NULL';
  return (state.read(() => state.statement(query).all()) as DashboardEntry[]).filter(({ pid }) => isRunning(pid));
}

/** A browser keeps its permission to notify for one port, so that port is worth having again. */
export function formerPort(state: Store): number | undefined {
  return state.read(() => state.statement('SELECT port FROM dashboards WHERE pid IS NULL').get())?.port;
}

/** Enters it, unless a running one `isRival`: then that one is returned. Of several that start at once, one wins. */
export function enterDashboard(
  state: Store,
  entry: DashboardEntry,
  isRival: (other: DashboardEntry) => boolean,
): DashboardEntry {
  return state.transaction(() => {
    const running = runningDashboards(state).filter(({ port }) => port !== entry.port);
    const rival = running.find(isRival);
    if (rival) return rival;
    const kept = JSON.stringify(running.map(({ port }) => port));
    state.statement('DELETE FROM dashboards WHERE port NOT IN (SELECT value FROM json_each(?))').run(kept);
    const insert = 'INSERT INTO dashboards (port, pid, log, token) VALUES (?, ?, ?, ?)';
    state.statement(insert).run(entry.port, entry.pid, entry.log, entry.token);
    return entry;
  });
}

export function retireDashboard(state: Store, { token }: DashboardEntry): void {
  state.transaction(() => state.statement("UPDATE dashboards SET pid = NULL, token = '' WHERE token = ?").run(token));
}

/** Asks a dashboard to get the person's attention. */
export function callDashboard(state: Store, port: number): void {
  state.transaction(() => state.statement('UPDATE dashboards SET called = 1 WHERE port = ?').run(port));
}

/** Whether it was called since the last look. Undefined where its row is gone, as when the state was deleted. */
export function takeCall(state: Store, { token }: DashboardEntry): boolean | undefined {
  const row = state.read(() => state.statement('SELECT called FROM dashboards WHERE token = ?').get(token));
  if (row?.called)
    state.transaction(() => state.statement('UPDATE dashboards SET called = 0 WHERE token = ?').run(token));
  return row && row.called === 1;
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
