import type { JsonObject } from '../shared/json.ts';
import { wordSet } from '../shared/words.ts';
import type { Profile } from './profile.ts';
import { runsInContainer, subcommandOf, wordsOfArguments } from './program-tools.ts';

/** A line for a shell, or a program and its arguments. */
export type CommandLine = string | readonly string[];

/** The arguments of one object that together say what to run. */
interface CommandParts {
  readonly name: string;
  readonly command: CommandLine | undefined;
  readonly args: CommandLine | undefined;
  readonly siblings: JsonObject;
}

const OPERATORS = wordSet('| || && ; & > >> <');

/** Every command line that a server may make of these arguments. */
export function commandLinesOf(profile: Profile, parts: CommandParts): CommandLine[] {
  const { name, command, args, siblings } = parts;
  const head = withProgram(profile, parts);
  if (head === undefined) return [];
  if (typeof head !== 'string' && head === command && isListOfLines(name, head)) {
    // One server runs them in one shell, so that `cd` carries over, and the next starts a shell for each.
    return head.length > 1 ? [...head, head.join('\n')] : [...head];
  }
  const line = join(head, args ?? []);
  const lines = [line];
  // A lone `|` among the words only makes sense to a server that joins them for a shell.
  if (typeof line !== 'string' && OPERATORS.hasAny(line)) {
    lines.push(line.map((word) => (OPERATORS.has(word) ? word : quoted(word))).join(' '));
  }
  const input = siblings.stdin ?? siblings.input;
  if (typeof input === 'string' && input !== '' && input !== command)
    lines.push(`${asText(line)} <<< ${quoted(input)}`);
  return lines;
}

/** The line that a tool such as `git_push` stands for. */
export function impliedCommandLine({ tool, program }: Profile, given: JsonObject): string[] | undefined {
  if (program === undefined || tool.looks) return undefined;
  return [program, ...subcommandOf(tool), ...wordsOfArguments(tool, given)];
}

function withProgram(
  { tool, program, runs }: Profile,
  { command, args, siblings }: CommandParts,
): CommandLine | undefined {
  const line = command ?? args ?? [];
  const [first] = typeof line === 'string' ? line.trim().split(/\s/, 1) : line;
  if (program === undefined || first === program || (command !== undefined && runsInContainer(tool))) {
    return command ?? ((runs || program !== undefined) && args !== undefined ? [] : undefined);
  }
  const start = [program, ...subcommandOf(tool)];
  const middle = typeof command === 'string' && !/\s/.test(command) ? [command] : (command ?? []);
  return join(join(start, middle), wordsOfArguments(tool, siblings));
}

function isListOfLines(name: string, items: readonly string[]): boolean {
  return /\s/.test(items[0] ?? '') || (/(s|script)$/i.test(name) && !items.some((item) => item.startsWith('-')));
}

function join(left: CommandLine, right: CommandLine): CommandLine {
  if (right.length === 0) return left;
  const start = typeof left === 'string' && /^[\w./-]+$/.test(left) ? [left] : left;
  if (typeof start !== 'string' && typeof right !== 'string') return [...start, ...right];
  return `${asText(start)} ${asText(right)}`.trim();
}

function asText(line: CommandLine): string {
  return typeof line === 'string' ? line : line.map(quoted).join(' ');
}

/** `~` and wildcards stay live, as they do where a server joins the words for a shell. */
export function quoted(word: string): string {
  return /^[\w@%+=:,./~*?-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
