import type { JsonObject } from '../shared/json.ts';
import { type WordSet, wordSet } from '../shared/words.ts';
import { isNamed, type Tool } from './tool.ts';

export type Language = 'shell' | 'code' | 'sql';

const LANGUAGES: readonly (readonly [Language, WordSet])[] = [
  ['shell', wordSet('shell shellscript bash sh zsh powershell pwsh bat batch terminal')],
  [
    'code',
    wordSet(
      'python python3 py ipython jupyter javascript js typescript ts node nodejs deno perl ruby php mongo mongodb mongosh browser puppeteer playwright',
    ),
  ],
  ['sql', wordSet('sql psql postgres postgresql mysql mariadb sqlite mssql duckdb db database')],
];
const LANGUAGE_ARGUMENTS = ['language', 'lang', 'languageId', 'interpreter', 'runtime'];
const LOOKS_LIKE_CODE =
  /^(#!.*(python|node|perl|ruby|php)|import [\w{*]|from [\w.]+ import |(const|let|var) \w|<\?php)|^[\w.]+\([^)]/m;

/** The languages to read a command or a script in. Its own guess comes first, unless the call names another. */
export function languagesOf(
  tool: Tool,
  name: string,
  role: 'command' | 'code',
  text: string,
  siblings: JsonObject,
): Language[] {
  // The server ignores an argument that it does not declare.
  const stated = LANGUAGE_ARGUMENTS.filter((argument) => Object.hasOwn(tool.parameters, argument)).map((argument) =>
    typeof siblings[argument] === 'string' ? siblings[argument].toLowerCase().replace(/^.*\//s, '') : '',
  );
  const declared = LANGUAGES.find(([, words]) => stated.some((word) => words.has(word)))?.[0];
  const named = LANGUAGES.find(([, words]) => isNamed(tool, words))?.[0];
  const language = declared ?? named;
  if (role === 'command' && !/script/i.test(name))
    return language && language !== 'shell' ? ['shell', language] : ['shell'];
  if (language) return [language];
  if (role === 'command') return LOOKS_LIKE_CODE.test(text) ? ['shell', 'code'] : ['shell'];
  return /[(=]/.test(text) || LOOKS_LIKE_CODE.test(text) ? ['code'] : ['code', 'shell'];
}
