// Which files and refs a git command is told to throw away.
import { posix } from 'node:path';
import { isWithin } from '../facts/locations.ts';
import type { Discard } from '../facts/types.ts';
import { compileGlob } from '../shared/glob.ts';
import { type Bytes, below, liesIn, toBytes, toText, upwardsFrom } from './bytes.ts';
import { glanceAt, namesIn } from './disk.ts';
import { movedPaths } from './git/changes.ts';
import type { Look } from './git/look.ts';
import { commitNamed, isBranchName, pointerIn, repositoryAround } from './git/repository.ts';
import { untrackedFolders } from './git/survey.ts';
import { viewOf } from './git/view.ts';
import { Need, type Scan } from './scan.ts';
import type { Named } from './types.ts';

/** The folders of the worktrees that are to be removed. Git takes the end of such a path for the whole. */
export function worktreesOf({ kind, folder, names }: Discard): Named[] {
  const common = kind === 'worktree' ? repositoryAround(toBytes(folder))?.common : undefined;
  const roots = (common ? namesIn(`${common}/worktrees`) : []).map((name) =>
    posix.dirname(pointerIn(toBytes(`${common}/worktrees/${name}/gitdir`)) ?? ''),
  );
  const isMeant = (root: string): boolean =>
    names.some((name) => root === posix.resolve(folder, name) || root.endsWith(`/${name}`) || name.includes('…'));
  return roots
    .filter((root) => root !== '.' && isMeant(root))
    .map((root) => ({ path: toBytes(root), fate: 'deleted' }));
}

/** Those that exist. A name that cannot be told may be any of them. */
export function refsOf({ kind, names }: Discard, { state: { refs, stashes } }: Look): Bytes[] {
  const current = isBranchName(refs.HEAD) ? toText(refs.HEAD ?? '') : 'HEAD';
  const patterns = (kind === 'ref' ? names : []).map((name) =>
    compileGlob(name === 'HEAD' ? current : openEnded(name)),
  );
  const all = [...Object.keys(refs), ...(stashes.length > 0 ? ['refs/stash'] : [])];
  return all.filter((name) => patterns.some((matches) => matches(toText(name))));
}

function openEnded(pattern: string): string {
  return pattern.replace(/[*…]+/g, '**');
}

/** Marks what goes as doomed, and returns those paths. The repository's work has been scanned. */
export function markDiscarded(scan: Scan, discard: Discard, look: Look): Bytes[] {
  const { kind } = discard;
  const isNamed = matcherOf(discard, look);
  if (kind === 'edits') {
    const paths = [...look.edited, ...look.unlike].filter(isNamed);
    for (const path of paths)
      if (scan.found.get(path)?.entry.kind !== 'folder') scan.walk(path, Need.doomed, look, 'work');
    const displaced = untrackedInTheWay(scan, discard, look).filter(isNamed);
    for (const path of displaced) scan.walk(path, Need.doomed, look, 'work');
    return [...paths, ...displaced];
  }
  if (kind !== 'untracked' && kind !== 'ignored' && kind !== 'repositories') return [];
  if (kind === 'untracked') addEmptyFolders(scan, look);
  const nested = new Set(
    [...scan.looks.keys()].filter((root) => root !== look.state.root && isWithin(root, look.state.root)),
  );
  const goes = (path: Bytes): boolean => {
    const isIgnored = liesIn(path, look.ignored);
    if (!isNamed(path) || !(isIgnored || liesIn(path, look.untracked))) return false;
    return kind === 'repositories' ? nested.has(path) : isIgnored === (kind === 'ignored') && !liesIn(path, nested);
  };
  // A folder that was too large to look into in passing gets a second, longer look.
  for (const [path, { why }] of [...scan.gaps]) {
    if (why === undefined || !goes(path)) continue;
    scan.gaps.delete(path);
    scan.walk(path, Need.doomed, look, 'work');
  }
  const paths = [...scan.found.keys()].filter(goes);
  for (const path of paths) {
    const found = scan.found.get(path);
    if (kind === 'repositories') scan.walk(path, Need.doomed, look, 'whole');
    else if (found) scan.found.set(path, { ...found, need: Need.doomed });
  }
  return paths;
}

/** The untracked and ignored files at paths that the source holds. */
function untrackedInTheWay({ git }: Scan, { source }: Discard, { state, untracked, ignored }: Look): Bytes[] {
  if (source === undefined || untracked.size + ignored.size === 0) return [];
  const head = source === 'HEAD' ? state.head : commitNamed(git, state, source);
  // What the current commit holds too is untracked only if it was taken out of the index.
  const paths = head ? [...movedPaths(git, state, { head }), ...state.missing] : [];
  return paths
    .map((path) => below(state.root, path))
    .filter((path) => (liesIn(path, untracked) || liesIn(path, ignored)) && glanceAt(path));
}

/** `git clean` takes them, also those that are newer than the survey. */
function addEmptyFolders(scan: Scan, look: Look): void {
  for (const name of untrackedFolders(scan.git, viewOf(scan.git, look.state).folder, look.state)) {
    const path = below(look.state.root, name);
    if (look.untracked.has(path)) continue;
    look.untracked.add(path);
    scan.walk(path, Need.work, look, 'work');
  }
}

export function matcherOf(
  { folder, names, spares = [] }: Discard,
  { state, untracked, ignored }: Look,
): (path: Bytes) => boolean {
  const patterns = names.map((name) => {
    // A path with git's own magic may stand for anything in the repository.
    const literal = name.startsWith(':') ? toText(state.root) : posix.resolve(folder, name);
    // A bracket in the folder's own name is no pattern.
    const matches = compileGlob(openEnded(posix.resolve(folder.replaceAll('[', '?'), name)));
    return (path: string): boolean => path === literal || matches(path);
  });
  const spared = spares.filter((spare) => spare !== '*/').map((spare) => compileGlob(spare.replace(/^\/|\/$/g, '')));
  const sparesFolders = spares.includes('*/');
  return (path) => {
    const [, ...folders] = upwardsFrom(path);
    if (sparesFolders && folders.some((above) => untracked.has(above) || ignored.has(above))) return false;
    const places = [path, ...folders].filter((above) => isWithin(above, state.root)).map(toText);
    const start = toText(state.root).length + 1;
    if (places.some((place) => spared.some((is) => is(posix.basename(place)) || is(place.slice(start))))) return false;
    return names.length === 0 || places.some((place) => patterns.some((matches) => matches(place)));
  };
}
