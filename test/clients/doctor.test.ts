import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../src/clients/table.ts';
import { EVERYTHING, FILESYSTEM, openClient, wrapped } from '../support/clients.ts';
import { BIN, World } from '../support/world.ts';
import { filesOf, isWindows, snapshot, TOKEN, writeCursor, writeEveryClient } from './homes.ts';

const report = async (world, options) => JSON.parse((await world.run(['doctor', '--json'], options)).stdout);
const entry = (line) => ({ command: line.split(' ')[0], args: line.split(' ').slice(1) });
const behind = (line, ...flags) => ({ command: process.execPath, args: [BIN, 'wrap', ...flags, ...line.split(' ')] });
const check = ({ checks }, id) => checks.find((found) => found.id === id);

const RISKS = {
  'npx -y some-server': ['unpinned-npx'],
  'npx -y @scope/server@latest': ['unpinned-npx'],
  'cmd /c npx -y server@^1.2.0': ['unpinned-npx'],
  'npx -y @scope/server@1.2.3': [],
  'npx ./local/server': [],
  'uvx mcp-server-time': ['unpinned-package'],
  'uvx --from mcp-server-time==0.6.2 time': [],
  'docker run -i --rm -e API_TOKEN example/time': ['unpinned-package'],
  'docker run -i -v /:/host example/time:1.4': ['filesystem-wide-root'],
  'docker run -i --mount type=bind,src=/Users/me,dst=/p example/time:1.4': ['filesystem-wide-root'],
  'server /': ['filesystem-wide-root'],
  'server ~/': ['filesystem-wide-root'],
  'server --root=${userHome}': ['filesystem-wide-root'],
  'server C:\\': ['filesystem-wide-root'],
  'server /home/me/project C:\\work': [],
  'bash -c server': ['shell-capable'],
  'npx @example/desktop-commander@1.0.0': ['shell-capable'],
  'server postgresql://me:x9Kq2LmZ@localhost/db': ['secret-in-config'],
  'server --api-key ${env:KEY}': [],
  'http://mcp.example.com/mcp': ['plain-http'],
  'http://127.0.0.1:3000/mcp': [],
};

test('each risk is found behind a wrapper, and its look-alikes pass', async () => {
  const world = new World();
  const lines = Object.keys(RISKS);
  writeCursor(world, Object.fromEntries(lines.map((line, index) => [`s${index}`, behind(line)])));
  const { servers } = (await report(world)).mcpConfigs[0];
  expect(Object.fromEntries(servers.map(({ risks }, index) => [lines[index], risks.map(({ id }) => id)]))).toEqual(
    RISKS,
  );
  expect(servers.map(({ status }) => status)).toEqual(
    lines.map((line) => (RISKS[line].length > 0 ? 'risky' : 'protected')),
  );
});

test("the report has mcp-seatbelt's fields, and --fail-on exits 2", async () => {
  const world = new World();
  const path = writeCursor(world, {
    bare: entry('node evil.js portcullis wrap server'),
    good: behind('server'),
    off: { ...entry('server'), disabled: true },
  });
  world.write('seatbelt.config.json', '{"mode": "strict"}');
  const statusOn = async (...flags) => (await world.run(['doctor', ...flags])).status;
  expect(await report(world)).toMatchObject({
    schemaVersion: 1,
    seatbeltConfig: { status: 'loaded', effective: { mode: 'strict' }, sources: { mode: 'config', root: 'default' } },
    mcpConfigs: [
      {
        ...{ client: 'cursor', path, exists: true, parseStatus: 'ok' },
        servers: [
          {
            name: 'bare',
            command: 'node',
            protected: false,
            risks: [{ id: 'unprotected' }],
            wrapSnippet: { args: expect.arrayContaining(['wrap', 'evil.js']) },
          },
          { name: 'good', protected: true, invalid: false, risks: [] },
          { name: 'off', status: 'disabled', risks: [] },
        ],
      },
    ],
    summary: {
      configCount: 1,
      serverCount: 3,
      protectedCount: 1,
      unprotectedCount: 1,
      riskCount: 1,
      invalidConfigCount: 0,
    },
  });
  expect([await statusOn(), await statusOn('--fail-on', 'invalid-config'), await statusOn('--fail-on-risk')]).toEqual([
    0, 0, 2,
  ]);
  expect(await statusOn('--fail-on', 'unprotected', '--fail-on', 'invalid-config')).toBe(2);
  writeCursor(world, { broken: { args: [] } });
  expect([await statusOn('--fail-on', 'invalid-config'), await statusOn('--fail-on', 'unprotected')]).toEqual([2, 0]);
});

test('doctor writes nothing and starts nothing', async () => {
  const world = new World();
  writeEveryClient(world);
  writeCursor(world, { marker: { command: process.execPath, args: ['-e', 'require("fs").writeFileSync("ran", "")'] } });
  world.write('portcullis.yaml', 'mode: strict');
  world.write('.env', 'MCP_PROFILE=default');
  const before = snapshot(world, { ours: true });
  expect((await report(world)).summary.configCount).toBe(17);
  expect(snapshot(world, { ours: true })).toEqual(before);
  expect(existsSync(world.ours)).toBe(false);
});

