// No table can name what a repository's own configuration sends git to.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expandHome } from '../../facts/paths.ts';
import { gitFoldersOf } from '../../facts/worktrees.ts';
import { readSettings, routeTo } from './paths.ts';

const SETTING = /^[ \t]*(?:\[[^\]\n]*\][ \t]*)?(hookspath|path)[ \t]*=[ \t]*(?:"([^"\n]*)"|([^#;\n]*))/gim;

/** The real paths of the files that the configuration includes, the folder of hooks, and the scripts that hooks link to. */
export function gitObeys(folder: string, userHome: string): string[] {
  const git = gitFoldersOf(folder);
  if (!git) return [];
  const configs = new Set([join(git.common, 'config')]);
  const hookFolders = [join(git.common, 'hooks')];
  for (const config of configs) {
    for (const [, key = '', quoted, bare = ''] of (readSettings(config) ?? '').matchAll(SETTING)) {
      const value = expandHome(quoted ?? bare.trim(), userHome);
      const included = routeTo(resolve(config, '..', value));
      if (key.toLowerCase() === 'hookspath') hookFolders.push(resolve(git.top, value));
      else if (included?.isFile) configs.add(included.real);
    }
  }
  const hooks = hookFolders.flatMap((path) =>
    routeTo(path)?.isFolder ? [path, ...linksIn(path).map((name) => join(path, name))] : [],
  );
  return [...configs, ...hooks].flatMap((path) => routeTo(path)?.real ?? []);
}

function linksIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isSymbolicLink() ? entry.name : []));
  } catch {
    // What cannot be listed is hidden whole.
    return [];
  }
}
