// Reads what a request asks for. Whatever does not fit is a 400 that names the parameter.
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { describeUnknown } from '../shared/words.ts';
import type { IndexedRun, LogIndex } from './log-index.ts';

export interface Slice {
  readonly offset: number;
  readonly limit: number;
}

const MAX_LIMIT = 1000;
const MAX_TEXT_LENGTH = 1000;

export function fail(status: 400 | 404 | 409, message: string): never {
  throw new HTTPException(status, { message });
}

export function wholeNumber(name: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  return /^\d{1,15}$/.test(value) ? Number(value) : fail(400, `${name} must be a whole number.`);
}

export function word<Word extends string>(name: string, value: unknown, words: readonly Word[]): Word {
  return words.find((known) => known === value) ?? fail(400, describeUnknown(name, String(value), words));
}

export function textIn(context: Context, name: string): string | undefined {
  const value = context.req.query(name) || undefined;
  if (value && value.length > MAX_TEXT_LENGTH) fail(400, `${name} is at most ${MAX_TEXT_LENGTH} characters.`);
  return value;
}

export function sliceIn(context: Context, usualLimit: number): Slice {
  const limit = wholeNumber('limit', context.req.query('limit')) ?? usualLimit;
  if (limit < 1 || limit > MAX_LIMIT) fail(400, `limit must be from 1 to ${MAX_LIMIT}.`);
  return { limit, offset: wholeNumber('offset', context.req.query('offset')) ?? 0 };
}

export async function runNamed(index: LogIndex, runId: string): Promise<IndexedRun> {
  await index.readAll();
  return index.runs.get(runId) ?? fail(404, 'There is no such run in the log.');
}
