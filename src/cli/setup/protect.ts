import { allReceipts, backupFolder } from '../../clients/backups.ts';
import { readConfigFiles } from '../../clients/config-file.ts';
import { missingProgram, ownLauncher, PORTABLE_LAUNCHER } from '../../clients/launcher.ts';
import { thisMachine } from '../../clients/locations.ts';
import { loginCommand, loginUrl } from '../../clients/login.ts';
import { Names } from '../../clients/names.ts';
import { carryOut, type Plan, planProtection, planRemoval } from '../../clients/plan.ts';
import { select, type Wanted } from '../../clients/selection.ts';
import { messageOf } from '../../shared/errors.ts';
import { warn } from '../../shared/terminal.ts';
import type { Mode } from '../../shared/types.ts';
import { loginStatusOf } from '../../transport/remote/login-file.ts';
import { identifyServer } from '../../transport/server-identity.ts';
import { confirm } from '../common/confirm.ts';
import type { HomeFlags } from '../common/options.ts';
import { counted, printLines } from '../common/output.ts';
import { readHome } from '../common/settings.ts';
import { showPlan } from './show-plan.ts';

interface ProtectFlags extends HomeFlags {
  readonly client?: readonly string[];
  readonly server?: readonly string[];
  readonly mode?: Mode;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export async function protect(names: readonly string[], flags: ProtectFlags): Promise<void> {
  const { home } = readHome(flags);
  const machine = thisMachine();
  const files = readConfigFiles(machine);
  // A client starts its servers without this shell's flags and variables.
  const isMoved = Boolean(flags.home ?? flags.rootDir ?? process.env.PORTCULLIS_HOME);
  const how = {
    home,
    machine,
    launcher: ownLauncher(),
    localFlags: isMoved ? [{ name: '--home', value: home }] : [],
    mode: flags.mode,
    names: new Names(files, allReceipts(home), identifyServer),
    identify: identifyServer,
  };
  const plans = select(files, wantedBy(names, flags)).map(({ file, entries }) => planProtection(file, entries, how));
  if (!files.some((file) => file.entries.length > 0 || file.problem))
    return console.log('No MCP server was found. "portcullis config example --client NAME" shows how to add one.');

  const notes = plans
    .flatMap(({ changes }) => changes)
    .flatMap(({ entry, name }) => {
      const url = name && loginUrl(entry);
      const command = url && loginStatusOf(url, home) !== 'stored' && loginCommand(url, isMoved ? home : undefined);
      return command
        ? `${entry.name} is remote, and your client's sign-in does not carry over. If it needs one: ${command}`
        : [];
    });
  if (plans.some(({ file, changes }) => file.scope === 'project' && changes.length > 0)) {
    const isAbsent = missingProgram(PORTABLE_LAUNCHER, machine) !== undefined;
    notes.push(
      `A project's file gets the plain command "portcullis", which everyone who uses it needs on their PATH.`,
      ...(isAbsent ? ['It is not on yours, so those servers will not start until you install it globally.'] : []),
    );
  }
  await review('Protect', plans, [...new Set(notes)], home, flags);
}

export async function unprotect(names: readonly string[], flags: ProtectFlags): Promise<void> {
  const { home } = readHome(flags);
  const chosen = select(readConfigFiles(thisMachine()), wantedBy(names, flags));
  const plans = chosen.map(({ file, entries }) => planRemoval(file, entries, home));
  await review('Unprotect', plans, [], home, flags);
}

function wantedBy(names: readonly string[], flags: ProtectFlags): Wanted {
  return { names, clients: flags.client ?? [], servers: flags.server ?? [] };
}

async function review(
  verb: 'Protect' | 'Unprotect',
  plans: readonly Plan[],
  notes: readonly string[],
  home: string,
  flags: ProtectFlags,
): Promise<void> {
  for (const plan of plans) showPlan(plan);
  for (const { file } of plans) if (file.problem) leftAlone(file.problem.message);
  const pending = plans.filter(({ changes }) => changes.length > 0);
  if (pending.length === 0) return console.log('There is nothing to change.');
  if (notes.length > 0) printLines(notes.join('\n'));
  if (flags.dryRun) return console.log(`Dry run: ${tally(pending)} would change.`);
  await confirm(`${verb} ${tally(pending)}?`, flags.yes);

  const done: Plan[] = [];
  for (const plan of pending) {
    try {
      carryOut(plan, home);
      done.push(plan);
    } catch (error) {
      leftAlone(messageOf(error));
    }
  }
  if (done.length === 0) return;
  const clients = new Set(done.flatMap(({ file }) => file.clients[0].title));
  printLines(`${verb}ed ${tally(done)}. Restart ${[...clients].join(', ')} to take it up.`);
  printLines(`The files as they were are in ${backupFolder(home)}`);
}

function leftAlone(problem: string): void {
  warn(`left alone: ${problem}`);
  process.exitCode = 1;
}

function tally(plans: readonly Plan[]): string {
  const servers = plans.reduce((sum, { changes }) => sum + changes.length, 0);
  return `${counted(servers, 'server')} in ${counted(plans.length, 'file')}`;
}
