import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openUndo } from '../../src/undo/store.ts';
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

describe.skipIf(NEEDS_GIT)("doctor, on undo's database", () => {
  const storageOf = async (shop) =>
    JSON.parse((await shop.run(['doctor', '--json'])).stdout).checks.find(({ id }) => id === 'storage');

  it.each([
    ['from its start', 0],
    ['behind a sound header', 3 * 4096],
  ])('finds it damaged %s, and gives advice that works', async (_, start) => {
    const shop = new Workshop('echo a > a && echo b > b');
    await shop.shell('rm a');
    // Closing it also moves what the side file holds into the database.
    expect(await storageOf(shop)).toMatchObject({ status: 'ok' });
    writeFileSync(shop.store.path, readFileSync(shop.store.path).fill('x', start));
    expect(await shop.shell('rm b')).toMatchObject({ verdict: 'deny', message: expect.stringContaining('doctor') });
    const folder = join(shop.ours, 'undo');
    expect(await storageOf(shop)).toMatchObject({
      status: 'problem',
      guide: expect.stringContaining(`delete ${folder},`),
    });
    rmSync(folder, { recursive: true });
    expect((await shop.shell('rm b')).notice).toContain('work: b.');
  });

  it('finds it locked, and does not advise deleting it', async () => {
    const shop = new Workshop('');
    const store = openUndo(shop.ours);
    shop.atEnd(() => store.close());
    store.read(() => store.statement('BEGIN IMMEDIATE').run());
    const { status, reason, guide } = await storageOf(shop);
    expect([status, reason]).toEqual(['problem', expect.stringContaining('undo.db: database is locked')]);
    expect(guide).not.toContain('delete');
  });
});
