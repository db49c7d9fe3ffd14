import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { openAudit } from '../audit/schema.ts';
import type { Installation } from '../engine/tuning/redecide.ts';
import { codeOf, messageOf, UserError } from '../shared/errors.ts';
import {
  type DashboardEntry,
  enterDashboard,
  formerPort,
  newToken,
  retireDashboard,
  takeCall,
} from '../store/dashboards.ts';
import { Activity } from './activity.ts';
import { buildApp, type Reports } from './app.ts';
import { openInBrowser, removeLead } from './browser.ts';
import { LogIndex } from './log-index.ts';
import { startOf } from './periods.ts';
import { Pulses } from './pulse.ts';

const POLL_MS = 250;

/**
 * Serves the page until the process ends. With no port asked for, one that already shows this log is returned instead.
 */
export async function serveDashboard(
  installation: Installation,
  reports: Reports,
  askedPort: number | undefined,
): Promise<DashboardEntry> {
  const { home, state, auditPath } = installation;
  const server = await (askedPort === undefined
    ? listenOn(formerPort(state) ?? 0).catch(() => listenOn(0))
    : listenOn(askedPort));
  try {
    const { port } = server.address() as AddressInfo;
    // The prefix is one that the redactor knows, so a token that strays into a call is masked.
    const own = { port, pid: process.pid, log: auditPath, token: newToken() };
    const activity = new Activity(new LogIndex(openAudit(auditPath)), state, home);
    const pulses = new Pulses(state, activity, reports.policyStamp);
    const app = buildApp({ ...own, installation, reports, activity, pulses });
    const entry = enterDashboard(state, own, (other) => askedPort === undefined && other.log === auditPath);
    if (entry !== own) server.close();
    else {
      server.on('request', getRequestListener(app.fetch, { overrideGlobalObjects: false }));
      answerCalls(installation, own, pulses);
      // A person who starts it will look, so today is read while the browser starts. The page reports a failure.
      if (!process.send) activity.walk({ since: startOf('today', new Date()) }, () => false).catch(() => {});
      process.on('exit', () => {
        removeLead(home, own);
        retireDashboard(state, own);
      });
    }
    return entry;
  } catch (error) {
    server.close();
    throw error;
  }
}

async function listenOn(port: number): Promise<Server> {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening').catch((error) => {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'is already in use' : `cannot be used (${messageOf(error)})`;
    throw new UserError(`port ${port} ${cause}. Give another with --port, or leave --port out.`);
  });
  return server;
}

/** It opens a browser by itself only once: whoever closed that page has chosen to answer elsewhere. */
function answerCalls({ home, state }: Installation, own: DashboardEntry, pulses: Pulses): void {
  let hasOpened = false;
  const look = async (): Promise<void> => {
    const isCalled = takeCall(state, own);
    // The guards know our address from this entry alone.
    if (isCalled === undefined) enterDashboard(state, own, () => false);
    if (!isCalled || hasOpened || pulses.hasOpenPage) return;
    hasOpened = true;
    await openInBrowser(home, own);
  };
  // The page reports a state that cannot be read.
  setInterval(() => look().catch(() => {}), POLL_MS);
}
