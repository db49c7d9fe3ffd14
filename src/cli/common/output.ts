// What commands print. Text from a tool or a file is made printable here.
import { once } from 'node:events';
import { styleText } from 'node:util';
import type { Difference } from '../../pins/difference.ts';
import { unicodeEscaped } from '../../shared/json.ts';
import { printable } from '../../shared/terminal.ts';

export type Colour = 'red' | 'green' | 'yellow' | 'cyan' | 'dim' | 'bold';

export function paint(colour: Colour, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(colour, text) : text;
}

export function printIn(colour: Colour, line: string): void {
  console.log(paint(colour, printable(line)));
}

/** Their lines are printable already. */
export function printDifferences(differences: readonly Difference[]): void {
  for (const { where, before, after } of differences) {
    console.log(`  ${where}`);
    for (const line of before) console.log(paint('red', `    - ${line}`));
    for (const line of after) console.log(paint('green', `    + ${line}`));
  }
}

/** Indented and aligned. */
export function printRows(rows: readonly (readonly string[])[]): void {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.slice(0, -1).entries())
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  for (const row of cells)
    console.log(`  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd());
}

export function printLines(text: string): void {
  for (const line of text.trimEnd().split(/\r?\n/)) console.log(printable(line.replaceAll('\t', '  ')));
}

/** For output of any length: it waits for a slow reader. The lines must be printable already. */
export async function streamLines(lines: readonly string[]): Promise<void> {
  if (!process.stdout.write(`${lines.join('\n')}\n`)) await once(process.stdout, 'drain');
}

export function printJson(value: unknown): void {
  console.log(toJson(value, 2));
}

/** `JSON.stringify` leaves some characters alone that a terminal would act on. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(/[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}]/gu, unicodeEscaped);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
