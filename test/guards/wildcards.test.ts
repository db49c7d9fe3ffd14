import { linkSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/facts/shell/report.ts';
import { createScratch } from './scratch.ts';

const { home, root, judge, remove } = createScratch();
const COUNT = LIMITS.lookups + 1000;

beforeAll(() => {
  mkdirSync(`${root}/logs`);
  writeFileSync(`${root}/logs/0.log`, '');
  for (let index = 1; index < COUNT; index++) linkSync(`${root}/logs/0.log`, `${root}/logs/${index}.log`);
}, 60_000);
afterAll(remove, 60_000);

describe('a wildcard over a big folder', { timeout: 60_000 }, () => {
  it.each(['cat logs/* | wc -l', 'mv logs/*.log old/', 'for f in l*/*; do gzip "$f"; done'])('lets %s pass', (line) => {
    expect(judge(line).ruleIds).toEqual([]);
  });

  it('names the pattern and every file that a deletion takes', () => {
    const { facts, ruleIds } = judge('rm logs/*.log');
    const deleted = facts.paths.filter(({ access }) => access === 'delete');
    expect(ruleIds).toEqual([]);
    expect(deleted.filter(({ matched }) => !matched).map(({ target }) => target)).toEqual([`${root}/logs/*.log`]);
    expect(new Set(deleted.filter(({ matched }) => matched).map(({ target }) => target)).size).toBe(COUNT);
  });

  it.each([
    ['server.pem', (path) => writeFileSync(path, '')],
    ['zz.log', (path) => symlinkSync(`${home}/.ssh/id_ed25519`, path)],
  ])('does not hide the secret in %s', (name, make) => {
    const path = `${root}/logs/${name}`;
    make(path);
    const { findings } = judge('cat logs/*');
    rmSync(path);
    expect(findings.filter(({ ruleId }) => ruleId === 'sensitive-path').map(({ evidence }) => evidence)).toEqual([
      path,
    ]);
  });

  it('is refused once it has been tried on too many names', () => {
    const rounds = Math.ceil(LIMITS.names / COUNT);
    expect(judge('cat logs/*.txt;'.repeat(rounds - 1)).ruleIds).toEqual([]);
    expect(judge('cat logs/*.txt;'.repeat(rounds)).ruleIds).toEqual(['past-limit']);
  });
});

it('follows links among the folders of a match, and leaves what a deleted link leads to', () => {
  expect(judge('cat cl*/cred*').stops).toEqual(['sensitive-path']);
  expect(judge('cat cl*/credentials').stops).toEqual(['sensitive-path']);
  expect(judge('rm cl*/cred*').stops).toEqual(['sensitive-path']);
  expect(judge('rm inno*.txt').ruleIds).toEqual([]);
});
