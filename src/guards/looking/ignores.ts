// Which files a search leaves out: by its own globs, by ignore files, or because git does not track them.

import { posix } from 'node:path';
import { bytesOf, isMissing, textOf } from '../../facts/disk.ts';
import { compileGlob, expandBraces } from '../../shared/glob.ts';
import { foldersAbove } from '../places.ts';

const MAX_BYTES = 256 * 1024;
const MAX_INDEX_BYTES = 64 * 2 ** 20;
const MAX_GLOB = 1000;
const MAX_SPELLINGS = 64;

/** True where the last line that matches names the path, false where it is negated, undefined where none matches. */
export type Listing = (relativePath: string, isFolder: boolean) => boolean | undefined;

/** Lines in the syntax of `.gitignore`. */
export function listingOf(lines: readonly string[]): Listing {
  const rules = lines
    .filter((line) => line.length <= MAX_GLOB)
    .map((line) => {
      const glob = line.replace(/^!/, '').replace(/\/$/, '');
      const spelled = glob.replace(/^\.?\//, '').replace(/(?<=^|\/)\*\*\//g, '{,**/}');
      const matchers = (expandBraces(spelled, MAX_SPELLINGS) ?? [glob]).map(compileGlob);
      return {
        names: !line.startsWith('!'),
        onlyFolders: line.endsWith('/'),
        isAnchored: glob.includes('/'),
        matchers,
      };
    });
  return (path, isFolder) =>
    rules.findLast(
      ({ onlyFolders, isAnchored, matchers }) =>
        (isFolder || !onlyFolders) && matchers.some((matches) => matches(isAnchored ? path : posix.basename(path))),
    )?.names;
}

/** For one call: each ignore file is read at most once. */
export class Ignores {
  readonly #home: string;
  readonly #listings = new Map<string, Listing>();

  constructor(home: string) {
    this.#home = home;
  }

  /** False where a line brings it back, which also counts for a hidden file. The nearest ignore file decides. */
  names(path: string, isFolder: boolean): boolean | undefined {
    const folders = foldersAbove(path);
    const top = folders.findIndex(isRepository);
    const sources = [
      ...['.rgignore', '.ignore'].flatMap((name) => folders.map((folder) => [folder, `${folder}/${name}`])),
      ...folders.slice(0, top + 1).map((folder) => [folder, `${folder}/.gitignore`]),
      ...(top === -1
        ? []
        : [`${folders[top]}/.git/info/exclude`, this.#globalFile()].map((file) => [folders[top], file])),
    ];
    for (const [folder = '', file = ''] of sources) {
      const answer = this.#listing(file)(path.slice(folder.length + 1), isFolder);
      if (answer !== undefined) return answer;
    }
    return undefined;
  }

  /** Git is not run: that would cost more than the hook, and a repository's configuration can make it run anything. */
  isTracked(path: string): boolean {
    const top = foldersAbove(path).find(isRepository);
    if (top === undefined) return false;
    const link = /^gitdir: (.+)/.exec(textOf(`${top}/.git`, MAX_BYTES) ?? '')?.[1];
    const file = posix.resolve(top, link?.trim() ?? '.git', 'index');
    if (isMissing(file)) return false;
    const index = bytesOf(file, MAX_INDEX_BYTES);
    // Version 4 shortens its paths.
    if (!index || index[7] === 4) return this.names(path, false) !== true;
    const name = Buffer.from(`${path.slice(top.length + 1)}\0`);
    for (let at = index.indexOf(name); at >= 4; at = index.indexOf(name, at + 1)) {
      // Before a path stands its length, and perhaps two bytes of flags.
      if ([2, 4].some((back) => (index.readUInt16BE(at - back) & 0xfff) === name.length - 1)) return true;
    }
    return false;
  }

  #globalFile(): string {
    const named = /^[ \t]*excludesfile[ \t]*=[ \t]*"?([^"\r\n]+)/im.exec(
      textOf(`${this.#home}/.gitconfig`, MAX_BYTES) ?? '',
    );
    return (named?.[1]?.trim() ?? '~/.config/git/ignore').replace(/^~/, () => this.#home);
  }

  #listing(file: string): Listing {
    let listing = this.#listings.get(file);
    if (!listing) {
      const lines = (textOf(file, MAX_BYTES) ?? '').split('\n').map((line) => line.trimEnd());
      listing = listingOf(lines.filter((line) => line !== '' && !line.startsWith('#')));
      this.#listings.set(file, listing);
    }
    return listing;
  }
}

function isRepository(folder: string): boolean {
  return !isMissing(`${folder}/.git`);
}
