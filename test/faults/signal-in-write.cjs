// Has a process send itself $SIGNALS in the middle of its first write to the database $SIGNAL_IN after `signal` exists.
const { existsSync, rmSync } = require('node:fs');

function signalBefore(statement) {
  return {
    run() {
      if (existsSync('signal')) {
        rmSync('signal');
        for (const signal of process.env.SIGNALS.split(' ')) process.kill(process.pid, signal);
      }
      return statement.run();
    },
  };
}

const { dlopen } = process;
process.dlopen = (module, ...rest) => {
  dlopen(module, ...rest);
  const construct = (Database, [file, options]) => {
    const database = new Database(file, options);
    const prepare = database.prepare.bind(database);
    const value = (sql) => (sql === 'COMMIT' ? signalBefore(prepare(sql)) : prepare(sql));
    return file.endsWith(process.env.SIGNAL_IN) ? Object.defineProperty(database, 'prepare', { value }) : database;
  };
  module.exports = { ...module.exports, DatabaseSync: new Proxy(module.exports.DatabaseSync, { construct }) };
};
