// Finds the secret files of which a search would print a secret line.

import type { Dirent } from 'node:fs';
import { entriesIn, isMissing, mayLookAt, textOf } from '../../facts/disk.ts';
import { followLinks } from '../../facts/locations.ts';
import { isFolder } from '../../facts/surroundings.ts';
import type { PathFact, Search, Surroundings } from '../../facts/types.ts';
import { wordSet } from '../../shared/words.ts';
import { BUILD_OUTPUT } from '../deletion.ts';
import { comparable } from '../places.ts';
import { isSecretFile, nameOf } from '../secret-files.ts';
import { Ignores, type Listing, listingOf } from './ignores.ts';
import { linesOf, standingOf } from './lines.ts';
import { type Finder, finderOf, passes } from './patterns.ts';

/** For one call. The walk goes level by level, since secrets lie near the top, and what is past a limit passes. */
const LIMITS = { folders: 300, names: 10_000, files: 64, characters: 2 * 2 ** 20 };
const MAX_FILE_BYTES = 2 ** 20;
const MAX_LINE = 4096;
/** Most of a project's files, which need no closer look. */
const SOURCE =
  /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|php|cs|[ch](pp)?|vue|svelte|s?css|html|mdx?|svg|png|jpg|snap|map)$/;
const NOT_WALKED = wordSet('.git .hg .svn vendor');
/** What stands before a value: printing no more than that shows no secret. */
const NAME = /^\s*(export )?["']?[\w.-]+["']?\s*[=:]/;

interface Entry {
  readonly path: string;
  /** From where the search starts. */
  readonly relative: string;
}

export function keepsToSource({ kinds = [], globs }: Search): boolean {
  const wanted = [...kinds, ...globs.filter((glob) => !glob.startsWith('!'))];
  return wanted.length > 0 && wanted.every((glob) => SOURCE.test(glob));
}

export class Searches {
  readonly #surroundings: Surroundings;
  readonly #ignores: Ignores;
  readonly #left = { ...LIMITS };
  readonly #listed = new Map<string, Dirent[]>();
  readonly #finders = new Map<Search, Finder>();
  readonly #read = new Map<string, readonly string[] | undefined>();

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
    this.#ignores = new Ignores(surroundings.home);
  }

  /** Each as a path of its own, so that an exception can name it. */
  exposedBy(start: PathFact): PathFact[] {
    const { search, written } = start;
    if (!search || !start.recursive || start.remote || this.#surroundings.isRemote) return [];
    if ([search, ...search.sieves].some(({ patterns, inverts }) => patterns.length === 0 && !inverts)) return [];
    if (keepsToSource(search)) return [];
    const folders = new Set(
      start.locations.filter((at) => mayLookAt(at) && isFolder(at)).map((at) => followLinks(at, '/')),
    );
    const globs = listingOf(search.globs);
    return [...folders].flatMap((folder) =>
      this.#secretFilesIn(folder, search, globs).flatMap(({ path, relative }) => {
        const shown = `${written.replace(/\/$/, '')}/${relative}`;
        // Ignore files are read last, since few secret files have a line that matches.
        if (!this.#printsSecret(path, shown, search) || !this.#isSearched(folder, relative, search, globs)) return [];
        return { ...start, written: shown, locations: [path], target: path, recursive: false };
      }),
    );
  }

  /** For a secret file that a wildcard brought into a search, as in `grep port config/*`. */
  spares(file: PathFact): boolean {
    if (!file.search || !file.matched || file.unsettled || this.#surroundings.isRemote || !mayLookAt(file.target))
      return false;
    // A wildcard is also tried on usual names that are not there.
    if (isMissing(file.target)) return /\/\.env[.a-z]*$/.test(file.target);
    return this.#printsSecret(file.target, file.written, file.search) === false;
  }

  #secretFilesIn(top: string, search: Search, globs: Listing): Entry[] {
    const found: Entry[] = [];
    const queue = [{ path: top, relative: '', depth: 1 }];
    const seen = new Set([top]);
    for (const folder of queue) {
      for (const entry of folder.depth > (search.maxDepth ?? Number.POSITIVE_INFINITY) ? [] : this.#list(folder.path)) {
        const { name } = entry;
        const isLink = entry.isSymbolicLink();
        if (isLink ? !search.followsLinks : entry.isFile() && SOURCE.test(name)) continue;
        const relative = folder.relative + name;
        const path = isLink ? followLinks(name, folder.path) : `${folder.path.replace(/\/$/, '')}/${name}`;
        if (!mayLookAt(path)) continue;
        if (entry.isDirectory() || (isLink && isFolder(path))) {
          const isWalked = !BUILD_OUTPUT.has(name) && !NOT_WALKED.has(name) && globs(relative, true) !== false;
          if (isWalked && !seen.has(path) && seen.add(path))
            queue.push({ path, relative: `${relative}/`, depth: folder.depth + 1 });
        } else if (isSecretFile(comparable(path)) || (isLink && isSecretFile(comparable(`${folder.path}/${name}`)))) {
          found.push({ path, relative });
        }
      }
    }
    return found;
  }

  #list(folder: string): Dirent[] {
    if (this.#left.names <= 0 || (!this.#listed.has(folder) && this.#left.folders-- <= 0)) return [];
    const entries = this.#listed.get(folder) ?? entriesIn(folder);
    this.#listed.set(folder, entries);
    this.#left.names -= entries.length;
    return entries;
  }

  #isSearched(top: string, relative: string, search: Search, globs: Listing): boolean {
    const { skips, skipsHidden, globsPrevail, kinds, pathTests = [] } = search;
    if (skips === 'untracked' && !this.#ignores.isTracked(`${top}/${relative}`)) return false;
    if (!pathTests.every((test) => passes(test)(relative))) return false;
    const names = relative.split('/');
    return names.every((name, index) => {
      const [step, isOnTheWay] = [names.slice(0, index + 1).join('/'), index < names.length - 1];
      const isNamed = globs(step, isOnTheWay);
      if (isNamed && globsPrevail) return true;
      if (isNamed === false || (!isOnTheWay && !isNamed && search.globs.some((glob) => !glob.startsWith('!'))))
        return false;
      const isIgnored = skips === 'ignored' ? this.#ignores.names(`${top}/${step}`, isOnTheWay) : undefined;
      if (isIgnored) return false;
      if (kinds && !isOnTheWay) return listingOf(kinds)(step, false) === true;
      return !skipsHidden || !name.startsWith('.') || isIgnored === false;
    });
  }

  /** Undefined for a file that cannot be read. */
  #linesOf(path: string): readonly string[] | undefined {
    if (!this.#read.has(path) && this.#left.files-- > 0) {
      const text = textOf(path, MAX_FILE_BYTES);
      // Of a binary file, a search says only that it matches.
      this.#read.set(path, text === undefined ? undefined : text.includes('\0') ? [] : linesOf(text));
    }
    const lines = this.#read.get(path);
    for (const line of lines ?? []) this.#left.characters -= line.length + 1;
    return this.#left.characters < 0 ? undefined : lines;
  }

  /** `shown` is the path as the search prints it. */
  #printsSecret(path: string, shown: string, search: Search): boolean | undefined {
    const lines = this.#linesOf(path)?.map((line) => line.slice(0, MAX_LINE));
    if (!lines) return undefined;
    if (lines.at(-1) === '') lines.pop();
    const { inverts = false, before, after, showsOnlyMatch, labels } = search;
    const find = this.#finders.get(search) ?? finderOf(search);
    this.#finders.set(search, find);
    const ends = lines.map(find);
    const hits = ends.flatMap((end, index) => (end >= 0 !== inverts ? index : []));
    const sieves = search.sieves.map(passes);
    let next = 0;
    return lines.some((line, index) => {
      while ((hits[next] ?? Number.POSITIVE_INFINITY) + after < index) next++;
      if ((hits[next] ?? Number.POSITIVE_INFINITY) - before > index) return false;
      if (showsOnlyMatch && (ends[index] as number) <= (NAME.exec(line)?.[0].length ?? 0)) return false;
      const printed = `${labels?.path ? `${shown}:` : ''}${labels?.number ? `${index + 1}:` : ''}${line}`;
      return sieves.every((keeps) => keeps(printed)) && standingOf(line, nameOf(comparable(path))) === 'secret';
    });
  }
}
