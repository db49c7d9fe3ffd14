// The guards' tables, as answers about the paths that a confined server is shown.

import { existsSync } from 'node:fs';
import type { Surroundings } from '../facts/types.ts';
import { LOCK_NAME } from '../shared/types.ts';
import { hookRoleOf } from './hook-files.ts';
import { holdsNoSecret } from './looking/project-files.ts';
import { comparable, holdsHome, isInProject, isInside, type OwnFiles, placesOf } from './places.ts';
import { ALWAYS_SECRET, isLogin, isSecretFile, nameOf } from './secret-files.ts';
import { isStartUpFile, isSystemFile } from './system-files.ts';

/** These send git to another configuration, or add to it. So does `.git` itself, where it is a file. */
const GIT_REDIRECTS = /\/\.git\/(.+\/)?(commondir|gitdir|config\.worktree)$/;

/** No table names source code, a document or a picture, unless by its folder or in one of the ways below. */
const ORDINARY = /\.([cm]?[jt]sx?|py|rs|go|java|kt|swift|[ch](pp)?|cs|rb|php|vue|s?css|html|mdx?|map|svg|png|jpg)$/;
const MAYBE_MORE = /\/(\.|id_)/i;

/** Each takes a real, absolute path. */
export function confinedPaths(surroundings: Surroundings, own: OwnFiles) {
  const places = placesOf(surroundings);
  const ownHomes = [own.home, `${surroundings.home}/.config/portcullis`].map(comparable);
  const ownFiles = [...own.policyFiles, ...(own.program ? [own.program] : [])].map(comparable);
  const moved = (own.movedPlaces?.() ?? []).map(([real, usual]) => [comparable(real), places.home + usual.slice(1)]);
  const startsCode = (location: string): boolean =>
    isStartUpFile(location, places.home) || (hookRoleOf(location) ?? 'folder') !== 'folder';
  return {
    isOurs(path: string): boolean {
      const location = comparable(path);
      return [...ownHomes, ...ownFiles].some((ours) => isInside(location, ours));
    },
    isSecret(path: string): boolean {
      const location = comparable(path);
      return isSecretFile(location) || ownHomes.some((home) => isInside(location, home));
    },
    /** Whether a project's file has only the name of a secret. */
    isHarmless(path: string): boolean {
      const location = comparable(path);
      // Python projects often call their virtual environment `.env`.
      if (nameOf(location) === '.env' && existsSync(`${path}/pyvenv.cfg`)) return true;
      if (ALWAYS_SECRET.includes(nameOf(location)) || !isSecretFile(location) || isLogin(location)) return false;
      if (!isInProject(location, places)) return false;
      return holdsNoSecret(path);
    },
    isOrdinary: (path: string): boolean => ORDINARY.test(path) && !MAYBE_MORE.test(path),
    isReadOnly(path: string, isFolder: boolean): boolean {
      const location = comparable(path);
      if (startsCode(location) || ownFiles.includes(location) || GIT_REDIRECTS.test(location)) return true;
      if (!isFolder && ['.git', LOCK_NAME].includes(nameOf(location))) return true;
      return moved.some(
        ([real = '', usual]) => isInside(location, real) && startsCode(usual + location.slice(real.length)),
      );
    },
    holdsHome: (path: string): boolean => holdsHome(comparable(path), places.home),
    isSystem: (path: string): boolean => isSystemFile(comparable(path), places),
  };
}
