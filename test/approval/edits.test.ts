import { describe, expect, it } from 'vitest';
import { Agent } from '../hooks/agents.ts';
import { World } from '../support/world.ts';
import { inboxOf, push, start } from './support.ts';

const { command } = push('main');
const DENY = 'guards: { git-destructive: deny }';
const ENV = { APPROVAL_MODE: 'web', APPROVAL_TIMEOUT_SECONDS: '200' };

/** Each makes a call that has to wait, and says whether it was let through. */
const DOORS = {
  wrapper: async (world) => 'result' in (await (await start(world, ENV)).client.call('run_command', { command })),
  hook: async (world) => (await new Agent(world, 'codex', ENV).shell(command)).verdict !== 'deny',
};

describe.each(Object.keys(DOORS))('an edit of the policy while a call waits in a %s', (door) => {
  async function waiting() {
    const world = new World();
    const inbox = inboxOf(world);
    const passes = DOORS[door](world);
    const decision = async () => (await world.records()).find(({ phase }) => phase === 'decision');
    return { world, inbox, passes, decision, id: (await inbox.next()).id };
  }

  it('counts for a yes that follows it at once', async () => {
    const { world, inbox, passes, id } = await waiting();
    world.policy(DENY);
    inbox.answer(id, { choice: 'once', approver: 'command' });
    expect(await passes).toBe(false);
  });

  it.each([
    [DENY, false, 'blocked'],
    ['profiles: { default: { tools: { exec: deny } } }', false, 'blocked'],
    ['mode: observe', true, 'flagged'],
    [`mode: observe\n${DENY}`, true, 'flagged'],
  ])('ends the wait with no answer: %j', async (policy, wanted, recorded) => {
    const { world, inbox, passes, decision } = await waiting();
    world.policy(policy);
    expect([await passes, inbox.pending(), (await decision()).decision]).toEqual([wanted, [], recorded]);
  });
});
