import { isObject, listOf } from '../shared/json.ts';
import type { Action, Decision, Mode } from '../shared/types.ts';
import type { Store } from '../store/store.ts';
import type { Phase } from './entry.ts';
import type { Row } from './schema.ts';

/** A record as `log --json` prints it. These names are public. */
export interface AuditRecord {
  readonly seq: number;
  readonly timestamp: string;
  readonly runId: string;
  readonly callId: string;
  readonly phase: Phase;
  readonly server: string;
  readonly method: string;
  readonly tool: string;
  readonly profile: string;
  readonly mode: Mode;
  readonly agent: string;
  readonly session: string;
  /** Where the client told. */
  readonly client?: string;
  readonly conversation?: string;
  readonly subagent?: string;
  readonly confined?: string;
  readonly decision: Decision;
  readonly action: Action;
  readonly ruleIds: readonly string[];
  readonly reason: string | undefined;
  readonly durationMs: number;
  readonly arguments: unknown;
  readonly result: unknown;
  readonly tool_call_id: string;
  /** As in Rampart, a request has none. */
  readonly mcp_phase: Exclude<Phase, 'request'> | undefined;
  readonly hash: string;
}

export interface RecordFilter {
  readonly run?: string | undefined;
  readonly server?: string | undefined;
  readonly tool?: string | undefined;
  readonly client?: string | undefined;
  readonly conversation?: string | undefined;
  readonly decision?: Decision | undefined;
  readonly since?: string | undefined;
  readonly until?: string | undefined;
  /** Leaves out the replies that were simply passed on. */
  readonly eventful?: boolean;
}

/** Short reads let writers fold the write-ahead log back while a slow pager holds our output. */
const PAGE_ROWS = 500;
const CONDITIONS: Readonly<Record<keyof RecordFilter, string>> = {
  run: 'run_id = ?',
  server: 'server GLOB ?',
  tool: 'tool GLOB ?',
  client: `${inDetails('client')} GLOB ?`,
  conversation: `${inDetails('conversation')} GLOB ?`,
  decision: 'decision = ?',
  since: 'timestamp >= ?',
  until: 'timestamp <= ?',
  eventful: "(phase != 'response' OR decision != 'allowed') = ?",
};

/** The matching records with `after < seq <= upTo`, oldest first. */
export function* readRecords(store: Store, filter: RecordFilter, after: number, upTo: number): Iterable<AuditRecord> {
  const { where, values } = whereOf(filter);
  const query = `SELECT * FROM records WHERE seq > ? AND seq <= ? AND ${where} ORDER BY seq LIMIT ${PAGE_ROWS}`;
  for (let position: number | undefined = after; position !== undefined; ) {
    const from: number = position;
    const rows = store.read(() => store.statement(query).all(from, upTo, ...values)) as Row[];
    yield* rows.map(toRecord);
    position = rows[PAGE_ROWS - 1]?.seq;
  }
}

/** The position from which `count` matching records remain. */
export function positionBeforeLast(store: Store, filter: RecordFilter, count: number): number {
  const { where, values } = whereOf(filter);
  const query = `SELECT seq FROM records WHERE ${where} ORDER BY seq DESC LIMIT 1 OFFSET ?`;
  return store.read(() => store.statement(query).get(...values, count))?.seq ?? 0;
}

export function lastRecord(store: Store): Pick<Row, 'seq' | 'run_id'> | undefined {
  return store.read(() => store.statement('SELECT seq, run_id FROM records ORDER BY seq DESC LIMIT 1').get());
}

export function toRecord(row: Row): AuditRecord {
  const details = parsed(row.details);
  return {
    seq: row.seq,
    timestamp: row.timestamp,
    runId: row.run_id,
    callId: row.call_id,
    phase: row.phase,
    server: row.server,
    method: row.method,
    tool: row.tool,
    profile: row.profile,
    mode: row.mode,
    agent: row.agent,
    session: row.session,
    decision: row.decision,
    action: row.action,
    ruleIds: listOf(parsed(row.rule_ids)).map(String),
    reason: row.reason ?? undefined,
    durationMs: row.duration_us / 1000,
    arguments: parsed(row.arguments),
    result: parsed(row.result),
    ...(isObject(details) && details),
    tool_call_id: row.call_id,
    mcp_phase: row.phase === 'request' ? undefined : row.phase,
    hash: row.hash,
  };
}

/** A record that was tampered with must not keep the others from being read. */
function inDetails(name: string): string {
  return `iif(json_valid(details), details ->> '${name}', NULL)`;
}

function whereOf(filter: RecordFilter): { where: string; values: (string | number)[] } {
  const keys = (Object.keys(CONDITIONS) as (keyof RecordFilter)[]).filter((key) => filter[key]);
  return {
    where: keys.map((key) => CONDITIONS[key]).join(' AND ') || 'true',
    values: keys.map((key) => (key === 'eventful' ? 1 : (filter[key] as string))),
  };
}

/** A log that was tampered with is the one that most needs reading. */
function parsed(json: string | null): unknown {
  try {
    return json === null ? undefined : JSON.parse(json);
  } catch {
    return json;
  }
}
