import { jsonIn } from '../shared/json.ts';
import { knownProgram } from './commands.ts';
import { NOWHERE, PAIR_NAMES, PAIR_VALUES, type Place, placeAfter, placeUnder, secretsAt } from './fields.ts';
import type { Range } from './literals.ts';
import { endOf, merged, type SecretSpan } from './spans.ts';

/** A list or an object that is being read. */
interface Frame {
  readonly isList: boolean;
  readonly place: Place;
  /** The place of its next value. */
  next: Place;
  key: string;
  program?: string | undefined;
  pairName?: string;
  pairValue?: Range;
}

const BETWEEN_TOKENS = /[^"[\]{}]*/y;
const COLON = /\s*:/y;
const BINARY_KEYS: ReadonlySet<string> = new Set(['data', 'blob']);
/** Long enough that no provider's key is taken for it. */
const BASE64_START = /[A-Za-z\d+/]{128}/y;
const DEEPEST_EMBEDDING = 4;
/** Parsing more lists and objects than this could fill a small heap, so such a string is searched as plain text. */
const MOST_EMBEDDED = 200_000;

/** The secrets inside the string values of valid JSON text. Masking them leaves it valid, and all else as it was. */
export function secretsInJson(json: string, known: readonly string[], top = NOWHERE, embedding = 0): SecretSpan[] {
  const found: SecretSpan[] = [];
  const outer: Frame[] = [];
  let frame: Frame = { isList: true, place: top, next: top, key: '' };

  const readValue = (range: Range, value: string, place: Place): void => {
    const isEmbedded = embedding < DEEPEST_EMBEDDING && isJson(value);
    const spans = isEmbedded
      ? secretsInJson(value, known, place, embedding + 1)
      : secretsAt(value, place, false, known);
    const offsetOf = offsetFinder(json, range.start);
    for (const { start, end, kind } of spans) found.push({ start: offsetOf(start), end: offsetOf(end), kind });
  };

  for (
    let index = endOf(BETWEEN_TOKENS, json, 0);
    index < json.length;
    index = endOf(BETWEEN_TOKENS, json, index + 1)
  ) {
    const character = json[index];
    if (character === '{' || character === '[') {
      outer.push(frame);
      frame = opened(character === '[', frame);
    } else if (character !== '"') {
      const { pairName, pairValue } = frame;
      const place = pairName === undefined ? NOWHERE : placeUnder(pairName, NOWHERE);
      if (pairValue && place.strength) readValue(pairValue, decoded(json, pairValue), place);
      frame = outer.pop() ?? frame;
    } else {
      const range = { start: index + 1, end: closingQuote(json, index) };
      const value = decoded(json, range);
      index = range.end;
      if (endOf(COLON, json, index + 1) >= 0) {
        frame.key = value;
        frame.next = placeUnder(value, frame.place);
        continue;
      }
      if (!BINARY_KEYS.has(frame.key) || !isBase64(value)) readValue(range, value, frame.next);
      if (frame.isList) frame.next = placeAfter(value, frame.next, frame.place);
      else if (PAIR_VALUES.has(frame.key)) frame.pairValue = range;
      else if (PAIR_NAMES.includes(frame.key)) frame.pairName = value;
      else if (frame.key === 'command') frame.program = knownProgram(value);
    }
  }
  return merged(found);
}

/** The object under `password` may be its schema, so only what looks random in there is taken. */
function opened(isList: boolean, { next: { name, strength }, program }: Frame): Frame {
  const place: Place = isList ? { name, strength, program } : { name, strength: strength && 'possible' };
  return { isList, place, next: place, key: '' };
}

function closingQuote(json: string, opening: number): number {
  for (let quote = json.indexOf('"', opening + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return json.length;
}

function decoded(json: string, { start, end }: Range): string {
  const raw = json.slice(start, end);
  return raw.includes('\\') ? (JSON.parse(json.slice(start - 1, end + 1)) as string) : raw;
}

/** Turns rising offsets in a decoded string into offsets in the JSON text where it starts at `start`. */
function offsetFinder(json: string, start: number): (offset: number) => number {
  let position = start;
  let passed = 0;
  return (offset) => {
    for (; passed < offset; passed++) position += json[position] !== '\\' ? 1 : json[position + 1] === 'u' ? 6 : 2;
    return position;
  };
}

function isBase64(value: string): boolean {
  return endOf(BASE64_START, value, 0) >= 0 && !/[^A-Za-z\d+/=]/.test(value);
}

function isJson(value: string): boolean {
  if (!/^\s*["[{]/.test(value) || !/["\]}]/.test(value.trimEnd().slice(-1))) return false;
  return value.split(/[[{]/, MOST_EMBEDDED).length < MOST_EMBEDDED && jsonIn(value) !== undefined;
}
