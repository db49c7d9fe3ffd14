// Where a lock lies. Every wrapper asks at its start, so this only looks at names.
import { lstatSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { gitFoldersOf, projectFolders } from '../../facts/worktrees.ts';
import { LOCK_NAME } from '../../shared/types.ts';

export interface LockPlace {
  readonly path: string;
  /** The project that it is for. A linked worktree may borrow the file from the main checkout. */
  readonly folder: string;
  /** Trust in the same text at any of these counts. */
  readonly trustedAt: readonly string[];
}

/** The nearest comes first. */
export function findLocks(workingDirectory: string): LockPlace[] {
  const folders = projectFolders(workingDirectory);
  const git = gitFoldersOf(workingDirectory);
  const isLinked = git !== undefined && git.own !== git.common;
  return folders.flatMap((folder) => {
    const twin = isLinked ? [join(dirname(git.common), relative(git.top, folder))] : [];
    const trustedAt = [folder, ...twin].map((checkout) => join(checkout, LOCK_NAME));
    const path = trustedAt.find(isThere);
    return path === undefined ? [] : { path, folder, trustedAt };
  });
}

/** A lock is about the client files of its own folder: not the person's, nor those of a project around it. */
export function isProjectFile(file: { readonly scope: string; readonly folder: string }, project: string): boolean {
  return file.scope === 'project' && file.folder === project;
}

/** A link that leads nowhere is a broken lock, and not the lack of one. */
function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
