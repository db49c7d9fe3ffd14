import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { findProgram } from '../../src/sandbox/programs.ts';
import { End } from '../support/wire.ts';
import { World } from '../support/world.ts';

export const SERVER = join(import.meta.dirname, 'server.mjs');
export const ENGINES = ['bubblewrap', 'srt'];
export const REFUSED = 'refused';
const PROGRAMS = { bubblewrap: ['bwrap'], srt: ['srt', 'bwrap', 'socat', 'rg'], uv: ['uvx'] };

/** A world for a test that is skipped where one of the `needs` is not installed. */
export function worldWith(context, ...needs) {
  context.skip(process.platform !== 'linux', 'the confinement tests, which need Linux');
  for (const need of needs) {
    const isThere = PROGRAMS[need].every((program) => findProgram(program));
    context.skip(!isThere, `the confinement tests with ${need}. Put on PATH: ${PROGRAMS[need].join(', ')}`);
  }
  return new World(context);
}

export function confine(world, engine, entry = '{}') {
  world.policy(`confine:\n  engine: ${engine}\n  servers:\n    probe: ${entry}\n`);
}

/** The test's own server, behind a wrapper. `tries` gives what came of a deed, or REFUSED. */
export function startServer(
  world,
  { name = 'probe', flags = [], server = [process.execPath, SERVER], ...options } = {},
) {
  const child = world.start(['wrap', '--name', name, ...flags, '--', ...server], options);
  const client = new End(child.stdout, child.stdin);
  const closed = once(child, 'close');
  const running = {
    child,
    client,
    stderr: '',
    send: (deed, ...given) => client.request('test/try', { deed, given }),
    async tries(deed, ...given) {
      const reply = await Promise.race([running.send(deed, ...given), closed]);
      if (!reply.result && reply.error?.code !== 1) throw new Error(`the server has gone: ${running.stderr}`);
      return reply.result?.value ?? REFUSED;
    },
    /** By path. */
    async triesEach(deed, paths) {
      const outcomes = await Promise.all(paths.map((path) => running.tries(deed, path)));
      return Object.fromEntries(paths.map((path, index) => [path, outcomes[index]]));
    },
    async end() {
      child.stdin.end();
      return (await closed)[0];
    },
  };
  child.stderr.on('data', (chunk) => {
    running.stderr += chunk;
  });
  return running;
}

export const all = (paths, outcome) => Object.fromEntries(paths.map((path) => [path, outcome]));

/** A mock that greets whoever connects. Returns its socket file, or else its loopback port. */
export async function greeter(world, path) {
  const server = createServer((socket) => socket.on('error', () => {}).end('hello'));
  await once(path ? server.listen(path) : server.listen(0, '127.0.0.1'), 'listening');
  world.atEnd(() => void server.close());
  return path ?? server.address().port;
}

export function gitIn(world, cwd = world.project) {
  world.write('../.gitconfig', '[user]\nname = Test\nemail = test@example.test\n');
  return (...words) => execFileSync('git', words, { cwd, env: world.env, encoding: 'utf8', stdio: 'pipe' });
}
