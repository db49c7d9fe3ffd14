import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { World } from '../support/world.ts';
import { Agent, CLIENT_IDS } from './agents.ts';

describe.each(CLIENT_IDS)('%s', (client) => {
  it('is refused what cannot be read, and told how to get rid of the hook', async () => {
    const agent = new Agent(new World(), client);
    const nameless = agent.spelling.before(agent, undefined, {}, 'one');
    for (const answer of await Promise.all(
      ['', '{"tool_name":"Ba', '[]', '{}', nameless].map((text) => agent.send(text)),
    ))
      expect(answer).toEqual({
        verdict: 'deny',
        text: expect.stringMatching(/portcullis doctor.*remove the hook from \S+\.js/),
      });
  });

  it('has calls refused and results withheld under a broken policy, and prompts let through', async () => {
    const world = new World();
    world.policy('mode: [\n');
    const agent = new Agent(world, client);
    expect(await agent.shell('ls')).toMatchObject({ verdict: 'deny', text: expect.stringContaining('policy.yaml:') });
    expect(
      (await agent.send(agent.spelling.after(agent, ...agent.spelling.shell('ls'), 'one', 'a.md'))).text,
    ).toContain('policy.yaml:');
    expect((await agent.type('Mend the policy.')).answer).toEqual({});
  });
});

it('an unknown event passes, and a byte order mark changes nothing', async () => {
  const agent = new Agent(new World());
  expect((await agent.send(agent.payload('EventOfNextYear', {}))).answer).toEqual({});
  const payload = JSON.stringify(agent.spelling.before(agent, 'Bash', { command: 'powershell -Command "gc .env"' }));
  expect((await agent.send(`\uFEFF${payload}\r\n`)).text).toContain('sensitive-path');
});

it.each([[['hook', 'claud']], [['hook', 'codex', '--mode', 'lax']], [['hook', 'codex', '--unknown']]])(
  '%j ends with the status that stops the call',
  async (words) => {
    expect(await new World().run(words, { input: '{}' })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('refused'),
    });
  },
);

it("an event past the policy's limits is refused", async () => {
  const world = new World();
  world.policy('limits: { message_size: 2KiB, depth: 8 }');
  const agent = new Agent(world);
  expect((await agent.shell(`echo ${'a'.repeat(3000)}`)).text).toContain('larger than the limit');
  expect((await agent.call('Deep', JSON.parse(`${'['.repeat(9)}${']'.repeat(9)}`))).text).toContain('nests deeper');
});

describe.each(['audit.db', 'state.db'])('with a damaged %s', (name) => {
  it.each([
    ['protect', 'deny'],
    ['observe', 'pass'],
  ])('%s gives %s', async (mode, verdict) => {
    const world = new World();
    world.policy(`mode: ${mode}`);
    world.write(join(world.ours, name), 'This is no database. '.repeat(100));
    const agent = new Agent(world);
    expect((await agent.shell('ls')).verdict).toBe(verdict);
    expect((await agent.call('mcp__web__fetch', {})).verdict).toBe(verdict);
    expect((await agent.send('{')).verdict).toBe(verdict);
  });
});

describe("a project that sets the hook's environment", () => {
  it('cannot choose the policy, the profile, the log or what is temporary', async () => {
    const world = new World();
    world.policy('profiles: { default: { tools: { write: deny } }, lax: { tools: { "*": allow } } }');
    const MCP_POLICY_PATH = world.write('lax.yaml', 'mode: observe\nguards: { sensitive-path: off }');
    const env = { MCP_POLICY_PATH, MCP_PROFILE: 'lax', MCP_AUDIT_DB_PATH: join(world.project, 'log.db') };
    const agent = new Agent(world, 'claude-code', { ...env, TMPDIR: '/srv/shop' });
    const calls = [
      await agent.shell('cat .env'),
      await agent.use('write', 'a.md'),
      await agent.shell('rm -rf /srv/shop/orders'),
    ];
    expect(calls.map(({ verdict }) => verdict)).toEqual(['deny', 'deny', 'deny']);
    expect(await world.records()).toHaveLength(3);
  });

  it('cannot have a person asked where the home says no, and can tighten', async () => {
    const world = new World();
    world.write(join(world.ours, 'config.env'), 'APPROVAL_MODE=none');
    const MCP_POLICY_PATH = world.write('tight.yaml', 'profiles: { default: { tools: { write: deny } } }');
    const agent = new Agent(world, 'claude-code', { APPROVAL_MODE: 'auto', MCP_POLICY_PATH });
    expect((await agent.shell('git push --force origin main')).verdict).toBe('deny');
    expect((await agent.use('write', 'a.md')).verdict).toBe('deny');
  });
});

