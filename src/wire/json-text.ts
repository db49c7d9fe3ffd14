// Finds values in JSON text without parsing them, so that an edit leaves every other byte, and so every digit, alone.
import { getHeapStatistics } from 'node:v8';

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Member extends Span {
  /** Undefined for the element of an array. */
  readonly key: string | undefined;
}

export interface Edit extends Span {
  readonly text: string;
}

const [QUOTE, BACKSLASH, COLON, COMMA, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = Buffer.from('"\\:,{}[]');
const SPACE = 0x20;

/** A value takes up to this much of the heap on its way through us, however few bytes spell it. */
const HEAP_BYTES_A_VALUE = 400;
const VALUES_THAT_ALWAYS_FIT = 50_000;

interface Measure {
  readonly depth: number;
  /** Repeated ones included. */
  readonly keys: number;
  readonly values: number;
}

/** Why text of this measure must not be parsed, if it must not. It completes "The message ...". */
export function excessIn({ depth, keys, values }: Measure, maxDepth: number): string | undefined {
  if (depth > maxDepth) return `nests deeper than the limit of ${maxDepth} levels`;
  if (keys + values <= VALUES_THAT_ALWAYS_FIT) return undefined;
  const limit = Math.floor(getHeapStatistics().heap_size_limit / HEAP_BYTES_A_VALUE);
  return keys + values > limit ? `holds more keys and values than the limit of ${limit}` : undefined;
}

/** The text need not be valid. */
export function measure(text: string): Measure {
  let values = 1;
  let depth = 0;
  let deepest = 0;
  let keys = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) index = endOfString(text, index) - 1;
    else if (code === COLON) keys++;
    else if (code === COMMA) values++;
    else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
      deepest = Math.max(deepest, ++depth);
      values++;
    } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) depth--;
  }
  return { depth: deepest, keys, values };
}

/** The members of the object or array that starts at `start` in valid JSON; none for any other value. */
export function membersOf(text: string, start = 0): Member[] {
  const members: Member[] = [];
  let index = skipSpace(text, start);
  const opener = text.charCodeAt(index);
  if (opener !== OPEN_BRACE && opener !== OPEN_BRACKET) return members;
  do {
    index = skipSpace(text, index + 1);
    if (isCloser(text.charCodeAt(index))) break;
    let key: string | undefined;
    if (opener === OPEN_BRACE) {
      const keyEnd = endOfString(text, index);
      key = JSON.parse(text.slice(index, keyEnd)) as string;
      index = skipSpace(text, skipSpace(text, keyEnd) + 1);
    }
    const end = endOfValue(text, index);
    members.push({ key, start: index, end });
    index = skipSpace(text, end);
  } while (text.charCodeAt(index) === COMMA);
  return members;
}

export function spanAt(text: string, ...keys: readonly string[]): Span | undefined {
  let span: Span | undefined = { start: 0, end: text.length };
  for (const key of keys) span = span && membersOf(text, span.start).find((member) => member.key === key);
  return span;
}

export function textAt(text: string, ...keys: readonly string[]): string | undefined {
  const span = spanAt(text, ...keys);
  return span && text.slice(span.start, span.end);
}

/** Sets keys of the object at `path` to values given as JSON text, and removes those given as undefined. */
export function withMembers(
  text: string,
  path: readonly string[],
  changes: Readonly<Record<string, string | undefined>>,
): string {
  const span = spanAt(text, ...path);
  if (!span) return text;
  const values = new Map<string | undefined, string | undefined>(
    membersOf(text, span.start).map(({ key, start, end }) => [key, text.slice(start, end)]),
  );
  for (const [key, value] of Object.entries(changes)) values.set(key, value);
  const members = [...values].flatMap(([key, value]) => (value === undefined ? [] : `${JSON.stringify(key)}:${value}`));
  return applyEdits(text, [{ ...span, text: `{${members.join(',')}}` }]);
}

/** `edits` are in order and do not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = '';
  let position = 0;
  for (const edit of edits) {
    result += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}

/** The index after the closing quote of the string that opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

function endOfValue(text: string, start: number): number {
  let depth = 0;
  for (let index = start; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) index = endOfString(text, index) - 1;
    else if (code === OPEN_BRACE || code === OPEN_BRACKET) depth++;
    else if (depth === 0 && (isCloser(code) || code === COMMA || code <= SPACE)) return index;
    else if (isCloser(code)) depth--;
  }
  return text.length;
}

function isCloser(code: number): boolean {
  return code === CLOSE_BRACE || code === CLOSE_BRACKET;
}

function skipSpace(text: string, start: number): number {
  let index = start;
  while (text.charCodeAt(index) <= SPACE) index++;
  return index;
}
