#!/usr/bin/env node
// Loads the bundle, with the bytecode that the build left for this Node.js, if any. A client waits for `wrap` at every
// start, and compiling is a quarter of that. Node.js has a cache of its own only from version 22.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

const entry = realpathSync(import.meta.filename);
const modules = new Map<string, { exports: object }>();

/** V8 compares only the length of the source, and crashes on damaged bytecode, so a checksum of both comes first. */
function bytecodeFor(filename: string, source: Buffer): Buffer | undefined {
  // V8 does not tell all the builds of Node.js apart, so the name does.
  const path = `${filename}.${process.version}-${process.platform}-${process.arch}.bin`;
  if (!existsSync(path)) return undefined;
  const saved = readFileSync(path);
  const bytecode = saved.subarray(4);
  return bytecode.length > 0 && saved.readUInt32LE() === crc32(bytecode, crc32(source)) ? bytecode : undefined;
}

function load(filename: string): object {
  const known = modules.get(filename);
  if (known) return known.exports;
  if (!existsSync(filename)) throw new Error('Portcullis was updated or removed while it ran. Restart the client.');
  const module = { exports: {} };
  modules.set(filename, module);
  const source = readFileSync(filename);
  const code = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
  const run = new Script(code, { filename, cachedData: bytecodeFor(filename, source) }).runInThisContext();
  const folder = dirname(filename);
  const requireHere = (name: string): unknown =>
    name.startsWith('.') ? load(join(folder, name)) : process.getBuiltinModule(name);
  run(module.exports, requireHere, module, filename, folder);
  return module.exports;
}

const [, , command, ...rest] = process.argv;
const isHook = command === 'hook' && rest.length > 0 && !rest.includes('--help') && !rest.includes('-h');
load(join(dirname(entry), isHook ? 'hook/main.js' : 'main.js'));
