import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expandHome } from '../../facts/paths.ts';
import { isFolder } from '../../facts/surroundings.ts';
import { isTrusted } from '../../policy/trust.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import { AUTHORITY_VARIABLES, NETWORK_VARIABLES, useHomeNetwork } from '../../shared/http/network.ts';
import { warn } from '../../shared/terminal.ts';
import { readTextFile } from '../../shared/text-file.ts';
import type { Mode } from '../../shared/types.ts';
import { describeUnknown, nearestWord } from '../../shared/words.ts';
import { openState } from '../../store/state.ts';
import { type Store, StoreError } from '../../store/store.ts';
import { type Assignment, parseEnvFile } from './env-file.ts';
import type { HomeFlags, PolicyFlags } from './options.ts';

/** Every variable that we read. A path in a file is relative to that file. */
const VARIABLES = {
  PORTCULLIS_HOME: 'path',
  MCP_POLICY_PATH: 'path',
  MCP_AUDIT_DB_PATH: 'path',
  MCP_PROFILE: 'text',
  MCP_SERVER_ID: 'text',
  APPROVAL_MODE: 'text',
  APPROVAL_TIMEOUT_SECONDS: 'text',
  JUDGE_PROVIDER: 'text',
  JUDGE_API_KEY: 'text',
  GEMINI_API_KEY: 'text',
  GEMINI_MODEL: 'text',
  OLLAMA_HOST: 'text',
  OLLAMA_MODEL: 'text',
  ALLOW_UNSANDBOXED_FALLBACK: 'text',
} as const;

export type Variable = keyof typeof VARIABLES;
export type Variables = Readonly<Partial<Record<Variable, string>>>;

/** What the environment and our files say. None of it is put into `process.env`, which the server inherits. */
export interface Settings {
  readonly home: string;
  readonly state: Store;
  readonly auditPath: string;
  readonly variables: Variables;
  /** Where each variable was set, for errors. */
  readonly origins: Variables;
}

interface Source {
  readonly path: string | undefined;
  readonly folder?: string | undefined;
  readonly assignments: readonly Assignment[];
}

/** How a process is started. */
export interface Place {
  readonly environment: NodeJS.ProcessEnv;
  readonly folder: string;
}

export const VARIABLE_NAMES = Object.keys(VARIABLES) as Variable[];
const SETS_ONE_OF_OURS = new RegExp(`^\\s*(export\\s+)?(${VARIABLE_NAMES.join('|')})\\b`);

export function readSettings(
  flags: HomeFlags & { readonly mode?: Mode },
  { home, state, files } = readHome(flags),
  place?: Place,
): Settings {
  return settingsFrom(home, state, [...files, ...trustedProjectFile(state, flags.mode, place), environment(place)]);
}

/** What the home alone says, as for a process that starts without this shell's variables. */
export function homeSettings(home: string): Settings {
  return settingsFrom(home, openState(home), [readHomeFile(home)]);
}

/** A project cannot move the home, because trust in a project is kept there. */
export function readHome(flags: HomeFlags, place?: Place): { home: string; state: Store; files: Source[] } {
  const given = flags.home ?? flags.rootDir ?? merge([environment(place)]).variables.PORTCULLIS_HOME;
  const first = absolute(given ?? '~/.config/portcullis');
  const files = [readHomeFile(first)];
  const home = given === undefined ? (merge(files).variables.PORTCULLIS_HOME ?? first) : first;
  if (home !== first) files.push(readHomeFile(home));
  useHomeNetwork(networkIn(files), join(home, 'config.env'));
  return { home, state: openState(home), files };
}

export function givenName(flags: PolicyFlags, settings: Settings): string | undefined {
  return flags.name || settings.variables.MCP_SERVER_ID;
}

