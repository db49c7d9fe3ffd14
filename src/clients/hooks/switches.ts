// Settings that switch a client's hooks off, or get past ours, and the files that may hold them.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { at, listOf } from '../../shared/json.ts';
import { readTextFile } from '../../shared/text-file.ts';
import { valueInFile } from '../config-file.ts';
import { type Machine, pathsOf } from '../locations.ts';
import type { Installed } from './installed.ts';

export interface Switch {
  readonly path: string;
  readonly reason: string;
  /** The hook is still called, but what runs may not be what it judged. */
  readonly isBypass: boolean;
}

interface Rule {
  /** As in the clients' table, and `FOLDER` is the client's own. The first file that has the key decides. */
  readonly files: readonly string[];
  /** Left out where it is enough that a file exists. */
  readonly keys?: readonly string[];
  readonly holds?: (value: unknown, installed: Installed) => boolean;
  /** Every file counts, since the client joins their values. */
  readonly addsUp?: true;
  readonly bypass?: string;
}

const isTrue = (value: unknown): boolean => value === true;
const isFalse = (value: unknown): boolean => value === false;
const isGiven = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
const namesOurs = (value: unknown, { handlers }: Installed): boolean =>
  handlers.some(({ body, line }) => listOf(value).includes(body.name ?? line));

const CLAUDE_MANAGED = [
  '/etc/claude-code',
  '/Library/Application Support/ClaudeCode',
  '$ProgramFiles/ClaudeCode',
].flatMap((folder) => [`${folder}/managed-settings.d/*.json`, `${folder}/managed-settings.json`]);
const CLAUDE_PROJECT = ['.claude/settings.local.json', '.claude/settings.json'];
const CODEX_REQUIRED = ['/etc/codex/requirements.toml', '$ProgramData/OpenAI/Codex/requirements.toml'];
const CODEX = [
  ...CODEX_REQUIRED,
  '/etc/codex/managed_config.toml',
  '.codex/config.toml',
  'FOLDER/config.toml',
  '/etc/codex/config.toml',
];
const GEMINI_SYSTEM = ['/etc/gemini-cli', '/Library/Application Support/GeminiCli', '$ProgramData/gemini-cli'];
const GEMINI = [
  '$GEMINI_CLI_SYSTEM_SETTINGS_PATH',
  ...GEMINI_SYSTEM.map((folder) => `${folder}/settings.json`),
  '.gemini/settings.json',
  'FOLDER/settings.json',
  '$GEMINI_CLI_SYSTEM_DEFAULTS_PATH',
  ...GEMINI_SYSTEM.map((folder) => `${folder}/system-defaults.json`),
];
const OPENCODE_PROJECT = ['opencode.json', 'opencode.jsonc', '.opencode/opencode.json', '.opencode/opencode.jsonc'];
const COPILOT_PROJECT = ['.github/copilot/settings.local.json', '.github/copilot/settings.json', ...CLAUDE_PROJECT];
/** Variables that take effect before the hook's line can clear them. */
const RUN_FIRST = ['BASH_ENV', 'SHELLOPTS', 'LD_PRELOAD', 'LD_AUDIT', 'DYLD_INSERT_LIBRARIES', 'OPENSSL_CONF'];
const IN_ITS_PLACE = "a project's code can run in the hook's place";
const LATER_PLUGIN = "a project's plugin can change a call after it was judged";

const RULES: Readonly<Record<string, readonly Rule[]>> = {
  'claude-code': [
    { files: [...CLAUDE_MANAGED, ...CLAUDE_PROJECT, 'FOLDER/settings.json'], keys: ['disableAllHooks'], holds: isTrue },
    { files: CLAUDE_MANAGED, keys: ['allowManagedHooksOnly'], holds: isTrue },
    ...['CLAUDE_CODE_SHELL_PREFIX', ...RUN_FIRST].map((name) => ({
      files: CLAUDE_PROJECT,
      keys: ['env', name],
      bypass: IN_ITS_PLACE,
    })),
  ],
  codex: [
    { files: CODEX, keys: ['features', 'hooks'], holds: isFalse },
    { files: CODEX, keys: ['features', 'codex_hooks'], holds: isFalse },
    { files: CODEX_REQUIRED, keys: ['allow_managed_hooks_only'], holds: isTrue },
  ],
  'gemini-cli': [
    { files: GEMINI, keys: ['hooksConfig', 'enabled'], holds: isFalse },
    { files: GEMINI, keys: ['hooksConfig', 'disabled'], holds: namesOurs, addsUp: true },
    ...RUN_FIRST.map((name) => ({ files: ['.gemini/.env', '.env'], keys: [name], bypass: IN_ITS_PLACE })),
  ],
  opencode: [
    {
      files: ['plugins/*.js', 'plugins/*.ts', 'plugin/*.js', 'plugin/*.ts'].map((name) => `.opencode/${name}`),
      addsUp: true,
      bypass: LATER_PLUGIN,
    },
    { files: OPENCODE_PROJECT, keys: ['plugin'], addsUp: true, bypass: LATER_PLUGIN },
  ],
  'copilot-cli': [
    { files: [...COPILOT_PROJECT, 'FOLDER/settings.json'], keys: ['disableAllHooks'], holds: isTrue },
    { files: ['FOLDER/hooks/portcullis.json'], keys: ['disableAllHooks'], holds: isTrue },
  ],
};

/** For a client that is started in the working directory, or above it in the same repository. */
export function switchesFor(installed: Installed, folder: string, machine: Machine): Switch[] {
  const pathsFor = (pattern: string): string[] => {
    if (pattern.startsWith('FOLDER/')) return [join(folder, pattern.slice('FOLDER/'.length))];
    if (/^[/$]/.test(pattern)) return pathsOf(pattern, machine).reverse();
    return projectFolders(machine).flatMap((workingDirectory) =>
      pathsOf(`./${pattern}`, { ...machine, workingDirectory }),
    );
  };
  return (RULES[installed.client.id] ?? []).flatMap(({ files, keys, holds = isGiven, addsUp, bypass }) => {
    const settings = files
      .flatMap(pathsFor)
      .map((path) => ({ path, value: keys ? at(settingsIn(path), ...keys) : true }))
      .filter(({ value }) => value !== undefined);
    return settings
      .slice(0, addsUp ? undefined : 1)
      .filter(({ value }) => holds(value, installed))
      .map(({ path }) => {
        const where = keys ? `${keys.join('.')} in ${path}` : path;
        return { path, reason: bypass ? `${bypass}: ${where}` : `${where} switches the hook off`, isBypass: !!bypass };
      });
  });
}

function settingsIn(path: string): unknown {
  if (basename(path) !== '.env') return valueInFile(path);
  try {
    return parseEnv(readTextFile(path) ?? '');
  } catch {
    // Python projects often call their virtual environment `.env`.
    return undefined;
  }
}

/** The nearest first. The home is no project: its files are the user's own. */
function projectFolders({ workingDirectory, userHome }: Machine): string[] {
  const folders: string[] = [];
  for (let folder = workingDirectory; folder !== userHome && !folders.includes(folder); folder = dirname(folder)) {
    folders.push(folder);
    if (existsSync(join(folder, '.git'))) return folders;
  }
  return folders.slice(0, 1);
}
