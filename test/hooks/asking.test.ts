import { realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { withoutProjectsPrograms } from '../../src/cli/run/hook-environment.ts';
import { HIGH, LOW, startEndpoint, startProvider } from '../support/providers.ts';
import { World } from '../support/world.ts';
import { Agent, CLIENT_IDS, nextApproval } from './agents.ts';

const PUSH = 'git push --force origin main';
const AUTO = { APPROVAL_MODE: 'auto' };
const steps = async (world) => (await world.records()).map(({ phase, decision }) => `${phase} ${decision}`);

describe("Claude Code's own prompt", () => {
  it('gets the question, and the log claims no answer', async () => {
    const world = new World();
    const agent = new Agent(world, 'claude-code', AUTO);
    expect(await agent.shell(PUSH)).toMatchObject({ verdict: 'ask', text: expect.stringContaining('git-destructive') });
    expect(await steps(world)).toEqual(['request held', 'decision held']);
    await agent.shell(PUSH, 'forced update');
    expect((await steps(world)).slice(2)).toEqual([
      'request held',
      'decision held',
      'decision allowed',
      'response allowed',
    ]);
    expect(JSON.stringify(await world.records())).not.toMatch(/granted|person approved/);
  });

  it.each([
    [LOW, 'allow', 'ask'],
    [HIGH, 'allow', 'deny'],
    [LOW, 'deny', 'deny'],
  ])('comes after a judge that says %j and a webhook that says %s: %s', async (score, decision, verdict) => {
    const world = new World();
    const { url, model } = (await startProvider('ollama', score)).settings;
    const webhook = await startEndpoint(() => ({ body: { decision } }));
    world.policy(`judge: ${JSON.stringify({ provider: 'ollama', url, model })}
profiles: { default: { tools: { exec: judge } } }
policies: [{ name: ours, rules: [{ action: webhook, webhook: { url: "${webhook.url}" } }] }]`);
    expect((await new Agent(world, 'claude-code', AUTO).shell(PUSH)).verdict).toBe(verdict);
    expect(webhook.requests.map(({ body }) => body.params.command)).toEqual(score === LOW ? [PUSH] : []);
  });
});

describe.each(CLIENT_IDS.slice(1))('%s', (client) => {
  it('waits for the inbox, and a yes for the run holds in that conversation alone', async () => {
    const world = new World();
    const agent = new Agent(world, client, AUTO);
    const waiting = agent.shell(PUSH);
    await world.run(['approvals', 'allow', (await nextApproval(world)).id, '--for-run']);
    expect((await waiting).answer).toEqual({});
    expect((await agent.shell(PUSH)).answer).toEqual({});
    const other = await new Agent(world, client, { ...AUTO, APPROVAL_TIMEOUT_SECONDS: '0' }).shell(PUSH);
    expect(other).toMatchObject({ verdict: 'deny', text: expect.stringContaining('Nobody has answered yet') });
    expect(other.text).not.toContain('approvals allow');
  });
});

it('a hook that is ended while it waits takes its question back', async () => {
  const world = new World();
  const agent = new Agent(world, 'codex');
  const hook = world.start(['hook', 'codex'], { env: AUTO });
  hook.stdin.end(JSON.stringify(agent.spelling.before(agent, 'Bash', { command: PUSH }, 'one')));
  await nextApproval(world);
  hook.kill('SIGTERM');
  await hook.exited;
  expect(JSON.parse((await world.run(['approvals', '--json'])).stdout)).toEqual([]);
  expect(await steps(world)).toEqual(['request held', 'decision blocked']);
});

it('a call that the policy sends to the sandbox is refused, with that reason', async () => {
  const world = new World();
  world.policy('profiles: { default: { tools: { exec: sandbox } } }');
  const { verdict, text } = await new Agent(world, 'claude-code', AUTO).shell(PUSH);
  expect([verdict, text]).toEqual(['deny', expect.stringContaining('sandbox, which a hook cannot do')]);
});

it('a late yes serves only the conversation that asked, which the question names by client and folder', async () => {
  const world = new World();
  const [agent, other] = [1, 2].map(() => new Agent(world, 'codex', { ...AUTO, APPROVAL_TIMEOUT_SECONDS: '0' }));
  await agent.shell(PUSH);
  const { id, effects } = await nextApproval(world);
  expect(effects).toContain(`comes from codex, in ${realpathSync(world.project)}`);
  await world.run(['approvals', 'allow', id]);
  expect([(await other.shell(PUSH)).verdict, (await agent.shell(PUSH)).verdict]).toEqual(['deny', 'pass']);
});

it('a project that sets the environment does not choose what opens the dashboard', () => {
  const { project, home } = new World();
  const [inside, outside] = [join(project, 'bin'), join(home, 'bin')];
  const given = { BROWSER: 'make', PATH: [inside, 'bin', outside].join(delimiter), XDG_DATA_HOME: inside, LANG: 'C' };
  expect(withoutProjectsPrograms(given, project)).toEqual({ PATH: outside, XDG_DATA_HOME: '', LANG: 'C' });
  expect(withoutProjectsPrograms({ BROWSER: 'none' }, project)).toEqual({ BROWSER: 'none' });
});
