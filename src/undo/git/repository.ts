// Finding a repository, and reading its refs and commits.
import { readFileSync } from 'node:fs';
import { realLocation } from '../../facts/locations.ts';
import { type Bytes, below, isText, native, toBytes, toText, upwardsFrom } from '../bytes.ts';
import { glanceAt } from '../disk.ts';
import type { Objects, Repository, RepositoryState } from '../types.ts';
import { fields, type Git } from './run.ts';

export interface Committed {
  /** As git writes it: `100644`, `100755`, `120000` for a link, `040000` for a folder, `160000` for a submodule. */
  readonly mode: string;
  readonly id: string;
}

export type Refs = Pick<RepositoryState, 'head' | 'refs' | 'stashes'>;

const MAX_POINTER_BYTES = 8192;
/** Beyond this, listing a whole commit costs less than matching each path. */
const MAX_PATHS_ASKED = 64;

/** Undefined too where its folder's name is no text, since a program can be started in no such folder. */
export function repositoryAt(root: Bytes): Repository | undefined {
  const marker = below(root, '.git');
  if (!glanceAt(marker) || !isText(root)) return undefined;
  const gitFolder = realLocation(pointerIn(marker)?.replace(/^gitdir: /, '') ?? '.git', toText(root));
  const common = realLocation(pointerIn(toBytes(`${gitFolder}/commondir`)) ?? '.', gitFolder);
  const isWhole = glanceAt(toBytes(`${gitFolder}/HEAD`)) && glanceAt(toBytes(`${common}/objects`));
  return isWhole ? { root, gitFolder, common } : undefined;
}

export function repositoryAround(path: Bytes): Repository | undefined {
  for (const folder of upwardsFrom(path)) {
    const repository = repositoryAt(folder);
    if (repository) return repository;
  }
  return undefined;
}

/** The path that one of git's small files holds. */
export function pointerIn(file: Bytes): string | undefined {
  const status = glanceAt(file);
  return status?.isFile() && status.size < MAX_POINTER_BYTES ? readFileSync(native(file), 'utf8').trimEnd() : undefined;
}

export function readRefs(git: Git, repository: Repository): Refs {
  const ask = (...words: string[]): Bytes[] => fields(git.own(repository, words, { accepts: [1] }), '\n');
  const listed = ask('for-each-ref', '--format=%(HEAD)%(objectname) %(refname)', 'refs/heads', 'refs/stash');
  const refs: Record<Bytes, string> = {};
  for (const line of listed) {
    const [commit = '', name = ''] = line.slice(1).split(' ');
    refs[name] = commit;
    if (line.startsWith('*')) refs.HEAD = name;
  }
  refs.HEAD ??= ask('symbolic-ref', '-q', 'HEAD')[0] ?? ask('rev-parse', '-q', '--verify', 'HEAD')[0] ?? '';
  const { 'refs/stash': stash, ...branches } = refs;
  const log = ['log', '-g', '--no-show-signature', '--no-mailmap', '--no-notes', '--format=%H %gs', 'refs/stash', '--'];
  const stashes = (stash ? ask(...log) : []).map((line) => {
    const space = line.indexOf(' ');
    return { commit: line.slice(0, space), message: line.slice(space + 1) };
  });
  return { head: isBranchName(refs.HEAD) ? refs[refs.HEAD] : refs.HEAD || undefined, refs: branches, stashes };
}

/** Undefined where the revision names none. */
export function commitNamed(git: Git, repository: Repository, revision: string): string | undefined {
  if (revision.startsWith('-')) return undefined;
  const words = ['rev-parse', '-q', '--verify', `${revision}^{commit}`];
  return /^[0-9a-f]+$/m.exec(git.own(repository, words, { accepts: [1, 128] }))?.[0];
}

export function isBranchName(value: string | undefined): boolean {
  return value?.startsWith('refs/') ?? false;
}

/** What a commit holds at, below and above these paths, and perhaps more. */
export function committedIn(
  git: Git,
  objects: Objects,
  commit: string | undefined,
  paths: readonly Bytes[],
): Map<Bytes, Committed> {
  if (commit === undefined || paths.length === 0) return new Map();
  const isFew = paths.length <= MAX_PATHS_ASKED && paths.every((path) => path !== '' && isText(path));
  const words = ['ls-tree', '-r', '-t', '-z', commit, '--', ...(isFew ? paths.map(toText) : [])];
  return new Map(
    fields(git.onObjects(objects, words).toString('latin1')).map((line) => {
      const tab = line.indexOf('\t');
      return [line.slice(tab + 1), { mode: line.slice(0, 6), id: line.slice(line.lastIndexOf(' ', tab) + 1, tab) }];
    }),
  );
}

/** The index's entries for each path, as `MODE ID STAGE`, and the tag of each file that git was told not to look at. */
export function parseIndex(listing: Bytes): { entries: Map<Bytes, string[]>; overlooked: Map<Bytes, string> } {
  const entries = new Map<Bytes, string[]>();
  const overlooked = new Map<Bytes, string>();
  for (const line of fields(listing)) {
    const tab = line.indexOf('\t');
    const path = line.slice(tab + 1);
    entries.set(path, [...(entries.get(path) ?? []), line.slice(2, tab)]);
    if (line[0] !== 'H' && line[0] !== 'M') overlooked.set(path, line.charAt(0));
  }
  return { entries, overlooked };
}
