import { chmodSync, existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { serveSessions } from '../remote/support.ts';
import { sourcesLoaded } from '../support/loaded.ts';
import { connect } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { confine, ENGINES, gitIn, REFUSED, startServer, worldWith } from './support.ts';

/** Starts a server that would leave a file, with `bwrap` as the only program on PATH. */
async function startWithEngine(world, script) {
  const folder = join(world.home, 'engines');
  mkdirSync(folder);
  writeFileSync(join(folder, 'bwrap'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const server = [process.execPath, '-e', "fs.writeFileSync('started', '')"];
  const { status, stderr } = await world.run(['wrap', '--name=probe', '--confine', '--', ...server], {
    env: { PATH: folder },
  });
  expect([status, existsSync(join(world.project, 'started'))]).toEqual([1, false]);
  expect(stderr).toContain('probe cannot be confined, so it was not started');
  return stderr;
}

test.for([
  ['confines nothing', 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"', /should hide could be read/],
  [
    'is refused a namespace',
    'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1',
    /Ubuntu 24\.04.*apparmor\.d\/bwrap/,
  ],
  ['ends in silence', 'exit 0', /it gave no reason/],
])('the server does not start when the engine %s', async ([, script, message], context) => {
  expect(await startWithEngine(worldWith(context), script)).toMatch(message);
});

test.for([
  ['bubblewrap', '{ network: [api.example.test] }', /a list of hosts needs srt/],
  ['auto', '{ read: "~" }', /holds a whole home/],
  ['auto', '{ write: ~/.config/portcullis }', /Portcullis's own/],
])('nor with engine %s and %s', async ([engine, entry, message], context) => {
  const world = worldWith(context);
  confine(world, engine, entry);
  expect(await startWithEngine(world, 'exit 0')).toMatch(message);
});

test('an engine in the project is not run', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const planted = world.write('bin/bwrap', '#!/bin/sh\necho planted >&2\n');
  chmodSync(planted, 0o755);
  const env = { PATH: `${join(planted, '..')}:${world.env.PATH}` };
  expect(await world.run(['wrap', '--confine', '--', 'true'], { env })).toEqual({ status: 0, stdout: '', stderr: '' });
});

test('a missing program is reported as it is unconfined', async () => {
  const world = new World();
  const [plain, confined] = await Promise.all(
    [[], ['--confine']].map((flags) => world.run(['wrap', ...flags, 'no-such-server'])),
  );
  expect(confined).toEqual(plain);
});

test('a failure on a path names the line of policy that allows it, and that line does', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const [diary] = [
    world.write('../My Documents/diary', 'text'),
    world.write('.env', 'A=1'),
    world.write('.mcp.json', '{}'),
  ];
  const server = startServer(world, { flags: ['--confine'] });
  await server.triesEach('read', [diary, 'missing.md', '~/missing.md', join(world.ours, 'policy.yaml')]);
  await server.tries('write', '.mcp.json');
  await server.tries(
    'complain',
    `cat: ${world.write('../other', '')}: No such file or directory\ncat: .env: Permission denied\n`,
  );
  await server.end();
  const told = server.stderr.replaceAll(world.home, '~').trim().split('\n');
  expect(
    told.map((line) => line.replace('portcullis: probe: it failed on ', '')).filter((line) => !line.startsWith('cat')),
  ).toEqual([
    '~/My Documents/diary, which confinement keeps from it. To allow it, add to the policy: confine: { servers: { probe: { read: ["~/My Documents/diary"] } } }',
    "~/.config/portcullis/policy.yaml, which is Portcullis's own. No setting allows it.",
    '~/project/.mcp.json, which is run or obeyed outside the sandbox. If you trust it with that, add to the policy: confine: { servers: { probe: { write: [~/project/.mcp.json] } } }',
    '~/other, which confinement keeps from it. To allow it, add to the policy: confine: { servers: { probe: { read: [~/other] } } }',
    '~/project/.env, which holds secrets. If you trust it with that, add to the policy: confine: { servers: { probe: { read: [~/project/.env] } } }',
  ]);
  expect(server.client.lines.join()).not.toContain('confine');
  world.policy(told[0].split('policy: ')[1]);
  expect(await startServer(world).tries('read', diary)).toBe('text');
});

test('the person is warned of a config file that appears, a secret that is replaced, and a late root', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  gitIn(world)('init', '--quiet');
  world.write('.env', 'A=1');
  const late = join(world.write('../late/a', 'text'), '..');
  const server = startServer(world, { flags: ['--confine'] });
  const roots = [{ uri: pathToFileURL(late).href }];
  server.client.onMessage = ({ id, method }) =>
    method === 'roots/list' && server.client.send({ id, result: { roots } });
  await server.tries('askForRoots');
  await server.tries('write', '.cursor/mcp.json');
  renameSync(world.write('draft', 'A=2'), join(world.project, '.env'));
  await expect.poll(() => server.stderr).toContain('.env was replaced');
  expect(server.stderr).toContain('.cursor/mcp.json appeared while the server was confined');
  expect(server.stderr).toContain(
    'so the server cannot see it. To allow it: confine: { servers: { probe: { write: [~/late] } } }',
  );
  expect(await server.tries('read', join(late, 'a'))).toBe(REFUSED);
  await server.tries('write', '.git/commondir');
  await server.end();
  expect(server.stderr.match(/\S+(?= appeared)/g)).toEqual(
    ['.cursor/mcp.json', '.git/commondir'].map((path) => join(world.project, path)),
  );
});

test.for(ENGINES)('with %s, the person is told what the private home kept or lacked', async (engine, context) => {
  const world = worldWith(context, engine);
  for (const path of ['Documents/diary', 'Shown/file']) world.write(`../${path}`, 'text');
  confine(world, engine, '{ network: none, read: ~/Shown/file }');
  const server = startServer(world);
  await server.triesEach('read', ['~/Documents/diary', '~/missing']);
  await server.triesEach('write', ['~/Documents/new/report', '~/Documents/other', '~/.cache/state']);
  await server.end();
  expect(server.stderr.match(/(?<=probe: \{ ).*?(?= \})/g)).toEqual([
    'read: [~/Documents/diary]',
    'write: [~/Documents]',
  ]);
  expect(server.stderr).toContain(`${world.home}/Documents lies in its private home, ${world.ours}/confined/probe-`);
  expect(server.stderr).not.toContain("Portcullis's own");
});

test('the person is told when another policy takes the place of the one that confines a server', async () => {
  const world = new World();
  confine(world, 'auto');
  world.write('portcullis.yaml', 'mode: protect');
  await world.run(['trust', '--yes']);
  const said = async (name) => (await world.run(['wrap', '--name', name, '--', process.execPath, '-e', '0'])).stderr;
  expect(await said('probe')).toMatch(/portcullis\.yaml replaces .*policy\.yaml, so it is NOT confined/);
  expect(await said('other')).not.toContain('confine');
});

test('observe confines nothing and says so, as does an edit while the server runs', async () => {
  const world = new World();
  world.policy('mode: observe');
  const server = startServer(world, { flags: ['--confine'] });
  expect(await server.tries('read', world.write('../diary', 'text'))).toBe('text');
  expect(server.stderr).toContain('it is NOT confined, because observe mode blocks nothing');
  world.policy('mode: protect');
  await expect.poll(() => server.stderr).toContain('takes effect when the server is started again');
});

test('a remote server has nothing to confine, and the person is told', async () => {
  const world = new World();
  const { url } = await serveSessions(world);
  expect((await world.run(['wrap', '--confine', url])).stderr).toContain('there is no process here to confine');
});

test('pins stay with a server that becomes confined', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const pinsAfter = async (flags) => {
    const server = startServer(world, { name: '', flags });
    await server.client.request('tools/list');
    await server.end();
    return JSON.parse((await world.run(['pins', '--json'])).stdout);
  };
  const before = await pinsAfter([]);
  expect(before).toMatchObject([{ tools: 1, waiting: [] }]);
  expect(await pinsAfter(['--confine'])).toEqual(before);
});

test('a wrapper whose server the policy does not confine loads none of it', async () => {
  const world = new World();
  confine(world, 'auto');
  const loaded = await sourcesLoaded(world, (env) => connect(world, { env }));
  expect(loaded.filter((file) => /src\/sandbox\/|confined-/.test(file))).toEqual([]);
});
