// Putting a member or item into a container, or taking one out, in the layout that the container already has.
import type { Child, Node, Span } from './tree.ts';

export interface Splice extends Span {
  readonly text: string;
}

const REST_OF_LINE = /([ \t]*,)?[ \t]*(?:(?:\/\/|#)[^\r\n]*)?(?=[\r\n]|$)/y;
const COMMENT_OR_SPACE = /\s+|(?:\/\/|#)[^\r\n]*|\/\*[\s\S]*?\*\//y;
const BLANKS = /[ \t]*/y;

export function applySplices(text: string, splices: readonly Splice[]): string {
  const pieces: string[] = [];
  let position = 0;
  for (const splice of splices.toSorted((left, right) => left.start - right.start)) {
    if (splice.start < position) throw new Error('two edits overlap');
    pieces.push(text.slice(position, splice.start), splice.text);
    position = splice.end;
  }
  return pieces.join('') + text.slice(position);
}

export function insertBefore(text: string, parent: Node, next: Child, written: readonly string[]): Splice[] {
  const separator = (parent.isBlock ? '' : ',') + gapBefore(text, parent, next);
  return [insertion(next.start, written.map((piece) => leadOf(text, next) + piece + separator).join(''))];
}

export function insertAfter(text: string, parent: Node, previous: Child, written: readonly string[]): Splice[] {
  const gap = gapBefore(text, parent, previous);
  const comma = parent.isBlock ? '' : ',';
  const added = written.map((piece) => gap + leadOf(text, previous) + piece).join(comma);
  const rest = /[\r\n]/.test(gap) ? matchAt(REST_OF_LINE, text, previous.end) : null;
  if (!rest) return [insertion(previous.end, comma + added)];
  // A comment stays on the line that it is about.
  const lineEnd = previous.end + rest[0].length;
  return rest[1] ? [insertion(lineEnd, added + comma)] : [insertion(previous.end, comma), insertion(lineEnd, added)];
}

/** Removes the children from `first` to `last`. At least one other must stay. */
export function remove(text: string, parent: Node, first: number, last: number): Splice[] {
  const children = parent.children();
  let { start } = children[first] as Child;
  let { end } = children[last] as Child;
  const commas: number[] = [];
  const following = parent.isBlock ? undefined : commaAfter(text, end);
  const preceding = parent.isBlock || first === 0 ? undefined : commaAfter(text, (children[first - 1] as Child).end);
  if (following === end) end++;
  else if (following !== undefined) commas.push(following);
  else if (preceding !== undefined) commas.push(preceding);

  const blanksStart = backOver(text, start, ' \t');
  const blanksEnd = end + (matchAt(BLANKS, text, end)?.[0].length ?? 0);
  const lineBreak = lineBreakBefore(text, blanksStart);
  const endsLine = /^[\r\n]?$/.test(text.charAt(blanksEnd));
  if (lineBreak && endsLine) [start, end] = [blanksStart - lineBreak.length, blanksEnd];
  else if (!parent.isBlock && (following === undefined || endsLine)) start = blanksStart;
  else end = blanksEnd;
  return [{ start, end, text: '' }, ...commas.map((at) => ({ start: at, end: at + 1, text: '' }))];
}

/** Where a child's text ends, with the comment on its last line if it is laid out by lines. */
export function outerEnd(text: string, child: Child): number {
  return child.end + (child.node.isBlock ? (matchAt(REST_OF_LINE, text, child.end)?.[0].length ?? 0) : 0);
}

export function lineBreakOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

function gapBefore(text: string, parent: Node, child: Child): string {
  const lineStart = backOver(text, child.start, parent.isBlock ? ' \t-' : ' \t');
  const lineBreak = lineBreakBefore(text, lineStart) || (parent.isBlock ? lineBreakOf(text) : '');
  return lineBreak ? lineBreak + text.slice(lineStart, child.start).replaceAll('-', ' ') : ' ';
}

function leadOf(text: string, child: Child): string {
  return text.slice(child.start, child.keySpan.start);
}

function commaAfter(text: string, offset: number): number | undefined {
  let position = offset;
  while (matchAt(COMMENT_OR_SPACE, text, position)) position = COMMENT_OR_SPACE.lastIndex;
  return text[position] === ',' ? position : undefined;
}

function lineBreakBefore(text: string, offset: number): string {
  return /(\r\n|\r|\n)$/.exec(text.slice(Math.max(0, offset - 2), offset))?.[0] ?? '';
}

function backOver(text: string, offset: number, characters: string): number {
  let position = offset;
  while (position > 0 && characters.includes(text.charAt(position - 1))) position--;
  return position;
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}
