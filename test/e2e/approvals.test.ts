import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, it } from 'vitest';
import { onlyApproval } from '../approval/support.ts';
import { MODERN_SERVER, openClient, wrapped } from '../support/clients.ts';
import { World } from '../support/world.ts';

const CALL = { name: 'delete_everything', arguments: {} };
const choose = (choice) => ({ action: 'accept', content: { choice } });

async function open(kind, onPrompt, env = {}) {
  const world = new World();
  world.policy('profiles: { default: { tools: { "*": approve } } }');
  const prompts = [];
  const handler = ({ params }) => prompts.push(params.message) && onPrompt(params, world);
  const client = await openClient(world, kind, wrapped(MODERN_SERVER), {
    env: { APPROVAL_MODE: 'auto', ...env },
    capabilities: onPrompt ? { elicitation: {} } : {},
    prepare: (client) =>
      onPrompt && client.setRequestHandler(kind === '1.x' ? ElicitRequestSchema : 'elicitation/create', handler),
  });
  const call = async (params = CALL) => (await client.callTool(params)).content[0].text;
  return { world, prompts, call };
}

async function answerInInbox(world, word) {
  const { id } = await onlyApproval(world);
  await world.run(['approvals', word, id]);
}

describe.each(['1.x', '2.x on 2026-07-28'])('the %s client', (kind) => {
  it('is asked each time after "once", and no more after "run"', async () => {
    const choices = ['once', 'run'];
    const { world, prompts, call } = await open(kind, () => choose(choices.shift()));
    for (const _ of [1, 2, 3]) expect(await call()).toBe('pretended to');
    expect(prompts).toHaveLength(2);
    expect(prompts[0]).toContain('modern: delete_everything');
    const records = await world.records();
    expect(new Set(records.map(({ callId }) => callId)).size).toBe(3);
    expect(records[1].approval).toEqual({ granted: true, approver: 'client', choice: 'once' });
  });

  it.each([choose('deny'), { action: 'decline' }])('refuses the call with %j', async (reply) => {
    await expect((await open(kind, () => reply)).call()).rejects.toThrow('denied');
  });

  it('can dismiss the prompt, and retry after a yes in the inbox', async () => {
    const { world, prompts, call } = await open(kind, () => ({ action: 'cancel' }));
    await expect(call()).rejects.toThrow('can still approve');
    await answerInInbox(world, 'allow');
    expect(await call()).toBe('pretended to');
    expect(prompts).toHaveLength(1);
  });

  it('loses to an earlier answer in the inbox', async () => {
    const { call } = await open(kind, (_, world) => answerInInbox(world, 'deny').then(() => choose('once')));
    await expect(call()).rejects.toThrow('denied');
  });

  it.each([
    ['declares no elicitation', undefined, {}],
    ['is set to web', () => choose('deny'), { APPROVAL_MODE: 'web' }],
  ])('waits for the inbox where it %s', async (_, onPrompt, env) => {
    const { world, call } = await open(kind, onPrompt, env);
    expect((await Promise.all([call(), answerInInbox(world, 'allow')]))[0]).toBe('pretended to');
  });

  it('is refused at once with none', async () => {
    const { prompts, call } = await open(kind, () => choose('once'), { APPROVAL_MODE: 'none' });
    await expect(call()).rejects.toMatchObject({ code: -31003 });
    expect(prompts).toEqual([]);
  });
});

it('lets a late yes in the prompt of a 2025 client serve its retry', async () => {
  const answer = {};
  answer.promise = new Promise((resolve) => Object.assign(answer, { resolve }));
  const { world, prompts, call } = await open('1.x', () => answer.promise, { APPROVAL_TIMEOUT_SECONDS: '0.2' });
  await expect(call()).rejects.toThrow('can still approve');
  answer.resolve(choose('once'));
  await expect.poll(async () => (await world.run(['approvals'])).stdout).toContain('Nothing waits');
  expect(await call()).toBe('pretended to');
  expect(prompts).toHaveLength(1);
});

it("carries one yes across the server's own rounds", async () => {
  const reply = ({ message }) =>
    message === 'Your name?' ? { action: 'accept', content: { name: 'you' } } : choose('once');
  const { prompts, call } = await open('2.x on 2026-07-28', reply);
  expect(await call({ name: 'greet', arguments: {} })).toBe('Hello, you');
  expect(prompts).toEqual([expect.stringContaining('Portcullis asks'), 'Your name?']);
});
