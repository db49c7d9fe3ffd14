import { randomUUID } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { codeOf, messageOf, UserError } from '../shared/errors.ts';
import { readWhole } from './config-file.ts';

/**
 * Writes all of `text` or nothing, through any link, and only if the file still holds `expected`. It keeps its owner,
 * and its permissions unless `mode` is given. A new file is owner-only.
 */
export function replaceFile(path: string, expected: string | undefined, text: string, mode?: number): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  const temporary = `${target}.${randomUUID()}.tmp`;
  try {
    const old = statSync(target, { throwIfNoEntry: false });
    if (old && !(old.mode & 0o222)) throw new Error('it is read-only');
    if (old) accessSync(target, constants.W_OK);
    writeFileSync(temporary, text, { flag: 'wx', mode: 0o600, flush: true });
    const made = statSync(temporary);
    if (old && (old.uid !== made.uid || old.gid !== made.gid)) chownSync(temporary, old.uid, old.gid);
    chmodSync(temporary, mode ?? old?.mode ?? 0o600);
    requireUnchanged(target, expected);
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw failureAt(path, error);
  }
}

/** Only if the file still holds `expected`. */
export function removeFile(path: string, expected: string | undefined): void {
  try {
    requireUnchanged(path, expected);
    rmSync(path);
  } catch (error) {
    throw failureAt(path, error);
  }
}

function requireUnchanged(path: string, expected: string | undefined): void {
  if (readWhole(path) !== expected) throw new Error('it changed after it was read. Run the command again');
}

function failureAt(path: string, error: unknown): UserError {
  const isForbidden = ['EACCES', 'EPERM', 'EROFS'].includes(String(codeOf(error)));
  return new UserError(`${path}: ${isForbidden ? 'you may not write to it, or to its folder' : messageOf(error)}.`);
}
