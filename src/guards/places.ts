import type { MovedPlace } from '../facts/client-places.ts';
import type { Surroundings } from '../facts/types.ts';

/** The firewall's own files, at their real locations. */
export interface OwnFiles {
  readonly home: string;
  readonly policyFiles: readonly string[];
  /** The folder of the program that a hook's line runs. */
  readonly program?: string;
  /** It looks at the disk, so only a call that changes a file, or may read a login, asks. */
  readonly movedPlaces?: () => readonly MovedPlace[];
}

/** The surroundings, in the form that `comparable` gives. */
export interface Places {
  readonly home: string;
  /** The roots that say where the work is. One that holds the home does not. */
  readonly projects: readonly string[];
  readonly temporary: readonly string[];
}

const ANY_HOME = /^(\/root|\/var\/root|(\/mnt\/[a-z]|[a-z]:)?\/(home|users)\/[^/]+)(?=\/|$)/;
const HOLDS_HOMES = /^(\/mnt\/[a-z]|[a-z]:)?(\/|\/home|\/users)?$/;
/** Windows' temporary folders, which a command may name on any system. */
const WINDOWS_TEMPORARY = /\/appdata\/local\/temp\/.|^[a-z]:\/(windows\/)?te?mp\/./;
const IN_PRIVATE = ['/private/etc', '/private/var', '/private/tmp'];
const known = new WeakMap<Surroundings, Places>();

export function placesOf(surroundings: Surroundings): Places {
  let places = known.get(surroundings);
  if (!places) {
    const home = comparable(surroundings.home);
    const projects = surroundings.roots.map(comparable).filter((root) => !isInside(home, root));
    places = { home, projects, temporary: surroundings.temporary.map(comparable) };
    known.set(surroundings, places);
  }
  return places;
}

/**
 * One form for the spellings that some system takes for the same file. macOS and Windows ignore case. Windows ignores
 * dots and spaces at the end of a name, and reads `name::$DATA` as `name`. macOS keeps `/etc` in `/private`.
 * A carriage return there is left over from the end of a Windows line.
 */
export function comparable(location: string): string {
  const lower = location.toLowerCase();
  const path = IN_PRIVATE.some((folder) => isInside(lower, folder)) ? lower.slice('/private'.length) : lower;
  if (!/[. \r](\/|$)|:[^/]/.test(path)) return path;
  const plainName = (name: string): string => name.replace(/(?<!^[a-z]?):.*/s, '').replace(/(?<![. \r])[. \r]+$/, '');
  return path.split('/').map(plainName).join('/');
}

export function isInside(path: string, folder: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || folder.endsWith('/') || path[folder.length] === '/')
  );
}

/** The path with `~` for the home that it lies in, be that anybody's. */
export function fromHome(path: string, home: string): string | undefined {
  const folder = isInside(path, home) ? home : ANY_HOME.exec(path)?.[0];
  return folder === undefined ? undefined : `~${path.slice(folder.length)}`;
}

/** A home, or a folder above one. */
export function holdsHome(path: string, home: string): boolean {
  return isInside(home, path) || HOLDS_HOMES.test(path) || fromHome(path, home) === '~';
}

export function isInProject(path: string, { projects }: Places): boolean {
  return projects.some((project) => isInside(path, project));
}

/** Below a temporary folder. A home or a project that is kept there is not temporary. */
export function isTemporary(path: string, { home, projects, temporary }: Places): boolean {
  const isKeptIn = (folder: string): boolean =>
    [home, ...projects].some((kept) => isInside(kept, folder) && isInside(path, kept));
  return (
    WINDOWS_TEMPORARY.test(path) ||
    temporary.some((folder) => path !== folder && isInside(path, folder) && !isKeptIn(folder))
  );
}

/** `folder/*` reaches as much as `folder`. */
export function withoutWildcard(path: string): string {
  const names = path.split('/');
  while (names.length > 1 && /^(\*+|\*\.\*|\.\*|\.\[[!^]\.\]\*|\.\?\?\*)$/.test(names.at(-1) ?? '')) names.pop();
  return names.length > 1 ? names.join('/') : `${names[0]}/`;
}

/** The nearest first. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index)).reverse();
}
