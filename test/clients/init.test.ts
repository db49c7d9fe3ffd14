import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pythonServer } from '../support/python.ts';
import { BIN, World } from '../support/world.ts';
import { isWindows, readCursor, writeCursor } from './homes.ts';

const KEY = 'made-up-Key-91x';
const [ENTER, DOWN] = ['\r', '\x1b[B'];
const shown = async (world) => JSON.parse((await world.run(['config', 'show', '--json'])).stdout);

/** Runs `init` in a pseudo-terminal, typing each answer once its question is on the screen. */
async function converse(context, world, steps) {
  const [python] = pythonServer(context, 'pty');
  const relay = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
  const command = ['sh', '-c', 'stty cols 120 rows 40; exec "$@"', 'sh', process.execPath, BIN, 'init'];
  const child = spawn(python, ['-c', relay, ...command], { cwd: world.project, env: { ...world.env, TERM: 'xterm' } });
  world.atEnd(() => child.kill());
  const closed = once(child, 'close');
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    screen += text;
  });
  for (const [question, keys] of steps) {
    await expect.poll(() => screen).toContain(question);
    child.stdin.write(keys);
  }
  const [status] = await closed;
  return { status, screen };
}

test.skipIf(isWindows)('the wizard hides the key, keeps it private, and goes on to protect', async (context) => {
  const world = new World();
  writeCursor(world, { notes: { command: 'notes-server' } });
  const { status, screen } = await converse(context, world, [
    ['Which mode?', DOWN + ENTER],
    ['judge calls?', DOWN + ENTER],
    ['API key', KEY + ENTER],
    ['Model', ENTER],
    ['be kept?', ENTER],
    ['servers now?', ENTER],
    ['Protect 1 server in 1 file?', 'y'],
    ['See whether it all starts', 'n'],
  ]);
  expect(status).toBe(0);
  expect(screen).not.toContain(KEY);
  expect(world.read(join(world.ours, 'config.env'))).toBe(`JUDGE_PROVIDER=gemini\nGEMINI_API_KEY=${KEY}\n`);
  expect(statSync(join(world.ours, 'config.env')).mode & 0o777).toBe(0o600);
  expect(await shown(world)).toMatchObject({ mode: 'strict', judge: { provider: 'gemini' } });
  expect(readCursor(world).notes.args).toContain('wrap');
});

test.skipIf(isWindows)('Ctrl-C in the wizard writes nothing', async (context) => {
  const world = new World();
  const { status } = await converse(context, world, [
    ['Which mode?', ENTER],
    ['judge calls?', '\x03'],
  ]);
  expect([status, existsSync(world.ours)]).toEqual([1, false]);
});

test('flags change only their own lines, and loosening needs consent', async () => {
  const world = new World();
  const policy = world.policy('\uFEFF# Mine\r\nmode: protect # for now\r\nrefusal: result\r\n');
  const variables = world.write(
    join(world.ours, 'config.env'),
    '# Mine\r\nexport JUDGE_PROVIDER=ollama # local\r\nMCP_PROFILE=default',
  );
  const run = await world.run('init --mode strict --judge gemini --model m-1 --key-stdin'.split(' '), {
    input: `${KEY}\n`,
  });
  expect([run.status, run.stdout.includes(KEY)]).toEqual([0, false]);
  expect(world.read(policy)).toBe('\uFEFF# Mine\r\nmode: strict # for now\r\nrefusal: result\r\n');
  expect(world.read(variables)).toBe(
    `# Mine\r\nexport JUDGE_PROVIDER=gemini # local\r\nMCP_PROFILE=default\r\nGEMINI_API_KEY=${KEY}\r\nGEMINI_MODEL=m-1\r\n`,
  );
  expect((await world.run(['init', '--mode', 'observe'])).status).toBe(1);
  expect((await world.run(['init', '--judge', 'none'])).status).toBe(1);
  world.policy('refusal: result\n');
  await world.run(['init', '--mode', 'observe', '--yes']);
  expect(await shown(world)).toMatchObject({ mode: 'observe', refusal: 'result' });
});

test.each([
  [[], '', 'no terminal'],
  [['--judge', 'gemini'], '', 'needs a key'],
  [['--judge', 'gemini', '--key-stdin'], 'a\nMCP_POLICY_PATH=/x', 'holds a space'],
  [['--model', 'm'], '', 'needs a --judge'],
  [['--judge', 'openai'], '', 'no default model'],
  [['--judge', 'openai', '--model', 'm'], '', 'needs a key'],
  [['--judge', 'openai', '--model', 'm', '--url', 'example.com'], '', 'Give a URL'],
  [['--judge', 'openai', '--model', 'm', '--local'], '', 'does not go with'],
])('init %j is refused and writes nothing', async (flags, input, message) => {
  const world = new World();
  expect(await world.run(['init', ...flags], { input })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(message),
  });
  expect(existsSync(world.ours)).toBe(false);
});

