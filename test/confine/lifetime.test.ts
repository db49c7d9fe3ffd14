import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandLines } from '../support/engines.ts';
import { confine, ENGINES, SERVER, startServer, worldWith } from './support.ts';

const runningIn = (world) => commandLines().filter((line) => line.includes(basename(world.home)));

describe.for(ENGINES)('with %s', (engine) => {
  const prepare = (context) => {
    const world = worldWith(context, engine);
    confine(world, engine, '{ network: none }');
    world.env.TMPDIR = join(world.write('../tmp/kept', ''), '..');
    return world;
  };

  test('arguments, variables, bytes and the exit status pass unchanged', async (context) => {
    const world = prepare(context);
    const words = ['', 'two words', `it's "$HOME" \`id\` * ! \\`, '--', '--settings', '-c', 'ü\n'];
    const env = { 'odd.name-1': 'a b', PLAIN: '$x\n' };
    const server = startServer(world, { server: [process.execPath, SERVER, ...words], env });
    expect(await server.tries('about')).toMatchObject({ words, folder: world.project, environment: env });
    const text = 'ü→😀'.repeat(100_000);
    world.write('large', text);
    expect(await server.tries('read', 'large')).toBe(text);
    await server.tries('complain', 'to the person');
    void server.send('exit', 7);
    expect([await server.end(), server.stderr.split('portcullis: ')[0]]).toEqual([7, 'to the person']);
  });

  test('a signal that ends the server shows in the status', async (context) => {
    const server = startServer(prepare(context));
    void server.send('signal', 'SIGTERM');
    expect(await server.end()).toBe(143);
    expect(server.stderr).not.toMatch(/terminated/i);
  });

  test('a server that would also end with its input has the status of the signal, as it has unconfined', async (context) => {
    const world = prepare(context);
    for (const name of ['probe', 'unconfined']) {
      const server = startServer(world, { name });
      await server.tries('about');
      server.child.kill('SIGTERM');
      expect(await server.child.exited, name).toBe(143);
    }
  });

  test('a server that is told to stop has time to tidy up, and nothing of it is left', async (context) => {
    const world = prepare(context);
    const server = startServer(world);
    await server.tries('onTerm', 'last-word', 5);
    await server.tries('stay');
    await server.tries('linger', world.home);
    server.child.kill('SIGTERM');
    expect([await server.child.exited, world.read('last-word')]).toEqual([5, 'tidied']);
    await expect.poll(() => runningIn(world)).toEqual([]);
    expect(readdirSync(world.env.TMPDIR)).toEqual(['kept']);
  });

  test('nothing runs on when the wrapper is killed', async (context) => {
    const world = prepare(context);
    const server = startServer(world);
    await server.tries('stay');
    await server.tries('linger', world.home);
    expect(runningIn(world).length).toBeGreaterThan(2);
    server.child.kill('SIGKILL');
    await expect.poll(() => runningIn(world)).toEqual([]);
  });
});

test('what a server prints before it ends at once is not lost', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const line = '{"jsonrpc":"2.0", "method":"notifications/message","params":{"level":"info","data":"\\u00fc"}}\n';
  const { status, stdout } = await world.run(['wrap', '--confine', '--', 'cat', world.write('line', line)]);
  expect([status, stdout]).toEqual([0, line]);
});
