import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { writeHistory } from '../../bench/dashboard-history.ts';
import { connect, textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { startDashboard } from './support.ts';

async function withHistory(records) {
  const world = new World();
  const path = join(world.ours, 'audit.db');
  writeHistory(path, records, 6);
  const { get } = await startDashboard(world);
  const listAll = async (query = '') => {
    const ids = [];
    for (let before = 1e9; before; ) {
      const { calls, next } = await get(`calls?limit=700&before=${before}&${query}`);
      ids.push(...calls.map(({ callId }) => callId));
      before = next;
    }
    return ids;
  };
  /** The same, by a plain query. */
  const select = (where = 'true', ...values) =>
    world
      .database()
      .prepare(`SELECT call_id FROM records WHERE phase = 'request' AND call_id IN
        (SELECT call_id FROM records WHERE ${where}) ORDER BY seq DESC`)
      .all(...values)
      .map((row) => row.call_id);
  return { world, path, get, listAll, select };
}

describe('the index of the log', () => {
  it('filters as SQL does', async () => {
    const { get, listAll, select } = await withHistory(9000);
    const { runId } = (await get('runs'))[9];
    const filters = {
      '': 'true',
      'decision=blocked,redacted': "decision IN ('blocked', 'redacted')",
      'server=fetch&decision=flagged': "server = 'fetch' AND decision = 'flagged'",
      'tool=query': "tool = 'query'",
      'rule=secret-in-reply': "rule_ids LIKE '%secret-in-reply%'",
      [`run=${runId}`]: `run_id = '${runId}'`,
    };
    for (const [query, where] of Object.entries(filters)) {
      expect(select(where).length).toBeGreaterThan(0);
      expect(await listAll(query), query).toEqual(select(where));
    }
    const { totals, buckets, servers } = await get('overview?range=7d');
    expect(totals.blocked).toBe(select("decision = 'blocked'").length);
    expect(buckets.reduce((sum, { counts }) => sum + counts.blocked, 0)).toBe(totals.blocked);
    expect(servers[0].name).toBe('filesystem');
  });

  it('finds any piece of text that a scan finds', async () => {
    const { world, listAll, select } = await withHistory(1500);
    await listAll();
    await sleep(500);
    const texts = world.database().prepare('SELECT coalesce(arguments, result) AS text FROM records').all();
    const scan =
      'instr(lower(concat_ws(char(9), call_id, server, tool, rule_ids, reason, arguments, result)), lower(?))';
    const finds = async (record, start, length) => {
      const { text } = texts[record % texts.length];
      const piece = text
        .slice(start % text.length)
        .slice(0, length)
        .toUpperCase();
      const words = (piece.match(/"[^"\s]+\s[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*\s.*)"$/, '$1'));
      const holding = words.map((word) => select(`${scan} OR ${scan}`, word, JSON.stringify(word).slice(1, -1)));
      const expected = select().filter((id) => holding.every((ids) => ids.includes(id)));
      expect(await listAll(`text=${encodeURIComponent(piece)}`)).toEqual(expected);
    };
    await fc.assert(fc.asyncProperty(fc.nat(), fc.nat(), fc.integer({ min: 1, max: 30 }), finds), {
      seed: 7,
      numRuns: 30,
    });
  });

  it('finds other scripts, quotes and backslashes, and takes wildcards as text', async () => {
    const { world, path, listAll } = await withHistory(200);
    const { client } = await connect(world, { answer: () => textResult('Grüße 東京の雪 ΟΔΟΣΤΡΩΜΑ') });
    await client.call('write_file', { path: 'a.txt', content: 'say "hi" in C:\\Temp at 100%' });
    writeHistory(path, 200, 1);
    await listAll();
    await sleep(300);
    for (const text of ['GRÜßE', '京の', 'ΟΔΟΣ', '"hi"', 'c:\\temp', '100%'])
      expect(await listAll(`text=${encodeURIComponent(text)}`), text).toHaveLength(1);
    for (const text of ['grüße temp say', '"at 100%" a.txt'])
      expect(await listAll(`text=${encodeURIComponent(text)}`), text).toHaveLength(1);
    for (const text of ['s_y%', '"100% at"', 'grüße nowhere'])
      expect(await listAll(`text=${encodeURIComponent(text)}`), text).toEqual([]);
  });

  it('follows a log that grows, is pruned and is replaced', async () => {
    const { world, path, get, listAll, select } = await withHistory(3000);
    const agrees = async () => {
      expect(await listAll()).toEqual(select());
      expect(await listAll('text=--force')).toEqual(select("arguments LIKE '%--force%'"));
      const runs = world
        .database()
        .prepare('SELECT run_id, count(*) AS n FROM records GROUP BY 1 ORDER BY min(seq)')
        .all();
      expect((await get('runs')).map(({ runId }) => runId).sort()).toEqual(runs.map((run) => run.run_id).sort());
      expect((await get(`runs/${runs[0].run_id}/summary`)).eventCount).toBe(runs[0].n);
      return select().length;
    };
    const atFirst = await agrees();
    writeHistory(path, 500, 1);
    expect(await agrees()).toBeGreaterThan(atFirst);
    await world.run(['log', 'prune', '--max-age', '50h', '--yes']);
    expect(await agrees()).toBeLessThan(atFirst);
    writeHistory(`${path}.other`, 5000, 2);
    for (const ending of ['', '-wal', '-shm']) rmSync(path + ending);
    for (const ending of ['', '-wal'].filter((end) => existsSync(`${path}.other${end}`)))
      renameSync(`${path}.other${ending}`, path + ending);
    expect(await agrees()).toBeGreaterThan(atFirst);
  });
});
