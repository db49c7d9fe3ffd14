import { describe, expect, it } from 'vitest';
import { World } from '../support/world.ts';
import { Agent } from './agents.ts';

const SCRIPT = 'python3 tidy.py';

/** A conversation that has begun, so that deciding its next call needs no write. */
async function begin(world, client, env) {
  const agent = new Agent(world, client, env);
  await agent.shell('ls');
  return agent;
}

function lock(world) {
  const database = world.database('state.db');
  database.exec('BEGIN IMMEDIATE');
  return () => database.exec('ROLLBACK');
}

describe.concurrent('while state.db is locked', () => {
  it.for([
    ['that would pass', SCRIPT, 'request'],
    ['that the client would ask about', 'git push --force origin main', 'decision'],
  ])('a call %s is refused, and the log says so', async ([, command, phase], context) => {
    const world = new World(context);
    const agent = await begin(world, 'claude-code', { APPROVAL_MODE: 'auto' });
    const unlock = lock(world);
    expect(await agent.shell(command)).toMatchObject({ verdict: 'deny', text: expect.stringContaining('locked') });
    unlock();
    expect((await world.records()).at(-1)).toMatchObject({
      phase,
      decision: 'blocked',
      ruleIds: ['state-unavailable'],
    });
    expect((await agent.shell(command)).verdict).not.toBe('deny');
  });

  it('nothing stays saved for a call that is refused', async (context) => {
    const world = new World(context);
    world.write('draft.md', 'words');
    const agent = await begin(world, 'codex');
    const unlock = lock(world);
    expect((await agent.shell('rm draft.md')).verdict).toBe('deny');
    unlock();
    expect(JSON.parse((await world.run(['undo', '--list', '--json'])).stdout)).toEqual([]);
  });

  it('observe lets the call pass', async (context) => {
    const world = new World(context);
    world.policy('mode: observe');
    const agent = await begin(world, 'codex');
    lock(world);
    expect((await agent.shell(SCRIPT)).verdict).toBe('pass');
  });

  it('a result with no id is still matched to its call', async (context) => {
    const world = new World(context);
    const agent = await begin(world, 'gemini-cli');
    await agent.shell(SCRIPT);
    const unlock = lock(world);
    await agent.send(agent.spelling.after(agent, ...agent.spelling.shell(SCRIPT), undefined, 'done'));
    unlock();
    const [request, response] = (await world.records()).slice(-2);
    expect(response).toMatchObject({ phase: 'response', callId: request.callId });
  });
});
