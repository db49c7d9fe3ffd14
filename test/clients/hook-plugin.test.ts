// opencode's plugin, in front of a program that answers as the test says.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { pluginOf } from '../../src/clients/hooks/plugin.ts';
import { World } from '../support/world.ts';

const STAND_IN = `
const fs = require('fs');
const event = JSON.parse(fs.readFileSync(0, 'utf8'));
process.stderr.write(event.input.says ?? '');
setTimeout(() => {
  fs.appendFileSync(__dirname + '/events', JSON.stringify(event) + '\\n');
  process.stdout.write(event.input.answer ?? '');
  process.exitCode = event.input.status ?? 0;
}, event.hook === 'event' ? 300 : 0);`;

async function load({ node = process.execPath, mode } = {}) {
  const world = new World();
  const launcher = [node, world.write('stand-in.cjs', STAND_IN)];
  const path = join(world.project, 'plugin.mjs');
  const launch = { userHome: world.home, launcher, home: world.ours, mode };
  world.write(path, pluginOf(launch, { id: 'opencode', path, platform: process.platform }));
  const toasts = [];
  const client = { tui: { showToast: async ({ body }) => toasts.push(body.message) } };
  const hooks = await (await import(pathToFileURL(path).href)).Portcullis({ client, directory: world.project });
  const events = () =>
    world
      .read('events')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { world, hooks, toasts, events };
}

test('a denial is thrown, an output is assigned, and a message goes to the person alone', async () => {
  const { world, hooks, toasts, events } = await load();
  await hooks['tool.execute.before']({ tool: 'bash' }, { args: { command: 'ls' } });
  expect(events()).toEqual([
    {
      hook: 'tool.execute.before',
      input: { tool: 'bash' },
      output: { args: { command: 'ls' } },
      directory: world.project,
    },
  ]);
  const answer = JSON.stringify({ decision: 'deny', reason: 'No.', systemMessage: 'A way out' });
  await expect(hooks['tool.execute.before']({ answer }, {})).rejects.toThrow(/^No\.$/);
  expect(toasts).toEqual(['A way out']);
  const output = { title: 'ls', output: 'old' };
  await hooks['tool.execute.after']({ answer: '{"output": {"output": "new"}}' }, output);
  expect(output).toEqual({ title: 'ls', output: 'new' });
});

test.each([
  [{}, { status: 1 }],
  [{}, { answer: 'Hello' }],
  [{}, { answer: 'null' }],
  [{ node: '/nowhere/node' }, {}],
])('a failure stops a tool, and neither a prompt nor anything in observe mode: %j %j', async (options, input) => {
  const { hooks } = await load(options);
  for (const name of ['tool.execute.before', 'tool.execute.after'])
    await expect(hooks[name](input, {})).rejects.toThrow(/portcullis protect.*plugin\.mjs/);
  await expect(hooks['chat.message'](input, {})).resolves.toBeUndefined();
  const observing = await load({ ...options, mode: 'observe' });
  await expect(observing.hooks['tool.execute.before'](input, {})).resolves.toBeUndefined();
});

test("only a subagent's start is passed on, and its first call waits for that", async () => {
  const { hooks, events } = await load();
  for (const info of [{ id: 'a' }, { id: 'b', parentID: 'a' }])
    hooks.event({ event: { type: 'session.created', properties: { info } } });
  hooks.event({ event: { type: 'session.idle' } });
  await hooks['tool.execute.before']({}, {});
  expect(events().map(({ hook }) => hook)).toEqual(['event', 'tool.execute.before']);
});

test('that a call waits is shown from standard error, which comes before the answer', async () => {
  const { hooks, toasts } = await load();
  for (const says of ['A warning.\n', 'bash waits for you.\n']) await hooks['tool.execute.before']({ says }, {});
  expect(toasts).toEqual(['bash waits for you.']);
});
