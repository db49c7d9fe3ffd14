import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { entriesIn, textOf } from './disk.ts';
import { isWithin, realLocation } from './locations.ts';

/** The other checkouts of the repository that a project lies in. Git is not run: that would cost more than the hook. */
export function otherWorktrees(project: string): string[] {
  const real = realLocation(project);
  const folders = gitFoldersOf(real);
  if (!folders) return [];
  const { top, own, common } = folders;
  const records = existsSync(join(common, 'worktrees')) ? entriesIn(join(common, 'worktrees')) : [];
  // An unpacked archive can hold any `.git`, so a link counts only where the other side links back.
  const linked = records.flatMap(({ name }) => {
    const record = realLocation(join(common, 'worktrees', name));
    const folder = dirname(linkIn(record, 'gitdir') ?? '');
    return linkIn(folder, '.git') === record ? folder : [];
  });
  if (own !== join(top, '.git') && !linked.includes(top)) return [];
  const main = basename(common) === '.git' ? [dirname(common)] : [];
  return [...main, ...linked].filter((folder) => folder !== top && (top === real || !isWithin(real, folder)));
}

/** From a folder up to the top of its repository. Neither the home nor what lies above it is a subfolder's project. */
export function projectFolders(folder: string, homes = [homedir(), resolve(realLocation(homedir()))]): string[] {
  const above = dirname(folder);
  const isTop = above === folder || homes.includes(folder) || homes.includes(above) || existsSync(join(folder, '.git'));
  return isTop ? [folder] : [folder, ...projectFolders(above, homes)];
}

/** The checkout that a folder lies in, git's folder for that checkout, and the one that all checkouts share. */
export function gitFoldersOf(folder: string): { top: string; own: string; common: string } | undefined {
  let top = folder;
  while (!existsSync(join(top, '.git'))) {
    if (dirname(top) === top) return undefined;
    top = dirname(top);
  }
  const own = linkIn(top, '.git') ?? join(top, '.git');
  return { top, own, common: linkIn(own, 'commondir') ?? own };
}

/** Undefined for a folder, as `.git` is in the main checkout. */
function linkIn(folder: string, name: string): string | undefined {
  const path = textOf(join(folder, name))?.replace(/^gitdir: /, '');
  return path === undefined ? undefined : realLocation(path.trim(), folder);
}
