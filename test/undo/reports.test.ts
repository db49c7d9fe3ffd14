import { describe, expect, it } from 'vitest';
import { NEEDS_GIT, Workshop } from './support.ts';

describe.skipIf(NEEDS_GIT)('what a person is told', () => {
  it('does not include the deletion of a folder that stays', async () => {
    const shop = new Workshop('');
    await shop.shell('mkdir -p made/used made/spare && echo a > made/used/a && echo b > made/spare/b');
    shop.sh('echo mine > made/used/mine');
    const { status, stdout } = await shop.run(['undo', '--yes']);
    const deleted = [...stdout.matchAll(/delete +(\S+)/g)].map(([, name]) => name);
    expect([status, deleted.sort()]).toEqual([0, ['made/spare/', 'made/spare/b', 'made/used/a']]);
    expect(stdout).toContain('Took back 3 changes');
    expect(shop.sh('find made')).toBe('made\nmade/used\nmade/used/mine\n');
  });

  it.each([
    ['copilot-cli', { sessionId: 'one', toolName: 'bash', toolArgs: { command: 'rm plans' } }, { toolResult: {} }],
    [
      'cursor',
      {
        conversation_id: 'one',
        hook_event_name: 'preToolUse',
        tool_name: 'Shell',
        tool_input: { command: 'rm plans' },
      },
      { hook_event_name: 'postToolUse', tool_output: '' },
    ],
  ])('goes to standard error under %s, which has no line for it', async (client, call, result) => {
    const shop = new Workshop('echo for the week > plans');
    const send = (event) => shop.run(['hook', client], { input: JSON.stringify({ cwd: shop.project, ...event }) });
    await send(call);
    shop.sh('rm plans');
    const { status, stdout, stderr } = await send({ ...call, ...result });
    expect([status, stdout, stderr]).toEqual([0, '', expect.stringContaining('discarded uncommitted work: plans.')]);
  });
});
