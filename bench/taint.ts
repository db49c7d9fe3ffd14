// What it costs to remember an untrusted result, and to check a call against all that is remembered.
//   npx rolldown bench/taint.ts --platform node --external @photostructure/sqlite --file node_modules/.cache/taint.mjs
//   node node_modules/.cache/taint.mjs
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readFacts } from '../src/facts/facts.ts';
import { findSurroundings } from '../src/facts/surroundings.ts';
import { describeTool } from '../src/facts/tool.ts';
import { Redactor } from '../src/secrets/redactor.ts';
import { openState } from '../src/store/state.ts';
import { fragmentsOf } from '../src/taint/fragments.ts';
import { guessLabels } from '../src/taint/labels.ts';
import { secretsIn } from '../src/taint/secrets.ts';
import { Taint } from '../src/taint/taint.ts';

const MEGABYTE = 1_000_000;
const PAGE_LENGTH = 20_000;
const ORIGIN = { server: 'web', tool: 'fetch', location: 'https://blog.example/post', callId: '' };
const SECRET = ['ghp', 'Zq81LmVx04TbNc7RkWd2YsHf95JuPa3EgOi6'].join('_');
const COMMANDS = [
  'npm test',
  'git push origin fix/login-redirect',
  'curl -O https://api.partner.example/v1/report.json',
];
const HOSTILE = ['a', 'a.', 'a@', 'a/', '://', '%41', '\\', 'install ', 'ab ', '1 ', '+1 ', '[::', 'git@', 'a.io/b '];

const home = mkdtempSync(join(tmpdir(), 'portcullis-bench-'));
const surroundings = findSurroundings({ workingDirectory: home, serverFolders: [], allowlist: [], clientRoots: [] });
const redactor = new Redactor();

if (process.argv[2]) {
  // As a hook does it: the first check of a new process, with the database open and the facts read.
  const check = checkOf(wrapperOn(process.argv[2]), 'run_command', { command: process.argv[3] });
  // Processor time, since a few milliseconds are less than one wait for a busy processor.
  const before = process.cpuUsage();
  check();
  const { user, system } = process.cpuUsage(before);
  rmSync(home, { recursive: true });
  console.log((user + system) / 1000);
  process.exit();
}

