import { rmSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Scoped } from '../../src/store/scoped.ts';
import { steadily } from '../../src/store/steady.ts';
import { World } from '../support/world.ts';
import { stateOf } from '../taint/desk.ts';

const notesIn = (state) => new Scoped(state, 'note', 60_000);

test('a question is asked again only after a commit', async () => {
  const world = new World();
  const [mine, theirs] = [stateOf(world), stateOf(world)];
  let asked = 0;
  const ask = () => steadily(mine, 'count', () => ++asked);
  expect([ask(), ask()]).toEqual([1, 1]);
  await nextTurn();
  expect(ask()).toBe(1);
  notesIn(mine).set('here', '', true);
  expect(ask()).toBe(2);
  notesIn(theirs).set('there', '', true);
  await nextTurn();
  expect([ask(), ask()]).toEqual([3, 3]);
});

test('no answer outlives the file that gave it', async () => {
  const world = new World();
  const mine = stateOf(world);
  expect(notesIn(mine).mayHave('here')).toBe(false);
  rmSync(mine.path);
  notesIn(stateOf(world)).set('here', '', true);
  await nextTurn();
  expect(notesIn(mine).mayHave('here')).toBe(true);
  expect(notesIn(mine).mayHave('there')).toBe(false);
});
