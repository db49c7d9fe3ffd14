import { expect, test } from 'vitest';
import { World } from '../support/world.ts';

test('where SQLite cannot be loaded, the message says what it needs', async () => {
  const world = new World();
  const preload = world.write('old-system.cjs', "process.dlopen = () => { throw new Error('version not found'); };");
  const { status, stderr } = await world.run(['taint'], {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` },
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/SQLite cannot be loaded\..*version not found/);
  expect(stderr.includes('glibc 2.29')).toBe(process.platform === 'linux');
});
