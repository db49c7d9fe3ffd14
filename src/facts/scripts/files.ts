import { posix } from 'node:path';
import { bytesOf } from '../disk.ts';
import { followLinks, isWithin } from '../locations.ts';
import type { Report } from '../shell/report.ts';
import { isKnown, UNKNOWN } from '../shell/value.ts';

/** For one command line. What lies beyond is not read, and that is no finding. */
export const SCRIPT_LIMITS = {
  /** Scripts that run scripts. */
  depth: 8,
  /** Bytes in one file. */
  size: 256 * 1024,
  files: 128,
  /** Simple commands, loops and calls included. */
  commands: 1000,
  work: 4 * 1024 * 1024,
  lookups: 2000,
  names: 50_000,
} as const;

/** Other people's programs, and settings, whose values must not turn up in a finding. */
const NOT_A_SCRIPT = /\/\.env(rc|[.-][^/]*)?$|\.env$|\/node_modules\/\.bin\/|\/bin\/activate$/;

export interface ScriptFile {
  readonly path: string;
  readonly folder: string;
  /** As a person would name it. */
  readonly name: string;
  readonly text: string;
}

/** The project's files, as they will be when the command line gets to them. */
export class ScriptFiles {
  readonly #report: Report;
  readonly #texts = new Map<string, string | undefined>();
  #count = 0;

  constructor(report: Report) {
    this.#report = report;
  }

  /** Undefined where it cannot be read, or is not the project's. */
  open(written: string, folder: string): ScriptFile | undefined {
    const { bases, roots, temporary } = this.#report.surroundings;
    const path = posix.isAbsolute(written) ? posix.normalize(written) : posix.join(folder, written);
    if (path.includes(UNKNOWN) || path.length > 4096 || NOT_A_SCRIPT.test(path)) return undefined;
    if (![folder, ...bases, ...roots, ...temporary].some((place) => isWithin(path, place))) return undefined;
    const text = this.#textOf(path)?.replaceAll('\r\n', '\n');
    const [base = ''] = bases;
    const name = isWithin(path, base) ? posix.relative(base, path) : path;
    return text === undefined ? undefined : { path, folder: posix.dirname(path), name, text };
  }

  /** The first of these names in the folder, or else in the nearest one above it. */
  nearest(names: readonly string[], start: string): ScriptFile | undefined {
    for (let folder = start; ; folder = posix.dirname(folder)) {
      const file = this.first(names, folder);
      if (file || folder === posix.dirname(folder)) return file;
    }
  }

  first(names: readonly string[], folder: string): ScriptFile | undefined {
    for (const name of names) {
      const file = this.open(name, folder);
      if (file) return file;
    }
    return undefined;
  }

  #textOf(path: string): string | undefined {
    const stored = this.#report.contents.get(path);
    if (stored && isKnown(stored)) return stored.text;
    if (!this.#texts.has(path) && this.#count < SCRIPT_LIMITS.files && this.#texts.size < SCRIPT_LIMITS.lookups) {
      const text = readSmallFile(path);
      this.#texts.set(path, text);
      if (text !== undefined) this.#count++;
    }
    return this.#texts.get(path);
  }
}

function readSmallFile(path: string): string | undefined {
  const real = followLinks(path, '/');
  // Looking at a network share would sign in to it.
  if (/^\/(\/|proc\/|sys\/)/.test(real) || NOT_A_SCRIPT.test(real)) return undefined;
  const text = bytesOf(real, SCRIPT_LIMITS.size)?.toString();
  return text?.startsWith('\uFEFF') ? text.slice(1) : text;
}
