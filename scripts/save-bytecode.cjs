// Preloaded by the build into a hook that answers a sample event. It saves the bytecode of the functions that ran.
const { writeFileSync } = require('node:fs');
const vm = require('node:vm');
const { crc32 } = require('node:zlib');

/** In the form that `src/cli/start.ts` reads: a checksum of the source and the bytecode, then the bytecode. */
function saveBytecode(filename, source, script) {
  const [checksum, saved] = [Buffer.alloc(4), script.createCachedData()];
  checksum.writeUInt32LE(crc32(saved, crc32(source)));
  const path = `${filename}.${process.version}-${process.platform}-${process.arch}.bin`;
  writeFileSync(path, Buffer.concat([checksum, saved]));
}

if (process.argv[2] === 'hook') {
  vm.Script = class extends vm.Script {
    constructor(code, options) {
      super(code, options);
      process.on('exit', () => saveBytecode(options.filename, require('node:fs').readFileSync(options.filename), this));
    }
  };
}

module.exports = { saveBytecode };
