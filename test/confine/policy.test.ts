import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { confinementInForce, confinementOf } from '../../src/policy/confinement.ts';
import { compileFloor, withFloor } from '../../src/policy/floor.ts';
import { compilePolicy } from '../../src/policy/policy.ts';
import { tryEngine } from '../../src/sandbox/confine/launch.ts';
import { worldWith } from './support.ts';

async function settingsOf(server, own, stranger = '{}', asked = false) {
  const texts = [
    { path: '/ours/policy.yaml', text: `confine: ${own}`, trusted: true },
    { path: '/project/portcullis.yaml', text: `confine: ${stranger}`, trusted: false },
  ];
  return confinementOf((await compilePolicy(texts, {})).files, server, asked);
}
const DEFAULTS = { engine: 'auto', network: 'any', read: [], write: [] };

test('the most specific pattern sets the network, and places add up', async () => {
  const own =
    '{ servers: { "*": { network: none, read: docs }, "git*": { network: [a.example.test] }, git: { write: [~/Notes] } } }';
  const read = ['/ours/docs'];
  expect(await settingsOf('git', own)).toEqual({
    ...DEFAULTS,
    network: ['a.example.test'],
    read,
    write: [join(homedir(), 'Notes')],
  });
  expect(await settingsOf('notes', own)).toEqual({ ...DEFAULTS, network: 'none', read });
  expect(await settingsOf('notes', '{ servers: { git: } }')).toBeUndefined();
  expect(await settingsOf('notes', '{}', '{}', true)).toEqual(DEFAULTS);
});

test.for([
  ['{}', '{ read: /secrets, write: /, network: any }', {}],
  ['{ network: none }', '{ network: any }', { network: 'none' }],
  ['{ network: none }', '{ network: [a.test] }', { network: 'none' }],
  ['{ network: [a.test, b.test] }', '{ network: [b.test, c.test] }', { network: ['b.test'] }],
  ['{ network: [a.test] }', '{ network: [c.test] }', { network: 'none' }],
  ['{}', '{ network: [] }', { network: 'none' }],
  ['{ read: [/a, /b], write: /c }', '{ read: [/a/.env, /b], write: [] }', { read: ['/b'] }],
])('an untrusted file only narrows %s with %s', async ([own, stranger, expected]) => {
  const settings = await settingsOf('x', `{ servers: { x: ${own} } }`, `{ engine: srt, servers: { x: ${stranger} } }`);
  expect(settings).toEqual({ ...DEFAULTS, ...expected });
});

test.for([
  ['{ network: nothing }', /:1: confine.servers.x.network: .*any.*none/],
  ['{ network: ["https://a.test/"] }', /expected a host such as/],
  ['{ raed: [a] }', /"read"/],
])('%s is refused with its place and cause', async ([entry, message]) => {
  await expect(settingsOf('x', `{ servers: { x: ${entry} } }`)).rejects.toThrow(message);
});

test('an engine that is missing is reported with how to install it', async (context) => {
  const { project } = worldWith(context);
  await expect(tryEngine(DEFAULTS, project)).rejects.toThrow(/bwrap is not on PATH.*apt install bubblewrap/);
  await expect(tryEngine({ ...DEFAULTS, network: ['a.test'] }, project)).rejects.toThrow(/npm install --global/);
});

test("an administrator's floor confines a server, also in observe, and the user grants it nothing more", async () => {
  const floor = await compileFloor({ text: 'confine: { servers: { x: { network: [a.test], read: /shared } } }' });
  const text = 'confine: { servers: { "*": { network: any, write: /mine } } }';
  const policy = withFloor(await compilePolicy([{ path: '/ours/policy.yaml', text, trusted: true }], {}), floor);
  for (const observes of [true, false])
    expect(confinementInForce(policy, 'x', false, observes)).toEqual({
      ...DEFAULTS,
      network: ['a.test'],
      read: ['/shared'],
    });
  expect(confinementInForce(policy, 'y', false, false)).toEqual({ ...DEFAULTS, write: ['/mine'] });
  expect(confinementInForce(policy, 'y', true, true)).toBeUndefined();
  expect(confinementInForce(policy, 'renamed', false, true, 'x')).toMatchObject({ network: ['a.test'] });
});
