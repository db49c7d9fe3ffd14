import type { ExtendedGlobPart, WordPart } from 'unbash';
import type { Piece } from './braces.ts';
import { LIMITS, PastLimit, type Report } from './report.ts';

const TOKEN = /\\.|[()|]|[^\\()|]+/gs;
/** What zsh takes for a glob's qualifiers when it ends a word: `(N)`, `(.om[1,3])`, `(#qD)`, `(:h)`. */
const QUALIFIERS = /^(#q)?[^|(]+$/;
/** `*(e:'rm $REPLY':)` runs a command for each match. */
const RUNS_COMMAND = /e([:[{])(['"]?)(.{1,1024}?)\2[:\]}]/;

/** The words that a word with groups stands for: bash's `@(a|b)`, and zsh's `(a|b)` once it is spelled so. */
export function expandGroups(pieces: readonly Piece[], report: Report): Piece[][] {
  let words: Piece[][] = [[]];
  for (const [index, piece] of pieces.entries()) {
    const choices = isGroup(piece)
      ? report.nested(() => choicesOf(piece, index === pieces.length - 1, report))
      : [[piece]];
    if (words.length * choices.length > LIMITS.expansions) throw new PastLimit('expansions');
    report.spend('work', words.length * choices.reduce((sum, choice) => sum + index + choice.length + 8, 0));
    words = words.flatMap((word) => choices.map((choice) => [...word, ...choice]));
  }
  return words;
}

/** The qualifiers that a word ends with, if it is zsh that reads it. */
export function qualifiersOf(parts: readonly WordPart[]): { text: string; command: string | undefined } | undefined {
  const last = parts.at(-1);
  if (!last || !isGroup(last) || !QUALIFIERS.test(last.pattern)) return undefined;
  return { text: last.pattern, command: RUNS_COMMAND.exec(last.pattern.slice(0, 2048))?.[3] };
}

function isGroup(piece: Piece): piece is ExtendedGlobPart {
  return typeof piece !== 'string' && piece.type === 'ExtendedGlob';
}

function choicesOf({ operator, pattern, parts }: ExtendedGlobPart, isLast: boolean, report: Report): Piece[][] {
  // In zsh, the `*` of `*(a|b)` is a wildcard of its own.
  const wildcard = operator === '*' || operator === '?' ? [operator] : [];
  if (isLast && QUALIFIERS.test(pattern) && operator !== '!' && !parts?.some((part) => 'script' in part)) {
    // To bash it is part of the name, though nobody means `/` by `*(/)`.
    return /^[./]*$|^\//.test(pattern) ? [wildcard] : [wildcard, parts ? [...parts] : [pattern]];
  }
  // `(#i)` is a flag.
  if (pattern.startsWith('#')) return [wildcard];
  const tokenise = (text: string): Piece[] =>
    text.match(TOKEN)?.map((token) => token.replace(/^\\(?![()|])/, '')) ?? [];
  const tokens =
    parts?.flatMap((part) => (part.type === 'Literal' ? tokenise(part.text) : [part])) ?? tokenise(pattern);
  let position = 0;
  const readChoices = (): Piece[][] => {
    const done: Piece[][] = [];
    let open: Piece[][] = [[]];
    for (let token = tokens[position++]; token !== undefined && token !== ')'; token = tokens[position++]) {
      if (token === '|') done.push(...open);
      const next = token === '(' ? report.nested(readChoices) : [[token]];
      if (done.length + open.length * next.length > LIMITS.expansions) throw new PastLimit('expansions');
      report.spend('work', open.length * next.length * (8 + (open[0]?.length ?? 0) + (next[0]?.length ?? 0)));
      open = token === '|' ? [[]] : open.flatMap((word) => next.map((choice) => [...word, ...choice]));
    }
    return [...done, ...open];
  };
  const choices = readChoices().flatMap((choice) => expandGroups(choice, report));
  // What is left out may still run a substitution.
  if (operator === '!')
    return [
      ['*'],
      ...choices.filter((choice) => choice.some((piece) => typeof piece !== 'string' && 'script' in piece)),
    ];
  return wildcard.length === 0
    ? choices
    : [...choices, ...choices.map((choice) => [...wildcard, ...choice]), ...(isLast ? [] : [[]])];
}
