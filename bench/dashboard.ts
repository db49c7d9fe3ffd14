// Times the built dashboard on a large log: every list and filter route, then the page in Chromium if there is one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CHROMIUM, launchChromium } from '../test/support/chromium.ts';
import { writeHistory } from './dashboard-history.ts';

const RECORDS = Number(process.argv[2] ?? 1_000_000);
const [ROUNDS, LIMIT_MS] = [7, 200];
/** The search filters are made in the background. */
const FILTERS_MS = RECORDS / 50;

const home = mkdtempSync(join(tmpdir(), 'portcullis-bench-'));
const log = join(home, 'audit.db');
console.log(`${writeHistory(log, RECORDS, 80)} records, ${Math.round(statSync(log).size / 1e6)} MB`);
const children = [];
try {
  // A dashboard of its own, so that nothing has been read for it.
  if (CHROMIUM) await timeFirstView();
  const [link, address, token] = await start();
  const child = children.at(-1);
  const get = async (path) => {
    const response = await fetch(`${address}api/${path}`, { headers: { authorization: `Bearer ${token}` } });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  };
  console.log(`first answer, today's conversations: ${await timed(() => get('conversations?range=today'))} ms`);
  console.log(`the whole log: ${await timed(() => get('runs'))} ms more`);
  await sleep(FILTERS_MS);
  await timeRoutes(get);
  if (process.platform === 'linux') console.log(/VmRSS.*/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[0]);
  if (CHROMIUM) await timePage(link);
  else console.log('There is no Chromium, so the page was not timed.');
} finally {
  await stop();
  rmSync(home, { recursive: true });
}

async function start() {
  const words = ['dist/portcullis.js', 'dashboard', '--no-open', '--home', home];
  children.push(spawn(process.execPath, words, { stdio: ['ignore', 'pipe', 'inherit'] }));
  return /(http:\S+)#token=(\S+)/.exec(await once(children.at(-1).stdout, 'data'));
}

function stop() {
  return Promise.all(children.splice(0).map((child) => child.kill() && once(child, 'exit')));
}

async function timeFirstView() {
  const browser = await launchChromium();
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const [link] = await start();
    times.push(
      await timed(() =>
        page.goto(link).then(() => page.waitForFunction(() => document.querySelector('.conversation'))),
      ),
    );
    await Promise.all([page.close(), stop()]);
  }
  await browser.close();
  times.sort((one, other) => one - other);
  console.log(
    `first view in Chromium, from a new dashboard's link: median ${times[ROUNDS >> 1]} ms, slowest ${times.at(-1)} ms`,
  );
}

async function timeRoutes(get) {
  const { runId } = (await get('runs')).findLast((run) => run.runId.endsWith('FILE'));
  const [oldest] = (await get('calls?before=10')).calls;
  const filters = [
    ...['', 'before=500', 'decision=blocked', 'decision=flagged,redacted', 'server=github', 'tool=query'],
    ...['rule=git-destructive', `run=${runId}`, 'server=github&decision=blocked', 'text=invoice', 'text=--force'],
    ...['text=invoice&decision=blocked', `text=${oldest.callId}`, 'text=no-such-text', 'text=zq'],
  ];
  const paths = [
    ...['runs', 'config', `runs/${runId}/events`, `runs/${runId}/summary`, 'names', 'counts', 'approvals', 'pins'],
    ...[
      'conversations?range=today&limit=20',
      'conversations?limit=20',
      'counts?text=invoice',
      'calls?text=npm+invoice',
    ],
    ...['overview?range=24h', 'overview?range=90d', `calls/${oldest.callId}`],
    ...filters.map((filter) => `calls?${filter}`),
  ];
  console.log('median  first  route');
  for (const path of paths) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) times.push(await timed(() => get(path)));
    const [first] = times;
    times.sort((one, other) => one - other);
    console.log(`${String(times[ROUNDS >> 1]).padStart(6)} ${String(first).padStart(6)}  ${path}`);
    if (times[ROUNDS >> 1] > LIMIT_MS) process.exitCode = 1;
  }
}

/** Scrolls the timeline while calls keep coming. */
async function timePage(link) {
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(link).then(() => page.waitForSelector('.conversation'));
  console.log(
    `page, to its timeline: ${await timed(() => page.keyboard.press('2').then(() => page.waitForSelector('.listing .call')))} ms`,
  );
  const traffic = setInterval(() => writeHistory(log, 20, 1), 250);
  const frames = await page.evaluate(async () => {
    const gaps = [];
    for (let last = performance.now(); gaps.length < 300; ) {
      scrollBy(0, 8);
      const now = await new Promise(requestAnimationFrame);
      gaps.push(Math.round(now - last));
      last = now;
    }
    return gaps.sort((one, other) => one - other);
  });
  clearInterval(traffic);
  console.log(`frames while calls arrive: median ${frames[150]} ms, 99th percentile ${frames[296]} ms`);
  await browser.close();
}

async function timed(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}
