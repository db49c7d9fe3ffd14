import { at, isObject, type JsonObject } from '../shared/json.ts';
import { folded, type WordSet, wordSet, wordsOf } from '../shared/words.ts';
import type { ToolHints } from './types.ts';

/** All that is known about a tool before its arguments are read. */
export interface Tool {
  readonly name: string;
  readonly words: readonly string[];
  /** Its name says that it only looks. */
  readonly looks: boolean;
  readonly description: unknown;
  readonly schema: unknown;
  readonly annotations: unknown;
  /** The schema's top-level arguments; where it has none, the names of the call's. */
  readonly parameters: JsonObject;
  readonly hints: ToolHints;
}

export const LOOKING_VERBS = wordSet(`
  read get list ls search find view show describe stat inspect lookup cat grep glob tree info status count explain
  preview check diff logs log head tail`);
const ACTING_VERBS = wordSet(`
  write create edit save append insert add put set upload move copy rename replace update patch modify delete remove
  destroy drop purge kill wipe truncate reset clear run exec execute start stop send post`);
const FINAL_ACTIONS = wordSet('delete remove destroy purge wipe replace');
const CONJUNCTIONS = wordSet('and or then');
const MAX_REMEMBERED = 1024;
const MAX_KEY_LENGTH = 512;

const foldedNames = new WeakMap<object, ReadonlyMap<string, string>>();
const described = new Map<string, Tool>();

/** The same tool gives the same object, so that what follows from it is worked out once. */
export function describeTool(name: string, definition: unknown, callArguments: unknown, hints: ToolHints): Tool {
  const schema = at(definition, 'inputSchema');
  const annotations = at(definition, 'annotations');
  const description = at(definition, 'description');
  const declared = at(schema, 'properties');
  const isDeclared = isObject(declared) && Object.keys(declared).length > 0;
  const names = !isDeclared && isObject(callArguments) ? Object.keys(callArguments) : [];
  const key = JSON.stringify([name, names, hints]);
  const known = described.get(key);
  if (known && known.schema === schema && known.annotations === annotations && known.description === description)
    return known;
  const words = wordsOf(name);
  const parameters = isDeclared ? declared : Object.fromEntries(names.map((argument) => [argument, undefined]));
  return remember(described, key, {
    name,
    words,
    looks: onlyLooks(words),
    description,
    schema,
    annotations,
    parameters,
    hints,
  });
}

/** The name under which a schema declares an argument. A server in Go takes `commanD` for `command`. */
export function declaredAs(name: string, properties: unknown): string {
  if (!isObject(properties) || Object.hasOwn(properties, name)) return name;
  const names = foldedNames.get(properties) ?? new Map(Object.keys(properties).map((key) => [folded(key), key]));
  foldedNames.set(properties, names);
  return names.get(folded(name)) ?? name;
}

export function isNamed(tool: Tool, words: WordSet): boolean {
  return words.hasAny(tool.words);
}

/** A model chooses the keys, so neither their number nor their length may grow without bound. */
export function remember<Value>(memory: Map<string, Value>, key: string, value: Value): Value {
  if (memory.size >= MAX_REMEMBERED) memory.clear();
  if (key.length <= MAX_KEY_LENGTH) memory.set(key, value);
  return value;
}

/** The first verb decides: `get_workflow_run` runs nothing, but `get_and_delete` deletes. */
function onlyLooks(words: readonly string[]): boolean {
  const verb = words.find((word) => LOOKING_VERBS.has(word) || ACTING_VERBS.has(word));
  const endsInAction = FINAL_ACTIONS.has(words.at(-1));
  return LOOKING_VERBS.has(verb) && !endsInAction && !CONJUNCTIONS.hasAny(words);
}
