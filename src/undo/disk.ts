// Reading what is at a path, without following a link there.
import { createHash } from 'node:crypto';
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  type Stats,
} from 'node:fs';
import { codeOf, messageOf } from '../shared/errors.ts';
import { type Bytes, native, upwardsFrom } from './bytes.ts';
import type { Entry } from './types.ts';

const CHUNK_BYTES = 2 ** 20;
/** File times move in steps: the kernel's tick, or whole seconds on some file systems. */
export const TICK_MS = 20;
const COARSE_TICK_MS = 2000;

/** Undefined where nothing is there. Throws where that cannot be told. */
export function statusOf(path: Bytes): Stats | undefined {
  try {
    return lstatSync(native(path), { throwIfNoEntry: false });
  } catch (error) {
    if (['ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'].includes(String(codeOf(error)))) return undefined;
    throw error;
  }
}

export function glanceAt(path: Bytes): Stats | undefined {
  try {
    return statusOf(path);
  } catch {
    return undefined;
  }
}

/** A socket, a pipe or a device is a file that has no content for us. */
export function entryAt(path: Bytes): Entry | undefined {
  const status = statusOf(path);
  if (!status) return undefined;
  const mode = status.mode & 0o7777;
  if (status.isDirectory()) return { kind: 'folder', mode };
  if (status.isSymbolicLink()) return { kind: 'link', mode: 0, content: readlinkSync(native(path), 'latin1') };
  if (!status.isFile()) return { kind: 'file', mode, stamp: `${status.ino}` };
  const isSettled = Date.now() - status.ctimeMs > (status.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS);
  const stamp = `${status.ino} ${status.size} ${status.mtimeMs}`;
  const shared = status.nlink > 1 ? `${status.ino} ${status.nlink}` : undefined;
  return { kind: 'file', mode, size: status.size, stamp, shared, changedAt: isSettled ? status.ctimeMs : 0 };
}

export function isRegular(entry: Entry | undefined): entry is Entry & { size: number } {
  return entry?.kind === 'file' && entry.size !== undefined;
}

export function isStored(entry: Entry | undefined): entry is Entry & { content: string } {
  return entry?.kind === 'file' && entry.content !== undefined && !entry.heldIn;
}

/** Ids are git's, so that a file compares with a commit's as it does with ours. The length of `like` picks the hash. */
export function blobHash(size: number, like = '') {
  return createHash(like.length === 40 ? 'sha1' : 'sha256').update(`blob ${size}\0`);
}

/** Reads a file as far as it went when it was opened, and returns its id. */
export function readBlob(path: Bytes, like?: string, take?: (chunk: Buffer) => void): string {
  const file = openSync(native(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const { size } = fstatSync(file);
    const hash = blobHash(size, like);
    const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
    for (let left = size; left > 0; ) {
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, Math.min(left, buffer.length), null));
      if (chunk.length === 0) throw new Error('it shrank while it was read');
      hash.update(chunk);
      take?.(chunk);
      left -= chunk.length;
    }
    return hash.digest('hex');
  } finally {
    closeSync(file);
  }
}

/** Whether `now`, which is at the path, has the content that `then` had. */
export function hasContentOf(path: Bytes, now: Entry, then: Entry): boolean {
  if (now.kind !== then.kind) return false;
  if (now.kind === 'folder') return true;
  if (now.kind === 'link') return now.content === then.content || idOfLink(now, then.content) === then.content;
  if (now.stamp === then.stamp && (!then.content || (then.changedAt && now.changedAt === then.changedAt))) return true;
  if (!then.content || !isRegular(now) || (then.size ?? now.size) !== now.size) return false;
  try {
    return readBlob(path, then.content) === then.content;
  } catch {
    return false;
  }
}

export function isSame(path: Bytes, now: Entry | undefined, then: Entry | undefined): boolean {
  return now && then ? now.mode === then.mode && hasContentOf(path, now, then) : now === then;
}

/** A commit gives a link's target as a blob. */
function idOfLink({ content = '' }: Entry, like: string | undefined): string {
  return blobHash(content.length, like).update(content, 'latin1').digest('hex');
}

/** None where the folder cannot be listed. */
export function namesIn(folder: string | Buffer, encoding: BufferEncoding = 'utf8'): string[] {
  try {
    return readdirSync(folder, encoding);
  } catch {
    return [];
  }
}

/** Looks at many paths, and takes none for there that is reached through a link. */
export class Disk {
  readonly #isFolder = new Map<Bytes, boolean | undefined>();

  /** The link or file that stands where a folder above the path should. */
  obstacleTo(path: Bytes): Bytes | undefined {
    return [...upwardsFrom(path)].slice(1).findLast((folder) => {
      if (!this.#isFolder.has(folder)) this.#isFolder.set(folder, glanceAt(folder)?.isDirectory());
      return this.#isFolder.get(folder) === false;
    });
  }

  entryAt(path: Bytes): Entry | undefined {
    return this.obstacleTo(path) === undefined ? entryAt(path) : undefined;
  }
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk is full',
  EACCES: 'permission denied',
};

export function whyOf(error: unknown): string {
  const message = messageOf(error);
  return CAUSES[message.endsWith('disk is full') ? 'ENOSPC' : String(codeOf(error))] ?? message;
}
