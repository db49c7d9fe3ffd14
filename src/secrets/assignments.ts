import { bareSecretAt, type Setting } from './bare-values.ts';
import { blockAt, quotedAt, type Range, visitStrings } from './literals.ts';
import type { Kind } from './mask.ts';
import { STEMS, type Strength, strengthOf } from './names.ts';
import { endBeforeBreak, OPERATORS } from './shell-breaks.ts';
import { endOf, matchAt, type Reader, type Search } from './spans.ts';
import { isSecretValue } from './values.ts';

/** A secret name, and where its value starts. */
interface Assignment {
  readonly name: string;
  readonly strength: Strength;
  readonly setting: Setting;
  readonly start: number;
}

const QUOTE = String.raw`\\{0,7}["'\x60]`;
const OPERATOR = String.raw`[ \t]{0,40}(?:[:?]=|=>|[:=](?![=:]))`;
const NAME_END = String.raw`(?:${STEMS.join('|')})[\w-]{0,40}`;

/** What may stand between a name and its value. */
const SEPARATORS = [
  // `{name: "API_KEY", value: "..."}`, in JSON, YAML or XML.
  String.raw`(?<pair>,?(?:\s|\\{1,4}n){1,80}|,)(?:${QUOTE})?value(?:${QUOTE})?${OPERATOR}`,
  String.raw`\??: ?[\w&'<>[\].| ]{1,24} =(?= ?${QUOTE})`,
  String.raw`${OPERATOR}(?:\r?\n(?=[ \t]{1,40}"[^\s"]{1,256}"[^:]))?`,
  String.raw`(?<loose>,\s{0,40}(?=${QUOTE})|[ \t](?:is )?(?=\S))`,
  '>(?! )',
  '%3D',
];
const SEPARATED = new RegExp(
  String.raw`(?<nameEnd>${NAME_END})(?<quote>${QUOTE}\]?)?(?<separator>${SEPARATORS.join('|')})[ \t]{0,40}`,
  'iy',
);
const CONTAINER = new RegExp(
  String.raw`(${NAME_END})(?:${QUOTE}: ?(?=\{)|(?:${QUOTE})? ?[:=] ?(?=\[\s{0,40}${QUOTE}|[|>]))`,
  'iy',
);
/** The part of a name before its stem, without the letter of an escape such as `\n`. */
const NAME_START = /(?<=(?:\\[nrt]|^|[^\w.-])([\w.-]{0,60}?)|([\w.-]{60}))/y;
const SCHEME = /(?:(basic)|bearer|token|bot|api-?key|key|negotiate|ntlm|dpop|ssws)(?: {1,4}|$|(?=["'`]))/iy;
const COOKIES = /[\w.%-]{1,80}=(?![${<]|\[REDACTED:)[^\s"'`;\\]/y;
/** Each further cookie has a name and a value, which a command after the `;` has not. */
const NEXT_COOKIE = /; {0,4}(?:[^\s=;]{1,200}[=;]|(?:Secure|HttpOnly|Partitioned)\b)/iy;
const COOKIE_TEXT = new RegExp(String.raw`[^\r\n"'\x60\\${OPERATORS}]*`, 'y');
/** A shell runs what stands in these, even between double quotes. */
const SUBSTITUTION = /\$\([\w./~-]{1,64}[ )]|`[\w./~-]{1,64} [^`\n]{1,256}`/;
/** What follows a quote that ends a string, where one might be taken to start it. */
const CLOSING_QUOTE =
  /["'`](?: [+.%] |\+ ?[\w$.]{1,24}(?:\+["'`]| \+|[),;])|[,;)\]}]{0,4}(?:[\r\n]|$)|[,;)\]}]{1,4} )/y;
/** After the first piece of a string that code puts together, such as `"prefix-" + id`. */
const JOINED = /["'`] ?\+ ?[A-Za-z_$(]/y;

/** Two readers, so that the fields inside a list, an object or a block of YAML are still read one by one. */
export const ASSIGNMENT_READERS: readonly Reader[] = [
  { cues: STEMS, read: readAssignment },
  { cues: STEMS, read: readContainer },
];

/** Takes the whole value of a field if it is secret, or what follows a scheme such as `Bearer`. */
export function readString(search: Search, { start, end }: Range, name: string, strength: Strength): boolean {
  const { text, eager, found } = search;
  const scheme = schemeAt(text, start, name);
  const from = Math.min(end, start + (scheme?.[0].length ?? 0));
  const isCookie = /cookie/i.test(name) && endOf(COOKIES, text, from) >= 0;
  if (!isCookie && !isSecretValue(text.slice(from, end), scheme ? 'sure' : strength, eager)) return false;
  found.push({ start: from, end, kind: isCookie ? 'cookie' : kindOf(name, scheme) });
  return true;
}

function readAssignment(search: Search, index: number): number {
  const { text } = search;
  const assignment = assignmentAt(text, index);
  if (!assignment) return index;
  const { name, strength, start } = assignment;
  const cookies = cookiesAt(search, start, name);
  if (cookies && readString(search, cookies, name, strength)) return cookies.end;
  const quoted = quotedAt(text, start);
  if (quoted) {
    const isPiece = !search.eager && endOf(JOINED, text, quoted.end) >= 0;
    const value = search.eager ? beforeSubstitution(text, quoted, assignment) : quoted;
    return !isPiece && readString(search, value, name, strength) ? value.end : start;
  }
  const scheme = strength === 'possible' ? null : schemeAt(text, start, name);
  const bare = scheme
    ? bareSecretAt(search, start + scheme[0].length, 'shell', 'sure')
    : bareSecretAt(search, start, assignment.setting, strength);
  if (bare) search.found.push({ ...bare, kind: assignment.setting === 'query' ? 'url-token' : kindOf(name, scheme) });
  return bare?.end ?? start;
}

function beforeSubstitution(text: string, quoted: Range, { start, setting }: Assignment): Range {
  const mayRun = text[start] === '"' && (text[start - 1] === '=' || setting === 'shell');
  const length = mayRun ? text.slice(quoted.start, quoted.end).search(SUBSTITUTION) : -1;
  return length < 0 ? quoted : { start: quoted.start, end: quoted.start + length };
}

function assignmentAt(text: string, index: number): Assignment | undefined {
  const match = matchAt(SEPARATED, text, index);
  if (!match?.groups) return undefined;
  const { nameEnd, quote, separator = '', pair, loose } = match.groups;
  const nameStart = nameStartAt(text, index);
  const name = nameStart + nameEnd;
  const start = index + match[0].length;
  // In ODBC's strings, `PWD` is not the shell's working directory.
  const strength = name === 'PWD' && text[index - 1] === ';' && text[start] !== '/' ? 'sure' : strengthOf(name);
  if (!strength) return undefined;
  const before = text.slice(Math.max(0, index - nameStart.length - 4), index - nameStart.length);
  const isFlag = /^--?[a-z]/i.test(name) && !/^--?no-/.test(name);
  if (loose !== undefined) {
    if (text[start] === '-' || (quote === undefined && loose.startsWith(','))) return undefined;
    // Prose puts any word after `password`, and a list of names any name. A flag or a setter is followed by its value.
    const isFirm =
      isFlag || before === 'ENV ' || (/\(["']$/.test(before) && quote !== undefined && loose.startsWith(','));
    if (!isFirm && strength === 'possible') return undefined;
    return { name, strength: isFirm ? strength : 'possible', setting: isFirm ? 'shell' : 'open', start };
  }
  if (separator === '>') return before.endsWith('<') ? { name, strength, setting: 'element', start } : undefined;
  // A branch of `ready ? "password" : "text"`, or the quote that ends a prompt: `"Password: " + hint + "."`.
  if (/\? ["'`]?$/.test(before) || (!quote && pair === undefined && endOf(CLOSING_QUOTE, text, start) >= 0))
    return undefined;
  const isTight = separator === '=' && text[start - 1] === '=' && !quote;
  if (separator === '%3D' || (isTight && /[?&#]$/.test(before))) return { name, strength, setting: 'query', start };
  const isShell = isTight && (isFlag || name === name.toUpperCase() || before.endsWith(';'));
  return { name, strength, setting: isShell || pair !== undefined ? 'shell' : 'open', start };
}

function readContainer(search: Search, index: number): number {
  const { text } = search;
  const match = matchAt(CONTAINER, text, index);
  if (!match) return index;
  const name = nameStartAt(text, index) + match[1];
  const start = index + match[0].length;
  const strength = strengthOf(name);
  if (!strength || strength === 'possible') return start;
  if (text[start] !== '{' && text[start] !== '[') {
    const block = blockAt(text, start);
    if (block) readString(search, block, name, strength);
    return block?.end ?? start;
  }
  // The object under `password` may be its schema.
  const inner = text[start] === '{' && !search.eager ? 'possible' : strength;
  return visitStrings(text, start, (value) => readString(search, value, name, inner));
}

function nameStartAt(text: string, index: number): string {
  const match = matchAt(NAME_START, text, index);
  return match?.[1] ?? match?.[2] ?? '';
}

function schemeAt(text: string, start: number, name: string): RegExpExecArray | null {
  return /auth/i.test(name) ? matchAt(SCHEME, text, start) : null;
}

function cookiesAt(search: Search, start: number, name: string): Range | undefined {
  const { text } = search;
  if (!/cookie/i.test(name) || endOf(COOKIES, text, start) < 0) return undefined;
  let end = endBeforeBreak(search, COOKIE_TEXT, start);
  while (endOf(NEXT_COOKIE, text, end) >= 0) end = endBeforeBreak(search, COOKIE_TEXT, end + 1);
  return { start, end };
}

function kindOf(name: string, scheme: RegExpExecArray | null): Kind {
  if (scheme) return scheme[1] ? 'basic-auth' : 'bearer';
  return /secret.?access.?key|aws.?secret/i.test(name) ? 'aws-secret-key' : 'env-value';
}
