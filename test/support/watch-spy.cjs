// Preloaded into a wrapper. It tells of each look at the policy, and with NO_WATCH is as if the system had no watch left.
const fs = require('node:fs');

const { readFileSync } = fs;
fs.readFileSync = (path, ...rest) => {
  if (String(path).endsWith('policy.yaml')) fs.writeSync(2, 'looked\n');
  return readFileSync(path, ...rest);
};
if (process.env.NO_WATCH) {
  fs.watch = () => {
    throw Object.assign(new Error('System limit for number of file watchers reached'), { code: 'ENOSPC' });
  };
}
