// A search's pattern was chosen by a model, so it is only ever run by RE2, whose time is linear.
import { RE2JS } from 're2js';
import type { LineTest } from '../../facts/types.ts';

/** For all patterns of a search together. A longer one is taken to match every line. */
const MAX_PATTERNS = 4000;
const MAX_MATCHES = 64;
const BRACKETS = /\[\^?\]?(?:\[:\w+:\]|[^\]]){0,128}\]/.source;

/** Where the last match in a line ends, or -1 where it has none. */
export type Finder = (line: string) => number;

export function finderOf(test: LineTest): Finder {
  if (test.patterns.join('\n').length > MAX_PATTERNS) return (line) => (test.inverts ? -1 : line.length);
  const finders = test.patterns.map((pattern) => finderOfOne(pattern, test));
  return (line) => finders.reduce((end, find) => Math.max(end, find(line)), -1);
}

export function passes(test: LineTest): (line: string) => boolean {
  const find = finderOf(test);
  return (line) => find(line) >= 0 !== (test.inverts === true);
}

function finderOfOne(pattern: string, { syntax, ignoresCase, whole }: LineTest): Finder {
  const source =
    syntax === 'fixed' ? pattern.replace(/[^\w\s\P{ASCII}]/gu, '\\$&') : inRe2(pattern, syntax === 'basic');
  const choices = literalsOf(source);
  const bounded = whole === 'line' ? `^(?:${source})$` : whole ? `(?:^|\\W)(?:${source})(?:\\b|\\W|$)` : source;
  let expression: RE2JS | null | undefined;
  return (line) => {
    // Loading RE2 costs more than the rest of a call, and nearly every search is settled without it.
    const lower = line.toLowerCase();
    if (!choices.some((literals) => literals.every((literal) => lower.includes(literal)))) return -1;
    if (expression === undefined) expression = compile(ignoresCase ? `(?i)${bounded}` : bounded);
    if (expression === null) return choices.some((literals) => literals.length > 0) ? line.length : -1;
    const matcher = expression.matcher(line);
    let end = -1;
    for (let count = 0; count < MAX_MATCHES && matcher.find(); count++) end = matcher.end();
    return end;
  };
}

/** What RE2 lacks is replaced by something that matches more: a look-around by nothing, a back-reference by anything. */
function inRe2(pattern: string, isBasic: boolean): string {
  const translated = pattern.replace(new RegExp(`${BRACKETS}|\\\\.|[(){}|+?]|^\\*`, 'gs'), (piece) => {
    if (piece.startsWith('[')) return isBasic ? piece.replaceAll('\\', '\\\\') : piece;
    if (/^\\[<>]$/.test(piece)) return '\\b';
    if (/^\\[1-9]$/.test(piece)) return '.*';
    if (piece === '\\K') return '';
    if (piece === '*' || (isBasic && piece.length === 1)) return `\\${piece}`;
    return isBasic && /^\\[(){}|+?]$/.test(piece) ? piece.slice(1) : piece;
  });
  return translated.replace(/\(\?<?[=!](?:\\.|[^()\\])*\)/g, '');
}

/** For each alternative, the texts that all its matches hold, in lower case. */
function literalsOf(source: string): string[][] {
  const choices: string[][] = [[]];
  let depth = 0;
  let run = '';
  for (const piece of [
    ...(source.match(new RegExp(`${BRACKETS}|\\\\[pPx]\\{[^}]*\\}|\\\\(?:x..|[pP].|0\\d*|.)|\\{[\\d,]+\\}|.`, 'gsu')) ??
      []),
    '^',
  ]) {
    if (piece === '(') depth++;
    if (depth === 0 && /^(\\[^\w]|[^\\.^$*+?()[|])$/u.test(piece)) run += piece.replace(/^\\/, '').toLowerCase();
    else {
      if (/^[*?{]/.test(piece)) run = [...run].slice(0, -1).join('');
      if (run !== '') choices.at(-1)?.push(run);
      run = '';
      if (piece === '|' && depth === 0) choices.push([]);
    }
    if (piece === ')') depth = Math.max(0, depth - 1);
  }
  return choices;
}

/** Null for a pattern that RE2 does not take. */
function compile(source: string): RE2JS | null {
  try {
    return RE2JS.compile(source);
  } catch {
    return null;
  }
}
