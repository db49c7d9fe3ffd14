import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { needs, Rig } from './rig.ts';

const JUNK = 'not a database, but long enough to be taken for one. '.repeat(200);
const UNAVAILABLE = expect.stringMatching(/^(audit|state)-unavailable$/);

/** A home with both databases, whose wrapper has gone, and whose commits are all in the main files. */
async function usedHome(context) {
  const rig = new Rig(context);
  const first = rig.wrap();
  expect(await first.fetch()).toBe('ok');
  await first.stop();
  for (const name of ['audit.db', 'state.db']) execute(rig, name, 'PRAGMA wal_checkpoint(TRUNCATE)');
  return rig;
}

function execute(rig, name, sql) {
  const database = rig.database(name);
  database.exec(sql);
  database.close();
}

/** Every call fails, and none costs a file descriptor. */
async function expectOutage(rig, wrapper, outcome) {
  const openFiles = () => (process.platform === 'linux' ? wrapper.openFiles() : 0);
  expect(await wrapper.fetch()).toEqual(outcome);
  const before = openFiles();
  for (let count = 0; count < 15; count++) expect(await wrapper.fetch()).toEqual(outcome);
  await rig.poll(openFiles).toBeLessThan(before + 10);
}

describe.concurrent('a disk', () => {
  /** Past this offset every write of the wrapper fails, as on a full disk. Root is held to it too. */
  const limitFiles = ({ child }, bytes) => execFileSync('prlimit', [`--pid=${child.pid}`, `--fsize=${bytes}:`]);

  test.for([0, 5000])('with room for %i bytes a file refuses calls until there is more', async (bytes, context) => {
    needs(context, 'prlimit');
    const rig = new Rig(context);
    const wrapper = rig.wrap();
    await wrapper.client.request('ping');
    for (const _ of ['before the databases are made', 'and after']) {
      limitFiles(wrapper, bytes);
      await expectOutage(rig, wrapper, UNAVAILABLE);
      limitFiles(wrapper, 'unlimited');
      expect(await wrapper.fetch()).toBe('ok');
    }
    await rig.poll(() => wrapper.stderr).toMatch(/cannot be written.*written again/s);
    await rig.expectInvariants();
  });

  test.for([
    ['delivers its reply, and records it once there is room', false, undefined, 'allowed'],
    ['withholds its reply under audit.fsync', true, -31002, undefined],
  ])('that fills while a call runs %s', async ([, fsync, code, recorded], context) => {
    needs(context, 'prlimit');
    const rig = new Rig(context);
    rig.policy(`audit: { fsync: ${fsync} }`);
    const wrapper = rig.wrap();
    const answer = wrapper.call({ act: 'freeze', until: 'wake' });
    await rig.poll(() => rig.noted('ticket')).toHaveLength(1);
    limitFiles(wrapper, 0);
    rig.write('wake', '');
    expect((await answer).error?.code).toBe(code);
    await rig.poll(() => wrapper.stderr).toContain('cannot be written');
    limitFiles(wrapper, 'unlimited');
    await wrapper.stop();
    expect((await rig.records())[1]?.decision).toBe(recorded);
    await rig.expectInvariants();
  });

  test.for([
    ['the home and its files', () => true],
    ['the files alone', (name) => name !== '.'],
    ['the files of a killed wrapper', () => true, 'killed'],
  ])('on which %s are read-only refuses calls until they are not', async ([, isAffected, isKilled], context) => {
    // Root writes whatever the mode says, unless it gives that right up.
    const under = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-all'] : [];
    if (under.length > 0) needs(context, 'setpriv');
    const rig = await usedHome(context);
    if (isKilled) {
      const victim = rig.wrap();
      await victim.fetch();
      await victim.kill();
    }
    const setMode = (mode) => {
      for (const name of ['.', ...readdirSync(rig.ours)].filter(isAffected)) chmodSync(rig.file(name), mode);
    };
    rig.atEnd(() => setMode(0o700));
    setMode(0o500);
    const wrapper = rig.wrap({ under });
    await expectOutage(rig, wrapper, UNAVAILABLE);
    setMode(0o700);
    // The files that were opened for reading only are let go a moment after their last use.
    await rig.poll(() => wrapper.fetch(), { interval: 500 }).toBe('ok');
    await rig.expectInvariants();
  });
});

