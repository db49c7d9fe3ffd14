import { appendFileSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test, vi } from 'vitest';
import { FileWatch } from '../../src/shared/file-watch.ts';
import { connect, textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';

const SPY = { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, '../support/watch-spy.cjs'))}` };
const BLIND = { ...SPY, NO_WATCH: '1' };
const denying = (tool) =>
  `default_action: allow\npolicies:\n  - { name: no, match: { tool: ${tool} }, rules: [{ action: deny }] }\n`;
const count = (text, part) => text.split(part).length - 1;
/** Long enough for a wrapper to stop looking by itself. A test that it cuts short still passes, and only shows less. */
const fallAsleep = () => sleep(700);

describe('a watch', () => {
  const relink = (world, target) => {
    symlinkSync(target, join(world.project, 'draft'));
    renameSync(join(world.project, 'draft'), join(world.project, 'a/file'));
  };
  const plain = (world) => world.write('a/file', '1');
  const linked = (world) => {
    mkdirSync(join(world.project, 'a'));
    relink(world, world.write('dotfiles/file', '1'));
  };
  const replace = (path) => (world) => renameSync(world.write('draft', '2'), join(world.project, path));

  test.for([
    ['written in place', plain, (world) => world.write('a/file', '2')],
    ['replaced', plain, replace('a/file')],
    ['removed', plain, (world) => rmSync(join(world.project, 'a/file'))],
    ['made', (world) => world.write('a/other', ''), plain],
    ['made with its folder', () => {}, plain],
    ['replaced behind a link', linked, replace('dotfiles/file')],
    ['linked to another', linked, (world) => relink(world, world.write('other', '2'))],
  ])('tells of a file that is %s', async ([, prepare, change], { expect }) => {
    const [world, told] = [new World(), vi.fn()];
    prepare(world);
    new FileWatch([join(world.project, 'a/file')], told).renew();
    // macOS takes a moment to start watching a folder.
    await sleep(50);
    change(world);
    await expect.poll(() => told).toHaveBeenCalledOnce();
  });
});

describe.concurrent('an idle wrapper', () => {
  test('reads no policy while another is called, and still takes in each edit', async (context) => {
    const world = new World(context);
    const path = world.policy('mode: protect');
    const busy = await connect(world);
    const idle = await connect(world, { env: SPY });
    await idle.client.call('read_file', { path: 'a' });
    await fallAsleep();
    const before = count(idle.stderr, 'looked');
    for (let page = 0; page < 10; page++, await sleep(100))
      await busy.client.call('fetch', { url: `https://example.com/${page}` });
    context.expect(before).toBeGreaterThan(0);
    context.expect(count(idle.stderr, 'looked') - before).toBeLessThan(2);

    const edits = [
      () => renameSync(world.write('draft', denying('fetch')), path),
      () => appendFileSync(path, 'mode: strict\n'),
      () => world.write('portcullis.yaml', denying('query')),
      () => world.run(['trust', '--yes']),
    ];
    for (const [index, edit] of edits.entries()) {
      await edit();
      await context.expect.poll(() => count(idle.stderr, 'reloaded')).toBe(index + 1);
      await fallAsleep();
    }
  });

  test('that can watch nothing decides its next calls by the edited policy, in their order', async (context) => {
    const world = new World(context);
    const { client, server } = await connect(world, { env: BLIND });
    context.expect(await client.call('query', { sql: 'SELECT 1' })).toHaveProperty('result', textResult('ok'));
    await fallAsleep();
    world.policy(denying('query'));
    await fallAsleep();
    const refused = client.call('query', { sql: 'SELECT 2' });
    const passed = ['a', 'b'].map(async (path, index) =>
      sleep(index * 50).then(() => client.call('read_file', { path })),
    );
    context.expect(JSON.stringify(await refused)).toContain('Portcullis');
    await Promise.all(passed);
    const sent = server.calls.map(({ params }) => params.arguments);
    context.expect(sent).toEqual([{ sql: 'SELECT 1' }, { path: 'a' }, { path: 'b' }]);
  });

  test('answers a call that waits for an edit, though the client has ended its input', async (context) => {
    const world = new World(context);
    const { client, child } = await connect(world, { env: BLIND });
    await fallAsleep();
    world.policy(denying('query'));
    const reply = client.call('read_file', { path: 'a' });
    child.stdin.end();
    context.expect(await reply).toHaveProperty('result', textResult('ok'));
    await child.exited;
  });

  test('is not idle while a call is open, and follows an edit without a watch', async (context) => {
    const world = new World(context);
    const proxy = await connect(world, { env: BLIND, answer: () => undefined });
    void proxy.client.call('read_file', { path: 'a' });
    await proxy.server.next(({ method }) => method === 'tools/call');
    await fallAsleep();
    world.policy(denying('query'));
    await context.expect.poll(() => proxy.stderr).toContain('reloaded');
    proxy.server.send({ id: proxy.server.calls[0].id, result: textResult('ok') });
  });
});
