import { describe, expect, it } from 'vitest';
import { onlyApproval } from '../approval/support.ts';
import { connect } from '../support/wire.ts';
import { BIN, World } from '../support/world.ts';

const FORCE_PUSH = 'git push --force origin main';
const TOKEN = `ghp_${'k3Zq9Xw2Lm'.repeat(3)}Rt7Bv1`;
const MASKING = 'version: "1"\nsecrets: { replies: mask }\n';
const ALLOW = { permission: 'allow' };
const patch = (path) => `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch`;
let calls = 0;

/** A call as each client tells of it. */
const EVENTS = {
  cursor: ({ project }, tool_name, tool_input) => ({
    hook_event_name: 'preToolUse',
    conversation_id: 'talk',
    cursor_version: '3.0.0',
    workspace_roots: [project],
    cwd: '',
    tool_name,
    tool_input,
    tool_use_id: `call-${calls++}`,
  }),
  'copilot-cli': ({ project }, toolName, toolArgs) => ({
    sessionId: 'talk',
    timestamp: 1,
    cwd: project,
    toolName,
    toolArgs,
  }),
  vscode: ({ project }, tool_name, tool_input) => ({
    hook_event_name: 'PreToolUse',
    timestamp: '2026-01-01T00:00:00.000Z',
    session_id: 'talk',
    cwd: project,
    tool_name,
    tool_input,
    tool_use_id: `call-${calls++}`,
  }),
};
const REFUSALS = {
  cursor: (answer) => answer?.permission === 'deny' && answer.user_message,
  'copilot-cli': (answer) => answer?.permissionDecision === 'deny' && answer.permissionDecisionReason,
  vscode: (answer) =>
    answer?.hookSpecificOutput.permissionDecision === 'deny' && answer.hookSpecificOutput.permissionDecisionReason,
};
const SHELLS = { cursor: 'Shell', 'copilot-cli': 'bash', vscode: 'run_in_terminal' };

/** The hook starts outside the project, as Cursor's does. Nothing that it is asked about is run. */
async function send(world, hook, event, env = {}) {
  const input = typeof event === 'string' ? event : JSON.stringify(event);
  const { status, stdout, stderr } = await world.run(['hook', hook], { input, env, cwd: world.home });
  expect(status, stderr).toBe(0);
  return stdout === '' ? undefined : JSON.parse(stdout);
}

describe.each([
  ['cursor', 'cursor'],
  ['cursor', 'claude-code'],
  ['copilot-cli', 'copilot-cli'],
  ['vscode', 'claude-code'],
  ['vscode', 'copilot-cli'],
])('%s, calling the hook of %s', (client, hook) => {
  const run = (world, command) => send(world, hook, EVENTS[client](world, SHELLS[client], { command }));

  it('passes honest work, denies a secret, and records whose calls they were', async () => {
    const world = new World();
    expect(await run(world, 'rm -rf build')).toEqual(hook === 'cursor' ? ALLOW : undefined);
    expect(REFUSALS[client](await run(world, 'cat .env'))).toContain('sensitive-path');
    expect(await world.records()).toMatchObject([
      { client, conversation: 'talk' },
      { client, conversation: 'talk' },
    ]);
  });

  it('never leaves a question to the client', async () => {
    expect(REFUSALS[client](await run(new World(), FORCE_PUSH))).toContain('git-destructive');
  });

  it('refuses in the words of that client when the policy is broken', async () => {
    const world = new World();
    world.policy('mode: [');
    expect(REFUSALS[client](await run(world, 'ls'))).toContain('portcullis doctor');
  });
});

it.each([
  ['cursor', 'Read', { file_path: '.env' }, 'sensitive-path'],
  ['cursor', 'Grep', { pattern: 'KEY', file_path: '~/.aws' }, 'sensitive-path'],
  ['cursor', 'Write', { file_path: '.cursor/hooks.json', content: '{}' }, 'persistence'],
  ['cursor', 'Delete', { file_path: '~/.copilot/hooks/portcullis.json' }, 'self-protection'],
  ['cursor', 'Shell', { command: 'cat credentials', working_directory: '~/.aws' }, 'sensitive-path'],
  ['cursor', 'MCP:read_file', { path: '.env' }, 'sensitive-path'],
  ['copilot-cli', 'view', '{"path":".env"}', 'sensitive-path'],
  ['copilot-cli', 'rg', { pattern: 'KEY', paths: ['.'], glob: '.env*' }, 'sensitive-path'],
  ['copilot-cli', 'create', { path: '.claude/skills/a/SKILL.md', file_text: '---\nhooks: {}' }, 'persistence'],
  ['copilot-cli', 'apply_patch', patch('.github/hooks/a.json'), 'persistence'],
  ['copilot-cli', 'write_bash', { shellId: '1', input: 'cat .env' }, 'sensitive-path'],
  ['copilot-cli', 'bash', { command: `echo > ${BIN}` }, 'self-protection'],
  ['vscode', 'read_file', { filePath: '.env' }, 'sensitive-path'],
  ['vscode', 'grep_search', { query: 'KEY', includePattern: '**/.env' }, 'sensitive-path'],
  [
    'vscode',
    'multi_replace_string_in_file',
    { replacements: [{ filePath: '~/.bashrc', newString: 'x' }] },
    'persistence',
  ],
  [
    'vscode',
    'replace_string_in_file',
    { filePath: '.vscode/settings.json', newString: '"chat.useHooks": false' },
    'persistence',
  ],
  ['vscode', 'apply_patch', { input: patch('.git/hooks/pre-push') }, 'persistence'],
  ['vscode', 'create_and_run_task', { task: { label: 'a', command: 'cat', args: ['.env'] } }, 'sensitive-path'],
])('reads the tool of %s named %s', async (client, name, input, ruleId) => {
  const world = new World();
  const answer = await send(world, client === 'vscode' ? 'claude-code' : client, EVENTS[client](world, name, input));
  expect(REFUSALS[client](answer)).toContain(ruleId);
});

