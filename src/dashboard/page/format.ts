import { printable } from '../../shared/terminal.ts';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const MINUTE = new Intl.DateTimeFormat(undefined, { timeStyle: 'short', hourCycle: 'h23' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const NUMBER = new Intl.NumberFormat();

type Moment = string | number;

export const clock = (moment: Moment): string => CLOCK.format(dateOf(moment));
export const minute = (moment: Moment): string => MINUTE.format(dateOf(moment));
export const day = (moment: Moment): string => DAY.format(dateOf(moment));
export const dayAndMinute = (moment: Moment): string => `${day(moment)}, ${minute(moment)}`;
export const number = (count: number): string => NUMBER.format(count);

/** With the day, unless that is today. */
export function span(first: Moment, last: Moment): string {
  const from = day(first) === day(Date.now()) ? minute(first) : dayAndMinute(first);
  if (dayAndMinute(first) === dayAndMinute(last)) return from;
  return `${from} to ${day(first) === day(last) ? minute(last) : dayAndMinute(last)}`;
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${Math.round(ms / 3_600_000)} h`;
}

export function sentence(text: string): string {
  return text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/(?<=[\w)])$/, '.');
}

/** Keeps lines and indentation. What could hide text is spelled out: invisible characters, and long blanks. */
export function visible(text: string): string {
  return text
    .replace(/\s{60,}|(?:\n[^\S\n]{0,60}){5,}/g, (gap) => ` [${gap.length} blank] `)
    .replace(/[^\n\t]+/g, printable);
}

/** A log that was tampered with can hold anything. */
function dateOf(moment: Moment): Date {
  return new Date(new Date(moment).getTime() || 0);
}
