// Every client that we know: where its files are, and how they spell a server.

export interface Client {
  readonly id: string;
  readonly title: string;
  /** `APP` is each system's folder for application settings, `$NAME` a variable, and `*` any run of a name. */
  readonly global: readonly string[];
  /** Relative to the project's folder. */
  readonly project: readonly string[];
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
  readonly headerKeys: readonly [string, ...string[]];
  /** The values of `type` for Streamable HTTP and for SSE. */
  readonly types?: readonly [http: string, sse: string];
  /** A program gets only the variables that `env_vars` names, and a header names its variable in a key of its own. */
  readonly namesVariables?: true;
}

const REMOTE: RemoteDialect = { urlKey: 'url', headerKeys: ['headers'] };
const USUAL = { project: [], containers: [['mcpServers']], envKey: 'env', localType: 'stdio' } as const;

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
      '$CLINE_MCP_SETTINGS_PATH',
      '~/.cline/mcp.json',
      ...extensionFiles('saoudrizwan.claude-dev/settings/cline_mcp_settings.json'),
    ],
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
    offList: ['mcp', 'excluded'],
    remote: { ...REMOTE, types: ['http', 'sse'] },
    reference: '${NAME}',
  },
  {
    ...USUAL,
    id: 'codex',
    title: 'Codex CLI',
    global: ['~/.codex/config.toml', '$CODEX_HOME/config.toml', '~/.codex/mcp.json', 'APP/codex/mcp.json'],
    project: ['.codex/config.toml'],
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
    global: ['~/.config', '$XDG_CONFIG_HOME'].flatMap((folder) => [
      `${folder}/opencode/opencode.json`,
      `${folder}/opencode/opencode.jsonc`,
    ]),
    project: ['opencode.json', 'opencode.jsonc', '.opencode/opencode.json', '.opencode/opencode.jsonc'],
    containers: [['mcp'], ['mcp', 'servers']],
    commandIsList: true,
    envKey: 'environment',
    localType: 'local',
    needsType: true,
    remote: { ...REMOTE, types: ['remote', 'remote'] },
    reference: '{env:NAME}',
  },
];
