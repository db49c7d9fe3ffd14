import { expect, test } from 'vitest';
import { compilePolicy } from '../../src/policy/policy.ts';
import { policySchema } from '../../src/policy/schema.ts';
import { World } from '../support/world.ts';
import { blocksOf, PAGES, proseOf, read } from './pages.ts';

const isPolicyKey = (key) => Object.hasOwn(policySchema.shape, key);

/** Every YAML block, the JSON blocks that have a key of a policy, and settings in running text. */
function policiesIn(page) {
  const blocks = blocksOf(page).filter(
    ({ language, text }) =>
      /^ya?ml$/.test(language) || (language === 'json' && Object.keys(JSON.parse(text)).some(isPolicyKey)),
  );
  const inline = [...proseOf(page).matchAll(/`((\w+): [^`\n]+)`/g)].filter(([, , key]) => isPolicyKey(key));
  return [...blocks.map(({ text }) => text), ...inline.map(([, text]) => text)];
}

const EXAMPLES = PAGES.flatMap((page) => policiesIn(page).map((text) => [page, text.split('\n')[0], text]));

test('the manual has policy examples to load', () => {
  expect(EXAMPLES.length).toBeGreaterThan(10);
});

test.each(EXAMPLES)('the policy in %s that starts with %j loads', async (page, _, text) => {
  const policy = await compilePolicy([{ path: page, text, trusted: true }], {});
  expect(policy.warnings).toEqual([]);
});

test("the README's commands get the verdicts that it shows", async () => {
  const world = new World();
  const rows = [...read('README.md').matchAll(/^\| `(.+?)` +\| (allowed|blocked|held)\b/gm)];
  expect(rows.length).toBeGreaterThan(2);
  for (const [, command, decision] of rows) {
    const { stdout } = await world.run(['check', 'run_command', JSON.stringify({ command })]);
    expect(stdout.split(' ')[0], command).toBe(decision);
  }
});
