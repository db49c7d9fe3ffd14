import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { writeHistory } from '../../bench/dashboard-history.ts';
import { chainEnds, HASHED_COLUMNS, hashOf, openAudit } from '../../src/audit/schema.ts';
import { Activity } from '../../src/dashboard/activity.ts';
import { adviceOn } from '../../src/dashboard/advice.ts';
import { summaryOf } from '../../src/dashboard/call-summary.ts';
import { LogIndex } from '../../src/dashboard/log-index.ts';
import { logRoutes } from '../../src/dashboard/log-routes.ts';
import { MARKS, OUTCOMES, totalOf } from '../../src/dashboard/outcome.ts';
import { RULES } from '../../src/shared/rules.ts';
import { openState } from '../../src/store/state.ts';
import { World } from '../support/world.ts';

const HOUR_MS = 3_600_000;
const NO_PROCESS = 2 ** 30;
const step = (phase) => (decision, details, columns) => ({ phase, decision, details, ...columns });
const [request, later, webhook, response] = ['request', 'decision', 'webhook_result', 'response'].map(step);
const answer = (granted, more) => ({ approval: { granted, approver: 'dashboard', ...more } });
const IN_CLIENT = { approval: { approver: 'client' } };
const HELD = request('held', { pid: NO_PROCESS });

/** Each way in which a call can go, and its outcome. */
const STORIES = [
  ['allowed', request('allowed')],
  ['allowed', request('allowed', {}, { method: 'resources/subscribe', tool: 'resources/read' }), response('allowed')],
  ['allowed', HELD, webhook('allowed'), later('allowed'), response('allowed')],
  ['error', request('allowed'), response('error')],
  ['flagged', request('flagged'), response('error')],
  ['flagged', request('flagged', {}, { mode: 'observe', action: 'audit' })],
  ['redacted', request('flagged'), response('allowed'), response('redacted')],
  ['observed', request('flagged', {}, { mode: 'observe', action: 'deny' }), response('allowed')],
  ['approved', HELD, later('allowed', answer(true)), response('allowed')],
  ['approved', HELD, later('flagged', answer(true)), response('error')],
  ['prompted', HELD, later('held', IN_CLIENT), later('allowed', IN_CLIENT), response('allowed')],
  ['held', HELD, later('held', IN_CLIENT)],
  ['abandoned', HELD],
  ['abandoned', HELD, webhook('allowed')],
  ['abandoned', HELD, later('allowed', answer(true, { late: true }))],
  ['blocked', request('blocked')],
  ['blocked', request('blocked', {}, { method: '', tool: '(unreadable)' })],
  ['blocked', request('allowed'), response('blocked')],
  ['blocked', HELD, later('blocked', answer(false))],
  ['blocked', HELD, later('blocked', IN_CLIENT), later('allowed', answer(true, { late: true }))],
  ['blocked', HELD, later('allowed', answer(true)), response('blocked')],
  ['noted', request('allowed', answer(true), { method: 'undo', tool: 'undo' })],
  ['noted', request('flagged', {}, { method: 'tools/list' })],
  ['noted', request('blocked', answer(false), { method: 'pins/reject' })],
];

function append(log, records) {
  const insert = `INSERT INTO records (${HASHED_COLUMNS}, hash) VALUES (${'?, '.repeat(HASHED_COLUMNS.length)}?)`;
  log.transaction(() => {
    let { last_seq: seq, last_hash: hash } = chainEnds(log);
    for (const record of records) {
      const row = { method: 'tools/call', tool: 'run', mode: 'protect', duration_us: 0, ...record, seq: ++seq };
      const values = HASHED_COLUMNS.map((column) => row[column] ?? '');
      hash = hashOf(hash, values);
      log.statement(insert).run(...values, hash);
    }
    log.statement('UPDATE chain SET last_seq = ?, last_hash = ?').run(seq, hash);
  });
}

function open(world, name) {
  const [log, state] = [openAudit(join(world.ours, name)), openState(world.ours)];
  world.atEnd(() => [log, state].map((store) => store.close()));
  const index = new LogIndex(log);
  const routes = logRoutes(new Activity(index, state, world.ours));
  const get = async (path) => (await routes.request(`/${path}`)).json();
  return { log, index, get };
}

