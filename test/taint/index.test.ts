import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { keyOf } from '../../src/taint/hashes.ts';
import { LIFETIME_MS, TaintMemory } from '../../src/taint/memory.ts';
import { hashed, packed } from '../../src/taint/rows.ts';
import { World } from '../support/world.ts';
import { ORIGIN, stateOf } from './desk.ts';

const hosts = (name, length) => Array.from({ length }, (_, index) => `${name}${index}.example`);
const count = (state, table) => state.read(() => state.statement(`SELECT count(*) AS n FROM ${table}`).get().n);

/** The statements of version 0.1.0, which knows neither conversations nor the index. */
function earlierWrapper(state) {
  const run = (sql, ...values) => state.transaction(() => state.statement(sql).run(...values));
  return {
    remember(kind, values) {
      const { key } = state.read(() => state.statement('SELECT key FROM taint_key').get());
      run(
        `INSERT INTO taint (kind, server, tool, location, call_id, seen_at, fragments, running, hashes)
          VALUES (?1, '', '', '', '', ?2, ?3, ?3 + 25 + coalesce((SELECT running FROM taint ORDER BY id DESC), 0), ?4)`,
        kind,
        Date.now(),
        values.size,
        packed(kind, hashed({ kind, conversation: null }, keyOf(key), values)).hashes,
      );
      const expire = 'DELETE FROM taint WHERE id < (SELECT id FROM taint WHERE seen_at > ? ORDER BY id LIMIT 1)';
      run(expire, Date.now() - LIFETIME_MS);
    },
    clear() {
      run('DELETE FROM taint');
      run('UPDATE taint_key SET key = hex(randomblob(16))');
    },
  };
}

it('answers as a plain list would, whoever writes, clears or lets time pass', () => {
  const world = new World();
  const [mine, theirs] = [stateOf(world), stateOf(world)];
  const [running, other, earlier] = [
    new TaintMemory(mine, 50_000),
    new TaintMemory(theirs, 50_000),
    earlierWrapper(theirs),
  ];
  onTestFinished(() => vi.useRealTimers());
  const [names, conversations] = [hosts('name', 5), ['a', 'b', undefined]];
  const write = fc.record({
    writer: fc.constantFrom(running, other, earlier),
    kind: fc.constantFrom('untrusted', 'untrusted', 'secret', 'used'),
    conversation: fc.constantFrom(...conversations),
    named: fc.subarray(names, { maxLength: 2 }),
    padding: fc.constantFrom(0, 0, 600, 2000),
  });
  const step = fc.oneof({ arbitrary: write, weight: 6 }, fc.constantFrom(1, 20, 35, 'clear'));
  let folds = 0;
  const property = fc.property(fc.array(step, { minLength: 10, maxLength: 20 }), (steps) => {
    other.clear();
    let list = [];
    for (const one of steps) {
      if (one === 'clear') {
        earlier.clear();
        list = [];
      } else if (typeof one === 'number') vi.setSystemTime(Date.now() + one * 60_000);
      else {
        const { writer, kind, conversation, named, padding } = one;
        const values = new Set([...named, ...hosts('padding', padding)]);
        if (writer === earlier) earlier.remember(kind, values);
        else expect(writer.remember(kind, { ...ORIGIN, conversation }, values, Date.now())).toBe(true);
        list.push({ kind, named, conversation: writer === earlier ? undefined : conversation, seenAt: Date.now() });
      }
      for (const asker of conversations) {
        const met = list.filter(
          ({ kind, conversation, seenAt }) =>
            Date.now() - seenAt < LIFETIME_MS &&
            (!conversation || conversation === asker || (!asker && kind !== 'used')),
        );
        const first = (kinds, name) =>
          kinds.find((kind) => met.some((row) => row.kind === kind && row.named.includes(name)));
        const expected = [
          ...names.map((name) => [first(['used', 'untrusted'], name), first(['secret'], name)]),
          ['untrusted', 'secret'].map((kind) => met.some((row) => row.kind === kind)),
        ];
        for (const memory of [running, new TaintMemory(mine)]) {
          const found = memory.consult(asker, Date.now(), (view) => [
            ...names.map((name) => [view.sourceOf(name)?.kind, view.secretIn(`(${name})`)?.source.kind]),
            ['untrusted', 'secret'].map((kind) => view.has(kind)),
          ]);
          expect(found).toEqual(expected);
        }
      }
      folds += count(mine, 'taint_folds');
    }
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
  expect(folds).toBeGreaterThan(50);
});

it('gives a new process a small part of the store to read, also of what an earlier wrapper wrote', () => {
  const state = stateOf(new World());
  const earlier = earlierWrapper(state);
  earlier.remember('secret', new Set(Array.from({ length: 20_000 }, (_, index) => `${index * 7919}-password`)));
  for (let page = 0; page < 500; page++) earlier.remember('untrusted', new Set(hosts(`page${page}-`, 400)));
  const check = () =>
    new TaintMemory(state).consult('a', Date.now(), (view) => [
      view.sourceOf('page7-7.example')?.kind,
      view.secretIn('curl -u me:79190000-password')?.source.kind,
    ]);
  check();
  let bytes = 0;
  const statement = state.statement.bind(state);
  state.statement = (sql) => {
    const counted = (rows) => {
      for (const value of [rows ?? []].flat().flatMap(Object.values)) bytes += value?.length ?? 8;
      return rows;
    };
    const methods = ['get', 'all', 'run'].map((name) => [
      name,
      (...values) => counted(statement(sql)[name](...values)),
    ]);
    return Object.fromEntries(methods);
  };
  expect(check()).toEqual(['untrusted', 'secret']);
  // The rows hold 1.9 MB.
  expect(bytes).toBeLessThan(40_000);
});

it.each(['expired', 'cleared'])('drops the index of rows that an earlier wrapper %s', (how) => {
  const state = stateOf(new World());
  const [memory, earlier] = [new TaintMemory(state), earlierWrapper(state)];
  memory.remember('untrusted', ORIGIN, new Set(hosts('old', 20_000)), Date.now());
  expect(count(state, 'taint_buckets')).toBeGreaterThan(0);
  onTestFinished(() => vi.useRealTimers());
  if (how === 'cleared') earlier.clear();
  else vi.setSystemTime(Date.now() + LIFETIME_MS);
  earlier.remember('untrusted', new Set(['new.example']));
  memory.remember('untrusted', ORIGIN, new Set(['newer.example']), Date.now());
  expect(count(state, 'taint_buckets')).toBe(0);
});
