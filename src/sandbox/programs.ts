import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { printable, shorten } from '../shared/terminal.ts';

const MAX_COMPLAINT_LENGTH = 400;

/** Relative entries of PATH are passed over: they would let a project supply its own engine. */
export function findProgram(name: string, searchPath = process.env.PATH ?? ''): string | undefined {
  return searchPath
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, process.platform === 'win32' ? `${name}.exe` : name))
    .find(isProgram);
}

/** Asks an engine about itself. */
export function query(
  program: string,
  words: readonly string[],
  signal: AbortSignal,
): Promise<{ output: string; failure: string | undefined }> {
  return new Promise((resolve) => {
    execFile(program, words, { signal, windowsHide: true }, (error, output, stderr) => {
      resolve({ output, failure: error ? quoteComplaint(stderr || error.message) : undefined });
    });
  });
}

export function quoteComplaint(text: string): string {
  return shorten(printable(text.trim().replace(/\.$/, '')), MAX_COMPLAINT_LENGTH);
}

function isProgram(path: string): boolean {
  try {
    const found = statSync(path);
    return found.isFile() && (process.platform === 'win32' || (found.mode & 0o111) !== 0);
  } catch {
    return false;
  }
}
