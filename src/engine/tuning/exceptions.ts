// From a call that was stopped to the narrowest change that lets it through.
import { realpathSync } from 'node:fs';
import type { AuditRecord } from '../../audit/records.ts';
import { replaceFile } from '../../clients/replace-file.ts';
import type { Policy } from '../../policy/policy.ts';
import { isTrusted, trust } from '../../policy/trust.ts';
import { readPolicyFile } from '../../policy/vacancy.ts';
import { UserError } from '../../shared/errors.ts';
import { readTextFile } from '../../shared/text-file.ts';
import type { Store } from '../../store/store.ts';
import { type Exception, exceptionsFor, isObstacle } from '../narrowest.ts';
import type { Demand, Verdict } from '../verdict.ts';
import { withExceptions } from './policy-text.ts';
import { isCall, type RecordedCall, recordsOfCall, troubledCallsTo, withContext } from './recorded-calls.ts';
import { type Changes, type Installation, Redecider } from './redecide.ts';

/** Plain data. Its text comes from a call, so show it as text. */
export interface Proposal {
  readonly call: AuditRecord;
  /** The policy file that the call's run reads, and what it holds now. */
  readonly file: string;
  readonly text: string;
  readonly exceptions: readonly Exception[];
  /** The other recorded calls that it would let through: how many, and the latest few. */
  readonly others: { readonly count: number; readonly latest: readonly AuditRecord[] };
  /** Sentences that the person should read before agreeing. */
  readonly caveats: readonly string[];
}

const SHOWN_OTHERS = 10;

/** Changes nothing. Where no exception can help, throws a UserError that says what can. */
export async function proposeException(
  installation: Installation,
  log: Store,
  callId: string,
  changes: Changes = {},
): Promise<Proposal> {
  const records = recordsOfCall(log, callId.trim().toUpperCase());
  const record = records.find(({ phase }) => phase === 'request');
  if (!record) throw new UserError(`there is no call ${callId} in ${log.path}. "portcullis log" shows the ids.`);
  if (!isCall(record)) throw new UserError(whyNoCall(record));
  const call = withContext(log, record);
  const present = new Redecider(installation, changes);
  const { subject, verdict, policy, doubts } = await present.now(call);
  const isTarget = targetIn(verdict, policy);
  const demands = verdict.demands.filter(isTarget);
  if (demands.length === 0) throw new UserError(whyNothingToLift(records, verdict));
  const exceptions = exceptionsFor(demands, subject);
  if (typeof exceptions === 'string') throw new UserError(exceptions);

  const file = policy.files[0]?.path ?? '';
  const { text, vacancy } = readPolicyFile(file);
  // The exception alone would become the policy.
  if (vacancy) throw new UserError(`${file} is ${vacancy}, so nothing can be added to it. Restore it first.`);
  const draft = { path: file, text: withExceptions(file, text, exceptions) };
  const edited = new Redecider(installation, { ...changes, draft });
  const isClear = ({ demands }: Verdict): boolean => !demands.some(isTarget);
  const left = (await edited.now(call)).verdict.demands;
  const remaining = left.find(isTarget);
  if (remaining)
    throw new UserError(`no narrow exception gets this call past ${remaining.ruleId}. Edit ${file} by hand.`);

  const gains = async (other: RecordedCall): Promise<boolean> =>
    isClear((await edited.now(other)).verdict) && !isClear((await present.now(other)).verdict);
  const others = await othersGaining(log, record, exceptions, gains);
  const caveats = [
    ...doubts.map((doubt) => `It is uncertain whether this lets the call through: ${doubt}.`),
    ...exceptions.flatMap(({ rule, when }) => (when ? [] : `It lifts ${rule} for every call to this tool.`)),
    ...new Set(exceptions.flatMap(reachOf)),
    ...demands.flatMap(({ ruleId, origin }) => (origin ? `${ruleId} is the policy's own rule, at ${origin}.` : [])),
    ...left.filter(isObstacle).map(({ ruleId, action }) => `The call must still clear ${ruleId} (${action}).`),
  ];
  return { call: record, file, text, exceptions, others, caveats };
}

function reachOf({ match: { tool, project }, when }: Exception): string[] {
  if (!when?.command_matches) return [];
  if (!project) return ['The call ran in no project, so this holds for its tool in every folder.'];
  return [
    `It holds in ${project.join(', ')}, for ${tool[0] === 'exec' ? 'every tool that runs commands' : 'this tool'}.`,
  ];
}

/** Running wrappers pick the edit up by themselves. Pass only what `proposeException` returned. */
export function applyProposal(state: Store, { file, text, exceptions }: Proposal): void {
  const whole = readTextFile(file, { keepMark: true });
  const mark = whole?.startsWith('\ufeff') ? '\ufeff' : '';
  if (whole !== mark + text) throw new UserError(`${file} has changed since the proposal. Nothing was added.`);
  const edited = withExceptions(file, text, exceptions);
  const trustedAs = [file, realpathSync(file)].filter((path) => isTrusted(state, path, text));
  replaceFile(file, whole, mark + edited);
  for (const path of trustedAs) trust(state, path, edited);
}

/**
 * The demands to lift. A call that a rule stopped has not met its judge or webhook, so those stay. Where nothing stops
 * the call, the person wants it to go unflagged.
 */
function targetIn({ demands }: Verdict, { judge }: Policy): (demand: Demand) => boolean {
  const stops = ({ action }: Demand): boolean =>
    action === 'deny' || action === 'approve' || (!judge && action.startsWith('approve'));
  return [stops, isObstacle].find((test) => demands.some(test)) ?? (({ action }) => action === 'audit');
}

async function othersGaining(
  log: Store,
  { server, tool, callId }: AuditRecord,
  exceptions: readonly Exception[],
  gains: (call: RecordedCall) => Promise<boolean>,
): Promise<Proposal['others']> {
  const latest: AuditRecord[] = [];
  let count = 0;
  const isForOneTool = exceptions.every(({ match }) => match.project === undefined);
  for await (const other of troubledCallsTo(log, isForOneTool ? { server, tool } : undefined)) {
    if (other.record.callId === callId || !exceptions.some(({ rule }) => other.record.ruleIds.includes(rule))) continue;
    const isGained = await gains(other).catch((error) => {
      // Its run read another policy, which is gone or broken.
      if (error instanceof UserError) return false;
      throw error;
    });
    if (!isGained) continue;
    count++;
    if (latest.push(other.record) > SHOWN_OTHERS) latest.shift();
  }
  return { count, latest };
}

function whyNoCall({ method, reason }: AuditRecord): string {
  const advice =
    method === 'tools/list' ? 'Read it with "portcullis pins diff", then run "portcullis pins accept".' : '';
  return `that record is not of a call, so no exception applies. ${reason ?? ''} ${advice}`.trim();
}

function whyNothingToLift(records: readonly AuditRecord[], { demands: [sandboxed] }: Verdict): string {
  if (sandboxed) return `the rule at ${sandboxed.origin} runs this call in a sandbox, and no exception lifts that.`;
  const stopped = records.find(({ decision }) => decision === 'blocked');
  const rules = stopped?.ruleIds.join(', ');
  if (stopped?.phase === 'response') {
    return `the call passed, and its reply was withheld (${rules}). Exceptions cover calls only: change that rule.`;
  }
  return `the policy in force lets this call through, so it needs no exception.${stopped ? ` It was stopped by ${rules}.` : ''}`;
}
