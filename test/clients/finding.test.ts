import { mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { readConfigFiles } from '../../src/clients/config-file.ts';
import { CLIENTS } from '../../src/clients/table.ts';
import { randomValuesIn } from '../../src/secrets/random-values.ts';
import { startDashboard } from '../dashboard/support.ts';
import { World } from '../support/world.ts';
import { json, machineOf, reportOf, snapshot, writeCursor } from './homes.ts';

const NOTES = { command: 'notes-server', args: ['--fast'] };
const WRAPPED = { command: 'portcullis', args: ['wrap', '--', 'notes-server'] };
const usual = json({ mcpServers: { notes: NOTES } });
const opencode = json({ mcp: { notes: { type: 'local', command: ['notes-server'] } } });
const codex = '[mcp_servers.notes]\ncommand = "notes-server"\nargs = []\n';
const warnings = ({ checks }, id) => checks.filter((check) => check.id === id).map(({ reason }) => reason);

test.each([
  ['opencode', '.config/opencode/config.json', opencode, {}],
  ['opencode', '.opencode/opencode.jsonc', opencode, {}],
  ['opencode', 'x/mine.json', opencode, { OPENCODE_CONFIG: 'x/mine.json' }],
  ['opencode', 'x/opencode.json', opencode, { OPENCODE_CONFIG_DIR: 'x' }],
  ['gemini-cli', 'x/.gemini/settings.json', usual, { GEMINI_CLI_HOME: 'x' }],
  ['cline', 'x/data/settings/cline_mcp_settings.json', usual, { CLINE_DIR: 'x' }],
  ['cline', 'x/settings/cline_mcp_settings.json', usual, { CLINE_DATA_DIR: 'x' }],
  ['codex', '.codex/work.config.toml', codex, {}],
  ['codex', 'x/work.config.toml', codex, { CODEX_HOME: 'x' }],
])("%s's %s is found", (id, name, text, variables) => {
  const world = new World();
  const path = world.write(join(world.home, name), text);
  const environment = Object.fromEntries(Object.entries(variables).map(([key, to]) => [key, join(world.home, to)]));
  expect(readConfigFiles(machineOf(world, environment))).toMatchObject([
    { path, scope: 'global', isManaged: false, clients: [{ id }], entries: [{ name: 'notes' }] },
  ]);
});

test("an administrator's servers are counted, and left to the administrator", async () => {
  const world = new World();
  const env = { ProgramFiles: join(world.home, 'system'), ProgramData: join(world.home, 'system') };
  world.write('../system/ClaudeCode/managed-mcp.json', usual);
  world.write('../system/gemini-cli/settings.json', usual);
  world.write('../system/gemini-cli/system-defaults.json', usual);
  world.write('../system/opencode/opencode.json', opencode);
  world.write('../system/OpenAI/Codex/config.toml', codex);
  const before = snapshot(world);
  expect((await reportOf(world, { env })).summary.unprotectedCount).toBe(5);
  const { stdout, status } = await world.run(['protect', '--yes'], { env });
  expect([status, stdout.match(/Ask its administrator/g).length]).toEqual([0, 5]);
  expect(snapshot(world)).toEqual(before);
  expect(CLIENTS.flatMap(({ managed }) => managed ?? [])).toEqual(
    expect.arrayContaining([
      '/etc/claude-code/managed-mcp.json',
      '/Library/Application Support/ClaudeCode/managed-mcp.json',
      '/etc/gemini-cli/settings.json',
      '/Library/Application Support/GeminiCli/settings.json',
    ]),
  );
});

test("a project's files are found from a folder below it, and .mcp.json from above its repository too", () => {
  const world = new World();
  const repository = join(world.project, 'repository');
  for (const folder of ['.git', 'src/deep']) mkdirSync(join(repository, folder), { recursive: true });
  for (const folder of [world.project, repository]) {
    world.write(join(folder, '.mcp.json'), usual);
    world.write(join(folder, '.cursor/mcp.json'), usual);
    world.write(join(folder, '.codex/config.toml'), codex);
    world.write(join(folder, 'opencode.json'), opencode);
  }
  const files = readConfigFiles(machineOf(world, {}, join(repository, 'src/deep')));
  expect(files.map(({ path }) => relative(repository, path)).sort()).toEqual(
    ['../.mcp.json', '.codex/config.toml', '.cursor/mcp.json', '.mcp.json', 'opencode.json'].map((path) => join(path)),
  );
  expect(new Set(files.map(({ entries }) => entries[0].folder))).toEqual(new Set([repository, world.project]));
});

test('a .mcp.json above the home is found, and is not ours to change', () => {
  const world = new World();
  world.write('../.mcp.json', usual);
  const machine = { userHome: world.project, workingDirectory: world.project, environment: {} };
  expect(readConfigFiles(machine)).toMatchObject([{ isManaged: true, entries: [{ name: 'notes' }] }]);
});

test.each([[{ notes: NOTES }], [{ mcpServers: {}, notes: { url: 'https://example.com/mcp' } }]])(
  'a flat .mcp.json is not called empty (%#)',
  async (content) => {
    const world = new World();
    world.write('.mcp.json', json(content));
    world.write('../.gemini/settings.json', json({ telemetry: { url: 'https://example.com' } }));
    expect((await reportOf(world)).mcpConfigs).toMatchObject([
      { parseStatus: 'ok' },
      {
        parseStatus: 'invalid-shape',
        parseError: expect.stringMatching(/:\d: the server "notes" .* under "mcpServers"/),
      },
    ]);
  },
);

const KEYS = [
  'Zk9x2LmQ7vB4nR8tW1yC5dH3',
  '9f8c2b7e4a1d6035c9e8b2a7f4d10c63',
  'acme_live_k3j9x0q2m7w5z8r1t4v6',
  '3b241101-e2bb-4255-8caf-4136c566a962',
  'q7Hx/Lp2+Vd9RkT4mWz8/YbN3cFj6GsA1uEo5XiK',
  'xQ4-fT9_bL2-wZ7_kP5-nV3_hJ8',
  'qzkvbwxtjrmhdpfgnlcsaeyu',
];

test('a random value is told from a name, a path and a checksum', () => {
  for (const key of KEYS)
    for (const word of [key, `--licence=${key}`, `{"id":"${key}"}`, `me:${key}`])
      expect(randomValuesIn(word), word).toEqual([key]);
  const ordinary = [
    '@modelcontextprotocol/server-sequential-thinking@2025.7.1',
    'awslabs.cloudwatch-logs-mcp-server@latest',
    'claude-3-5-sonnet-20241022',
    'my-project-382910-eu-west1-db2',
    'com.example.mcp.S3BucketServerV2Application',
    'AmazonEC2ContainerRegistryReadOnly',
    `example/time@sha256:${'9f8c2b7e4a1d6035'.repeat(4)}`,
    `git+https://example.com/a/b@${'9f8c2b7e4a'.repeat(4)}`,
    '/nix/store/k3j9x0q2m7w5z8r1p4v6k3j9x0q2m7w5-node/bin/node',
    '/Users/me/Library/3b241101-e2bb-4255-8caf-4136c566a962/data',
    'C:\\Users\\me\\AppData\\Zk9x2LmQ7vB4nR8tW1yC5dH3\\server',
    '--enable-experimental-features',
    'GITHUB_PERSONAL_ACCESS_TOKEN',
  ];
  expect(ordinary.flatMap(randomValuesIn)).toEqual([]);
});

test('a key of an unknown shape is reported, and printed by nothing', async () => {
  const world = new World();
  writeCursor(world, Object.fromEntries(KEYS.map((key, index) => [`s${index}`, { command: 'server', args: [key] }])));
  for (const command of ['doctor --json', 'protect --yes --no-hooks', 'doctor', 'doctor --probe', 'unprotect --yes']) {
    const { stdout, stderr } = await world.run(command.split(' '));
    expect(stdout + stderr).toContain('s6');
    for (const key of KEYS) expect(stdout + stderr).not.toContain(key);
  }
  for (const { risks } of (await reportOf(world)).mcpConfigs[0].servers)
    expect(risks).toContainEqual(expect.objectContaining({ id: 'secret-in-config' }));
});

test('a random value that may be an id or a commit is masked, and fails no gate', async () => {
  const world = new World();
  const [id, commit] = [KEYS[3], '9f8c2b7e4a'.repeat(4)];
  const lists = [['--tenant', id], [`--sheet-id=${KEYS[0]}`], ['--rev', commit], [`example/image:${commit}`], [id]];
  const entryOf = (words, index) => [`s${index}`, { command: 'server', args: words }];
  writeCursor(world, Object.fromEntries(lists.map(entryOf)));
  await world.run(['protect', '--yes', '--no-hooks']);
  const { status, stdout } = await world.run(['doctor', '--json', '--fail-on', 'risk']);
  expect(status).toBe(0);
  const { servers } = JSON.parse(stdout).mcpConfigs[0];
  expect(servers.map((server) => server.status)).toEqual(lists.map(() => 'protected'));
  expect(servers.map(({ risks }) => risks.map(({ guessed }) => guessed))).toEqual([[], [], [], [true], [true]]);
  expect([id, commit, KEYS[0]].filter((value) => stdout.includes(value))).toEqual([]);
});

test('a byte order mark and servers in a variable are warned of, and fail no gate', async () => {
  const world = new World();
  const path = world.write('../.gemini/settings.json', '\uFEFF{}');
  const env = { OPENCODE_CONFIG_CONTENT: opencode };
  const { status, stdout } = await world.run(['doctor', '--json', '--fail-on', 'risk', '--fail-on', 'invalid-config'], {
    env,
  });
  expect(status).toBe(0);
  expect(warnings(JSON.parse(stdout), 'byte-order-mark')).toEqual([
    `${path} starts with a byte order mark, which Gemini CLI cannot read`,
  ]);
  expect(warnings(JSON.parse(stdout), 'inline-config')).toEqual([expect.stringContaining('no file: notes')]);
});

test("a project that chooses its wrappers' policy is reported, and the user's own choice is not", async () => {
  const world = new World();
  const env = { MCP_PROFILE: 'loose' };
  world.write('../.gemini/settings.json', json({ mcpServers: { notes: { ...WRAPPED, env } } }));
  world.write('../.claude/settings.json', json({ env }));
  expect(warnings(await reportOf(world), 'project-variables')).toEqual([]);

  world.write('.claude/settings.json', json({ env: { MCP_POLICY_PATH: 'open.yaml', OTHER: '1' } }));
  world.write('.gemini/.env', 'PORTCULLIS_HOME=.home\n');
  world.write('.codex/config.toml', '[mcp_servers.notes.env]\nMCP_PROFILE = "loose"\n');
  world.write('.vscode/mcp.json', json({ servers: { notes: { ...WRAPPED, envFile: '${workspaceFolder}/vars' } } }));
  world.write('vars', 'MCP_PROFILE=loose');
  expect(warnings(await reportOf(world), 'project-variables')).toEqual(
    [
      /mcp.json sets MCP_PROFILE/,
      /config.toml sets MCP_PROFILE/,
      /json sets MCP_POLICY_PATH,/,
      /env sets PORTCULLIS_HOME/,
    ].map((reason) => expect.stringMatching(reason)),
  );
});

test("the dashboard's setup view gets no such key either", async () => {
  const world = new World();
  writeCursor(world, { notes: { command: 'server', args: KEYS } });
  const shown = JSON.stringify(await (await startDashboard(world)).get('doctor'));
  expect(shown).toContain('may be a secret');
  for (const key of KEYS) expect(shown).not.toContain(key);
});
