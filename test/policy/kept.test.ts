import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadPolicy } from '../../src/policy/live-policy.ts';
import { openState } from '../../src/store/state.ts';
import { startDashboard } from '../dashboard/support.ts';
import { connect } from '../support/wire.ts';
import { World } from '../support/world.ts';

const denying = (name) => `profiles: { default: { tools: { ${name}: deny } } }\n`;
const STANDS_IN = /so the last good policy that it held is in force/;

const FAULTS = {
  emptied: (path) => writeFileSync(path, ''),
  'cut to a byte order mark and a line break': (path) => writeFileSync(path, '\ufeff \r\n'),
  zeroed: (path) => writeFileSync(path, Buffer.alloc(60)),
  'left dangling'(path) {
    rmSync(path);
    symlinkSync(join(dirname(path), 'unmounted/policy.yaml'), path);
  },
  deleted: (path) => rmSync(path),
};
const homeFile = (world) => join(world.ours, 'policy.yaml');
const decisionOn = async (world, tool, flags = []) => (await world.check(tool, {}, flags)).decision;

/** A home that has decided calls under a policy that denies `ponder`. */
async function usedHome(context) {
  const world = new World(context);
  world.policy(denying('ponder'));
  const { client, child } = await connect(world);
  await client.call('ponder');
  child.stdin.end();
  await child.exited;
  return world;
}

describe.concurrent('the last good policy', () => {
  test.for(Object.keys(FAULTS))('stands in for a file that is %s', async (fault, context) => {
    const world = new World(context);
    const named = world.write('named.yaml', denying('muse'));
    for (const [path, tool, flags] of [
      [world.policy(denying('ponder')), 'ponder', []],
      [named, 'muse', ['--config', named]],
    ]) {
      await decisionOn(world, tool, flags);
      FAULTS[fault](path);
      const { client, stderr } = await connect(world, { flags });
      expect((await client.call(tool)).error.code).toBe(-31001);
      expect(stderr).toMatch(STANDS_IN);
    }
  });

  test('is the one that a running wrapper, check, replay, doctor and the dashboard use and name', async (context) => {
    const world = new World(context);
    const proxy = await connect(world);
    world.policy(denying('ponder'));
    await context.expect.poll(() => proxy.stderr).toContain('reloaded');
    world.policy('');
    await context.expect.poll(() => proxy.stderr).toMatch(STANDS_IN);
    const { callId } = (await proxy.client.call('ponder')).error.data;
    const stderr = expect.stringMatching(STANDS_IN);
    expect(await world.run(['check', 'ponder'])).toMatchObject({ status: 2, stderr });
    const stdout = expect.stringContaining('nothing would change');
    expect(await world.run(['replay', '--mode', 'protect'])).toMatchObject({ stdout, stderr });
    expect((await world.run(['doctor'])).stdout).toMatch(/warning +policy: .*last good copy/);
    expect((await world.run(['except', callId, '--yes'])).stderr).toContain('nothing can be added');
    expect(readFileSync(homeFile(world), 'utf8')).toBe('');
    world.policy('# Nothing but the defaults.\n');
    await context.expect.poll(async () => (await proxy.client.call('ponder')).error).toBeUndefined();
  });

  test('is never one that did not compile', async (context) => {
    const world = await usedHome(context);
    world.policy('default_profile: gone');
    await expect(connect(world)).rejects.toThrow('gone');
    world.policy('');
    expect(await decisionOn(world, 'ponder')).toBe('blocked');
  });

  test('is written once, and then only read', async (context) => {
    const world = await usedHome(context);
    const database = world.database('state.db');
    const version = () => database.prepare('PRAGMA data_version').get().data_version;
    const before = version();
    await world.run(['wrap', '--', process.execPath, world.write('idle.cjs', '')]);
    expect(version()).toBe(before);
  });

  test('gives way to the defaults by init, which saves it', async (context) => {
    const world = await usedHome(context);
    world.policy('');
    expect((await world.run(['init', '--yes'])).stdout).toContain('policy.yaml.last-good');
    expect(world.read(`${homeFile(world)}.last-good`)).toBe(denying('ponder'));
    expect(await decisionOn(world, 'ponder')).toBe('allowed');
  });

  test('still says how long the log is kept', async (context) => {
    const world = await usedHome(context);
    world.policy('audit: { max_age: 365d }');
    await decisionOn(world, 'ponder');
    rmSync(homeFile(world));
    const env = { MCP_POLICY_PATH: world.write('short.yaml', 'audit: { max_age: 1ms }') };
    expect((await world.run(['log', 'prune', '--yes'], { env })).stdout).toContain('nothing to prune');
  });
});

