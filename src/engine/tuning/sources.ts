// Where history comes from: the log, or a file of JSON Lines such as `--audit-dir` and `log --json` write.
import { createReadStream, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { type AuditRecord, lastRecord, readRecords } from '../../audit/records.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import { ACTIONS } from '../../shared/types.ts';
import type { Store } from '../../store/store.ts';
import type { Records } from './recorded-calls.ts';

const text = z.string();
/** The fields that are read. A later version may write more, and other decisions. */
const recordSchema = z.looseObject({
  ...{ runId: text, callId: text, phase: text, server: text, method: text, tool: text, agent: text, session: text },
  ...{ timestamp: z.iso.datetime(), mode: text, decision: text, action: z.enum(ACTIONS) },
  ...{ ruleIds: z.array(text), reason: text.optional() },
});

/** `source` is `all`, `latest`, a file or a run's id. Each use of the result reads the records anew, oldest first. */
export function openHistory(log: Store, source: string): () => Records {
  if (source !== 'all' && source !== 'latest' && existsSync(source)) return () => recordsInFile(source);
  if (/[./\\]/.test(source)) throw new UserError(`${source}: there is no such file.`);
  const last = existsSync(log.path) ? lastRecord(log) : undefined;
  if (!last)
    throw new UserError(
      'the log is empty. Calls appear in it once you have run "portcullis protect" and used your agent.',
    );
  const run = source === 'all' ? undefined : source === 'latest' ? last.run_id : source;
  return function* () {
    let isEmpty = true;
    for (const record of readRecords(log, { run }, 0, last.seq)) {
      isEmpty = false;
      yield record;
    }
    if (isEmpty) throw new UserError(`there is no run or file ${source}. The latest run is ${last.run_id}.`);
  };
}

async function* recordsInFile(path: string): AsyncIterable<AuditRecord> {
  let number = 0;
  try {
    for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Number.POSITIVE_INFINITY })) {
      number++;
      // Trimming also takes a byte order mark off.
      if (line.trim() !== '') yield parseRecord(line.trim(), `${path}:${number}`);
    }
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`${path}: ${messageOf(error)}.`);
  }
}

function parseRecord(line: string, position: string): AuditRecord {
  const problem = (cause: string): UserError =>
    new UserError(`${position}: ${cause}. Give a UTF-8 file that "wrap --audit-dir" or "log --json" wrote.`);
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw problem('this line is not JSON');
  }
  const field = recordSchema.safeParse(value).error?.issues[0]?.path;
  if (field)
    throw problem(`this line is no record${field.length > 0 ? `: "${String(field[0])}" is missing or wrong` : ''}`);
  return value as AuditRecord;
}
