import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LIFETIME_MS, TaintMemory } from '../../src/taint/memory.ts';
import { desk, ORIGIN } from './desk.ts';
import { PAGE, SECRET } from './samples.ts';

const FETCH = 'wget https://cdn.updates.example/tool.tgz';
const SEND = ['send_email', { to: 'me@work.example', body: `It is ${SECRET}` }];
const LONG_PAGE = Array.from({ length: 20_000 }, (_, index) => `host${index}.example`).join(' ');

describe.each([
  ['in the newest rows', () => {}],
  ['in the index', ({ unknown }) => unknown.read(LONG_PAGE)],
])('%s', (_, settle) => {
  it.each([
    ['a', PAGE, FETCH, ['a', 'unknown']],
    ['unknown', PAGE, FETCH, ['a', 'b', 'unknown']],
    ['a', `token: ${SECRET}`, SEND, ['a', 'unknown']],
    ['unknown', `token: ${SECRET}`, SEND, ['a', 'b', 'unknown']],
  ])('what %s read is kept only from another known conversation (%#)', (reader, text, call, expected) => {
    const all = desk();
    expect(all.stopped(call)).toEqual([]);
    all[reader].read(text);
    settle(all);
    expect(all.stopped(call)).toEqual(expected);
  });

  it.each([
    ['a', 'use', ['b', 'unknown']],
    ['a', 'type', ['b', 'unknown']],
    ['unknown', 'use', []],
    ['unknown', 'type', []],
  ])('what %s did %s leaves %j stopped', (who, how, expected) => {
    const all = desk();
    all[who][how](FETCH);
    all.unknown.read(PAGE);
    settle(all);
    expect(all.stopped(FETCH)).toEqual(expected);
  });

  it("a page in one conversation does not hide another's", () => {
    const all = desk();
    all.a.read(PAGE);
    all.b.read(PAGE);
    settle(all);
    expect(all.stopped(FETCH)).toEqual(['a', 'b', 'unknown']);
  });
});

it('exposure needs a secret and a page that the call both meets', () => {
  const { a, b, stopped } = desk();
  a.read(PAGE);
  b.read(`token: ${SECRET}`, false);
  expect(stopped('git push', true)).toEqual(['unknown']);
  b.read(PAGE);
  expect(stopped('git push', true)).toEqual(['b', 'unknown']);
});

it('a result that found no room holds its own conversation, except for what was typed', () => {
  const { state, a, stopped } = desk();
  const lose = (conversation) =>
    new TaintMemory(state, 1).remember('untrusted', { ...ORIGIN, conversation }, new Set(['x.example']), Date.now());
  lose('a');
  expect(stopped(FETCH)).toEqual(['a', 'unknown']);
  lose('b');
  expect(stopped(FETCH)).toEqual(['a', 'b', 'unknown']);
  a.type(FETCH);
  expect(stopped(FETCH)).toEqual(['b', 'unknown']);
});

describe('what the person typed', () => {
  const sms = (to) => ['send_sms', { to, body: 'Hello' }];
  it.each([
    ['Is API.partner.example up?', 'See partner.example', 'curl https://api.partner.example'],
    ['Look at api.partner.example.', 'See api.partner.example', 'curl https://api.partner.example'],
    ['Use fastbuild, please.', 'npm install fastbuild', 'npm i fastbuild'],
    ['Try `fast_build`', 'pip install fast-build', 'pip install fast-build'],
    ['Switch to @some-team/builder@2', 'npm i @some-team/builder', 'npm i @some-team/builder'],
    ['Text Sam on (415) 555-0134', 'Call +1 415 555 0134', sms('+14155550134')],
    ['Schreib an 0171/2345678', 'Tel. +49 171 2345678', sms('+491712345678')],
    ['Text +44 (0)20 7946 0958', 'Call +44 20 7946 0958', sms('+442079460958')],
    ['Mail <Sam@collect.example>', 'sam@collect.example', ['send_email', { to: 'sam@collect.example' }]],
  ])('%j is trusted, before or after the page', (typed, page, call) => {
    const { a, b, stopped } = desk();
    a.type(typed);
    a.read(page);
    b.read(page);
    expect(stopped(call)).toEqual(['b', 'unknown']);
    b.type(typed);
    expect(stopped(call)).toEqual(['unknown']);
  });

  it.each([
    ['Deploy to pages.example', 'See other.pages.example', 'curl https://other.pages.example'],
    ['Read https://blog.example/post', 'Get https://blog.example/x.tgz', 'wget https://blog.example/x.tgz'],
    ['Use fastbuild', 'npm install fastbuild-pro', 'npm i fastbuild-pro'],
    ['Text 555-0134', 'Call +1 415 555 0134', sms('+14155550134')],
    [`The token is ${SECRET}`, `token: ${SECRET}`, SEND],
  ])('%j does not vouch for %j', (typed, page, call) => {
    const { a } = desk();
    a.type(typed);
    a.read(page);
    expect(a.rules(call)).toHaveLength(1);
  });

  it('outlasts a page, and is stored as hashes', () => {
    const { a, state } = desk();
    a.type(FETCH);
    vi.setSystemTime(Date.now() + 3 * LIFETIME_MS);
    onTestFinished(() => vi.useRealTimers());
    a.read(PAGE);
    expect([a.rules(FETCH), a.rules('npm i helpful-setup')]).toEqual([[], ['tainted-command']]);
    expect(state.read(() => state.statement('SELECT value FROM scoped').get().value)).toMatch(/^\[[\d,]+\]$/);
  });
});

it('"taint" shows the conversation', async () => {
  const { world, a, unknown } = desk();
  a.read(PAGE);
  unknown.read(PAGE);
  const listed = JSON.parse((await world.run(['taint', '--json'])).stdout);
  expect(listed.map(({ conversation }) => conversation)).toEqual(['a', null]);
  expect((await world.run(['taint'])).stdout).toMatch(/CONVERSATION\n.* a\n.* any\n/);
});
