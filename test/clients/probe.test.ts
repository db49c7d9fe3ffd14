import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { outcomeOf } from '../../src/cli/setup/probe/outcome.ts';
import { serverTargets } from '../../src/cli/setup/probe/targets.ts';
import { surveyFiles } from '../../src/clients/survey.ts';
import { serveSessions } from '../remote/support.ts';
import { BIN, isRunning, World } from '../support/world.ts';
import { install, isWindows, json, machineOf, reportOf, TOKEN, writeCursor } from './homes.ts';
import { FILES, worldWith } from './hooked.ts';

/** Notes its start and each method in a file of the project. */
const SERVER = `
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
const note = (text) => appendFileSync(new URL('seen-' + process.argv[2], import.meta.url), text + '\\n');
note(process.pid);
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  note(method);
  const capabilities = { tools: {} };
  const result = {
    [process.argv[2] === 'modern' ? 'server/discover' : 'initialize']: {
      protocolVersion: '2025-11-25', supportedVersions: ['2026-07-28'], capabilities, serverInfo: { name: 's', version: '1' },
    },
    'tools/list': { tools: [{ name: 'greet', inputSchema: { type: 'object' } }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'no' } }) }));
});`;
const server = (world, name) => ({ command: process.execPath, args: [world.write('server.mjs', SERVER), name] });
const behind = ({ command, args }, ...flags) => ({
  command: process.execPath,
  args: [BIN, 'wrap', ...flags, '--', command, ...args],
});
const probes = async (world, options) => (await reportOf(world, options, '--probe', '--yes')).probes;
const statuses = (found) =>
  Object.fromEntries(found.map(({ kind, client, name, status }) => [kind === 'hook' ? client : name, status]));
const targetsOf = (world, environment) => {
  const machine = machineOf(world, environment);
  return serverTargets(surveyFiles(machine), machine);
};

test('what is guarded, observing and broken is told apart, and only observe lets the call arrive', async () => {
  const world = new World();
  const remote = await serveSessions(world);
  const failing = {
    command: process.execPath,
    args: ['-e', 'console.error("no such key: " + process.env.K); process.exit(3)'],
  };
  writeCursor(world, {
    local: behind(server(world, 'local'), '--name', 'local'),
    modern: behind(server(world, 'modern'), '--name', 'modern'),
    remote: behind({ command: `${remote.origin}/mcp`, args: [] }),
    watching: behind(server(world, 'watching'), '--name', 'watching', '--mode', 'observe'),
    failing: { ...behind(failing), env: { K: '${env:OUTER}' } },
    asking: { ...behind(server(world, 'asking')), env: { K: '${input:key}' } },
    bare: server(world, 'bare'),
    off: { ...behind(server(world, 'off')), disabled: true },
  });
  const run = await world.run(['doctor', '--probe', '--yes', '--json'], { env: { OUTER: TOKEN } });
  const found = JSON.parse(run.stdout).probes;
  expect(statuses(found)).toEqual({
    ...{ local: 'guarded', modern: 'guarded', remote: 'guarded' },
    ...{ watching: 'observing', failing: 'broken', asking: 'skipped' },
  });
  expect(found[0]).toMatchObject({ tools: 1, fromProject: false });
  expect(found[4]).toMatchObject({
    reason: expect.stringContaining('no such key: [REDACTED'),
    guide: expect.any(String),
  });
  expect([run.status, (run.stdout + run.stderr).includes(TOKEN)]).toEqual([0, false]);
  expect(['local', 'modern', 'watching'].map((name) => world.read(`seen-${name}`).includes('tools/call'))).toEqual([
    false,
    false,
    true,
  ]);
  expect(['asking', 'bare', 'off'].filter((name) => existsSync(join(world.project, `seen-${name}`)))).toEqual([]);
  expect(isRunning(Number.parseInt(world.read('seen-local'), 10))).toBe(false);
}, 120_000);

