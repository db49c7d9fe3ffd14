import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compilePolicy } from '../../src/policy/policy.ts';
import { reportOf } from '../clients/homes.ts';
import { SERVER, startServer, worldWith } from './support.ts';

const CURSOR = '../.cursor/mcp.json';
const PROTECT = ['protect', '--no-hooks', '--yes'];
const confinedIn = (report) =>
  Object.fromEntries(report.mcpConfigs.flatMap(({ servers }) => servers).map(({ name, confined }) => [name, confined]));

test('protect --confine confines what it can, proposes a setting for each, and doctor shows which', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const data = join(world.home, 'data');
  const mcpServers = {
    sqlite: { command: 'node', args: [SERVER, join(data, 'notes.db')] },
    filesystem: { command: 'npx', args: ['-y', '@modelcontextprotocol/server-filesystem', data] },
    aws: { command: 'aws-server' },
    everywhere: { command: 'files-server', args: ['~'] },
    boxed: { command: 'docker', args: ['run', 'image'] },
    remote: { url: 'https://mcp.example.test/' },
  };
  const original = JSON.stringify({ mcpServers }, null, 2);
  world.write(CURSOR, original);
  await world.run([...PROTECT, 'sqlite']);
  const { stdout } = await world.run([...PROTECT, '--confine']);

  expect(stdout.match(/\w+(?= is not confined)/g)).toEqual(['everywhere', 'boxed', 'remote']);
  const [text] = /^confine:\n( .*\n)+/m.exec(stdout);
  const { files } = await compilePolicy([{ path: 'proposed.yaml', text, trusted: true }], {});
  expect(files[0].document.confine.servers).toEqual({
    sqlite: { network: 'none', write: [data] },
    filesystem: { network: 'any' },
    aws: { network: 'any', read: ['~/.aws'] },
  });
  const engine = 'bubblewrap';
  expect(confinedIn(await reportOf(world))).toEqual({ sqlite: engine, filesystem: engine, aws: engine });
  expect((await world.run(['doctor'])).stdout).toContain('sqlite (confined by bubblewrap)');
  expect((await world.run([...PROTECT, '--confine'])).stdout).toContain('There is nothing to change');
  world.policy('mode: observe');
  expect(confinedIn(await reportOf(world))).toEqual({});
  await world.run(['unprotect', '--yes']);
  expect(world.read(CURSOR)).toBe(original);
});

test('with an engine that does not work, protect changes nothing and doctor calls nothing confined', async (context) => {
  const world = worldWith(context);
  chmodSync(
    world.write('../engines/bwrap', '#!/bin/sh\necho "No permissions to create new namespace" >&2; exit 1'),
    0o755,
  );
  world.write(CURSOR, JSON.stringify({ mcpServers: { notes: { command: 'notes-server' } } }));
  world.env.PATH = `${world.home}/engines:${world.env.PATH}`;
  expect((await world.run([...PROTECT, '--confine'])).stderr).toMatch(/nothing was changed.*AppArmor/);
  expect(world.read(CURSOR)).not.toContain('wrap');
  await world.run(PROTECT);
  world.policy('confine: { servers: { notes: } }');
  const report = await reportOf(world);
  expect(confinedIn(report)).toEqual({});
  expect(report.checks).toContainEqual(expect.objectContaining({ id: 'confine', status: 'problem' }));
});

test('the log shows which calls went to a confined server', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  for (const [name, ...flags] of [['free'], ['held', '--confine']]) {
    const server = startServer(world, { name, flags });
    await server.client.call('greet');
    await server.end();
  }
  const requests = (await world.records()).filter(({ phase }) => phase === 'request');
  expect(requests.map(({ server, confined }) => [server, confined])).toEqual([
    ['free', undefined],
    ['held', 'bubblewrap'],
  ]);
  expect((await world.run(['log'])).stdout.match(/\w+ \(confined\)/g)).toEqual(['held (confined)']);
});
