// Every client that we know: where its files are, and how they spell a server.
import { inEach, SYSTEM_FOLDERS } from './system-folders.ts';

export interface Client {
  readonly id: string;
  readonly title: string;
  /** `APP` is each system's folder for application settings, `$NAME` a variable, and `*` any run of a name. */
  readonly global: readonly string[];
  /** Relative to the project's folder. */
  readonly project: readonly string[];
  /** An administrator's files: those that the user's own beat, and those that beat all others. */
  readonly defaults?: readonly string[];
  readonly managed?: readonly string[];
  /** How far above its working directory it looks for a project's files. */
  readonly climbsTo?: 'repository' | 'root';
  /** Entries of one name in several files are merged key by key. In other clients one replaces the other. */
  readonly merges?: true;
  /** On Windows it joins an entry's words with spaces, and hands the line to cmd.exe. */
  readonly joinsWords?: true;
  /** What differs in its JSON files. */
  readonly inJson?: Partial<Client>;
  /** The keys under which the servers stand, the usual ones first. `*` is any key. */
  readonly containers: readonly (readonly string[])[];
  /** Beside a container, a list of the servers that are switched off. */
  readonly offList?: readonly string[];
  /** The servers may be a list of entries that have a `name`, and a file may be a single entry. */
  readonly hasLists?: true;
  /** The program and its arguments are one list. */
  readonly commandIsList?: true;
  readonly envKey: string;
  /** The value of `type` for a program, and whether it must be given. */
  readonly localType: string;
  readonly needsType?: true;
  /** Left out where the client cannot reach a URL from this file. */
  readonly remote?: RemoteDialect;
  /** How the client spells a reference to the variable `NAME`. */
  readonly reference?: string;
}

export interface RemoteDialect {
  readonly urlKey: string;
  /** Where the key, and no `type`, says that the server speaks SSE. */
  readonly sseUrlKey?: string;
  readonly headerKeys: readonly [string, ...string[]];
  /** The values of `type` for Streamable HTTP and for SSE. */
  readonly types?: readonly [http: string, sse: string];
  /** A program gets only the variables that `env_vars` names, and a header names its variable in a key of its own. */
  readonly namesVariables?: true;
}

const REMOTE: RemoteDialect = { urlKey: 'url', headerKeys: ['headers'] };
const USUAL = { project: [], containers: [['mcpServers']], envKey: 'env', localType: 'stdio' } as const;

const OPENCODE_FILES = ['opencode.json', 'opencode.jsonc'];

/** The editors in which Cline and Roo Code run as extensions. */
const extensionFiles = (file: string): string[] =>
  ['Code', 'Code - Insiders', 'VSCodium', 'Cursor', 'Windsurf'].map((app) => `APP/${app}/User/globalStorage/${file}`);

