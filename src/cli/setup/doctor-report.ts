// Gathers what `doctor --json` prints. The fields that mcp-seatbelt's doctor has keep its names and meanings.
import { existsSync } from 'node:fs';
import { type ClientRisk, findLeakPaths } from '../../clients/combinations.ts';
import { type HookReport, inspectHooks } from '../../clients/hooks/inspect.ts';
import { type ConfigReport, inspectFiles } from '../../clients/inspect.ts';
import { ownLauncher } from '../../clients/launcher.ts';
import { thisMachine } from '../../clients/locations.ts';
import type { LoginStatus } from '../../clients/login.ts';
import { surveyFiles } from '../../clients/survey.ts';
import { syntaxOf } from '../../clients/syntax/syntaxes.ts';
import { warningsAbout } from '../../clients/warnings.ts';
import type { Policy } from '../../policy/policy.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { messageOf, UserError, unlessUserError } from '../../shared/errors.ts';
import { readTextFile } from '../../shared/text-file.ts';
import { hookLastCalled } from '../../store/hook-calls.ts';
import { openState } from '../../store/state.ts';
import { loginStatusOf } from '../../transport/remote/login-file.ts';
import { identifyServer } from '../../transport/server-identity.ts';
import type { HomeFlags, PolicyFlags } from '../common/options.ts';
import { policyFor } from '../common/policy-setup.ts';
import { readHome, readSettings, type Settings } from '../common/settings.ts';
import { type Check, checkFloor, checkPolicy, runChecks } from './doctor-checks.ts';
import { withConfinement } from './doctor-confinement.ts';
import type { Setup } from './entry-confinement.ts';
import type { ProbeReport } from './probe/probe.ts';

export interface DoctorReport {
  readonly schemaVersion: 1;
  readonly generatedAt: string;
  readonly seatbeltConfig: PolicyReport;
  readonly mcpConfigs: readonly ConfigReport[];
  readonly hooks: readonly HookReport[];
  readonly clientRisks: readonly ClientRisk[];
  readonly checks: readonly Check[];
  /** Only with `--probe`. */
  readonly probes?: readonly ProbeReport[];
  readonly summary: Readonly<Record<`${Counted}Count`, number>>;
}

type Counted = 'config' | 'server' | 'protected' | 'unprotected' | 'unguarded' | 'risk' | 'invalidConfig' | 'problem';

interface PolicyReport {
  readonly path: string;
  readonly status: 'missing' | 'loaded' | 'invalid-json' | 'invalid-shape';
  readonly effective: { mode: string; root: string; allowlist: { paths: readonly string[] } };
  readonly sources: Readonly<Record<'mode' | 'root' | 'allowlist', 'config' | 'default'>>;
  readonly error?: string | undefined;
}

export async function gatherReport(flags: PolicyFlags): Promise<DoctorReport> {
  const machine = thisMachine();
  const files = surveyFiles(machine);
  const inspected = inspectFiles(files, {
    machine,
    launcher: ownLauncher(),
    platform: process.platform,
    identify: identifyServer,
    loginStatusOf: (url, home) => loginStatusAt(url, home === undefined ? flags : { home }),
  });
  const clientRisks = findLeakPaths(files, machine.workingDirectory, identifyServer);
  const hooks = hookReports(flags);
  const { seatbeltConfig, checks: own, setup } = await inspectOurselves(flags);
  const { mcpConfigs, checks: engines } = await withConfinement(inspected, files, flags, setup, machine);
  const checks = [
    ...own,
    ...engines,
    ...warningsAbout(files, machine).map((found): Check => ({ ...found, status: 'warning' })),
  ];
  const servers = mcpConfigs.flatMap((config) => config.servers);
  const risks = [
    ...servers.flatMap((server) => server.risks).filter(({ guessed }) => !guessed),
    ...clientRisks.filter(({ guarded }) => !guarded),
    // Only a hook that was lost: a gate that passed before there were hooks must not fail for want of one.
    ...hooks.filter(({ status }) => status === 'gone' || status === 'broken'),
  ];
  const invalid = mcpConfigs.filter(
    (file) => file.parseStatus !== 'ok' || file.servers.some((server) => server.invalid),
  );
  return {
    schemaVersion: 1,
    generatedAt: new Date().toISOString(),
    seatbeltConfig,
    mcpConfigs,
    hooks,
    clientRisks,
    checks,
    summary: {
      configCount: mcpConfigs.length,
      serverCount: servers.length,
      protectedCount: servers.filter((server) => server.protected).length,
      unprotectedCount: servers.filter(({ status }) => status === 'unprotected').length,
      unguardedCount: hooks.filter(({ guarded }) => !guarded).length,
      riskCount: risks.length,
      invalidConfigCount: invalid.length,
      problemCount: checks.filter(({ status }) => status === 'problem').length,
    },
  };
}

