// A terminal may be running a shell, a database's client or an interpreter, and a call does not say which.

import { wordsOf } from '../shared/words.ts';
import { quoted } from './command-lines.ts';
import type { Language } from './languages.ts';
import { TYPED_TEXT } from './roles.ts';
import { byWord, fitsName } from './words.ts';

export interface Typed {
  readonly language: Language;
  readonly text: string;
}

/** What follows the first word of a statement. */
const afterKeyword = byWord([
  ['drop alter create', /^\s+\w/],
  ['truncate', /^\s+[\w"]/],
  ['delete', /^\s+from\s/i],
  ['update', /^\s+\S{1,128}\s+set\s/i],
  ['select', /^\s(?!\w+ in )/i],
  ['insert', /^\s+into\s/i],
  ['with', /^\s+\w{1,64}\s+as\b/i],
  ['begin', /^\s{0,8};/],
  ['start', /^ transaction\s{0,8};/i],
  ['use', /^ \w{1,64}\s{0,8};/],
  ['pragma copy', /^\s+\w{1,64}\s?[=;(]/],
]);
const CALLS_FUNCTION =
  /^\s{0,64}(import [\w{]|from [\w.]{1,128} import |(await |(const |let |var )?\w{1,64} ?= ?)?[\w.]{1,128}\((?!\)\s*\{)|with open\()/;
/** How a client's prompt hands a line to the shell. */
const ESCAPE = /^[ \t]{0,8}(?:\\!|\.shell |\.system |system |!|%sx )(.+)/gm;
/** What is typed at the prompt of a store that speaks no SQL, with the program that takes it. */
const OTHER_CLIENTS: readonly (readonly [RegExp, string])[] = [
  [/^\s{0,64}flush(all|db)\b/i, 'redis-cli'],
  [/^\s{0,64}db\.[\w.]{1,128}\(/, 'mongosh'],
];
/** Some tools call it a command: it ends with Enter, or starts at a client's prompt. */
const LOOKS_TYPED = /\r$|^(\.[a-z]{2,16}\s|\\[a-z]|sqlite3?\b|psql\b|mysql\b)/;
/** Keys that change nothing of what a line says: Ctrl-C, Ctrl-U, and the marks around pasted text. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the keys.
const CONTROL_KEYS = /\r\n?|[\x03\x04\x15]|\x1b\[20[01]~/g;

/** What a command's text may be besides a line for the shell, as it reads. */
export function typedIn(argument: string, written: string): Typed[] {
  const isTyped = LOOKS_TYPED.test(written) || (argument !== 'command' && fitsName(wordsOf(argument), TYPED_TEXT));
  // Enter is a carriage return.
  const text = isTyped ? written.replace(CONTROL_KEYS, '\n') : written;
  // In a command, and in a here-document, a later line that reads like a statement is only text.
  const lines = isTyped && !text.includes('<<') ? text.split('\n') : [text];
  const found: Typed[] = text === written ? [] : [{ language: 'shell', text }];
  const first = lines.findIndex(isStatement);
  if (first !== -1) found.push({ language: 'sql', text: lines.slice(first).join('\n') });
  if (first === -1 && lines.some(callsFunction)) found.push({ language: 'code', text });
  for (const [pattern, program] of OTHER_CLIENTS) {
    if (lines.some((line) => pattern.test(line)))
      found.push({ language: 'shell', text: `${program} <<< ${quoted(text)}` });
  }
  const mayEscape = lines.length > 1 || /^(\\!|\.s|!\S|%|system )/.test(text);
  const commands = mayEscape ? [...text.matchAll(ESCAPE)].map(([, command]) => command) : [];
  if (commands.length > 0) found.push({ language: 'shell', text: commands.join('\n') });
  return found;
}

function isStatement(line: string): boolean {
  const [start = '', word = ''] = /^\s{0,64}([A-Za-z]+)/.exec(line) ?? [];
  return afterKeyword(word.toLowerCase())?.test(line.slice(start.length)) ?? false;
}

function callsFunction(line: string): boolean {
  return (line.includes('(') || line.includes('import ')) && CALLS_FUNCTION.test(line);
}
