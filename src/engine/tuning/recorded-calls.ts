// Calls out of the log, each with what its run knew. Nothing here holds more than a page of records.
import { existsSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type AuditRecord, toRecord } from '../../audit/records.ts';
import type { Row } from '../../audit/schema.ts';
import { at } from '../../shared/json.ts';
import { Recent } from '../../shared/recent.ts';
import type { Store } from '../../store/store.ts';
import { type CallContext, parseContext } from '../context.ts';

export type Records = AsyncIterable<AuditRecord> | Iterable<AuditRecord>;

export interface RecordedCall {
  readonly record: AuditRecord;
  /** Where `hasOwnContext` is false, this is that of another tool of the run, without its schema. */
  readonly context: CallContext | undefined;
  readonly hasOwnContext: boolean;
}

/** Every use of a resource goes by the first name, whatever its method. */
const NO_TOOLS = ['resources/read', 'prompts/get'];
const IS_CALL = `phase = 'request' AND (method = 'tools/call' OR tool IN ('${NO_TOOLS.join("', '")}'))`;
const HAS_CONTEXT = `instr(details, '"context":')`;
/** By position and not by count, so that no read is long, however few records match. */
const PAGE_POSITIONS = 2000;
const MAX_CONTEXTS = 20_000;

export function isCall({ phase, method, tool }: AuditRecord): boolean {
  return phase === 'request' && (method === 'tools/call' || NO_TOOLS.includes(tool));
}

/** Gives each call its context. It has to see the calls in the order of the log. */
export class ContextTracker {
  readonly #ofTool = new Recent<string, CallContext>(MAX_CONTEXTS);
  readonly #ofRun = new Recent<string, CallContext>(MAX_CONTEXTS);

  follow(record: AuditRecord): RecordedCall {
    const key = `${record.runId}\n${record.tool}`;
    const stored = parseContext(at(record, 'context'));
    if (stored) {
      this.#ofTool.set(key, stored);
      this.#ofRun.set(record.runId, { ...stored, inputSchema: undefined, annotations: undefined });
    }
    const own = this.#ofTool.get(key);
    return { record, context: own ?? this.#ofRun.get(record.runId), hasOwnContext: own !== undefined };
  }
}

export async function* callsIn(records: Records): AsyncIterable<RecordedCall> {
  const tracker = new ContextTracker();
  for await (const record of records) if (isCall(record)) yield tracker.follow(record);
}

/** Every record of one call, oldest first. */
export function recordsOfCall(log: Store, callId: string): AuditRecord[] {
  return select(log, 'call_id = ? ORDER BY seq', callId);
}

export function withContext(log: Store, record: AuditRecord): RecordedCall {
  const tracker = new ContextTracker();
  const where = `seq <= ? AND run_id = ? AND tool = ? AND ${HAS_CONTEXT} ORDER BY seq DESC LIMIT 1`;
  for (const earlier of select(log, where, record.seq, record.runId, record.tool)) tracker.follow(earlier);
  return tracker.follow(record);
}

/** The calls to one tool, or to any, that were not simply allowed. Other work gets a turn between pages. */
export async function* troubledCallsTo(
  log: Store,
  only?: Pick<AuditRecord, 'server' | 'tool'>,
): AsyncIterable<RecordedCall> {
  const tracker = new ContextTracker();
  const ends = 'SELECT (SELECT min(seq) FROM records) AS first, (SELECT max(seq) FROM records) AS last';
  const { first, last } = log.read(() => log.statement(ends).get());
  const where = `seq >= ? AND seq < ? ${only ? 'AND server = ? AND tool = ?' : ''} AND ${IS_CALL}
    AND (decision != 'allowed' OR ${HAS_CONTEXT}) ORDER BY seq`;
  for (let from = first ?? 1; from <= last; from += PAGE_POSITIONS) {
    for (const record of select(log, where, from, from + PAGE_POSITIONS, ...(only ? [only.server, only.tool] : []))) {
      const call = tracker.follow(record);
      if (record.decision !== 'allowed') yield call;
    }
    await nextTurn();
  }
}

function select(log: Store, where: string, ...values: (string | number)[]): AuditRecord[] {
  if (!existsSync(log.path)) return [];
  return (log.read(() => log.statement(`SELECT * FROM records WHERE ${where}`).all(...values)) as Row[]).map(toRecord);
}
