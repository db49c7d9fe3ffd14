import { expect, test } from 'vitest';
import { World } from '../support/world.ts';
import { record, TOKEN } from './history.ts';

const DAY = [
  ['list_directory', { path: '.' }],
  ['list_directory', {}],
  ['read_file', { path: 'src/[id]/page.ts' }],
  ['read_file', { path: 'src/main.ts' }],
  ['read_file', { path: '~/todo.txt' }],
  ['write_file', { path: 'docs/a.md', content: `token ${TOKEN}` }],
  ['fetch', { url: 'https://docs.example.com/a' }],
  ['send_email', { to: 'ann@example.com', body: 'Done' }],
  ['run_command', { command: 'git status && npm test | tail -5' }],
  ['run_command', { command: 'CI=1 "npm" run build' }],
  ['run_command', { command: 'for name in a b; do echo $(date) > docs/$name; done' }],
  ['run_command', { command: 'env npm ci; ls' }],
];

async function learned(world, ...words) {
  const result = await world.run(['learn', ...words], { cwd: world.home });
  const file = world.write('../policies/learned.yaml', result.stdout);
  const decision = async (name, callArguments) =>
    (await world.check(`files:${name}`, callArguments, ['--config', file])).decision;
  const replay = async (source = 'all') => (await world.run(['replay', source, '--config', file])).stdout;
  return { ...result, decision, replay };
}

test('allows what was seen, asks about the rest, and changes nothing in the same history', async () => {
  const world = new World();
  await record(world, [...DAY, ['query', { sql: 'DROP TABLE users' }]]);
  const { status, decision, replay } = await learned(world);
  expect(status).toBe(0);
  expect(await replay()).toContain('13 calls decided again: nothing would change');
  for (const [expected, name, callArguments] of [
    ['allowed', 'read_file', { path: 'src/deep/new.ts' }],
    ['allowed', 'fetch', { url: 'https://docs.example.com/b' }],
    ['allowed', 'run_command', { command: 'git log' }],
    ['held', 'read_file', { path: '~/diary.txt' }],
    ['held', 'write_file', { path: 'src/main.ts', content: 'x' }],
    ['held', 'fetch', { url: 'https://example.org/' }],
    ['held', 'send_email', { to: 'ann@example.com', cc: 'eve@example.com' }],
    ['held', 'run_command', { command: 'git log; make' }],
    ['held', 'run_command', { command: 'git clone https://example.org/a.git' }],
    ['held', 'query', { sql: 'SELECT 1' }],
    ['blocked', 'read_file', { path: 'src/.env' }],
  ]) {
    expect([name, callArguments, await decision(name, callArguments)]).toEqual([name, callArguments, expected]);
  }
}, 60_000);

test("keeps the settings and the stricter rules of the run's policy", async () => {
  const world = new World();
  const config = world.write(
    'team.yaml',
    `allowlist: { paths: [../shared] }
profiles: { default: { tools: { "delete_*": deny, query: deny, "*": allow } } }
policies: [{ name: no-push, rules: [{ action: deny, when: { command_matches: ["git push*"] } }] }]
exceptions: [{ rule: "profile:query", when: { sql_matches: [SELECT 1] } }]`,
  );
  const calls = [
    ['run_command', { command: 'git status' }],
    ['read_file', { path: '../shared/a' }],
    ['query', { sql: 'SELECT 1' }],
  ];
  await record(world, calls, { flags: ['--config', config] });
  const { decision, replay, stderr } = await learned(world);
  expect(stderr).toBe('');
  expect(await replay()).toContain('nothing would change');
  expect(await decision('run_command', { command: 'git push' })).toBe('blocked');
  expect(await decision('delete_issue', { id: 1 })).toBe('blocked');
  expect(await decision('query', { sql: 'SELECT 2' })).toBe('blocked');
});

test('what only observe let through is marked for review, and self-protection stays', async () => {
  const world = new World();
  world.policy('mode: observe\nprofiles: { default: { tools: { fetch: deny } } }');
  await record(world, [
    ['read_file', { path: 'fixtures/.env' }],
    ['fetch', { url: 'https://example.com/' }],
  ]);
  const first = await learned(world);
  expect(first.stdout).toMatch(/mode: "?protect[\s\S]*# REVIEW.*\n.*sensitive-path/);
  expect(first.stderr).toMatch(/REVIEW: 1[\s\S]*left out.*profile:fetch/);
  expect(await first.replay()).toContain('Nothing is newly stopped');
  expect(await first.decision('read_file', { path: 'fixtures/id_rsa' })).toBe('blocked');

  const [callId] = await record(world, [['run_command', { command: 'portcullis trust --yes' }]]);
  const second = await learned(world);
  expect(second.stderr).toContain(`would be stopped: 1. The first is ${callId}`);
  expect(second.stdout).not.toContain('self-protection');
});

test('a held call counts once it is cleared, and a rule that names its tool goes on asking', async () => {
  const world = new World();
  world.policy('profiles: { default: { tools: { send_email: approve, "*": approve } } }');
  await record(world, [
    ['read_file', { path: 'a' }],
    ['send_email', { to: 'ann@example.com' }],
    ['fetch', { url: 'https://example.com/' }],
  ]);
  const lines = (await world.records())
    .filter(({ phase }) => phase === 'request')
    .flatMap((request) => [
      { ...request, decision: 'held' },
      { ...request, phase: 'decision', decision: request.tool === 'fetch' ? 'blocked' : 'allowed' },
    ]);
  const file = world.write('held.jsonl', lines.map((line) => JSON.stringify(line)).join('\n'));
  const { decision, replay } = await learned(world, file);
  expect(await decision('read_file', { path: 'a' })).toBe('allowed');
  expect(await decision('send_email', { to: 'ann@example.com' })).toBe('held');
  expect(await decision('fetch', { url: 'https://example.com/' })).toBe('held');
  expect(await replay(file)).toContain('3 calls decided again: 1 would change (1 held -> allowed)');
});

test('with no history there is no policy', async () => {
  expect(await new World().run(['learn'])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('empty'),
  });
});

test('a blank command does not lift the limit on programs', async () => {
  const world = new World();
  await record(world, [
    ['run_command', { command: 'git status' }],
    ['run_command', { command: '  ' }],
  ]);
  const { decision, replay, stderr } = await learned(world);
  expect(stderr).toBe('');
  expect(await replay()).toContain('nothing would change');
  for (const command of ['make', `${world.project}/build`, 'x'])
    expect([command, await decision('run_command', { command })]).toEqual([command, 'held']);
});

test('proposes no folder that was only guessed at, and still allows the calls', async () => {
  const world = new World();
  const commands = [
    'd=$(mktemp -d) && echo a > $d/a.txt',
    'some-tool /api/v1/users',
    'cat /tmp/portcullis-none/a/b.log',
  ];
  await record(
    world,
    commands.map((command) => ['run_command', { command }]),
  );
  const { stdout, replay } = await learned(world);
  expect(stdout).not.toContain('path_matches: ["/');
  expect(stdout).not.toMatch(/\/tmp\/tmp\.|\/\*\*/);
  expect(await replay()).toContain('3 calls decided again: nothing would change');
});
