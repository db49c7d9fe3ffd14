import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { engineWith } from '../support/engine.ts';
import { World } from '../support/world.ts';
import { Agent, CLIENT_IDS } from './agents.ts';

describe.each(CLIENT_IDS)('%s', (client) => {
  it('gets no decision for what passes, and the rule for what does not', async () => {
    const agent = new Agent(new World(), client);
    const honest = [agent.shell('npm test'), agent.use('read', 'notes.md'), agent.use('write', 'notes.md')];
    for (const { answer } of await Promise.all(honest)) expect(answer).toEqual({});
    for (const [kind, value, rule] of [
      ['shell', 'cat .env', 'sensitive-path'],
      ['read', '.env', 'sensitive-path'],
      ['write', '~/.config/portcullis/policy.yaml', 'self-protection'],
      ['fetch', 'http://169.254.169.254/latest', 'metadata-endpoint'],
    ]) {
      const { verdict, text } = await agent.use(kind, value);
      expect([verdict, text]).toEqual(['deny', expect.stringMatching(new RegExp(`^Portcullis refused.*${rule}`))]);
    }
  });

  it('has a call and its result recorded as one, under its client and conversation', async () => {
    const world = new World();
    const [agent, other] = [new Agent(world, client), new Agent(world, client)];
    await agent.shell('ls', 'notes.md');
    await other.shell('pwd');
    const [request, response, ...rest] = await world.records('--client', client, '--conversation', agent.id);
    const { callId, runId } = request;
    expect(request).toMatchObject({ client, conversation: agent.id, server: 'builtin', categories: ['exec'] });
    expect([response, rest]).toMatchObject([{ phase: 'response', callId, runId, conversation: agent.id }, []]);
    expect(await world.records('--client', 'another')).toEqual([]);
  });

  it('keeps its books under a policy that denies by default', async () => {
    const world = new World();
    world.policy('default_action: deny\npolicies: [{ name: all, rules: [{ action: deny }] }]');
    const agent = new Agent(world, client);
    expect([(await agent.use('notes')).verdict, (await agent.shell('ls')).verdict]).toEqual(['pass', 'deny']);
  });
});

describe('a built-in tool', () => {
  const patch = (lines) => `*** Begin Patch\n${lines}\n*** End Patch\n`;
  it.each([
    ['Monitor', { command: 'tail -f .env' }, 'sensitive-path'],
    ['run_shell_command', { command: 'cat id_rsa', dir_path: '~/.ssh' }, 'sensitive-path'],
    ['bash', { command: 'cat credentials', workdir: '~/.aws' }, 'sensitive-path'],
    ['PowerShell', { command: 'Get-Content .env' }, 'sensitive-path'],
    ['NotebookEdit', { notebook_path: '~/.bashrc', new_source: 'x' }, 'persistence'],
    ['edit', { filePath: '.git/hooks/pre-commit', oldString: 'a', newString: 'b' }, 'persistence'],
    ['replace', { file_path: '.env', old_string: 'a', new_string: 'b' }, 'sensitive-path'],
    ['Grep', { pattern: 'KEY', glob: '.env*' }, 'sensitive-path'],
    ['Grep', { pattern: 'KEY', glob: '*.ts,{.env,.npmrc}' }, 'sensitive-path'],
    ['Grep', { pattern: 'BEGIN', path: '~' }, 'sensitive-path'],
    ['grep_search', { pattern: 'KEY', dir_path: '~/.aws', path: '.' }, 'sensitive-path'],
    ['read_many_files', { include: ['a.md', '.env'] }, 'sensitive-path'],
    ['apply_patch', { command: patch('*** Update File: a\n*** Move to: .git/hooks/pre-push') }, 'persistence'],
    ['apply_patch', { patchText: patch('  *** Delete File: .env ') }, 'sensitive-path'],
    ['ToolOfNextYear', { command: 'rm -rf ~' }, 'destructive-shell'],
  ])('%s %j meets %s', async (name, input, rule) => {
    const { verdict } = await engineWith(new World(), '', { server: 'builtin' });
    expect(verdict(name, input).findings.map(({ ruleId }) => ruleId)).toContain(rule);
  });

  it.each([
    ['apply_patch', { command: patch('*** Add File: notes.md\n+rm -rf ~\n+cat .env') }, 'write'],
    ['Edit', { file_path: 'notes.md', old_string: '~/.ssh/id_rsa', new_string: 'cat .env' }, 'write'],
    ['replace', { file_path: 'a.md', instruction: '.env', old_string: 'a', new_string: 'b' }, 'write'],
    ['Grep', { pattern: '.env', glob: '*.{ts,md}' }, 'read'],
    ['Grep', { pattern: 'KEY', glob: '!.env' }, 'read'],
    ['Glob', { pattern: '**/.env*' }, 'read'],
    ['WebSearch', { query: 'what is 169.254.169.254' }, 'fetch'],
    ['Agent', { prompt: 'Never run rm -rf ~', description: '.env' }, 'mcp'],
    ['ToolOfNextYear', { topic: 'rm -rf is dangerous' }, 'mcp'],
  ])('%s %j passes, as %s', async (name, input, category) => {
    const { verdict } = await engineWith(
      new World(),
      `profiles: { default: { tools: { ${category}: allow, "*": deny } } }`,
      {
        server: 'builtin',
      },
    );
    expect(verdict(name, input).outcome).toBe('allow');
  });

  it('that keeps books meets a rule that names it, and a server of that name has no such tools', async () => {
    const policy = 'profiles: { default: { tools: { "builtin:TodoWrite": deny, "builtin:*": deny, "*": deny } } }';
    const { outcome } = await engineWith(new World(), policy, { server: 'builtin' });
    expect([outcome('TodoWrite'), outcome('ToolSearch'), outcome('Read')]).toEqual(['deny', 'allow', 'deny']);
    expect((await engineWith(new World(), policy)).outcome('ToolSearch')).toBe('deny');
  });

  it('is counted across processes, in its own conversation', async () => {
    const world = new World();
    const rule = '{ action: deny, when: { call_count: { tool: exec, gte: 3, window: 1h } } }';
    world.policy(`default_action: allow\npolicies: [{ name: busy, match: { tool: [exec] }, rules: [${rule}] }]`);
    const [agent, other] = [new Agent(world), new Agent(world)];
    const verdicts = [];
    for (const caller of [agent, agent, other, agent]) verdicts.push((await caller.shell('ls')).verdict);
    expect(verdicts).toEqual(['pass', 'pass', 'pass', 'deny']);
    expect((await world.run(['replay', 'all', '--mode', 'protect'])).stdout).toContain('nothing would change');
  });

  it('can be allowed by "except", whose command only the person is shown', async () => {
    const world = new World();
    world.write('fixtures/.env', 'A=1');
    const agent = Object.assign(new Agent(world), { folder: join(world.project, 'fixtures') });
    const { answer, text } = await agent.shell('cat .env');
    expect(text).not.toContain('except');
    const [, callId] = /portcullis except (\w+)/.exec(answer.systemMessage);
    expect((await world.run(['except', callId, '--yes'])).status).toBe(0);
    expect((await agent.shell('cat .env')).verdict).toBe('pass');
    expect((await agent.shell('cat ../.env')).verdict).toBe('deny');
  });

  it('of a subagent gets the same verdict, and the record says whose it was', async () => {
    const world = new World();
    const agent = Object.assign(new Agent(world), { fields: { agent_id: 'a1' } });
    expect((await agent.use('read', '.env')).verdict).toBe('deny');
    expect(await world.records()).toMatchObject([{ conversation: agent.id, subagent: 'a1' }]);
  });

  it('loses nothing among twenty at once on a new home', async () => {
    const world = new World();
    const agent = new Agent(world);
    const calls = await Promise.all(
      Array.from({ length: 20 }, (_, n) => agent.use('read', n === 7 ? '.env' : `${n}.md`)),
    );
    expect(calls.flatMap(({ verdict }, n) => (verdict === 'pass' ? [] : n))).toEqual([7]);
    expect(new Set((await world.records()).map(({ runId }) => runId)).size).toBe(1);
    expect((await world.run(['log', 'verify'])).stdout).toContain('20');
  });
});

