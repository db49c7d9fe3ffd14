import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compilePolicy } from '../../src/policy/policy.ts';
import { reportOf } from '../clients/homes.ts';
import { ENGINES, SERVER, startServer, worldWith } from './support.ts';

const CURSOR = '../.cursor/mcp.json';
const PROTECT = ['protect', '--no-hooks', '--yes'];
const confinedIn = (report) =>
  Object.fromEntries(report.mcpConfigs.flatMap(({ servers }) => servers).map(({ name, confined }) => [name, confined]));

test('protect --confine confines what it can, proposes a setting for each, and doctor shows which', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const data = join(world.home, 'data');
  const mcpServers = {
    sqlite: { command: 'node', args: [SERVER, join(data, 'notes.db')] },
    filesystem: { command: 'npx', args: ['-y', '@modelcontextprotocol/server-filesystem', data] },
    aws: { command: 'aws-server' },
    everywhere: { command: 'files-server', args: ['~'] },
    boxed: { command: 'docker', args: ['run', 'image'] },
    remote: { url: 'https://mcp.example.test/' },
  };
  const original = JSON.stringify({ mcpServers }, null, 2);
  world.write(CURSOR, original);
  await world.run([...PROTECT, 'sqlite']);
  const { stdout } = await world.run([...PROTECT, '--confine']);

  expect(stdout.match(/\w+(?= is not confined)/g)).toEqual(['everywhere', 'boxed', 'remote']);
  const [text] = /^confine:\n( .*\n)+/m.exec(stdout);
  const { files } = await compilePolicy([{ path: 'proposed.yaml', text, trusted: true }], {});
  expect(files[0].document.confine.servers).toEqual({
    sqlite: { network: 'none', write: [data] },
    filesystem: { network: 'any' },
    aws: { network: 'any', read: ['~/.aws'] },
  });
  const engine = 'bubblewrap';
  expect(confinedIn(await reportOf(world))).toEqual({ sqlite: engine, filesystem: engine, aws: engine });
  expect((await world.run(['doctor'])).stdout).toContain('sqlite (confined by bubblewrap)');
  expect((await world.run([...PROTECT, '--confine'])).stdout).toContain('There is nothing to change');
  world.policy('mode: observe');
  expect(confinedIn(await reportOf(world))).toEqual({});
  await world.run(['unprotect', '--yes']);
  expect(world.read(CURSOR)).toBe(original);
});

test('with an engine that does not work, protect changes nothing and doctor calls nothing confined', async (context) => {
  const world = worldWith(context);
  chmodSync(
    world.write('../engines/bwrap', '#!/bin/sh\necho "No permissions to create new namespace" >&2; exit 1'),
    0o755,
  );
  world.write(CURSOR, JSON.stringify({ mcpServers: { notes: { command: 'notes-server' } } }));
  world.env.PATH = `${world.home}/engines:${world.env.PATH}`;
  expect((await world.run([...PROTECT, '--confine'])).stderr).toMatch(/nothing was changed.*AppArmor/);
  expect(world.read(CURSOR)).not.toContain('wrap');
  await world.run(PROTECT);
  world.policy('confine: { servers: { notes: } }');
  const report = await reportOf(world);
  expect(confinedIn(report)).toEqual({});
  expect(report.checks).toContainEqual(expect.objectContaining({ id: 'confine', status: 'problem' }));
});

test("doctor reads an entry's policy where its wrapper would, as lock does", async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const entry = (flags, more) => ({ command: 'portcullis', args: ['wrap', ...flags, '--', 'notes-server'], ...more });
  const everyServer = 'confine: { servers: { "*": } }';
  world.write('../other/portcullis.yaml', everyServer);
  world.write('../beside/confining.yaml', everyServer);
  const mcpServers = {
    free: entry([]),
    elsewhere: entry([], { cwd: '../other' }),
    relative: entry(['--config', 'confining.yaml'], { cwd: '../beside' }),
    filled: entry(['--config', '${userHome}/beside/confining.yaml']),
    unfilled: entry(['--confine'], { env: { KEY: '${input:key}' } }),
    rooted: entry(['--confine', '--root', 'gone']),
  };
  world.write(CURSOR, JSON.stringify({ mcpServers }));
  const confined = async () =>
    Object.entries(confinedIn(await reportOf(world))).flatMap(([name, engine]) => (engine ? name : []));
  expect(await confined()).toEqual(['elsewhere', 'relative', 'filled', 'unfilled', 'rooted']);
  expect((await world.run(['doctor'])).stderr).toContain(`--root: there is no folder ${join(world.project, 'gone')}`);

  // This client starts its servers outside any project, so the one around the doctor confines none of them.
  world.write(CURSOR, '{}');
  world.write('portcullis.yaml', everyServer);
  world.write('../.config/Claude/claude_desktop_config.json', JSON.stringify({ mcpServers: { free: entry([]) } }));
  expect(await confined()).toEqual([]);
});

