// The files in which a tool has saved a stranger's text. What is read from them is as untrusted as the page was.

import { statSync } from 'node:fs';
import { posix } from 'node:path';
import { isWithin } from '../facts/locations.ts';
import { readPath } from '../facts/paths.ts';
import type { Facts, PathFact, Surroundings } from '../facts/types.ts';
import { sha256 } from '../shared/digest.ts';
import { Scoped } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';
import { READS_ISSUES } from './labels.ts';

/** A file outlives the conversation that saved it. */
const KEPT_MS = 7 * 86_400_000;
/** An older file that a result names was not saved by that call. */
const FRESH_MS = 5 * 60_000;
const MAX_FILES = 64;
/** Browsers save here, also those that are not behind a door. */
const BROWSER_FOLDER = /\/(\.playwright-(mcp|cli)|playwright-mcp-output)(\/|$)/;
/** A link to a local file, or a sentence that says where something went. */
const NAMES_FILE =
  /\]\((?!https?:|#|mailto:)([^()\n]{1,512})\)|\b(?:saved|downloaded|written|wrote|stored)\b[^\n]{0,200}? (?:to|as|at|in):? (?:["'`]([^"'`\n]{1,512})|(\S{0,512}\w))/gi;

export class SavedPages {
  readonly #state: Store;
  readonly #saved: Scoped<true>;
  readonly #surroundings: () => Surroundings;

  constructor(state: Store, surroundings: () => Surroundings) {
    this.#state = state;
    this.#saved = new Scoped(state, 'saved-page', KEPT_MS);
    this.#surroundings = surroundings;
  }

  areReadBy({ paths }: Facts): boolean {
    const read = paths.filter(({ access, remote, sizeOnly }) => access === 'read' && !remote && !sizeOnly);
    const { anchors } = this.#surroundings();
    // A search of the whole project is nearly all the project's own text.
    const isPart = (folder: string): boolean => !anchors.some((anchor) => isWithin(anchor, folder));
    const folders = read
      .filter(({ recursive, target }) => recursive && isPart(target))
      .map(({ target }) => `${target}/`);
    return this.#holdsAny([...new Set(read.flatMap(({ locations }) => locations)), ...folders]);
  }

  /** For an untrusted call that was released. */
  noteWritten({ paths, commands }: Facts): void {
    const savesPage = ({ downloaded, madeFrom, commandIndex, written }: PathFact): boolean => {
      const command = commands[commandIndex ?? -1];
      // What a tool or a script writes cannot be told apart, as a shell's files can.
      if (!command?.complete || downloaded) return true;
      if (READS_ISSUES.test(command.text) && command.text.replace(/(>|tee) *["']?/g, '>').includes(`>${written}`))
        return true;
      return madeFrom !== undefined && this.#holdsAny(madeFrom);
    };
    const written = paths.filter(({ access, remote }) => (access === 'write' || access === 'append') && !remote);
    this.#keep(
      written
        .slice(0, MAX_FILES)
        .filter(savesPage)
        .flatMap(({ locations }) => locations),
    );
  }

  /** For an untrusted result. */
  noteNamed(texts: readonly string[]): void {
    const surroundings = this.#surroundings();
    if (surroundings.isRemote) return;
    const names = new Set<string>();
    for (const text of texts) {
      for (const [, linked, quoted, bare] of text.matchAll(NAMES_FILE)) {
        const name = linked ?? quoted ?? bare ?? '';
        if (names.size < MAX_FILES && /\.\w{1,8}$/.test(name)) names.add(name);
      }
    }
    this.#keep([...names].flatMap((name) => readPath(name, 'mention', surroundings).locations).filter(isFresh));
  }

  /** For a file that the client itself names, which may be empty or old while its command still runs. */
  noteFile(file: string): void {
    this.#keep(readPath(file, 'mention', this.#surroundings()).locations);
  }

  #holdsAny(locations: readonly string[]): boolean {
    const { home, roots } = this.#surroundings();
    const downloads = `${home}/Downloads`;
    const isDownload = (path: string): boolean =>
      isWithin(path, downloads) && !roots.some((root) => root.startsWith(`${downloads}/`) && isWithin(path, root));
    if (locations.some((path) => BROWSER_FOLDER.test(path) || isDownload(path))) return true;
    if (locations.length === 0 || !this.#saved.mayHave('')) return false;
    if (locations.length <= MAX_FILES) return locations.some((path) => this.#saved.get('', keyOf(path)));
    const keys = new Set(this.#saved.entries('').map(([key]) => key));
    return locations.some((path) => keys.has(keyOf(path)));
  }

  #keep(files: readonly string[]): void {
    if (files.length === 0) return;
    const paths = new Set(files.flatMap((file) => [file, `${posix.dirname(file)}/`]));
    this.#state.transaction(() => {
      for (const path of paths) this.#saved.set('', keyOf(path), true);
    });
  }
}

/** A path can hold a secret. macOS and Windows ignore case. */
function keyOf(path: string): string {
  return sha256(path.toLowerCase()).slice(0, 32);
}

function isFresh(path: string): boolean {
  try {
    // Looking at a network share would sign in to it.
    const status = path.startsWith('//') ? undefined : statSync(path, { throwIfNoEntry: false });
    return status?.isFile() === true && Date.now() - status.mtimeMs < FRESH_MS;
  } catch {
    return false;
  }
}