test.skipIf(isWindows)("without a yes it shows the commands, says which are a project's, and starts none", async () => {
  const world = new World();
  writeCursor(world, { mine: behind(server(world, 'mine')) });
  world.write(
    '.mcp.json',
    json({ mcpServers: { theirs: { ...behind(server(world, 'theirs')), env: { NODE_OPTIONS: '' } } } }),
  );
  const { status, stdout, stderr } = await world.run(['doctor', '--probe'], { input: 'y\n' });
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(
    /your own files:\n.*mine.*\n.*server\.mjs mine\n[\s\S]*stranger's.*\n.*theirs.*\n +NODE_OPTIONS=… [\s\S]*--yes/,
  );
  expect((await world.run(['protect', '--yes'])).stdout).toContain('portcullis doctor --probe');
  expect(['mine', 'theirs'].filter((name) => existsSync(join(world.project, `seen-${name}`)))).toEqual([]);
});

/** Presses a key at each question, and gives all that was shown. */
async function inTerminal(context, world, command, answers) {
  context.skip(
    !existsSync('/usr/bin/script') || process.platform !== 'linux',
    "the terminal test, which needs util-linux's script",
  );
  const terminal = spawn('script', ['-qc', `stty cols 200 rows 50; portcullis ${command}`, '/dev/null'], {
    cwd: world.project,
    env: { ...world.env, PATH: `${install(world)}:${world.env.PATH}` },
  });
  world.atEnd(() => terminal.kill('SIGKILL'));
  const closed = once(terminal, 'close');
  let screen = '';
  terminal.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  for (const [question, key] of answers) {
    await vi.waitFor(() => expect(screen).toContain(question), { timeout: 30_000 });
    terminal.stdin.write(key);
  }
  await closed;
  return screen;
}

test('a hook that was not to be started gets no advice', async (context) => {
  const world = worldWith('codex');
  await world.run(['protect', '--yes']);
  const screen = await inTerminal(context, world, 'doctor --probe --json', [['1 command of your own?', 'n']]);
  const [skipped] = JSON.parse(screen.slice(screen.search(/\{\s+"schemaVersion"/))).probes;
  expect([skipped.status, skipped.guide]).toEqual(['skipped', undefined]);
});

test("protect offers it, and a yes to one's own commands does not start a project's", async (context) => {
  const world = new World();
  writeCursor(world, { mine: server(world, 'mine') });
  world.write('.mcp.json', json({ mcpServers: { theirs: server(world, 'theirs') } }));
  const screen = await inTerminal(context, world, 'protect --no-hooks', [
    ['Protect 2 servers', 'y'],
    ['See whether it all starts', 'y'],
    ['1 command of your own?', 'y'],
    ['1 command that a project gives?', 'n'],
  ]);
  expect(screen).toContain('1 guarded, 1 skipped.');
  expect(existsSync(join(world.project, 'seen-theirs'))).toBe(false);
}, 120_000);

test.skipIf(isWindows)(
  "every client's hook refuses the call, and is not then said to have been called",
  async () => {
    const world = worldWith(...Object.keys(FILES));
    await world.run(['protect', '--yes']);
    const guarded = Object.fromEntries(Object.keys(FILES).map((id) => [id, 'guarded']));
    // Codex would not call a hook that nobody has trusted.
    expect(statuses(await probes(world))).toEqual({ ...guarded, codex: 'unguarded' });
    expect((await reportOf(world)).hooks.filter(({ lastCalledAt }) => lastCalledAt)).toEqual([]);
  },
  120_000,
);

test.skipIf(isWindows)(
  'a hook in observe is not called guarded, nor working where its line hides a failure',
  async () => {
    const world = worldWith('claude-code');
    await world.run(['protect', '--yes', '--mode', 'observe']);
    expect(statuses(await probes(world))).toEqual({ 'claude-code': 'observing' });
    const path = `../${FILES['claude-code']}`;
    world.write(path, world.read(path).replaceAll(BIN, join(world.home, 'gone/portcullis.js')));
    expect(await probes(world)).toMatchObject([
      { status: 'broken', guide: expect.stringContaining('portcullis protect') },
    ]);
  },
);

test.skipIf(isWindows)('a program that only has our name is unguarded, which fails the gate', async () => {
  const world = new World();
  const fake = world.write('portcullis', `#!/bin/sh\nshift 2\nexec "$@"\n`);
  chmodSync(fake, 0o755);
  const { command, args } = server(world, 'fake');
  writeCursor(world, { fake: { command: fake, args: ['wrap', '--', command, ...args] } });
  expect((await world.run(['doctor', '--fail-on', 'risk'])).status).toBe(0);
  expect(await world.run(['doctor', '--fail-on', 'risk', '--probe', '--yes'])).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/unguarded +Cursor, fake.*\n.*not in the log/),
  });
});

