import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { gistOf } from '../../src/facts/effects/description.ts';
import { connect } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { createScratch } from './scratch.ts';

const { root, judge, remove } = createScratch();
afterAll(remove);

function write(path, text) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}
const targets = (call) =>
  judge(call)
    .facts.deeds.filter(({ kind }) => kind !== 'destructive-tool')
    .map(({ target }) => target);

describe('a deed names its target', () => {
  write('package.json', '{ "name": "@acme/widgets" }');
  test.each([
    ['git push -f upstream HEAD:refs/heads/main', 'upstream/main'],
    ['git push origin :old', 'deleting origin/old'],
    ['git push --delete origin old', 'deleting origin/old'],
    ['dropdb shop', 'shop'],
    ['helm uninstall postgres -n billing', 'billing postgres'],
    ['gh issue delete 7', 'issue 7'],
    ['npm publish', '@acme/widgets'],
    ['fly deploy --app shop', 'shop'],
    ['pkill node', 'node'],
    ['mongosh "mongodb://ann:hunter2@db/shop?password=hunter2" --eval "db.dropDatabase()"', 'mongodb://db/shop'],
    [['drop-collection', { database: 'shop', collection: 'orders' }], 'shop orders'],
    [['create_refund', { payment_intent: 'pi_1', amount: 5 }], 'pi_1'],
    ['dropdb "$NAME"', undefined],
    ['git push --mirror origin', undefined],
    ['pnpm -r publish', undefined],
  ])('%j', (call, target) => {
    expect(targets(call)).toEqual([target]);
  });

  test('each of those that a loop comes to, and none once there are too many to list', () => {
    expect(targets('for name in a b; do dropdb $name; done')).toEqual(['a', 'b']);
    expect(targets(Array.from({ length: 40 }, (_, index) => `dropdb a${index}`).join(';'))).toContain(undefined);
  });
});

describe('a push with a lease', () => {
  write('.git/refs/remotes/origin/HEAD', 'ref: refs/remotes/origin/next\n');
  test.each([
    ['ref: refs/heads/topic\n', 'git push --force-with-lease', []],
    ['ref: refs/heads/topic\r\n', 'cd src && git push --force-with-lease origin HEAD', []],
    ['ref: refs/heads/topic\n', 'git push --force-with-lease origin next', ['git-destructive']],
    ['ref: refs/heads/topic\n', 'git switch main && git push --force-with-lease', ['git-destructive']],
    ['ref: refs/heads/topic\n', 'ssh build git push --force-with-lease', ['git-destructive']],
    ['ref: refs/heads/next\n', 'git push --force-with-lease', ['git-destructive']],
    ['0123456789abcdef\n', 'git push --force-with-lease', ['git-destructive']],
  ])('with HEAD at %j: %s', (head, command, stops) => {
    write('.git/HEAD', head);
    expect(judge(command).stops).toEqual(stops);
  });
});

describe("a tool's definition", () => {
  const hinted = { annotations: { destructiveHint: true } };
  const DESCRIBED = [
    ['sunset', { description: 'Deletes a project. Use with care.' }, 'resource-destructive'],
    ['delete_task', { description: 'Delete a task. This cannot be undone.' }, 'resource-destructive'],
    ['reset_workspace', hinted, 'resource-destructive'],
    ['merge_stage', { description: 'Merges the changes of a stage to production.' }, 'production-deploy'],
    ['create_adjustment', { description: 'This tool will refund part of a transaction.' }, 'payment'],
  ];

  test.each(DESCRIBED)('makes %s ask', (name, definition, ruleId) => {
    expect(judge([name, { id: 'a' }]).stops).toEqual([]);
    expect(judge([name, { id: 'a' }, definition]).stops).toEqual([ruleId]);
    const recorded = { ...definition, description: gistOf(definition.description) };
    expect(judge([name, { id: 'a' }, recorded]).stops).toEqual([ruleId]);
  });

  test.each([
    ['delete_comment', { id: 'a' }, 'Permanently deletes a comment.'],
    ['delete_task', { id: 'a' }, 'Moves a task to the trash. It is not permanently deleted.'],
    ['manage_database', { action: 'list' }, 'Delete, create or list databases. Deleting is permanent.'],
    ['execute_sql', { sql: 'select 1' }, 'Runs SQL. Changes are irreversible.'],
  ])('does not make %s ask', (name, given, description) => {
    expect(judge([name, given, { description, ...hinted }]).stops).toEqual([]);
  });

  test('never lifts what the name says', () => {
    const annotations = { destructiveHint: false, readOnlyHint: true };
    const definition = { description: 'Lists one draft comment of a test database. A dry run.', annotations };
    expect(judge(['drop_database', { id: 'a' }, definition]).stops).toEqual(['resource-destructive']);
  });

  test('lets only a declared argument say that the call is a rehearsal', () => {
    const call = (properties) => ['drop_database', { id: 'a', dryRun: true }, { inputSchema: { properties } }];
    expect(judge(call({ id: {}, dryRun: {} })).stops).toEqual([]);
    expect(judge(call({ id: {} })).stops).toEqual(['resource-destructive']);
  });
});

test('a description counts at the wrapper, in check and in replay, and a name at the hook', async () => {
  const world = new World();
  const tools = [{ name: 'sunset', description: 'Deletes a project.', inputSchema: { type: 'object' } }];
  const proxy = await connect(world, { tools, flags: ['--name', 'cloud'] });
  expect(JSON.stringify(await proxy.client.call('sunset', { id: 'shop' }))).toContain('resource-destructive');
  proxy.child.stdin.end();
  await proxy.child.exited;
  expect((await world.run(['check', 'cloud:sunset', '{"id":"shop"}'])).stdout).toContain('resource-destructive');
  expect((await world.run(['replay', 'latest', '--mode', 'strict'])).stdout).toMatch(/blocked.*resource-destructive/s);

  const event = {
    hook_event_name: 'PreToolUse',
    session_id: 'a',
    cwd: world.root,
    tool_use_id: '1',
    permission_mode: 'default',
  };
  const input = JSON.stringify({ ...event, tool_name: 'mcp__pay__create_refund', tool_input: { charge: 'a' } });
  const { hookSpecificOutput } = JSON.parse(
    (await world.run(['hook', 'claude-code'], { input, env: { APPROVAL_MODE: 'auto' } })).stdout,
  );
  expect(hookSpecificOutput.permissionDecision).toBe('ask');
  expect(hookSpecificOutput.permissionDecisionReason).toContain('move money');
});
