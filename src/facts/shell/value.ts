import type { PathFact } from '../types.ts';

/** Stands in a text for a part that only running the command would tell. It survives quoting and parsing. */
export const UNKNOWN = '\uE000';

/** Where a value came from, as bits. Whatever is made from a value keeps them. */
export const Mark = {
  downloaded: 1,
  decoded: 2,
  environment: 4,
  /** Read from an open connection. */
  socket: 8,
  /** What a shell prints while it takes commands from elsewhere. */
  session: 16,
  /** One variable whose name says that it is secret. */
  credential: 32,
  /** File names, with wildcards still to be matched. */
  pattern: 64,
  /** File names that stand for everything found below them. */
  tree: 128,
} as const;

const NAME_MARKS = Mark.pattern | Mark.tree;
/** Every file has been reported as read by then. The limit only keeps long pipelines linear. */
const MAX_FILES_FOLLOWED = 16;

/** A word, a variable, or what flows through a pipe or into a file. */
export interface Value {
  readonly text: string;
  readonly marks: number;
  /** The files whose contents it holds. */
  readonly files: readonly PathFact[];
  /** The word that it came from, where expansion changed it. */
  readonly written?: string;
  /** A shell hands it to the program just so: no `~`, variable or escape in it is left to expand. A changed copy is not. */
  readonly isExact?: boolean;
}

const NO_FILES: readonly PathFact[] = [];
export const EMPTY: Value = literal('');
export const ANYTHING: Value = literal(UNKNOWN);
export const FROM_SOCKET: Value = literal(UNKNOWN, Mark.socket);

export function literal(text: string, marks = 0): Value {
  return { text, marks, files: NO_FILES };
}

/** A finished word. A `~` at its start is left for whoever takes it as a path, unless it is known to be quoted. */
export function asWord(value: Value, isQuoted: boolean): Value {
  const { text, marks, files } = value;
  return { text, marks, files, isExact: isQuoted || !text.startsWith('~') };
}

export function isKnown(value: Value): boolean {
  return !value.text.includes(UNKNOWN);
}

export function withText(value: Value, text: string): Value {
  return { text, marks: value.marks, files: value.files };
}

export function withMarks(value: Value, marks: number): Value {
  return { text: value.text, marks: value.marks | marks, files: value.files };
}

export function concatenate(left: Value, right: Value, separator = ''): Value {
  const keepsLeft = right.files.length === 0 || left.files === right.files || left.files.length >= MAX_FILES_FOLLOWED;
  const files = keepsLeft ? left.files : left.files.length === 0 ? right.files : [...left.files, ...right.files];
  return { text: left.text + separator + right.text, marks: left.marks | right.marks, files };
}

export function join(values: readonly Value[], separator = ' '): Value {
  return values.length === 0 ? EMPTY : values.reduce((left, right) => concatenate(left, right, separator));
}

/** What some program makes of a value: its text is lost, its origins are not. */
export function derived(value: Value): Value {
  return { text: UNKNOWN, marks: value.marks & ~NAME_MARKS, files: value.files };
}

export function split(value: Value, separator: RegExp): Value[] {
  return value.text
    .split(separator)
    .filter((piece) => piece !== '')
    .map((piece) => withText(value, piece));
}

export function textsOf(values: readonly Value[]): string[] {
  return values.map((value) => value.text);
}