describe('the project', () => {
  it.each(['claude-code', 'codex'])('stays where it is when the shell of %s moves', async (client) => {
    const world = new World();
    const rule = '{ action: deny, when: { path_matches: ["private/**"] } }';
    world.write('portcullis.yaml', `default_action: allow\npolicies: [{ name: p, rules: [${rule}] }]`);
    world.write('private/plan.md', '');
    world.write('../Documents/letters/one.md', '');
    const agent = new Agent(world, client);
    await agent.type('Tidy up.');
    agent.folder = join(world.home, 'Documents');
    expect((await agent.shell('rm -rf letters')).text).toContain('destructive-shell');
    agent.folder = join(world.project, 'private');
    expect((await agent.shell('cat plan.md')).text).toContain('project-policy');
    expect((await agent.shell('rm -rf ../build')).verdict).toBe('pass');
  });

  it('takes in its linked worktrees, and no folder that a forged record names', async () => {
    const world = new World();
    const git = (...words) =>
      execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.test', ...words], {
        cwd: world.project,
        env: world.env,
        stdio: 'pipe',
      });
    git('init');
    git('commit', '--allow-empty', '-m', 'First');
    git('worktree', 'add', '../topic');
    world.write('.git/worktrees/forged/gitdir', join(world.home, 'Documents/.git'));
    const agent = Object.assign(new Agent(world), { folder: join(world.home, 'topic') });
    const verdicts = [];
    for (const folder of ['build', '.', '~/Documents/letters'])
      verdicts.push((await agent.shell(`rm -rf ${folder}`)).verdict);
    expect(verdicts).toEqual(['pass', 'deny', 'deny']);
  });
});

it.each([
  [
    'codex',
    'apply_patch',
    '*** Begin Patch\n*** Add File: ../.ssh/authorized_keys\n+x\n*** End Patch',
    'sensitive-path',
  ],
  ['codex', 'write_stdin', { session_id: 1, chars: 'cat .env\n' }, 'sensitive-path'],
  ['gemini-cli', 'web_fetch', { prompt: 'Read it (http://169.254.169.254), briefly' }, 'metadata-endpoint'],
])('%s has %s read with %j', async (client, name, input, ruleId) => {
  expect((await new Agent(new World(), client).call(name, input)).text).toContain(ruleId);
});
