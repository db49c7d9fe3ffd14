// What searches have in common, whether a program or a tool makes them.

import type { JsonObject } from '../shared/json.ts';
import { wordSet } from '../shared/words.ts';
import { isNamed, type Tool } from './tool.ts';
import type { LineTest, Search } from './types.ts';
import { fitsName, isOneOf } from './words.ts';

/** No line passes it. */
export const NO_LINE: LineTest = { patterns: [], syntax: 'fixed', ignoresCase: false };

/** The kinds of file, as ripgrep names them, that are more than the extension of that name and may hold a secret. */
const KINDS: Readonly<Record<string, string>> = {
  all: '*.{json,yaml,yml,toml,ini,conf,cfg,csv,xml,properties,tfvars,env}',
  config: '*.{cfg,conf,config,ini}',
  gradle: 'gradle.properties',
  java: '*.{java,properties}',
  sh: '*.{sh,env}',
  tf: '*.{tf,tfvars,terraformrc}',
  yaml: '*.{yaml,yml}',
};
const SEARCH_NAMES = wordSet('grep ripgrep rg');
const SEARCHES_TEXT =
  '... search in files, ... search code|content|contents|text, ... search file code|content|contents|text';

export function globOfKind(kind: string): string {
  return (Object.hasOwn(KINDS, kind) && KINDS[kind]) || `*.${kind}`;
}

/** The clients' own searches run ripgrep with `--hidden`, and a server's is taken to do the same. */
export function searchOfTool(tool: Tool, given: JsonObject): Search | undefined {
  if (!isNamed(tool, SEARCH_NAMES) && !fitsName(tool.words, SEARCHES_TEXT)) return undefined;
  const all = (names: string): unknown[] => names.split(' ').flatMap((name) => given[name] ?? []);
  const texts = (names: string): string[] =>
    all(names).filter((value) => typeof value === 'string' && value !== '') as string[];
  const most = (names: string): number =>
    Math.max(0, ...all(`-C context contextLines ${names}`).map((count) => Number(count) || 0));
  const globs = (names: string): string[] =>
    texts(names).flatMap((text) => text.split(text.includes('{') ? /\s+/ : /[\s,]+/));
  const kinds = texts('type').map(globOfKind);
  const showsNoLines = given.names_only === true || isOneOf(texts('output_mode').join(), 'files_with_matches count');
  return {
    patterns: all('pattern query regex').filter((value) => typeof value === 'string'),
    syntax: given.fixed_strings === true || given.isRegexp === false ? 'fixed' : 'extended',
    ignoresCase: given['-i'] === true || !all('case_sensitive caseSensitive').includes(true),
    before: most('-B before'),
    after: most('-A after'),
    skips: all('no_ignore includeIgnoredFiles').includes(true) ? undefined : 'ignored',
    globs: globs('filter glob include filePattern'),
    globsPrevail: true,
    kinds: kinds.length > 0 ? kinds : undefined,
    sieves: showsNoLines ? [NO_LINE] : [],
  };
}
