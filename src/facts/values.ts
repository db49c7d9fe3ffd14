import { jsonIn } from '../shared/json.ts';
import { excessIn, measure } from '../wire/json-text.ts';
import type { CommandLine } from './command-lines.ts';

// What the shape of an argument's value says, whatever its name.

const HAS_SCHEME = /^\s*((view-source|jar|blob|jdbc):)?([a-z][a-z\d+.-]+:[/\\]{2}|https?:)/i;
const FILE_URL = /^\s*(?:view-source:|jar:)?(file:.*)$/is;
/** Longer than any path, or on several lines, a value is text. */
const STARTS_LIKE_PATH = /^(?=[^\n]{1,4096}$)(~|\.{1,2}[\w/\\]|[/\\]|[a-z]:[/\\]|[^\s/\\]+[/\\]\S*$)/i;
const STARTS_WITH_ADDRESS = /^\d{1,3}(\.\d{1,3}){3}[:/]/;
/** Codex trims a line before it looks for a heading. */
const PATCHED_FILE =
  /^(?:[^\S\r\n\u2028\u2029]*\*\*\* ((?:Add|Update|Delete) File|Move to): ?|\+\+\+ (?!\/dev\/null)(?:b\/)?|(---) (?=.*\r?\n\+\+\+ \/dev\/null)(?:a\/)?)([^\t\r\n]+)/gm;

export function hasScheme(text: string): boolean {
  return text.includes(':') && HAS_SCHEME.test(text);
}

export function fileUrlIn(text: string): string | undefined {
  return text.includes(':') ? FILE_URL.exec(text)?.[1] : undefined;
}

export function looksLikePath(text: string): boolean {
  if (!STARTS_LIKE_PATH.test(text)) return false;
  // A sentence may start with a path.
  return text.slice(Math.max(text.lastIndexOf('/'), text.lastIndexOf('\\')) + 1).split(' ').length <= 2;
}

export function looksLikeUrl(text: string): boolean {
  return (hasScheme(text) || STARTS_WITH_ADDRESS.test(text)) && text.trim().split(' ', 3).length <= 2;
}

export function isWord(value: unknown): value is string {
  return typeof value === 'string' && /^[\w./-]+$/.test(value);
}

export function filesPatchedBy(patch: string): { readonly path: string; readonly access: 'write' | 'delete' }[] {
  return [...patch.matchAll(PATCHED_FILE)].map(([, heading, dropped, path = ''], index, all) => {
    const goes = heading === 'Delete File' || dropped || all[index + 1]?.[1] === 'Move to';
    return { path: path.trim(), access: goes ? 'delete' : 'write' };
  });
}

export function asCommandLine(value: unknown): CommandLine | undefined {
  const list = typeof value === 'string' ? embeddedJson(value) : value;
  const isWords = Array.isArray(list) && list.length > 0 && list.every((item) => typeof item !== 'object');
  if (isWords) return list.map(String);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export class TooDense extends Error {}

/** Python's SDK parses a string where the tool wants a list or an object. */
export function embeddedJson(text: string): unknown {
  if (!/^\s*[[{]\s*["[{]/.test(text)) return undefined;
  // Running out of memory would end the process, and a client takes a hook that died for a yes.
  const excess = excessIn(measure(text), Number.POSITIVE_INFINITY);
  if (excess) throw new TooDense(`JSON in an argument ${excess}`);
  return jsonIn(text);
}