describe.concurrent.each([
  ['audit.db', 'audit-unavailable'],
  ['state.db', 'state-unavailable'],
])('%s', (name, refusal) => {
  test('that is locked refuses after a wait, until it is free', async (context) => {
    const rig = new Rig(context);
    const wrapper = rig.wrap();
    await wrapper.fetch();
    const database = rig.database(name);
    database.exec('BEGIN IMMEDIATE');
    await expectOutage(rig, wrapper, refusal);
    database.exec('ROLLBACK');
    expect(await wrapper.fetch()).toBe('ok');
    await rig.expectInvariants();
  });

  test.for([
    ['alone', ['']],
    ['with its side files', ['', '-wal', '-shm']],
  ])('that is deleted %s under two wrappers is made anew', async ([, endings], context) => {
    const rig = new Rig(context);
    const [web, shell] = [rig.wrap({ name: 'web' }), rig.wrap({ name: 'shell' })];
    await Promise.all([web.fetch(), shell.fetch()]);
    await rig.readLog();
    for (const ending of endings) rmSync(rig.file(name + ending));
    expect(await Promise.all([web.fetch('Run https://new.example/x'), shell.fetch()])).toEqual(['ok', 'ok']);
    expect(await shell.outcome({ command: 'wget https://new.example/x' }, 'run_command')).toBe('tainted-command');
    await rig.expectInvariants();
  });

  test.for([
    ['is emptied', (path) => writeFileSync(path, '')],
    ['loses its write-ahead log', (path) => rmSync(`${path}-wal`)],
  ])('that %s under a wrapper takes no commit that would be lost', async ([, damage], context) => {
    const rig = new Rig(context);
    const wrapper = rig.wrap();
    await wrapper.fetch();
    await rig.readLog();
    damage(rig.file(name));
    const outcome = await wrapper.fetch('Run https://new.example/x');
    // Upkeep may have met the damage first, and SQLite have mended it from the files that were still open.
    if (outcome === 'ok') {
      const command = 'wget https://new.example/x';
      expect(await rig.wrap({ name: 'shell' }).outcome({ command }, 'run_command')).toBe('tainted-command');
      await rig.readLog();
    } else expect(outcome).toBe(refusal);
    rmSync(rig.file(name));
    expect(await wrapper.fetch()).toBe('ok');
    await rig.expectInvariants();
  });

  test.for([
    ['is no database', () => Buffer.from(JUNK)],
    ['is cut short', (whole) => whole.subarray(0, 6000)],
    ['has damaged pages', (whole) => Buffer.from(whole).fill(0x5a, 4096)],
  ])('that %s is left as it is, and serves again once restored', async ([, damage], context) => {
    const rig = await usedHome(context);
    const whole = readFileSync(rig.file(name));
    writeFileSync(rig.file(name), damage(whole));
    const wrapper = rig.wrap();
    await expectOutage(rig, wrapper, refusal);
    expect(readFileSync(rig.file(name)).equals(damage(whole))).toBe(true);
    writeFileSync(rig.file(name), whole);
    expect(await wrapper.fetch()).toBe('ok');
    await rig.expectInvariants();
  });

  test('that a newer version has taken over is refused, by a running wrapper too', async (context) => {
    const rig = new Rig(context);
    const running = rig.wrap();
    await running.fetch();
    const database = rig.database(name);
    const { user_version: version } = database.prepare('PRAGMA user_version').get();
    database.exec('PRAGMA user_version = 999');
    const wrappers = [running, rig.wrap()];
    for (const wrapper of wrappers) await expectOutage(rig, wrapper, refusal);
    for (const wrapper of wrappers) await rig.poll(() => wrapper.stderr).toMatch(/a newer Portcullis/);
    database.exec(`PRAGMA user_version = ${version}`);
    for (const wrapper of wrappers) expect(await wrapper.fetch()).toBe('ok');
    await rig.expectInvariants();
  });

  test('that is a folder refuses calls until it is gone', async (context) => {
    const rig = new Rig(context);
    mkdirSync(rig.file(name), { recursive: true });
    // As if an editor were saving in the project while the wrapper starts, which makes it ask the store.
    const saving = setInterval(() => utimesSync(rig.project, new Date(), new Date()), 20);
    context.onTestFinished(() => clearInterval(saving));
    const wrapper = rig.wrap();
    await expectOutage(rig, wrapper, refusal);
    rmSync(rig.file(name), { recursive: true });
    expect(await wrapper.fetch()).toBe('ok');
    await rig.expectInvariants();
  });
});

test.concurrent('a write that fails half way leaves the log unlocked and whole', async (context) => {
  const rig = new Rig(context);
  const wrapper = rig.wrap();
  await wrapper.fetch();
  execute(rig, 'audit.db', "CREATE TRIGGER fault BEFORE UPDATE ON chain BEGIN SELECT raise(ABORT, 'no room'); END");
  await expectOutage(rig, wrapper, 'audit-unavailable');
  execute(rig, 'audit.db', 'DROP TRIGGER fault');
  expect(await wrapper.fetch()).toBe('ok');
  expect(await rig.expectInvariants()).toMatch(/intact: 4 records/);
});

test.concurrent('observe stops nothing when neither database can be used', async (context) => {
  const rig = new Rig(context);
  for (const name of ['audit.db', 'state.db']) rig.write(rig.file(name), JUNK);
  await expectOutage(rig, rig.wrap({ flags: ['--mode', 'observe'] }), 'ok');
});
