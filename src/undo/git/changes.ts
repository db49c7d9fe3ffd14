// What became of a repository's refs, stashes and index.
import type { Bytes } from '../bytes.ts';
import type { Change, RefChange, RepositoryState, Stash } from '../types.ts';
import { blobsOf } from './look.ts';
import { isAncestor } from './objects.ts';
import { committedIn, isBranchName } from './repository.ts';
import { fields, type Git } from './run.ts';
import { FOLDER } from './survey.ts';

/** The paths at which the two states' commits differ. */
export function movedPaths(
  git: Git,
  before: RepositoryState,
  after: Pick<RepositoryState, 'head'> | undefined,
): Bytes[] {
  const commits = [before.head, after?.head].flatMap((commit) => commit ?? []);
  if (before.head === after?.head) return [];
  const words = commits.length === 2 ? ['diff-tree', '--no-renames'] : ['ls-tree'];
  return fields(git.onObjects(before, [...words, '-r', '-z', '--name-only', ...commits]).toString('latin1'));
}

export function repositoryChanges(
  git: Git,
  before: RepositoryState,
  after: RepositoryState,
  moved: readonly Bytes[],
  stored: ReadonlySet<string>,
): Change[] {
  const { root, gitFolder, common, format } = before;
  const repository = { root, gitFolder, common, format };
  const changes: Change[] = [];
  for (const name of new Set([...Object.keys(before.refs), ...Object.keys(after.refs)])) {
    const [was, is] = [before.refs[name], after.refs[name]];
    if (was === is) continue;
    const isLoss =
      was !== undefined && name !== 'HEAD' ? !is || !isAncestor(git, before, was, is) : leavesCommit(was, is);
    const upstream = is
      ? []
      : before.upstreams.filter(([key]) => key.replace(/^branch\.(.*)\.\w+$/, 'refs/heads/$1') === name);
    changes.push({ kind: 'ref', repository, name, before: was, after: is, upstream, isLoss } satisfies RefChange);
  }
  if (JSON.stringify(before.stashes) !== JSON.stringify(after.stashes)) {
    changes.push({ kind: 'stash', repository, before: before.stashes, after: after.stashes });
  }

  const [stagedBefore, stagedAfter] = [new Map(before.staged), new Map(after.staged)];
  const paths = [...new Set([...stagedBefore.keys(), ...stagedAfter.keys(), ...moved])].filter(
    (path) => !stagedBefore.has(path) || stagedBefore.get(path)?.join() !== stagedAfter.get(path)?.join(),
  );
  const indexOf = (state: RepositoryState, staged: typeof stagedAfter): ((path: Bytes) => readonly string[]) => {
    const committed = committedIn(git, state, state.head, paths);
    return (path) => {
      const held = committed.get(path);
      return staged.get(path) ?? (held && held.mode !== FOLDER ? [`${held.mode} ${held.id} 0`] : []);
    };
  };
  const [indexBefore, indexAfter] = [indexOf(before, stagedBefore), indexOf(after, stagedAfter)];
  for (const path of paths) {
    const [was, is] = [indexBefore(path), indexAfter(path)];
    if (was.join() === is.join()) continue;
    changes.push({
      kind: 'index',
      repository,
      path,
      before: was,
      after: is,
      stored: blobsOf(was).filter((id) => stored.has(id)),
    });
  }
  return changes;

  /** A detached HEAD is the only ref that its commits may have. */
  function leavesCommit(was: string | undefined, is: string | undefined): boolean {
    return !!was && !isBranchName(was) && !!is && !isBranchName(is) && !isAncestor(git, before, was, is);
  }
}

/** Those of `stashes` that `others` lacks. */
export function stashesBeyond(stashes: readonly Stash[], others: readonly Stash[]): Stash[] {
  const commits = new Set(others.map(({ commit }) => commit));
  return stashes.filter(({ commit }) => !commits.has(commit));
}

export function tipsOf({ refs, stashes }: Pick<RepositoryState, 'refs' | 'stashes'>): string[] {
  return [
    ...Object.values(refs).filter((value) => value && !isBranchName(value)),
    ...stashes.map(({ commit }) => commit),
  ];
}
