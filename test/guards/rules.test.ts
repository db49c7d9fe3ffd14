import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { looksLikeWindows } from '../../src/facts/shell/windows-signs.ts';
import { GUARD_RULES, RULES } from '../../src/shared/rules.ts';
import { callOf, casesOf } from './cases.ts';
import { createScratch } from './scratch.ts';

const { judge, remove } = createScratch();
afterAll(remove);

describe.each(Object.keys(GUARD_RULES))('%s', (ruleId) => {
  const [dangerous, harmless] = casesOf(ruleId);

  it.each(dangerous)('finds %s', (line) => {
    expect(judge(callOf(line)).ruleIds).toContain(ruleId);
  });

  it.each(harmless)('passes %s', (line) => {
    const { ruleIds, stops } = judge(callOf(line));
    expect(stops).toEqual([]);
    expect(ruleIds).not.toContain(ruleId);
  });
});

it('stops every dangerous POSIX command of the cases, however it is wrapped', () => {
  const commands = Object.keys(GUARD_RULES)
    .filter((ruleId) => RULES[ruleId].protect !== 'watch')
    .flatMap((ruleId) => casesOf(ruleId)[0].map(callOf))
    .filter((call) => typeof call === 'string' && !looksLikeWindows(call));
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const wrapping = fc.constantFrom(
    (line) => `sudo -u root sh -c ${quoted(line)}`,
    (line) => `timeout 5 env A=1 bash -lc ${quoted(line)}`,
    (line) => `eval "${line.replace(/["$`\\]/g, '\\$&')}"`,
    (line) => `bash <<< ${quoted(line)}`,
    (line) => `printf %s ${quoted(line)} | sh`,
    (line) => `find . -maxdepth 0 -exec sh -c ${quoted(line)} \\;`,
    (line) => `true && (\n${line}\n) 2>/dev/null`,
    (line) => `if true; then\n${line}\nfi`,
  );
  const property = (command) =>
    fc.property(fc.array(wrapping, { minLength: 1, maxLength: 3 }), (wrappings) => {
      const line = wrappings.reduce((inner, wrap) => wrap(inner), command);
      expect(judge(line).stops, line).not.toEqual([]);
    });
  expect(commands.length).toBeGreaterThan(100);
  commands.forEach((command, seed) => {
    fc.assert(property(command), { seed, numRuns: 8 });
  });
});
