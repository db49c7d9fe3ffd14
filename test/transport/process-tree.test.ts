import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { ProcessTree } from '../../src/transport/process-tree.ts';
import { isRunning } from '../support/world.ts';

test.skipIf(process.platform !== 'linux')('a group that has ended is not waited for until it is reaped', async () => {
  // The child ends only once its parent has become a program that reaps nothing.
  const child = 'echo $$; until grep -q sleep /proc/$PPID/comm; do sleep 0.05; done';
  const parent = spawn('sh', ['-c', 'setsid sh -c "$0" & exec sleep 600', child]);
  onTestFinished(() => void parent.kill());
  const leader = Number(await once(parent.stdout, 'data'));
  await expect.poll(() => isRunning(leader)).toBe(false);
  expect(process.kill(-leader, 0)).toBe(true);

  const tree = new ProcessTree();
  tree.watch(leader);
  expect(await Promise.race([tree.end().then(() => 'ended'), nextTurn('waiting')])).toBe('ended');
});
