// What `protect` and `unprotect` would do to the file that holds a client's hook, and doing it.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { backUp } from '../backups.ts';
import type { Machine } from '../locations.ts';
import { removeFile, replaceFile } from '../replace-file.ts';
import { stablePath } from '../stable-path.ts';
import type { Installed } from './installed.ts';
import type { HookLaunch } from './line.ts';
import { pluginOf } from './plugin.ts';
import { type HookReceipt, hookReceipt, writeHookReceipt } from './receipts.ts';
import { type Traces, tracesOf, withHook, withoutHook } from './settings-edits.ts';
import { whyNotStarting } from './try-line.ts';

export interface HookPlan {
  readonly installed: Installed;
  /** The whole file as it is to be, or undefined where there is to be none. */
  readonly whole: string | undefined;
  /** Left out where the hook is to go. */
  readonly launch?: HookLaunch;
  readonly receipt: HookReceipt | undefined;
}

export interface Hooking {
  readonly home: string;
  /** The home was named for this run. Otherwise a hook keeps its own. */
  readonly isMoved: boolean;
  readonly machine: Machine;
  readonly launcher: readonly string[];
  readonly mode: string | undefined;
}

const NO_TRACES: Traces = { hollows: {}, added: [] };

export function planHook(installed: Installed, how: Hooking): HookPlan {
  const { client, place, text, isPresent } = installed;
  const { settings } = client;
  const launch = launchFor(installed, how);
  const mark = settings?.ignoredWith.includes('mark') ? '' : installed.mark;
  const plugin = pluginOf(launch, place);
  const whole = settings
    ? mark + withHook(text, settings, place, launch)
    : text.replaceAll('\r\n', '\n') === plugin
      ? installed.whole
      : plugin;
  const earlier = hookReceipt(homeOf(installed, how.home), place);
  const receipt = (isPresent && earlier) || {
    ...(settings ? tracesOf(text, settings) : NO_TRACES),
    path: place.path,
    made: [...new Set([...missingOnTheWay(place.path), ...(earlier?.made ?? [])])],
    mark: mark ? '' : installed.mark,
  };
  return { installed, whole, launch, receipt };
}

export function planHookRemoval(installed: Installed, home: string): HookPlan {
  const { client, place, text, isPresent } = installed;
  const receipt = hookReceipt(homeOf(installed, home), place);
  if (!isPresent) return { installed, whole: installed.whole, receipt };
  if (!client.settings) return { installed, whole: undefined, receipt };
  const rest = withoutHook(text, client.settings, place, receipt ?? NO_TRACES);
  const isOnlyOurs = rest === '' && receipt?.made.includes(place.path);
  return { installed, whole: isOnlyOurs ? undefined : (installed.mark || (receipt?.mark ?? '')) + rest, receipt };
}

export function changesFile({ installed, whole }: HookPlan): boolean {
  return whole !== installed.whole;
}

export function carryOutHook(plan: HookPlan, home: string): void {
  const { installed, whole, launch, receipt } = plan;
  const { place, whole: old } = installed;
  if (changesFile(plan)) {
    if (old !== undefined) backUp(home, place.id, place.path, old);
    mkdirSync(dirname(place.path), { recursive: true });
    if (whole === undefined) removeFile(place.path, old);
    else replaceFile(place.path, old, whole);
  }
  if (launch) writeHookReceipt(launch.home, place, receipt);
  if (launch?.home !== homeOf(installed, home)) writeHookReceipt(homeOf(installed, home), place, undefined);
  for (const folder of launch ? [] : (receipt?.made ?? []))
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() && readdirSync(folder).length === 0)
      rmdirSync(folder);
}

/** What works stays, even where this run is under another Node.js: Codex would end its trust in a changed line. */
function launchFor(installed: Installed, { home, isMoved, machine, launcher, mode }: Hooking): HookLaunch {
  const { userHome } = machine;
  // Settings that were copied from another machine name its folders.
  const old = installed.launch?.userHome === userHome ? installed.launch : undefined;
  const byHand = /\s--mode[ =]([a-z]+)/.exec(installed.handlers[0]?.line ?? '')?.[1];
  const keepsLauncher = old && String(old.launcher) !== String(launcher) && !whyNotStarting(installed, old, machine);
  return {
    userHome,
    launcher: keepsLauncher ? old.launcher.map((path) => stablePath(path)) : launcher,
    home: old && !isMoved ? old.home : home,
    mode: mode ?? (installed.launch ? installed.launch.mode : byHand),
  };
}

/** A receipt is kept in the home that its hook names, so a later run finds it without `--home`. */
function homeOf({ launch }: Installed, usual: string): string {
  return launch?.home ?? usual;
}

function missingOnTheWay(path: string): string[] {
  return existsSync(path) ? [] : [path, ...missingOnTheWay(dirname(path))];
}
