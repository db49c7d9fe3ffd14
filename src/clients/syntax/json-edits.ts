// Putting a whole value into JSON text, laid out as its neighbours are, and taking it out again without a trace.
import { JSON_SYNTAX } from './json.ts';
import { applySplices, insertAfter, lineBreakOf, remove } from './splices.ts';
import { type Child, childAt, type Key, type Node } from './tree.ts';

/** What stood between the brackets of each container that was empty before we put something in, by its keys. */
export type Hollows = Record<string, string>;

/** Adds a last member, or a last item where there is no `name`, to the container at `keys`. */
export function append(text: string, keys: readonly Key[], name: string | undefined, value: unknown): string {
  const parent = nodeAt(text, keys);
  const last = parent.children().at(-1);
  const label = name === undefined ? '' : `${JSON.stringify(name)}: `;
  if (last) {
    const indent = indentAt(text, last.start);
    const written = label + laidOut(text, value, indent);
    if (indent !== undefined && /^[ \t,]*\/\//.test(text.slice(last.end)))
      return applySplices(text, insertAfter(text, parent, last, [written]));
    const gap = indent === undefined ? ' ' : lineBreakOf(text) + indent;
    return `${text.slice(0, last.end)},${gap}${written}${text.slice(last.end)}`;
  }
  const outer = /^[ \t]*/.exec(lineUpTo(text, parent.start))?.[0] ?? '';
  const indent = outer + unitOf(text);
  const inside = insideOf(text, keys);
  const rest = inside.trim() === '' ? lineBreakOf(text) + outer : inside;
  return fill(text, parent, lineBreakOf(text) + indent + label + laidOut(text, value, indent) + rest);
}

export function replace(text: string, keys: readonly Key[], value: unknown): string {
  const { start, end } = nodeAt(text, keys);
  return applySplices(text, [{ start, end, text: laidOut(text, value, indentAt(text, start)) }]);
}

/** Removes the value at `keys`, and each container around it that is then empty and was not there before. */
export function prune(text: string, keys: readonly Key[], hollows: Hollows): string {
  const above = keys.slice(0, -1);
  const parent = nodeAt(text, above);
  const children = parent.children();
  const index = children.findIndex(({ key }) => key === keys.at(-1));
  const { start, end } = children[index] as Child;
  const previous = children[index - 1];
  if (previous && /^,\s*$/.test(text.slice(previous.end, start))) return text.slice(0, previous.end) + text.slice(end);
  if (children.length > 1) return applySplices(text, remove(text, parent, index, index));
  const comments =
    text.slice(parent.start + 1, start).replace(/(\r\n?|\n)[ \t]*$/, (found, _, at) => (at === 0 ? '' : found)) +
    text.slice(end, parent.end - 1).replace(/^((?:\s|\/\/[^\r\n]*[\r\n]|\/\*(?:[^*]|\*(?!\/))*\*\/)*),/, '$1');
  if (comments.trim() !== '') return fill(text, parent, comments);
  const inside = hollows[JSON.stringify(above)] ?? (above.length === 0 ? '' : undefined);
  return inside === undefined ? prune(text, above, hollows) : fill(text, parent, inside);
}

export function insideOf(text: string, keys: readonly Key[]): string {
  const { start, end } = nodeAt(text, keys);
  return text.slice(start + 1, end - 1);
}

function nodeAt(text: string, keys: readonly Key[]): Node {
  return (childAt(JSON_SYNTAX.parse(text).root, keys) as Child).node;
}

function fill(text: string, { start, end }: Node, inside: string): string {
  return text.slice(0, start + 1) + inside + text.slice(end - 1);
}

/** On one line where there is no `indent`. */
function laidOut(text: string, value: unknown, indent: string | undefined): string {
  if (indent === undefined) return JSON.stringify(value);
  return JSON.stringify(value, null, unitOf(text)).replaceAll('\n', lineBreakOf(text) + indent);
}

/** Undefined where something else stands before `offset` on its line. */
function indentAt(text: string, offset: number): string | undefined {
  return /^[ \t]*$/.exec(lineUpTo(text, offset))?.[0];
}

function lineUpTo(text: string, offset: number): string {
  return text.slice(Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1, offset);
}

function unitOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}
