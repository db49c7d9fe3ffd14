import { differencesOf } from '../../pins/difference.ts';
import { acceptPin, listPins, type PinnedServer, resetPins } from '../../pins/review.ts';
import { labelOf, poisonIn, type Standing } from '../../pins/standing.ts';
import { UserError } from '../../shared/errors.ts';
import { printable } from '../../shared/terminal.ts';
import { describeUnknown } from '../../shared/words.ts';
import type { Store } from '../../store/store.ts';
import { confirm } from '../common/confirm.ts';
import type { HomeFlags } from '../common/options.ts';
import { counted, paint, printJson, printLines, printRows } from '../common/output.ts';
import { readHome } from '../common/settings.ts';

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
  const summaries = servers.map(({ name, key, tools, waiting }) => {
    return { name, key, tools, waiting: waiting.map((one) => ({ tool: labelOf(one.name), status: statusOf(one) })) };
  });
  if (flags.json) printJson(summaries);
  else if (servers.length === 0) console.log('Nothing is pinned yet. Tools are pinned when a server first lists them.');
  else {
    for (const { name, key, tools, waiting } of summaries) {
      console.log(
        `${paint('bold', printable(name))}: ${counted(tools, 'tool')} pinned ${paint('dim', `(${printable(key)})`)}`,
      );
      printRows(waiting.map(({ tool, status }) => [status, tool]));
    }
    if (servers.some(({ waiting }) => waiting.length > 0)) {
      console.log('\nRead the changes with "portcullis pins diff", then "portcullis pins accept SERVER [TOOL]".');
    }
  }
}

export function showDifferences(server: string | undefined, tool: string | undefined, flags: PinFlags): void {
  printWaiting(waitingIn(readHome(flags).state, server, tool));
}

export async function accept(server: string | undefined, tool: string | undefined, flags: PinFlags): Promise<void> {
  const { state } = readHome(flags);
  const waiting = waitingIn(state, server, tool);
  printWaiting(waiting);
  if (waiting.length === 0) return;
  if (server === undefined && !flags.all && new Set(waiting.map((one) => one.server)).size > 1) {
    throw new UserError('several servers have changes. Name one, or give --all.');
  }
  await confirm(`Accept ${counted(waiting.length, 'definition')}?`, flags.yes);
  for (const { server: owner, standing } of waiting) acceptPin(state, owner.key, standing);
  console.log(`Accepted ${counted(waiting.length, 'definition')}.`);
}

export async function reset(server: string | undefined, flags: PinFlags): Promise<void> {
  const { state } = readHome(flags);
  const servers = serversIn(state, server);
  if (servers.length === 0) return console.log('Nothing is pinned.');
  printLines(
    `This forgets the pins of ${servers.map(({ name }) => name).join(', ')}. What is listed next is pinned without review.`,
  );
  await confirm('Forget them?', flags.yes);
  for (const { key } of servers) resetPins(state, key);
  console.log(`Forgot the pins of ${counted(servers.length, 'server')}.`);
}

function serversIn(state: Store, named: string | undefined): PinnedServer[] {
  const all = listPins(state);
  const servers = all.filter(({ name, key }) => named === undefined || named === name || named === key);
  if (named === undefined || servers.length > 0) return servers;
  const names = all.map(({ name }) => name);
  throw new UserError(all.length > 0 ? describeUnknown('server', named, names) : 'nothing is pinned yet.');
}

function waitingIn(state: Store, named: string | undefined, tool: string | undefined): Waiting[] {
  const all = serversIn(state, named).flatMap((server) => server.waiting.map((standing) => ({ server, standing })));
  const labels = all.map(({ standing }) => labelOf(standing.name));
  if (tool === undefined || all.length === 0) return all;
  if (!labels.includes(tool)) throw new UserError(`${tool} has no change to review. These have: ${labels.join(', ')}.`);
  return all.filter((_, index) => labels[index] === tool);
}

function printWaiting(waiting: readonly Waiting[]): void {
  if (waiting.length === 0) console.log('Nothing waits for review.');
  for (const { server, standing } of waiting) {
    console.log(paint('bold', printable(`${server.name}: ${labelOf(standing.name)} (${statusOf(standing)})`)));
    const poison = poisonIn(standing);
    if (poison) console.log(paint('yellow', printable(`  It ${poison.problem}: ${poison.excerpt}`)));
    for (const { where, before, after } of differencesOf(standing)) {
      console.log(`  ${where}`);
      for (const line of before) console.log(paint('red', `    - ${line}`));
      for (const line of after) console.log(paint('green', `    + ${line}`));
    }
    console.log();
  }
}

function statusOf(standing: Standing): 'suspicious' | 'added' | 'changed' {
  if (poisonIn(standing)) return 'suspicious';
  return standing.pinned === undefined ? 'added' : 'changed';
}
