// Set-ups that worked before `protect`, and must work after it.
import { chmodSync, mkdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Names } from '../../src/clients/names.ts';
import { planProtection } from '../../src/clients/plan.ts';
import { stablePath } from '../../src/clients/stable-path.ts';
import { surveyFiles } from '../../src/clients/survey.ts';
import { NETWORK_VARIABLES } from '../../src/shared/http/network.ts';
import { identifyServer } from '../../src/transport/server-identity.ts';
import { BIN, World } from '../support/world.ts';
import { install, isWindows, json, machineOf, readCursor, reportOf, snapshot, writeCursor } from './homes.ts';

// A plan that is made in this process would hand on the proxy of the machine that runs the tests.
for (const name of NETWORK_VARIABLES) vi.stubEnv(name, undefined);

const url = 'https://mcp.example.com/mcp';
const NOTES = { command: 'npx', args: ['-y', 'notes-server@1.0.0'] };
const serversIn = (world, path, key = 'mcpServers') => JSON.parse(world.read(path))[key];
const protect = (world, options) => world.run(['protect', '--yes', '--no-hooks'], options);

async function unprotectAsAnother(world) {
  rmSync(join(world.ours, 'backups'), { recursive: true });
  await world.run(['unprotect', '--yes']);
}

/** What `protect` would do to each entry: its new body, or why it is left. */
function planned(world, { environment = {}, platform = 'linux', launcher = [process.execPath, BIN] } = {}) {
  const machine = machineOf(world, environment);
  const files = surveyFiles(machine);
  const names = new Names(files, [], identifyServer);
  const how = { home: world.ours, machine, platform, launcher, localFlags: [], names, identify: identifyServer };
  return files.flatMap((file) => {
    const { changes, skipped } = planProtection(file, file.entries, how);
    return file.entries.map(
      (entry) =>
        changes.find((found) => found.entry === entry)?.wanted ??
        skipped.find((found) => found.entry === entry)?.reason,
    );
  });
}
const verdicts = (outcomes) => outcomes.map((outcome) => (typeof outcome === 'object' ? 'wrapped' : 'left'));

test("Continue's JSON keeps its headers at the top, and its own name for HTTP", async () => {
  const world = new World();
  const web = { type: 'http', url, headers: { 'X-Team': 'blue' } };
  const path = world.write('.continue/mcpServers/web.json', json({ mcpServers: { web } }));
  await protect(world);
  const { args, ...rest } = serversIn(world, path).web;
  expect(args).toContain('X-Team: ${PORTCULLIS_HEADER_X_TEAM}');
  expect(rest).toEqual({ type: 'stdio', command: 'portcullis', env: { PORTCULLIS_HEADER_X_TEAM: 'blue' } });
  await unprotectAsAnother(world);
  expect(serversIn(world, path)).toEqual({ web });
});

test("Cline's transportType follows the entry", async () => {
  const world = new World();
  const text = json({ mcpServers: { web: { url, transportType: 'http', timeout: 60 } } });
  const path = world.write('../.cline/data/settings/cline_mcp_settings.json', text);
  await protect(world);
  expect(serversIn(world, path).web).toMatchObject({ transportType: 'stdio', timeout: 60 });
  await world.run(['unprotect', '--yes']);
  expect(world.read(path)).toBe(text);
  await protect(world);
  await unprotectAsAnother(world);
  expect(serversIn(world, path).web).toEqual({ type: 'streamableHttp', url, timeout: 60 });
});

test('a key of the URL that an earlier version left beside the wrapper is pointed out', async () => {
  const world = new World();
  const web = { command: process.execPath, args: [BIN, 'wrap', '--', url], transportType: 'http' };
  world.write('../.cline/mcp.json', json({ mcpServers: { web } }));
  expect((await reportOf(world)).checks.at(-1)).toMatchObject({ id: 'left-over-key', status: 'warning' });
});

