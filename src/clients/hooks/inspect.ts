// The hooks' part of the doctor's report.
import { UserError } from '../../shared/errors.ts';
import { readTextFile } from '../../shared/text-file.ts';
import { hookFileOf, hookFolderOf, isOnMachine } from '../hook-files.ts';
import type { Machine } from '../locations.ts';
import type { Risk } from '../risks.ts';
import { type Installed, objectionTo, readInstalled } from './installed.ts';
import type { HookLaunch } from './line.ts';
import { type Managed, readManaged } from './managed.ts';
import { hookReceipt } from './receipts.ts';
import { switchesFor } from './switches.ts';
import { HOOK_CLIENTS, type HookClient } from './table.ts';
import { type Trust, trustAdvice, trustIn } from './trust.ts';
import { whyNotStarting } from './try-line.ts';

export type HookStatus =
  'guarded' | 'missing' | 'gone' | 'invalid' | 'altered' | 'broken' | 'untrusted' | 'off' | 'risky';

export interface HookReport {
  readonly client: string;
  readonly title: string;
  readonly path: string;
  /** Set where `path` is an administrator's file. */
  readonly managed?: true | undefined;
  /** `guarded`, or what the first risk is about. */
  readonly status: HookStatus;
  readonly guarded: boolean;
  /** Where the hook's line sets one, which beats the policy's. */
  readonly mode?: string | undefined;
  readonly trust?: Trust | undefined;
  /** Null where the client has not called it. */
  readonly lastCalledAt: string | null;
  /** False for a client that we know from its documentation alone. */
  readonly tried: boolean;
  readonly risks: readonly Risk[];
}

export interface HookInspection {
  readonly machine: Machine;
  /** Left out where it cannot be told. */
  readonly home: string | undefined;
  lastCalled(client: string, home: string): number | undefined;
}

type Fault = readonly [status: HookStatus, reason: string, guide: string];

const TRUST_REASONS: Readonly<Record<Exclude<Trust, 'trusted'>, string>> = {
  untrusted: 'the hook is not trusted yet',
  changed: 'the hook has changed since it was trusted',
  disabled: 'the hook is switched off in the list of hooks',
};

interface Finding extends Pick<HookReport, 'path' | 'managed' | 'trust'> {
  readonly launch?: HookLaunch | undefined;
  readonly faults: readonly Fault[];
}

export function inspectHooks(how: HookInspection): HookReport[] {
  return HOOK_CLIENTS.filter((client) => isOnMachine(client, how.machine)).map((client) => {
    const { path, managed, launch, trust, faults } = hookThatCounts(client, how);
    const home = launch?.home ?? how.home;
    const called = home === undefined ? undefined : how.lastCalled(client.id, home);
    return {
      client: client.id,
      title: client.title,
      path,
      managed,
      status: faults[0]?.[0] ?? 'guarded',
      guarded: faults.length === 0,
      mode: launch?.mode,
      trust,
      lastCalledAt: called === undefined ? null : new Date(called).toISOString(),
      tried: !client.isUntried,
      risks: faults.map(([, reason, guide]) => ({ id: 'builtin-unguarded', reason, guide })),
    };
  });
}

/** One hook that works is enough. Of two that do not, the user can mend their own. */
function hookThatCounts(client: HookClient, how: HookInspection): Finding {
  const own = ownHook(client, how);
  const managed = own.faults.length > 0 ? readManaged(client, how.machine) : undefined;
  if (!managed) return own;
  const faults = [...faultsOfManaged(managed, how.machine), ...obstaclesTo(managed, undefined, how.machine)];
  if (faults.length > 0 && own.launch) return own;
  return { path: managed.place.path, managed: true, launch: managed.launch, faults };
}

function ownHook(client: HookClient, how: HookInspection): Finding {
  const path = hookFileOf(client.id, how.machine);
  const installed = readOrExplain(client, path);
  if (typeof installed === 'string') {
    const guide = `Correct the file, then run "portcullis protect ${client.id}".`;
    return { path, faults: [['invalid', installed.replace(/\.$/, ''), guide]] };
  }
  const trust = trustIn(installed);
  const obstacles = installed.isPresent ? obstaclesTo(installed, trust, how.machine) : [];
  return { path, launch: installed.launch, trust, faults: [...faultsOf(installed, how), ...obstacles] };
}

function faultsOfManaged(managed: Managed, machine: Machine): Fault[] {
  const { client, place, lacking, launch } = managed;
  const guide = `Ask an administrator to correct it, or run "portcullis protect ${client.id}".`;
  const objection = objectionTo(client, readTextFile(place.path) ?? '');
  if (objection && place.path.endsWith('.json')) return [['invalid', objection, guide]];
  if (lacking.length > 0) return [['altered', `the managed hook does not see every ${lacking.join(', ')}`, guide]];
  if (!launch) return [['altered', 'the managed hook is not the line of the manual, so it was not tried', guide]];
  const cause = whyNotStarting(managed, launch, machine);
  return cause ? [['broken', `the managed hook does not start: ${cause}`, guide]] : [];
}

function faultsOf(installed: Installed, { home, machine }: HookInspection): Fault[] {
  const { client, place, launch, mark, text } = installed;
  const run = `Run "portcullis protect ${client.id}"`;
  if (!installed.isPresent) {
    if (home === undefined || !hookReceipt(home, place))
      return [['missing', 'its shell, file and web tools do not pass through Portcullis', `${run}.`]];
    const reason = 'the hook was installed and is gone; an open session may have saved older settings';
    return [['gone', reason, `${run}, and restart the client.`]];
  }
  if (mark && client.settings?.ignoredWith.includes('mark'))
    return [['invalid', `${client.title} does not read a file that starts with a byte order mark`, `${run}.`]];
  const objection = objectionTo(client, text);
  if (objection) return [['invalid', objection, 'Take them out.']];
  if (!installed.isIntact || !launch)
    return [['altered', 'the hook is not as "protect" writes it, so it was not tried', `${run}.`]];
  const cause = whyNotStarting(installed, launch, machine);
  return cause ? [['broken', `the hook does not start: ${cause}`, `${run}.`]] : [];
}

function obstaclesTo(installed: Installed | Managed, trust: Trust | undefined, machine: Machine): Fault[] {
  const { client } = installed;
  const faults = switchesFor(installed, hookFolderOf(client, machine), machine).map(
    ({ reason, isBypass }): Fault =>
      isBypass
        ? ['risky', reason, 'Read it before you start the client here.']
        : ['off', reason, 'Remove that setting.'],
  );
  if (trust === undefined || trust === 'trusted') return faults;
  return [...faults, [trust === 'disabled' ? 'off' : 'untrusted', TRUST_REASONS[trust], trustAdvice(client)]];
}

function readOrExplain(client: HookClient, path: string): Installed | string {
  try {
    return readInstalled(client, path);
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
