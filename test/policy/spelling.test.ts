import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/policy/parse.ts';
import { World } from '../support/world.ts';

const read = (text) => parsePolicy('a.yaml', text).document;

test.each([
  ['mode: PROTECT', 'mode: protect'],
  ['mode: " Monitor"', 'mode: observe'],
  ['guards: { sensitive-path: OFF }', 'guards: { sensitive-path: off }'],
  ['profiles: { a: { tools: { X: Deny, Y: { action: ASK } } } }', 'profiles: { a: { tools: { X: deny, Y: ask } } }'],
  ['limits: { depth: "64" }', 'limits: { depth: 64 }'],
  [
    "policies: [{ name: a, priority: '-5', enabled: 'False' }]",
    'policies: [{ name: a, priority: -5, enabled: false }]',
  ],
  ['version: "1.0"', 'version: 1'],
  ['audit: { max_age: 1D 12 H, fsync: "true" }', 'audit: { max_age: 36h, fsync: true }'],
])('%s means %s', (written, plain) => {
  expect(read(written)).toEqual(read(plain));
});

test.each([
  ['audit: { max_age: 1M }', /:1: .*expected a duration/],
  ['limits: { depth: "1,024" }', /:1: .*expected a number/],
  ['limits: { depth: "" }', /:1: .*expected a number/],
  ['limits: { depth: "2" }', /:1: limits\.depth/],
  ['policies: [{ name: a, rules: [{}] }]', /missing action/],
  ['mode:protect', /:1: put a space after "mode:"/],
  ['# mine\nmode:protect\n# more\nroot: .', /:2: put a space after "mode:"/],
  ['version: 1\r\nmode:protect # why: so\r\n\r\nroot: .', /:2: put a space after "mode:"/],
  ['audit:\n  # sure\n  fsync:true', /:3: put a space after "fsync:"/],
  ['policies:\n  - name:a\n    rules: []', /:2: put a space after "name:"/],
  ['taint:\n  trusted:\n    - docs:read\n  local: docs:write\ntools:\n  docs:read: {}\nmode: [', /:7: /],
])('%j is refused at its line', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('the command reads such a file, and the JSON Schema still names the words and what is required', async () => {
  const world = new World();
  world.policy('mode: STRICT\nlimits: { depth: "64" }');
  const shown = JSON.parse((await world.run(['config', 'show', '--json'])).stdout);
  expect(shown).toMatchObject({ mode: 'strict', limits: { depth: 64 } });
  const { properties } = JSON.parse((await world.run(['config', 'schema'])).stdout);
  expect(properties.mode.enum).toContain('protect');
  expect(properties.limits.anyOf[0].properties.depth).toMatchObject({ type: 'integer', minimum: 8 });
  expect(properties.policies.anyOf[0].items.properties.rules.anyOf[0].items.required).toEqual(['action']);
});
