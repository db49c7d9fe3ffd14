import { endOf, matchAt, type Search } from './spans.ts';
import { isSecretValue } from './values.ts';

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** The contents of a string in quotes, and the index after its closing quote. */
export interface Quoted extends Range {
  readonly after: number;
}

/** Backslashes stand before the quotes of JSON that is itself inside a string. */
const OPENING = /(?:[bruN@]|\\{1,7})?(?:"""|'''|["'`])/y;
const PLAIN = /[^"'`\\\n]*/y;
const BACKSLASHES = /\\*/y;

/** The string that opens at `index`, if one does. One that is never closed ends with its line. */
export function quotedAt(text: string, index: number): Quoted | undefined {
  const opening = matchAt(OPENING, text, index)?.[0];
  if (opening === undefined) return undefined;
  const quote = opening.replace(/^[bruN@\\]+/, '');
  const escapes = opening.startsWith('\\') ? opening.length - quote.length : 0;
  const start = index + opening.length;
  for (let position = start; ; ) {
    const plainEnd = endOf(PLAIN, text, position);
    position = endOf(BACKSLASHES, text, plainEnd);
    const backslashes = position - plainEnd;
    if (position === text.length || (text[position] === '\n' && quote.length === 1)) {
      return { start, end: position, after: position };
    }
    if (text.startsWith(quote, position) && backslashes % (2 * escapes + 2) <= escapes) {
      return { start, end: position - Math.min(escapes, backslashes), after: position + quote.length };
    }
    position++;
  }
}

const BETWEEN_STRINGS = /[^"'`\\[\]{}]*/y;
const COLON = /\s{0,8}:/y;

/** Gives `visit` each string value of the list or object that opens at `index`, and returns where that ends. */
export function visitStrings(text: string, index: number, visit: (value: Range) => void): number {
  let position = index;
  let depth = 0;
  do {
    const quoted = quotedAt(text, position);
    if (quoted && endOf(COLON, text, quoted.after) < 0) visit(quoted);
    if (text[position] === '[' || text[position] === '{') depth++;
    if (text[position] === ']' || text[position] === '}') depth--;
    if (depth === 0) return position;
    position = endOf(BETWEEN_STRINGS, text, quoted?.after ?? position + 1);
  } while (position < text.length);
  return text.length;
}

const BLOCK_START = /[|>][+-]?\r?\n([ \t]{1,64})/y;
const REST_OF_LINE = /[^\n]*/y;

/** The lines of the YAML block scalar that opens at `index`, if one does. */
export function blockAt(text: string, index: number): Range | undefined {
  const opening = matchAt(BLOCK_START, text, index);
  if (!opening) return undefined;
  const start = index + opening[0].length;
  let end = endOf(REST_OF_LINE, text, start);
  while (text.startsWith(`\n${opening[1]}`, end)) end = endOf(REST_OF_LINE, text, end + 1);
  return { start, end };
}

/** Where a shell around the text would start a command. A mask stops there, so that the command stays in sight. */
const COMMAND = /\$\([\w./~-]{1,64}[ )]|`[\w./~-]{1,64} |["'] ?(?:[;|]|&&) ?[\w./~-]{1,64} /;

/** Takes a string that is secret by its role, unless it only stands for a value. */
export function takeLiteral({ text, found }: Search, { start, end }: Range): void {
  const [value = ''] = text.slice(start, end).split(COMMAND, 1);
  if (isSecretValue(value, 'sure', true)) found.push({ start, end: start + value.length, kind: 'password' });
}
