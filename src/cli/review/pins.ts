import { decidePin, forgetPins, type PinVerdict } from '../../gate/answering.ts';
import { differencesOf } from '../../pins/difference.ts';
import { findLocks } from '../../pins/lock/place.ts';
import { listPins, type PinnedServer } from '../../pins/review.ts';
import { labelOf, poisonIn, type Standing } from '../../pins/standing.ts';
import { UserError } from '../../shared/errors.ts';
import { printable } from '../../shared/terminal.ts';
import { describeUnknown } from '../../shared/words.ts';
import type { Store } from '../../store/store.ts';
import { confirm } from '../common/confirm.ts';
import type { HomeFlags } from '../common/options.ts';
import { counted, paint, printDifferences, printIn, printJson, printLines, printRows } from '../common/output.ts';
import { readHome, readSettings } from '../common/settings.ts';

export interface PinFlags extends HomeFlags {
  readonly json?: boolean;
  readonly all?: boolean;
  readonly yes?: boolean;
}

interface Waiting {
  readonly server: PinnedServer;
  readonly standing: Standing;
}

export function showPins(flags: PinFlags): void {
  const servers = listPins(readHome(flags).state);
  const summaries = servers.map(({ name, key, tools, waiting, rejected }) => {
    const changes = waiting.map((one) => ({ tool: labelOf(one.name), status: statusOf(one) }));
    return {
      name,
      key,
      tools,
      waiting: changes,
      rejected: rejected.length > 0 ? rejected.map((one) => labelOf(one.name)) : undefined,
    };
  });
  if (flags.json) printJson(summaries);
  else if (servers.length === 0) console.log('Nothing is pinned yet. Tools are pinned when a server first lists them.');
  else {
    for (const { name, key, tools, waiting, rejected = [] } of summaries) {
      console.log(
        `${paint('bold', printable(name))}: ${counted(tools, 'tool')} pinned ${paint('dim', `(${printable(key)})`)}`,
      );
      printRows([
        ...waiting.map(({ tool, status }) => [status, tool] as const),
        ...rejected.map((tool) => ['rejected', tool] as const),
      ]);
    }
    if (servers.some(({ waiting }) => waiting.length > 0)) {
      console.log(
        '\nRead the changes with "portcullis pins diff", then "portcullis pins accept SERVER [TOOL]" or "reject".',
      );
    }
  }
}

export function showDifferences(server: string | undefined, tool: string | undefined, flags: PinFlags): void {
  printWaiting(waitingIn(readHome(flags).state, server, tool, true));
}

/** What was rejected is accepted only by its name. */
export async function decide(
  verdict: PinVerdict,
  server: string | undefined,
  tool: string | undefined,
  flags: PinFlags,
): Promise<void> {
  const settings = readSettings(flags);
  const waiting = waitingIn(settings.state, server, tool, verdict === 'accept' && tool !== undefined);
  printWaiting(waiting);
  if (waiting.length === 0) return;
  if (server === undefined && !flags.all && new Set(waiting.map((one) => one.server)).size > 1) {
    throw new UserError('several servers have changes. Name one, or give --all.');
  }
  const count = counted(waiting.length, 'definition');
  await confirm(verdict === 'accept' ? `Accept ${count}?` : `Reject ${count}, and refuse their calls?`, flags.yes);
  for (const { server: owner, standing } of waiting) decidePin(settings, verdict, owner, standing, 'command');
  if (verdict === 'accept') console.log(`Accepted ${count}.`);
  else console.log(`Rejected ${count}. "portcullis pins accept SERVER TOOL" takes that back.`);
}

export async function reset(server: string | undefined, flags: PinFlags): Promise<void> {
  const settings = readSettings(flags);
  const servers = serversIn(settings.state, server);
  if (servers.length === 0) return console.log('Nothing is pinned.');
  printLines(
    `This forgets the pins of ${servers.map(({ name }) => name).join(', ')}. What is listed next is pinned without review.`,
  );
  await confirm('Forget them?', flags.yes);
  for (const owner of servers) forgetPins(settings, owner);
  console.log(`Forgot the pins of ${counted(servers.length, 'server')}.`);
}

function serversIn(state: Store, named: string | undefined): PinnedServer[] {
  const all = listPins(state);
  const servers = all.filter(({ name, key }) => named === undefined || named === name || named === key);
  if (named === undefined || servers.length > 0) return servers;
  const names = all.map(({ name }) => name);
  throw new UserError(all.length > 0 ? describeUnknown('server', named, names) : 'nothing is pinned yet.');
}

function waitingIn(
  state: Store,
  named: string | undefined,
  tool: string | undefined,
  withRejected: boolean,
): Waiting[] {
  const all = serversIn(state, named).flatMap((server) =>
    [...server.waiting, ...(withRejected ? server.rejected : [])].map((standing) => ({ server, standing })),
  );
  const labels = all.map(({ standing }) => labelOf(standing.name));
  if (tool === undefined || all.length === 0) return all;
  if (!labels.includes(tool)) throw new UserError(`${tool} has no change to review. These have: ${labels.join(', ')}.`);
  return all.filter((_, index) => labels[index] === tool);
}

function printWaiting(waiting: readonly Waiting[]): void {
  if (waiting.length === 0) console.log('Nothing waits for review.');
  if (findLocks(process.cwd()).length > 0)
    console.log('This project has a lock, which no pin lifts. "portcullis lock --check" shows what differs from it.');
  for (const { server, standing } of waiting) {
    const status = server.rejected.includes(standing) ? 'rejected' : statusOf(standing);
    printIn('bold', `${server.name}: ${labelOf(standing.name)} (${status})`);
    const poison = poisonIn(standing);
    if (poison) printIn('yellow', `  It ${poison.problem}: ${poison.excerpt}`);
    printDifferences(differencesOf(standing));
    console.log();
  }
}

function statusOf(standing: Standing): 'suspicious' | 'added' | 'changed' {
  if (poisonIn(standing)) return 'suspicious';
  return standing.pinned === undefined ? 'added' : 'changed';
}
