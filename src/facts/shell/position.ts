import type { Scope } from './scope.ts';
import { ANYTHING, split, type Value, withText } from './value.ts';

/** Where in a script the reading stands. */
export interface Position {
  readonly source: string;
  readonly scope: Scope;
  readonly input: Value;
  /** In a pipeline or in the background, where a function that calls itself multiplies. */
  readonly isForked: boolean;
  /** Where the pipeline starts that feeds the command, which is part of the evidence against it. */
  readonly pipelineStart?: number;
}

/** A loop over what it reads is followed for this many lines. The rest are read in one more round, as unknown. */
const MAX_LINES_FOLLOWED = 32;

export function forked(at: Position, input: Value, pipelineStart?: number): Position {
  return { source: at.source, scope: at.scope.child(), input, isForked: true, pipelineStart };
}

/** The input of each round of a `while` loop. */
export function roundsOf(input: Value): Value[] {
  const lines = split(input, /\n/);
  if (lines.length < 2) return [input];
  const followed = lines.slice(0, MAX_LINES_FOLLOWED);
  return lines.length > MAX_LINES_FOLLOWED ? [...followed, withText(input, ANYTHING.text)] : followed;
}