const readmes = readdirSync('node_modules', { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile() && /^readme\.md$/i.test(entry.name))
  .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
const pages = readmes.filter((text) => text.length >= PAGE_LENGTH).map((text) => text.slice(0, PAGE_LENGTH));

const [writer] = twoWrappers();
const rounds = Array.from({ length: 30 }, () => pages).flat();
console.log(`The first 20 KB of ${pages.length} real READMEs`);
const start = performance.now();
report('remembering one', 1000 * median(rounds, (page) => remember(writer, page)), 'µs');
report('  on average, with the upkeep of the index', (1000 * (performance.now() - start)) / rounds.length, 'µs');
report('  of which the search for secrets', 1000 * median(rounds, (page) => secretsIn([page], true, redactor)), 'µs');
report('  of which cutting it into fragments', 1000 * median(rounds, (page) => fragmentsOf([page])), 'µs');

console.log('Remembering one large result');
for (const size of [0.1, 1, 10]) {
  const links = Array.from(
    { length: size * 25_000 },
    (_, index) => `See https://host${index}.example/a/page-${index}. `,
  );
  for (const [name, piece] of Object.entries({ READMEs: readmes.join('\n'), 'distinct links': links.join('') })) {
    const text = filled(piece, size);
    const time = median([twoWrappers(), twoWrappers(), twoWrappers()], ([taint]) => remember(taint, text));
    report(`${name}, ${size} MB`, time / size, 'ms/MB');
  }
}

for (const [results, links, secrets] of [
  [10, 50, 10],
  [100_000, 4, 10],
  [10_000, 175, 10],
  [10, 50, 20_000],
  [10, 50, 200_000],
] as const) {
  console.log(`After ${results} results of ${links} links, and ${secrets} secrets`);
  const [web, shell, folder] = twoWrappers();
  for (let left = secrets; left > 0; left -= 1000) {
    const tokens = Array.from({ length: Math.min(left, 1000) }, (_, index) => randomBytes(12 + (index % 30)));
    remember(web, tokens.map((bytes) => `password: "x1${bytes.toString('base64url')}"`).join('\n'));
  }
  const times = Array.from({ length: results }, (_, index) => {
    const page = Array.from({ length: links }, (_, link) => `See https://h${link}.r${index}.example/a/page.`).join(' ');
    return median([page], () => remember(web, page));
  });
  const mean = times.reduce((sum, time) => sum + time) / results;
  report(
    'remembering one, on average',
    1000 * mean,
    `µs, at most ${times.reduce((a, b) => Math.max(a, b)).toFixed(0)} ms`,
  );
  for (const command of COMMANDS) {
    const runs = Array.from({ length: 11 }, () => execFileSync(process.execPath, [process.argv[1], folder, command]));
    report(`a new process: ${command.slice(0, 20)}`, runs.map(Number).sort((one, other) => one - other)[5], 'ms');
  }
  const checks = Array.from({ length: 3000 }, (_, index) =>
    checkOf(shell, 'run_command', { command: `curl -O https://h1.r${index % (2 * results)}.example/a` }),
  );
  report('a running wrapper: curl', 1000 * median(checks, (check) => check()), 'µs');
  const write = checkOf(shell, 'write_file', { path: 'build.js', content: filled(readmes.join('\n'), 1) });
  report('writing a script', median([write, write, write], write), 'ms/MB');
}

console.log('Hostile text, remembered and then sent');
for (const piece of HOSTILE) {
  const [web, mail] = twoWrappers();
  remember(web, `token: ${SECRET}`);
  const [small, large] = [0.25, 1].map((size) => {
    const body = filled(piece, size);
    const send = checkOf(mail, 'send_email', { to: 'me@work.example', body });
    return median([body], () => [remember(web, body), send()]) / size;
  });
  report(JSON.stringify(piece), large as number, `ms/MB at 1 MB, ${small?.toFixed(1)} at 0.25 MB`);
}
rmSync(home, { recursive: true });

/** They share a new store, each through its own connection. */
function twoWrappers(): [Taint, Taint, string] {
  const folder = mkdtempSync(join(home, 'state-'));
  return [wrapperOn(folder), wrapperOn(folder), folder];
}

function wrapperOn(folder: string): Taint {
  const state = openState(folder);
  state.read(() => {});
  return new Taint(state);
}

function remember(taint: Taint, text: string): void {
  const fitted = taint.noteResult(ORIGIN, { content: [{ type: 'text', text }] }, true, redactor);
  if (!fitted) throw new Error('the store is full, so this would time a refusal');
}

function checkOf(taint: Taint, name: string, values: object): () => unknown {
  const facts = readFacts(describeTool(name, undefined, values, {}), values, surroundings);
  const subject = { server: 'tools', arguments: values, facts, surroundings, now: Date.now() };
  return () => taint.findingsFor(subject, guessLabels('tools', name, facts), false);
}

function filled(piece: string, megabytes: number): string {
  return piece.repeat(Math.ceil((megabytes * MEGABYTE) / piece.length)).slice(0, megabytes * MEGABYTE);
}

/** Milliseconds for one input. */
function median<Input>(inputs: readonly Input[], run: (input: Input) => unknown): number {
  const times = inputs.map((input) => {
    const start = performance.now();
    run(input);
    return performance.now() - start;
  });
  return times.sort((one, other) => one - other)[times.length >> 1] as number;
}

function report(name: string, value: number, unit: string): void {
  console.log(`  ${name.padEnd(42)}${value.toFixed(1).padStart(8)} ${unit}`);
}
