// The routes that scripts written for mcp-seatbelt read, in its shapes. These names are public.
import { type Context, Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { readRecords, toRecord } from '../audit/records.ts';
import { chainEnds, type Row } from '../audit/schema.ts';
import { at } from '../shared/json.ts';
import type { Decision } from '../shared/types.ts';
import type { Store } from '../store/store.ts';
import { recordsOfCall } from './calls.ts';
import type { LogIndex } from './log-index.ts';
import { runNamed, type Slice, sliceIn, textIn, wholeNumber } from './requests.ts';
import type { FullRecord } from './shapes.ts';

const USUAL_LIMIT = 1000;
const POLL_MS = 100;
const STREAM_BATCH = 500;
/** It knows four decisions. A call that was flagged or held has not been stopped. */
const DECISION_NAMES: Partial<Record<Decision, Decision>> = { flagged: 'allowed', held: 'allowed' };
const RECORDS = 'SELECT * FROM records WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq';

export function seatbeltRoutes(index: LogIndex, config: () => Promise<object>): Hono {
  const { log } = index;
  return new Hono()
    .get('/config', async (context) => context.json(await config()))
    .get('/runs', async (context) => {
      const slice = sliceIn(context, USUAL_LIMIT);
      await index.readAll();
      linkToNext(context, slice, index.runs.size);
      const runs = [...index.runs.values()]
        .sort((one, other) => (other.seqs[0] ?? 0) - (one.seqs[0] ?? 0))
        .slice(slice.offset, slice.offset + slice.limit);
      return context.json(runs.map(({ runId, startedAt }) => ({ runId, path: log.path, startedAt })));
    })
    .get('/runs/:runId/events', async (context) => {
      const slice = sliceIn(context, USUAL_LIMIT);
      const { seqs } = await runNamed(index, context.req.param('runId'));
      linkToNext(context, slice, seqs.length);
      const wanted = JSON.stringify(seqs.slice(slice.offset, slice.offset + slice.limit));
      const rows = log.read(() => log.statement(RECORDS).all(wanted)) as Row[];
      return context.json(rows.map((row) => eventOf(log, toRecord(row))));
    })
    .get('/runs/:runId/summary', async (context) => {
      const { runId, startedAt, decisions } = await runNamed(index, context.req.param('runId'));
      const counts = { allowed: 0, flagged: 0, held: 0, blocked: 0, redacted: 0, error: 0 };
      for (const decision of decisions) counts[Object.hasOwn(counts, decision) ? decision : 'error']++;
      return context.json({
        runId,
        startedAt,
        eventCount: decisions.length,
        allowedCount: counts.allowed + counts.flagged + counts.held,
        blockedCount: counts.blocked,
        redactedCount: counts.redacted,
        errorCount: counts.error,
      });
    })
    .get('/events/stream', (context) => streamEvents(context, index));
}

async function streamEvents(context: Context, index: LogIndex): Promise<Response> {
  const { log } = index;
  const ends = (): ReturnType<typeof chainEnds> => log.read(() => chainEnds(log));
  const run = textIn(context, 'runId');
  let position = wholeNumber('Last-Event-ID', context.req.header('last-event-id')) ?? ends().last_seq;
  if (run !== undefined) await runNamed(index, run);
  return streamSSE(context, async (stream) => {
    // An id with no data is no event, yet a reader that drops out before the first one resumes from it.
    await stream.write(`id: ${position}\n\n`);
    while (!stream.aborted) {
      const { pruned_seq: pruned, last_seq: last } = ends();
      // A log that ends before the position is a new one.
      position = Math.max(pruned, position > last ? 0 : position);
      const upTo = Math.min(last, position + STREAM_BATCH);
      for (const record of readRecords(log, { run }, position, upTo)) {
        await stream.writeSSE({ id: String(record.seq), data: JSON.stringify(eventOf(log, record)) });
      }
      position = upTo;
      await stream.sleep(upTo < last ? 0 : POLL_MS);
    }
  });
}

function eventOf(log: Store, record: FullRecord): object {
  const { seq, callId, server, runId, timestamp, method, tool, decision, ruleIds, reason, phase, result } = record;
  const isReply = phase === 'response';
  const request = phase === 'request' || isReply ? record : recordsOfCall(log, callId)[0];
  const [given, findings] = [request?.arguments, record.findings ?? request?.findings];
  // The log keeps a JSON-RPC error in the place of the result.
  const isError = decision !== 'allowed' && typeof at(result, 'code') === 'number';
  const params = method === 'tools/call' ? { name: tool, arguments: given } : given;
  const isMessage = (phase === 'request' && method !== 'tools/list' && decision !== 'held') || phase === 'decision';
  return {
    schemaVersion: 1,
    runId,
    timestamp,
    direction: isReply ? 'server_to_client' : isMessage ? 'client_to_server' : 'internal',
    method,
    toolName: method === 'tools/call' ? tool : undefined,
    decision: DECISION_NAMES[decision] ?? decision,
    ruleIds,
    latencyMs: record.durationMs,
    reason,
    severity: findings?.find(({ severity }) => severity === 'high')?.severity ?? findings?.[0]?.severity,
    messageRedacted: { jsonrpc: '2.0', ...(isReply ? { [isError ? 'error' : 'result']: result } : { method, params }) },
    seq,
    callId,
    server,
  };
}

/** The body has to stay a bare list, so the way on is in a header. */
function linkToNext(context: Context, { offset, limit }: Slice, total: number): void {
  const path = new URL(context.req.url).pathname;
  if (offset + limit < total) context.header('Link', `<${path}?offset=${offset + limit}&limit=${limit}>; rel="next"`);
}
