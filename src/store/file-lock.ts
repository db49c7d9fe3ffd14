// SQLite lends us the system's file lock, which a process that is killed cannot leave behind.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UserError } from '../shared/errors.ts';
import { openDatabase } from './sqlite.ts';

/** Undefined while another holds it. The file is an empty database of its own, so no call waits for it. */
export function tryLock(path: string): { close(): void } | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Closing any handle of a file ends this process's lock on it, so one that exists is not opened.
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: 0o600 });
  const database = openDatabase(path, 0);
  try {
    database.exec('BEGIN IMMEDIATE');
    return database;
  } catch (error) {
    database.close();
    if (/is locked/.test(messageOf(error))) return undefined;
    throw new UserError(`${path}: ${messageOf(error)}`);
  }
}
