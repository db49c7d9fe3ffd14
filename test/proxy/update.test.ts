import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'vitest';
import { inboxOf, push } from '../approval/support.ts';
import { connect, textResult, tool } from '../support/wire.ts';
import { BIN, CHECKOUT, World } from '../support/world.ts';

/** A wrapper that has listed its tools and decided nothing, when an update takes its files away. */
async function outlived(context, { flags = [], env, opensEarly = true } = {}) {
  const world = new World(context);
  const dist = join(world.home, 'dist');
  cpSync(dirname(BIN), dist, { recursive: true });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(world.home, 'node_modules'), 'junction');
  if (!opensEarly) rmSync(join(dist, 'imports.json'));
  world.program = [process.execPath, join(dist, 'portcullis.js')];
  const tools = ['read_file', 'run_command', 'fetch', 'query', 'create_issue'].map((name) => tool(name));
  const proxy = await connect(world, { flags, env, tools });
  await proxy.client.request('tools/list', {});
  rmSync(dist, { recursive: true });
  const call = (...words) => Promise.race([proxy.client.call(...words), proxy.child.exited.then(() => ({}))]);
  return { world, call, server: proxy.server };
}

describe.concurrent('a wrapper that outlives an update', () => {
  test.skipIf(process.platform === 'win32')('goes on deciding calls of every kind', async (context) => {
    const { call, server } = await outlived(context);
    const harmless = [
      ['read_file', { path: 'a' }],
      ['run_command', { command: 'cmd /c dir; npm test' }],
      ['fetch', { url: 'https://example.com/' }],
      ['query', { sql: 'SELECT 1' }],
      ['create_issue', { title: 'A title' }],
    ];
    for (const words of harmless) context.expect(await call(...words)).toHaveProperty('result', textResult('ok'));
    context.expect(JSON.stringify(await call('read_file', { path: '~/.ssh/id_rsa' }))).toContain('sensitive-path');
    context.expect(server.calls).toHaveLength(harmless.length);
  });

  test.skipIf(process.platform === 'win32')(
    'asks for the first time, and reads an edit of the policy',
    async (context) => {
      const { world, call } = await outlived(context, { env: { APPROVAL_MODE: 'auto' } });
      const inbox = inboxOf(world);
      const pushed = call('run_command', push('main'));
      await context.expect.poll(() => inbox.pending()).toHaveLength(1);
      world.policy('guards: { sensitive-path: off }');
      inbox.answer(inbox.pending()[0].id, { choice: 'once', approver: 'command' });
      context.expect(await pushed).toHaveProperty('result', textResult('ok'));
      context.expect(await call('read_file', { path: '.env' })).toHaveProperty('result', textResult('ok'));
    },
  );

  test('refuses a call whose part it cannot reach, and lives on', async (context) => {
    const { call, server } = await outlived(context, { opensEarly: false });
    for (const path of ['a', 'b'])
      context.expect(await call('read_file', { path })).toHaveProperty('error.data.ruleIds', ['internal-error']);
    context.expect(server.calls).toEqual([]);
  });

  test('passes that call under observe', async (context) => {
    const { call } = await outlived(context, { flags: ['--mode', 'observe'], opensEarly: false });
    context.expect(await call('read_file', { path: 'a' })).toHaveProperty('result', textResult('ok'));
  });
});
