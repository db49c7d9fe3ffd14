// undici's own decoding is experimental: it prints a warning, and passes an unknown encoding on as if it were plain.
import { pipeline, type Readable, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { Undecodable } from './errors.ts';

/** A stream that is cut still gives what had come. */
const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
const gunzip = (): Transform => zlib.createGunzip(LENIENT);
const DECODERS = new Map<string, (firstByte: number) => Transform>([
  ['gzip', gunzip],
  ['x-gzip', gunzip],
  // Some servers leave out the zlib header, whose first byte ends in 8.
  ['deflate', (first) => (first % 16 === 8 ? zlib.createInflate(LENIENT) : zlib.createInflateRaw(LENIENT))],
  ['br', () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
]);
const MOST_LAYERS = 3;
/** A message past the limit is still read to its end, for its id. A few bytes must not make that endless. */
const BOMB = { bytes: 2 ** 28, ratio: 200 };

/** `encodings` is the header `Content-Encoding`. Unpacks only as fast as it is read. */
export async function* decoded(body: Readable, encodings = ''): AsyncGenerator<Buffer> {
  const names = (encodings.toLowerCase().match(/[^\s,]+/g) ?? []).filter((name) => name !== 'identity');
  if (names.length === 0) return yield* body;
  let [packed, unpacked] = [0, 0];
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of body) {
      packed += chunk.length;
      yield chunk;
    }
  }
  if (names.length > MOST_LAYERS) throw new Undecodable(`is compressed more than ${MOST_LAYERS} times`);
  for await (const chunk of names.reduceRight(unpack, counted())) {
    unpacked += chunk.length;
    if (unpacked > Math.max(BOMB.bytes, packed * BOMB.ratio))
      throw new Undecodable(`is too large: it unpacks to over ${BOMB.bytes / 2 ** 20} MiB`);
    yield chunk;
  }
}

async function* unpack(chunks: AsyncGenerator<Buffer>, name: string): AsyncGenerator<Buffer> {
  const first = await chunks.next();
  if (first.done) return;
  const decoder = DECODERS.get(name)?.(first.value[0] ?? 0);
  if (!decoder)
    throw new Undecodable(`has the encoding "${name.replace(/[^\w.+-]/g, '').slice(0, 40)}", which is not known`);
  decoder.write(first.value);
  try {
    yield* pipeline(chunks, decoder, () => {});
  } catch (error) {
    throw error instanceof Undecodable ? error : new Undecodable(`is not valid ${name}`);
  }
}