test.skipIf(isWindows)('on Windows, the words that Cline gets need no quotes', () => {
  const world = new World();
  const web = { url: `${url}?a=1&b=2`, headers: { 'X-Team': 'deep blue' } };
  world.write('../.cline/mcp.json', json({ mcpServers: { notes: NOTES, web } }));
  const how = { platform: 'win32', launcher: ['C:\\Program Files\\nodejs\\node.exe', 'C:\\npm\\portcullis.js'] };
  expect(planned(world, how)).toEqual(Array(2).fill(expect.stringContaining('Install Portcullis globally')));
  expect(planned(world, { ...how, environment: { PATH: install(world) } })).toEqual([
    { command: 'portcullis', args: ['wrap', '--name', 'notes', '--', 'npx', ...NOTES.args] },
    {
      command: 'portcullis',
      args: 'wrap --name web --header X-Team:${PORTCULLIS_HEADER_X_TEAM} -- https://mcp.example.com/${PORTCULLIS_URL_PATH}'.split(
        ' ',
      ),
      env: { PORTCULLIS_HEADER_X_TEAM: 'deep blue', PORTCULLIS_URL_PATH: 'mcp?a=1&b=2' },
    },
  ]);
  expect(planned(world, { ...how, launcher: ['C:\\node\\node.exe', how.launcher[1]] })[0].command).toBe(
    'C:\\node\\node.exe',
  );
});

test("a teammate's Gemini entry comes back in the form that every version reads", async () => {
  const world = new World();
  const servers = { web: { httpUrl: url }, old: { url: 'https://mcp.example.com/sse' } };
  const path = world.write('.gemini/settings.json', json({ mcpServers: servers }));
  await protect(world);
  expect(world.read(path)).not.toMatch(/"type"|httpUrl/);
  await unprotectAsAnother(world);
  expect(serversIn(world, path)).toEqual(servers);
});

const table = (lines) => `[mcp_servers.db]\n${lines}\n`;
const [PROGRAM, REMOTE] = ['command = "db"\nargs = ["--all"]', `url = "${url}"`];

test.each([
  [PROGRAM, 'args = ["--here"]', 'left left'],
  [PROGRAM, 'command = "other"', 'left left'],
  [PROGRAM, 'command = "other"\nargs = []', 'wrapped wrapped'],
  [PROGRAM, 'env = { A = "1" }', 'wrapped left'],
  [PROGRAM, 'enabled = false', 'wrapped left'],
  [REMOTE, REMOTE, 'wrapped wrapped'],
  [REMOTE, 'bearer_token_env_var = "KEY"', 'left left'],
  [REMOTE, `${REMOTE}\nscopes = ["a"]`, 'left left'],
  [`${REMOTE}\nhttp_headers = { X-Team = "blue" }`, REMOTE, 'left left'],
])('Codex merges %j with %j: %s', (global, project, expected) => {
  const world = new World();
  world.write('../.codex/config.toml', table(global));
  world.write('.codex/config.toml', table(project));
  const outcomes = planned(world);
  expect(verdicts(outcomes).join(' ')).toBe(expected);
  if (expected === 'left left') expect(outcomes[0]).toContain(`merges it with the entry in ${world.project}`);
});

test("a profile, and a trusted project's table that is out of view, count too", () => {
  const world = new World();
  const other = join(world.home, 'other');
  world.write(
    '../.codex/config.toml',
    `${table(REMOTE)}[projects.${JSON.stringify(other)}]\ntrust_level = "trusted"\n`,
  );
  expect(verdicts(planned(world))).toEqual(['wrapped']);
  const path = world.write(join(other, '.codex/config.toml'), table(REMOTE));
  expect(planned(world)).toEqual([expect.stringContaining(path)]);
  rmSync(path);
  world.write('../.codex/work.config.toml', table('bearer_token_env_var = "KEY"'));
  expect(verdicts(planned(world))).toEqual(['left', 'left']);
});

test("opencode's project entry keeps the headers that it inherits", () => {
  const world = new World();
  const file = (db) => json({ mcp: { db } });
  world.write('../.config/opencode/opencode.json', file({ type: 'remote', url, headers: { 'X-Team': 'blue' } }));
  world.write('opencode.json', file({ type: 'remote', url: `${url}/2` }));
  expect(verdicts(planned(world))).toEqual(['left', 'left']);
  world.write('opencode.json', file({ type: 'local', command: ['db'] }));
  expect(verdicts(planned(world))).toEqual(['wrapped', 'wrapped']);
});

test('doctor judges what Codex makes of both tables, and unprotect names a half that it cannot reach', async () => {
  const world = new World();
  const trust = `[projects.${JSON.stringify(world.project)}]\ntrust_level = "trusted"\n`;
  world.write('../.codex/config.toml', table(REMOTE) + trust);
  const path = world.write('.codex/config.toml', table('tool_timeout_sec = 5'));
  const statuses = async () => (await reportOf(world)).mcpConfigs.map(({ servers }) => servers[0].status);
  await protect(world);
  expect(await statuses()).toEqual(['protected', 'protected']);
  world.write(path, table(REMOTE));
  expect(await statuses()).toEqual(['protected', 'invalid']);
  await protect(world);
  expect(world.read(path)).toContain('"wrap"');
  expect((await world.run(['unprotect', '--dry-run'], { cwd: world.home })).stdout).toContain(`its entry in ${path}`);
});

