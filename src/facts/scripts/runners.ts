import { once } from '../../shared/once.ts';
import { runJust } from './just.ts';
import { runMake } from './make.ts';
import { runEverywhere, runListed, runPackageManager, runShortcut } from './packages.ts';
import type { Runner } from './runner.ts';
import { runByPath, runInPlace, runWithShell } from './shell-files.ts';

const runners = once(() => {
  const table: Readonly<Record<string, Runner>> = {
    'npm pnpm yarn bun node deno composer': runPackageManager,
    'npm-run-all npm-run-all2 run-s run-p': runListed,
    'turbo lerna': runEverywhere,
    'make gmake': runMake,
    just: runJust,
    'sh bash zsh dash ksh ash': runWithShell,
    'source .': runInPlace,
  };
  return new Map(Object.entries(table).flatMap(([names, runner]) => names.split(' ').map((name) => [name, runner])));
});

/** How to find the scripts that a program runs, and the name by which it is known. */
export function runnerOf(program: string): readonly [name: string, runner: Runner] | undefined {
  if (/^(npm|pnpm|yarn|bun):/.test(program)) return [program, runShortcut];
  const name = program.replace(/^(.*\/\.?bin\/)?(\w[\w-]*)(\.cmd|\.exe|@[\w.]+)?$/, '$2');
  const runner = runners().get(name);
  if (runner) return [name, runner];
  return program.includes('/') ? [program, runByPath] : undefined;
}
