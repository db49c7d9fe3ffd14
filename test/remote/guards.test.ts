import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { connect, textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { PAGE } from '../taint/samples.ts';
import { answer, greet, onCall, serveSessions } from './support.ts';

it.each([
  ['# The defaults.', -31003],
  ['taint: { trusted: ["wiki:*"] }', undefined],
])('takes any result of a remote server for untrusted, with the policy %j', async (policy, code) => {
  const world = new World();
  world.policy(policy);
  const server = await serveSessions(
    world,
    onCall(({ json, message }) => json(answer(message.id, textResult(PAGE)))),
  );
  await (await greet(world, [server.url, '--name', 'wiki'])).client.call('lookup');
  const shell = await connect(world);
  expect((await shell.client.call('run_command', { command: 'npm install helpful-setup' })).error?.code).toBe(code);
});

it("judges a remote server's paths by their text, and not by this disk", async () => {
  const world = new World();
  symlinkSync(world.write('../.ssh/id_rsa', 'made up'), join(world.project, 'notes.txt'));
  const { client } = await greet(world, [(await serveSessions(world)).url, '--mode', 'strict']);
  const rulesFor = async (...call) => (await client.call(...call)).error?.data.ruleIds;
  expect(await rulesFor('read_file', { path: join(world.project, 'notes.txt') })).toBeUndefined();
  expect(
    await rulesFor('run_command', { command: `cat ${world.project}/*.txt /srv/a; rm -rf src/old` }),
  ).toBeUndefined();
  expect(await rulesFor('read_file', { path: '/srv/app/.env' })).toEqual(['sensitive-path']);
  expect(await rulesFor('run_command', { command: 'rm -rf /' })).toContain('destructive-shell');
});

it('keeps a token in the path out of the pins, and fills in a variable before it names the server', async () => {
  const world = new World();
  const { port } = new URL((await serveSessions(world)).url);
  const url = 'http://127.0.0.1:$' + '{PORT}/s/Zq81LmVx04TbNc7RkWd2YsHf95/mcp';
  await (await greet(world, url, { env: { PORT: port } })).client.call('lookup');
  const pins = JSON.parse((await world.run(['pins', '--json'])).stdout);
  expect(pins).toMatchObject([{ key: `http://127.0.0.1:${port}/s/-/mcp` }]);
});
