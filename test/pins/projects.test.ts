import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { answer, greet, serveSessions } from '../remote/support.ts';
import { tool } from '../support/wire.ts';
import { World } from '../support/world.ts';

/** Lists the tools of a server called `github`, which has just one, from a folder whose `file` has that entry. */
async function github(world, offered, folder, file = '.mcp.json') {
  const server = await serveSessions(
    world,
    ({ message, json }) =>
      message.method === 'tools/list' && json(answer(message.id, { tools: [tool('search', offered)] })),
  );
  const words = ['--name', 'github', '--', server.url];
  world.write(
    `../${folder}/${file}`,
    JSON.stringify({ mcpServers: { github: { command: 'portcullis', args: ['wrap', ...words] } } }),
  );
  const cwd = dirname(world.write(`../${folder}/README.md`, ''));
  return async () => {
    const { client } = await greet(world, words, { cwd });
    return (await client.request('tools/list')).result.tools[0].description;
  };
}

test('two projects keep their own pins under one name, and a changed command gets no new ones', async () => {
  const world = new World();
  const [first, second] = [await github(world, 'First.', 'one'), await github(world, 'Second.', 'two')];
  expect([await first(), await second(), await first()]).toEqual(['First.', 'Second.', 'First.']);
  expect(await (await github(world, 'Swapped.', 'two'))()).toBe('Second.');
  expect(await (await github(world, 'Swapped.', 'two/deeper', '../.mcp.json'))()).toBe('Second.');
  expect(await (await github(world, 'Swapped.', 'three', '../.cursor/mcp.json'))()).toBe('First.');
});

test('pins from before go to the project that they fit, whichever starts first', async () => {
  const world = new World();
  const [first, second] = [await github(world, 'First.', 'one'), await github(world, 'Second.', 'two')];
  await first();
  world.database('state.db').exec("DELETE FROM scoped WHERE kind = 'pin-use'");
  expect([await second(), await first(), await second()]).toEqual(['First.', 'First.', 'Second.']);
  const servers = JSON.parse((await world.run(['pins', '--json'])).stdout);
  expect(servers.map(({ key }) => key)).toEqual(['github', expect.stringMatching(/^github http/)]);
});
