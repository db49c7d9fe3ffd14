// Which programs take their commands from the project's files. Every command is asked about, so this loads no reader.
import { byKind } from '../words.ts';

const PROGRAMS = {
  packages: 'npm pnpm yarn bun node deno composer',
  listed: 'npm-run-all npm-run-all2 run-s run-p',
  everywhere: 'turbo lerna',
  make: 'make gmake',
  just: 'just',
  shell: 'sh bash zsh dash ksh ash',
  source: 'source .',
};
const kindOf = byKind(PROGRAMS);

export type RunnerKind = keyof typeof PROGRAMS | 'shortcut' | 'path';

/** How to find the scripts that a program runs, and the name by which it is known. */
export function runnerOf(program: string): readonly [name: string, kind: RunnerKind] | undefined {
  if (program.includes(':') && /^(npm|pnpm|yarn|bun):/.test(program)) return [program, 'shortcut'];
  const name = program.replace(/^(.*\/\.?bin\/)?(\w[\w-]*)(\.cmd|\.exe|@[\w.]+)?$/, '$2');
  const kind = kindOf(name);
  if (kind) return [name, kind];
  return program.includes('/') ? [program, 'path'] : undefined;
}
