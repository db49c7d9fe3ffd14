// What a wrapper adds to a call and to a start, beside what mcp-seatbelt adds.
import { dispose, Subject, serial } from '../subject.mjs';

const ROUNDS = 12;
/** Name, aim, calls in a round, tool and arguments. No two are the same, so that no cache can stand in for the work. */
export const CALLS = [
  ['a small read', 1.25, 200, 'read_file', () => ({ path: `lib/part${serial}.ts` })],
  ['a command', 1.5, 200, 'run_command', () => ({ command: `git diff HEAD~${serial} --stat | head -20 && ls lib` })],
  ['a 20 KB fetch', 1.5, 40, 'fetch', () => ({ url: `https://manual.example/chapter-${serial}` })],
  ['a 1 MB result', 0.33, 3, 'read_large_file', () => ({ path: `lib/all${serial}.ts` })],
  ['a build', undefined, 20, 'run_command', () => ({ command: `npm run build -- --max-warnings ${serial}` })],
];
const START = 'a start';

export const send = (subject, [, , , name, argumentsOf]) =>
  subject.request('tools/call', { name, arguments: argumentsOf() });

export async function measureCalls(builds, seatbelt) {
  const direct = new Subject([]);
  const peer = seatbelt && new Subject(seatbelt);
  const ours = builds.map((path) => new Subject([process.execPath, path, 'wrap', '--']));
  const subjects = [direct, peer ?? [], ours].flat();
  // All take their turn in each round, so that a busy moment of the machine falls on all alike. The order turns round,
  // since each pays for what the one before it has left to do.
  const turns = Array.from({ length: ROUNDS }, (_, round) =>
    (round % 2 ? subjects.toReversed() : subjects).map((subject) => [round, subject]),
  ).flat();
  try {
    for (const [round, subject] of [...turns, ...turns.slice(subjects.length)]) {
      await subject.stop();
      await subject.time(round, START, () => subject.start());
    }
    for (const [round, subject] of turns) {
      for (const call of CALLS) {
        const [name, , calls] = call;
        for (let count = 0; count < calls; count++) await subject.time(round, name, () => send(subject, call));
      }
    }
  } finally {
    await dispose(subjects);
  }
  return [...CALLS, [START]].map(([name, aim]) => ({
    name: `a wrapper on ${name}; times mcp-seatbelt`,
    aim,
    values: ours.map((subject) => {
      const [own, theirs] = [subject, peer].map((proxy) => proxy && proxy.median(name) - direct.median(name));
      if (!peer) return [Number.isNaN(own) ? own : undefined, `adds ${own.toPrecision(3)} ms`];
      return [own / theirs, `adds ${own.toPrecision(3)} ms to ${theirs.toPrecision(3)}`];
    }),
  }));
}
