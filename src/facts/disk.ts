// Looks at files that a call names. What cannot be read is not there, and that is no fault.
import { type Dirent, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';

/** The text of a plain file. Undefined for a pipe or a device, which might never end, and for what is larger than `limit`. */
export function textOf(path: string, limit = 4 * 2 ** 20): string | undefined {
  const bytes = bytesOf(path, limit);
  // Windows PowerShell writes UTF-16.
  const encoding = bytes?.[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  return bytes && new TextDecoder(encoding).decode(bytes);
}

export function bytesOf(path: string, limit: number): Buffer | undefined {
  try {
    const status = statSync(path, { throwIfNoEntry: false });
    return status?.isFile() && status.size <= limit ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

export function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** False also where that cannot be told. */
export function isMissing(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) === undefined;
  } catch {
    return false;
  }
}

/** Looking at a network share would sign in to it, and `/proc` would show our own process. */
export function mayLookAt(path: string): boolean {
  return !/^\/(\/|(dev|proc|sys)(\/|$))/.test(path);
}
