import type { Engine } from '../../engine/engine.ts';
import { quoted } from '../../facts/command-lines.ts';
import { isWithin } from '../../facts/locations.ts';
import type { CommandFact } from '../../facts/types.ts';
import type { Reading } from '../../policy/subject.ts';
import type { Job } from '../../sandbox/types.ts';
import { at } from '../../shared/json.ts';
import type { HeldCall } from './hold.ts';

/** What the sandbox is to run for a call, and where. */
export function jobOf(engine: Engine, { call }: HeldCall, { facts, surroundings }: Reading): Job {
  const { line = '', directory = '' } = runnableOf(facts.commands) ?? {};
  const { roots, bases } = surroundings;
  const inside = roots.find((root) => isWithin(directory, root));
  return {
    command: typeof line === 'string' ? withPipedInput(line, call.arguments) : line.map(quoted).join(' '),
    project: inside ?? roots[0],
    workingDirectory: inside !== undefined || directory !== bases[0] ? directory || undefined : undefined,
    isSecret: (path) => engine.isSecretPath(path),
  };
}

/** The first command, in the fullest of the ways to read it. Those come after it, and start as it does. */
function runnableOf(commands: readonly CommandFact[]): CommandFact['runnable'] {
  const runnables = commands.flatMap(({ runnable }) => runnable ?? []);
  const first = runnables[0]?.line ?? '';
  const start = typeof first === 'string' ? first : quoted(first[0] ?? '');
  return runnables.findLast(({ line }) => typeof line === 'string' && line.startsWith(start)) ?? runnables[0];
}

/** The facts spell a call's standard input as a here-string, which `sh` does not have. */
function withPipedInput(line: string, given: unknown): string {
  const input = at(given, 'stdin') ?? at(given, 'input');
  if (typeof input !== 'string') return line;
  const hereString = ` <<< ${quoted(input)}`;
  if (!line.endsWith(hereString)) return line;
  return `printf %s '${input.replaceAll("'", "'\\''")}' | {\n${line.slice(0, -hereString.length)}\n}`;
}
