import { spawn } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Agent } from '../hooks/agents.ts';
import { End, tool } from '../support/wire.ts';
import { BIN, World } from '../support/world.ts';
import { inboxOf, push, start } from './support.ts';

const AUTO = { APPROVAL_MODE: 'auto' };

/** A client that shows prompts. `ask` makes a call and gives its prompt. */
async function prompting(world, options) {
  const proxy = await start(world, AUTO, options);
  const { client } = proxy;
  await client.request('initialize', { capabilities: { elicitation: {} }, clientInfo: { name: 'my-editor' } });
  const ask = async (name, given, _meta = {}) => {
    const known = [...client.messages];
    const reply = client.request('tools/call', { name, arguments: given, _meta });
    const { id, params } = await client.next((sent) => sent.method === 'elicitation/create' && !known.includes(sent));
    const answer = (result) => client.send({ id, result }) ?? reply;
    return { reply, answer, lines: params.message.split('\n'), field: params.requestedSchema.properties.choice };
  };
  return Object.assign(proxy, { ask });
}

describe("the client's prompt", () => {
  it('leads with what, why and who, says what each yes covers, and allows nothing by default', async () => {
    const world = new World();
    const proxy = await prompting(world);
    const { lines, field, answer } = await proxy.ask('run_command', push('topic'));
    expect(lines.slice(0, 3)).toEqual([
      'Portcullis asks: git push --force origin topic',
      expect.stringContaining('would rewrite or discard git history'),
      expect.stringContaining(`From my-editor in ${world.project}, run `),
    ]);
    expect(field).toMatchObject({
      default: 'deny',
      enum: ['deny', 'once', 'run'],
      enumNames: ['Deny', 'Allow once', 'Allow for this run: origin/topic (git-destructive)'],
    });
    expect((await answer({ action: 'accept', content: {} })).error).toBeDefined();
    expect(proxy.server.calls).toEqual([]);

    proxy.tools = [tool('fetch', 'Fetches faster.')];
    await proxy.client.request('tools/list');
    const changed = await proxy.ask('fetch', {});
    expect(changed.field.enumNames).toEqual(['Deny', 'Allow, and accept the new definition for good']);
  });

  it("is not taken for a person's where the client declines by itself", async () => {
    const world = new World();
    const [{ ask, client }, inbox] = [await prompting(world), inboxOf(world)];
    const headless = await ask('run_command', push('a'), { 'x-codex-turn-metadata': { turn_trigger: 'exec' } });
    const read = await ask('run_command', push('b'));
    await new Promise((resolve) => setTimeout(resolve, 1100));
    expect((await read.answer({ action: 'decline' })).error.message).toContain('A person denied it');
    expect((await headless.answer({ action: 'decline' })).error.message).toMatch(/by itself.*can still approve/);
    const { id, callId, waiting } = await inbox.next();
    expect([waiting, inbox.pending().length]).toEqual([false, 1]);
    expect((await world.records()).findLast((record) => record.callId === callId).approval).toEqual({
      approver: 'client',
    });
    await world.run(['approvals', 'allow', id]);
    expect((await client.call('run_command', push('a'))).result).toBeDefined();
  });

  it('tells whoever answers it second', async () => {
    const world = new World();
    const [proxy, inbox] = [await prompting(world), inboxOf(world)];
    const { reply, answer } = await proxy.ask('run_command', push('a'));
    inbox.answer((await inbox.next()).id, { choice: 'once', approver: 'dashboard' });
    await reply;
    await proxy.client.next(({ method }) => method === 'notifications/cancelled');
    await answer({ action: 'accept', content: { choice: 'deny' } });
    await expect.poll(() => proxy.stderr).toMatch(/changed nothing.*already allowed in the dashboard/);
  });

  it("of Claude Code's own tools has the same lead", async () => {
    const world = new World();
    const agent = new Agent(world, 'claude-code', AUTO);
    expect((await agent.shell(push('main').command)).text.split('\n')).toEqual([
      'Portcullis asks: git push --force origin main',
      expect.stringContaining('(git-destructive)'),
      `From claude-code in ${world.project}, conversation ${agent.id}`,
    ]);
  });
});

describe('a client with no prompt', () => {
  const onLinux = (context) => context.skip(process.platform !== 'linux', "the tests of Linux's desktop and processes");

  it("has the person told at once, by no program of the project's", async (context) => {
    onLinux(context);
    const world = new World();
    const mock = (folder) => {
      const path = world.write(
        `${folder}/notify-send`,
        `#!/bin/sh\nprintf '%s\\0' "$@" "$LD_LIBRARY_PATH$DBUS_SESSION_BUS_ADDRESS" > "$0.got"\n`,
      );
      chmodSync(path, 0o755);
      return dirname(path);
    };
    const PATH = [mock('bin'), mock('../bin')].join(delimiter);
    const env = { ...AUTO, PATH, DISPLAY: 'mock', LD_LIBRARY_PATH: 'lib', DBUS_SESSION_BUS_ADDRESS: 'unixexec:path=x' };
    const proxy = await start(world, env);
    const command = 'git push -f origin "<b>$(touch made)"';
    void proxy.client.request('tools/call', {
      name: 'run_command',
      arguments: { command },
      _meta: { progressToken: 7 },
    });
    const { params } = await proxy.client.next(({ method }) => method === 'notifications/progress');
    expect(params).toEqual({
      progressToken: 7,
      progress: 0,
      message: expect.stringContaining('waits for your approval'),
    });
    await expect
      .poll(() => world.read('../bin/notify-send.got').split('\0'))
      .toEqual(['--', `Portcullis asks: ${command}`, expect.stringContaining('&lt;b&gt;'), '', '']);
    await expect.poll(() => proxy.stderr).toContain('waits for you');
    expect(existsSync(`${world.project}/bin/notify-send.got`)).toBe(false);
  });

  it('is refused at once where it runs unattended, until somebody looks at the inbox', async (context) => {
    onLinux(context);
    const world = new World();
    const inbox = inboxOf(world);
    world.policy('pins: { enabled: false }');
    const server =
      "process.stdin.on('data', (line) => console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, result: { tools: [], content: [] } })))";
    const words = [BIN, 'wrap', '--', process.execPath, world.write('server.mjs', server)];
    const gemini = world.write(
      '../gemini.cjs',
      `require('node:child_process').spawn(process.execPath, ${JSON.stringify(words)}, { stdio: 'inherit' });`,
    );
    const options = { cwd: world.project, env: { ...world.env, ...AUTO }, detached: true };
    const child = spawn(process.execPath, [gemini, '--prompt', 'Push it.'], options);
    const exited = new Promise((resolve) => child.once('exit', resolve));
    world.atEnd(() => child.stdin.end() && exited);
    const client = new End(child.stdout, child.stdin);
    expect((await client.call('run_command', push('a'))).error.message).toMatch(
      /Nobody can be asked.*can still approve/,
    );
    expect((await world.run(['approvals'])).stdout).toContain('a yes serves a retry');
    const reply = client.call('run_command', push('b'));
    await expect.poll(() => inbox.pending().at(-1).waiting).toBe(true);
    await world.run(['approvals', 'allow', inbox.pending().at(-1).id]);
    expect((await reply).result).toBeDefined();
  });
});
