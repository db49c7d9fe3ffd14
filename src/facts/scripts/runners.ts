import { byWord } from '../words.ts';
import { runJust } from './just.ts';
import { runMake } from './make.ts';
import { runEverywhere, runListed, runPackageManager, runShortcut } from './packages.ts';
import type { Runner } from './runner.ts';
import { runByPath, runInPlace, runWithShell } from './shell-files.ts';

const runnerNamed = byWord<Runner>([
  ['npm pnpm yarn bun node deno composer', runPackageManager],
  ['npm-run-all npm-run-all2 run-s run-p', runListed],
  ['turbo lerna', runEverywhere],
  ['make gmake', runMake],
  ['just', runJust],
  ['sh bash zsh dash ksh ash', runWithShell],
  ['source .', runInPlace],
]);

/** How to find the scripts that a program runs, and the name by which it is known. */
export function runnerOf(program: string): readonly [name: string, runner: Runner] | undefined {
  if (program.includes(':') && /^(npm|pnpm|yarn|bun):/.test(program)) return [program, runShortcut];
  const name = program.replace(/^(.*\/\.?bin\/)?(\w[\w-]*)(\.cmd|\.exe|@[\w.]+)?$/, '$2');
  const runner = runnerNamed(name);
  if (runner) return [name, runner];
  return program.includes('/') ? [program, runByPath] : undefined;
}
