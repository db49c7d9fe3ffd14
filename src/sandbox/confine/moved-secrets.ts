// A server cannot rename a hidden file, but it can rename the folder above it, say to `node_modules`, where the next start
// would not look. Making that folder a mount would break every move out of it, so what was hidden is remembered instead.
import { hash } from 'node:crypto';
import { lstatSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../../shared/errors.ts';
import { at, jsonIn, listOf } from '../../shared/json.ts';
import { readTextFile } from '../../shared/text-file.ts';
import { findCovers } from '../workspace.ts';

/** What earlier starts hid in `root`, and now lies where the search does not find it. */
export async function movedSecrets(root: string, hidden: readonly string[], ourHome: string): Promise<string[]> {
  const file = join(ourHome, 'confined', `hidden-${hash('sha256', root).slice(0, 16)}.json`);
  const text = readTextFile(file) ?? '[]';
  const known = new Set(hidden.map(identityOf));
  const missed = listOf(jsonIn(text))
    .map((item) => ({ path: String(at(item, 'path')), identity: at(item, 'identity'), wasMoved: at(item, 'wasMoved') }))
    .filter(({ identity }) => !known.has(String(identity)));
  const gone = missed.filter(({ path, identity }) => identityOf(path) !== identity);
  const moved = missed.filter((secret) => secret.wasMoved && !gone.includes(secret)).map(({ path }) => path);
  if (gone.length > 0) {
    const names = new Set(gone.map(({ path }) => basename(path)));
    const isSecret = (path: string): boolean =>
      names.has(basename(path)) && gone.some(({ identity }) => identity === identityOf(path));
    const found = await findCovers(root, { isSecret });
    if (found.kind !== 'covers')
      throw new UserError(`a secret may have moved. ${found.cause} If none has, delete ${file}.`);
    moved.push(...found.hidden.filter(isSecret));
  }
  const record = (path: string): object => ({ path, identity: identityOf(path), wasMoved: moved.includes(path) });
  const now = JSON.stringify([...hidden, ...moved].map(record));
  if (now !== text) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.${process.pid}`, now);
    renameSync(`${file}.${process.pid}`, file);
  }
  return moved;
}

/** A number alone is soon given to another file. */
export function identityOf(path: string): string | undefined {
  try {
    const { ino, birthtimeMs } = lstatSync(path);
    return `${ino} ${birthtimeMs}`;
  } catch {
    return undefined;
  }
}
