import { request } from 'node:http';
import { afterAll, expect } from 'vitest';
import { CHROMIUM, launchChromium } from '../support/chromium.ts';
import { connect } from '../support/wire.ts';
import { World } from '../support/world.ts';

export const FORCE_PUSH = { command: 'git push --force' };
export const ASKS_IN_PAGE = { APPROVAL_MODE: 'web' };

/** Where it is about noon, so that "today" ends in no test. The signs of these names are the other way round. */
const HOURS_WEST = new Date().getUTCHours() - 12;
const ZONE = `Etc/GMT${HOURS_WEST < 0 ? '' : '+'}${HOURS_WEST}`;

/** One for each file of tests, in which each test has a profile of its own. */
const shared = { browser: undefined };
afterAll(async () => (await shared.browser)?.close());

/** Runs `portcullis dashboard`, or finds the one that runs. */
export async function startDashboard(world, flags = [], env = {}) {
  const child = world.start(['dashboard', ...(env.BROWSER ? [] : ['--no-open']), ...flags], {
    env: { TZ: ZONE, ...env },
  });
  const dashboard = { child, output: '' };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      dashboard.output += chunk;
    });
  }
  await expect.poll(() => dashboard.output).toMatch(/#token=\S+\n/);
  const [link, address, port, token] = /(http:\/\/127\.0\.0\.1:(\d+)\/)#token=(\S+)/.exec(dashboard.output);

  /** Not `fetch`, which would not send a Host of our choice. */
  const open = (path, { headers, method, body } = {}) =>
    new Promise((resolve, reject) => {
      const sent = request(new URL(path, address), {
        method,
        headers: { authorization: `Bearer ${token}`, ...headers },
      });
      sent.on('response', resolve).on('error', reject).end(body);
    });
  const send = async (path, options) => {
    const response = await open(path, options);
    const text = Buffer.concat(await response.toArray()).toString();
    const json = response.headers['content-type']?.includes('json') ? JSON.parse(text) : undefined;
    return { status: response.statusCode, headers: response.headers, text, json };
  };
  const get = async (path) => (await send(`/api/${path}`)).json;
  const post = (path, body = {}) => send(`/api/${path}`, { method: 'POST', body: JSON.stringify(body) });
  const listen = async (path, headers) => {
    const response = await open(`/api/${path}`, { headers });
    const stream = { text: '', close: () => response.destroy() };
    response.on('error', () => {});
    response.on('data', (chunk) => {
      stream.text += chunk;
    });
    stream.events = () => [...stream.text.matchAll(/^data: (.*)\n/gm)].map(([, data]) => JSON.parse(data));
    world.atEnd(stream.close);
    return stream;
  };
  return Object.assign(dashboard, { link, address, port, token, send, get, post, listen });
}

/** A page in Chromium. Any script error, policy violation or request to another address fails the test. */
export async function openPage(context, world, { address, link }, options = {}) {
  context.skip(!CHROMIUM, 'the browser tests. They need "chromium" on the PATH');
  shared.browser ??= launchChromium();
  const profile = await (await shared.browser).newContext({
    viewport: { width: 1400, height: 900 },
    timezoneId: ZONE,
    ...options,
  });
  const page = await profile.newPage();
  const faults = [];
  page.setDefaultTimeout(20_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on('request', (sent) => sent.url().startsWith(address) || sent.url() === link || faults.push(sent.url()));
  world.atEnd(async () => {
    await profile.close();
    expect.soft(faults).toEqual([]);
  });
  await page.goto(link);
  return page;
}

/** A new home with its dashboard open in a page. */
export async function desk(context, pageOptions) {
  const world = new World();
  const dashboard = await startDashboard(world);
  const page = await openPage(context, world, dashboard, pageOptions);
  return {
    world,
    dashboard,
    page,
    server: (name, options) => connect(world, { flags: ['--name', name], ...options }),
    go: (view) => page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name: view }).click(),
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
    rows: () => page.locator('.listing .call .what code').allTextContents(),
    part: (name) => page.getByRole('region', { name, exact: true }).textContent(),
    text: () => page.locator('main').textContent(),
  };
}
