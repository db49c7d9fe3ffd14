// A door's side of the dashboard. The page is served by a child, so that no query of the log ever delays a call.
import { fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Gate } from '../../gate/gate.ts';
import { messageOf } from '../../shared/errors.ts';
import { callDashboard, type DashboardEntry, runningDashboards } from '../../store/dashboards.ts';
import type { PolicyFlags } from '../common/options.ts';
import type { Settings } from '../common/settings.ts';

export interface StartReport {
  readonly problem?: string;
}

const WATCH_MS = 1000;

let starting: Promise<void> | undefined;
let childPid: number | undefined;
let announcedPort: number | undefined;
/** Holds each value of `callsPerson` for which another process's dashboard is being watched. */
const watches = new Set<boolean>();

/**
 * Starts a dashboard unless one runs. `callsPerson` also has it open a browser, unless a page is open.
 * Another's dashboard can end at any time, so this takes over from it: if `callsPerson`, only while calls wait.
 */
export function offerDashboard(
  gate: Gate,
  flags: PolicyFlags,
  settings: Settings,
  callsPerson: boolean,
  environment: NodeJS.ProcessEnv = process.env,
): Promise<void> {
  return offer(gate, settings, callsPerson, () => startChild(flags, settings, environment)).catch((error) =>
    gate.tell(`cannot start the dashboard: ${messageOf(error)}`),
  );
}

async function offer(gate: Gate, settings: Settings, callsPerson: boolean, start: () => Promise<void>): Promise<void> {
  const running = (): DashboardEntry | undefined =>
    runningDashboards(settings.state).find(({ log }) => log === settings.auditPath);
  if (!running()) {
    starting ??= start().finally(() => {
      starting = undefined;
    });
    await starting;
  }
  const entry = running();
  if (!entry) return;
  const { port, pid } = entry;
  // Clients keep this stream in files that an agent can read, so the token is left out.
  if (port !== announcedPort)
    gate.tell(`the dashboard is at http://127.0.0.1:${port}/. Run "portcullis dashboard" to get in.`, false);
  announcedPort = port;
  if (callsPerson) callDashboard(settings.state, port);

  // Our own child ends early only where somebody stops it.
  if (pid === childPid || watches.has(callsPerson)) return;
  const isWanted = (): boolean => !gate.waiting.clientLeft.aborted && (!callsPerson || gate.waiting.size > 0);
  watches.add(callsPerson);
  try {
    while (isWanted() && running()?.pid === pid) await sleep(WATCH_MS, undefined, { ref: false });
  } finally {
    watches.delete(callsPerson);
  }
  if (isWanted()) await offer(gate, settings, callsPerson, start);
}

function startChild(
  { config, mode, profile, root }: PolicyFlags,
  { home }: Settings,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const given = Object.entries({ home, config, mode, profile, root }).filter(([, value]) => value !== undefined);
  const flags = given.map(([name, value]) => `--${name}=${value}`);
  const child = fork(process.argv[1] as string, ['dashboard', '--no-open', ...flags], {
    env,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  childPid = child.pid;
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('disconnect', () => reject(new Error('it ended at once')));
    child.on('message', ({ problem }: StartReport) => (problem ? reject(new Error(problem)) : resolve()));
  });
}
