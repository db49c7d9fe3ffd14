import type { HookReport } from '../../clients/hooks/inspect.ts';
import { notesOn } from '../../clients/hooks/notes.ts';
import type { ConfigReport, ServerReport } from '../../clients/inspect.ts';
import type { LoginStatus } from '../../clients/login.ts';
import { requireClient } from '../../clients/selection.ts';
import { printable } from '../../shared/terminal.ts';
import { meansObserve } from '../../shared/types.ts';
import { agrees } from '../common/confirm.ts';
import type { HomeFlags, PolicyFlags } from '../common/options.ts';
import { type Colour, counted, paint, printIn, printJson } from '../common/output.ts';
import type { Check } from './doctor-checks.ts';
import { type DoctorReport, gatherReport, hookReports } from './doctor-report.ts';
import { type ProbeReport, probe } from './probe/probe.ts';
import type { FAILURES } from './words.ts';

type Failure = (typeof FAILURES)[number];
/** An entry's own mode beats the policy's. */
type Observes = (entry: { readonly mode?: string | undefined }) => boolean;

interface DoctorFlags extends PolicyFlags {
  readonly json?: boolean;
  readonly probe?: boolean;
  readonly yes?: boolean;
  readonly failOn?: readonly Failure[];
  readonly failOnRisk?: boolean;
}

const FAILS: Readonly<Record<Failure, (report: DoctorReport) => boolean>> = {
  risk: ({ summary, probes = [] }) =>
    summary.riskCount + summary.problemCount > 0 ||
    probes.some(({ status }) => status === 'broken' || status === 'unguarded'),
  'invalid-config': ({ summary, seatbeltConfig }) =>
    summary.invalidConfigCount > 0 || seatbeltConfig.error !== undefined,
  unprotected: ({ summary }) => summary.unprotectedCount > 0,
  'builtin-unguarded': ({ summary }) => summary.unguardedCount > 0,
};
const COLOURS: Readonly<Record<ServerReport['status'] | Check['status'] | ProbeReport['status'], Colour>> = {
  observing: 'yellow',
  broken: 'red',
  skipped: 'dim',
  guarded: 'green',
  unguarded: 'yellow',
  protected: 'green',
  ok: 'green',
  unprotected: 'yellow',
  risky: 'yellow',
  warning: 'yellow',
  invalid: 'red',
  problem: 'red',
  disabled: 'dim',
};
const LOGIN_NOTES: Readonly<Record<LoginStatus, string>> = {
  stored: 'a login is stored. To replace it',
  needed: 'it needs a login through Portcullis. Run',
  unknown: 'if it needs a login through Portcullis',
};
const STATUS_WIDTH = 13;

export async function doctor(flags: DoctorFlags): Promise<void> {
  const read = await gatherReport(flags);
  const report = flags.probe ? { ...read, probes: await probe(read.hooks, flags.yes ?? false) } : read;
  if (flags.json) printJson(report);
  else printReport(report);
  if (report.probes && !flags.json) printProbes(report.probes);
  const failures = [...(flags.failOn ?? []), ...(flags.failOnRisk ? (['risk'] as const) : [])];
  if (failures.some((failure) => FAILS[failure](report))) process.exitCode = 2;
}

/** A yes that was given in advance was for changing files, and not for starting what they name. */
export async function offerProbe(flags: HomeFlags & { readonly yes?: boolean }): Promise<void> {
  if (
    !flags.yes &&
    (await agrees('See whether it all starts and is guarded? You are shown the commands first.', process.stderr))
  )
    printProbes(await probe(hookReports(flags), false));
  else console.log('To see that it all starts and is guarded, run "portcullis doctor --probe".');
}

function printProbes(probes: readonly ProbeReport[]): void {
  console.log(`\n${paint('bold', 'Probe')}`);
  for (const { status, title, name, path, reason, guide } of probes)
    printFinding(status, `${title}, ${name}: ${path}`, [`${reason}.${guide ? ` ${guide}` : ''}`]);
  const tally = [...new Set(probes.map(({ status }) => status))].map(
    (status) => `${probes.filter((found) => found.status === status).length} ${status}`,
  );
  console.log(`\n${tally.join(', ') || 'Nothing is protected, so nothing was started'}.`);
}

