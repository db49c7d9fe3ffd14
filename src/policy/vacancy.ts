import { existsSync, lstatSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { UserError } from '../shared/errors.ts';
import { readTextFile } from '../shared/text-file.ts';

/** Why a file has no policy to give. Comments alone are a policy: somebody wrote them. */
export type Vacancy = 'missing' | 'empty' | 'a link that leads nowhere';

/** A policy file is vacant, and no text is kept that could stand in for it. */
export class NoPolicyError extends UserError {}

export type Reading =
  | { readonly text: string; readonly vacancy?: undefined }
  | { readonly text: string | undefined; readonly vacancy: Vacancy };

export function readPolicyFile(path: string): Reading {
  const text = readTextFile(path);
  if (text === undefined) return { text, vacancy: leadsNowhere(path) ? 'a link that leads nowhere' : 'missing' };
  // A crash can leave a file at its full length, and all zeros.
  return /[^\s\0]/.test(text) ? { text } : { text, vacancy: 'empty' };
}

/** Some editors save by moving the file aside and writing a new one. Both steps change its folder's time. */
const SAVE_MS = 250;
const LOOK_MS = 10;

/** Waits for a missing file while a save may be under way, which is never in a folder that has been still. */
export function awaitSave(folder: string, isMissing: () => boolean): void {
  const age = Date.now() - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (Math.abs(age) > SAVE_MS) return;
  for (let waited = Math.max(age, 0); waited < SAVE_MS && isMissing(); waited += LOOK_MS) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOOK_MS);
  }
}

/** The link may be a folder above the file, as with dotfiles. */
function leadsNowhere(path: string): boolean {
  if (lstatSync(path, { throwIfNoEntry: false })) return !existsSync(path);
  return dirname(path) !== path && leadsNowhere(dirname(path));
}