test('the dashboard shows the last good policy, and says so', async () => {
  const world = await usedHome(undefined);
  world.policy('');
  const { inForce, warnings } = await (await startDashboard(world)).get('policy');
  expect([inForce.text, ...warnings]).toEqual([expect.stringContaining('ponder'), expect.stringMatching(STANDS_IN)]);
});

describe.concurrent('with none kept', () => {
  test.for(['emptied', 'left dangling'])('a file that is %s refuses, until init', async (fault, context) => {
    const world = new World(context);
    FAULTS[fault](world.policy('-'));
    await expect(connect(world)).rejects.toThrow(/no good copy.*portcullis init/);
    expect((await world.run(['check', 'a', '--config', homeFile(world)])).stderr).toContain('no good copy');
    expect((await (await connect(world, { flags: ['--mode', 'observe'] })).client.call('a')).result).toBeDefined();
    await world.run(['init', '--yes', '--judge', 'none']);
    expect(await decisionOn(world, 'ponder')).toBe('allowed');
  });

  test('a home that is a link to an unmounted folder refuses', async (context) => {
    const world = new World(context);
    mkdirSync(dirname(world.ours));
    symlinkSync(join(world.home, 'unmounted'), world.ours);
    expect((await world.run(['check', 'ponder'])).stderr).toContain('a link that leads nowhere');
  });

  test("an earlier version's home has what its wrappers parsed, or refuses", async (context) => {
    const world = await usedHome(context);
    // It had no such table, and knew a parsed file by its path alone.
    world.database('state.db').exec('DROP TABLE kept_policies');
    world.database('state.db').prepare('UPDATE parsed_policies SET path = ?').run(homeFile(world));
    rmSync(homeFile(world));
    expect(await decisionOn(world, 'ponder')).toBe('blocked');
    world.database('state.db').exec('DELETE FROM parsed_policies');
    await expect(connect(world)).rejects.toThrow('portcullis init');
  });

  test('a home that has lost its state.db too refuses, also once it has a new one', async (context) => {
    const world = await usedHome(context);
    for (const name of ['policy.yaml', 'state.db', 'state.db-wal', 'state.db-shm'])
      rmSync(join(world.ours, name), { force: true });
    await expect(connect(world)).rejects.toThrow('portcullis init');
    await world.run(['approvals']);
    await expect(connect(world)).rejects.toThrow('portcullis init');
  });

  test('a damaged state.db does not make a home new', async (context) => {
    const world = await usedHome(context);
    for (const name of ['policy.yaml', 'state.db-wal', 'state.db-shm']) rmSync(join(world.ours, name), { force: true });
    writeFileSync(join(world.ours, 'state.db'), 'junk '.repeat(1000));
    await expect(connect(world)).rejects.toThrow('state.db');
    expect(existsSync(homeFile(world))).toBe(false);
  });

  test('a home where only other commands ran gets the defaults', async (context) => {
    const world = new World(context);
    mkdirSync(join(world.ours, 'backups'), { recursive: true });
    await world.run(['approvals']);
    await (await connect(world, { flags: ['--config', world.write('a.yaml', 'mode: strict')] })).client.call('a');
    expect(await decisionOn(world, 'ponder')).toBe('allowed');
    expect(world.read(homeFile(world))).toMatch(/^# The Portcullis policy/);
  });
});

describe.concurrent("a project's trusted file", () => {
  async function trusted(context, text, name = 'portcullis.yaml') {
    const world = new World(context);
    const path = world.write(name, text);
    await world.run(['trust', '--yes']);
    return { world, path };
  }

  test.for([
    ['emptied', 'portcullis.yaml'],
    ['emptied', 'policies.yaml'],
    ['left dangling', 'rampart.yaml'],
  ])('that is %s stays in force: %s', async ([fault, name], context) => {
    const { world, path } = await trusted(context, denying('ponder'), name);
    FAULTS[fault](path);
    expect(await decisionOn(world, 'ponder')).toBe('blocked');
    world.database('state.db').exec('DELETE FROM kept_policies');
    expect((await world.run(['check', 'ponder'])).stderr).toContain('no good copy');
  });

  test("that a switch of branch takes away leaves the home's policy", async (context) => {
    const { world, path } = await trusted(context, denying('ponder'));
    expect(await decisionOn(world, 'ponder')).toBe('blocked');
    renameSync(path, `${path}.away`);
    expect(await world.run(['check', 'ponder'])).toMatchObject({ status: 0, stderr: '' });
  });

  const rule = (action) =>
    `default_action: allow\npolicies: [{ name: a, match: { tool: ponder }, rules: [${action}] }]`;

  test.for([
    rule('{ action: sandbox }'),
    rule('{ action: webhook, webhook: { url: "https://hooks.example/a", fail_open: true } }'),
    `${rule('{ action: judge }')}\njudge: { provider: ollama }`,
    'profiles: { default: { tools: { ponder: sandbox } } }',
  ])('asks, once it is edited, where it cannot be carried out: %s', async (text, context) => {
    const { world, path } = await trusted(context, text);
    writeFileSync(path, `# A comment.\n${text}`);
    expect(await world.check('ponder')).toMatchObject({ decision: 'held', action: 'approve' });
    expect(await decisionOn(world, 'muse')).toBe('allowed');
  });

  test("leaves a judge rule to the person's own judge, if any", async (context) => {
    const world = new World(context);
    world.policy('default_action: allow');
    world.write('portcullis.yaml', rule('{ action: judge }'));
    expect(await decisionOn(world, 'ponder')).toBe('allowed');
    world.policy('judge: { provider: ollama }');
    expect(await world.check('ponder')).toMatchObject({ decision: 'held', action: 'judge' });
  });

  test('still spends a once rule when it is not trusted', async (context) => {
    const world = new World(context);
    world.write('portcullis.yaml', rule('{ action: allow, once: true }, { action: deny }'));
    const { client } = await connect(world);
    expect((await client.call('ponder')).error).toBeUndefined();
    expect((await client.call('ponder')).error.code).toBe(-31001);
  });
});

test('a trusted file that an editor has moved aside is waited for', async (context) => {
  const world = new World(context);
  const path = world.write('portcullis.yaml', denying('ponder'));
  await world.run(['trust', '--yes']);
  const state = openState(world.ours);
  onTestFinished(() => {
    vi.restoreAllMocks();
    state.close();
  });
  renameSync(path, `${path}~`);
  vi.spyOn(Atomics, 'wait').mockImplementation(() => renameSync(`${path}~`, path));
  const inForceAfter = async (age) => {
    vi.spyOn(Date, 'now').mockReturnValue(statSync(dirname(path)).mtimeMs + age);
    return (await loadPolicy({ home: world.ours, workingDirectory: dirname(path), state }, {})).initial.files[0].path;
  };
  expect(await inForceAfter(1000)).toBe(homeFile(world));
  expect(await inForceAfter(5)).toBe(path);
});
