import { createServer } from 'node:https';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Exchange } from '../../src/transport/remote/exchange.ts';
import { certify } from '../support/certificate.ts';
import { textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { answer, greet, HELLO, onCall, serve, serveSessions } from './support.ts';

const PAGE = ['<!doctype html><title>Oops</title>', { 'content-type': 'text/html' }];
const cut = (response, text) => response.write(text, () => response.destroy());

test.each([
  [
    '429',
    (visit) => visit.send(429, 'Slow down', { 'retry-after': '30' }),
    /429 Too Many.*after 30 seconds.*Slow down/,
  ],
  ['500', (visit) => visit.send(500), /500 Internal Server Error.*may have run/],
  [
    'an error page',
    (visit) => visit.send(502, ...PAGE),
    /502 Bad Gateway, with a web page\. The request may have run[^<]*$/,
  ],
  ['a page with 200', (visit) => visit.send(200, ...PAGE), /a web page, which is not MCP/],
  ['an endless error', ({ response }) => response.writeHead(503).write('x'.repeat(2 ** 21)), /^(?=.*503).{1,700}$/],
  ['no answer', (visit) => visit.send(202), /answered with nothing|closed the connection/],
  ['other JSON', (visit) => visit.json({ status: 'fine' }), /does not answer the request/],
  ["another's reply", (visit) => visit.json(answer('other', {})), /does not answer the request/],
  ['a reset', ({ response }) => response.destroy(), /closed the connection.*may have run/],
  ['a stream that ends', (visit) => visit.stream().end(), /closed the connection.*may have run/],
  ['a cut stream', (visit) => cut(visit.stream(), `data: ${answer(visit.message.id, {})}`), /closed the connection/],
  [
    'cut JSON',
    ({ response }) => cut(response.writeHead(200, { 'content-type': 'application/json' }), '{'),
    /closed the/,
  ],
  ['303', (visit) => visit.send(303, '', { location: '/done' }), /303 See Other/],
])('%s is an error for that call alone, which is sent once', async (_, fail, expected) => {
  const world = new World();
  const server = await serveSessions(world, (visit) => visit.message.params?.arguments?.fails && onCall(fail)(visit));
  const { client } = await greet(world, server.url);
  const { error } = await client.call('lookup', { fails: true });
  expect(error.message).toMatch(expected);
  expect(error.message).toContain(new URL(server.url).host);
  expect((await client.call('lookup')).result).toEqual(textResult('ok'));
  expect(server.asked('tools/call')).toHaveLength(2);
});

test('a host that has died is an error, in the log too', async () => {
  const world = new World();
  const server = await serveSessions(world);
  const { client } = await greet(world, server.url);
  await client.call('lookup');
  server.stop();
  await client.request('ping');
  expect((await client.call('lookup')).error.message).toMatch(/nothing is listening there.*was not sent/);
  expect((await world.records()).at(-1)).toMatchObject({ phase: 'response', decision: 'error' });
});

test('a list that fails pins nothing, so the tools are not taken for new ones later', async () => {
  const world = new World();
  let isDown = true;
  const server = await serveSessions(
    world,
    (visit) => isDown && /^tools/.test(visit.message.method) && visit.send(503),
  );
  const { client } = await greet(world, server.url);
  expect((await client.call('lookup')).error.message).toMatch(/503/);
  expect((await client.request('tools/list')).error.message).toMatch(/503/);
  isDown = false;
  const later = await greet(world, server.url);
  expect((await later.client.request('tools/list')).result.tools).toHaveLength(1);
  expect((await later.client.call('lookup')).result).toEqual(textResult('ok'));
  expect(later.stderr).toBe('');
});

test('a wrong path reports the first refusal, not the try of the old transport', async () => {
  const world = new World();
  const server = await serve(world, (visit) => visit.send(visit.verb === 'POST' ? 404 : 200, ...PAGE));
  expect((await greet(world, server.url)).greeting.error.message).toMatch(/404 Not Found/);
});

test('a certificate is checked, and a private authority can be named', async () => {
  const world = new World();
  const { authority, tls } = certify('server.invalid');
  const secure = createServer(tls);
  const server = await serve(world, (visit) => visit.json(answer(visit.message.id, HELLO)), secure);
  const url = server.url.replace('http:', 'https:');
  expect((await greet(world, url)).greeting.error.message).toMatch(/certificate is not trusted.*was not sent/);
  expect(server.seen).toEqual([]);
  const env = { NODE_EXTRA_CA_CERTS: world.write('authority.pem', authority) };
  expect((await greet(world, url, { env })).greeting.result).toEqual(HELLO);
});

test('https to a plain port says so', async () => {
  const world = new World();
  const url = (await serveSessions(world)).url.replace('http:', 'https:');
  expect((await greet(world, url)).greeting.error.message).toMatch(/does not speak TLS/);
});

test('a silent server fails a handshake or a list, and a call waits as long as its client', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const failed = {};
  for (const method of ['initialize', 'tools/list', 'tools/call']) {
    const exchange = new Exchange('', [{ kind: 'request', id: '1', method, text: '' }]);
    exchange.carry(() => new Promise(() => {})).catch(({ message }) => Object.assign(failed, { [method]: message }));
  }
  await vi.advanceTimersByTimeAsync(3_600_000);
  const message = 'did not answer within 55 seconds.';
  expect(failed).toEqual({ initialize: message, 'tools/list': message });
});
