import { openAudit } from '../../audit/schema.ts';
import { distinct, reasonOf } from '../../engine/explain.ts';
import { isCall, type Records } from '../../engine/tuning/recorded-calls.ts';
import { Redecider } from '../../engine/tuning/redecide.ts';
import { FATES, type Replayed, replayCalls } from '../../engine/tuning/replay.ts';
import { openHistory } from '../../engine/tuning/sources.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { printable } from '../../shared/terminal.ts';
import type { PolicyFlags } from '../common/options.ts';
import { counted, paint, streamLines } from '../common/output.ts';
import { absolute, readSettings } from '../common/settings.ts';
import { tableHeading, tableLines, tableRow, underRow } from '../review/log-table.ts';

export async function replay(source: string, flags: PolicyFlags): Promise<void> {
  const settings = readSettings(flags);
  const records = openHistory(openAudit(settings.auditPath), source)();
  const { mode, profile } = flags;
  const config = flags.config === undefined ? undefined : absolute(flags.config);
  if ((config ?? mode ?? profile) === undefined) return printTimeline(records);
  await printChanges(replayCalls(records, new Redecider(settings, { config, mode, profile })));
}

async function printTimeline(records: Records): Promise<void> {
  const tally = new Tally();
  let run: string | undefined;
  for await (const record of records) {
    if (record.phase === 'response' && record.decision === 'allowed') continue;
    const heading = record.runId === run ? [] : [printable(`Run ${record.runId}, in ${record.mode} mode`)];
    await streamLines([...heading, ...(run === undefined ? [tableHeading()] : []), ...tableLines(record)]);
    run = record.runId;
    if (isCall(record)) tally.add(record.decision);
  }
  console.log(`\n${counted(tally.total, 'call')}${tally.total > 0 ? `: ${tally}` : ''}.`);
}

async function printChanges(calls: AsyncIterable<Replayed>): Promise<void> {
  const changes = new Tally();
  const redactor = new Redactor();
  const counts = { calls: 0, shown: 0, stopped: 0, uncertain: 0, outOfMode: 0 };
  for await (const call of calls) {
    const { record, before, after, verdict, policy } = call;
    counts.calls++;
    if (call.doubts.length > 0) counts.uncertain++;
    if (policy.taint && policy.mode === 'strict' && record.mode !== 'strict') counts.outOfMode++;
    if (before === after && call.doubts.length === 0) continue;

    const reasons = distinct(verdict.demands).map((demand) => `${reasonOf(demand, redactor)} (${demand.ruleId})`);
    const outcome = before === after ? `still ${after}` : `${before} -> ${after}`;
    await streamLines([
      ...(counts.shown++ === 0 ? [tableHeading()] : []),
      tableRow(record, record.callId),
      underRow(`${paint('bold', outcome)}${printable(reasons.length > 0 ? `: ${reasons.join('; ')}` : '')}`),
      ...(call.doubts.length > 0 ? [underRow(paint('yellow', `uncertain: ${call.doubts.join('; ')}`))] : []),
    ]);
    if (before !== after) changes.add(`${before} -> ${after}`);
    if (FATES.indexOf(after) > Math.max(FATES.indexOf(before), FATES.indexOf('flagged'))) counts.stopped++;
  }

  const change = changes.total === 0 ? 'nothing would change' : `${changes.total} would change (${changes})`;
  const stopped = counts.stopped === 0 ? 'Nothing is' : `${counted(counts.stopped, 'call')} would be`;
  if (counts.shown > 0) console.log();
  console.log(`${counted(counts.calls, 'call')} decided again: ${change}. ${stopped} newly stopped.`);
  if (counts.uncertain > 0) console.log(`The answer is uncertain for ${counted(counts.uncertain, 'call')}.`);
  if (counts.outOfMode > 0) {
    console.log('Taint findings come from the record, so strict mode may also ask under outbound-after-exposure.');
  }
}

class Tally {
  readonly #counts = new Map<string, number>();
  total = 0;

  add(label: string): void {
    this.#counts.set(label, (this.#counts.get(label) ?? 0) + 1);
    this.total++;
  }

  toString(): string {
    return printable([...this.#counts].map(([label, count]) => `${count.toLocaleString('en')} ${label}`).join(', '));
  }
}
