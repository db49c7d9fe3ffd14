import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { inboxOf } from '../approval/support.ts';
import { sourcesLoaded } from '../support/loaded.ts';
import { connect, tool } from '../support/wire.ts';
import { ADD, Checkout, ECHO, POISONED, REWORDED, SERVER, TIME } from './lock-support.ts';

const lockOf = (...tools) =>
  JSON.stringify({
    version: 1,
    servers: [{ name: 'maths', tools: Object.fromEntries(tools.map((one) => [one.name, one])) }],
  });
const trust = (world) => world.run(['trust', '--yes']);

it('holds a drifted server to the lock on a new home, from the first list', async () => {
  const world = new Checkout([], await new Checkout([ADD, ECHO]).locked());
  world.offer([REWORDED, ECHO, TIME], 'Be brief.');
  const wrapper = world.wrap();
  expect((await wrapper.client.request('initialize', {})).result.instructions).toBeUndefined();
  expect(await wrapper.list()).toEqual([ECHO]);
  expect(await wrapper.rules('add')).toEqual(['tool-rug-pull']);
  expect(await wrapper.rules('time')).toEqual(['tool-added']);
  expect(await wrapper.rules('echo')).toBeUndefined();
  expect(wrapper.stderr).toContain('portcullis lock --check');
  expect(wrapper.stderr).not.toContain('pins accept');

  // The drift was not pinned, so a server that goes back is no change.
  world.offer([ADD, ECHO]);
  expect(await world.wrap().list()).toEqual([ADD, ECHO]);
  rmSync(join(world.project, 'portcullis.lock'));
  world.offer([REWORDED]);
  expect(await world.wrap().list()).toEqual([ADD]);
});

it("overrides the home's pins only while it is trusted, and only in its project", async () => {
  const world = new Checkout();
  await world.wrap().list();
  world.offer([REWORDED, TIME]);
  const text = await world.locked();
  const wrapper = world.wrap();
  expect(await wrapper.list()).toEqual([ADD, TIME]);
  expect(await wrapper.rules('time')).toEqual(['tool-added']);
  await trust(world);
  await expect.poll(wrapper.list, { timeout: 10_000 }).toEqual([REWORDED, TIME]);
  expect([await wrapper.rules('add'), await wrapper.rules('time')]).toEqual([undefined, undefined]);
  expect(JSON.parse((await world.run(['pins', '--json'])).stdout)).toMatchObject([{ waiting: [] }]);
  world.write('portcullis.lock', text.replaceAll('\n', '\r\n'));
  expect(await world.wrap().list()).toEqual([REWORDED, TIME]);
  expect(await world.wrap({ cwd: world.home }).list()).toEqual([ADD, TIME]);
  world.write('portcullis.lock', lockOf(REWORDED, TIME, ECHO));
  await expect.poll(wrapper.list, { timeout: 10_000 }).toEqual([ADD, TIME]);
});

it("gives the model a lock's text only once it is trusted, with this machine's paths", async () => {
  const world = new Checkout([REWORDED], lockOf(tool('add', `Adds in \${PROJECT}.`)));
  expect(await world.wrap().list()).toEqual([]);
  await trust(world);
  expect(await world.wrap().list()).toEqual([tool('add', `Adds in ${world.project}.`)]);
});

it.each([
  ['holds the poison', POISONED, POISONED, 'tool-poisoning'],
  ['holds a clean definition', ADD, POISONED, 'tool-poisoning'],
  ['holds poison that is no longer offered', POISONED, ADD, 'tool-rug-pull'],
])('lets no poison through where a trusted lock %s', async (_, locked, offered, rule) => {
  const world = new Checkout([offered], lockOf(locked));
  await trust(world);
  const wrapper = world.wrap();
  await wrapper.list();
  expect(await wrapper.rules('add')).toContain(rule);
  expect(wrapper.client.lines.join()).not.toContain('id_rsa');
});

