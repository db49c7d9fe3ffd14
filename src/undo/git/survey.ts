// What `git status` does not tell, though it decides whether a commit can give a file back as it was.
import { type Bytes, below, upwardsFrom } from '../bytes.ts';
import { glanceAt } from '../disk.ts';
import type { Objects, Repository, RepositoryState } from '../types.ts';
import { parseIndex } from './repository.ts';
import { fields, type Git } from './run.ts';

export interface Survey extends Omit<RepositoryState, keyof Repository> {
  /** Files that git may call unchanged though the commit has other bytes: converted, filtered or overlooked ones. */
  readonly unlike: readonly Bytes[];
  readonly submodules: readonly Bytes[];
  readonly folders: readonly Bytes[];
  /** The committed files and folders by their real mode, where they are few enough to look at after each call. */
  readonly byMode: readonly (readonly [number, readonly Bytes[]])[];
}

type Found = Omit<Survey, 'head' | 'refs' | 'stashes' | 'format' | 'upstreams'>;

const MAX_MODES_WATCHED = 500;

export const SUBMODULE = '160000';
export const LINK = '120000';
export const FOLDER = '040000';

export function survey(
  git: Git,
  view: string,
  repository: Repository & Objects,
  head: string | undefined,
  hasFilters: boolean,
): Found {
  const ask = (...words: string[]): Bytes => git.inView(view, repository, words);
  const { entries, overlooked } = parseIndex(ask('ls-files', '-z', '-s', '-v'));
  const unlike = new Set(hasFilters ? filteredFiles(git, view, repository) : []);
  const submodules = [...entries].flatMap(([path, [entry]]) => (entry?.startsWith(SUBMODULE) ? [path] : []));
  const staged: [Bytes, string[]][] = [];
  const absent = new Set<Bytes>();
  const missing: Bytes[] = [];
  const modes = new Map<string, Map<number, Bytes[]>>();

  for (const line of head ? fields(ask('ls-tree', '-r', '-t', '-l', '-z', head)) : []) {
    const tab = line.indexOf('\t');
    const path = line.slice(tab + 1);
    const [mode = '', , id, size] = line.slice(0, tab).split(/ +/);
    if (mode !== FOLDER) {
      const indexed = entries.get(path) ?? [];
      if (indexed.join() !== `${mode} ${id} 0`) staged.push([path, indexed]);
      entries.delete(path);
    }
    // A sparse checkout leaves out whole folders.
    const isLeftOut = absent.size > 0 && [...upwardsFrom(path)].some((folder) => absent.has(folder));
    const status = isLeftOut || mode === SUBMODULE ? undefined : glanceAt(below(repository.root, path));
    if (!status) {
      if (mode === FOLDER && !isLeftOut) absent.add(path);
      if (overlooked.has(path)) missing.push([...upwardsFrom(path)].findLast((above) => absent.has(above)) ?? path);
    } else if (mode === FOLDER ? status.isDirectory() : mode !== LINK && status.isFile()) {
      if (mode !== FOLDER && (overlooked.has(path) || status.size !== Number(size))) unlike.add(path);
      const paths = groupOf(modes, mode, () => new Map<number, Bytes[]>());
      groupOf(paths, status.mode & 0o7777, () => []).push(path);
    } else if (mode !== FOLDER && (overlooked.has(path) || !status.isSymbolicLink())) unlike.add(path);
  }
  for (const entry of entries) staged.push(entry);

  const usualModes: Record<string, number> = {};
  const otherModes: [Bytes, number][] = [];
  for (const [gitMode, paths] of modes) {
    const [usual, ...others] = [...paths].sort(([, left], [, right]) => right.length - left.length);
    if (usual) usualModes[gitMode] = usual[0];
    for (const [mode, rare] of others) for (const path of rare) otherModes.push([path, mode]);
  }
  const byMode = [...modes.values()].flatMap((paths) => [...paths]);
  const isFew = byMode.reduce((sum, [, paths]) => sum + paths.length, 0) <= MAX_MODES_WATCHED;
  return {
    unlike: [...unlike],
    submodules,
    folders: untrackedFolders(git, view, repository),
    byMode: isFew ? byMode : [],
    staged,
    missing: [...new Set(missing)],
    usualModes,
    otherModes,
  };
}

/** With the empty ones, which `git status` leaves out. */
export function untrackedFolders(git: Git, view: string, repository: Repository): Bytes[] {
  const names = fields(
    git.inView(view, repository, ['ls-files', '-z', '--others', '--directory', '--exclude-standard']),
  );
  return names.flatMap((name) => (name.endsWith('/') ? name.slice(0, -1) : []));
}

function filteredFiles(git: Git, view: string, repository: Repository): Bytes[] {
  const variables = { GIT_LITERAL_PATHSPECS: '0' };
  return fields(git.inView(view, repository, ['ls-files', '-z', '--', ':(exclude,attr:!filter)'], { variables }));
}

function groupOf<Key, Group>(groups: Map<Key, Group>, key: Key, make: () => Group): Group {
  const group = groups.get(key) ?? make();
  groups.set(key, group);
  return group;
}
