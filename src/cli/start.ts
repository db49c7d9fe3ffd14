#!/usr/bin/env node
// Loads the bundle, with the bytecode that the build left for this Node.js, if any. A client waits for a hook at every
// call, and compiling would double its share of that. Node.js has a cache of its own only from version 22.
import { closeSync, fstatSync, openSync, readSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

/** All files are read into this, since fresh memory costs more than reading. A process that lives on gives it back. */
const memory = new ArrayBuffer(0, { maxByteLength: 2 ** 26 });
const modules = new Map<string, { exports: object }>();
const openedEarly = new Map<string, number | undefined>();

function open(path: string): number | undefined {
  try {
    return openSync(path, 'r');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** Empty for a file that is not there. */
function read(path: string, offset: number): Buffer {
  const file = openedEarly.get(path) ?? open(path);
  openedEarly.delete(path);
  if (file === undefined) return Buffer.alloc(0);
  const { size } = fstatSync(file);
  if (offset + size > memory.byteLength) memory.resize(offset + size);
  const buffer = Buffer.from(memory, offset, size);
  let end = 0;
  for (let count = -1; count !== 0; end += count) count = readSync(file, buffer, end, size - end, null);
  closeSync(file);
  return buffer.subarray(0, end);
}

/**
 * V8 compares only the length of the source, and crashes on damaged bytecode. So the file holds the source, and then the
 * bytecode twice: comparing those is quicker than loading a module of Node.js that has a checksum.
 */
function bytecodeFor(filename: string, source: Buffer): Buffer | undefined {
  // V8 does not tell all the builds of Node.js apart, so the name does.
  const saved = read(`${filename}.${process.version}-${process.platform}-${process.arch}.bin`, source.length);
  const middle = (saved.length + source.length) >> 1;
  const bytecode = saved.subarray(source.length, middle);
  return source.equals(saved.subarray(0, source.length)) && bytecode.equals(saved.subarray(middle))
    ? bytecode
    : undefined;
}

/** An update removes the parts that a running wrapper has yet to use, but a file that is open can still be read. */
function openImports(filename: string): void {
  for (const name of imports[filename.slice(dist.length + 1)] ?? []) {
    const path = join(dist, name);
    if (modules.has(path) || openedEarly.has(path)) continue;
    openedEarly.set(path, open(path));
    openImports(path);
  }
}

function load(filename: string): object {
  const known = modules.get(filename);
  if (known) return known.exports;
  const source = read(filename, 0);
  if (source.length === 0) throw new Error('Portcullis was updated or removed while it ran. Restart the client.');
  const code = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
  const run = new Script(code, { filename, cachedData: bytecodeFor(filename, source) }).runInThisContext();
  if (!isHook) memory.resize(0);
  const folder = dirname(filename);
  const requireHere = (name: string): unknown =>
    name.startsWith('.') ? load(join(folder, name)) : process.getBuiltinModule(name);
  const module = { exports: {} };
  modules.set(filename, module);
  try {
    openImports(filename);
    run(module.exports, requireHere, module, filename, folder);
  } catch (error) {
    modules.delete(filename);
    throw error;
  }
  return module.exports;
}

const [, , command, ...rest] = process.argv;
const isHook = command === 'hook' && rest.length > 0 && !rest.includes('--help') && !rest.includes('-h');
// Clients run the call after any status of failure but 2, also where the hook could not even be loaded.
if (isHook) {
  process.on('exit', (status) => {
    if (status !== 0) process.exitCode = 2;
  });
}
const dist = dirname(realpathSync.native(import.meta.filename));
// On Windows an open file would stand in the way of an update.
const listed = isHook || process.platform === 'win32' ? '' : String(read(join(dist, 'imports.json'), 0));
const imports: Record<string, string[]> = JSON.parse(listed || '{}');
load(join(dist, isHook ? 'hook.js' : 'main.js'));
