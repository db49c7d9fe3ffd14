import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LIFETIME_MS, TaintMemory } from '../../src/taint/memory.ts';
import { World } from '../support/world.ts';
import { ORIGIN, stateOf } from './desk.ts';

const MINUTE = 60_000;
const YEAR = 365 * 24 * LIFETIME_MS;
const hosts = (name, length) => Array.from({ length }, (_, index) => `${name}${index}.example`);

function smallStore() {
  const world = new World();
  const memory = new TaintMemory(stateOf(world), 10_000);
  onTestFinished(() => vi.useRealTimers());
  const consult = (look, conversation) => memory.consult(conversation, Date.now(), look);
  return {
    world,
    consult,
    wait: (time) => vi.setSystemTime(Date.now() + time),
    read: (values, { kind = 'untrusted', ...origin } = {}) =>
      memory.remember(kind, { ...ORIGIN, ...origin }, new Set(values), Date.now()),
    knows: (value, conversation) => consult((view) => view.sourceOf(value) !== undefined, conversation),
  };
}

describe('repeats', () => {
  it.each([
    ['one page', () => hosts('page', 1000)],
    ['a page that changes a little', (round) => [...hosts('page', 1000), `visit${round}.example`]],
    ['pages in turn', (round) => hosts(`page${round % 4}-`, 2000)],
    ['a page that takes most of the room', () => hosts('page', 7000)],
    ['a result that names nothing', () => []],
  ])('of %s do not fill the store', (name, page) => {
    const { read, knows } = smallStore();
    read(['first.example']);
    for (let round = 0; round < (name.includes('nothing') ? 500 : 50); round++) {
      expect(read(page(round), { location: `https://blog.example/?n=${round}` })).toBe(true);
    }
    expect(['first.example', ...page(0), ...page(49)].filter((value) => !knows(value))).toEqual([]);
  });

  it('are remembered from the last reading, in each conversation that read them', () => {
    const { read, knows, wait } = smallStore();
    read([...hosts('page', 1000), 'once.example'], { conversation: 'a' });
    read(hosts('page', 1000), { conversation: 'b' });
    wait(40 * MINUTE);
    for (let round = 0; round < 30; round++) read(hosts('page', 1000), { conversation: 'a' });
    const known = () => [knows('page1.example', 'a'), knows('once.example', 'a'), knows('page1.example', 'b')];
    expect(known()).toEqual([true, true, true]);
    wait(40 * MINUTE);
    expect(known()).toEqual([true, false, false]);
  });

  it('take nothing away when the longer page that has them does not fit', () => {
    const { read, knows } = smallStore();
    read(hosts('page', 5000));
    expect([read(hosts('page', 11_000)), knows('page1.example')]).toEqual([false, true]);
  });

  it('of secrets leave each one to be found', () => {
    const { read, consult } = smallStore();
    for (let round = 0; round < 30; round++) read([...hosts('same', 500), `only-${round}-here`], { kind: 'secret' });
    for (const secret of ['same7.example', 'only-0-here', 'only-17-here']) {
      expect(consult((view) => view.secretIn(`(${secret})`))).toBeDefined();
    }
  });
});

describe('a jump of the clock', () => {
  it.each([YEAR, 3 * LIFETIME_MS, -YEAR])('by %i ms and back does not stop expiry', (jump) => {
    const { read, knows, wait } = smallStore();
    read(['before.example']);
    wait(jump);
    read(['during.example']);
    wait(-jump);
    for (let hour = 0; hour < 5; hour++) {
      expect(read(hosts(`hour${hour}-`, 6000))).toBe(true);
      expect(knows(`hour${hour}-1.example`)).toBe(true);
      wait(LIFETIME_MS);
      expect([knows('before.example'), knows('during.example')]).toEqual([false, false]);
    }
  });

  it('backwards leaves a page, and a want of room, one more hour, though nothing is written', async () => {
    const { world, read, knows, consult, wait } = smallStore();
    wait(YEAR);
    read(['ahead.example']);
    read(hosts('flood', 20_000));
    wait(-YEAR);
    const held = () => [knows('ahead.example'), consult((view) => view.has('overflow'))];
    expect(held()).toEqual([true, true]);
    expect((await world.run(['taint'])).stdout).toMatch(/untrusted .* in 60 min/);
    wait(59 * MINUTE);
    expect(held()).toEqual([true, true]);
    wait(MINUTE);
    expect(held()).toEqual([false, false]);
  });

  it('backwards for a moment forgets nothing earlier, and frees the room of what it dated too early', () => {
    const { read, knows, wait } = smallStore();
    read(['before.example']);
    wait(-YEAR);
    for (const name of ['one', 'two', 'three']) read(hosts(name, 3000));
    expect(read(hosts('four', 3000))).toBe(false);
    wait(YEAR);
    expect(read(hosts('after', 6000))).toBe(true);
    expect(knows('before.example')).toBe(true);
  });
});
