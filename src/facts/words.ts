import { type WordSet, wordSet } from '../shared/words.ts';

const lists = new Map<string, WordSet>();

/** For a list that is too short to need a name, or that is a cell of a table. The list is ours, never a call's. */
export function isOneOf(word: unknown, list: string): boolean {
  const words = lists.get(list) ?? wordSet(list);
  lists.set(list, words);
  return words.has(word);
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
  return shapes.split(',').some((shape) => {
    const parts = shape.trim().split(' ');
    const slots = parts.filter((part) => part !== '...');
    const start = parts[0] === '...' ? words.length - slots.length : 0;
    const isLongEnough = slots.length < parts.length || words.length === slots.length;
    return isLongEnough && slots.every((slot, index) => slot.split('|').includes(words[start + index] ?? ''));
  });
}