test.each([
  ['/opt/homebrew/Cellar/node/24.1.0/bin/node', '/opt/homebrew/bin/node'],
  ['/opt/homebrew/Cellar/node@22/22.9.0_1/bin/node', '/opt/homebrew/opt/node@22/bin/node'],
  ['/Users/me/brew/Cellar/node@20/20.19.0/bin/node', '/Users/me/brew/opt/node@20/bin/node'],
  ['/snap/node/10245/bin/node', '/snap/node/current/bin/node'],
  ['/home/me/.local/share/mise/installs/node/22.9.0/bin/node', '/home/me/.local/share/mise/installs/node/22/bin/node'],
  ['C:\\Users\\me\\scoop\\apps\\nodejs\\24.1.0\\node.exe', 'C:\\Users\\me\\scoop\\apps\\nodejs\\current\\node.exe'],
  ['/nix/store/abc-nodejs-22/bin/node', '/run/current-system/sw/bin/node'],
  ['/g/5/.pnpm/p@1.0.0/node_modules/p/dist/portcullis.js', '/g/5/node_modules/p/dist/portcullis.js'],
  ['/g/node_modules/.pnpm/p@1.0.0/node_modules/p/dist/portcullis.js', '/g/node_modules/p/dist/portcullis.js'],
])('%s is reached by %s, unless that leads elsewhere', (real, link) => {
  expect(stablePath(real, (path) => (path === link ? real : undefined))).toBe(link);
  expect(stablePath(real, () => '/another/version')).toBe(real);
});

test("a shell's own link gives way to the file", () => {
  const real = 'C:\\Users\\me\\AppData\\Roaming\\fnm\\node-versions\\v22.9.0\\installation\\node.exe';
  expect(stablePath('C:\\Users\\me\\AppData\\Local\\fnm_multishells\\412_17\\node.exe', () => real)).toBe(real);
});

test.skipIf(isWindows)(
  'an entry and a hook with a path into the Cellar are moved to the link, and still come off',
  async () => {
    const world = new World();
    const cellar = world.write(
      '../brew/Cellar/node@22/22.1.0/bin/node',
      `#!/bin/sh\nexec "${process.execPath}" "$@"\n`,
    );
    chmodSync(cellar, 0o755);
    mkdirSync(join(world.home, 'brew/opt'));
    symlinkSync(join(cellar, '../..'), join(world.home, 'brew/opt/node@22'));
    const path = writeCursor(world, { notes: NOTES });
    const before = snapshot(world);
    await world.run(['protect', '--yes']);
    const written = readCursor(world).notes.command;
    expect(realpathSync(written)).toBe(realpathSync(process.execPath));
    const files = [path, '../.cursor/hooks.json'];
    for (const file of files) world.write(file, world.read(file).replaceAll(written, cellar));
    await world.run(['protect', '--yes']);
    for (const file of files) {
      expect(world.read(file)).toContain('brew/opt/node@22/bin/node');
      expect(world.read(file)).not.toContain('Cellar');
    }
    await world.run(['unprotect', '--yes']);
    expect(snapshot(world)).toEqual(before);
  },
);

test.skipIf(isWindows)(
  'a file that VS Code syncs gets no path of this machine, once the command is installed',
  async () => {
    const world = new World();
    const text = json({ servers: { notes: NOTES } });
    const path = world.write('../Library/Application Support/Code/User/profiles/a1/mcp.json', text);
    world.write('../Library/Application Support/Code/User/sync/mcp/lastSyncmcp.json', '{}');
    expect((await protect(world, { env: { PATH: world.home } })).stdout).toContain('Install Portcullis globally');
    expect(serversIn(world, path, 'servers').notes.args[0]).toBe(BIN);
    await protect(world, { env: { PATH: install(world) } });
    expect(serversIn(world, path, 'servers').notes).toMatchObject({ command: 'portcullis' });
    await world.run(['unprotect', '--yes']);
    expect(world.read(path)).toBe(text);
  },
);

const BY_COMMAND = { serverCommand: ['npx', ...NOTES.args] };

