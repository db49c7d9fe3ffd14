import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { CLIENTS, type Client } from './table.ts';

export interface Machine {
  readonly userHome: string;
  readonly workingDirectory: string;
  readonly environment: Readonly<Record<string, string | undefined>>;
}

export interface Location {
  readonly path: string;
  readonly realPath: string;
  readonly scope: 'global' | 'project';
  /** The project's folder, or the one that a global file lies in. */
  readonly folder: string;
  /** It is for every user of the machine, so it is not ours to change. */
  readonly isManaged: boolean;
  /** Where a client merges its files, the higher one wins. */
  readonly rank: number;
  /** The first one's dialect counts. There are several where clients share a file, or links lead to one. */
  readonly clients: [Client, ...Client[]];
}

/** All are tried on every system: the others' are simply not there. */
const APP_FOLDERS = ['$XDG_CONFIG_HOME', '~/.config', '~/Library/Application Support', '$APPDATA'];
const GLOBAL_RANKS = [
  ['global', 0],
  ['defaults', -1],
  ['managed', Number.MAX_SAFE_INTEGER],
] as const;
const WINDOWS_FOLDERS: Readonly<Record<string, string>> = { APPDATA: 'AppData/Roaming', LOCALAPPDATA: 'AppData/Local' };

export function thisMachine(): Machine {
  return { userHome: homedir(), workingDirectory: process.cwd(), environment: process.env };
}

/** The files that exist, each once. Global ones come first, so that the home folder is never taken for a project. */
export function findLocations(machine: Machine): Location[] {
  const found = new Map<string, Location>();
  const add = (client: Client, path: string, place: Omit<Location, 'path' | 'realPath' | 'clients'>): void => {
    const realPath = realpathSync.native(path);
    const known = found.get(realPath);
    if (!known) found.set(realPath, { path, realPath, ...place, clients: [client] });
    else if (!known.clients.includes(client)) known.clients.push(client);
  };
  for (const [kind, rank] of GLOBAL_RANKS) {
    for (const client of CLIENTS) {
      for (const path of (client[kind] ?? []).flatMap((pattern) => pathsOf(pattern, machine)))
        add(client, path, { scope: 'global', folder: dirname(path), isManaged: kind !== 'global', rank });
    }
  }
  const aboveHome = foldersUp(machine.userHome).slice(1);
  for (const client of CLIENTS) {
    const folders = client.climbsTo === 'root' ? foldersUp(machine.workingDirectory) : projectFolders(machine);
    for (const folder of new Set([machine.workingDirectory, ...folders])) {
      const isManaged = folder !== machine.workingDirectory && aboveHome.includes(folder);
      for (const path of client.project.flatMap((pattern) => pathsIn(folder, pattern, machine)))
        add(client, path, { scope: 'project', folder, isManaged, rank: foldersUp(folder).length });
    }
  }
  return [...found.values()];
}

/** The files that a pattern names in the working directory, or above it in the same repository. The nearest comes first. */
export function projectPaths(pattern: string, machine: Machine): string[] {
  const folders = projectFolders(machine);
  return folders
    .slice(0, folders.some(isRepository) ? undefined : 1)
    .flatMap((folder) => pathsIn(folder, pattern, machine));
}

export function pathsIn(folder: string, pattern: string, machine: Machine): string[] {
  return pathsOf(`./${pattern}`, { ...machine, workingDirectory: folder });
}

/** Where a client's main file belongs on this system, whether or not it exists. */
export function usualPath(client: Client, platform: NodeJS.Platform): string {
  const folder = { darwin: '~/Library/Application Support', win32: '%APPDATA%' }[platform as string] ?? '~/.config';
  const own = platform === 'win32' ? client.global.find((pattern) => pattern.startsWith('$APPDATA')) : undefined;
  return (own ?? client.global[0] ?? '').replace(/^(APP|\$APPDATA)/, folder);
}

/** The existing files that a pattern of the clients' table names. */
export function pathsOf(pattern: string, machine: Machine): string[] {
  const [first = '', ...rest] = pattern.split('/');
  if (first === 'APP') return APP_FOLDERS.flatMap((folder) => pathsOf([folder, ...rest].join('/'), machine));
  const start = startOf(first, machine);
  let paths = start ? [resolve(machine.workingDirectory, start)] : [];
  for (const part of rest) paths = paths.flatMap((folder) => namesIn(folder, part).map((name) => join(folder, name)));
  return paths.filter((path) => existsSync(path));
}

/** Up to the top of the repository, if there is one. The home is no project: its files are the user's own. */
function projectFolders({ workingDirectory, userHome }: Machine): string[] {
  const outside = foldersUp(userHome);
  const folders = foldersUp(workingDirectory).filter(
    (folder) => !outside.includes(folder) || (folder === workingDirectory && folder !== userHome),
  );
  const top = folders.findIndex(isRepository);
  return top < 0 ? folders : folders.slice(0, top + 1);
}

function isRepository(folder: string): boolean {
  return existsSync(join(folder, '.git'));
}

function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))];
}

function startOf(first: string, { userHome, environment }: Machine): string | undefined {
  if (!first.startsWith('$')) return first === '~' ? userHome : first || '/';
  const usual = WINDOWS_FOLDERS[first.slice(1)];
  return environment[first.slice(1)] || (usual && join(userHome, usual));
}

function namesIn(folder: string, part: string): string[] {
  const [before = '', after] = part.split('*');
  if (after === undefined) return [part];
  try {
    return readdirSync(folder)
      .filter((name) => name.startsWith(before) && name.endsWith(after))
      .sort();
  } catch {
    return [];
  }
}
