import { Readable } from 'node:stream';
import zlib from 'node:zlib';
import { expect, test } from 'vitest';
import { decoded } from '../../src/shared/http/decoding.ts';
import { postJson } from '../../src/shared/http/post.ts';
import { textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { answer, greet, onCall, serve, serveSessions } from './support.ts';

const PACKERS = [
  ['gzip', zlib.createGzip],
  ['deflate', zlib.createDeflate],
  ['deflate', zlib.createDeflateRaw],
  ['BR', zlib.createBrotliCompress],
];

test('compressed JSON is read, and so is each event of a compressed stream that stays open', async () => {
  const world = new World();
  const server = await serveSessions(
    world,
    onCall(({ message, response }) => {
      const { index, streams } = message.params.arguments;
      const [name, create] = PACKERS[index];
      const [packer, reply] = [create(), answer(message.id, textResult('ok'))];
      const type = streams ? 'text/event-stream' : 'application/json';
      packer.pipe(response.writeHead(200, { 'content-type': type, 'content-encoding': name }));
      if (streams) packer.write(`data: ${reply}\n\n`, () => packer.flush());
      else packer.end(reply);
    }),
  );
  const proxy = await greet(world, server.url);
  for (const index of PACKERS.keys()) {
    for (const streams of [false, true])
      expect((await proxy.client.call('lookup', { index, streams })).result).toEqual(textResult('ok'));
  }
  expect(proxy.stderr).toBe('');
});

test('an unknown encoding and damaged data are named, and the limit counts what is unpacked', async () => {
  const world = new World();
  world.policy('limits: { message_size: 1MiB }');
  const server = await serveSessions(
    world,
    onCall(({ message, send }) => {
      const { encoding, type = 'application/json', size } = message.params.arguments;
      const body = size ? zlib.gzipSync(answer(message.id, textResult('x'.repeat(size)))) : 'not packed';
      send(200, body, { 'content-type': type, 'content-encoding': encoding });
    }),
  );
  const { client } = await greet(world, server.url);
  for (const type of ['application/json', 'text/event-stream']) {
    expect((await client.call('lookup', { encoding: 'snappy', type })).error.message).toContain('encoding "snappy"');
    expect((await client.call('lookup', { encoding: 'gzip', type })).error.message).toContain('is not valid gzip');
  }
  expect((await client.call('lookup', { encoding: 'gzip', size: 2 ** 21 })).error.code).toBe(-31002);
  expect((await client.call('lookup', { encoding: 'gzip', size: 2 })).result).toEqual(textResult('xx'));
});

test("a judge's or a webhook's reply is unpacked, within its limit", async () => {
  const server = await serve(new World(), ({ message, send }) =>
    send(200, zlib.gzipSync(zlib.brotliCompressSync(JSON.stringify('x'.repeat(message.size)))), {
      'content-encoding': 'br, gzip',
    }),
  );
  const post = (size) => postJson({ url: server.url, body: JSON.stringify({ size }), timeoutMs: 20_000 });
  expect((await post(2)).json).toBe('xx');
  expect((await post(100_000)).cause).toBe('the reply is over 64 KiB');
});

test('a few bytes cannot unpack without end', async () => {
  const member = zlib.gzipSync(Buffer.alloc(2 ** 22));
  const drain = async () => {
    for await (const _ of decoded(Readable.from(Array(1000).fill(member)), 'gzip'));
  };
  await expect(drain()).rejects.toThrow('unpacks to over 256 MiB');
});
