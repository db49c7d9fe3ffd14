import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Facts, Surroundings } from '../facts/types.ts';
import { readTextFile } from '../shared/text-file.ts';
import type { Carried } from './carried.ts';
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
const REMOTE = /^[ \t]*url ?= ?(\S+)/gm;
/** Not the whole of a repository's address: strangers can put files under it, as attachments or through a fork. */
const TRACKER_PAGE = /\/(?:-\/)?(?:issues|pull|merge_requests|actions\/runs)(?:\/\d+)?$/;
const ENVIRONMENTS = ['.venv', 'venv'];

/** Docs name a project's own dependencies, files and remote all the time. For one call: each file is read at most once. */
export class Project {
  readonly #facts: Facts;
  readonly #bases: readonly string[];
  #packages: ReadonlySet<string> | undefined;
  #remotes: ReadonlySet<string> | undefined;
  #files: ReadonlySet<string> | undefined;

  constructor(facts: Facts, { bases, anchors }: Surroundings) {
    this.#facts = facts;
    this.#bases = [...new Set([...anchors, ...bases])];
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
