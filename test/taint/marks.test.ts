import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { Marks, markOf } from '../../src/taint/secret-marks.ts';

test('a secret is found wherever it lies across the windows in which a long text is read', () => {
  const secret = 'Zq81LmVx04TbNc7RkWd2YsHf95JuPa3EgOi6'.repeat(2).slice(0, 63);
  const marks = new Marks();
  marks.add(markOf(secret));
  for (let start = 2 ** 16 - 70; start <= 2 ** 16 + 5; start++) {
    const candidates = [...marks.candidates(`${'!'.repeat(start)}${secret}!`)];
    expect(candidates).toContainEqual([secret, 'plain']);
  }
});

test.each([
  ['at random', (index) => hash('sha256', String(index), 'base64').slice(0, 8 + (index % 36))],
  ['like the text', (index) => `function${hash('sha256', String(index)).slice(0, 8 + (index % 48))}`],
])('50,000 secrets that start %s leave few stretches of a text to be hashed', (_, secretOf) => {
  const marks = new Marks();
  for (let index = 0; index < 50_000; index++) marks.add(markOf(secretOf(index)));
  const text = Array.from({ length: 2000 }, (_, index) => `function step${index}() { return ${index * 7919}; }`).join(
    '\n',
  );
  const candidates = [...marks.candidates(`${text} ${secretOf(77)}`)];
  expect(candidates).toContainEqual([secretOf(77), 'plain']);
  expect(candidates.length).toBeLessThan(text.length / 20);
});

const PHRASE = 'Zq81 LmVx/04Tb?Nc7R+kWd2>>YsHf~~95JuPa3EgOi6';
test.each([
  encodeURIComponent(PHRASE),
  new URLSearchParams({ key: PHRASE }).toString(),
  encodeURIComponent(encodeURIComponent(PHRASE)),
  encodeURIComponent(btoa(`${'a'.repeat(2000)}${PHRASE}${'b'.repeat(2000)}`)),
  encodeURIComponent([...Buffer.from(PHRASE)].map((byte) => `0x${byte.toString(16)}`).join(', ')),
  btoa(encodeURIComponent(PHRASE)),
])('a percent-encoded secret is found in the middle of a long text (%#)', (encoded) => {
  const marks = new Marks();
  marks.add(markOf(PHRASE));
  const prose = 'Some words. '.repeat(500);
  const found = [...marks.candidates(`50%25 + ${prose}${encoded} ${prose}`)];
  expect(found.map(([stretch]) => stretch)).toContain(PHRASE);
});
