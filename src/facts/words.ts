import { type WordSet, wordSet } from '../shared/words.ts';

/** For each word of a name, its choices. */
interface Shape {
  readonly slots: readonly (readonly string[])[];
  readonly openAt: 'start' | 'end' | undefined;
}

const lists = new Map<string, WordSet>();
const shapeLists = new Map<string, readonly Shape[]>();

/** For a list that is too short to need a name, or that is a cell of a table. The list is ours, never a call's. */
export function isOneOf(word: unknown, list: string): boolean {
  return (lists.get(list) ?? kept(lists, list, wordSet(list))).has(word);
}

/** Finds a word's value, in rows of which each gives one value to a list of words. */
export function byWord<Value>(rows: Iterable<readonly [string, Value]>): (word: string) => Value | undefined {
  const values = new Map<string, Value>();
  for (const [words, value] of rows) for (const word of wordSet(words)) values.set(word, value);
  return (word) => values.get(word);
}

/** Finds a word's kind, in a table that lists the words of each. */
export function byKind<Kind extends string>(table: Readonly<Record<Kind, string>>): (word: string) => Kind | undefined {
  return byWord(Object.entries<string>(table).map(([kind, words]) => [words, kind as Kind]));
}

/**
 * Whether the words of a name fit one of the shapes that commas divide. In `old|new name, ... path`, `|` offers a choice
 * for one word, and `...` at the start or at the end stands for any words, or none.
 */
export function fitsName(words: readonly string[], shapes: string): boolean {
  if (!shapes.includes(words[0] ?? '') && !shapes.includes(words.at(-1) ?? '')) return false;
  const parsed = shapeLists.get(shapes) ?? kept(shapeLists, shapes, shapes.split(',').map(shapeOf));
  return parsed.some(({ slots, openAt }) => {
    if (openAt ? words.length < slots.length : words.length !== slots.length) return false;
    const start = openAt === 'start' ? words.length - slots.length : 0;
    return slots.every((choices, index) => choices.includes(words[start + index] as string));
  });
}

function shapeOf(text: string): Shape {
  const parts = text.trim().split(' ');
  const slots = parts.filter((part) => part !== '...').map((part) => part.split('|'));
  return { slots, openAt: parts[0] === '...' ? 'start' : parts.at(-1) === '...' ? 'end' : undefined };
}

function kept<Value>(memory: Map<string, Value>, key: string, value: Value): Value {
  memory.set(key, value);
  return value;
}
