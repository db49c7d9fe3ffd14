// A scratch home with a file for every client, each in the client's own spelling.
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readConfigFiles } from '../../src/clients/config-file.ts';
import { FILESYSTEM } from '../support/clients.ts';
import { BIN } from '../support/world.ts';

export const TOKEN = ['ghp', 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6'].join('_');
export const json = (value, indent = 2) => `${JSON.stringify(value, null, indent)}\n`;
export const isWindows = process.platform === 'win32';

export function writeEveryClient(world) {
  const [command, script] = FILESYSTEM;
  const args = [script, world.project];
  const files = { command, args };
  const [c, s, p] = [command, ...args].map((word) => JSON.stringify(word));
  const [url, headers] = ['https://mcp.example.com/mcp', { Authorization: `Bearer ${TOKEN}` }];
  const texts = {
    'Library/Application Support/Claude/claude_desktop_config.json': json({ mcpServers: { files }, scale: 1 }),
    'AppData/Local/Packages/Claude_abc123/LocalCache/Roaming/Claude/claude_desktop_config.json': `\uFEFF${json({ mcpServers: { files } }, 4).replaceAll('\n', '\r\n')}`,
    '.claude.json': json({
      mcpServers: { web: { type: 'http', url, headers } },
      projects: { [world.project]: { mcpServers: { files: { type: 'stdio', ...files, env: {} } } }, '/other': {} },
    }),
    '.cursor/mcp.json': JSON.stringify({ mcpServers: { files, web: { url, headers } } }),
    '.codeium/windsurf/mcp_config.json': json({ mcpServers: { files, web: { serverUrl: url, headers } } }, '\t'),
    '.config/Code/User/mcp.json': `{
  // Mine.
  "servers": {
    "files": {
      "type": "stdio",
      "command": ${c}, // pinned
      "args": [${s}, /* the project */ ${p},],
    },
    "web": { "type": "sse", "url": "${url}", "headers": { "X-Key": "\${input:key}" } },
  },
  "inputs": [],
}`,
    '.cline/data/settings/cline_mcp_settings.json': json({
      mcpServers: {
        files: { transport: { type: 'stdio', ...files }, timeout: 60 },
        web: { transport: { type: 'streamableHttp', url, headers }, disabled: false },
      },
    }),
    '.continue/config.yaml': `name: Mine # a comment
mcpServers:
  - name: files
    command: ${c}
    args:
      - ${s} # the script
      - ${p}

  # Remote.
  - url: ${url}
    name: web
    type: streamable-http
    requestOptions:
      headers:
        Authorization: Bearer ${TOKEN}
models: []
`,
    '.continue/mcpServers/files.json': json(files),
    '.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json': json({
      mcpServers: { files: { ...files, alwaysAllow: [] }, web: { type: 'streamable-http', url } },
    }),
    '.gemini/config/mcp_config.json': json({ mcpServers: { files } }),
    '.gemini/settings.json': json({ mcpServers: { files, web: { httpUrl: url, headers, timeout: 5000 } } }),
    '.codex/config.toml': `model = "o3" # a comment

[mcp_servers.files]
command = ${c}
args = [
  ${s}, # the script
  ${p},
]

[mcp_servers.files.env]
GITHUB_TOKEN = '${TOKEN}'

[mcp_servers."web"]
url = "${url}"
bearer_token_env_var = "WEB_TOKEN"
http_headers = { "X-Region" = "eu" }

[tui]
animations = false
`,
    '.config/zed/settings.json': `// Zed settings\n${json({
      context_servers: { files: { command: { path: command, args }, settings: {} }, web: { url, headers } },
    })}`,
    '.config/opencode/opencode.jsonc': json({
      mcp: {
        files: { type: 'local', command: [command, ...args] },
        web: { type: 'remote', url, headers, oauth: false },
      },
    }),
    'project/opencode.json': json({ mcp: { servers: { files: { type: 'local', command: [command, ...args] } } } }),
    'project/.mcp.json': json({ mcpServers: { files } }),
  };
  for (const [path, text] of Object.entries(texts)) world.write(join(world.home, path), text);
}

export function writeCursor(world, servers) {
  return world.write('../.cursor/mcp.json', json({ mcpServers: servers }));
}

export function readCursor(world) {
  return JSON.parse(world.read('../.cursor/mcp.json')).mcpServers;
}

export function filesOf(world) {
  return readConfigFiles({ userHome: world.home, workingDirectory: world.project, environment: {} });
}

/** Every file under the scratch home, with its permissions and bytes. */
export function snapshot(world, { ours = false } = {}) {
  return Object.fromEntries(
    readdirSync(world.home, { recursive: true })
      .map((name) => join(world.home, name))
      .filter((path) => statSync(path).isFile() && (ours || !path.startsWith(world.ours)))
      .map((path) => [path, `${statSync(path).mode} ${readFileSync(path, 'latin1')}`]),
  );
}

/** Returns a PATH on which `portcullis` is this build. */
export function install(world) {
  chmodSync(world.write('../bin/portcullis', `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`), 0o755);
  return join(world.home, 'bin');
}

export const machineOf = (world, environment = {}, workingDirectory = world.project) => ({
  userHome: world.home,
  workingDirectory,
  environment,
});

export async function reportOf(world, options, ...flags) {
  return JSON.parse((await world.run(['doctor', '--json', ...flags], options)).stdout);
}