/** A home that cannot be read is for the checks to report. */
export function hookReports(flags: HomeFlags): HookReport[] {
  return inspectHooks({ machine: thisMachine(), home: unlessUserError(() => readHome(flags).home), lastCalled });
}

function loginStatusAt(url: string, flags: HomeFlags): LoginStatus {
  return unlessUserError(() => loginStatusOf(url, readHome(flags).home)) ?? 'unknown';
}

function lastCalled(client: string, home: string): number | undefined {
  const state = openState(home);
  const moment = existsSync(state.path) ? unlessUserError(() => hookLastCalled(state, client)) : undefined;
  state.close();
  return moment;
}

async function inspectOurselves(
  flags: PolicyFlags,
): Promise<Pick<DoctorReport, 'seatbeltConfig' | 'checks'> & { setup: Setup | undefined }> {
  let settings: Settings | undefined;
  let policy: Policy | undefined;
  let error: string | undefined;
  try {
    settings = readSettings(flags);
    policy = (await policyFor(flags, settings, { readOnly: true })).initial;
  } catch (thrown) {
    if (!(thrown instanceof UserError)) throw thrown;
    error = new Redactor().text(messageOf(thrown)).text;
  }
  const guide = 'Correct it: no wrapped server starts until then.';
  const first: Check = policy ? checkPolicy(policy) : { id: 'policy', status: 'problem', reason: `${error}`, guide };
  const checks = [
    first,
    ...(policy?.floor ? [checkFloor(policy.floor)] : []),
    ...(settings ? await runChecks(settings, policy) : []),
  ];
  settings?.state.close();
  return { seatbeltConfig: describePolicy(policy, error), checks, setup: settings && policy && { settings, policy } };
}

export function describePolicy(policy: Policy | undefined, error: string | undefined): PolicyReport {
  // Every error about a file starts with its path. With a policy, the last file is the nearest to the project.
  const path = policy?.files.at(-1)?.path ?? /^(.+?)(:\d+)?: /.exec(error ?? '')?.[1] ?? '';
  const sourceOf = (key: 'mode' | 'root' | 'allowlist'): 'config' | 'default' =>
    policy?.files.some((file) => (file.trusted || key === 'mode') && file.document[key] && existsSync(file.path))
      ? 'config'
      : 'default';
  return {
    path,
    status: !existsSync(path) ? 'missing' : policy ? 'loaded' : isWellFormed(path) ? 'invalid-shape' : 'invalid-json',
    effective: {
      mode: policy?.mode ?? 'protect',
      root: policy?.root ?? process.cwd(),
      allowlist: { paths: policy?.allowlist ?? [] },
    },
    sources: { mode: sourceOf('mode'), root: sourceOf('root'), allowlist: sourceOf('allowlist') },
    error,
  };
}

function isWellFormed(path: string): boolean {
  try {
    return Boolean(syntaxOf(path).parse(readTextFile(path) ?? ''));
  } catch {
    return false;
  }
}
