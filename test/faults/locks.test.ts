import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openAudit } from '../../src/audit/schema.ts';
import { findLockHolder } from '../../src/store/lock-holder.ts';
import { networkDiskOf, networkDiskUnder } from '../../src/store/network-disk.ts';
import { isRunning, World } from '../support/world.ts';
import { AS_JOB, isStopped, needsJobs, Rig } from './rig.ts';

const SIGNALLING = ['--require', join(import.meta.dirname, 'signal-in-write.cjs')];

/** A neighbour, and a wrapper that gets the signals while it writes to the database. */
async function signalledInWrite(context, name, signals) {
  needsJobs(context);
  const rig = new Rig(context);
  const neighbour = rig.wrap();
  const victim = rig.wrap({ under: AS_JOB, node: SIGNALLING, env: { SIGNAL_IN: name, SIGNALS: signals } });
  await Promise.all([neighbour.fetch(), victim.fetch()]);
  rig.write('signal', '');
  return { rig, neighbour, victim, answer: victim.fetch('See https://one.example/a') };
}

describe.concurrent.each(['audit.db', 'state.db'])('in the middle of a write to %s', (name) => {
  test('Ctrl-Z stops the wrapper and its server, and holds nobody up', async (context) => {
    const { rig, neighbour, victim, answer } = await signalledInWrite(context, name, 'SIGTSTP');
    const stopped = () => [victim.pid, ...rig.noted('pid')].filter(isStopped).length;
    for (const round of ['first', 'second']) {
      await rig.poll(stopped).toBe(2);
      expect(await neighbour.fetch(`See https://${round}.example/b`)).toBe('ok');
      process.kill(victim.pid, 'SIGCONT');
      expect([await answer, await victim.fetch(), stopped()]).toEqual(['ok', 'ok', 0]);
      if (round === 'first') process.kill(victim.pid, 'SIGTSTP');
    }
    await rig.expectInvariants();
  });

  test('Ctrl-Z leaves no hook stopped with the lock', async (context) => {
    needsJobs(context);
    const rig = new Rig(context);
    await rig.hook().answer;
    rig.write('signal', '');
    const victim = rig.hook('ls', { under: AS_JOB, node: SIGNALLING, env: { SIGNAL_IN: name, SIGNALS: 'SIGTSTP' } });
    await rig.poll(() => isStopped(victim.pid) || !isRunning(victim.pid)).toBe(true);
    expect(() => rig.read('signal')).toThrow('ENOENT');
    expect(await rig.wrap().fetch()).toBe('ok');
    victim.child.kill('SIGCONT');
    expect(await victim.answer).toBe('ok');
    await rig.expectInvariants();
  });

  test('Ctrl-Z and fg together leave the wrapper running', async (context) => {
    const { rig, victim, answer } = await signalledInWrite(context, name, 'SIGTSTP SIGCONT');
    expect([await answer, await victim.fetch(), await victim.fetch()]).toEqual(['ok', 'ok', 'ok']);
    await rig.expectInvariants();
  });

  test('SIGSTOP strands the lock, and the refusal and doctor name the process', async (context) => {
    const { rig, neighbour, victim, answer } = await signalledInWrite(context, name, 'SIGSTOP');
    await rig.poll(() => isStopped(victim.pid)).toBe(true);
    const [hooked, refusal, doctor] = await Promise.all([
      rig.hook().answer,
      neighbour.call({ url: 'https://blog.example/post', text: 'See https://two.example/b' }, 'fetch'),
      rig.run(['doctor', '--fail-on', 'risk']),
    ]);
    const advice = expect.stringMatching(`Process ${victim.pid} is suspended.*kill -CONT ${victim.pid}`);
    expect(refusal.error.message).toEqual(advice);
    // A hook can decide a plain call without writing to state.db.
    if (hooked !== 'ok' || name === 'audit.db') expect(hooked).toEqual(advice);
    expect(doctor).toMatchObject({ status: 2, stdout: advice });
    process.kill(victim.pid, 'SIGCONT');
    expect([await answer, await neighbour.fetch()]).toEqual(['ok', 'ok']);
    await rig.expectInvariants();
  });
});

test.concurrent('where locks are not listed, the holder is the stopped process with the file open', async (context) => {
  context.skip(
    ['lsof', 'ps'].some((program) => spawnSync(program, ['-h']).error),
    'the test that needs lsof and ps',
  );
  const { rig, victim, answer } = await signalledInWrite(context, 'audit.db', 'SIGSTOP');
  await rig.poll(() => findLockHolder(rig.file('audit.db'), 'darwin')).toEqual({ pid: victim.pid, isStopped: true });
  process.kill(victim.pid, 'SIGCONT');
  await answer;
});

test.each([
  ['linux', 0x6969n, '/home/a', 'NFS'],
  ['linux', 0xfe534d42n, '/home/a', 'SMB'],
  ['linux', BigInt.asIntN(32, 0xff534d42n), '/home/a', 'SMB'],
  ['linux', 0x01021997n, '/mnt/c/a', '9P'],
  ['linux', 0xef53n, '/home/a', undefined],
  ['darwin', 0x6969n, '/Users/a', undefined],
  ['win32', 0n, '\\\\files\\homes\\a', 'SMB'],
  ['win32', 0n, '\\\\?\\UNC\\files\\homes', 'SMB'],
  ['win32', 0n, '\\\\?\\C:\\Users\\a', undefined],
])('on %s a disk of type %s at %s is %s', (platform, type, path, kind) => {
  expect(networkDiskOf(platform, type, path)).toBe(kind);
});

test('a home that is not made yet is on the disk of the folder above', () => {
  const world = new World();
  expect(networkDiskUnder(join(world.ours, 'state.db'))).toBe(networkDiskUnder(world.home));
});

test('audit.fsync also asks macOS to empty the cache of the drive', () => {
  const store = openAudit(join(new World().ours, 'audit.db'));
  for (const fsync of [true, false]) {
    store.useFsync(fsync);
    expect(store.read(() => store.statement('PRAGMA fullfsync').get()).fullfsync).toBe(Number(fsync));
  }
  store.close();
});
