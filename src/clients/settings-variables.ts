// Variables that a client takes from its settings and hands to every server, a global one too.
import { at, isObject, type JsonObject } from '../shared/json.ts';
import { valueInFile } from './config-file.ts';
import { type Machine, pathsOf, projectPaths } from './locations.ts';
import { CLAUDE_PROJECT } from './system-folders.ts';

export interface SettingsVariables {
  readonly path: string;
  readonly isProjects: boolean;
  readonly variables: JsonObject;
}

interface Source {
  readonly project: readonly string[];
  readonly global: readonly string[];
  readonly keys: readonly string[];
  /** Only the first file is read, and it adds to the environment without changing what is there. */
  readonly isEnvFile?: true;
}

const SOURCES: Readonly<Record<string, Source>> = {
  'claude-code': {
    project: CLAUDE_PROJECT,
    global: ['$CLAUDE_CONFIG_DIR/settings.json', '~/.claude/settings.json'],
    keys: ['env'],
  },
  'gemini-cli': { project: ['.gemini/.env', '.env'], global: ['~/.gemini/.env', '~/.env'], keys: [], isEnvFile: true },
};

/** The one that wins comes first. */
export function settingsVariables(clientId: string, machine: Machine): SettingsVariables[] {
  const source = SOURCES[clientId];
  if (!source) return [];
  const own = source.project.flatMap((pattern) => projectPaths(pattern, machine));
  const paths = [...own, ...source.global.flatMap((pattern) => pathsOf(pattern, machine)).slice(0, 1)];
  return paths.slice(0, source.isEnvFile ? 1 : undefined).flatMap((path) => {
    const found = at(valueInFile(path), ...source.keys);
    const members = Object.entries(isObject(found) ? found : {}).filter(
      ([name]) => !source.isEnvFile || machine.environment[name] === undefined,
    );
    return members.length > 0 ? { path, isProjects: own.includes(path), variables: Object.fromEntries(members) } : [];
  });
}
