// What a proxy adds to a call, to start-up and to memory. docs/performance.md has the method.
//   npm run bench -- [NAME='COMMAND THAT TAKES A SERVER COMMAND AFTER IT' ...]
import { here, Subject, serial } from './subject.mjs';

const COPY_BYTES = `const child = require('child_process').spawn(process.argv[1], process.argv.slice(2));
  process.stdin.pipe(child.stdin); child.stdout.pipe(process.stdout);`;
const PROXIES = [
  ['no proxy', []],
  ['bare relay', [process.execPath, '-e', COPY_BYTES]],
  ['relay and commit', [process.execPath, here('committing-relay.cjs')]],
  ['portcullis', [process.execPath, here('../dist/portcullis.js'), 'wrap', '--']],
  ...process.argv.slice(2).map((word) => {
    const [, name, command] = /^([^=]+)=(.+)$/.exec(word) ?? [];
    if (!name) throw new Error(`expected NAME='COMMAND', not ${word}`);
    return [name, command.trim().split(/\s+/)];
  }),
];
/** No two calls have the same arguments, so that no cache can stand in for the work. */
const CALLS = [
  ['1 KB read', 200, 'read_file', (serial) => ({ path: `lib/part${serial}.ts` })],
  [
    'command',
    200,
    'run_command',
    (serial) => ({ command: `git diff HEAD~${serial} --stat | head -20 && npm run build` }),
  ],
  ['20 KB fetch', 40, 'fetch', (serial) => ({ url: `https://manual.example/chapter-${serial}` })],
  ['1 MB read', 3, 'read_large_file', (serial) => ({ path: `lib/all${serial}.ts` })],
];
const ROUNDS = 12;
const PIPELINED = 500;

const subjects = PROXIES.map((proxy) => new Subject(proxy));
const callOf = ([, , name, argumentsFor]) => ['tools/call', { name, arguments: argumentsFor(serial) }];
// All take their turn in each round, so that a busy moment of the machine falls on all alike.
const turns = Array.from({ length: ROUNDS }, (_, round) => subjects.map((subject) => [round, subject])).flat();
try {
  for (const [round, subject] of turns) {
    await subject.stop();
    await subject.time(round, 'start-up', () => subject.start());
  }
  for (const [round, subject] of turns) {
    for (const call of CALLS) {
      for (let count = 0; count < call[1]; count++)
        await subject.time(round, call[0], () => subject.request(...callOf(call)));
    }
    const burst = () => Promise.all(Array.from({ length: PIPELINED }, () => subject.request(...callOf(CALLS[0]))));
    await subject.time(round, 'burst', burst);
  }
  const rowOf = (subject) => {
    const added = (column) => subject.median(column) - (subject === subjects[0] ? 0 : subjects[0].median(column));
    const cell = (column) => [column, Number.isNaN(added(column)) ? 'refused' : Number(added(column).toPrecision(2))];
    return {
      ...Object.fromEntries([...CALLS.map(([column]) => column), 'start-up'].map(cell)),
      'calls a second': Math.round((PIPELINED * 1000) / subject.median('burst')),
      'peak MB': subject.peakMegabytes,
    };
  };
  console.log('Median milliseconds: the whole time with no proxy, and what each proxy adds to that.');
  console.table(Object.fromEntries(subjects.map((subject) => [subject.name, rowOf(subject)])));
} finally {
  await Promise.all(subjects.map((subject) => subject.dispose()));
}
