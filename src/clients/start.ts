// How a client starts an entry: its words with the variables filled in, its environment and its folder.
import { existsSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import { unlessUserError } from '../shared/errors.ts';
import { type JsonObject, listOf } from '../shared/json.ts';
import { readTextFile } from '../shared/text-file.ts';
import type { ConfigFile } from './config-file.ts';
import type { Entry } from './entry.ts';
import { commandLineOf } from './entry.ts';
import type { Machine } from './locations.ts';
import { settingsVariables } from './settings-variables.ts';

export interface Start {
  readonly words: readonly string[];
  readonly environment: Readonly<Record<string, string | undefined>>;
  readonly folder: string;
}

interface Habits {
  /** Which of its own variables it hands on. Left out, all. */
  readonly handsOn?: (name: string) => boolean;
  /** Its references: the groups are a name and, for some, a default. */
  readonly fills?: RegExp;
  /** A reference to a variable that is not set stays as it is written. */
  readonly keepsUnset?: true;
  readonly projectVariable?: string;
  /** It has no project, and starts a server at the top of the disk. */
  readonly hasNoFolder?: true;
}

const WINDOWS = `APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE
  SYSTEMROOT TEMP USERNAME USERPROFILE`;
const only = (names: string) => {
  const known = new Set(`HOME LOGNAME PATH SHELL TERM USER ${WINDOWS} ${names}`.split(/\s+/));
  return (name: string): boolean => known.has(name.toUpperCase());
};
/** What the MCP SDK hands on, for a client that adds nothing. */
const FEW = only('');
const EDITOR = /\$\{(?:env:|(?=(?:workspaceFolder|userHome|pathSeparator)\}))(\w+)\}/g;
const GEMINI_WITHHOLDS =
  /TOKEN|SECRET|PASSW(OR)?D|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT|^(DATABASE_URL|DB_URI|CONNECTION_STRING|CLIENT_ID)$/i;

const HABITS: Readonly<Record<string, Habits>> = {
  'claude-desktop': { handsOn: FEW, hasNoFolder: true },
  'claude-code': { fills: /\$\{(\w+)(?::-([^{}]*))?\}/g, keepsUnset: true, projectVariable: 'CLAUDE_PROJECT_DIR' },
  cursor: { fills: EDITOR },
  windsurf: { fills: EDITOR },
  vscode: { fills: EDITOR },
  cline: { handsOn: FEW, fills: EDITOR },
  continue: { handsOn: FEW },
  'roo-code': { handsOn: FEW, fills: EDITOR },
  'gemini-cli': {
    handsOn: (name) => !GEMINI_WITHHOLDS.test(name),
    fills: /\$\{?((?<=\{)\w+(?=[:}])|(?<=\$)\w+)(?:(?<=\{\w+)(?::-([^{}]*))?\})?/g,
    keepsUnset: true,
  },
  codex: { handsOn: only('LANG LC_ALL TMPDIR TZ __CF_USER_TEXT_ENCODING') },
  opencode: { fills: /\{env:(\w+)\}/g },
};
/** What a client asks the person for, or keeps in a store of its own. */
const ONLY_IT_KNOWS = /\$\{\{[^{}]*\}\}|\$\{(?:input|command|config):[^{}]*\}|\{file:[^{}]*\}/;

/** A text is the reason why only the client can start it. */
export function startOf(entry: Entry, file: ConfigFile, machine: Machine): Start | string {
  const { body, client } = entry;
  const words = commandLineOf(entry);
  const [unknown] = [...words, ...Object.values(entry.environment)].flatMap(
    (text) => ONLY_IT_KNOWS.exec(String(text)) ?? [],
  );
  if (unknown) return `only ${client.title} can fill in ${unknown}`;
  const { handsOn = () => true, hasNoFolder } = HABITS[client.id] ?? {};
  const project = projectOf(entry, file, machine);
  if (!existsSync(project)) return `its project ${project} is gone`;
  const own = environmentOf(client.id, { ...machine, workingDirectory: project });
  const fill = filler(client.id, { ...machine, environment: own }, project);
  const named = listOf(body.env_vars);
  const given = Object.entries(entry.environment).map(([name, value]) => [name, fill(value)]);
  return {
    words: words.map(fill),
    environment: {
      ...Object.fromEntries(Object.entries(own).filter(([name]) => handsOn(name) || named.includes(name))),
      ...envFileOf(entry, { ...machine, workingDirectory: project }),
      ...Object.fromEntries(given),
    },
    folder: resolve(hasNoFolder ? sep : project, fill(body.cwd ?? '.')),
  };
}

/** The environment of the client itself, were it started from this shell. */
export function environmentOf(clientId: string, machine: Machine): Start['environment'] {
  const { projectVariable } = HABITS[clientId] ?? {};
  const settings = settingsVariables(clientId, machine).flatMap(({ variables }) => Object.entries(variables));
  return {
    ...machine.environment,
    ...Object.fromEntries(settings.reverse().map(([name, value]) => [name, String(value)])),
    ...(projectVariable && { [projectVariable]: machine.workingDirectory }),
  };
}

/** The folder that the client is opened in. One that looks upwards for the entry's file may be started below it. */
export function projectOf(entry: Entry, file: ConfigFile, { workingDirectory }: Machine): string {
  const isBound = entry.project !== undefined || (file.scope === 'project' && !entry.client.climbsTo);
  return isBound ? entry.folder : workingDirectory;
}

/** The variables in the file that an editor's entry names, if it can be read. */
export function envFileOf({ body, client, folder }: Entry, machine: Machine): JsonObject {
  if (typeof body.envFile !== 'string') return {};
  const path = resolve(folder, filler(client.id, machine, machine.workingDirectory)(body.envFile));
  return parseEnv(unlessUserError(() => readTextFile(path)) ?? '') as JsonObject;
}

function filler(clientId: string, { environment, userHome }: Machine, project: string): (text: unknown) => string {
  const { fills, keepsUnset } = HABITS[clientId] ?? {};
  const editors = fills === EDITOR && { workspaceFolder: project, userHome, pathSeparator: sep };
  const values = new Map(Object.entries({ ...environment, ...editors }));
  return (text) =>
    fills
      ? String(text).replace(
          fills,
          (written, name: string, usual: unknown) =>
            values.get(name) ?? (typeof usual === 'string' ? usual : keepsUnset ? written : ''),
        )
      : String(text);
}
