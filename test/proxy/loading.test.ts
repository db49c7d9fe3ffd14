import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { greet, serveSessions } from '../remote/support.ts';
import { scriptsLoaded, sourcesLoaded } from '../support/loaded.ts';
import { connect } from '../support/wire.ts';
import { World } from '../support/world.ts';

/** `Hold` is how the rest gets loaded. */
const ON_DEMAND =
  /\/src\/(approval|judge|sandbox|dashboard|clients|transport\/remote|hooks|gate\/held(?!\/hold\.ts))\/|\/undici\//;
const PARSERS = /node_modules\/(yaml|zod)\//;

const among = (files, pattern) => files.filter((file) => pattern.test(file));

function loadedAfter(world, ...commands) {
  return sourcesLoaded(world, async (env) => {
    const proxy = await connect(world, {
      env: { ...env, APPROVAL_MODE: 'cli', APPROVAL_TIMEOUT_SECONDS: '0' },
      detached: true,
    });
    for (const command of commands) await proxy.client.call('run_command', { command });
    return proxy;
  });
}

it('loads nothing that the default policy does not use, to allow, flag and deny', async () => {
  const loaded = await loadedAfter(new World(), 'ls', 'sudo ls', 'cat .env');
  expect(among(loaded, /src\/engine\/engine/)).toHaveLength(1);
  expect(among(loaded, ON_DEMAND)).toEqual([]);
});

it('loads only what asks a person, once a call needs one', async () => {
  const loaded = await loadedAfter(new World(), 'git push --force');
  expect(among(loaded, /approval\/inbox/)).toHaveLength(1);
  expect(among(loaded, /src\/(judge|sandbox)|webhook|notify|undici/)).toEqual([]);
});

it('loads no HTTP library to answer an ordinary hook', async () => {
  const world = new World();
  const event = { session_id: 's', cwd: world.project, hook_event_name: 'PreToolUse', tool_name: 'Bash' };
  const scripts = await scriptsLoaded(world, (env) => {
    const child = world.start(['hook', 'claude-code'], { env });
    child.stdin.write(JSON.stringify({ ...event, tool_input: { command: 'ls' } }));
    return { child };
  });
  const files = scripts.map(({ filename }) => filename);
  expect(among(files, /hook\.js$/)).toHaveLength(1);
  expect(files.filter((file) => readFileSync(file, 'utf8').includes('llhttp'))).toEqual([]);
});

it('parses a policy once for each content', async () => {
  const world = new World();
  world.policy('mode: protect');
  expect(among(await loadedAfter(world), PARSERS)).not.toEqual([]);
  expect(among(await loadedAfter(world, 'sudo ls'), PARSERS)).toEqual([]);
  world.policy('mode: strict');
  expect((await (await connect(world)).client.call('run_command', { command: 'sudo ls' })).error.code).toBe(-31001);
});

it('loads no OAuth for a remote server until it is needed', async () => {
  const world = new World();
  const { url } = await serveSessions(world);
  const loaded = await sourcesLoaded(world, (env) => greet(world, url, { env }));
  expect(among(loaded, /transport\/remote/)).not.toEqual([]);
  expect(among(loaded, /undici\/lib\/dispatcher/)).not.toEqual([]);
  expect(among(loaded, /modelcontextprotocol\/client|undici\/index/)).toEqual([]);
});

it.each([
  ['used', ''],
  ['rejected', '--disallow-code-generation-from-strings'],
  ['none', '--import data:text/javascript,Object.defineProperty(process,`version`,{value:`v1`})'],
])('decides calls whatever becomes of the bytecode: %s', async (outcome, flags) => {
  const world = new World();
  await world.run(['wrap', '--', process.execPath, '-e', '']);
  const use = async (env) => {
    const proxy = await connect(world, { env });
    expect((await proxy.client.call('run_command', { command: 'cat .env' })).error.code).toBe(-31001);
    return proxy;
  };
  const scripts = await scriptsLoaded(world, use, flags);
  expect(new Set(scripts.map(({ bytecode }) => bytecode))).toEqual(new Set([outcome]));
});