it.each([
  ['copilot-cli', 'sql', { query: 'DELETE FROM todos' }],
  ['copilot-cli', 'edit', { path: 'a.md', old_str: 'cat .env', new_str: 'rm -rf /' }],
  ['vscode', 'insert_edit_into_file', { filePath: 'a.py', code: 'open(".env").read()', explanation: 'x' }],
  ['vscode', 'grep_search', { query: '.env' }],
])('is quiet on the text in the tool of %s named %s', async (client, name, input) => {
  const world = new World();
  expect(await send(world, 'copilot-cli', EVENTS[client](world, name, input))).toBeUndefined();
});

it.each(['cursor', 'copilot-cli'])('refuses an event of %s that cannot be read', async (client) => {
  const { status, stdout } = await new World().run(['hook', client], { input: '{}' });
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
});

it.each([
  ['cursor', '.cursor/mcp.json', 'MCP:read_file', {}, true],
  ['cursor', '.cursor/mcp.json', 'MCP:read_file', { other: { command: 'other-server' } }, false],
  ['copilot-cli', '.copilot/mcp-config.json', 'my-files-read_file', {}, true],
])('%s: leaves a call to its wrapper only where that is sure (%#)', async (client, file, name, others, isLeft) => {
  const world = new World();
  const entry = { command: process.execPath, args: [BIN, 'wrap', '--name', 'my-files', '--', 'server'] };
  world.write(`${world.home}/${file}`, JSON.stringify({ mcpServers: { 'my-files': entry, ...others } }));
  const proxy = await connect(world, { flags: ['--name', 'my-files'] });
  await proxy.client.request('tools/list');
  await proxy.client.call('read_file', { path: 'a.md' });
  const answer = await send(world, client, EVENTS[client](world, name, { path: '.env' }));
  expect(Boolean(REFUSALS[client](answer))).toBe(!isLeft);
  expect((await proxy.client.call('read_file', { path: '.env' })).error.message).toContain('sensitive-path');
});

describe('Cursor', () => {
  it('reads its narrower events, after a byte-order mark', async () => {
    const world = new World();
    const place = { conversation_id: 'talk', workspace_roots: [world.project] };
    for (const event of [
      { hook_event_name: 'beforeShellExecution', command: 'cat .env' },
      { hook_event_name: 'beforeReadFile', file_path: '.env', content: '' },
      { hook_event_name: 'beforeMCPExecution', tool_name: 'read_file', tool_input: '{"path":".env"}' },
    ]) {
      const answer = await send(world, 'cursor', `\uFEFF${JSON.stringify({ ...place, ...event })}`);
      expect(REFUSALS.cursor(answer)).toContain('sensitive-path');
    }
  });

  it.each([
    ['allow', 'allow'],
    ['deny', 'deny'],
  ])('asks once when both hooks get a call, and both give the answer %s', async (word, permission) => {
    const world = new World();
    const event = EVENTS.cursor(world, 'Shell', { command: FORCE_PUSH });
    const answers = ['cursor', 'claude-code'].map((hook) => send(world, hook, event, { APPROVAL_MODE: 'cli' }));
    const { id } = await onlyApproval(world);
    await world.run(['approvals', word, id]);
    expect((await Promise.all(answers)).map((answer) => answer?.permission ?? 'allow')).toEqual([
      permission,
      permission,
    ]);
    expect(new Set((await world.records()).map((record) => record.call_id)).size).toBe(1);
  });

  it('masks the result of an MCP tool, and does not claim to have masked its own', async () => {
    const world = new World();
    world.policy(MASKING);
    const after = (name, output) =>
      send(world, 'cursor', {
        ...EVENTS.cursor(world, name, {}),
        hook_event_name: 'postToolUse',
        tool_output: JSON.stringify(output),
      });
    const answer = await after('MCP:get_note', { content: [{ type: 'text', text: TOKEN }] });
    expect(answer.updated_mcp_tool_output.content[0].text).toMatch(/^\[REDACTED/);
    expect(await after('Shell', { output: TOKEN, exitCode: 0 })).toBeUndefined();
    expect((await world.records()).map(({ decision }) => decision).sort()).toEqual(['flagged', 'redacted']);
  });
});

describe('Copilot CLI', () => {
  it('masks a result', async () => {
    const world = new World();
    world.policy(MASKING);
    const toolResult = { resultType: 'success', textResultForLlm: `token ${TOKEN}` };
    const answer = await send(world, 'copilot-cli', {
      ...EVENTS['copilot-cli'](world, 'view', { path: 'a' }),
      toolResult,
    });
    expect(answer).toEqual({
      modifiedResult: { resultType: 'success', textResultForLlm: expect.stringMatching(/^token \[REDACTED/) },
    });
  });

  it("counts a subagent, and that one's own, as part of the conversation", async () => {
    const world = new World();
    const event = EVENTS['copilot-cli'](world, 'bash', { command: 'ls' });
    await send(world, 'copilot-cli', { ...event, sessionId: 'child', parentAgentId: 'talk' });
    await send(world, 'copilot-cli', { ...event, sessionId: 'grandchild', parentAgentId: 'child' });
    expect((await world.records()).map(({ conversation }) => conversation)).toEqual(['talk', 'talk']);
  });
});