test.each([
  [{ deniedMcpServers: [BY_COMMAND] }, 'left wrapped'],
  [{ deniedMcpServers: [{ serverCommand: ['npx'] }, { serverName: 'web' }] }, 'wrapped wrapped'],
  ...['https://*.example.com/*', 'https://MCP.example.com', `${url}/`, '*://mcp.example.com:*/*', '*'].map(
    (serverUrl) => [{ deniedMcpServers: [{ serverUrl }] }, 'wrapped left'],
  ),
  [{ deniedMcpServers: [{ serverUrl: 'https://*.example.org/*' }, { serverUrl: `${url}/other` }] }, 'wrapped wrapped'],
  [{ allowedMcpServers: [BY_COMMAND, { serverName: 'web' }] }, 'left left'],
  [{ allowedMcpServers: [{ serverUrl: 'https://other.example/*' }, { serverName: 'web' }] }, 'wrapped left'],
  [{ allowedMcpServers: [{ serverName: 'notes' }] }, 'wrapped wrapped'],
])("with Claude Code's %j: %s", (settings, expected) => {
  const world = new World();
  world.write('../.claude.json', json({ mcpServers: { notes: NOTES, web: { type: 'http', url: `${url}?a=1` } } }));
  const path = world.write('../system/ClaudeCode/managed-settings.d/10.json', json(settings));
  const outcomes = planned(world, { environment: { ProgramFiles: join(world.home, 'system') } });
  expect(verdicts(outcomes).join(' ')).toBe(expected);
  for (const reason of outcomes.filter((outcome) => typeof outcome === 'string'))
    expect(reason).toContain(`${Object.keys(settings)[0]} in ${path}`);
});

test("a wildcard covers any port, and one project's list does not speak for another's entries", () => {
  const world = new World();
  const mcpServers = { web: { type: 'http', url: 'https://mcp.example.com:8443/mcp' } };
  const projects = { [world.project]: { mcpServers }, [join(world.home, 'other')]: { mcpServers } };
  world.write('../.claude.json', json({ projects }));
  world.write(
    '.claude/settings.local.json',
    json({ deniedMcpServers: [{ serverUrl: 'https://mcp.example.com:*/*' }] }),
  );
  expect(verdicts(planned(world))).toEqual(['left', 'wrapped']);
});

test("an administrator's settings that cannot be read are not taken for no list", () => {
  const world = new World();
  world.write('../.claude.json', json({ mcpServers: { notes: NOTES } }));
  const path = world.write('../system/ClaudeCode/managed-settings.json', Buffer.from('\uFEFF{}', 'utf16le'));
  const environment = { ProgramFiles: join(world.home, 'system') };
  expect(planned(world, { environment })).toEqual([expect.stringContaining(`${path} cannot be read`)]);
});

test("a project's list speaks only for its own entries", () => {
  const world = new World();
  for (const path of ['../.claude.json', '.mcp.json']) world.write(path, json({ mcpServers: { notes: NOTES } }));
  world.write('.claude/settings.json', json({ deniedMcpServers: [BY_COMMAND] }));
  expect(verdicts(planned(world))).toEqual(['wrapped', 'left']);
});

test("Copilot's lists, Codex's requirements and an organisation's Cline entries are respected", () => {
  const world = new World();
  const system = join(world.home, 'system');
  world.write('../.copilot/mcp-config.json', json({ mcpServers: { notes: NOTES } }));
  world.write('../system/GitHubCopilot/managed-settings.json', json({ deniedMcpServers: [BY_COMMAND] }));
  world.write('../.cline/mcp.json', json({ mcpServers: { web: { url, remoteConfigured: true } } }));
  world.write('../.codex/config.toml', table(PROGRAM));
  world.write('../system/OpenAI/Codex/requirements.toml', table('identity = { command = "db" }'));
  expect(planned(world, { environment: { ProgramFiles: system, ProgramData: system } })).toEqual(
    ['forbids it', 'your organisation', 'requirements.toml goes by'].map((words) => expect.stringContaining(words)),
  );
});

test('a forbidden server that is wrapped already is reported, and not probed', async () => {
  const world = new World();
  world.write('../.claude.json', json({ mcpServers: { notes: { command: 'forbidden-server' } } }));
  await protect(world);
  world.write('../.claude/settings.json', json({ deniedMcpServers: [{ serverCommand: ['forbidden-server'] }] }));
  const { checks, probes } = await reportOf(world, {}, '--probe', '--yes');
  expect([checks.at(-1).id, probes]).toMatchObject(['forbidden-server', [{ status: 'skipped' }]]);
});
