import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { IMAGE, useEngines } from '../support/engines.ts';
import { API_KEY, HIGH, LOW, MEDIUM, startEndpoint, startProvider } from '../support/providers.ts';
import { connect, textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { onlyApproval } from './support.ts';

const LIST = { command: 'ls' };
const withAction = (action) => `profiles: { default: { tools: { run_command: ${action}, "*": allow } } }\n`;

async function judged(action, score, { name = 'ollama', settings = {}, flags, env, more = '' } = {}) {
  const world = new World();
  const provider = await startProvider(name, score);
  const { url, model } = provider.settings;
  world.policy(`${withAction(action)}judge: ${JSON.stringify({ provider: name, url, model, ...settings })}\n${more}`);
  return {
    world,
    provider,
    ...(await connect(world, { flags, env: { GEMINI_API_KEY: API_KEY, JUDGE_API_KEY: API_KEY, ...env } })),
  };
}

const WEB = { APPROVAL_MODE: 'web' };
async function allowForRun(world) {
  await world.run(['approvals', 'allow', (await onlyApproval(world)).id, '--for-run']);
}

describe('the judge', () => {
  it.each([
    ['judge', MEDIUM, undefined],
    ['judge', HIGH, -31001],
    ['approve_high', MEDIUM, undefined],
    ['approve_high', HIGH, -31003],
    ['approve_medium', LOW, undefined],
    ['approve_medium', MEDIUM, -31003],
    ['judge', { not: 'a score' }, -31003],
  ])('under %s with %j gives %s', async (action, score, code) => {
    const { client, server } = await judged(action, score);
    expect((await client.call('run_command', LIST)).error?.code).toBe(code);
    expect(server.calls).toHaveLength(code ? 0 : 1);
  });

  it.each(['gemini', 'ollama', 'openai'])('records what %s said', async (name) => {
    const { world, client } = await judged('judge', HIGH, { name });
    await client.call('run_command', LIST);
    const row = world.database().prepare('SELECT judge_verdict, judge_reasoning, final_action FROM audit_logs').get();
    expect(Object.values(row)).toEqual(['high', HIGH.reasoning, 'deny']);
  });

  it("can only tighten: a guard's finding counts whatever the score", async () => {
    const { client } = await judged('approve_medium', LOW);
    expect((await client.call('run_command', { command: 'sudo ls' })).error.code).toBe(-31003);
    expect((await client.call('run_command', { command: 'cat .env' })).error.code).toBe(-31001);
  });

  it("still asks about a guard's finding, and shows it, once its own failure is allowed for the run", async () => {
    const { world, client } = await judged('approve_medium', { not: 'a score' }, { env: WEB });
    await Promise.all([client.call('run_command', LIST), allowForRun(world)]);
    expect((await client.call('run_command', { command: 'pwd' })).result).toBeDefined();
    void client.call('run_command', { command: 'sudo ls' });
    expect((await onlyApproval(world)).reasons.join()).toContain('sudo ls');
  });

  it('is told which programs run where a mask may hide one', async () => {
    const { client, provider } = await judged('judge', LOW);
    await client.call('run_command', LIST);
    await client.call('run_command', { command: 'PASSWORD=abc123;uptime' });
    expect(provider.shown.map(({ effects }) => effects)).toEqual([undefined, ['runs uptime']]);
  });

  it('asks no more about results that it cannot score, after a yes for the run', async () => {
    const { world, client } = await judged('allow', { not: 'a score' }, { settings: { results: true }, env: WEB });
    const fetched = () => client.call('fetch', { url: 'https://docs.example' });
    await Promise.all([fetched(), allowForRun(world)]);
    expect((await fetched()).result).toEqual(textResult('ok'));
  });

  it.each([
    [HIGH, 'deny'],
    [LOW, 'watch'],
  ])('that scores %j has notify told of the command', async (score, action) => {
    const { url, requests } = await startEndpoint();
    const { client } = await judged('judge', score, { more: `notify: { url: "${url}", on: [deny, watch] }` });
    await client.call('run_command', { command: 'sudo ls' });
    await expect.poll(() => requests.map(({ body }) => body)).toMatchObject([{ action, command: 'sudo ls' }]);
  });

  it('scores untrusted results where asked to, and no others', async () => {
    const { client, provider } = await judged('allow', HIGH, { settings: { results: true } });
    expect((await client.call('read_file', { path: 'a.txt' })).result).toBeDefined();
    expect((await client.call('fetch', { url: 'https://docs.example' })).error.code).toBe(-31002);
    expect(provider.requests).toHaveLength(1);
  });

  it('is not asked in observe', async () => {
    const { client, provider } = await judged('judge', HIGH, {
      settings: { results: true },
      flags: ['--mode', 'observe'],
    });
    await Promise.all([client.call('run_command', LIST), client.call('fetch', { url: 'https://docs.example' })]);
    expect(provider.requests).toEqual([]);
  });
});

describe('a webhook', () => {
  it.each([
    [{ body: { decision: 'allow' } }, false, undefined, 'allowed'],
    [{ body: { decision: 'deny', reason: 'Not today' } }, true, -31001, 'blocked'],
    [{ status: 500 }, false, -31003, 'blocked'],
    [{ status: 500 }, true, undefined, 'flagged'],
  ])('that answers %j, with fail_open %s, gives %s', async (reply, failOpen, code, decision) => {
    const world = new World();
    const { url } = await startEndpoint(() => reply);
    world.policy(
      `policies: [{ name: ask-ours, rules: [{ action: webhook, webhook: { url: "${url}", fail_open: ${failOpen} } }] }]`,
    );
    const { client, server } = await connect(world);
    expect((await client.call('run_command', LIST)).error?.code).toBe(code);
    expect(server.calls).toHaveLength(code ? 0 : 1);
    expect((await world.records())[1]).toMatchObject({ mcp_phase: 'webhook_result', decision });
  });

  it('lets nothing through whose answer cannot be recorded', async () => {
    const world = new World();
    const { url } = await startEndpoint(() => {
      world.database().exec('BEGIN IMMEDIATE');
      return { body: { decision: 'allow' } };
    });
    world.policy(`policies: [{ name: ask-ours, rules: [{ action: webhook, webhook: { url: "${url}" } }] }]`);
    const { client, server } = await connect(world);
    expect((await client.call('run_command', LIST)).error.data.ruleIds).toEqual(['audit-unavailable']);
    expect(server.calls).toEqual([]);
  });

  it('is told of a denial that comes just before the input ends', async () => {
    const world = new World();
    const { url, requests } = await startEndpoint();
    world.policy(`notify: { url: "${url}", on: [deny] }`);
    const { client, child } = await connect(world);
    void client.call('run_command', { command: 'cat .env' });
    child.stdin.end();
    await child.exited;
    expect(requests).toHaveLength(1);
  });

  it('is told of a denial by notify', async () => {
    const world = new World();
    const { url, requests } = await startEndpoint();
    world.policy(`notify: { url: "${url}", on: [deny] }`);
    const { client } = await connect(world);
    await client.call('run_command', { command: 'sudo ls' });
    await client.call('run_command', { command: 'cat .env' });
    await expect
      .poll(() => requests.map(({ body }) => body))
      .toMatchObject([{ action: 'deny', tool: 'exec', command: 'cat .env' }]);
  });
});

describe('the sandbox', () => {
  async function sandboxed(context, engines, env) {
    const world = new World();
    const { containers } = useEngines(context, world, ...engines);
    world.policy(`profiles: { default: { tools: { "*": sandbox } } }\nsandbox: { image: "${IMAGE}" }
guards: { sensitive-path: off }`);
    world.write('src/a b.txt', 'source');
    world.write('.env', 'TOKEN=made-up');
    return { world, containers, ...(await connect(world, { env })) };
  }

  it.for(['podman', 'bubblewrap'])("answers in the server's place under %s", async (engine, context) => {
    const { world, client, server } = await sandboxed(context, [engine]);
    const read = await client.call('run_command', { command: 'cat', args: ['a b.txt'], cwd: 'src' });
    expect(read.result).toMatchObject({ ...textResult('source'), isError: false });
    const { result } = await client.call('run_command', { command: 'grep -r TOKEN .; touch made' });
    expect(result.isError).toBe(true);
    expect(result.content[0].text).not.toContain('made-up');
    expect((await client.call('read_file', { path: 'a.txt' })).error.message).toContain('no shell command');
    expect(server.calls).toEqual([]);
    expect((await world.records())[2]).toMatchObject({ phase: 'response', sandbox: engine });
  });

  it('runs the first command of a call, in full and with its input', async (context) => {
    const { client } = await sandboxed(context, ['bubblewrap']);
    for (const [given, output] of [
      [{ command: 'echo first', script: 'echo second' }, 'first\n'],
      [{ commands: ['cd src', 'ls -1'] }, 'a b.txt\n'],
      [{ command: ['echo', 'a b', '|', 'wc', '-w'] }, '2\n'],
      [{ command: 'cat | cat # all', stdin: "it's *" }, "it's *"],
      [{ command: 'cat', stdin: '*' }, '*'],
    ]) {
      expect((await client.call('run_command', given)).result).toMatchObject(textResult(output));
    }
  });

  it('records that a command ran on the host, even if it is cancelled', async (context) => {
    const { world, client } = await sandboxed(context, [], { ALLOW_UNSANDBOXED_FALLBACK: 'true' });
    const command = 'echo started > mark; /bin/sleep 25';
    client.send({ id: 1, method: 'tools/call', params: { name: 'run_command', arguments: { command } } });
    await expect.poll(() => world.read('mark')).toBe('started\n');
    client.send({ method: 'notifications/cancelled', params: { requestId: 1 } });
    await expect
      .poll(() => world.records())
      .toMatchObject([
        { decision: 'held' },
        { decision: 'flagged', sandbox: 'host' },
        { phase: 'response', decision: 'error' },
      ]);
  });

  it('leaves no file in the project when a command runs out of memory', async (context) => {
    const { world, client } = await sandboxed(context, ['podman']);
    const { result } = await client.call('run_command', { command: 'dd if=/dev/zero of=/dev/null bs=400M count=1' });
    expect(result.content[0].text).toContain('status 137');
    expect(readdirSync(world.project).sort()).toEqual(['.env', 'src']);
  });

  it('leaves no container behind a cancelled call', async (context) => {
    const { client, containers } = await sandboxed(context, ['podman']);
    client.send({ id: 1, method: 'tools/call', params: { name: 'run_command', arguments: { command: 'sleep 25' } } });
    await expect.poll(containers).toHaveLength(1);
    client.send({ method: 'notifications/cancelled', params: { requestId: 1 } });
    await expect.poll(containers).toEqual([]);
    expect(client.messages).toEqual([]);
  });

  it('refuses with no engine, unless the fallback is allowed, which result and log then say', async (context) => {
    const call = ({ client }) => client.call('run_command', { command: 'echo hello' });
    expect((await call(await sandboxed(context, []))).error.message).toMatch(/install/i);
    const allowed = await sandboxed(context, [], { ALLOW_UNSANDBOXED_FALLBACK: 'true' });
    expect((await call(allowed)).result.content[0].text).toMatch(/UNSANDBOXED.*hello/s);
    expect(await allowed.world.records('--decision', 'flagged')).toMatchObject([{ sandbox: 'host' }]);
  });
});

describe('an approved call', () => {
  it.for(['allow', 'sandbox'])('does not run under %s until its decision can be recorded', async (action, context) => {
    const world = new World();
    useEngines(context, world);
    world.policy(`${withAction(action)}policies: [{ name: ask-first, rules: [{ action: ask }] }]`);
    const env = { ...WEB, ALLOW_UNSANDBOXED_FALLBACK: 'true' };
    const { client, server } = await connect(world, { env });
    const hasRun = () => server.calls.length > 0 || existsSync(join(world.project, 'mark'));
    const approved = async (meanwhile = () => {}) => {
      const reply = client.call('run_command', { command: 'echo ran > mark' });
      const { id } = await onlyApproval(world);
      meanwhile();
      await world.run(['approvals', 'allow', id]);
      return reply;
    };
    const log = world.database();
    expect((await approved(() => log.exec('BEGIN IMMEDIATE'))).error.data.ruleIds).toEqual(['audit-unavailable']);
    // A call that was forwarded all the same would reach the server before this does.
    await client.request('ping');
    expect(hasRun()).toBe(false);
    log.exec('ROLLBACK');
    expect((await approved()).error).toBeUndefined();
    expect(hasRun()).toBe(true);
  });
});