describe('the counts', () => {
  it('add up, and each is the length of the list that it opens, however the records were read', async () => {
    const world = new World();
    const aCall = fc.record({
      story: fc.constantFrom(...STORIES),
      age: fc.constantFrom(0, 2, 30, 200),
      conversation: fc.constantFrom('a', 'b', undefined),
      server: fc.constantFrom('builtin', 'files'),
      rule: fc.constantFrom('one', 'two'),
      pause: fc.nat(30),
    });
    let logs = 0;
    const agree = async (calls, readAt, range) => {
      const { log, get } = open(world, `${logs++}.db`);
      const records = calls
        .flatMap(({ story: [, ...steps], age, conversation, server, rule, pause }, place) =>
          steps.map((record, turn) => ({
            ...{ ...record, server, run_id: server, call_id: `call-${place}`, order: place + turn * pause },
            timestamp: new Date(Date.now() - age * HOUR_MS).toISOString(),
            rule_ids: JSON.stringify([rule]),
            details: JSON.stringify({ ...record.details, conversation }),
          })),
        )
        .sort((one, other) => one.order - other.order);
      // Those before this place are read backwards, and the others as they come.
      append(log, records.slice(0, readAt));
      await get('counts');
      append(log, records.slice(readAt));

      const listed = async (filter) => (await get(`calls?range=${range}&${new URLSearchParams(filter)}`)).calls;
      const opensItsList = async (counts, filter, names = [...OUTCOMES, ...MARKS]) => {
        expect(await listed(filter)).toHaveLength(totalOf(counts));
        for (const name of names.filter((one) => counts[one] > 0)) {
          const kind = MARKS.includes(name) ? 'mark' : 'decision';
          expect(await listed({ ...filter, [kind]: name }), name).toHaveLength(counts[name]);
        }
      };
      const hours = { '1h': 1, '24h': 24, '7d': 168 }[range];
      const expected = calls.flatMap(({ story: [outcome], age }, place) =>
        age < hours ? [[`call-${place}`, outcome]] : [],
      );
      const all = await listed({ decision: [...OUTCOMES, 'noted'] });
      expect(all.map(({ callId, outcome }) => [callId, outcome])).toEqual(expected.reverse());

      const [overview, page, tally] = await Promise.all(
        ['overview', 'conversations', 'counts'].map((route) => get(`${route}?range=${range}`)),
      );
      for (const outcome of OUTCOMES) {
        const sum = (parts) => parts.reduce((total, { counts }) => total + counts[outcome], 0);
        const sums = [overview.buckets, overview.servers, page.conversations, [tally]].map(sum);
        const count = expected.filter(([, own]) => own === outcome).length;
        expect([...sums, overview.totals[outcome], page.totals[outcome]]).toEqual(Array(6).fill(count));
      }
      await opensItsList(tally.counts, {}, [...OUTCOMES, ...MARKS, 'noted']);
      for (const { name, counts } of overview.servers) await opensItsList(counts, { server: name }, []);
      for (const { name, counts } of overview.rules) await opensItsList(counts, { rule: name }, []);
      for (const { key, counts } of page.conversations) await opensItsList(counts, { conversation: key });
    };
    const calls = fc.array(aCall, { maxLength: 40, size: 'max' });
    await fc.assert(fc.asyncProperty(calls, fc.nat(80), fc.constantFrom('1h', '24h', '7d'), agree), {
      seed: 16,
      numRuns: 15,
    });
  });

  it('of one day are given before older records are read, and stay the same afterwards', async () => {
    const world = new World();
    writeHistory(join(world.ours, 'audit.db'), 6000, 12);
    const { index, get } = open(world, 'audit.db');
    const first = await get('conversations?range=24h');
    expect(index.isWhole).toBe(false);
    expect(first.conversations.length).toBeGreaterThan(5);
    await index.readAll();
    expect((await get('conversations?range=24h')).conversations.slice(0, 5).map(({ counts }) => counts)).toEqual(
      first.conversations.slice(0, 5).map(({ counts }) => counts),
    );

    const { key, counts } = first.conversations.toSorted((a, b) => totalOf(b.counts) - totalOf(a.counts))[0];
    const seqs = [];
    for (let after = 0; after !== undefined; ) {
      const { calls, next } = await get(`calls?range=24h&conversation=${key}&after=${after}&limit=7`);
      seqs.push(...calls.map(({ seq }) => seq));
      after = next;
    }
    expect(seqs).toEqual([...new Set(seqs)].sort((a, b) => a - b));
    expect(seqs).toHaveLength(totalOf(counts));
  });

  it('count from midnight for today', async () => {
    const { log, get } = open(new World(), 'audit.db');
    const midnight = new Date().setHours(0, 0, 0, 0);
    const at = (time) => ({ ...request('allowed', '{}'), call_id: `${time}`, timestamp: new Date(time).toISOString() });
    append(log, [at(midnight - 1), at(midnight)]);
    expect((await get('calls?range=today')).calls).toMatchObject([{ callId: `${midnight}` }]);
    expect((await get('overview?range=today')).buckets[0]).toMatchObject({ start: midnight, counts: { allowed: 1 } });
  });
});

it.each([
  ['files', 'write_file', { content: 'x'.repeat(900), path: '/work/app/src/a.ts' }, 'src/a.ts'],
  ['files', 'push_files', { message: 'Tidy', files: [{ content: 'x', path: '/work/apple.md' }] }, '/work/apple.md'],
  ['shell', 'run_command', { cwd: '/work', args: ['push', '-f'], command: 'git' }, 'git push -f'],
  ['db', 'query', { database: 'shop', sql: 'SELECT 1' }, 'SELECT 1'],
  ['builtin', 'Bash', { description: 'List them', command: 'ls' }, 'ls'],
  ['builtin', 'Edit', { old_string: 'a', new_string: 'b', file_path: '/work/app/b.ts' }, 'b.ts'],
  ['builtin', 'WebFetch', { prompt: 'Sum up', url: 'https://site.example' }, 'https://site.example'],
  ['builtin', 'apply_patch', { command: '*** Begin Patch\n*** Update File: c.ts\n+x\n*** End Patch' }, 'c.ts'],
  ['issues', 'get_issue', { number: 7 }, '{"number":7}'],
])("a row of %s's %s leads with what it runs or touches", (server, tool, given, summary) => {
  expect(summaryOf({ server, tool, arguments: given }, '/work/app').summary).toBe(summary);
});

it.each([
  [['git-destructive', 'outside-roots'], RULES['git-destructive'].advice, true],
  [['sensitive-path', 'self-protection'], RULES['self-protection'].advice, false],
  [['tool-added'], 'pins accept', false],
  [['state-unavailable'], 'doctor', false],
  [['cancelled'], 'try again', false],
  [['no-fridays'], 'your policy', true],
])('a call that %s stopped gets the advice for that', (ruleIds, text, canExcept) => {
  const records = [
    { ...request('held'), ruleIds: ['publish'] },
    { ...later('blocked'), ruleIds },
  ];
  expect(adviceOn(records, 'blocked')).toEqual({ text: expect.stringContaining(text), canExcept });
});