it('is lifted by no pin, and by a yes for one call only', async () => {
  const world = new Checkout();
  await world.wrap().list();
  world.write('portcullis.lock', lockOf(ADD, ECHO));
  world.offer([REWORDED, ECHO]);
  const [wrapper, inbox] = [world.wrap({ env: { APPROVAL_MODE: 'web' } }), inboxOf(world)];
  await wrapper.list();
  expect((await world.run(['pins', 'accept', '--all', '--yes'])).stdout).toContain('no pin lifts');
  for (const choice of ['allow', 'deny']) {
    const reply = wrapper.rules('add');
    const { id, ...prompt } = await inbox.next();
    expect(prompt).toMatchObject({ changes: [], effects: expect.arrayContaining(['+ Adds two numbers.']) });
    await world.run(['approvals', choice, id]);
    expect(await reply).toEqual(choice === 'allow' ? undefined : expect.arrayContaining(['tool-rug-pull']));
  }
});

it('takes a yes to one change for no yes to the next', async () => {
  const world = new Checkout([], lockOf(ADD));
  const proxy = await connect(world, { tools: [REWORDED], flags: ['--name', 'maths'], env: { APPROVAL_MODE: 'web' } });
  const reply = proxy.client.call('add');
  const { id } = await inboxOf(world).next();
  proxy.tools = [tool('add', 'Subtracts.')];
  await proxy.client.request('tools/list');
  await world.run(['approvals', 'allow', id]);
  expect((await reply).error.data.ruleIds).toEqual(['tool-rug-pull']);
  expect(proxy.server.calls).toEqual([]);
});

it("refuses the project's tools while the lock is broken, and leaves the person's own servers alone", async () => {
  const world = new Checkout([ADD], '<<<<<<< HEAD\n');
  const wrapper = world.wrap();
  expect(await wrapper.rules('add')).toEqual(['tool-added']);
  expect(wrapper.stderr).toContain('portcullis.lock:1: it has a merge conflict.');
  const own = world.wrap({ flags: ['--name', 'own'], args: [SERVER, 'offer.json'] });
  expect(await own.list()).toEqual([ADD]);
  world.write('portcullis.lock', lockOf(ADD));
  await expect.poll(wrapper.list, { timeout: 10_000 }).toEqual([ADD]);
});

it('finds its entry whatever the wrapper is called', async () => {
  const world = new Checkout([REWORDED], lockOf(ADD));
  const args = [SERVER, 'offer.json'];
  expect(await world.wrap({ flags: [], args }).list()).toEqual([]);
  const { command } = world.entry;
  world.servers({
    maths: { command: 'portcullis', args: ['wrap', '--name', 'maths-2', command, ...world.entry.args] },
  });
  expect(await world.wrap({ flags: ['--name', 'maths-2'], args }).list()).toEqual([]);
  expect(await world.wrap({ args }).list()).toEqual([REWORDED]);
});

it('holds in a subfolder and in a linked worktree, with the same trust', async () => {
  const where = tool('where', 'Works in @FOLDER@.');
  const world = new Checkout([ADD, where]);
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...words], {
      cwd: world.project,
      env: world.env,
      stdio: 'ignore',
    });
  git('init');
  git('add', '.');
  git('commit', '-m', 'first');
  git('worktree', 'add', '../without');
  await world.locked();
  git('add', '.');
  git('commit', '-m', 'second');
  git('worktree', 'add', '../with');
  await trust(world);
  world.offer([REWORDED, where]);
  mkdirSync(join(world.project, 'src'));
  for (const cwd of ['src', '../without', '../with'].map((path) => join(world.project, path)))
    expect(await world.wrap({ cwd }).list()).toEqual([ADD, tool('where', `Works in ${cwd}.`)]);
});

it('loads nothing of it where there is no lock', async () => {
  const world = new Checkout();
  const loaded = await sourcesLoaded(world, async (env) => {
    const proxy = await connect(world, { env });
    await proxy.client.request('tools/list');
    return proxy;
  });
  expect(loaded.filter((file) => file.includes('pins/lock/'))).toEqual([expect.stringMatching(/place\.ts$/)]);
});
