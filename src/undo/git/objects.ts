import type { Objects } from '../types.ts';
import { fields, type Git } from './run.ts';

const BATCH_BYTES = 64 * 2 ** 20;
const HEADER_BYTES = 128;
/** A pack starts with `PACK`, its version and the number of its objects. */
const PACK_COUNT_AT = 8;

/** Of those that the repository has. */
export function sizesOf(git: Git, objects: Objects, ids: readonly string[]): Map<string, number> {
  if (ids.length === 0) return new Map();
  const lines = fields(
    git.onObjects(objects, ['cat-file', '--batch-check'], { input: ids.join('\n') }).toString(),
    '\n',
  );
  return new Map(
    lines.map((line) => line.split(' ')).flatMap(([id = '', , size]) => (size ? [[id, Number(size)]] : [])),
  );
}

/** Few processes, and little memory at a time. */
export function* readBlobs(
  git: Git,
  objects: Objects,
  sizes: ReadonlyMap<string, number>,
): Generator<[string, Buffer]> {
  const batches: { ids: string[]; bytes: number }[] = [];
  for (const [id, size] of sizes) {
    const last = batches.at(-1);
    const batch = last && last.bytes + size <= BATCH_BYTES ? last : { ids: [], bytes: 0 };
    if (batch !== last) batches.push(batch);
    batch.ids.push(id);
    batch.bytes += size + HEADER_BYTES;
  }
  for (const { ids, bytes } of batches) {
    const manner = { input: ids.join('\n'), maxBytes: bytes, waitMs: 10_000 * Math.ceil(bytes / BATCH_BYTES) };
    const output = git.onObjects(objects, ['cat-file', '--batch'], manner);
    let start = 0;
    for (const id of ids) {
      start = output.indexOf('\n', start) + 1;
      const end = start + (sizes.get(id) ?? 0);
      if (end >= output.length) throw new Error(`git no longer has ${id}`);
      yield [id, output.subarray(start, end)];
      start = end + 1;
    }
  }
}

export function isAncestor(git: Git, objects: Objects, commit: string, of: string): boolean {
  try {
    return git.onObjects(objects, ['rev-list', '-1', commit, `^${of}`]).length === 0;
  } catch {
    // Git has cleaned the commit up, so nothing led to it.
    return false;
  }
}

/** By the commit's own date, which is in whole seconds. */
export function wasMadeSince(git: Git, objects: Objects, commit: string, time: number): boolean {
  return git.onObjects(objects, ['rev-list', '-1', `--max-age=${Math.floor(time / 1000)}`, commit]).length > 0;
}

/** What `tips` lead to and `kept` do not. Undefined where that is nothing. */
export function packOf(
  git: Git,
  objects: Objects,
  tips: readonly string[],
  kept: readonly string[],
  maxBytes: number,
): Buffer | undefined {
  const input = `${[...tips, ...kept.map((commit) => `^${commit}`)].join('\n')}\n`;
  const pack = git.onObjects(objects, ['pack-objects', '--revs', '--stdout', '-q', '--window=0'], { input, maxBytes });
  return pack.readUInt32BE(PACK_COUNT_AT) > 0 ? pack : undefined;
}
