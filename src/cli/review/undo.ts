import { findSurroundings } from '../../facts/surroundings.ts';
import { takeBack } from '../../gate/undoing.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import { localTime, shorten, warn } from '../../shared/terminal.ts';
import { UNDO_LIMITS } from '../../shared/types.ts';
import { boundsOf } from '../../undo/aims.ts';
import { toBytes } from '../../undo/bytes.ts';
import { callsAround, type Listing, listingOf, planNewest, savedCall } from '../../undo/history.ts';
import { CHANGED_SINCE, type Plan, planUndo, type Step } from '../../undo/plan.ts';
import { UndoStore } from '../../undo/store.ts';
import type { Bounds } from '../../undo/types.ts';
import { changesOf } from '../../undo/unended.ts';
import { confirm } from '../common/confirm.ts';
import type { HomeFlags } from '../common/options.ts';
import { counted, printJson, printLines, printRows } from '../common/output.ts';
import { policyFor } from '../common/policy-setup.ts';
import { readSettings } from '../common/settings.ts';

type UndoFlags = HomeFlags & Partial<Record<'list' | 'json' | 'dryRun' | 'force' | 'yes', boolean>>;

const NAMES_LISTED = 3;
const NOTHING = 'There is nothing to undo in this project.';
/** The call may have broken the very policy. Nothing is cleaned up by caps that are not known. */
const WITHOUT_POLICY = {
  mode: 'protect',
  profile: 'default',
  undo: { ...UNDO_LIMITS, maxBytes: Number.POSITIVE_INFINITY, maxAgeMs: 365 * 86_400_000 },
} as const;

export async function undo(callId: string | undefined, flags: UndoFlags): Promise<void> {
  const settings = readSettings(flags);
  const store = new UndoStore(settings.home);
  const call = callId === undefined ? undefined : savedCall(store, callId.toUpperCase());
  if (callId !== undefined && !call) {
    throw new UserError(
      `nothing is saved for call ${callId}: it changed no file, or has been cleaned up. See "portcullis undo --list".`,
    );
  }
  if (flags.list) {
    const calls = call ? [[call, changesOf(store, call)] as const] : [...callsAround(store, here())];
    return list(
      calls.map(([each, changes]) => listingOf(each, changes)),
      flags,
    );
  }
  if (flags.json && !flags.yes && !flags.dryRun) throw new UserError('with --json, add --list, --dry-run or --yes.');
  const isForced = flags.force ?? false;
  const plan = call ? planUndo(store, call, isForced) : planNewest(store, here(), isForced);
  if (!plan) return flags.json ? printJson(null) : console.log(NOTHING);
  if (!flags.json) showPlan(plan);

  let outcome: ReturnType<typeof takeBack> = { callId: undefined, steps: plan.steps };
  if (!flags.dryRun) {
    const policy = await policyFor(flags, settings).then(
      ({ initial }) => initial,
      (error) => {
        warn(`going on without the policy. ${messageOf(error)}`);
        return WITHOUT_POLICY;
      },
    );
    if (plan.steps.some(({ obstacle }) => !obstacle)) await confirm('Undo it?', flags.yes);
    outcome = takeBack(store, plan, policy, settings.auditPath, 'command');
    if (outcome.steps.some(({ obstacle }) => obstacle)) process.exitCode = 2;
  }
  store.close();
  if (flags.json) {
    const steps = outcome.steps.map(({ name, verb, obstacle }) => ({
      name,
      action: verb,
      leftAlone: obstacle ?? null,
    }));
    printJson({ callId: plan.call.id, undoId: outcome.callId ?? null, steps });
  } else if (flags.dryRun) console.log('Nothing was changed.');
  else showOutcome(plan, outcome.steps, outcome.callId);
}

function here(): Bounds {
  const none = { root: undefined, allowlist: [], serverFolders: [], clientRoots: [] };
  const surroundings = findSurroundings({ ...none, workingDirectory: process.cwd() });
  return { ...boundsOf(surroundings), project: toBytes(surroundings.bases[0] ?? '') };
}

function list(listings: readonly Listing[], flags: UndoFlags): void {
  if (flags.json) printJson(listings);
  else if (listings.length === 0) console.log(NOTHING);
  else {
    printRows([
      ['CALL', 'TIME', 'WHAT', 'CHANGED'],
      ...listings.flatMap(({ callId, time, summary, changes, ended, undone, skipped }) => {
        const names = changes.slice(0, NAMES_LISTED).map(({ name }) => name);
        const more = changes.length > names.length ? ` and ${changes.length - names.length} more` : '';
        const note = undone ? ` (${undone} undone)` : ended ? '' : ' (its end was not seen)';
        const row = [callId, localTime(time), shorten(summary, 40), names.join(', ') + more + note];
        return [
          row,
          ...skipped.slice(0, NAMES_LISTED).map(({ path, why }) => ['', '', '', `not saved: ${path} (${why})`]),
        ];
      }),
    ]);
  }
}

function showPlan({ call, steps }: Plan): void {
  printRows([[`Call ${call.id}, ${localTime(call.startedAt)}: ${call.summary}`]]);
  if (call.endedAt === undefined)
    console.log('  Its end was not seen, so this restores only what it named, and deletes nothing.');
  printRows(
    steps.map(({ name, verb, obstacle }) => (obstacle ? ['  leave', `${name} (${obstacle})`] : [`  ${verb}`, name])),
  );
}

function showOutcome(plan: Plan, steps: readonly Step[], undoId: string | undefined): void {
  const left = steps.filter(({ obstacle }) => obstacle);
  if (steps.length === 0) console.log('All is already as it was before that call.');
  if (undoId)
    console.log(
      `Took back ${counted(steps.length - left.length, 'change')}. To reverse this undo: portcullis undo ${undoId}`,
    );
  if (left.length === 0) return;
  console.log('Left alone:');
  printRows(left.map(({ name, obstacle = '' }) => [name, obstacle]));
  if (left.some(({ obstacle }) => obstacle === CHANGED_SINCE)) {
    printLines(`To restore what has changed since as well: portcullis undo ${plan.call.id} --force`);
  }
}
