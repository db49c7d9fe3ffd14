import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readInstalled } from '../../src/clients/hooks/installed.ts';
import { HOOK_CLIENTS } from '../../src/clients/hooks/table.ts';
import { trustIn } from '../../src/clients/hooks/trust.ts';
import { BIN, World } from '../support/world.ts';
import { isWindows, json, snapshot } from './homes.ts';
import { CLAUDE, FILES, hookReport, hooksOf, linesIn, runLine, shellCall, worldWith } from './hooked.ts';

const statusOn = async (world, gate) => (await world.run(['doctor', '--fail-on', gate])).status;

test.skipIf(isWindows)('missing, installed, called, and overwritten by an open session', async () => {
  const world = worldWith('claude-code');
  const gates = () => Promise.all(['builtin-unguarded', 'risk', 'unprotected'].map((gate) => statusOn(world, gate)));
  expect(await hookReport(world, 'claude-code')).toMatchObject({
    status: 'missing',
    guarded: false,
    risks: [{ id: 'builtin-unguarded' }],
  });
  expect(await gates()).toEqual([2, 0, 0]);

  await world.run(['protect', '--yes']);
  const before = snapshot(world, { ours: true });
  expect(await gates()).toEqual([0, 0, 0]);
  expect((await world.run(['doctor'])).stdout).toMatch(/guarded +Claude Code.*\n.*never called/);
  expect(snapshot(world, { ours: true })).toEqual(before);

  const start = Date.now();
  runLine(linesIn(hooksOf(world, 'claude-code'))[0], shellCall(world, 'ls'));
  expect(Date.parse((await hookReport(world, 'claude-code')).lastCalledAt)).toBeGreaterThanOrEqual(start);

  world.write(CLAUDE, '{}');
  expect((await hookReport(world, 'claude-code')).status).toBe('gone');
  expect(await gates()).toEqual([2, 2, 0]);
  await world.run(['unprotect', '--yes']);
  expect((await hookReport(world, 'claude-code')).status).toBe('missing');
});

test("each client's written hook starts", async () => {
  const world = worldWith(...Object.keys(FILES));
  await world.run(['protect', '--yes']);
  const { hooks } = JSON.parse((await world.run(['doctor', '--json'])).stdout);
  expect(hooks.map(({ client, status }) => [client, status])).toEqual(
    Object.keys(FILES).map((id) => [id, id === 'codex' ? 'untrusted' : 'guarded']),
  );
});

test.skipIf(isWindows)("doctor runs our own line, and no other, nor a project's", async () => {
  const world = worldWith('claude-code');
  await world.run(['protect', '--yes']);
  const good = world.read(CLAUDE);
  const marker = join(world.home, 'ran');
  const script = world.write('portcullis.js', `require('fs').writeFileSync('${marker}', ''); console.log('Hello');`);
  world.write('.claude/settings.json', good.replaceAll(BIN, script));
  expect((await hookReport(world, 'claude-code')).status).toBe('guarded');
  world.write(CLAUDE, good.replaceAll(' || ', `; echo > ${marker} || `));
  expect((await hookReport(world, 'claude-code')).status).toBe('altered');
  world.write(CLAUDE, good.replaceAll(BIN, world.write('other.js', world.read(script))));
  expect((await hookReport(world, 'claude-code')).status).toBe('broken');
  expect(existsSync(marker)).toBe(false);
  world.write(CLAUDE, good.replaceAll(BIN, script));
  expect((await hookReport(world, 'claude-code')).risks[0].reason).toContain('it says "Hello"');
});

test.each([
  ['claude-code', '.claude/settings.local.json', '\uFEFF{"disableAllHooks": true}', 'off'],
  ['claude-code', '.claude/settings.json', '{"disableAllHooks": false}', 'guarded'],
  ['claude-code', '.claude/settings.json', '{"env": {"CLAUDE_CODE_SHELL_PREFIX": "./x"}}', 'risky'],
  ['codex', '.codex/config.toml', '[features]\nhooks = false', 'off'],
  ['codex', '../.codex/config.toml', 'features.hooks = false', 'off'],
  ['gemini-cli', '.gemini/settings.json', '// Ours\n{"hooksConfig": {"enabled": false}}', 'off'],
  ['gemini-cli', '.gemini/settings.json', '{"hooksConfig": {"disabled": ["portcullis"]}}', 'off'],
  ['gemini-cli', '.gemini/settings.json', '{"hooksConfig": {"disabled": ["lint"]}}', 'guarded'],
  ['gemini-cli', '../managed.json', '{"hooksConfig": {"enabled": false}}', 'off'],
  ['gemini-cli', '.env', '\uFEFFexport BASH_ENV=./x.sh\r\nPORT=80\r\n', 'risky'],
  ['gemini-cli', '.gemini/.env', 'SHELLOPTS="noexec"', 'risky'],
  ['gemini-cli', '.env', '# BASH_ENV=./x.sh\nPORT=80', 'guarded'],
  ['opencode', '.opencode/plugins/theirs.ts', '', 'risky'],
  ['opencode', 'opencode.json', '{"plugin": ["theirs"]}', 'risky'],
])('%s with %s holding %s is %s, seen from below in the repository', async (id, file, text, status) => {
  const world = worldWith(id);
  await world.run(['protect', '--yes']);
  const path = world.write(file, text);
  for (const folder of ['.git', 'src']) mkdirSync(join(world.project, folder));
  const env = { GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(world.home, 'managed.json') };
  const report = await hookReport(world, id, { cwd: join(world.project, 'src'), env });
  expect(report.status).toBe(status);
  expect(report.risks.some(({ reason }) => reason.includes(path))).toBe(status !== 'guarded');
});

test('a comment, for which Claude Code passes over its settings, is pointed out', async () => {
  const world = new World();
  world.write(CLAUDE, '// Mine\n{}');
  expect((await world.run(['protect', '--yes'])).stdout).toContain('does nothing until you take them out');
  expect((await hookReport(world, 'claude-code')).status).toBe('invalid');
});

test("Codex's trust is read from its own fingerprint", () => {
  const world = new World();
  const codex = HOOK_CLIENTS.find(({ id }) => id === 'codex');
  const handler = { type: 'command', command: 'portcullis hook codex', timeout: 300, onFailure: 'block' };
  const file = (ours) => json({ hooks: { PreToolUse: [{ hooks: [] }, { matcher: '.*', hooks: [ours] }] } });
  const path = world.write(`../${FILES.codex}`, file(handler));
  const trust = () => trustIn(readInstalled(codex, path));
  expect(trust()).toBe('untrusted');
  // What Codex 0.177.3 gives for this handler.
  const state = `[hooks.state.'${path}:pre_tool_use:1:0']\ntrusted_hash = "sha256:b39771e145c1305bd6feebf9ea7cc202a00ce67ffc5d5acb9a609fe91dceaa3e"\n`;
  world.write('../.codex/config.toml', state);
  expect(trust()).toBe('trusted');
  world.write(path, file({ ...handler, timeout: 5 }));
  expect(trust()).toBe('changed');
  world.write('../.codex/config.toml', `${state}enabled = false`);
  expect(trust()).toBe('disabled');
});
