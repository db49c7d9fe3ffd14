// A scratch home with a folder for each client that takes a hook, and ways to call what `protect` wrote there.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringsIn } from '../../src/shared/json.ts';
import { World } from '../support/world.ts';

export const FILES = {
  'claude-code': '.claude/settings.json',
  codex: '.codex/hooks.json',
  'gemini-cli': '.gemini/settings.json',
  opencode: '.config/opencode/plugins/portcullis.js',
  cursor: '.cursor/hooks.json',
  'copilot-cli': '.copilot/hooks/portcullis.json',
};
export const CLAUDE = `../${FILES['claude-code']}`;

export function worldWith(...ids) {
  const world = new World();
  makeFolders(world.home, ids);
  return world;
}

export function makeFolders(home, ids) {
  for (const id of ids)
    mkdirSync(join(home, FILES[id].replace(/(\/plugins|\/hooks)?\/[^/]+$/, '')), { recursive: true });
}

export const hooksOf = (world, id) => JSON.parse(world.read(`../${FILES[id]}`)).hooks;
export const linesIn = (value) => stringsIn(value).filter((text) => / hook /.test(text));
export const namesIn = (world) =>
  readdirSync(world.home, { recursive: true })
    .filter((name) => !/^\.config([\\/]portcullis.*)?$/.test(name))
    .sort();

/** As a client does, with a PATH that has no Node.js. */
export function runLine(line, payload, env = {}) {
  const input = JSON.stringify(payload);
  return spawnSync('/bin/sh', ['-c', line], { input, env: { PATH: '/nowhere', ...env }, encoding: 'utf8' });
}

export function shellCall(world, command) {
  const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: 'call-1' };
  return { hook_event_name: 'PreToolUse', session_id: 'one', cwd: world.project, ...call };
}

export async function hookReport(world, id, options) {
  const { hooks } = JSON.parse((await world.run(['doctor', '--json'], options)).stdout);
  return hooks.find(({ client }) => client === id);
}
