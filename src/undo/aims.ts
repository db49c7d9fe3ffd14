// From the facts of a call to the places that have to be saved.
import { posix } from 'node:path';
import { changesFile } from '../facts/changes.ts';
import { isDiskRoot, isWithin, realLocation } from '../facts/locations.ts';
import type { Facts, PathFact, Surroundings } from '../facts/types.ts';
import { hasWildcard } from '../shared/glob.ts';
import { type Bytes, toBytes } from './bytes.ts';
import { glanceAt } from './disk.ts';
import { repositoryAround } from './git/repository.ts';
import type { Aims, Bounds, Named } from './types.ts';

/** How the facts write a part that cannot be told, and how a listing gives bytes that are no text. */
const UNTOLD = /[…\uFFFD]/;
const NOT_ON_DISK = /^\/(dev|proc|sys)\/(?!shm\/)/;
const TRACED_TEXTS = 8;
const TRACED_LENGTH = 512;
const GRAVEST_FIRST: readonly Named['fate'][] = ['deleted', 'overwritten', 'moved', 'touched'];

export function boundsOf({ roots, bases, home, temporary }: Surroundings): Bounds {
  return { project: toBytes(roots[0] ?? bases[0] ?? home), vast: [home, ...temporary].map(toBytes) };
}

export function isVast(folder: Bytes, { vast }: Pick<Bounds, 'vast'>): boolean {
  return isDiskRoot(folder) || vast.some((path) => isWithin(path, folder));
}

export function aimsOf(facts: Facts, surroundings: Surroundings): Aims {
  const { unreadIn, discards, commands, contents } = facts;
  const scripted = facts.scriptPaths.filter(({ isMadeAgain }) => !isMadeAgain);
  // What a script writes, or may not even delete, is saved without a question.
  const unasked = new Set<PathFact>(scripted.filter(({ access, isSure }) => access !== 'delete' || !isSure));
  const project = surroundings.roots[0] ?? surroundings.bases[0] ?? '';
  const folders = new Set(
    unreadIn.length > 0 || discards.some(({ folder }) => UNTOLD.test(folder))
      ? [project, ...unreadIn.map(toldPartOf)]
      : [],
  );
  // `make -C ../other` may do there what `make` may do here.
  for (const { target, remote } of folders.size > 0 ? facts.paths : []) {
    if (remote || isWithin(target, project) || !glanceAt(toBytes(target))?.isDirectory()) continue;
    const root = repositoryAround(toBytes(target))?.root;
    if (root !== undefined && !isVast(root, boundsOf(surroundings))) folders.add(target);
  }
  const realFolders = new Map<string, string>();
  const real = (location: string): Bytes => {
    const folder = posix.dirname(location);
    if (!realFolders.has(folder)) realFolders.set(folder, realLocation(folder));
    return toBytes(posix.join(realFolders.get(folder) ?? folder, posix.basename(location)));
  };
  const fates = new Map<Bytes, Named['fate']>();
  for (const fact of [...facts.paths, ...scripted].filter((path) => changesFile(path) && !path.remote)) {
    for (const location of fact.locations.filter((path) => !NOT_ON_DISK.test(path))) {
      // What a pattern deletes is listed beside it, but not what it makes.
      const isOpen = UNTOLD.test(location) || (fact.access !== 'delete' && hasWildcard(location));
      if (isOpen && !glanceAt(toBytes(location))) folders.add(toldPartOf(location));
      else {
        const path = real(location);
        const both = [fates.get(path), fateOf(fact, path, unasked.has(fact) || isScratch(location, surroundings))];
        fates.set(path, GRAVEST_FIRST.find((fate) => both.includes(fate)) ?? 'touched');
      }
    }
  }
  // `cp a b` is said to write both `b` and `b/a`.
  const parents = new Set([...fates.keys()].map((path) => posix.dirname(path)));
  const isOnlyParent = (path: Bytes): boolean =>
    parents.has(path) && fates.get(path) === 'touched' && glanceAt(path)?.isDirectory() === true;
  return {
    ...boundsOf(surroundings),
    discards,
    traces: commands.length === 0 && contents.length > 0 ? tracesOf(contents) : undefined,
    isOpen: folders.size > 0,
    folders: [...folders].filter((folder) => isWorkplace(folder, surroundings)).map(toBytes),
    named: [...fates].flatMap(([path, fate]) => (isOnlyParent(path) ? [] : { path, fate })),
  };
}

/** The ends of each text, without the mark that a patch puts before a new line. */
function tracesOf(contents: readonly string[]): Bytes[] {
  return contents.slice(-TRACED_TEXTS).flatMap((text) => {
    const lines = `${text.slice(0, TRACED_LENGTH)}\n${text.slice(-TRACED_LENGTH)}`.split(/\r?\n\+?/);
    return [...new Set(lines.map((line) => toBytes(line.trim())))].filter((line) => line !== '');
  });
}

function fateOf({ access, recursive, moved }: PathFact, path: Bytes, isDisposable: boolean): Named['fate'] {
  if (moved || (isDisposable && access === 'delete')) return 'moved';
  if (isDisposable || (access !== 'delete' && access !== 'write')) return 'touched';
  if (glanceAt(path)?.isDirectory()) return access === 'delete' && recursive ? 'deleted' : 'touched';
  return access === 'delete' ? 'deleted' : 'overwritten';
}

/** The folder above the first name that is not spelled out. */
function toldPartOf(path: string): string {
  if (glanceAt(toBytes(path))) return path;
  const names = path.split('/');
  const open = names.findIndex((name) => UNTOLD.test(name) || hasWildcard(name));
  return open === -1 ? path : names.slice(0, open).join('/');
}

/** A command that runs in the system's own folders is no reason to copy them. */
function isWorkplace(folder: string, { home, roots, bases, temporary }: Surroundings): boolean {
  const isOurs = [home, ...roots, ...bases.slice(0, 1), ...temporary].some((place) => isWithin(folder, place));
  return folder !== '' && (isOurs || glanceAt(toBytes(`${folder}/.git`)) !== undefined);
}

/** It is saved like anything else, but nobody wants to be asked about it. */
function isScratch(path: string, { home, roots, temporary }: Surroundings): boolean {
  const isIn = (folders: readonly string[]): boolean => folders.some((folder) => isWithin(path, folder));
  return isIn(temporary) && !isIn([home, ...roots]);
}
