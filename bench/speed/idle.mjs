// What wrappers cost while nobody calls them. Only Linux tells, in /proc.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { dispose, here, Scratch, SERVER, Subject } from '../subject.mjs';
import { CALLS, send } from './calls.mjs';

const HAS_PROC = existsSync('/proc/self/smaps_rollup');
/** V8 collects garbage and shrinks its heap once after the last work, and can put that off for 100 seconds. */
const SETTLE_MS = 120_000;
const MINUTE_MS = 60_000;
const WRAPPERS = 30;
const CALLS_OF_A_KIND = 20;
const UNMEASURED = [undefined];

const wrap = (path, ...flags) => [process.execPath, path, 'wrap', ...flags, '--'];
const proc = (path) => readFileSync(`/proc/${path}`, 'utf8');
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const threadsOf = (id) => readdirSync(`/proc/${id}/task`).map((thread) => `${id}/task/${thread}`);
const figuresIn = (path, pattern) => [...proc(path).matchAll(pattern)].map(([, figure]) => Number(figure));

/** The wrappers of a build share a home, and one more of them is called all the while. */
export async function measureIdle(builds) {
  const [program, ...words] = SERVER;
  const remote = spawn(program, [...words, '--http'], { stdio: ['ignore', 'pipe', 'inherit'] });
  const url = String(await once(remote.stdout, 'data')).trim();
  const kinds = { plain: [[], SERVER], remote: [[], [url]], confined: [['--confine'], SERVER] };
  const homes = builds.map((path) => {
    const scratch = new Scratch();
    const idle = Object.values(kinds).map(([flags, server]) => new Subject(wrap(path, ...flags), { scratch, server }));
    return { idle, busy: new Subject(wrap(path), { scratch }) };
  });
  const subjects = homes.flatMap(({ idle, busy }) => [...idle, busy]);
  const costs = new Map();
  try {
    const running = [];
    for (const subject of HAS_PROC ? subjects : []) {
      // Confinement needs a sandbox engine. A wrapper that cannot start says why.
      if ((await subject.start().catch(() => false)) === false) continue;
      await makeSomeCalls(subject);
      running.push(subject);
    }
    if (running.length > 0) {
      await sleep(SETTLE_MS);
      const before = running.map(({ pid }) => usageOf(pid));
      for (const end = performance.now() + MINUTE_MS; performance.now() < end; await sleep(500))
        for (const { busy } of homes) await send(busy, CALLS[2]);
      for (const [index, subject] of running.entries()) {
        const spent = usageOf(subject.pid).map((figure, column) => figure - before[index][column]);
        costs.set(subject, spent);
      }
    }
  } finally {
    await dispose(subjects);
    remote.kill();
  }
  return Object.keys(kinds).map((kind, index) => ({
    name: `an idle wrapper, ${kind}; wake-ups a minute`,
    aim: 30,
    values: homes.map(({ idle }) => {
      const [wakeUps, nanoseconds] = costs.get(idle[index]) ?? [];
      return wakeUps === undefined ? UNMEASURED : [wakeUps, `${(nanoseconds / 1e6).toFixed(1)} ms of processor`];
    }),
  }));
}

/** Context switches and processor time, of all threads. */
function usageOf(id) {
  const threads = threadsOf(id);
  return [
    sum(threads.flatMap((thread) => figuresIn(`${thread}/status`, /ctxt_switches:\s*(\d+)/g))),
    sum(threads.flatMap((thread) => figuresIn(`${thread}/schedstat`, /^(\d+)/g))),
  ];
}

/** One kind at a time, since processes that run together share the pages of Node.js itself. */
export async function measureMemory(builds) {
  const commands = [[process.execPath, here('speed/relay.mjs')], ...builds.map((path) => wrap(path))];
  const sizes = [];
  for (const command of HAS_PROC ? commands : []) sizes.push(await megabytesOf(command));
  const [relays, ...ours] = sizes;
  return ['just started', 'after some calls'].map((moment, index) => ({
    name: `${WRAPPERS} idle wrappers, ${moment}; PSS, times bare relays`,
    aim: 1.3,
    values: HAS_PROC
      ? ours.map((own) => [own[index] / relays[index], `${own[index].toFixed(0)} MB to ${relays[index].toFixed(0)}`])
      : builds.map(() => UNMEASURED),
  }));
}

async function megabytesOf(command) {
  const scratch = new Scratch();
  const subjects = Array.from({ length: WRAPPERS }, () => new Subject(command, { scratch }));
  const afterwards = async (work, waitMs) => {
    for (const subject of subjects) await work(subject);
    await sleep(waitMs);
    const ids = subjects.flatMap(({ pid }) => [pid, ...helpersOf(pid)]);
    return sum(ids.flatMap((id) => figuresIn(`${id}/smaps_rollup`, /^Pss:\s*(\d+)/gm))) / 1024;
  };
  try {
    return [await afterwards((subject) => subject.start(), SETTLE_MS / 4), await afterwards(makeSomeCalls, SETTLE_MS)];
  } finally {
    await dispose(subjects);
  }
}

/** Each child but the server. */
function helpersOf(id) {
  const children = threadsOf(id).flatMap((thread) => figuresIn(`${thread}/children`, /(\d+)/g));
  return children.filter((child) => !proc(`${child}/cmdline`).includes(SERVER[1]));
}

/** Reads, commands and fetches. */
async function makeSomeCalls(subject) {
  for (let count = 0; count < CALLS_OF_A_KIND; count++) {
    for (const call of CALLS.slice(0, 3)) if (!(await send(subject, call))) throw new Error(`${call[0]} was refused`);
  }
}
