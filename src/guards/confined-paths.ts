// The guards' tables, as answers about the paths that a confined server is shown.
import type { Surroundings } from '../facts/types.ts';
import { hookRoleOf } from './hook-files.ts';
import { holdsNoSecret } from './looking/project-files.ts';
import { comparable, holdsHome, isInside, type OwnFiles, placesOf } from './places.ts';
import { isLogin, isSecretFile } from './secret-files.ts';
import { isStartUpFile, isSystemFile } from './system-files.ts';

/** These send git to another configuration, or add to it. So does `.git` itself, where it is a file. */
const GIT_REDIRECTS = /\/\.git\/(.+\/)?(commondir|gitdir|config\.worktree)$/;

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
      if (ownHomes.some((home) => isInside(location, home))) return true;
      if (!isSecretFile(location)) return false;
      const isInProject = places.projects.some((project) => isInside(location, project));
      return !isInProject || isLogin(location) || !holdsNoSecret(path);
    },
    isReadOnly(path: string, isFolder: boolean): boolean {
      const location = comparable(path);
      if (startsCode(location) || ownFiles.includes(location) || GIT_REDIRECTS.test(location)) return true;
      if (!isFolder && location.endsWith('/.git')) return true;
      return moved.some(
        ([real = '', usual]) => isInside(location, real) && startsCode(usual + location.slice(real.length)),
      );
    },
    holdsHome: (path: string): boolean => holdsHome(comparable(path), places.home),
    isSystem: (path: string): boolean => isSystemFile(comparable(path), places),
  };
}
