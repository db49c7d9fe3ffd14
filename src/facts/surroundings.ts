import { statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { isDiskRoot, realLocation } from './locations.ts';
import { expandHome } from './paths.ts';
import type { Surroundings } from './types.ts';

export interface RootSources {
  readonly workingDirectory: string;
  /** `--root`, or the policy's `root`. It replaces every root that would be guessed. */
  readonly root: string | undefined;
  readonly allowlist: readonly string[];
  readonly serverFolders: readonly string[];
  readonly clientRoots: readonly string[];
  /** Where the call runs, if the client says. Otherwise any of the above may be meant. */
  readonly currentFolder?: string | undefined;
}

const TEMPORARY_FOLDERS = ['/tmp', '/var/tmp', '/dev/shm'];

export function findSurroundings(sources: RootSources): Surroundings {
  const real = (path: string): string => realLocation(expandHome(path, homedir()), sources.workingDirectory);
  const home = real(homedir());
  const workingDirectory = real(sources.workingDirectory);
  // Desktop clients start servers in `/` or the home folder, which says nothing about the project.
  const isProject = workingDirectory !== home && !isDiskRoot(workingDirectory);
  const guessed = [...(isProject ? [workingDirectory] : []), ...sources.serverFolders, ...sources.clientRoots].map(
    real,
  );
  const projects = sources.root === undefined ? guessed : [real(sources.root)];
  const anchors = [...new Set([...guessed, ...projects, workingDirectory])];
  return {
    home,
    anchors,
    bases: sources.currentFolder === undefined ? anchors : [real(sources.currentFolder)],
    roots: projects.length === 0 ? [] : [...new Set([...projects, ...sources.allowlist.map(real)])],
    temporary: [...new Set([...TEMPORARY_FOLDERS, tmpdir()].map(real))],
  };
}

/** Our working directory and the client's roots say nothing of a remote server, so only a stated root counts. */
export function remoteSurroundings({ root, allowlist }: Pick<RootSources, 'root' | 'allowlist'>): Surroundings {
  const home = realLocation(homedir());
  // As deep below a home as a project usually is, so that a relative path is taken for neither.
  const bases = [root ?? `${home}/remote/project`];
  return {
    home,
    bases,
    anchors: bases,
    roots: root === undefined ? [] : [root, ...allowlist],
    temporary: TEMPORARY_FOLDERS,
    isRemote: true,
  };
}

/** The arguments of a server's command line that name a folder, as `DIR` or as `--option=DIR`. */
export function foldersAmong(commandArguments: readonly string[], workingDirectory: string): string[] {
  return commandArguments
    .map((word) => word.replace(/^--?[\w-]+=/, ''))
    .filter((word) => word !== '')
    .map((word) => realLocation(expandHome(word, homedir()), workingDirectory))
    .filter(isFolder);
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
