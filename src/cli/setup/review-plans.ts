// Showing what `protect` or `unprotect` would change, asking, and changing it.
import { backupFolder } from '../../clients/backups.ts';
import { carryOutHook, changesFile } from '../../clients/hooks/plan.ts';
import { carryOut, type Plan } from '../../clients/plan.ts';
import { messageOf } from '../../shared/errors.ts';
import { warn } from '../../shared/terminal.ts';
import { confirm } from '../common/confirm.ts';
import { counted, printLines } from '../common/output.ts';
import { type HookStep, type HookWork, isChange } from './protect-hooks.ts';
import { showHook } from './show-hook.ts';
import { showPlan } from './show-plan.ts';

export interface Work {
  readonly plans: readonly Plan[];
  readonly hooks: HookWork;
  readonly notes: readonly string[];
}

/** Says whether any file was changed. */
export async function review(
  verb: 'Protect' | 'Unprotect',
  { plans, hooks, notes }: Work,
  home: string,
  flags: { readonly dryRun?: boolean; readonly yes?: boolean },
): Promise<boolean> {
  for (const plan of plans) showPlan(plan);
  for (const step of hooks.steps) showHook(step);
  for (const problem of [...plans.flatMap(({ file }) => file.problem?.message ?? []), ...hooks.problems])
    leftAlone(problem);
  const [servers, steps] = [plans.filter(({ changes }) => changes.length > 0), hooks.steps.filter(isChange)];
  if (servers.length + steps.length === 0) console.log('There is nothing to change.');
  else {
    if (notes.length > 0) printLines(notes.join('\n'));
    const [first, second] = tally(servers, steps);
    if (flags.dryRun) console.log(`Dry run: ${tally(servers, steps).join(', and ')} would change.`);
    else await confirm(`${verb} ${first}?${second ? ` This includes ${second}.` : ''}`, flags.yes);
  }
  if (flags.dryRun) return false;

  const doneServers = attempt(servers, (plan) => carryOut(plan, home));
  // Where a file stays as it is, its receipt may still have to be written or dropped.
  const doneSteps = attempt(
    hooks.steps.filter(({ isLeftOut }) => !isLeftOut),
    (step) => carryOutHook(step, home),
  ).filter(changesFile);
  const clients = new Set([...doneServers.map(({ file }) => file.clients[0].title), ...doneSteps.map(titleOf)]);
  if (clients.size === 0) return false;
  printLines(
    `${verb}ed ${tally(doneServers, doneSteps).join(', and ')}. Restart ${[...clients].join(', ')} for this to take effect.`,
  );
  if (doneSteps.length > 0) console.log('A session that stays open may save its old settings over the new ones.');
  if (doneServers.length > 0 || doneSteps.some(({ installed }) => installed.whole !== undefined))
    printLines(`The files as they were are in ${backupFolder(home)}`);
  return true;
}

/** Gives those for which it went well. */
function attempt<Item>(items: readonly Item[], work: (item: Item) => void): Item[] {
  return items.filter((item) => {
    try {
      work(item);
      return true;
    } catch (error) {
      leftAlone(messageOf(error));
      return false;
    }
  });
}

function leftAlone(problem: string): void {
  warn(`left alone: ${problem}`);
  process.exitCode = 1;
}

function tally(plans: readonly Plan[], steps: readonly HookStep[]): string[] {
  const servers = plans.reduce((sum, { changes }) => sum + changes.length, 0);
  return [
    ...(servers > 0 ? [`${counted(servers, 'server')} in ${counted(plans.length, 'file')}`] : []),
    ...(steps.length > 0 ? [`the built-in tools of ${[...new Set(steps.map(titleOf))].join(', ')}`] : []),
  ];
}

function titleOf({ installed }: HookStep): string {
  return installed.client.title;
}