export const CLIENTS: readonly Client[] = [
  {
    ...USUAL,
    id: 'claude-desktop',
    title: 'Claude Desktop',
    global: [
      'APP/Claude/claude_desktop_config.json',
      '$LOCALAPPDATA/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json',
    ],
  },
  {
    ...USUAL,
    id: 'claude-code',
    title: 'Claude Code',
    global: ['~/.claude.json', '$CLAUDE_CONFIG_DIR/.claude.json'],
    project: ['.mcp.json'],
    managed: inEach(SYSTEM_FOLDERS.claude, 'managed-mcp.json'),
    climbsTo: 'root',
    containers: [['mcpServers'], ['projects', '*', 'mcpServers']],
    offList: ['disabledMcpServers'],
    remote: { ...REMOTE, types: ['http', 'sse'] },
    reference: '${NAME}',
  },
  {
    ...USUAL,
    id: 'cursor',
    title: 'Cursor',
    global: ['~/.cursor/mcp.json', 'APP/Cursor/User/mcp.json'],
    project: ['.cursor/mcp.json'],
    remote: REMOTE,
    reference: '${env:NAME}',
  },
  {
    ...USUAL,
    id: 'windsurf',
    title: 'Windsurf',
    global: ['~/.codeium/windsurf/mcp_config.json', 'APP/devin/mcp_config.json'],
    project: ['.devin/mcp_config.json'],
    remote: { ...REMOTE, urlKey: 'serverUrl' },
    reference: '${env:NAME}',
  },
  {
    ...USUAL,
    id: 'vscode',
    title: 'VS Code',
    global: [
      'APP/Code/User/mcp.json',
      'APP/Code/User/profiles/*/mcp.json',
      'APP/Code - Insiders/User/mcp.json',
      'APP/Code - Insiders/User/profiles/*/mcp.json',
      '~/.copilot/mcp-config.json',
      '$COPILOT_HOME/mcp-config.json',
      '~/.vscode/mcp.json',
    ],
    project: ['.vscode/mcp.json', '.mcp.json'],
    containers: [['servers'], ['mcpServers']],
    needsType: true,
    remote: { ...REMOTE, types: ['http', 'sse'] },
    reference: '${env:NAME}',
  },
  {
    ...USUAL,
    id: 'cline',
    title: 'Cline',
    global: [
      '~/.cline/data/settings/cline_mcp_settings.json',
      '$CLINE_DIR/data/settings/cline_mcp_settings.json',
      '$CLINE_DATA_DIR/settings/cline_mcp_settings.json',
      '$CLINE_MCP_SETTINGS_PATH',
      '~/.cline/mcp.json',
      ...extensionFiles('saoudrizwan.claude-dev/settings/cline_mcp_settings.json'),
    ],
    joinsWords: true,
    remote: { ...REMOTE, types: ['streamableHttp', 'sse'] },
    reference: '${env:NAME}',
  },
  {
    ...USUAL,
    id: 'continue',
    title: 'Continue',
    global: ['~/.continue/config.yaml', ...['yaml', 'yml', 'json'].map((end) => `~/.continue/mcpServers/*.${end}`)],
    project: ['yaml', 'yml', 'json'].map((end) => `.continue/mcpServers/*.${end}`),
    hasLists: true,
    remote: { ...REMOTE, headerKeys: ['requestOptions', 'headers'], types: ['streamable-http', 'sse'] },
    reference: '${{ secrets.NAME }}',
    inJson: {
      containers: [['mcpServers'], ['projects', '*', 'mcpServers']],
      remote: { ...REMOTE, types: ['http', 'sse'] },
      reference: '${NAME}',
    },
  },
  {
    ...USUAL,
    id: 'roo-code',
    title: 'Roo Code',
    global: extensionFiles('rooveterinaryinc.roo-cline/settings/mcp_settings.json'),
    project: ['.roo/mcp.json'],
    remote: { ...REMOTE, types: ['streamable-http', 'sse'] },
    reference: '${env:NAME}',
  },
  {
    ...USUAL,
    id: 'antigravity',
    title: 'Antigravity',
    global: ['~/.gemini/config/mcp_config.json', '~/.gemini/antigravity/mcp_config.json'],
    project: ['.agents/mcp_config.json'],
    remote: { ...REMOTE, urlKey: 'serverUrl' },
  },
  {
    ...USUAL,
    id: 'gemini-cli',
    title: 'Gemini CLI',
    global: ['~/.gemini/settings.json', '$GEMINI_CLI_HOME/.gemini/settings.json'],
    project: ['.gemini/settings.json'],
    defaults: ['$GEMINI_CLI_SYSTEM_DEFAULTS_PATH', ...inEach(SYSTEM_FOLDERS.gemini, 'system-defaults.json')],
    managed: ['$GEMINI_CLI_SYSTEM_SETTINGS_PATH', ...inEach(SYSTEM_FOLDERS.gemini, 'settings.json')],
    offList: ['mcp', 'excluded'],
    // Older versions do not load a file in which a server has a `type`.
    remote: { ...REMOTE, urlKey: 'httpUrl', sseUrlKey: 'url' },
    reference: '${NAME}',
  },
  {
    ...USUAL,
    id: 'codex',
    title: 'Codex CLI',
    global: [
      ...inEach(['~/.codex', '$CODEX_HOME'], 'config.toml', '*.config.toml'),
      '~/.codex/mcp.json',
      'APP/codex/mcp.json',
    ],
    project: ['.codex/config.toml'],
    defaults: inEach(SYSTEM_FOLDERS.codex, 'config.toml'),
    managed: ['/etc/codex/managed_config.toml'],
    climbsTo: 'repository',
    merges: true,
    containers: [['mcp_servers'], ['mcpServers']],
    remote: { ...REMOTE, headerKeys: ['http_headers'], namesVariables: true },
  },
  {
    ...USUAL,
    id: 'zed',
    title: 'Zed',
    global: ['~/.config/zed/settings.json', '$XDG_CONFIG_HOME/zed/settings.json', '$APPDATA/Zed/settings.json'],
    project: ['.zed/settings.json'],
    containers: [['context_servers']],
    remote: REMOTE,
  },
  {
    id: 'opencode',
    title: 'opencode',
    global: [
      ...inEach(['~/.config/opencode', '$XDG_CONFIG_HOME/opencode'], ...OPENCODE_FILES, 'config.json'),
      '$OPENCODE_CONFIG',
      ...inEach(['~/.opencode', '$OPENCODE_CONFIG_DIR'], ...OPENCODE_FILES),
    ],
    project: inEach(['.', '.opencode'], ...OPENCODE_FILES),
    managed: inEach(SYSTEM_FOLDERS.opencode, ...OPENCODE_FILES),
    climbsTo: 'repository',
    merges: true,
    containers: [['mcp'], ['mcp', 'servers']],
    commandIsList: true,
    envKey: 'environment',
    localType: 'local',
    needsType: true,
    remote: { ...REMOTE, types: ['remote', 'remote'] },
    reference: '{env:NAME}',
  },
];
