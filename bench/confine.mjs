// What confinement with bubblewrap adds to a wrapper's start-up and to a call. docs/figures.md has the method.
//   npm run bench:confine -- [FILES IN THE PROJECT]
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dispose, here, Subject, serial } from './subject.mjs';

const FILES = Number(process.argv[2] ?? 1000);
const FILES_A_FOLDER = 10;
const ROUNDS = 31;
const CALLS_A_ROUND = 100;
const WRAP = [process.execPath, here('../dist/portcullis.js'), 'wrap'];

function fill(project) {
  execFileSync('git', ['init', '--quiet', project]);
  for (const name of ['.env', '.mcp.json']) writeFileSync(join(project, name), '{}');
  for (let index = 0; index < FILES; index++) {
    const folder = join(project, 'src', `part${Math.floor(index / FILES_A_FOLDER)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file${index}.ts`), '');
  }
}

const subjects = [new Subject([...WRAP, '--']), new Subject([...WRAP, '--confine', '--'])];
// They take turns, so that a busy moment of the machine falls on both alike.
const turns = Array.from({ length: ROUNDS }, (_, round) => subjects.map((subject) => [round, subject])).flat();
try {
  for (const { scratch } of subjects) fill(scratch.project);
  for (const [round, subject] of turns) {
    await subject.time(round, 'start-up', () => subject.start());
    await subject.stop();
  }
  for (const subject of subjects) await subject.start();
  for (const [round, subject] of turns) {
    const call = () =>
      subject.request('tools/call', { name: 'read_file', arguments: { path: `lib/part${serial}.ts` } });
    for (let count = 0; count < CALLS_A_ROUND; count++) await subject.time(round, 'call', call);
  }
  const row = (value) => ({ 'start-up': Math.round(value('start-up')), call: Number(value('call').toFixed(3)) });
  const [plain, confined] = subjects;
  console.log(`Median milliseconds, in a project of ${FILES} files.`);
  console.table({
    unconfined: row((column) => plain.median(column)),
    confined: row((column) => confined.median(column)),
    added: row((column) => confined.median(column) - plain.median(column)),
  });
} finally {
  await dispose(subjects);
}
