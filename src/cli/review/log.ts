import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AuditRecord,
  lastRecord,
  positionBeforeLast,
  type RecordFilter,
  readRecords,
} from '../../audit/records.ts';
import { openAudit } from '../../audit/schema.ts';
import { warn } from '../../shared/terminal.ts';
import type { HomeFlags } from '../common/options.ts';
import { streamLines, toJson } from '../common/output.ts';
import { readSettings } from '../common/settings.ts';
import { tableHeading, tableLines } from './log-table.ts';

interface LogFlags extends HomeFlags, RecordFilter {
  readonly json?: boolean;
  readonly follow?: boolean;
  readonly limit?: number;
}

const TABLE_ROWS = 50;
const FOLLOW_POLL_MS = 200;

export async function showLog(flags: LogFlags): Promise<void> {
  const store = openAudit(readSettings(flags).auditPath);
  if (!existsSync(store.path) && !flags.follow) {
    return flags.json
      ? undefined
      : console.log('The log is empty. Calls appear here once you have run "portcullis protect" and used your agent.');
  }
  const run = flags.run === 'latest' ? lastRecord(store)?.run_id : flags.run;
  const filter = { ...flags, run, eventful: !flags.json };
  const limit = flags.limit ?? (flags.json ? undefined : TABLE_ROWS);
  const start = limit === undefined ? 0 : positionBeforeLast(store, filter, limit);
  let printed = 0;
  const print = async (record: AuditRecord): Promise<void> => {
    const lines = flags.json ? [toJson(record)] : [...(printed === 0 ? [tableHeading()] : []), ...tableLines(record)];
    printed++;
    await streamLines(lines);
  };

  for (let position = start; ; await sleep(FOLLOW_POLL_MS)) {
    const end = lastRecord(store)?.seq ?? 0;
    // A log that was deleted starts counting again.
    for (const record of readRecords(store, filter, end < position ? 0 : position, end)) await print(record);
    position = end;
    if (!flags.follow) break;
  }
  if (printed === 0 && !flags.json) console.log('No record matches.');
  if (start > 0 && flags.limit === undefined) warn(`these are the last ${TABLE_ROWS}. Use --limit for more.`);
}