function printReport({ seatbeltConfig, mcpConfigs, hooks, clientRisks, checks, summary }: DoctorReport): void {
  const observes: Observes = ({ mode = seatbeltConfig.effective.mode }) => meansObserve(mode);
  for (const config of mcpConfigs) printConfig(config, observes);
  printHooks(hooks, observes);
  for (const { client, guarded, reason, guide } of clientRisks) {
    console.log(paint('bold', requireClient(client).title));
    printFinding(guarded ? (observes({}) ? 'observing' : 'protected') : 'risky', reason, [guide]);
    console.log();
  }
  console.log(paint('bold', 'Portcullis'));
  for (const { id, status, reason, guide } of checks) printFinding(status, `${id}: ${reason}`, guide ? [guide] : []);
  const { serverCount, protectedCount, unprotectedCount, riskCount, invalidConfigCount } = summary;
  const observing = mcpConfigs.flatMap(({ servers }) => servers).filter((one) => one.protected && observes(one)).length;
  const wrapped = [
    ...(observing === 0 || observing < protectedCount ? [`${protectedCount - observing} protected`] : []),
    ...(observing > 0 ? [`${observing} only observing`] : []),
  ];
  const servers =
    serverCount === 0
      ? 'No MCP server was found.'
      : `${counted(serverCount, 'server')}: ${wrapped.join(', ')}, ${unprotectedCount} unprotected.`;
  console.log(`\n${servers} ${counted(riskCount, 'risk')}, ${counted(invalidConfigCount, 'invalid file')}.`);
  if (hooks.length > 0)
    console.log(
      `Built-in tools are guarded in ${hooks.filter((hook) => hook.guarded && !observes(hook)).length} of ${counted(hooks.length, 'client')}.`,
    );
  if (
    mcpConfigs.some(({ servers }) => servers.some(({ status, wrapSnippet }) => status === 'unprotected' && wrapSnippet))
  )
    console.log('Calls to an unprotected server do not pass through Portcullis. Run "portcullis protect".');
}

function printConfig({ client, path, parseError, servers }: ConfigReport, observes: Observes): void {
  if (servers.length === 0 && !parseError) return;
  printIn('bold', `${requireClient(client).title}: ${path}`);
  if (parseError)
    printFinding('invalid', parseError, ['Correct the file. Until then "portcullis protect" leaves it alone.']);
  for (const { name, project, mode, confined, status, risks, login, loginStatus, wrapSnippet } of servers) {
    const asides = [project && `in ${project}`, mode && `${mode} mode`, confined && `confined by ${confined}`]
      .filter(Boolean)
      .join(', ');
    // What "protect" would put right is said once, at the end.
    const listed = risks.filter(({ id }) => id !== 'unprotected' || !wrapSnippet);
    const shown = status === 'protected' && observes({ mode }) ? 'observing' : status;
    printFinding(shown, asides ? `${name} (${asides})` : name, [
      ...listed.map(({ reason, guide }) => `${reason}. ${guide}`),
      ...(loginStatus ? [`${LOGIN_NOTES[loginStatus]}: ${login}`] : []),
    ]);
  }
  console.log();
}

function printHooks(hooks: readonly HookReport[], observes: Observes): void {
  if (hooks.length === 0) return;
  console.log(paint('bold', 'Built-in tools'));
  for (const hook of hooks)
    printFinding(
      hook.guarded ? (observes(hook) ? 'observing' : 'guarded') : 'unguarded',
      `${hook.title}: ${hook.path}`,
      [...hook.risks.map(({ reason, guide }) => `${reason}. ${guide}`), ...notesOn(hook)],
    );
  console.log();
}

function printFinding(status: keyof typeof COLOURS, subject: string, details: readonly string[]): void {
  console.log(`  ${paint(COLOURS[status], status.padEnd(STATUS_WIDTH))}${printable(subject)}`);
  for (const detail of details) console.log(`  ${' '.repeat(STATUS_WIDTH)}- ${printable(detail)}`);
}
