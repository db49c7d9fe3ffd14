// A hook's input and output. Node.js's streams take longer to load than a whole decision, so input is read without one.
import { fstatSync, readSync } from 'node:fs';
import { codeOf, UserError } from '../../shared/errors.ts';
import { isObject, type JsonObject, jsonIn } from '../../shared/json.ts';

import { excessIn, measure } from '../../wire/json-text.ts';

/** The most that a policy can allow. Its own limits are known only once the event has named the project. */
const MAX_BYTES = 2 ** 28;
const MAX_DEPTH = 1024;
const CHUNK_BYTES = 2 ** 16;

export function readEvent(): { depth: number; bytes: number; payload: JsonObject } {
  if (fstatSync(0).isCharacterDevice()) throw new UserError("it expects a client's event on standard input.");
  const chunks: Buffer[] = [];
  let bytes = 0;
  for (let chunk = readChunk(); chunk.length > 0; chunk = readChunk()) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw new UserError(`the event is larger than the limit of ${MAX_BYTES} bytes.`);
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  const shape = measure(text);
  const excess = excessIn(shape, MAX_DEPTH);
  if (excess) throw new UserError(`the event ${excess}.`);
  const payload = jsonIn(text);
  if (!isObject(payload)) throw new UserError('the event is not a JSON object.');
  return { depth: shape.depth, bytes, payload };
}

export function write(stream: 'stdout' | 'stderr', line: string): Promise<unknown> {
  return new Promise((resolve) => process[stream].on('error', resolve).write(`${line}\n`, resolve));
}

function readChunk(): Buffer {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (;;) {
    try {
      return chunk.subarray(0, readSync(0, chunk));
    } catch (error) {
      // Windows reports the end of a pipe as an error.
      if (codeOf(error) === 'EOF') return chunk.subarray(0, 0);
      if (codeOf(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}
