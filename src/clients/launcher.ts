import { existsSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Machine } from './locations.ts';
import { stablePath } from './stable-path.ts';

/** For a file that other machines share. */
export const PORTABLE_LAUNCHER = ['portcullis'];

const WINDOWS_ENDINGS = ['', '.exe', '.cmd'];

/** Full paths, because a desktop client's PATH has neither this Node.js nor us. */
export function ownLauncher(): string[] {
  // Some version managers give each shell a link that goes with it, and on Windows `execPath` is that link.
  return [process.execPath, process.argv[1] as string].map((path) => stablePath(realpathSync(path)));
}

/** Whether the plain command will still be found tomorrow, which it will not where `npx` put it on PATH for one run. */
export function isInstalled(machine: Machine): boolean {
  const folders = (machine.environment.PATH ?? '').split(delimiter);
  const PATH = folders.filter((folder) => !/node_modules[\\/]\.bin/.test(folder)).join(delimiter);
  return missingProgram(PORTABLE_LAUNCHER, { ...machine, environment: { PATH } }) === undefined;
}

/** The first word of a launcher that names no program. One with a variable in it is taken on trust. */
export function missingProgram(launcher: readonly string[], { environment }: Machine): string | undefined {
  const folders = (environment.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? WINDOWS_ENDINGS : [''];
  const exists = (path: string): boolean => endings.some((ending) => existsSync(path + ending));
  return launcher.find((word, index) => {
    if (word === '/c' || word.includes('{')) return false;
    if (isAbsolute(word)) return !exists(word);
    return index === 0 && !/[\\/]/.test(word) && !folders.some((folder) => exists(join(folder, word)));
  });
}