/** A variable that has to be one of a few words. */
export function wordIn<Word extends string>(
  settings: Settings,
  name: Variable,
  words: readonly Word[],
): Word | undefined {
  const value = settings.variables[name];
  const word = words.find((known) => known === value?.toLowerCase());
  if (value === undefined || word) return word;
  throw new UserError(`${settings.origins[name]}: ${describeUnknown('value', value, words)}`);
}

/** Clients start us without a shell, so a `~` arrives as it was written. */
export function absolute(path: string, base: string = process.cwd()): string {
  return resolve(base, expandHome(path, homedir()));
}

/** Our part of `./.env`. Trust binds to this alone, so that the project's own variables can change freely. */
export function projectVariables(folder = '.'): { path: string; text: string; assignments: Assignment[] } | undefined {
  const path = resolve(folder, '.env');
  // Python projects often call their virtual environment `.env`.
  const text = isFolder(path) ? undefined : readTextFile(path);
  const assignments = parseEnvFile(path, text ?? '', (line) => SETS_ONE_OF_OURS.test(line));
  if (assignments.length === 0) return undefined;
  return { path, assignments, text: assignments.map(({ name, value }) => `${name}=${value}`).join('\n') };
}

function settingsFrom(home: string, state: Store, sources: readonly Source[]): Settings {
  const { variables, origins } = merge(sources);
  return { home, state, variables, origins, auditPath: variables.MCP_AUDIT_DB_PATH ?? join(home, 'audit.db') };
}

function environment(place?: Place): Source {
  return {
    path: undefined,
    folder: place?.folder,
    assignments: VARIABLE_NAMES.map((name) => ({
      name,
      value: (place?.environment ?? process.env)[name] ?? '',
      line: 0,
    })),
  };
}

function trustedProjectFile(state: Store, mode: Mode | undefined, place?: Place): Source[] {
  try {
    const file = projectVariables(place?.folder);
    if (file && isTrusted(state, file.path, file.text)) return [file];
    if (file) warn(`${file.path} is not trusted, so its settings are not used. Read it, then run "portcullis trust".`);
  } catch (error) {
    if (error instanceof StoreError && mode !== 'observe') throw error;
    warn(`not using the project's .env. ${messageOf(error)}`);
  }
  return [];
}

function readHomeFile(home: string): Source {
  const path = join(home, 'config.env');
  const assignments = parseEnvFile(path, readTextFile(path) ?? '', () => true);
  const known = [...VARIABLE_NAMES, ...NETWORK_VARIABLES];
  for (const { name, line } of assignments.filter(({ name }) => !known.includes(name))) {
    const nearest = nearestWord(name, known);
    warn(`${path}:${line}: ${name} is not a setting of ours.${nearest ? ` Did you mean ${nearest}?` : ''}`);
  }
  return { path, assignments };
}

/** From the home alone: in a project's `.env` these names are meant for the project. */
function networkIn(files: readonly Source[]): Record<string, string> {
  const pairs = files.flatMap(({ path, assignments }) =>
    assignments
      .filter(({ name, value }) => value !== '' && NETWORK_VARIABLES.includes(name))
      .map(({ name, value }) => [
        name,
        AUTHORITY_VARIABLES.includes(name) ? absolute(value, path && dirname(path)) : value,
      ]),
  );
  return Object.fromEntries(pairs);
}

/** Later sources win. An empty value sets nothing. */
function merge(sources: readonly Source[]): Pick<Settings, 'variables' | 'origins'> {
  const variables: Partial<Record<Variable, string>> = {};
  const origins: Partial<Record<Variable, string>> = {};
  for (const { path, folder, assignments } of sources) {
    for (const { name, value, line } of assignments) {
      const variable = VARIABLE_NAMES.find((known) => known === name);
      if (!variable || value === '') continue;
      variables[variable] = VARIABLES[variable] === 'path' ? absolute(value, path ? dirname(path) : folder) : value;
      origins[variable] = path ? `${path}:${line}: ${name}` : name;
    }
  }
  return { variables, origins };
}