test.skipIf(isWindows)('a server that never answers is given up, and ended with what it started', async () => {
  const world = new World();
  const script = 'trap "" TERM; sleep 600 & echo $$ $! > ids; wait';
  chmodSync(world.write('portcullis', `#!/bin/sh\n${script}\n`), 0o755);
  writeCursor(world, { mute: { command: './portcullis', args: ['wrap', 'server'] } });
  const [target] = targetsOf(world, world.env);
  expect(await outcomeOf(target, 500)).toMatchObject({
    status: 'broken',
    reason: expect.stringContaining('did not answer'),
  });
  const ids = world.read('ids').split(' ').map(Number);
  await vi.waitFor(() => expect(ids.map(isRunning)).toEqual([false, false]));
});

test('each client gives its own environment, folder and variables', () => {
  const world = new World();
  const outer = { PATH: '/bin', PLAIN: 'p', MY_TOKEN: 't', NAMED: 'n' };
  const entry = (...words) => ({ command: 'portcullis', args: ['wrap', ...words] });
  const file = (notes) => json({ mcpServers: { notes } });
  world.write('../.config/Claude/claude_desktop_config.json', file(entry('${PLAIN}')));
  world.write('../.claude.json', file(entry('${PLAIN}', '${NONE:-usual}', '${NONE}', '$PLAIN', '${ADDED}')));
  world.write('.claude/settings.json', json({ env: { ADDED: 'a' } }));
  writeCursor(world, { notes: { ...entry('${env:PLAIN}', '${workspaceFolder}', '${OURS}'), cwd: '${userHome}' } });
  world.write(
    '../.gemini/settings.json',
    file({ ...entry('$PLAIN/x', '${NONE:-usual}', '${NONE}'), env: { T: '${MY_TOKEN}' } }),
  );
  world.write(
    '../.codex/config.toml',
    '[mcp_servers.a]\ncommand = "portcullis"\nargs = ["wrap", "s"]\nenv_vars = ["NAMED"]\ncwd = "sub"',
  );
  const targets = targetsOf(world, outer);
  const started = targets.map(({ client, start: { words, environment, folder } }) => [
    client.id,
    words.slice(2),
    environment,
    folder,
  ]);
  expect(started).toEqual([
    ['claude-desktop', ['${PLAIN}'], { PATH: '/bin' }, expect.stringMatching(/^(\w:)?[\\/]$/)],
    [
      'claude-code',
      ['p', 'usual', '${NONE}', '$PLAIN', 'a'],
      { ...outer, ADDED: 'a', CLAUDE_PROJECT_DIR: world.project },
      world.project,
    ],
    ['cursor', ['p', world.project, '${OURS}'], outer, world.home],
    ['gemini-cli', ['p/x', 'usual', '${NONE}'], { PATH: '/bin', PLAIN: 'p', NAMED: 'n', T: 't' }, world.project],
    ['codex', ['s'], { PATH: '/bin', NAMED: 'n' }, join(world.project, 'sub')],
  ]);
  // The project's variables reach a global server, so it is no longer only the user's own command.
  expect(targets.filter(({ fromProject }) => fromProject.length > 0)).toMatchObject([
    { client: { id: 'claude-code' } },
  ]);
});

test.skipIf(isWindows)('a hook that refuses every call is broken, and not said to let one through', async () => {
  const world = worldWith('claude-code', 'codex');
  await world.run(['protect', '--yes']);
  world.policy('mode: [');
  const broken = { status: 'broken', reason: expect.stringMatching(/refuses every call.*policy\.yaml/) };
  expect(await probes(world)).toMatchObject([broken, broken]);
});
