// The little of each record that the index needs, read many at a time.
import type { Phase } from '../audit/entry.ts';
import type { AuditRecord } from '../audit/records.ts';
import { isObject, jsonIn, listOf } from '../shared/json.ts';
import type { Action, Decision, Mode } from '../shared/types.ts';
import type { Store } from '../store/store.ts';
import { signsOf } from './outcome.ts';

export interface LogRow
  extends Pick<AuditRecord, 'seq' | 'timestamp' | 'runId' | 'callId' | 'phase' | 'server' | 'tool' | 'decision'> {
  readonly signs: number;
  /** The rules that did more than allow it. */
  readonly ruleIds: readonly string[];
  readonly client: string | undefined;
  readonly conversation: string | undefined;
  readonly project: string | undefined;
  readonly pid: number | undefined;
}

type Fields = [number, string, string, string, Phase, string, string, string, Mode, Decision, Action, string, unknown];

export const NO_RULES: readonly string[] = [];
// One JSON text crosses from SQLite several times faster than its values do one by one.
const ROWS = `SELECT json_group_array(json_array(
    seq, timestamp, run_id, call_id, phase, server, method, tool, mode, decision, action, rule_ids,
    iif(json_valid(details), json_extract(details, '$.client', '$.conversation', '$.approval', '$.pid',
      '$.context.root', '$.context.workingDirectory', '$.context.folders[0]'), NULL))) AS rows
  FROM (SELECT * FROM records WHERE seq > ? AND seq <= ? ORDER BY seq DESC)`;

/** Those with `after < seq <= upTo`, the newest first. For use inside `read`. */
export function readRows(log: Store, after: number, upTo: number): LogRow[] {
  return (JSON.parse(log.statement(ROWS).get(after, upTo).rows) as Fields[]).map(rowOf);
}

function rowOf(fields: Fields): LogRow {
  const [seq, timestamp, runId, callId, phase, server, method, tool, mode, decision, action, rules, details] = fields;
  const [client, conversation, given, pid, root, workingDirectory, folder] = listOf(details);
  const approval = isObject(given) ? given : undefined;
  return {
    seq,
    timestamp,
    runId,
    callId,
    phase,
    server,
    tool,
    decision,
    signs: signsOf({ phase, method, tool, mode, decision, action, approval }),
    ruleIds: decision === 'allowed' || rules === '[]' ? NO_RULES : listOf(jsonIn(rules)).map(String),
    client: textOf(client),
    conversation: textOf(conversation),
    // A desktop client starts its servers in the root folder.
    project: textOf(root ?? (workingDirectory === '/' ? folder : workingDirectory)),
    pid: typeof pid === 'number' ? pid : undefined,
  };
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
