import { posix } from 'node:path';
import { hasWildcard } from '../../shared/glob.ts';
import { wordSet } from '../../shared/words.ts';
import { changesFile } from '../changes.ts';
import { followLinks, isAbsolute, isWithin, normalise } from '../locations.ts';
import { expandHome, isClimbing, readPath, remotePath } from '../paths.ts';
import { isFolder } from '../surroundings.ts';
import type { Access, PathFact } from '../types.ts';
import { type Match, matchPaths } from './globs.ts';
import { type Report, readable } from './report.ts';
import type { Folder, Scope } from './scope.ts';
import { isKnown, Mark, UNKNOWN, type Value } from './value.ts';

export type Manner = Omit<PathFact, 'written' | 'access' | 'locations' | 'target' | 'climbs'>;

/** Who names a path. */
export interface Place {
  readonly report: Report;
  readonly scope: Scope;
  readonly evidence: string;
}

interface Reading {
  readonly matchesDisk: boolean;
  readonly isExact: boolean;
}

/** What a server might expand, decode or trim. */
const HAS_OTHER_READINGS = /^[~$\s"']|%|\s$/;
/** The line may be meant for cmd or PowerShell, or the program may take an address. */
const NOT_POSIX = /\\|%[a-z]{3,}%|^\$(env|profile)|^file:|^[a-z]:|proc\//i;
/** No system opens a longer path. */
const MAX_PATH = 4096;
const NOT_A_FILE = /^(-?|\/dev\/(null|zero|full|u?random|tty|std(in|out|err)|fd\/\d+))$/;
/** `*`, `.*`, `*.*` and `.[!.]*` leave nothing worth having in a folder. */
const EVERYTHING = /(^|\/)(\.?(\[([!^]\.|a-z|a-zA-Z|A-Za-z)\]|\?{1,2})?\*{1,2}(\.\*)?\/?){1,4}$/;
/** Safe to delete wherever they are, because a build makes them again. */
const DISPOSABLE = wordSet(`
  node_modules dist build out target coverage __pycache__ .pytest_cache .mypy_cache .next .nuxt .turbo .venv venv .tox`);
/** Sweeping these is a catastrophe on any machine. */
const VITAL_FOLDERS = `bin boot data etc home(/[^/]+)? lib(64)? mnt opt root sbin srv usr var var/(backups|lib|www)
  var/lib/(docker|etcd|mongodb|mysql|postgresql|redis)(/data)?`;
const VITAL = new RegExp(`^(~|/(${VITAL_FOLDERS.split(/\s+/).join('|')})?)/?$`);
const DISK = /^\/dev\/([shv]d|xvd|nvme|mmcblk|r?disk)/;

/** Reports what is done to the path in a word, and returns the facts that it came to. */
export function reportPath(place: Place, value: Value, access: Access, given: Manner = {}): PathFact[] {
  if (NOT_A_FILE.test(value.text)) return [];
  place.report.hasUntoldPath ||= !isKnown(value);
  let text = value.text.length > MAX_PATH ? posix.normalize(value.text).slice(0, MAX_PATH) : value.text;
  const isExact = value.isExact === true && HAS_OTHER_READINGS.test(text) && !NOT_POSIX.test(text);
  if (isExact && text.startsWith('~')) text = `./${text}`;
  let manner = value.marks & Mark.tree ? { ...given, recursive: true } : given;
  const { unreadIn, discards } = place.report;
  if (access === 'read' && unreadIn.size + discards.length > 0) manner = { ...manner, unsettled: true };
  const isPattern = (value.marks & Mark.pattern) !== 0 && hasWildcard(text);
  const sweeps = access === 'delete' || access === 'permissions';
  if (isPattern && EVERYTHING.test(text) && (sweeps || manner.recursive)) {
    if (manner.recursive && (sweeps || text.includes('/'))) text = text.replace(EVERYTHING, '$1') || '.';
    // `./$name/*` is the whole folder once the variable is unset.
    if (text === `./${UNKNOWN}/`) text = UNKNOWN;
    if (sweeps) manner = { ...manner, recursive: true };
  }
  const matchesDisk = isPattern && access !== 'list' && access !== 'mention';
  // An unset variable in the middle of a name is nothing.
  const spellings = [...new Set([text, text.replace(/(?<=[a-z.])\uE000(?=[a-z])/g, '')])];
  const facts = spellings
    .flatMap((spelling) => locate(place, spelling, access, manner, { matchesDisk, isExact }))
    .filter((fact) => !isFreshRepository(place.report, fact));
  for (const fact of facts) place.report.paths.push(fact);
  if (changesFile({ access })) {
    // What a search finds stands here as a name directly below its start.
    if (value.marks & Mark.tree) for (const { target } of facts) place.report.unreadIn.add(posix.dirname(target));
    if (!isKnown(value) || place.scope.folder.path.includes(UNKNOWN)) place.report.unreadIn.add(UNKNOWN);
  }
  return facts;
}

/** The folder that `cd` leads to. */
export function folderOf({ report, scope }: Place, value: Value): Folder {
  const text = value.isExact && /^(~|\$\{?HOME)/.test(value.text) ? `./${value.text}` : value.text;
  const isRooted = /^[~/]/.test(text) || text.startsWith(UNKNOWN);
  if (text.length + scope.folder.path.length > MAX_PATH) return { path: UNKNOWN, climbs: false };
  if (scope.elsewhere || text.startsWith(UNKNOWN) || (!isRooted && scope.folder.path.startsWith(UNKNOWN))) {
    return { path: isRooted ? text : `${scope.folder.path}/${text}`, climbs: false };
  }
  const { target, climbs } = lookUp(report, scope.folder, text);
  return { path: target, climbs };
}

function locate(place: Place, path: string, access: Access, manner: Manner, reading: Reading): PathFact[] {
  const { matchesDisk, isExact } = reading;
  const { report, scope } = place;
  const isRooted = path.startsWith('~') || path.startsWith(UNKNOWN) || isAbsolute(path);
  const whole = isRooted ? path : `${scope.folder.path}/${path}`;
  let text = path;
  if (scope.elsewhere) {
    const inside = posix.normalize(whole);
    const mount = scope.elsewhere.mounts.find(([folder]) => isWithin(inside, folder));
    const isCatastrophe = manner.recursive ? access !== 'read' && VITAL.test(inside) : DISK.test(inside);
    if (mount) text = posix.join(mount[1], inside.slice(mount[0].length));
    else if (isCatastrophe) text = inside;
    else return access === 'read' ? [byName(report, path, inside, access, manner)] : [];
  } else if (whole.startsWith(UNKNOWN)) {
    if (access === 'delete' && manner.recursive) reportUnknownDeletion(place, path);
    return /[^/.\uE000]/.test(whole) ? [byName(report, path, whole, access, { ...manner, recursive: false })] : [];
  }
  const written = lookUp(report, scope.folder, text, access === 'delete', isExact);
  const facts: PathFact[] = [{ ...written, access, ...manner }];
  const pattern = written.locations[0] ?? '';
  if ((matchesDisk && hasWildcard(text)) || hasWildcard(scope.folder.path)) {
    for (const match of matchPaths(pattern, scope.folder.path, report)) {
      const fact = factOf(match, access, written.climbs, manner);
      facts.push(report.links.size === 0 ? fact : throughNewLinks(report, fact, access === 'delete'));
    }
  }
  return facts;
}

/** Every match is a fact of its own, so that no file can hide from a rule among many others. */
function factOf({ path, entry, target: linked }: Match, access: Access, climbs: boolean, manner: Manner): PathFact {
  // Deleting a symbolic link leaves what it leads to.
  const target = access === 'delete' ? entry : linked;
  const places = target === path ? [path] : [path, target];
  // A policy may spell a name in the other Unicode form.
  const locations = /[^ -~]/.test(path + target)
    ? [...new Set(places.flatMap((place) => [place, place.normalize('NFC'), place.normalize('NFD')]))]
    : places;
  return { written: path, access, locations, target, climbs, matched: true, ...manner };
}

/** `git clone URL a && rm -rf a/.git` loses no history. */
function isFreshRepository(report: Report, { access, target }: PathFact): boolean {
  const isRepository = access === 'delete' && target.endsWith('/.git');
  return isRepository && report.contents.has(posix.dirname(target)) && !isFolder(target);
}

function byName(report: Report, written: string, whole: string, access: Access, manner: Manner): PathFact {
  report.spend('work', whole.length);
  return { ...remotePath(readable(whole), access), written: readable(written), ...manner };
}

function reportUnknownDeletion({ report, evidence }: Place, path: string): void {
  if (DISPOSABLE.has(posix.basename(path))) return;
  const isNamedInFolder = /^(\.\/)?[\w-][^\uE000]*$/.test(path);
  report.deed(isNamedInFolder ? 'unresolved' : 'unresolved-destructive', evidence);
}

/** `keepsLink`: deleting a symbolic link leaves what it leads to. */
function lookUp(report: Report, folder: Folder, text: string, keepsLink = false, isExact = false): PathFact {
  report.spend('work', 64 + folder.path.length + text.length);
  const key = `${folder.path}\0${folder.climbs}\0${isExact}\0${text}`;
  let fact = report.lookups.get(key);
  if (!fact) {
    report.spend('lookups', 1);
    const path = text.replace(/^~\+(?=\/|$)/, '.');
    const read = isExact
      ? exactPath(readable(text), folder, report)
      : readPath(readable(path), 'mention', { ...report.surroundings, bases: [folder.path] });
    const isRelative = !isAbsolute(isExact ? path : expandHome(path, '/'));
    fact = folder.climbs && isRelative ? { ...read, climbs: true } : read;
    report.lookups.set(key, fact);
  }
  if (keepsLink && fact.locations.length > 1 && /(^|\/)\.?\w[\w.-]*$/.test(text.slice(-256)) && !/[\\%]/.test(text)) {
    const parent = lookUp(report, folder, `${posix.dirname(text)}/`, false, isExact);
    const below = (location: string): string => posix.join(location, posix.basename(text));
    return { ...fact, target: below(parent.target), locations: parent.locations.map(below) };
  }
  return report.links.size === 0 ? fact : throughNewLinks(report, fact, keepsLink && !text.endsWith('/'));
}

/** A program takes its arguments as they stand, where a server may decode them. */
function exactPath(written: string, folder: Folder, { surroundings }: Report): PathFact {
  const asWritten = normalise(written, folder.path);
  const target = surroundings.isRemote ? asWritten : followLinks(written, folder.path);
  const forms = [asWritten, target].flatMap((path) => [path, path.normalize('NFC'), path.normalize('NFD')]);
  return {
    written,
    access: 'mention',
    locations: [...new Set(forms)],
    target,
    climbs: isClimbing(written),
  };
}

function throughNewLinks(report: Report, fact: PathFact, keepsLink: boolean): PathFact {
  report.spend('work', report.links.size * 16);
  for (const [link, destination] of report.links) {
    if (!isWithin(fact.target, link) || (keepsLink && fact.target === link)) continue;
    const target = destination + fact.target.slice(link.length);
    return { ...fact, target, locations: [...fact.locations, target] };
  }
  return fact;
}
