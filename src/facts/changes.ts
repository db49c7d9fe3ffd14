import type { Facts, PathFact } from './types.ts';

export function changesFile({ access }: Pick<PathFact, 'access'>): boolean {
  return access === 'write' || access === 'append' || access === 'delete' || access === 'permissions';
}

/** False where the call is known to leave the files of this disk as they are. */
export function mayChangeFiles({ paths, discards, unreadIn }: Facts): boolean {
  return unreadIn.length > 0 || discards.length > 0 || paths.some((path) => changesFile(path) && !path.remote);
}
