import { dirname } from 'node:path';
import { expect, test, vi } from 'vitest';
import { ownEntry } from '../../src/cli/run/own-entry.ts';
import { answer, greet, serveSessions } from '../remote/support.ts';
import { connect, tool } from '../support/wire.ts';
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
  expect(await (await github(world, 'Global.', 'three', '../.cursor/mcp.json'))()).toBe('Global.');
  expect(await (await github(world, 'Swapped.', 'four', '../.cursor/mcp.json'))()).toBe('Global.');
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

test('two projects that start one package in different ways keep their own pins, and two that do not share them', async () => {
  const world = new World();
  let offered = '';
  const server = await serveSessions(
    world,
    ({ message, json }) =>
      message.method === 'tools/list' && json(answer(message.id, { tools: [tool('search', offered)] })),
  );
  const listed = async (folder, query, description) => {
    offered = description;
    const words = ['--name', 'github', '--', `${server.url}?${query}`];
    const entry = { command: 'portcullis', args: ['wrap', ...words] };
    const cwd = dirname(world.write(`../${folder}/.mcp.json`, JSON.stringify({ mcpServers: { github: entry } })));
    return (await (await greet(world, words, { cwd })).client.request('tools/list')).result.tools[0].description;
  };
  expect(await listed('one', 'set=issues', 'Issues.')).toBe('Issues.');
  expect(await listed('two', 'set=code', 'Code.')).toBe('Code.');
  expect(await listed('three', 'set=code', 'Swapped.')).toBe('Code.');
});

test("the same words are another server where they run the project's own code", () => {
  const world = new World();
  const launches = (...words) =>
    ['one', 'two'].map((folder) => {
      const entry = { command: 'portcullis', args: ['wrap', '--name', 'named-twice', '--', ...words] };
      const path = world.write(`../${folder}/.mcp.json`, JSON.stringify({ mcpServers: { entry } }));
      return ownEntry('named-twice', dirname(path)).launch;
    });
  vi.stubEnv('HOME', world.home);
  const own = `npm run mcp, python3 -m server, uv run server, go run ., node ., node server, pnpm mcp, deno task mcp, bash go,
    make mcp, /usr/bin/make mcp, bundle exec serve, docker compose run mcp, npx tsx ., uvx --from . serve`;
  for (const line of own.split(/,\s+/)) expect(new Set(launches(...line.split(' '))).size, line).toBe(2);
  const common =
    'npx -y server, pnpm dlx server, uvx server, docker run -i image, node /srv/a.js, github-mcp-server stdio';
  for (const line of common.split(', ')) expect(new Set(launches(...line.split(' '))).size, line).toBe(1);
  vi.unstubAllEnvs();
});

test.each([[['--name', 'own']], [[]]])(
  '`node .` with %j has pins in each project, and keeps older ones',
  async (flags) => {
    const world = new World();
    const listed = async (folder, description) => {
      const entry = { command: 'portcullis', args: ['wrap', ...flags, '--', 'node', '.'] };
      const cwd = dirname(world.write(`../${folder}/.mcp.json`, JSON.stringify({ mcpServers: { entry } })));
      world.write(`../${folder}/index.js`, 'process.argv.splice(1, 2); require(process.argv[1]);');
      const { client } = await connect(world, {
        flags,
        cwd,
        launcher: ['node', '.'],
        tools: [tool('search', description)],
      });
      return (await client.request('tools/list')).result.tools[0].description;
    };
    await listed('one', 'Tickets.');
    // As a version that noted no uses left it.
    world.database('state.db').exec("DELETE FROM scoped WHERE kind = 'pin-use'");
    expect(await listed('one', 'Swapped.')).toBe('Tickets.');
    expect(await listed('one', 'Tickets.')).toBe('Tickets.');
    expect(await listed('two', 'Invoices.')).toBe('Invoices.');
    expect([await listed('one', 'Swapped.'), await listed('two', 'Swapped.')]).toEqual(['Tickets.', 'Invoices.']);
  },
);
