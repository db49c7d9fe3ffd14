import { domainToASCII } from 'node:url';
import { expandHome } from '../facts/paths.ts';
import { compileGlob, expandBraces, holdsInOrder } from '../shared/glob.ts';
import { CATEGORIES, type Category } from '../shared/types.ts';

const MAX_ALTERNATIVES = 256;
const CATCH_ALL = /(^|:|__)\*+$/;

export interface NamedTool {
  readonly server: string;
  readonly name: string;
  readonly categories: readonly Category[];
  /** A client's own to-do list or the like, which only a rule that names it covers. */
  readonly keepsBooks?: boolean | undefined;
}

export type Pattern<Input = string> = (input: Input) => boolean;

export function isCategory(pattern: string): pattern is Category {
  return (CATEGORIES as readonly string[]).includes(pattern);
}

export function toolPattern(pattern: string): Pattern<NamedTool> {
  const matches = toolMatcher(pattern);
  return CATCH_ALL.test(pattern) ? (tool: NamedTool) => !tool.keepsBooks && matches(tool) : matches;
}

export function anyTool(patterns: readonly string[]): Pattern<NamedTool> {
  return anyOf(patterns.map(toolPattern));
}

/** The entries whose pattern matches a tool, in their order. */
export function byTool<Entry extends { readonly matches: Pattern<NamedTool> }>(
  entries: readonly Entry[],
): (tool: NamedTool) => Entry[] {
  return (tool) => entries.filter(({ matches }) => matches(tool));
}

function toolMatcher(pattern: string): (tool: NamedTool) => boolean {
  if (isCategory(pattern)) return (tool) => tool.categories.includes(pattern);
  const matches = compileGlob(pattern.replace(/\*+/g, '**'));
  // Only a pattern that is written for it sees the server's name, or `*file*` would match every tool of `filesystem`.
  if (pattern.includes(':')) return (tool) => matches(tool.name) || matches(`${tool.server}:${tool.name}`);
  if (pattern.includes('__')) return (tool) => matches(tool.name) || matches(`mcp__${tool.server}__${tool.name}`);
  return (tool) => matches(tool.name);
}

/** Rampart's dialect for commands, URLs and names, in which a `*` at either end also crosses `/`. */
export function generalPattern(written: string): Pattern {
  const pattern = written.replaceAll('\\', '/');
  const glob = compileGlob(pattern);
  let matches = glob;
  if (pattern.startsWith('**/')) matches = anyOf([glob, compileGlob(pattern.slice(3))]);
  else if (pattern.includes('**')) matches = glob;
  else if (pattern.startsWith('*')) matches = anyOf([(text) => holdsInOrder(text, pattern.split('*')), glob]);
  else if (pattern.endsWith('*')) matches = anyOf([(text) => text.startsWith(pattern.slice(0, -1)), glob]);
  return (text) => matches(text.replaceAll('\\', '/'));
}

export function containsPattern(piece: string): Pattern {
  return (text) => text.includes(piece);
}

/** Only `**` crosses `/`, and as a whole name it may stand for nothing. A last `/` means a folder and all in it. */
export function pathPattern(written: string, home: string): Pattern {
  const slashed = written.replaceAll('\\', '/').replace(/(?<=[^/:])\/$/, '/**');
  const pattern = expandHome(slashed, home).replace(/^\.\//, '');
  const withOptionalFolders = pattern.replace(/(?<=^|\/)\*\*\//g, '{**/,}').replace(/(?<=.)\/\*\*$/, '{/**,}');
  const alternatives = expandBraces(withOptionalFolders, MAX_ALTERNATIVES) ?? [];
  return anyOf([...new Set([pattern, ...alternatives])].map(compileGlob));
}

/** A URL's scheme and host have no case, and are compared in lower case. */
export function urlPattern(written: string): Pattern {
  const origin = /^[a-z*]+:\/\/[^/]*/i;
  return anyOf([...new Set([written, written.replace(origin, (found) => found.toLowerCase())])].map(generalPattern));
}

/** Anchored at both ends, so that `*.example.com` does not cover `a.example.com.evil.test`. */
export function domainPattern(written: string): Pattern {
  // Hosts arrive in lower case, in Punycode and without a last dot.
  const labels = written.toLowerCase().replace(/\.$/, '').split('.');
  const encoded = labels.map((label) => (/\P{ASCII}/u.test(label) && domainToASCII(label)) || label);
  return pathPattern(encoded.join('.'), '~');
}

export function caseless(compile: (pattern: string) => Pattern): (pattern: string) => Pattern {
  return (pattern) => {
    const matches = compile(pattern.toLowerCase());
    return (text) => matches(text.toLowerCase());
  };
}

export function anyOf<Value>(tests: readonly ((value: Value) => boolean)[]): (value: Value) => boolean {
  return (value) => tests.some((test) => test(value));
}

/** The pattern that matches this text and no other. */
export function literalPattern(text: string): string {
  return text.replace(/[*?[{]/g, '[$&]');
}

/** The same for a path. A path pattern reads a backslash as `/`, so only a wildcard can stand for one in a name. */
export function literalPath(location: string): string {
  return literalPattern(location).replaceAll('\\', '?');
}
