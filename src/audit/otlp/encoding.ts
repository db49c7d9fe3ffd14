// A record as an OpenTelemetry log record, in OTLP's JSON. Only what is named here leaves the machine.
import { at } from '../../shared/json.ts';
import type { Decision } from '../../shared/types.ts';
import type { AuditRecord } from '../records.ts';

type Attributes = Readonly<Record<string, unknown>>;

const [INFO, WARN] = [
  { severityNumber: 9, severityText: 'INFO' },
  { severityNumber: 13, severityText: 'WARN' },
];
const ROUTINE: readonly Decision[] = ['allowed', 'error'];

export function logRecordOf(record: AuditRecord, withArguments: boolean): string {
  return JSON.stringify({
    timeUnixNano: nanoseconds(Date.parse(record.timestamp)),
    observedTimeUnixNano: nanoseconds(Date.now()),
    ...(ROUTINE.includes(record.decision) ? INFO : WARN),
    eventName: `portcullis.${record.phase}`,
    body: { stringValue: `${record.decision} ${record.tool}` },
    attributes: keyValues({ ...plainAttributes(record), ...(withArguments && quotingAttributes(record)) }),
  });
}

/** An `ExportLogsServiceRequest`. */
export function requestOf(resource: Attributes, logRecords: readonly string[]): string {
  const scopeLogs = `{"scope":{"name":"portcullis"},"logRecords":[${logRecords.join(',')}]}`;
  return `{"resourceLogs":[{"resource":${JSON.stringify({ attributes: keyValues(resource) })},"scopeLogs":[${scopeLogs}]}]}`;
}

/** Names and our own words. None of them quotes a call or its result. */
function plainAttributes(record: AuditRecord): Attributes {
  return {
    'mcp.method.name': record.method,
    'gen_ai.tool.name': record.method === 'tools/call' ? record.tool : undefined,
    'gen_ai.tool.call.id': record.callId,
    'gen_ai.conversation.id': record.conversation,
    'portcullis.seq': record.seq,
    'portcullis.hash': record.hash,
    'portcullis.phase': record.phase,
    'portcullis.decision': record.decision,
    'portcullis.action': record.action,
    'portcullis.rule_ids': record.ruleIds,
    'portcullis.categories': at(record, 'categories'),
    'portcullis.mode': record.mode,
    'portcullis.profile': record.profile,
    'portcullis.server': record.server,
    'portcullis.client': record.client,
    'portcullis.subagent': record.subagent,
    'portcullis.agent': record.agent,
    'portcullis.session': record.session,
    'portcullis.run_id': record.runId,
    'portcullis.duration_us': Math.round(record.durationMs * 1000),
    'portcullis.approval.granted': at(record, 'approval', 'granted'),
    'portcullis.approval.approver': at(record, 'approval', 'approver'),
    'portcullis.judge.risk_tier': at(record, 'judge', 'risk_tier'),
    'portcullis.webhook.outcome': at(record, 'webhook', 'outcome'),
    'portcullis.sandbox': at(record, 'sandbox'),
    'portcullis.pruned.last_seq': record.phase === 'pruning' ? at(record.result, 'lastSeq') : undefined,
  };
}

/** As JSON text, since many stores would make a column of every key that a model chose. */
function quotingAttributes(record: AuditRecord): Attributes {
  return {
    'gen_ai.tool.call.arguments': JSON.stringify(record.arguments),
    'gen_ai.tool.call.result': JSON.stringify(record.result),
    'portcullis.reason': record.reason,
    'portcullis.findings': JSON.stringify(at(record, 'findings')),
  };
}

function keyValues(attributes: Attributes): object[] {
  return Object.entries(attributes).flatMap(([key, given]) => {
    const value = anyValue(given);
    return value ? { key, value } : [];
  });
}

function anyValue(value: unknown): object | undefined {
  if (typeof value === 'string' && value !== '') return { stringValue: value };
  if (typeof value === 'boolean') return { boolValue: value };
  if (Number.isSafeInteger(value)) return { intValue: String(value) };
  return Array.isArray(value) ? { arrayValue: { values: value.flatMap((item) => anyValue(item) ?? []) } } : undefined;
}

/** A time that was tampered with must not hold up the records after it. */
function nanoseconds(milliseconds: number): string | undefined {
  return milliseconds > 0 && milliseconds < 2 ** 64 / 1e6 ? `${milliseconds}000000` : undefined;
}
