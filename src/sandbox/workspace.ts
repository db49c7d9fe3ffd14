import { type Dirent, promises as disk, existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, posix, relative, resolve, sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isFolder } from '../facts/surroundings.ts';
import { codeOf } from '../shared/errors.ts';
import { printable } from '../shared/terminal.ts';
import { type Covers, type Job, type Sorting, type Unavailable, unavailable, type Workspace } from './types.ts';

export const MOUNT_POINT = '/workspace';
export const NOBODY = 65534;

/** Each hidden path is one more mount, and more words on a command line. */
const LIMITS = { entries: 500_000, hidden: 500 };
const FOLDERS_A_TURN = 32;
const NARROW_ROOT = 'Set `root` in the policy, or `--root`, to the folder that commands need.';
/** Bytes that are not UTF-8 cannot be passed on, and engines read CRLF in a mount as LF. */
const UNMOUNTABLE = /\uFFFD|\r\n/;

/** Finds what to hide in the project, or why it cannot be shown safely. */
export async function surveyWorkspace(
  job: Job,
  signal: AbortSignal,
  limits = LIMITS,
): Promise<Workspace | Unavailable> {
  if (job.project === undefined) {
    return { kind: 'workspace', project: undefined, start: '/tmp', hiddenFiles: [], hiddenFolders: [] };
  }
  const project = await disk.realpath(job.project);
  const home = await disk.realpath(homedir()).catch(homedir);
  if (dirname(project) === project || isWithin(home, project) || job.isSecret(project)) {
    return unavailable(
      `${printable(project)} holds the home, a whole disk or secrets, so it is not mounted.`,
      NARROW_ROOT,
    );
  }
  const wanted = resolve(project, job.workingDirectory ?? '.');
  const start = await disk.realpath(wanted).catch(() => undefined);
  if (start === undefined || !isWithin(start, project) || !isFolder(start)) {
    return unavailable(`${printable(wanted)} is not a folder of the project.`, 'Run the command inside the project.');
  }

  const covers = await findCovers(project, job, signal, limits);
  if (covers.kind === 'unavailable') return covers;
  const { hidden } = covers;
  const inside = (path: string): string => posix.join(MOUNT_POINT, ...relative(project, path).split(sep));
  return {
    kind: 'workspace',
    project,
    start: inside(start),
    hiddenFiles: hidden.filter((path) => !isFolder(path)).map(inside),
    hiddenFolders: hidden.filter(isFolder).map(inside),
  };
}

export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Walks a folder for what has to be hidden, and for what must not be changed. */
export async function findCovers(
  project: string,
  { isSecret, isReadOnly, isOrdinary, isSkipped }: Sorting,
  signal?: AbortSignal,
  limits = LIMITS,
): Promise<Covers | Unavailable> {
  const [hidden, readOnly] = [new Set<string>(), new Set<string>()];
  const folders = [{ folder: project, isFixed: false }];
  let entries = 0;
  for (const [index, { folder, isFixed }] of folders.entries()) {
    // Listing without waiting is several times quicker, so other calls get their turn only now and then.
    if (index % FOLDERS_A_TURN === 0) await nextTurn(undefined, { signal });
    const listing = list(folder);
    // A file can be opened by name in a folder that cannot be listed.
    if (listing === undefined) hidden.add(folder);
    for (const entry of listing ?? []) {
      if (++entries > limits.entries) {
        return unavailable(`The project has more than ${limits.entries} entries to search for secrets.`, NARROW_ROOT);
      }
      const path = folder + sep + entry.name;
      if (entry.isFile() && isOrdinary?.(path)) continue;
      const target = pathToHide(entry, path, isSecret);
      const isHidden = target !== undefined && isWithin(target, project);
      const becomesFixed = !isHidden && !isFixed && isReadOnly?.(path, entry.isDirectory()) === true;
      if (becomesFixed) readOnly.add(path);
      if (isHidden) hidden.add(target);
      else if (entry.isDirectory() && !isSkipped?.(path))
        folders.push({ folder: path, isFixed: isFixed || becomesFixed });

      if ((isHidden || becomesFixed || entry.isDirectory()) && UNMOUNTABLE.test(target ?? path)) {
        return unavailable(`The name ${printable(target ?? path)} cannot be given to a sandbox engine.`, 'Rename it.');
      }
      if (hidden.size + readOnly.size > limits.hidden) {
        return unavailable(`The project has more than ${limits.hidden} secret files and folders to hide.`, NARROW_ROOT);
      }
    }
  }
  if (hidden.has(project)) return unavailable('The project cannot be listed, or is itself a secret.', NARROW_ROOT);
  // A link may have led into a hidden folder, where nothing is left to mount over.
  const paths = [...hidden];
  const isOutermost = (path: string): boolean => !paths.some((other) => path.startsWith(other + sep));
  return { kind: 'covers', hidden: paths.filter(isOutermost), readOnly: [...readOnly].filter(isOutermost) };
}

function list(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? [] : undefined;
  }
}

function pathToHide(entry: Dirent, path: string, isSecret: Sorting['isSecret']): string | undefined {
  // A link holds nothing itself, and one that leaves the project leads nowhere in the sandbox.
  if (entry.isSymbolicLink()) return isSecret(path) && existsSync(path) ? realpathSync.native(path) : undefined;
  // A read-only mount does not stop writing to a socket, a pipe or a device.
  const isChannel = !entry.isFile() && !entry.isDirectory();
  return isChannel || isSecret(path) ? path : undefined;
}
