// Preloaded by the build into a process that answers sample calls. It saves the bytecode of the functions that ran.
const { readFileSync, writeFileSync } = require('node:fs');
const vm = require('node:vm');

process.setMaxListeners(0);
vm.Script = class extends vm.Script {
  constructor(code, options) {
    super(code, options);
    process.on('exit', () => {
      // In the form that `src/cli/start.ts` reads.
      const [source, bytecode] = [readFileSync(options.filename), this.createCachedData()];
      const path = `${options.filename}.${process.version}-${process.platform}-${process.arch}.bin`;
      writeFileSync(path, Buffer.concat([source, bytecode, bytecode]));
    });
  }
};
