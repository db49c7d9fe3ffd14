// Writing policy as text. An edit only ever inserts, so every other character of the file stays as it was.
import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, isSeq, type Node, parseDocument } from 'yaml';
import { parsePolicy, withoutComments } from '../../policy/parse.ts';
import { UserError } from '../../shared/errors.ts';
import { at, isObject, listOf, unicodeEscaped } from '../../shared/json.ts';

const INVISIBLE = /[\x7f-\xa0\p{Cf}\p{Zl}\p{Zp}]/gu;

/** A value on one line, fit for a terminal too. With quoted keys it is JSON, and either way it is YAML. */
export function inline(value: unknown, quotesKeys = false): string {
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, quotesKeys)).join(', ')}]`;
  if (!isObject(value)) {
    return JSON.stringify(value).replace(INVISIBLE, unicodeEscaped);
  }
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(
      ([key, member]) => `${!quotesKeys && /^[a-z_]+$/.test(key) ? key : inline(key)}: ${inline(member, quotesKeys)}`,
    );
  return members.length === 0 ? '{}' : `{ ${members.join(', ')} }`;
}

/** The text of a policy file with these at the end of its `exceptions`. */
export function withExceptions(path: string, text: string, exceptions: readonly object[]): string {
  const before = parsePolicy(path, text).written as object;
  const edited = insert(path, text, exceptions);
  const expected = { ...before, exceptions: [...listOf(at(before, 'exceptions')), ...exceptions] };
  if (!means(path, edited, JSON.parse(JSON.stringify(expected)))) {
    const lines = exceptions.map((exception) => inline(exception)).join(', ');
    throw new UserError(`${path}: its layout leaves no safe place to edit. Add to "exceptions" by hand: ${lines}`);
  }
  return edited;
}

/** An anchor or a merge key can make an insertion mean more, or less, than it says. */
function means(path: string, text: string, expected: unknown): boolean {
  try {
    return isDeepStrictEqual(parsePolicy(path, text).written, expected);
  } catch {
    return false;
  }
}

function insert(path: string, text: string, exceptions: readonly object[]): string {
  // Of the same length as the text, so that positions hold for both.
  const source = (path.endsWith('.json') ? withoutComments(text) : text).replace(/\r(?!\n)/g, '\n');
  const root = parseDocument(source, { merge: true }).contents;
  const pair = isMap(root) ? root.items.find(({ key }) => isScalar(key) && key.value === 'exceptions') : undefined;
  const list = pair?.value;
  const newline = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const isJson = path.endsWith('.json') || /^\s*\{\s*["}]/.test(source);
  const items = exceptions.map((exception) => inline(exception, isJson));

  const splice = (from: number, added: string, to = from): string => text.slice(0, from) + added + text.slice(to);
  const lineStart = (offset: number): number => source.slice(0, offset).lastIndexOf('\n') + 1;
  const indentAt = (offset: number): string => /^[ \t]*/.exec(source.slice(lineStart(offset)))?.[0] ?? '';
  const lineEnd = (offset: number): number => offset + source.slice(offset).search(/\r?\n|$/);
  const endOf = (node: Node): number => source.slice(0, node.range?.[1]).trimEnd().length;
  const bullets = (indent: string): string => items.map((item) => `${newline}${indent}- ${item}`).join('');
  /** After the last member of `[...]` or `{...}`: on lines of their own if it has one, and past its comment. */
  const afterMember = (first: Node, last: Node, added: readonly string[]): string => {
    const [start, end] = [first.range?.[0] ?? 0, endOf(last)];
    const indent = indentAt(start);
    const rest = /^[ \t]*(,?)[ \t]*(#.*)?$/.exec(source.slice(end, lineEnd(end)));
    if (!rest || lineStart(start) + indent.length !== start) return splice(end, `, ${added.join(', ')}`);
    const lines = added.map((member) => newline + indent + member).join(',');
    return splice(end, `${rest[1] ? '' : ','}${text.slice(end, lineEnd(end))}${lines}${rest[1]}`, lineEnd(end));
  };

  if (isSeq(list)) {
    const [start, last] = [list.range?.[0] ?? 0, list.items.at(-1)];
    if (!isNode(last)) return splice(start + 1, items.join(', '));
    return list.flow ? afterMember(last, last, items) : splice(lineEnd(endOf(last)), bullets(indentAt(start)));
  }
  if (pair && isNode(list) && isMap(root)) {
    const [start = 0, end = 0] = list.range ?? [];
    if (root.flow || end > start) return splice(start, `[${items.join(', ')}]`, end);
    const key = pair.key.range[0];
    return splice(lineEnd(key), bullets(`${indentAt(key)}  `));
  }
  const heading = isJson ? '"exceptions":' : 'exceptions:';
  if (isMap(root) && root.flow) {
    const last = root.items.at(-1);
    const member = `${heading} [${items.join(', ')}]`;
    return last ? afterMember(last.key, last.value ?? last.key, [member]) : splice(root.range[0] + 1, member);
  }
  const end = /^\.\.\.(?!\S)/m.exec(source)?.index ?? text.length;
  const gap = end === 0 || source[end - 1] === '\n' ? '' : newline;
  if (isJson) return splice(end, `${gap}{ ${heading} [${items.join(', ')}] }${newline}`);
  const indent = isMap(root) ? indentAt(root.range[0]) : '';
  const step = /^( *)\S.*:\s*\n\1( +)\S/m.exec(source)?.[2] ?? '  ';
  return splice(end, `${gap}${indent}${heading}${bullets(indent + step)}${newline}`);
}
