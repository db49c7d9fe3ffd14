import { isDeepStrictEqual } from 'node:util';
import { made } from '../../shared/maps.ts';
import { nextStep } from './next-step.ts';
import { applySplices, outerEnd, type Splice } from './splices.ts';
import { type Child, childAt, type Document, type Key, type Syntax, valueAt } from './tree.ts';

/** A part of a document as it was written, and as it is now. */
export interface Passage {
  readonly before: string;
  readonly after: string;
  /** How much of `after` stands before its first key, such as the comment of a key that went. */
  readonly lead: number;
}

export interface Target {
  readonly keys: readonly Key[];
  readonly wanted: unknown;
  /** An earlier rewrite to take back letter for letter, if its text still stands. */
  readonly undo?: Passage | undefined;
}

export interface Rewritten {
  readonly text: string;
  /** One for each target. */
  readonly passages: readonly Passage[];
}

/** Every target takes a step in each round, so the number of parses does not grow with the number of targets. */
const MAX_ROUNDS = 32;

/**
 * Gives each target its value with the least change to the text. The result is parsed and must mean exactly what was
 * asked for, with all else as it was; otherwise there is none.
 */
export function rewrite(syntax: Syntax, document: Document, targets: readonly Target[]): Rewritten | undefined {
  const undoes = targets.some((target) => target.undo);
  return (undoes ? attempt(syntax, document, targets, true) : undefined) ?? attempt(syntax, document, targets, false);
}

function attempt(syntax: Syntax, first: Document, targets: readonly Target[], undoes: boolean): Rewritten | undefined {
  const growth = targets.map(() => 0);
  let document = first;
  try {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const steps = targets.map((target) => stepFor(syntax, document, target, undoes && round === 0));
      if (steps.every((splices) => splices.length === 0)) break;
      steps.forEach((splices, index) => {
        for (const { start, end, text } of splices) growth[index] = (growth[index] ?? 0) + text.length - (end - start);
      });
      document = syntax.parse(applySplices(document.text, steps.flat()));
    }
  } catch {
    // Entries that are interleaved or share text can give edits that collide, or that do not parse.
    return undefined;
  }
  if (!isDeepStrictEqual(document.value, expected(first.value, targets, 0))) return undefined;
  return { text: document.text, passages: passagesOf(first, document, targets, growth) };
}

function passagesOf(first: Document, last: Document, targets: readonly Target[], growth: readonly number[]): Passage[] {
  const places = targets.map(({ keys }, index) => ({ keys, index, old: childAt(first.root, keys) as Child }));
  const passages: Passage[] = [];
  let shift = 0;
  for (const { keys, index, old } of places.sort((left, right) => left.old.start - right.old.start)) {
    const before = first.text.slice(old.start, outerEnd(first.text, old));
    const start = old.start + shift;
    shift += growth[index] ?? 0;
    const after = last.text.slice(start, old.start + before.length + shift);
    passages[index] = { before, after, lead: (childAt(last.root, keys) as Child).start - start };
  }
  return passages;
}

function stepFor(syntax: Syntax, { text, root, value }: Document, target: Target, undoes: boolean): Splice[] {
  const { keys, wanted, undo } = target;
  const child = childAt(root, keys);
  if (!child) return [];
  const start = child.start - (undo?.lead ?? 0);
  if (undoes && undo && text.startsWith(undo.after, start))
    return [{ start, end: start + undo.after.length, text: undo.before }];
  return nextStep({ text, syntax }, child.node, valueAt(value, keys), wanted);
}

/** Copies along the targets' paths only, so that a value which YAML shares between two places changes in one. */
function expected(value: unknown, targets: readonly Target[], depth: number): unknown {
  const reached = targets.find(({ keys }) => keys.length === depth);
  if (reached || targets.length === 0) return reached ? reached.wanted : value;
  const groups = new Map<string, Target[]>();
  for (const target of targets) made(groups, String(target.keys[depth]), () => []).push(target);
  const members = Object.entries(value as object).map(([key, member]) => [
    key,
    expected(member, groups.get(key) ?? [], depth + 1),
  ]);
  return Array.isArray(value) ? members.map(([, member]) => member) : Object.fromEntries(members);
}
