import { allReceipts } from '../../clients/backups.ts';
import { readConfigFiles } from '../../clients/config-file.ts';
import type { Hooking } from '../../clients/hooks/plan.ts';
import { awaitsTrust, trustAdvice } from '../../clients/hooks/trust.ts';
import { isInstalled, missingProgram, ownLauncher, PORTABLE_LAUNCHER } from '../../clients/launcher.ts';
import { isSynced } from '../../clients/launcher-choice.ts';
import { thisMachine } from '../../clients/locations.ts';
import { loginCommand, loginUrl } from '../../clients/login.ts';
import { halfUnwrapped } from '../../clients/merging.ts';
import { Names } from '../../clients/names.ts';
import { type Plan, planProtection, planRemoval } from '../../clients/plan.ts';
import { select, type Wanted } from '../../clients/selection.ts';
import { surveyFiles } from '../../clients/survey.ts';
import type { Mode } from '../../shared/types.ts';
import { requireSqlite } from '../../store/sqlite.ts';
import { loginStatusOf } from '../../transport/remote/login-file.ts';
import { identifyServer } from '../../transport/server-identity.ts';
import type { HomeFlags } from '../common/options.ts';
import { printLines } from '../common/output.ts';
import { readHome } from '../common/settings.ts';
import { confinementNotes, requireEngine } from './protect-confine.ts';
import { planHookRemovals, planHooks } from './protect-hooks.ts';
import { review } from './review-plans.ts';

interface ProtectFlags extends HomeFlags {
  readonly client?: readonly string[];
  readonly server?: readonly string[];
  readonly mode?: Mode;
  readonly confine?: boolean;
  readonly hooks?: boolean;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export async function protect(names: readonly string[], flags: ProtectFlags): Promise<void> {
  const { home } = readHome(flags);
  requireSqlite();
  if (flags.confine) await requireEngine();
  const machine = thisMachine();
  const files = surveyFiles(machine);
  // A client starts its servers without this shell's flags and variables.
  const isMoved = Boolean(flags.home ?? flags.rootDir ?? process.env.PORTCULLIS_HOME);
  const how = {
    home,
    isMoved,
    machine,
    launcher: ownLauncher(),
    platform: process.platform,
    localFlags: isMoved ? [{ name: '--home', value: home }] : [],
    mode: flags.mode,
    confines: flags.confine,
    names: new Names(files, allReceipts(home), identifyServer),
    identify: identifyServer,
  };
  const chosen = select(files, wantedBy(names, flags));
  const plans = chosen.files.map(({ file, entries }) => planProtection(file, entries, how));
  const hooks = await planHooks(flags.hooks === false ? [] : chosen.hooks, plans, how, flags.yes ?? false);
  if (
    !files.some((file) => file.entries.length > 0 || file.problem) &&
    hooks.steps.length + hooks.problems.length === 0
  )
    return console.log('No MCP server was found. "portcullis config example --client NAME" shows how to add one.');

  const entries = chosen.files.flatMap((found) => found.entries);
  const notes = [...notesOn(plans, how), ...(flags.confine ? confinementNotes(entries, plans, home) : [])];
  const hasChanged = await review('Protect', { plans, hooks, notes: [...new Set(notes)] }, home, flags);
  for (const { installed } of flags.dryRun ? [] : hooks.steps)
    if (awaitsTrust(installed.client, machine)) printLines(`One step is left. ${trustAdvice(installed.client)}`);
  if (hasChanged) await (await import('./doctor.ts')).offerProbe(flags);
}

export async function unprotect(names: readonly string[], flags: ProtectFlags): Promise<void> {
  const { home } = readHome(flags);
  const machine = thisMachine();
  const files = readConfigFiles(machine);
  const chosen = select(files, wantedBy(names, flags));
  const plans = chosen.files.map(({ file, entries }) => planRemoval(file, entries, home));
  const hooks = planHookRemovals(chosen.hooks, plans, home, machine);
  const changes = plans.flatMap((plan) => plan.changes);
  await review('Unprotect', { plans, hooks, notes: halfUnwrapped(changes, files, machine) }, home, flags);
}

/** What the person has to do or know besides. */
function notesOn(plans: readonly Plan[], { home, isMoved, machine }: Hooking): string[] {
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
  if (plans.some(({ file, changes }) => isSynced(file) && changes.length > 0))
    notes.push(
      isInstalled(machine)
        ? 'VS Code syncs its servers, so they get the plain command "portcullis". Install it on your other machines too.'
        : "VS Code syncs its servers, and these paths are this machine's. Install Portcullis globally, then protect again.",
    );
  return notes;
}

function wantedBy(names: readonly string[], flags: ProtectFlags): Wanted {
  return { names, clients: flags.client ?? [], servers: flags.server ?? [] };
}
