// The small kinds of value that a policy is made of, each with an error that says what was expected.
import * as z from 'zod';
import { parseDuration, parseSize } from '../shared/quantities.ts';
import { ACTIONS, type Action, MODE_ALIASES, MODES } from '../shared/types.ts';
import { describeUnknown } from '../shared/words.ts';

const ACTION_ALIASES: Readonly<Record<string, Action>> = { watch: 'audit', log: 'audit', ask: 'approve' };

/** An object in which a misspelt key is an error, because a rule that is silently ignored protects nothing. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? describeUnknown('key', issue.keys[0], Object.keys(shape)) : undefined,
  });
}

/** A heading with nothing under it, as when all its lines are commented out, counts as left out. */
export function optional<Schema extends z.ZodType>(schema: Schema) {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

export function oneOf<Word extends string>(
  kind: string,
  words: readonly Word[],
  aliases: Readonly<Record<string, Word>> = {},
) {
  const known = [...words, ...Object.keys(aliases)];
  const exact = z
    .enum(known, { error: (issue) => describeUnknown(kind, issue.input, known) })
    .transform((word) => aliases[word] ?? (word as Word));
  return respelled(exact, (text) => known.find((word) => word === text.toLowerCase()));
}

/** Reads text that can mean only one thing as that thing. The JSON Schema shows editors the plain spelling alone. */
function respelled<Schema extends z.ZodType>(schema: Schema, respell: (text: string) => unknown) {
  return z.preprocess((value) => (typeof value === 'string' ? (respell(value.trim()) ?? value) : value), schema);
}

/** A number, in quotes or not. */
export function numeric<Schema extends z.ZodType>(schema: Schema) {
  // In 1.000 the point may part thousands.
  return respelled(schema, (text) => (/^[+-]?\d+(\.00?)?$/.test(text) ? Number(text) : undefined));
}

export const action = oneOf('action', ACTIONS, ACTION_ALIASES);
export const mode = oneOf('mode', MODES, MODE_ALIASES);
export const text = z.string().min(1, 'expected some text');

const YES = ['yes', 'Yes', 'YES', 'on', 'On', 'ON'];
const NO = ['no', 'No', 'NO', 'off', 'Off', 'OFF'];
const FLAGS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/** YAML 1.1, which the other tools read, also spells these as yes and no. */
export const flag = respelled(
  z.union([z.boolean(), z.enum([...YES, ...NO], 'expected true or false').transform((word) => YES.includes(word))]),
  (text) => FLAGS.get(text.toLowerCase()),
);

export function oneOrMore<Schema extends z.ZodType>(schema: Schema) {
  const list = z.array(schema).min(1, 'an empty list could mean all or none. List something, or remove the key');
  return z.union([list, schema.transform((value) => [value])]);
}

function parsedBy(title: string, parse: (value: string) => number | undefined, example: string) {
  const expected = `expected ${example}`;
  return z
    .string(expected)
    .meta({ title })
    .transform((value, context) => {
      const parsed = parse(value.trim());
      if (parsed === undefined || !(parsed > 0)) context.addIssue(`${expected}, not "${value}"`);
      return parsed ?? 0;
    });
}

/** A capital M could be months. */
export const duration = parsedBy(
  'duration',
  (value) =>
    parseDuration(
      value.replace(/(?<=\d) (?=[a-z])|(?<=[a-z]) (?=\d)/gi, '').replace(/MS|[SHD]/g, (unit) => unit.toLowerCase()),
    ),
  'a duration such as 30s, 1h or 90d',
);
export const size = parsedBy('size', parseSize, 'a size such as 64MiB or 1GB');
export const moment = parsedBy(
  'date',
  (value) =>
    /^\d{4}-\d\d-\d\d($|[T ].*(Z|[+-]\d\d:\d\d)$)/.test(value) && isRealDay(value) ? Date.parse(value) : undefined,
  'a date such as 2027-01-31, or a time with its zone such as 2027-01-31T18:00:00Z',
);
export const webAddress = z.url({ protocol: /^https?$/, error: 'expected an http or https URL' });

/** `Date` takes the 31st of February for a day in March. */
function isRealDay(moment: string): boolean {
  const day = moment.slice(0, 10);
  return new Date(day).toJSON()?.startsWith(day) ?? false;
}
