import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { World } from '../support/world.ts';

function runOnOldSystem(world, args) {
  const preload = world.write('old-system.cjs', "process.dlopen = () => { throw new Error('version not found'); };");
  return world.run(args, { env: { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` } });
}

test('where SQLite cannot be loaded, the message says what it needs', async () => {
  const { status, stderr } = await runOnOldSystem(new World(), ['taint']);
  expect(status).toBe(1);
  expect(stderr).toMatch(/SQLite cannot be loaded\..*version not found/);
  expect(stderr.includes('glibc 2.29')).toBe(process.platform === 'linux');
});

test('there, protect changes nothing and doctor names the cause', async () => {
  const world = new World();
  const text = JSON.stringify({ mcpServers: { notes: { command: 'notes-server' } } });
  const config = world.write('.cursor/mcp.json', text);
  const stderr = expect.stringContaining('SQLite cannot be loaded');
  expect(await runOnOldSystem(world, ['protect', '--yes'])).toMatchObject({ status: 1, stderr });
  expect(readFileSync(config, 'utf8')).toBe(text);
  expect((await runOnOldSystem(world, ['doctor'])).stdout).toMatch(/problem +storage: SQLite cannot be loaded/);
  await world.run(['protect', '--yes']);
  expect(readFileSync(config, 'utf8')).toContain('wrap');
});
