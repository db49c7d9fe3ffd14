import { nameMatcher } from '../shell/globs.ts';
import type { Program } from '../shell/invocation.ts';
import { UNKNOWN } from '../shell/value.ts';
import { ARCHIVERS } from './archives.ts';
import { BUILTINS } from './builtins.ts';
import { CLIENT_PROGRAMS } from './clients.ts';
import { CONTAINER_TOOLS } from './containers.ts';
import { DATABASE_CLIENTS } from './databases.ts';
import { FILE_PROGRAMS } from './files.ts';
import { FINDERS } from './find.ts';
import { GIT } from './git.ts';
import { HTTP_CLIENTS } from './http.ts';
import { INTERPRETERS } from './interpreters.ts';
import { NETWORK_PROGRAMS } from './network.ts';
import { PATCHERS } from './patches.ts';
import { READERS } from './readers.ts';
import { RESOURCE_TOOLS } from './resources.ts';
import { SYSTEM_PROGRAMS } from './system.ts';
import { TEXT_PROGRAMS } from './text.ts';
import { WRAPPERS } from './wrappers.ts';

const TABLES = [
  ARCHIVERS,
  BUILTINS,
  CLIENT_PROGRAMS,
  CONTAINER_TOOLS,
  DATABASE_CLIENTS,
  FILE_PROGRAMS,
  FINDERS,
  GIT,
  HTTP_CLIENTS,
  INTERPRETERS,
  NETWORK_PROGRAMS,
  PATCHERS,
  READERS,
  RESOURCE_TOOLS,
  SYSTEM_PROGRAMS,
  TEXT_PROGRAMS,
  WRAPPERS,
];

/** A table's key names every program that behaves alike. Two may share a name, as GitHub's and AWS's `copilot` do. */
const PROGRAMS = new Map<string, Program>();
for (const [names, program] of TABLES.flatMap((table) => Object.entries(table))) {
  for (const name of names.trim().split(/\s+/)) {
    const namesake = PROGRAMS.get(name);
    PROGRAMS.set(name, namesake ? both(namesake, program) : program);
  }
}

/** `python3.12` is found as `python`, `mkfs.ext4` as `mkfs`, and Homebrew's `grm` as `rm`. */
const VARIANT =
  /(?<=[a-z])-?[\d.]{1,8}$|(?<=^(mkfs|nc))\.\w+$|(?<=^newfs)_\w+$|^g(?=(rm|cp|mv|dd|sed|tar|find|cat|chmod|chown|shred|timeout|xargs)$)/;
const MAX_MATCHES = 4;

export function findProgram(name: string): Program | undefined {
  return PROGRAMS.get(name) ?? PROGRAMS.get(name.replace(VARIANT, ''));
}

/** The programs that a name such as `r?` or `r${unset}m` is likely to mean. */
export function programsMatching(pattern: string): string[] {
  const names = [...PROGRAMS.keys()].filter(nameMatcher(pattern.replaceAll(UNKNOWN, '')));
  return names.length > MAX_MATCHES ? [] : names.filter((name) => name !== pattern);
}

function both(first: Program, second: Program): Program {
  return (run) => {
    first(run);
    second(run);
  };
}
