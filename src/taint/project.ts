import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Facts, Surroundings } from '../facts/types.ts';
import { readTextFile } from '../shared/text-file.ts';
import { type Carried, isLiteral } from './carried.ts';
import { formsOfAddress, fragmentsOf } from './fragments.ts';

/** A bare `npm install` and its like would fetch what these name anyway. */
const RECORDS = [
  'package.json',
  'requirements.txt',
  'requirements-dev.txt',
  'pyproject.toml',
  'Cargo.toml',
  'go.mod',
  'package-lock.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'uv.lock',
  'poetry.lock',
  'Cargo.lock',
  'go.sum',
  'Gemfile.lock',
];
/** A name that starts a line, is a lock file's entry, or stands in a list of requirements. */
const RECORDED_NAME = /(?:^[ \t]{0,8}"?|name = "|"node_modules\/|[[,] ?["'])(@?[\w.][\w./-]*)(?=["'@=<>~![;\s]|$)/gm;
const REMOTE = /^[ \t]*url[ \t]*=[ \t]*"?([^\s"]+)/gm;
/** Not the whole of a repository's address: strangers can put files under it, as attachments or through a fork. */
const TRACKER_PAGE = /\/(?:-\/)?(?:issues|pull|merge_requests|actions\/runs)(?:\/\d+)?$/;
/** Where a project says what it is called. */
const NAMES = {
  'package.json': /"name"\s{0,8}:\s{0,8}"([^"]{1,214})"/g,
  'composer.json': /"name"\s{0,8}:\s{0,8}"([^"]{1,214})"/g,
  'pyproject.toml': /^[ \t]*name[ \t]*=[ \t]*["']([\w.-]+)/gm,
  'Cargo.toml': /^[ \t]*name[ \t]*=[ \t]*["']([\w.-]+)/gm,
  'go.mod': /^module[ \t]+(\S+)/gm,
  // In a linked worktree, this file holds the path of the main one.
  '.git': /^gitdir: (.+)/gm,
};
const ENVIRONMENTS = ['.venv', 'venv'];

/** Docs name a project's own dependencies, files and remote all the time. For one call: each file is read at most once. */
export class Project {
  readonly #facts: Facts;
  readonly #bases: readonly string[];
  readonly #folders: readonly string[];
  #names: readonly string[] | undefined;
  #packages: ReadonlySet<string> | undefined;
  #remotes: ReadonlySet<string> | undefined;
  #files: ReadonlySet<string> | undefined;

  constructor(facts: Facts, { bases, anchors }: Surroundings) {
    this.#facts = facts;
    this.#bases = [...new Set([...anchors, ...bases])];
    this.#folders = anchors;
  }

  /** Whether a secret is part of what the project is called, as a development password often is. */
  isNamedBy(secret: string): boolean {
    if (isPartOf(this.#folders, secret)) return true;
    // An agent can write these files, so they do not vouch for what looks like a token.
    if (isLiteral(secret.toLowerCase())) return false;
    this.#names ??= this.#folders.flatMap((folder) => [
      ...remotesOf(folder),
      ...Object.entries(NAMES).flatMap(([file, pattern]) => capturesIn(join(folder, file), pattern)),
    ]);
    return isPartOf(this.#names, secret);
  }

  has({ value, kind }: Carried): boolean {
    if (kind === 'recipient') return false;
    if (kind === 'literal') {
      this.#files ??= fragmentsOf(
        this.#facts.paths.filter(({ target }) => existsSync(target)).map(({ written }) => written),
      );
      return this.#files.has(value);
    }
    if (kind === 'address') {
      this.#remotes ??= new Set(this.#bases.flatMap(remotesOf));
      return this.#remotes.has(value.replace(TRACKER_PAGE, ''));
    }
    this.#packages ??= new Set(this.#bases.flatMap(packagesOf).map(normalName));
    return (
      this.#packages.has(normalName(value)) ||
      (!value.includes('..') && this.#bases.some((base) => existsSync(join(base, 'node_modules', value))))
    );
  }
}

export function isPartOf(names: readonly string[], word: string): boolean {
  return names.some((name) => normalName(name).includes(normalName(word)));
}

function remotesOf(base: string): string[] {
  const addresses = capturesIn(join(base, '.git/config'), REMOTE);
  return addresses.flatMap((address) => formsOfAddress(address.toLowerCase()));
}

function packagesOf(base: string): string[] {
  const libraries = ENVIRONMENTS.flatMap((name) => [
    join(base, name, 'Lib'),
    ...namesIn(join(base, name, 'lib')).map((python) => join(base, name, 'lib', python)),
  ]);
  return [
    ...RECORDS.flatMap((file) => capturesIn(join(base, file), RECORDED_NAME)),
    ...['node_modules/.bin', '.venv/bin'].flatMap((folder) => namesIn(join(base, folder))),
    ...libraries
      .flatMap((folder) => namesIn(join(folder, 'site-packages')))
      .flatMap((name) => /^[^-]+(?=-.*\.dist-info$)/.exec(name) ?? []),
  ];
}

function normalName(name: string): string {
  return name.toLowerCase().replaceAll('_', '-');
}

/** What cannot be read vouches for nothing. */
function capturesIn(file: string, pattern: RegExp): string[] {
  try {
    return Array.from((readTextFile(file) ?? '').matchAll(pattern), (found) => found[1] as string);
  } catch {
    return [];
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
