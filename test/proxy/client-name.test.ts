import { expect, test } from 'vitest';
import { connect } from '../support/wire.ts';
import { World } from '../support/world.ts';

test.each([
  ['Visual Studio Code - Insiders', 'vscode'],
  ['Cline', 'Cline'],
  [' Zed\x1b[2J\n', 'Zed\\u{1b}[2J'],
  ['long '.repeat(50), undefined],
  [7, undefined],
])('a client that calls itself %j is on record as %j', async (name, recorded) => {
  const world = new World();
  const { client } = await connect(world);
  await client.request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name } });
  await client.call('read_file', { path: 'a' });
  expect((await world.records())[0].client).toBe(recorded);
});