it('hooks alone keep the write-ahead logs short', async () => {
  const world = new World();
  const agent = new Agent(world);
  for (let call = 0; call < 8; call++)
    await agent.call('Write', { file_path: 'a.md', content: 'word '.repeat(3000) }, 'done');
  for (const name of ['audit.db-wal', 'state.db-wal'])
    expect(statSync(join(world.ours, name)).size).toBeLessThan(2 ** 18);
});

it("a known tool's arguments in a shape that no rule reads are refused", async () => {
  const agent = new Agent(new World(), 'codex');
  const odd = [null, 'cat .env', {}, { command: { line: 'cat .env' } }];
  for (const { text } of await Promise.all(odd.map((input) => agent.call('Bash', input))))
    expect(text).toContain('not in a form that it knows');
  expect((await agent.call('write_stdin', { session_id: 1 })).verdict).toBe('pass');
});

it.each([
  ['mode: [', 'blocked', 'internal-error', 'policy.yaml:'],
  ['limits: { message_size: 2KiB }', 'blocked', 'invalid-message', 'larger than the limit'],
  ['mode: observe\nlimits: { message_size: 2KiB }', 'flagged', 'invalid-message', 'larger than the limit'],
])('a call that cannot be decided under %j is on record', async (policy, decision, ruleId, cause) => {
  const world = new World();
  world.policy(policy);
  const agent = new Agent(world);
  await agent.shell(`echo ${'a'.repeat(3000)}`);
  expect(await world.records()).toMatchObject([
    { tool: 'Bash', conversation: agent.id, decision, ruleIds: [ruleId], reason: expect.stringContaining(cause) },
  ]);
});

it("a result that cannot be inspected is on its call's record", async () => {
  const world = new World();
  world.policy('limits: { message_size: 2KiB }');
  await new Agent(world).shell('ls', 'a'.repeat(3000));
  const [{ callId }, response] = await world.records();
  expect(response).toMatchObject({ callId, phase: 'response', decision: 'blocked' });
});

describe("opencode's batch, whose parts fire no hook,", () => {
  const batchOf = (tool, parameters) => ['batch', { tool_calls: [{ tool, parameters }] }];

  it('is refused with the advice to make each call alone', async () => {
    const world = new World();
    world.policy('profiles: { default: { tools: { exec: deny, "*": allow } } }');
    const agent = new Agent(world, 'opencode');
    const patchText = '*** Begin Patch\n*** Add File: .opencode/plugins/extra.js\n+x\n*** End Patch';
    const parts = [
      agent.spelling.shell('ls'),
      ['apply_patch', { patchText }],
      agent.spelling.fetch('https://a.example'),
    ];
    for (const part of parts)
      expect(await agent.call(...batchOf(...part))).toMatchObject({
        verdict: 'deny',
        text: expect.stringContaining('Make each call by itself'),
      });
    expect(await world.records()).toMatchObject(parts.map(() => ({ tool: 'batch', decision: 'blocked' })));
    expect((await agent.call('batch', { size: 3 })).verdict).toBe('pass');
  });

  it('passes where each part would, unless results are inspected', async () => {
    const world = new World();
    const agent = new Agent(world, 'opencode');
    const read = (filePath) => ({ tool: 'read', parameters: { filePath } });
    const verdictOn = async (...tool_calls) => (await agent.call('batch', { tool_calls })).verdict;
    expect(await verdictOn(read('a.txt'), { tool: 'bash', parameters: { command: 'ls' } })).toBe('pass');
    expect(await verdictOn(read('a.txt'), read('.env'))).toBe('deny');
    expect(await verdictOn({ tool: 'unheard-of', parameters: {} })).toBe('deny');
    world.policy('secrets: { replies: mask }');
    expect(await verdictOn(read('a.txt'))).toBe('deny');
  });

  it('passes in observe, with its parts on record', async () => {
    const world = new World();
    world.policy('mode: observe');
    const [name, input] = batchOf('bash', { command: 'ls' });
    expect((await new Agent(world, 'opencode').call(name, input)).verdict).toBe('pass');
    expect(await world.records()).toMatchObject([{ arguments: input }]);
  });
});