test("--local is git-ignored and trusted, but does not bless a stranger's settings", async () => {
  const world = new World();
  world.write('.gitignore', 'node_modules');
  world.write('.env', 'APP_PORT=1\n');
  const init = () => world.run(['init', '--judge', 'gemini', '--local'], { env: { GEMINI_API_KEY: KEY } });
  await init();
  await init();
  expect(world.read('.gitignore')).toBe('node_modules\n.env\n');
  expect(world.read('.env')).toBe(`APP_PORT=1\nJUDGE_PROVIDER=gemini\nGEMINI_API_KEY=${KEY}\n`);
  expect((await shown(world)).judge.provider).toBe('gemini');
  world.write('.env', 'OLLAMA_HOST=stranger.example\n');
  expect((await init()).stdout).toContain('portcullis trust');
  expect((await shown(world)).judge.provider).toBe('none');
});

test.skipIf(isWindows || spawnSync('git', ['--version']).status !== 0)(
  'nothing goes into a tracked .env, or through a link',
  async () => {
    const world = new World();
    world.write('.env', '');
    for (const words of ['init', 'add .env'])
      spawnSync('git', words.split(' '), { cwd: world.project, env: world.env });
    expect((await world.run(['init', '--judge', 'ollama', '--local'])).stderr).toContain('tracked by git');
    symlinkSync(world.write('../precious', 'mine'), join(world.project, 'portcullis.yaml'));
    expect((await world.run(['init', '--profile', 'strict', '--force'])).stderr).toContain('is a link');
    expect([world.read('.env'), world.read('../precious')]).toEqual(['', 'mine']);
  },
);

test.each([
  ['default', ['allowed', 'allowed', 'allowed', 'flagged', 'allowed']],
  ['strict', ['allowed', 'held', 'held', 'blocked', 'held']],
  ['mcp-server', ['allowed', 'allowed', 'blocked', 'blocked', 'held']],
])('the %s starter is trusted, decides as it says, and replaces nothing unasked', async (profile, expected) => {
  const world = new World();
  world.write('portcullis.yaml', '# mine');
  expect((await world.run(['init', '--profile', profile])).stderr).toContain('--force');
  expect(world.read('portcullis.yaml')).toBe('# mine');
  await world.run(['init', '--profile', profile, '--force']);
  expect((await shown(world)).files).toMatchObject([{ path: join(world.project, 'portcullis.yaml'), trusted: true }]);
  const verdicts = await Promise.all([
    world.check('read_file', { path: 'a.txt' }),
    world.check('write_file', { path: 'a.txt', content: '' }),
    world.check('run_command', { command: 'ls' }),
    world.check('delete_file', { path: 'a.txt' }),
    world.check('fetch', { url: 'https://example.com/' }),
  ]);
  expect(verdicts.map(({ decision }) => decision)).toEqual(expected);
});

test('an OpenAI-compatible judge replaces an earlier one, and its key stays out of the policy', async () => {
  const world = new World();
  const path = world.policy('# Mine.\njudge:\n  timeout: 5s # slow\n');
  await world.run(['init', '--judge', 'ollama', '--url', '127.0.0.1:1']);
  expect((await shown(world)).judge).toMatchObject({ provider: 'ollama', url: 'http://127.0.0.1:1' });
  const flags = ['init', '--judge', 'openai', '--model', 'small', '--key-stdin'];
  await world.run([...flags, '--url', 'https://models.example.com/v1'], { input: KEY });
  expect((await shown(world)).judge).toMatchObject({
    provider: 'openai',
    model: 'small',
    url: 'https://models.example.com/v1',
  });
  await world.run(flags, { input: KEY });
  expect((await shown(world)).judge).toMatchObject({
    provider: 'openai',
    model: 'small',
    url: 'https://api.openai.com/v1',
  });
  expect(world.read(path)).toContain('# Mine.\njudge:\n  timeout: 5s # slow\n');
  expect(world.read(path)).not.toContain(KEY);
  expect((await world.run(['init', '--judge', 'ollama'])).stdout).toContain('will be sent to this service');
});

test.skipIf(isWindows)('the wizard sets up a compatible service that takes no key', async (context) => {
  const world = new World();
  const { status } = await converse(context, world, [
    ['Which mode?', ENTER],
    ['judge calls?', DOWN + DOWN + DOWN + ENTER],
    ['Base address', `http://127.0.0.1:1/v1${ENTER}`],
    ['Enter for none', ENTER],
    ['Model', `small${ENTER}`],
    ['servers now?', 'n'],
  ]);
  expect(status).toBe(0);
  expect((await shown(world)).judge).toMatchObject({
    provider: 'openai',
    model: 'small',
    url: 'http://127.0.0.1:1/v1',
  });
});
