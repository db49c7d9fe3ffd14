import type { core } from 'zod';
import { policyJsonSchema } from '../../src/policy/schema.ts';
import { code, codes, table } from './markdown.ts';

type Schema = core.JSONSchema.JSONSchema;

export interface Key {
  /** `*` is a name that the user chooses, and `[]` an item of a list. */
  readonly path: string;
  readonly type: string;
  readonly meaning: string;
  readonly fallback: string;
}

/** Their keys have a table of their own, or are those of another. */
const CLOSED = /^(guards|roles|profiles|policies|exceptions)$|\.(rules|when|ask)$/;
/** Sets of words that the page explains, each known by one of its members. */
const WORDS: Readonly<Record<string, string>> = { approve_high: 'action', exec: 'category', recipient: 'role' };
const TYPES: Readonly<Record<string, string>> = { string: 'text', integer: 'number', object: 'map', uri: 'URL' };

export const KEYS = keysIn(policyJsonSchema() as Schema, '');

/** The keys below `prefix`, or else those at the top. */
export function keys(prefix = ''): string {
  const below = KEYS.filter(({ path }) => path.startsWith(prefix));
  const closed = below.flatMap(({ path }) => (CLOSED.test(path) ? [`${path}.`, `${path}[]`] : []));
  const rows = below
    .filter(({ path }) => !isHeading(path) && !closed.some((start) => path.startsWith(start)))
    .map(({ path, type, fallback, meaning }) => [code(path.slice(prefix.length)), type, fallback, meaning]);
  if (rows.length === 0) throw new Error(`a policy has no keys below "${prefix}".`);
  return table(['key', 'type', 'default', 'meaning'], rows);
}

/** Such as `audit`, which needs no row beside those of `audit.fsync` and its like. */
function isHeading(path: string): boolean {
  return !CLOSED.test(path) && KEYS.some((key) => key.path.startsWith(`${path}.`) && key.path[path.length + 1] !== '*');
}

function keysIn(schema: Schema, path: string): Key[] {
  return formsOf(schema).flatMap(({ properties = {}, required = [], items, additionalProperties }) => [
    ...Object.entries(properties as Record<string, Schema>).flatMap(([name, inner]) => {
      const [meaning = '', fallback = ''] = (inner.description ?? '').split(/ Default: (.*)\.$/);
      const key = { path: path ? `${path}.${name}` : name, type: typeOf(inner), meaning };
      return [{ ...key, fallback: required.includes(name) ? 'required' : fallback }, ...keysIn(inner, key.path)];
    }),
    ...(items ? keysIn(items as Schema, `${path}[]`) : []),
    ...(additionalProperties ? keysIn(additionalProperties as Schema, `${path}.*`) : []),
  ]);
}

function formsOf(schema: Schema): Schema[] {
  return schema.anyOf?.flatMap(formsOf) ?? (schema.type === 'null' || schema.maxItems === 0 ? [] : [schema]);
}

function typeOf(schema: Schema): string {
  const types = formsOf(schema).map(nameOf);
  if (types.includes('boolean')) return 'true or false';
  // Where a list may be a single item, the page says so once.
  return types.filter((type) => !types.includes(`list of ${type}`)).join(', or ');
}

function nameOf({ title, enum: words, format, type, items }: Schema): string {
  if (words) return words.map((word) => WORDS[String(word)]).find(Boolean) ?? codes([...new Set(words.map(String))]);
  if (items) return `list of ${typeOf(items as Schema)}`;
  const [name = 'anything'] = [format ?? type].flat();
  return title ?? TYPES[name] ?? name;
}
