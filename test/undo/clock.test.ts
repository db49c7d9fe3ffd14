import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CHECKOUT } from '../support/world.ts';
import { NEEDS_GIT, Workshop } from './support.ts';

const onDay = (day) => ({
  env: { CLOCK_DAYS: String(day), NODE_OPTIONS: `--require "${join(CHECKOUT, 'test/audit/shifted-clock.cjs')}"` },
});
const prompt = (shop, day) => shop.hook('UserPromptSubmit', { prompt: 'go on' }, onDay(day));
const copies = (shop) => readdirSync(join(shop.ours, 'undo/contents'));
const listed = async (shop, day = 0) =>
  JSON.parse((await shop.run(['undo', '--list', '--json'], onDay(day))).stdout).map(({ summary }) => summary);

describe.skipIf(NEEDS_GIT)('a clock that is a year ahead', () => {
  it('erases no saved file, and leaves the calls in the order in which they came', async () => {
    const shop = new Workshop('for name in a b c; do echo $name > $name; done');
    await shop.shell('rm a');
    await prompt(shop, 365);
    await shop.shell('rm b', onDay(365));
    expect(await listed(shop, 365)).toEqual(['rm b', 'rm a']);
    await shop.shell('rm c');
    expect(await listed(shop)).toEqual(['rm c', 'rm b', 'rm a']);
    for (const _ of 'abc') expect(shop.undo()).toEqual({});
    expect(shop.sh('cat a b c')).toBe('a\nb\nc\n');
  });

  it('does not let its call answer for what a later one does', async () => {
    const shop = new Workshop('echo a > a');
    await shop.shell('rm a', onDay(365));
    shop.undo();
    expect(shop.call(shop.hidden('rm a')).notice).toContain('work: a.');
  });

  it('keeps nothing for a year, once it is put right and the days go by', async () => {
    const shop = new Workshop('echo a > a && echo b > b');
    await prompt(shop, 365);
    await shop.shell('rm a', onDay(365));
    await shop.shell('rm b');
    await prompt(shop, 8);
    expect(copies(shop)).toHaveLength(2);
    for (let step = 1; step <= 7; step++) await prompt(shop, 8 + step);
    expect(copies(shop)).toEqual([]);
  });
});
