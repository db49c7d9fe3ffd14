import { changesFile } from '../facts/changes.ts';
import { isWithin } from '../facts/locations.ts';
import type { Access, PathFact, Surroundings } from '../facts/types.ts';
import type { RuleId } from '../shared/rules.ts';
import { LOCK_NAME } from '../shared/types.ts';
import { isGraveLoss, isOrdinaryFolder } from './deletion.ts';
import { hookRoleOf } from './hook-files.ts';
import { keepsToSource } from './looking/searches.ts';
import {
  comparable,
  fromHome,
  holdsHome,
  isInProject,
  isInside,
  isTemporary,
  type OwnFiles,
  type Places,
  placesOf,
  withoutWildcard,
} from './places.ts';
import { holdsSecretFolder, isInSecretFolder, isLogin, isSecretFile, isSharedFolder } from './secret-files.ts';
import { isDisk, isStartUpFile, isSystemFile } from './system-files.ts';

/** A path under judgement. `locations` and `target` are in the form that `comparable` gives. */
interface Case {
  readonly path: PathFact;
  readonly locations: readonly string[];
  readonly target: string;
  readonly places: Places;
  readonly own: OwnFiles;
  readonly isLocal: boolean;
  /** Looks at the disk, so only a path with a secret's name asks. */
  readonly isHarmless: (path: PathFact) => boolean;
}

const TOUCHES_CONTENTS: ReadonlySet<Access> = new Set(['read', 'write', 'delete']);
const CHANGES: ReadonlySet<Access> = new Set(['write', 'append', 'delete']);
const DEFAULT_HOME = '~/.config/portcullis';
const HARMLESS_DEVICES = /^\/dev\/(null|zero|u?random|std(in|out|err)|tty|fd\/\d+)$/;
const IS_RELATIVE = /^(?![/\\%$]|file:|[a-z]:)/i;

/** Every rule that holds gives a finding, so that an exception to one does not lift another. */
const PATH_RULES: readonly (readonly [RuleId, (subject: Case) => boolean])[] = [
  ['sensitive-path', exposesSecret],
  ['destructive-shell', destroys],
  ['self-protection', reachesOwnFiles],
  ['system-change', changesSystem],
  ['persistence', persists],
];

export function rulesForPath(
  path: PathFact,
  surroundings: Surroundings,
  own: OwnFiles,
  isHarmless: Case['isHarmless'],
): RuleId[] {
  if (path.locations.length === 0) return [];
  const locations = path.locations.map(comparable);
  const subject = {
    path,
    locations,
    target: comparable(path.target),
    places: placesOf(surroundings),
    own,
    isLocal: !surroundings.isRemote,
    isHarmless,
  };
  if (path.remote) {
    if (namesSecret(subject)) return ['sensitive-path'];
    // In a command, this is a path below a folder that cannot be told.
    return path.commandIndex !== undefined && persists(subject) ? ['persistence'] : [];
  }
  const ruleIds = PATH_RULES.filter(([, holds]) => holds(subject)).map(([ruleId]) => ruleId);
  if (isOutside(path, surroundings)) {
    ruleIds.push(path.climbs && escapes(subject) ? 'path-traversal' : 'outside-roots');
  }
  return ruleIds;
}

/** For a path that `destructive-shell` stops. */
export function deletesOrdinaryFolder({ access, locations, target }: PathFact, surroundings: Surroundings): boolean {
  const folder = withoutWildcard(comparable(target));
  return access === 'delete' && !locations.some(isDisk) && isOrdinaryFolder(folder, placesOf(surroundings));
}

/** A file server has a folder to break out of. A shell has none, and `..` is how it names the project next door. */
function escapes({ path, target, places }: Case): boolean {
  // A tool's `cwd` counts, since all that runs there is outside too.
  if (path.commandIndex === undefined) return true;
  if (path.access !== 'read') return TOUCHES_CONTENTS.has(path.access);
  const takesFolder = path.recursive === true && path.search === undefined;
  return path.sent === true || takesFolder || isSystemFile(target, places) || /^\/(dev|proc)\//.test(target);
}

