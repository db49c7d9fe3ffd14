// The hooks' half of `protect` and `unprotect`.
import { existsSync, realpathSync } from 'node:fs';
import { hookFileOf, isOnMachine } from '../../clients/hook-files.ts';
import { type Installed, readInstalled } from '../../clients/hooks/installed.ts';
import { changesFile, type Hooking, type HookPlan, planHook, planHookRemoval } from '../../clients/hooks/plan.ts';
import { hookReceipts } from '../../clients/hooks/receipts.ts';
import type { HookClient } from '../../clients/hooks/table.ts';
import type { Machine } from '../../clients/locations.ts';
import type { Plan } from '../../clients/plan.ts';
import { UserError } from '../../shared/errors.ts';
import { type Trial, trials } from './hook-trial.ts';

export interface HookStep extends HookPlan {
  readonly trial?: Trial;
  /** Nobody is asked, and the hook would stop ordinary work. */
  readonly isLeftOut?: boolean;
}

export interface HookWork {
  readonly steps: readonly HookStep[];
  readonly problems: readonly string[];
}

export async function planHooks(
  clients: readonly HookClient[],
  servers: readonly Plan[],
  how: Hooking,
  yes: boolean,
): Promise<HookWork> {
  const present = clients.filter((client) => isOnMachine(client, how.machine));
  const files = present.map((client) => ({ client, path: hookFileOf(client.id, how.machine) }));
  const { steps: plans, problems } = planEach(files, servers, (installed) => planHook(installed, how));
  const tryPolicy = trials();
  const steps: HookStep[] = [];
  for (const plan of plans) {
    const { installed, launch } = plan;
    const trial = launch && changesFile(plan) ? await tryPolicy(installed.client.id, launch) : undefined;
    // A hook that is there already is repaired whatever the policy says, since a broken one stops every call.
    steps.push(trial ? { ...plan, trial, isLeftOut: yes && trial.stops && !installed.isPresent } : plan);
  }
  return { steps, problems };
}

/** Also in a folder that a variable named when the hook was installed. */
export function planHookRemovals(
  clients: readonly HookClient[],
  servers: readonly Plan[],
  home: string,
  machine: Machine,
): HookWork {
  const files = clients.flatMap((client) => {
    const paths = [...hookReceipts(home, client.id).map(({ path }) => path), hookFileOf(client.id, machine)];
    return paths
      .filter((path, index) => paths.findIndex((other) => isSameFile(path, other)) === index)
      .map((path) => ({ client, path }));
  });
  return planEach(files, servers, (installed) => planHookRemoval(installed, home));
}

export function isChange(step: HookStep): boolean {
  return changesFile(step) && !step.isLeftOut;
}

/** Gemini CLI keeps hooks and servers in one file, so a hook is planned on the text that the servers' plan leaves. */
function planEach(
  files: readonly { readonly client: HookClient; readonly path: string }[],
  servers: readonly Plan[],
  plan: (installed: Installed) => HookPlan,
): HookWork {
  const steps: HookPlan[] = [];
  const problems: string[] = [];
  for (const { client, path } of files) {
    const shared = servers.find(({ file }) => isSameFile(file.path, path));
    if (shared?.file.problem) continue;
    try {
      const whole = shared?.changes.length ? shared.file.mark + shared.text : undefined;
      steps.push(plan(readInstalled(client, path, whole)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.push(error.message);
    }
  }
  return { steps, problems };
}

function isSameFile(left: string, right: string): boolean {
  return left === right || ([left, right].every(existsSync) && realpathSync(left) === realpathSync(right));
}
