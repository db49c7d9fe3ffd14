// What the other fields of an object say about one of them, and the other words of a command line about one word.
import type { JsonObject } from '../shared/json.ts';
import { secretsOf } from './command-lines.ts';
import { knownProgram } from './commands.ts';
import { PAIR_NAMES, PAIR_VALUES, type Place, placeUnder } from './fields.ts';
import { isSecretLabel } from './labels.ts';
import type { Range } from './literals.ts';
import { isSecretName } from './names.ts';
import { type Command, readScript, type Word } from './shell-words.ts';
import { looksLikePassword } from './values.ts';

const MOST_WORDS = 64;
const MOST_FIELDS = 32;
const LONGEST_COMMAND = 4096;
const LONGEST_TYPED = 256;

const BOUND = /^(?:params|parameters|bindings|values|args)$/;
const TYPED = /^(?:text|keys|text_?to_?type|input_?text)$|value$/i;
/** Beside `text`, a `value` is what Selenium finds the field by. */
const LABELS = /^(?:element|target|field|u?id|ref|value|placeholder|xpath|css)$|(?:selector|locator|label|name|key)$/i;
/** A browser's tools number the fields of a page, and a number does not say what its field is for. */
const NUMBERED = /^(?:(?:uid|ref|index|element_?(?:id|index|ref))=[a-z@_]{0,4}\d[\de_-]{0,12}|action=type)$/i;
/** A field that marks the value beside it as secret, written as `name=value`. */
const MARKS =
  /^(?:\w{0,12}type=(?:password|secret\w{0,8}|secure_?string|encrypted|sensitive)|(?:is_?)?(?:secret|sensitive|masked|secured?)=true|secret_?(?:name|id)=.*)$/i;

/** A field's place comes from its name, and from its neighbours: the name of a pair, the command beside `args`. */
export function placeOf(object: JsonObject, keys: readonly string[], key: string, outer: Place): Place {
  const place = placeUnder(key, outer);
  const { command, [key]: value } = object;
  if (Array.isArray(value) && typeof command === 'string') return { ...place, program: knownProgram(command), command };
  if (Array.isArray(value) && BOUND.test(key) && bindsSecret(object)) return { name: key, strength: 'likely' };
  if (object.kind === 'Secret' && (key === 'data' || key === 'stringData')) return { name: key, strength: 'sure' };
  if (typeof value === 'string' && (key === 'stdin' || key === 'input'))
    return { ...place, parts: inStdin(object, value) };
  const names = PAIR_VALUES.has(key) ? PAIR_NAMES.map((field) => object[field]).filter(isString) : [];
  const paired = names.reduce((inner, name) => placeUnder(name, inner), place);
  if (paired.strength === 'sure' || keys.length > MOST_FIELDS || !TYPED.test(key)) return paired;
  const isTyped = typeof value === 'number' || (isString(value) && value.length <= LONGEST_TYPED && !/\n./.test(value));
  const others = keys.filter((field) => field !== key && typeof object[field] !== 'object');
  const says = (pattern: RegExp, field: string): boolean => pattern.test(`${field}=${object[field]}`);
  const labels = others
    .filter((field) => LABELS.test(field) && !says(NUMBERED, field))
    .map((field) => object[field])
    .filter(isString);
  const isBlind = labels.length === 0 && others.some((field) => says(NUMBERED, field));
  const isSecret =
    others.some((field) => says(MARKS, field)) ||
    (isTyped && (isBlind ? looksLikePassword(String(value)) : labels.some(isSecretLabel)));
  return isSecret ? { name: key, strength: 'sure' } : paired;
}

/** The secret stretches of each item, where a list is a command line or the arguments of `command`. */
export function inArguments(items: readonly unknown[], command: string | undefined): (readonly Range[])[] {
  const words = wordsIn(items);
  if (words.length === 0) return [];
  const parts = secretsOf({ words: [...wordsIn([command]), ...words], input: [], upstream: [] });
  return parts.length === 0 ? [] : words.map((word) => parts.filter((part) => part.word === word));
}

/** Whether a statement compares or writes a secret column. Which of its parameters goes there is not worked out. */
function bindsSecret({ sql, query, statement }: JsonObject): boolean {
  const text = [sql, query, statement].find(isString)?.slice(0, LONGEST_COMMAND) ?? '';
  const columns = /^\s*insert\b/i.test(text) ? /\b\w+/g : /\b\w+(?=\W? ?=)/g;
  return text.match(columns)?.some(isSecretName) ?? false;
}

function inStdin({ command, args }: JsonObject, text: string): Range[] {
  const line = isString(command) ? readScript(command.slice(0, LONGEST_COMMAND)).commands : [];
  const commands: Pick<Command, 'words'>[] = Array.isArray(command) ? [{ words: wordsIn(command) }] : line;
  const input = wordsIn([text]);
  const more = Array.isArray(args) ? wordsIn(args) : [];
  return commands
    .slice(0, MOST_FIELDS)
    .flatMap(({ words }) => secretsOf({ words: [...words, ...more], input, upstream: [] }))
    .filter(({ word }) => word === input[0]);
}

function wordsIn(items: readonly unknown[]): Word[] {
  const first = items.slice(0, MOST_WORDS);
  return isString(first[0])
    ? first.map((item) => ({ text: isString(item) ? item.slice(0, 2 ** 17) : '', offsets: [] }))
    : [];
}

function isString(value: unknown): value is string {
  return typeof value === 'string';
}
