import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { AuditLog } from '../../src/audit/audit-log.ts';
import { newCallId } from '../../src/audit/ids.ts';
import { pruneLog } from '../../src/audit/prune.ts';
import { openAudit } from '../../src/audit/schema.ts';
import { verifyLog } from '../../src/audit/verify.ts';
import { Redactor } from '../../src/secrets/redactor.ts';
import { startDashboard } from '../dashboard/support.ts';
import { connect } from '../support/wire.ts';
import { World } from '../support/world.ts';

const DAY_MS = 86_400_000;
const NINETY_DAYS = { maxAgeMs: 90 * DAY_MS, maxBytes: 1e9 };
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const onDay = (day) => ({
  env: { CLOCK_DAYS: String(day), NODE_OPTIONS: `--require "${join(import.meta.dirname, 'shifted-clock.cjs')}"` },
});

/** A real log, whose days pass at once. Day 0 is today. */
function diary() {
  const world = new World();
  world.policy('mode: protect');
  const store = openAudit(join(world.ours, 'audit.db'));
  world.atEnd(() => store.close());
  const run = { runId: 'run', server: 'files', agent: 'a', session: 's' };
  const log = new AuditLog({ store, run, redactor: new Redactor(), mirrorDirectory: undefined });
  const today = vi.getRealSystemTime();
  const call = { phase: 'request', method: 'tools/call', tool: 'ponder', profile: 'default', mode: 'protect' };
  const entry = { ...call, decision: 'allowed', action: 'allow', ruleIds: [], durationMs: 0 };
  const write = (day, count = 1) => {
    vi.setSystemTime(today + day * DAY_MS);
    log.append(range(1, count).map(() => ({ ...entry, callId: newCallId(), arguments: { day } })));
  };
  const select = (query) => store.read(() => store.statement(query).all());
  return {
    ...{ world, store, write },
    async live(days, calls = 1) {
      for (const day of days) {
        write(day, calls);
        await pruneLog(store, NINETY_DAYS);
      }
      expect(verifyLog(store).intact).toBe(true);
    },
    days: () => select("SELECT arguments ->> 'day' AS day FROM records WHERE phase = 'request'").map(({ day }) => day),
    prunings: () =>
      select("SELECT result FROM records WHERE phase = 'pruning'").map(({ result }) => JSON.parse(result)),
  };
}

afterEach(() => vi.useRealTimers());

describe('the clock', () => {
  test('a year ahead takes nothing from a wrapper or from log prune, unless the age is named', async () => {
    const { world, write, days } = diary();
    for (const day of range(-30, 0)) write(day);
    vi.useRealTimers();
    await (await connect(world, onDay(365))).client.call('read_file');
    const tables = world.database().prepare("SELECT 1 FROM sqlite_schema WHERE name = 'clock_readings'");
    await expect.poll(() => tables.get(), { message: "the wrapper's upkeep" }).toBeDefined();
    await sleep(100);
    expect((await world.run(['log', 'prune', '--yes'], onDay(366))).stdout).toMatch(/nothing to prune.*--max-age/s);
    expect(days()).toHaveLength(32);
    expect((await world.run(['log', 'prune', '--yes', '--max-age', '90d'], onDay(366))).stdout).toContain('Removed 31');
  });

  test('that is ahead for days takes nothing, and its records go in their turn', async () => {
    const { live, days } = diary();
    await live([...range(0, 30), 395, 395.1, 396, 397, 800, 801]);
    expect(days()).toHaveLength(37);
    await live(range(35, 140));
    expect(days()).toEqual(range(50, 140));
  });

  test('that falls back takes nothing, then or later', async () => {
    const { live, days } = diary();
    await live([...range(0, 30), -20_000, -365, -364, 31, 32]);
    expect(days()).toHaveLength(36);
  });

  test.each([
    ['in use', 1],
    ['without a call', 0],
  ])('after months off is believed within eight days, %s', async (_, calls) => {
    const { live, days } = diary();
    await live(range(0, 9));
    await live(range(200, 205), calls);
    expect(days()).toContain(0);
    await live(range(206, 208), calls);
    expect(days().filter((day) => day < 200)).toEqual([]);
  });

  test('is believed at once where the log shows it running', async () => {
    const { store, write, days } = diary();
    for (const day of range(0, 120)) write(day, 10);
    await pruneLog(store, NINETY_DAYS);
    expect(days()[0]).toBe(30);
  });
});

describe('the record of a pruning', () => {
  test('says what went, and log, replay and the dashboard read past it', async () => {
    const { world, write } = diary();
    for (const day of range(-100, 0)) write(day === -90 ? -89.5 : day);
    vi.useRealTimers();
    const before = await world.records();
    await world.run(['log', 'prune', '--yes']);
    const { timestamp: newest, hash: lastHash } = before[9];
    const result = { removed: 10, oldest: before[0].timestamp, newest, lastHash, limit: 'max_age' };
    expect((await world.records()).at(-1)).toMatchObject({ phase: 'pruning', result });
    expect((await world.run(['log'])).stdout).toMatch(/log prune +\(pruning\) removed=10/);
    expect((await world.run(['log', 'verify'])).stdout).toMatch(/91 records, after 10 .*\n.*1 record of pruning/);
    expect((await world.run(['replay', 'latest'])).stdout).toContain('91 calls');
    expect((await (await startDashboard(world)).get('calls?limit=200')).calls).toHaveLength(91);
  });

  test('is one a day at most, and the last one goes without leaving another', async () => {
    const { live, prunings, store } = diary();
    await live([...range(0, 89), ...range(900, 1000).map((tenth) => tenth / 10)]);
    expect(prunings().length).toBeLessThanOrEqual(10);
    await live(range(101, 300), 0);
    expect(verifyLog(store)).toMatchObject({ records: 0, prunings: 0 });
  });

  test('comes first, so that a pruning that is cut short is finished under it', async () => {
    const { store, write, days, prunings } = diary();
    write(0, 1800);
    for (const day of range(100, 170)) write(day);
    const fault = (sql) => store.transaction(() => store.statement(sql).run());
    fault("CREATE TRIGGER fault BEFORE DELETE ON records WHEN old.seq = 700 BEGIN SELECT raise(ABORT, 'no room'); END");
    await expect(pruneLog(store, NINETY_DAYS)).rejects.toThrow('no room');
    expect(verifyLog(store)).toMatchObject({ records: 1371, pruned: 500, prunings: 1 });
    fault('DROP TRIGGER fault');
    await Promise.all([pruneLog(store, NINETY_DAYS), pruneLog(store, NINETY_DAYS)]);
    expect([days().length, prunings()]).toMatchObject([71, [{ removed: 1800 }]]);
  });

  test('covers one batch where the time budget allows no more', async () => {
    const { store, write, prunings } = diary();
    write(0, 1200);
    for (const day of range(100, 170)) write(day);
    for (const expected of [500, 500, 200, 0]) expect(await pruneLog(store, NINETY_DAYS, 0)).toBe(expected);
    expect(prunings().at(-1).removedInAll).toBe(1200);
  });
});
