import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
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
  /** The first one's dialect counts. There are several where clients share a file, or links lead to one. */
  readonly clients: [Client, ...Client[]];
}

/** All are tried on every system: the others' are simply not there. */
const APP_FOLDERS = ['$XDG_CONFIG_HOME', '~/.config', '~/Library/Application Support', '$APPDATA'];
const WINDOWS_FOLDERS: Readonly<Record<string, string>> = { APPDATA: 'AppData/Roaming', LOCALAPPDATA: 'AppData/Local' };

export function thisMachine(): Machine {
  return { userHome: homedir(), workingDirectory: process.cwd(), environment: process.env };
}

/** The files that exist, each once. Global ones come first, so that the home folder is never taken for a project. */
export function findLocations(machine: Machine): Location[] {
  const found = new Map<string, Location>();
  for (const scope of ['global', 'project'] as const) {
    for (const client of CLIENTS) {
      for (const path of client[scope].flatMap((pattern) => pathsOf(pattern, machine))) {
        const realPath = realpathSync.native(path);
        const known = found.get(realPath);
        if (!known) found.set(realPath, { path, realPath, scope, clients: [client] });
        else if (!known.clients.includes(client)) known.clients.push(client);
      }
    }
  }
  return [...found.values()];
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