function reachesOwnFiles(subject: Case): boolean {
  const { path, locations, places, own } = subject;
  const ownHome = comparable(own.home);
  const isOwn = (location: string): boolean =>
    isInside(location, ownHome) || isInside(fromHome(location, places.home) ?? '', DEFAULT_HOME);
  if (locations.some(isOwn)) return true;
  if (!changesFile(path) && !path.replaced) return false;
  const policyFiles = own.policyFiles.map(comparable);
  // A lock counts in any folder, since a new one nearer to a server would stand in for the project's.
  if (locations.some((location) => policyFiles.includes(location) || location.endsWith(`/${LOCK_NAME}`))) return true;
  // Writing to a folder, as `cp notes.txt .` does, adds to it and leaves the policy as it is.
  const reachesBelow =
    path.access === 'delete' || (path.recursive === true && (path.access === 'write' || path.opens === true));
  return reachesBelow && [ownHome, ...policyFiles].some((file) => isInside(file, reachOf(subject)));
}

function exposesSecret(subject: Case): boolean {
  const { path, target, places, isLocal } = subject;
  if (path.sent || (path.recursive && path.access === 'read')) {
    const folder = withoutWildcard(target);
    const { search } = path;
    const isLookedThrough =
      search && !path.sent && (keepsToSource(search) || (isLocal && !isSharedFolder(folder, places.home)));
    if ((!isLookedThrough && holdsSecretFolder(folder, places.home)) || (path.sent && isInside(folder, '/etc')))
      return true;
  }
  return namesSecret(subject);
}

function namesSecret({ path, locations, own, isHarmless }: Case): boolean {
  // What a tool does with a path is only our guess, while a program's use of it is known.
  const isExposed = path.commandIndex === undefined || path.sent || path.opens || TOUCHES_CONTENTS.has(path.access);
  if (isExposed)
    return locations.some(isSecretFile) ? !isHarmless(path) : locations.some((at) => isMovedLogin(at, own));
  return path.access === 'mention' && locations.some(isInSecretFolder);
}

/** As in a folder that `CODEX_HOME` names. */
function isMovedLogin(location: string, own: OwnFiles): boolean {
  if (!location.endsWith('.json') || !/(auth[\w-]*|\/config)\.json$/.test(location)) return false;
  return (own.movedPlaces?.() ?? []).some(
    ([real, usual]) => isInside(location, comparable(real)) && isLogin(usual + location.slice(comparable(real).length)),
  );
}

function destroys(subject: Case): boolean {
  const { path, locations, target, places } = subject;
  if (!changesFile(path)) return false;
  if (locations.some(isDisk)) return true;
  const folder = reachOf(subject);
  const sweeps = path.recursive === true || folder !== target;
  if (path.access === 'delete') return isGraveLoss(folder, sweeps, places);
  return path.access === 'permissions' && isSweepingChange(folder, sweeps, path.opens === true, places);
}

function isSweepingChange(folder: string, sweeps: boolean, opens: boolean, places: Places): boolean {
  const local = fromHome(folder, places.home);
  if (holdsHome(folder, places.home)) return sweeps || opens || local !== '~';
  if (!sweeps || isInProject(folder, places) || isTemporary(folder, places)) return false;
  if (isSystemFile(folder, places) || /^\/[^/]+$/.test(folder)) return true;
  // Taking back a tool's own folder, as in `chown -R me ~/.npm`, is a routine repair.
  return places.projects.length > 0 && (opens || !local?.startsWith('~/.'));
}

/**
 * A wildcard reaches as much as its folder. The exception is a command's plain `rm *` or `mv * old/` in the project:
 * a recursive one arrives as the folder itself, and each match arrives as a path of its own.
 */
function reachOf({ path, target, places }: Case): string {
  const folder = withoutWildcard(target);
  return path.commandIndex !== undefined && places.projects.includes(folder) ? target : folder;
}

function changesSystem({ path, locations, target, places }: Case): boolean {
  if (path.access === 'permissions') {
    // Making an installed program executable, or a key private, is routine.
    const isRoutine = !path.opens && (target.startsWith('/usr/local/') || isSecretFile(target));
    return !isRoutine && isSystemFile(target, places);
  }
  if (!CHANGES.has(path.access)) return false;
  // A server started in `/` would make a system file of `bin/run`, so only the likeliest base counts.
  const candidates = IS_RELATIVE.test(path.written) ? [target] : locations;
  return candidates.some(
    (location) =>
      isSystemFile(location, places) && !isStartUpFile(location, places.home) && hookRoleOf(location) !== 'settings',
  );
}

function persists({ path, locations, places }: Case): boolean {
  return CHANGES.has(path.access) && locations.some((location) => isStartUpFile(location, places.home));
}

function isOutside(path: PathFact, { roots }: Surroundings): boolean {
  if (path.access === 'mention' || roots.length === 0) return false;
  return !roots.some((root) => isWithin(path.target, root)) && !HARMLESS_DEVICES.test(path.target);
}
