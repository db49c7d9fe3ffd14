import type { AuditRecord } from '../../audit/records.ts';
import { areLiftable, exceptCommand, namesFloor } from '../../engine/liftable.ts';
import { isObject } from '../../shared/json.ts';
import { localTime, printable, shorten } from '../../shared/terminal.ts';
import type { Decision } from '../../shared/types.ts';
import { type Colour, paint } from '../common/output.ts';

/** Fixed, so that rows which `--follow` adds line up. */
const WIDTHS = { time: 19, decision: 8, server: 12, tool: 22 };
const COLOURS: Readonly<Record<Decision, Colour>> = {
  allowed: 'green',
  flagged: 'yellow',
  held: 'yellow',
  blocked: 'red',
  redacted: 'cyan',
  error: 'dim',
};

export function tableHeading(): string {
  const names = Object.entries(WIDTHS).map(([name, width]) => name.toUpperCase().padEnd(width));
  return paint('bold', [...names, 'DETAIL'].join('  '));
}

/** A row, and under it the reason and the way out, where there are any. */
export function tableLines(record: AuditRecord): string[] {
  if (record.reason === undefined) return [tableRow(record)];
  const source = printable(`(${[record.ruleIds.join(', '), `call ${record.callId}`].filter(Boolean).join('; ')})`);
  const lines = [tableRow(record), underRow(`${printable(record.reason)} ${paint('dim', source)}`)];
  return canBeExcepted(record) ? [...lines, underRow(paint('dim', printable(exceptCommand(record.callId))))] : lines;
}

export function underRow(text: string): string {
  return `${' '.repeat(WIDTHS.time)}  ${text}`;
}

export function tableRow(record: AuditRecord, note = ''): string {
  const cell = (text: string, width: number): string => shorten(printable(text), 60).padEnd(width);
  const room = Math.max(40, (process.stdout.columns ?? 170) - 70);
  const detail =
    record.phase === 'request' ? summaryOf(record.arguments) : `(${record.phase}) ${summaryOf(record.result)}`;
  const row = [
    cell(localTime(record.timestamp), WIDTHS.time),
    paint(COLOURS[record.decision] ?? 'red', cell(record.decision, WIDTHS.decision)),
    cell(record.confined ? `${record.server} (confined)` : record.server, WIDTHS.server),
    cell(record.tool, WIDTHS.tool),
    shorten(printable(detail), room),
    paint('dim', printable(note)),
  ];
  return (note ? row : row.slice(0, -1)).join('  ').trimEnd();
}

/** A call that was refused, or that `observe` would have refused. */
function canBeExcepted({ phase, decision, action, mode, ruleIds, reason }: AuditRecord): boolean {
  if (namesFloor(reason)) return false;
  const wouldBeRefused = mode === 'observe' && decision === 'flagged' && (action === 'deny' || action === 'approve');
  return (
    phase !== 'response' && action !== 'sandbox' && (decision === 'blocked' || wouldBeRefused) && areLiftable(ruleIds)
  );
}

/** Short values first: a path says more than the content that is written to it. */
function summaryOf(value: unknown): string {
  if (!isObject(value)) return value === undefined ? '' : JSON.stringify(value);
  return Object.entries(value)
    .map(
      ([name, member]) =>
        `${name}=${typeof member === 'string' && /^\S+$/.test(member) ? member : JSON.stringify(member)}`,
    )
    .sort((left, right) => Number(left.length > 120) - Number(right.length > 120))
    .join(' ');
}
