// The timeline, and one call of it.
import { toRecord } from '../audit/records.ts';
import type { Row } from '../audit/schema.ts';
import { CLIENTS } from '../clients/table.ts';
import type { Store } from '../store/store.ts';
import type { Activity, CallFilter } from './activity.ts';
import { adviceOn } from './advice.ts';
import { summaryOf } from './call-summary.ts';
import type { IndexedCall, IndexedConversation, LogIndex } from './log-index.ts';
import { outcomeOf, signsOf } from './outcome.ts';
import type { CallDetail, CallLine, CallPage, FullRecord, Whose } from './shapes.ts';

/** Newest first; or, from the record `after` on, in the order in which they were made. */
export async function listCalls(
  activity: Activity,
  filter: CallFilter,
  limit: number,
  after: number | undefined,
): Promise<CallPage> {
  const found: IndexedCall[] = [];
  await activity.walk(filter, (call) =>
    after === undefined ? found.push(call) > limit : call.seq <= after || !found.push(call),
  );
  const page = (after === undefined ? found : found.reverse()).slice(0, limit);
  return { calls: linesOf(activity, page), next: found.length > limit ? page.at(-1)?.seq : undefined };
}

export function linesOf(activity: Activity, calls: readonly IndexedCall[]): CallLine[] {
  const ofRequest = '(SELECT call_id FROM records WHERE seq = ?)';
  return calls.flatMap((call) => lineIn(activity, call, recordsWhere(activity.index.log, ofRequest, call.seq)) ?? []);
}

export async function describeCall(activity: Activity, callId: string): Promise<CallDetail | undefined> {
  const { index } = activity;
  const [first] = recordsOfCall(index.log, callId);
  const call = first && (await activity.callAt(first.seq, Date.parse(first.timestamp)));
  const records = recordsOfCall(index.log, callId);
  const line = call ? lineIn(activity, call, records) : lineOf(records);
  if (!line) return undefined;
  const sourceIds = records.flatMap(({ findings = [] }) => findings.flatMap(({ sourceCallId }) => sourceCallId ?? []));
  const sources = [...new Set(sourceIds)].flatMap((id) => lineOf(recordsOfCall(index.log, id)) ?? []);
  const whose = call && line.outcome !== 'noted' ? whoseOf(index, call.conversation) : undefined;
  return { line, records, sources, whose, advice: adviceOn(records, line.outcome) };
}

export function whoseOf(index: LogIndex, conversation: IndexedConversation): Whose {
  const { key, id, client } = conversation;
  return { key, id, client: titleOf(client), project: index.projectOf(conversation) };
}

export function recordsOfCall(log: Store, callId: string): FullRecord[] {
  return recordsWhere(log, '?', callId);
}

/** As far as its records alone tell. */
export function lineOf(records: readonly FullRecord[], project?: string): CallLine | undefined {
  const [request, ...later] = records;
  if (!request) return undefined;
  const { seq, callId, timestamp, server, tool, subagent } = request;
  const signs = records.reduce((all, record) => all | signsOf(record), 0);
  const inTime = later.filter(({ approval }) => !approval?.late);
  const { approval } = inTime.findLast((record) => record.approval) ?? {};
  const { action } = records.find((record) => outcomeOf(signsOf(record), false) === 'observed') ?? request;
  return {
    ...{ seq, callId, timestamp, server, tool, subagent, approval, action },
    ...summaryOf(request, project),
    client: titleOf(request.client),
    outcome: outcomeOf(signs, false),
    marks: [],
    ruleIds: [...new Set(records.flatMap(({ decision, ruleIds }) => (decision === 'allowed' ? [] : ruleIds)))],
    durationMs: inTime.at(-1)?.durationMs,
  };
}

function lineIn(activity: Activity, call: IndexedCall, records: readonly FullRecord[]): CallLine | undefined {
  const line = lineOf(records, activity.index.projectOf(call.conversation));
  return line && { ...line, outcome: activity.outcomeOf(call), marks: activity.marksOf(call) };
}

function titleOf(client: string | undefined): string | undefined {
  return CLIENTS.find(({ id }) => id === client)?.title ?? client;
}

function recordsWhere(log: Store, callId: string, value: string | number): FullRecord[] {
  const query = `SELECT * FROM records WHERE call_id = ${callId} ORDER BY seq`;
  return (log.read(() => log.statement(query).all(value)) as Row[]).map(toRecord);
}