test("what only the doctor's folder, shell or flags say makes no server confined", async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const entry = (more) => ({ command: 'portcullis', args: ['wrap', '--', 'notes-server'], ...more });
  const confining = world.write('../other/confining.yaml', 'confine: { servers: { "*": } }');
  const told = entry({ cwd: '../other', env: { MCP_POLICY_PATH: 'confining.yaml' } });
  world.write(CURSOR, JSON.stringify({ mcpServers: { here: entry(), elsewhere: entry({ cwd: '../other' }), told } }));
  const confined = async (...how) =>
    Object.entries(confinedIn(await reportOf(world, ...how))).flatMap(([name, engine]) => (engine ? name : []));
  expect(await confined({ env: { MCP_POLICY_PATH: confining } })).toEqual(['told']);
  expect(await confined({}, '--config', confining)).toEqual(['told']);

  world.write('.env', `MCP_POLICY_PATH=${confining}`);
  await world.run(['trust', '--yes']);
  expect(await confined()).toEqual(['here', 'told']);
  expect(await confined({ cwd: join(world.home, 'other') })).toEqual(['told']);
  // A shell can also take the confining policy away.
  expect(await confined({ env: { MCP_POLICY_PATH: world.policy('mode: protect') } })).toEqual(['told']);
});

test.for(ENGINES)('with %s, lock and doctor --probe confine what a wrapper would', async (engine, context) => {
  const world = worldWith(context, engine);
  const diary = world.write('../Documents/diary', 'text');
  world.write(
    'server.mjs',
    `${world.read(SERVER)}\nfs.writeFileSync(process.argv[2], String(fs.existsSync(process.env.DIARY)));`,
  );
  const entry = (name, ...flags) => ({
    command: world.program[0],
    args: [world.program[1], 'wrap', '--name', name, ...flags, '--', 'node', 'server.mjs', name],
    env: { DIARY: diary },
  });
  const mcpServers = { flagged: entry('flagged', '--confine'), named: entry('named'), free: entry('free') };
  world.write('.mcp.json', JSON.stringify({ mcpServers }));
  world.policy(`confine: { engine: ${engine}, servers: { named: { network: none } } }`);
  for (const command of [['lock'], ['doctor', '--probe']]) {
    for (const name in mcpServers) world.write(name, '');
    const { stdout } = await world.run([...command, '--yes']);
    expect(stdout).toMatch(/Wrote .*3 servers|3 guarded/);
    expect(Object.keys(mcpServers).map((name) => world.read(name))).toEqual(['false', 'false', 'true']);
  }
});

test('lock does not start a confined server whose engine confines nothing', async (context) => {
  const world = worldWith(context);
  const engine = '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"';
  chmodSync(world.write('../engines/bwrap', engine), 0o755);
  const args = ['wrap', '--confine', '--', 'node', '-e', "fs.writeFileSync('started', '')"];
  world.write('.mcp.json', JSON.stringify({ mcpServers: { notes: { command: 'portcullis', args } } }));
  const { status, stderr } = await world.run(['lock', '--yes'], {
    env: { PATH: `${world.home}/engines:${world.env.PATH}` },
  });
  expect([status, existsSync(join(world.project, 'started'))]).toEqual([1, false]);
  expect(stderr).toContain('the sandbox does not hide');
});

test('the log shows which calls went to a confined server', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  for (const [name, ...flags] of [['free'], ['held', '--confine']]) {
    const server = startServer(world, { name, flags });
    await server.client.call('greet');
    await server.end();
  }
  const requests = (await world.records()).filter(({ phase }) => phase === 'request');
  expect(requests.map(({ server, confined }) => [server, confined])).toEqual([
    ['free', undefined],
    ['held', 'bubblewrap'],
  ]);
  expect((await world.run(['log'])).stdout.match(/\w+ \(confined\)/g)).toEqual(['held (confined)']);
});
