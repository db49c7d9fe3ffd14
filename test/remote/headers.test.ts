import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identifyServer } from '../../src/transport/server-identity.ts';
import { textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { answer, greet, onCall, serve, serveSessions } from './support.ts';

const KEY = 'plum-orchard-41';
const TENANT = 'Kx7 quiet harbour';
/** With no input, the proxy connects to nothing. */
const UNUSED = 'https://server.invalid/mcp';

test('headers are sent, and their values are masked', async () => {
  const world = new World();
  world.policy('secrets: { replies: mask }');
  const server = await serveSessions(world, (visit) => {
    const { message, json, send } = visit;
    if (message.method === 'ping') return send(400, `${KEY} is not known`);
    return onCall(() => json(answer(message.id, textResult(`${KEY} of ${TENANT} has issues`))))(visit);
  });
  const words = [
    '-H',
    `Authorization: Bearer \${FAR}`,
    server.url,
    '--header',
    `X-Tenant:${TENANT}`,
    '-H',
    'X-Sets: issues',
  ];
  const proxy = await greet(world, [...words, '--verbose'], { env: { FAR: `${KEY}\n` } });
  expect((await proxy.client.call('lookup', { note: KEY })).result.content[0].text).toMatch(/has issues$/);
  expect((await proxy.client.request('ping')).error.message).toMatch(/400.*is not known/);
  proxy.child.stdin.end();
  await proxy.child.exited;
  for (const { headers } of server.seen) {
    expect(headers).toMatchObject({ authorization: `Bearer ${KEY}`, 'x-tenant': TENANT, 'x-sets': 'issues' });
  }
  expect(await world.records()).toHaveLength(2);
  const files = readdirSync(world.ours).map((name) => readFileSync(join(world.ours, name), 'latin1'));
  const everything = [...files, ...proxy.client.lines, proxy.stderr].join();
  expect([KEY, TENANT].filter((secret) => everything.includes(secret))).toEqual([]);
});

test('a header that is only an empty variable is left out, and a default fills one in', async () => {
  const world = new World();
  const server = await serveSessions(world);
  const lines = ['X-A: ${EMPTY}', 'X-B: ${ABSENT:-}', 'X-C: ${MISSPELT}', 'X-D: ${EMPTY:-blue}', 'X-E: ${SET:-}'];
  const proxy = await greet(world, [...lines.flatMap((line) => ['-H', line]), server.url], {
    env: { EMPTY: '', SET: 'red' },
  });
  expect((await proxy.client.call('lookup')).result).toEqual(textResult('ok'));
  const sent = Object.entries(server.seen[0].headers).filter(([name]) => name.startsWith('x-'));
  expect(Object.fromEntries(sent)).toEqual({ 'x-d': 'blue', 'x-e': 'red' });
  expect(proxy.stderr).toMatch(/^.*MISSPELT is not set, so its header is left out.\n$/);
});

test('a scheme without its key is not sent, and a refusal names the variable that is not set', async () => {
  const world = new World();
  const server = await serve(world, (visit) => visit.send(401));
  const lines = ['Authorization: Bearer ${ABSENT:-}', 'X-Authorization: ${FILLED_BY_CLIENT}', 'X-Key: ${MISSPELT}'];
  const { greeting } = await greet(world, [...lines.flatMap((line) => ['-H', line]), server.url], {
    env: { FILLED_BY_CLIENT: 'Bearer ' },
  });
  expect(Object.keys(server.seen[0].headers).filter((name) => /authorization|key/.test(name))).toEqual([]);
  expect(greeting.error.message).toMatch(/needs a login.*or a value for MISSPELT, which is not set/);
});

test('a refused Authorization header is reported as it is, with no word of a login', async () => {
  const world = new World();
  const server = await serve(world, (visit) => visit.send(401, 'Bad key'));
  const { greeting } = await greet(world, ['-H', 'Authorization: Bearer wrong-key', server.url]);
  expect(greeting.error.message).toMatch(/401 Unauthorized. It said: Bad key$/);
});

test('a key in the URL is sent, and is not shown', async () => {
  const world = new World();
  const server = await serve(world, (visit) => visit.send(401));
  const { greeting } = await greet(world, `${server.url}?api_key=${KEY}`);
  expect(server.seen[0].path).toBe(`/mcp?api_key=${KEY}`);
  expect(greeting.error.message).toMatch(/needs a login/);
  expect(greeting.error.message).not.toContain(KEY);
});

test('a redirect within the origin is followed', async () => {
  const world = new World();
  const server = await serveSessions(
    world,
    ({ path, send }) => path === '/mcp' && send(307, '', { location: '/mcp/' }),
  );
  const { client } = await greet(world, server.url);
  expect((await client.call('lookup')).result).toEqual(textResult('ok'));
});

test.each([
  ...[301, 302, 307, 308].map((status) => [status, (visit, location) => visit.send(status, '', { location })]),
  [
    'an endpoint event',
    (visit, url) => (visit.verb === 'GET' ? visit.stream(`event: endpoint\ndata: ${url}\n\n`) : visit.send(405)),
  ],
])('nothing follows %s to another origin', async (_, point) => {
  const world = new World();
  const other = await serveSessions(world);
  const server = await serve(world, (visit) => point(visit, other.url));
  const { greeting } = await greet(world, ['-H', `X-Key: ${KEY}`, server.url]);
  expect(greeting.error.message).toContain(`${other.url}, another origin`);
  expect(other.seen).toEqual([]);
});

test('a loop of redirects ends', async () => {
  const world = new World();
  const server = await serve(world, (visit) => visit.send(308, '', { location: '/mcp' }));
  expect((await greet(world, server.url)).greeting.error.message).toMatch(/redirects more than 5 times/);
});

test.each([
  [['-H', `Bearer ${KEY}`, UNUSED], /--header number 1 is not of the form/],
  [['-H', `X-Key: ${KEY}\${ABSENT}`, UNUSED], /X-Key needs the environment variable ABSENT/],
  [['-H', `X-Key: \${${KEY}`, UNUSED], /write a variable as/],
  [['-H', `X-Key: ${KEY}\r\nHost: other`, UNUSED], /line break/],
  [['-H', `Mcp-Session-Id: ${KEY}`, UNUSED], /set by Portcullis itself/],
  [['-H', `X-Key: ${KEY}`, 'node', 'server.js'], /given as a URL/],
  [[UNUSED, KEY], /only flags/],
  [[`https://me:${KEY}@server.invalid/`], /holds a user name/],
  [['https://'], /is not a URL/],
])('wrap %j is refused, without quoting the credential', async (words, expected) => {
  const { status, stderr } = await new World().run(['wrap', ...words]);
  expect(status).toBe(1);
  expect(stderr).toMatch(expected);
  expect(stderr).not.toContain(KEY);
});

test.each([
  ['http://server.invalid/mcp', true],
  ['http://127.0.0.1.invalid/mcp', true],
  ['http://localhost:1/mcp', false],
  ['http://[::1]:1/mcp', false],
  [UNUSED, false],
])('%s gets a warning about plain HTTP: %s', async (url, warns) => {
  const { status, stderr } = await new World().run(['wrap', url]);
  expect([status, stderr.includes('plain HTTP')]).toEqual([0, warns]);
});

test.each([
  ['https://mcp.linear.app/mcp', 'linear', 'https://mcp.linear.app/mcp'],
  ['HTTPS://docs.mcp.Example.com/v2/mcp/?key=1', 'docs-example', 'https://docs.mcp.example.com/mcp'],
  ['https://github.example.com/', 'github-example', 'https://github.example.com'],
  ['http://localhost:3001/sse', 'localhost-3001', 'http://localhost:3001/sse'],
  ['http://127.0.0.1:80/mcp', '127.0.0.1', 'http://127.0.0.1/mcp'],
])('%s is named %s', (url, name, source) => {
  expect(identifyServer([url], '/')).toEqual({ name, source, isExact: true });
});