test('no secret and no terminal escape is printed, by doctor or in a diff', async () => {
  const world = new World();
  const secrets = [
    TOKEN,
    'plainword',
    'hunter22',
    'Zk9x2LmQ7vB4nR8tW1yC5dH3',
    'opaque-header',
    'querykey1',
    'Qm7Xp2Lk9Vd4Rt6Yw',
  ];
  const servers = {
    'a\x1b[2J': {
      ...entry('server --password plainword postgres://me:hunter22@db/x'),
      env: { T: TOKEN, ODD: secrets[6] },
    },
    b: { url: `https://example.com/${secrets[3]}/mcp?key=querykey1` },
    c: { url: 'https://example.com/mcp', headers: { 'X-Custom': 'opaque-header' } },
  };
  world.write('../.cursor/mcp.json', JSON.stringify({ mcpServers: servers }));
  world.write('../.continue/config.yaml', `mcpServers:\n  - env: { KEY: "${TOKEN}`);
  for (const command of ['doctor', 'doctor --json', 'protect --yes', 'doctor --json', 'unprotect --yes']) {
    const { stdout, stderr } = await world.run(command.split(' '));
    expect(stdout).toContain('mcp.json');
    for (const text of [...secrets, '\x1b']) expect(stdout + stderr).not.toContain(text);
  }
  expect((await world.run(['doctor'])).stdout).toContain('a secret is written in env.T, the arguments');
});

test('servers that can leak together are a risk until all are protected', async () => {
  const world = new World();
  const servers = { postgres: entry('pg-server'), fetch: entry('fetch-server') };
  writeCursor(world, { postgres: servers.postgres });
  world.write('../.gemini/settings.json', JSON.stringify({ mcpServers: { fetch: servers.fetch } }));
  expect((await report(world)).clientRisks).toEqual([]);
  writeCursor(world, servers);
  expect((await report(world)).clientRisks).toMatchObject([{ client: 'cursor', id: 'leak-path', guarded: false }]);
  await world.run(['protect', '--yes']);
  expect(await report(world)).toMatchObject({ clientRisks: [{ guarded: true }], summary: { riskCount: 0 } });
});

test('two different servers under one name are pointed out', async () => {
  const world = new World();
  writeCursor(world, {
    a: behind('one', '--name', 'db'),
    b: behind('two', '--name=db'),
    c: behind('one', '--name', 'c'),
  });
  const { servers } = (await report(world)).mcpConfigs[0];
  expect(servers.map(({ risks }) => risks[0]?.id)).toEqual(['shared-name', 'shared-name', undefined]);
});

test.skipIf(isWindows)('our own side: the log, the home, the judge and the policy', async () => {
  const world = new World();
  const client = await openClient(world, '1.x', wrapped([...FILESYSTEM, world.project]));
  await client.callTool({ name: 'list_allowed_directories', arguments: {} });
  await client.close();
  expect((await report(world)).checks.filter(({ status }) => status !== 'ok')).toEqual([]);

  world.database().exec('DELETE FROM records WHERE seq = 1');
  chmodSync(world.ours, 0o755);
  const damaged = await report(world, { env: { JUDGE_PROVIDER: 'gemini' } });
  expect(['log', 'home', 'judge'].map((id) => check(damaged, id).status)).toEqual(['problem', 'problem', 'problem']);
  expect((await world.run(['doctor', '--fail-on', 'risk'])).status).toBe(2);

  world.policy('mode: protekt');
  expect((await report(world)).seatbeltConfig).toMatchObject({
    status: 'invalid-shape',
    error: expect.stringContaining('policy.yaml:1'),
  });
  world.policy('mode: [');
  expect((await report(world)).seatbeltConfig.status).toBe('invalid-json');
  expect((await world.run(['doctor', '--fail-on', 'invalid-config'])).status).toBe(2);
});

test.skipIf(isWindows).each(CLIENTS.map(({ id }) => id))(
  'the example for %s, put where it says, is a wrapped server',
  async (id) => {
    const world = new World();
    const { stdout, stderr } = await world.run(['config', 'example', '--client', id]);
    world.write(join(world.home, /goes in ~(.*)/.exec(stderr)[1]), stdout);
    const [file] = filesOf(world);
    expect([file.clients[0].id, file.entries[0].launch.wrapper.launcher[1]]).toEqual([id, BIN]);
  },
);

test('a definition that waits for review is reported', async () => {
  const world = new World();
  for (const server of [[...FILESYSTEM, world.project], EVERYTHING]) {
    expect(check(await report(world), 'pins').status).toBe('ok');
    const client = await openClient(world, '1.x', wrapped(server, '--name', 'swapped'));
    await client.listTools();
    await client.close();
  }
  expect(check(await report(world), 'pins')).toMatchObject({
    status: 'warning',
    reason: expect.stringContaining('of swapped'),
  });
});

test("a wrapped server's program that is gone makes the entry invalid", async () => {
  const world = new World();
  writeCursor(world, { gone: behind(join(world.home, 'gone')), there: behind(world.write('server', '')) });
  const { servers } = (await report(world)).mcpConfigs[0];
  expect(servers).toMatchObject([{ status: 'invalid', risks: [{ id: 'missing-program' }] }, { status: 'protected' }]);
});

test('the judge is described, and a sandbox that a rule needs is looked for', async () => {
  const world = new World();
  world.policy('judge: { provider: ollama, model: m-1 }\nprofiles: { default: { tools: { exec: sandbox } } }');
  // With nothing on PATH, no engine of this machine's is asked.
  const found = await report(world, { env: { PATH: world.project } });
  expect(check(found, 'judge')).toMatchObject({ status: 'ok', reason: expect.stringContaining('ollama, m-1') });
  expect(check(found, 'sandbox')).toMatchObject({
    status: 'problem',
    reason: expect.stringContaining('No sandbox engine'),
  });
});

test('what only observes is not called protected', async () => {
  const world = new World();
  world.policy('mode: observe');
  writeCursor(world, { lax: behind('one'), firm: behind('two', '--mode', 'protect') });
  const { stdout } = await world.run(['doctor']);
  expect(stdout).toMatch(/observing +lax\n +protected +firm/);
  expect(stdout).toContain('2 servers: 1 protected, 1 only observing, 0 unprotected.');
});
