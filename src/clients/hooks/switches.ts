// Settings that switch a client's hooks off, or get past ours, and the files that may hold them.
import { join } from 'node:path';
import { at, listOf } from '../../shared/json.ts';
import { valueInFile } from '../config-file.ts';
import { type Machine, pathsOf, projectPaths } from '../locations.ts';
import { CLAUDE_MANAGED, CLAUDE_PROJECT, CODEX_REQUIRED, inEach, SYSTEM_FOLDERS } from '../system-folders.ts';
import type { Installed } from './installed.ts';

export interface Switch {
  readonly reason: string;
  /** The hook is still called, but what runs may not be what it judged. */
  readonly isBypass: boolean;
}

type Hook = Pick<Installed, 'client' | 'handlers'> & { readonly isManaged?: true };

interface Rule {
  /** As in the clients' table, and `FOLDER` is the client's own. The first file that has the key decides. */
  readonly files: readonly string[];
  /** Where fewer files count for a hook that an administrator installed. */
  readonly forManaged?: readonly string[];
  /** Left out where it is enough that a file exists. */
  readonly keys?: readonly string[];
  readonly holds?: (value: unknown, installed: Hook) => boolean;
  /** Every file counts, since the client joins their values. */
  readonly addsUp?: true;
  readonly bypass?: string;
}

const isTrue = (value: unknown): boolean => value === true;
const isFalse = (value: unknown): boolean => value === false;
const isGiven = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
const namesOurs = (value: unknown, { handlers }: Hook): boolean =>
  handlers.some(({ body, line }) => listOf(value).includes(body.name ?? line));

const CODEX = [
  ...CODEX_REQUIRED,
  '/etc/codex/managed_config.toml',
  '.codex/config.toml',
  'FOLDER/config.toml',
  '/etc/codex/config.toml',
];
const GEMINI = [
  '$GEMINI_CLI_SYSTEM_SETTINGS_PATH',
  ...inEach(SYSTEM_FOLDERS.gemini, 'settings.json'),
  '.gemini/settings.json',
  'FOLDER/settings.json',
  '$GEMINI_CLI_SYSTEM_DEFAULTS_PATH',
  ...inEach(SYSTEM_FOLDERS.gemini, 'system-defaults.json'),
];
const OPENCODE_PROJECT = ['opencode.json', 'opencode.jsonc', '.opencode/opencode.json', '.opencode/opencode.jsonc'];
const COPILOT_PROJECT = ['.github/copilot/settings.local.json', '.github/copilot/settings.json', ...CLAUDE_PROJECT];
/** Variables that take effect before the hook's line can clear them. */
const RUN_FIRST = ['BASH_ENV', 'SHELLOPTS', 'LD_PRELOAD', 'LD_AUDIT', 'DYLD_INSERT_LIBRARIES', 'OPENSSL_CONF'];
const IN_ITS_PLACE = "a project's code can run in the hook's place";
const LATER_PLUGIN = "a project's plugin can change a call after it was judged";

const RULES: Readonly<Record<string, readonly Rule[]>> = {
  'claude-code': [
    {
      files: [...CLAUDE_MANAGED, ...CLAUDE_PROJECT, 'FOLDER/settings.json'],
      forManaged: CLAUDE_MANAGED,
      keys: ['disableAllHooks'],
      holds: isTrue,
    },
    { files: CLAUDE_MANAGED, forManaged: [], keys: ['allowManagedHooksOnly'], holds: isTrue },
    ...['CLAUDE_CODE_SHELL_PREFIX', ...RUN_FIRST].map((name) => ({
      files: CLAUDE_PROJECT,
      keys: ['env', name],
      bypass: IN_ITS_PLACE,
    })),
  ],
  codex: [
    { files: CODEX, keys: ['features', 'hooks'], holds: isFalse },
    { files: CODEX, keys: ['features', 'codex_hooks'], holds: isFalse },
    { files: CODEX_REQUIRED, forManaged: [], keys: ['allow_managed_hooks_only'], holds: isTrue },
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
export function switchesFor(installed: Hook, folder: string, machine: Machine): Switch[] {
  const pathsFor = (pattern: string): string[] => {
    if (pattern.startsWith('FOLDER/')) return [join(folder, pattern.slice('FOLDER/'.length))];
    if (/^[/$]/.test(pattern)) return pathsOf(pattern, machine).reverse();
    return projectPaths(pattern, machine);
  };
  return (RULES[installed.client.id] ?? []).flatMap(({ files, forManaged, keys, holds = isGiven, addsUp, bypass }) => {
    const settings = ((installed.isManaged && forManaged) || files)
      .flatMap(pathsFor)
      .map((path) => ({ path, value: keys ? at(valueInFile(path), ...keys) : true }))
      .filter(({ value }) => value !== undefined);
    return settings
      .slice(0, addsUp ? undefined : 1)
      .filter(({ value }) => holds(value, installed))
      .map(({ path }) => {
        const where = keys ? `${keys.join('.')} in ${path}` : path;
        return { reason: bypass ? `${bypass}: ${where}` : `${where} switches the hook off`, isBypass: !!bypass };
      });
  });
}
