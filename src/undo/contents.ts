// Saved contents, each once, under its id. A new one waits in a folder of its process until its call is committed.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../shared/errors.ts';
import type { Bytes } from './bytes.ts';
import { blobHash, namesIn, readBlob } from './disk.ts';

/** What a file takes of the disk is a multiple of this. */
export const BLOCK_BYTES = 4096;
const CHECKS_ROOM_FROM = 2 ** 16;
const ABANDONED_MS = 3_600_000;

export function pathOfContent(folder: string, id: string): string {
  return join(folder, 'contents', id);
}

export function roomFor(size: number): number {
  return Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;
}

export class Incoming {
  /** Each one's file and size, by id. */
  readonly waiting = new Map<string, { readonly file: string; readonly size: number }>();
  readonly #parent: string;
  #folder: string | undefined;
  #count = 0;

  constructor(folder: string) {
    this.#parent = join(folder, 'incoming');
  }

  /** Returns its id. `goOn` may throw to give up. */
  addFile(path: Bytes, size: number, goOn: () => void = () => {}): string {
    return this.#add(size, (write) =>
      readBlob(path, undefined, (chunk) => {
        goOn();
        write(chunk);
      }),
    );
  }

  addBytes(bytes: Buffer, like?: string): string {
    return this.#add(bytes.length, (write) => {
      write(bytes);
      return blobHash(bytes.length, like).update(bytes).digest('hex');
    });
  }

  /** Removes what was not committed, and what killed processes have left. */
  close(): void {
    for (const name of namesIn(this.#parent)) {
      const path = join(this.#parent, name);
      const { mtimeMs = 0 } = fs.statSync(path, { throwIfNoEntry: false }) ?? {};
      if (path === this.#folder || !isAlive(Number.parseInt(name, 10)) || mtimeMs < Date.now() - ABANDONED_MS) {
        fs.rmSync(path, { recursive: true, force: true });
      }
    }
    this.#folder = undefined;
    this.waiting.clear();
  }

  #add(expected: number, fill: (write: (chunk: Buffer) => void) => string): string {
    if (!this.#folder) {
      fs.mkdirSync(this.#parent, { recursive: true, mode: 0o700 });
      this.#folder = fs.mkdtempSync(join(this.#parent, `${process.pid}-`));
    }
    if (expected >= CHECKS_ROOM_FROM) refuseToFill(this.#folder, expected);
    const file = join(this.#folder, String(this.#count++));
    const output = fs.openSync(file, 'wx', 0o600);
    try {
      const id = fill((chunk) => fs.writeFileSync(output, chunk));
      if (this.waiting.has(id)) fs.rmSync(file);
      else this.waiting.set(id, { file, size: fs.fstatSync(output).size });
      return id;
    } catch (error) {
      fs.rmSync(file, { force: true });
      throw error;
    } finally {
      fs.closeSync(output);
    }
  }
}

/** The call itself, and the record of it, need room too. */
function refuseToFill(folder: string, size: number): void {
  const { bavail, bsize } = fs.statfsSync(dirname(folder));
  if (bavail * bsize < 2 * size) throw Object.assign(new Error('no room'), { code: 'ENOSPC' });
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
