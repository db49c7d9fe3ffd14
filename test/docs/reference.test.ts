import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEYS } from '../../scripts/reference/policy-keys.ts';
import { render } from '../../scripts/reference/render.ts';
import { buildProgram } from '../../src/cli/program.ts';
import { compilePolicy } from '../../src/policy/policy.ts';
import { NETWORK_VARIABLES } from '../../src/shared/http/network.ts';
import { ACTIONS, CATEGORIES, ROLES } from '../../src/shared/types.ts';
import { connect } from '../support/wire.ts';
import { CHECKOUT, World } from '../support/world.ts';
import { filesBelow, PAGES, read } from './pages.ts';

const GENERATED = PAGES.filter((page) => /^<!-- generated: /m.test(read(page)));
const SOURCE = filesBelow('src')
  .filter((path) => path.endsWith('.ts'))
  .map(read)
  .join('\n');

const found = (pattern, text = SOURCE) => [...text.matchAll(pattern)].map(([, name]) => name);

function missingFrom(page, names) {
  const text = render(read(`docs/reference/${page}`));
  return [...new Set(names)].filter((name) => !text.includes(`\`${name}\``));
}

// `npm run docs` runs this with --update, which writes the pages.
test.each(GENERATED)('%s is current', async (page) => {
  await expect(render(read(page)), `${page} is out of date. Run "npm run docs"`).toMatchFileSnapshot(
    join(CHECKOUT, page),
  );
});

test('a generated part is written anew, and the text around it stays', () => {
  const page = render('Before.\n\n<!-- generated: refusals -->\nStale.\n<!-- end -->\n\nAfter.\n');
  expect(page).toMatch(/^Before\.[\s\S]*-31001[\s\S]*After\.\n$/);
  expect(page).not.toContain('Stale');
});

test('every command has its part in commands.md', () => {
  const named = found(/^<!-- generated: command (.+) -->$/gm, read('docs/reference/commands.md'));
  expect(named.sort()).toEqual(
    buildProgram()
      .commands.map((command) => command.name())
      .sort(),
  );
});

test('every key of a policy has a meaning in src/policy/descriptions.ts', () => {
  expect(KEYS.length).toBeGreaterThan(100);
  expect(KEYS.filter(({ meaning }) => !meaning).map(({ path }) => path)).toEqual([]);
});

test('writing down the default that the manual gives for a setting changes nothing', async () => {
  const compiled = async (document) => {
    const { files, ruleSets, ...settings } = await compilePolicy(
      [{ path: 'a.json', text: JSON.stringify(document), trusted: true }],
      {},
    );
    return JSON.stringify(settings);
  };
  // Without a provider, the judge's other settings are not kept.
  const base = { judge: { provider: 'ollama' } };
  const stated = KEYS.filter(({ path, fallback }) => /^[\w.]+$/.test(path) && /^`[^`]+`$/.test(fallback));
  expect(stated.length).toBeGreaterThan(20);
  for (const { path, fallback } of stated) {
    const [outer, inner] = path.split('.');
    const value = fallback.slice(1, -1);
    const without = path === 'judge.provider' ? {} : base;
    const written = { ...without, [outer]: inner ? { ...without[outer], [inner]: value } : value };
    expect(await compiled(written), path).toBe(await compiled(without));
  }
});

test.each([
  ['actions and categories', 'policy.md', [...ACTIONS, ...CATEGORIES]],
  ['roles', 'reading.md', ROLES],
  ['variables of the network', 'environment.md', NETWORK_VARIABLES],
  [
    'variables of the export',
    'environment.md',
    found(/\boption\('([A-Z_]+)'\)/g).map((name) => `OTEL_EXPORTER_OTLP_${name}`),
  ],
  ['other variables', 'environment.md', found(/\b((?:PORTCULLIS|OTEL)_[A-Z_]+[A-Z])\b/g)],
  [
    'public fields',
    'records.md',
    found(/readonly (\w+)\??:/g, found(/interface (?:AuditRecord|Clearance|Pruning) \{([\s\S]*?)\n\}/g).join()),
  ],
])('all %s are in %s', (_, page, names) => {
  expect(names.length).toBeGreaterThan(3);
  expect(missingFrom(page, names)).toEqual([]);
});

test('every field of real records is in records.md', async () => {
  const world = new World();
  const { client } = await connect(world);
  await client.call('read_file', { path: 'a.md', password: 'hunter2hunter2', note: 'long '.repeat(5000) });
  await client.call('read_file', { path: '.env' });
  const fields = (await world.records()).flatMap(Object.keys);
  expect(fields).toEqual(expect.arrayContaining(['findings', 'redacted', 'truncated', 'context']));
  expect(missingFrom('records.md', fields)).toEqual([]);
});
