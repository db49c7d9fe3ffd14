// What `protect` keeps in the home. Both kinds of file hold whatever secrets the client's file held.
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { at, isObject } from '../shared/json.ts';
import type { Wrapping } from './bodies.ts';
import type { ConfigFile } from './config-file.ts';
import type { Entry } from './entry.ts';
import type { Passage } from './syntax/rewrite.ts';

/** One wrapped entry, so that it can be given back letter for letter however the rest of its file has changed. */
export interface Receipt extends Wrapping, Passage {
  readonly file: string;
  readonly name: string;
  readonly source: string;
}

export function backupFolder(home: string): string {
  return join(home, 'backups');
}

export function receiptFolder(home: string): string {
  return join(backupFolder(home), 'entries');
}

export function backUp(home: string, client: string, path: string, text: string): void {
  const moment = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
  const digest = hash('sha256', path + text).slice(0, 8);
  writePrivate(join(backupFolder(home), `${moment}-${client}-${digest}-${basename(path)}`), text);
}

export function readReceipt(home: string, file: ConfigFile, entry: Entry): Receipt | undefined {
  return parseReceipt(receiptPath(home, file, entry));
}

export function writeReceipt(home: string, file: ConfigFile, entry: Entry, receipt: Receipt | undefined): void {
  saveReceipt(receiptPath(home, file, entry), receipt);
}

export function allReceipts(home: string): Receipt[] {
  const folder = receiptFolder(home);
  return existsSync(folder) ? readdirSync(folder).flatMap((name) => parseReceipt(join(folder, name)) ?? []) : [];
}

function receiptPath(home: string, file: ConfigFile, { keys, name }: Entry): string {
  // A place in a list changes when another entry is added.
  const place = [file.realPath, name, ...keys.filter((key) => typeof key === 'string')];
  return join(receiptFolder(home), `${hash('sha256', JSON.stringify(place)).slice(0, 32)}.json`);
}

/** An entry can be unwrapped from its own words, so a receipt that is lost or damaged is no error. */
function parseReceipt(path: string): Receipt | undefined {
  try {
    const value: unknown = JSON.parse(readFileSync(path, 'utf8'));
    const isWhole =
      typeof at(value, 'lead') === 'number' &&
      ['original', 'wrapped'].every((key) => isObject(at(value, key))) &&
      ['before', 'after', 'file', 'name', 'source'].every((key) => typeof at(value, key) === 'string');
    return isWhole ? (value as Receipt) : undefined;
  } catch {
    return undefined;
  }
}

/** Without one, the file goes. */
export function saveReceipt(path: string, receipt: object | undefined): void {
  if (receipt) writePrivate(path, JSON.stringify(receipt));
  else rmSync(path, { force: true });
}

function writePrivate(path: string, text: string): void {
  mkdirSync(join(path, '..'), { recursive: true, mode: 0o700 });
  writeFileSync(path, text, { mode: 0o600 });
}
