import { linkOf, openInBrowser } from '../../dashboard/browser.ts';
import { serveDashboard } from '../../dashboard/server.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import type { PolicyFlags } from '../common/options.ts';
import { readSettings } from '../common/settings.ts';
import type { StartReport } from '../run/dashboard-process.ts';
import { reportsFor } from './dashboard-reports.ts';

interface DashboardFlags extends PolicyFlags {
  readonly port?: number;
  readonly open: boolean;
}

const MAX_PORT = 65_535;

export async function dashboard(flags: DashboardFlags): Promise<void> {
  const tellWrapper = (report: StartReport): unknown => process.send?.(report);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit());
  // The channel to a wrapper closes however that wrapper ends.
  if (process.send && !process.connected) return;
  process.on('disconnect', () => process.exit());
  process.channel?.unref();
  try {
    await start(flags);
    tellWrapper({});
  } catch (error) {
    tellWrapper({ problem: messageOf(error) });
    throw error;
  }
}

async function start(flags: DashboardFlags): Promise<void> {
  if (flags.port !== undefined && flags.port > MAX_PORT) throw new UserError(`--port is at most ${MAX_PORT}.`);
  const settings = readSettings(flags);
  const entry = await serveDashboard(settings, reportsFor(flags, settings), flags.port);
  console.log(`The dashboard is at ${linkOf(entry)}`);
  console.log(
    entry.pid === process.pid
      ? 'Whoever has this link can approve calls, so keep it to yourself. Ctrl+C stops it.'
      : `It was already running, as process ${entry.pid}.${flags.config ? ' To show your --config, add --port 0.' : ''}`,
  );
  if (flags.open) await openInBrowser(settings.home, entry);
}
