import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, World } from '../support/world.ts';
import { isWindows, json, snapshot } from './homes.ts';
import { CLAUDE, FILES, hooksOf, linesIn, makeFolders, namesIn, runLine, shellCall, worldWith } from './hooked.ts';

const LINT = { type: 'command', command: './lint.sh' };
const SERVERS = { mcpServers: { notes: { command: 'notes-server' } } };

test('every client with a folder gets a hook, with no server, and unprotect leaves no file or folder', async () => {
  const world = worldWith(...Object.keys(FILES));
  const before = namesIn(world);
  const run = await world.run(['protect', '--yes']);
  expect(run).toMatchObject({ status: 0, stderr: '' });
  expect(run.stdout).toMatch(/Restart .*Codex CLI skips a hook/s);
  const blocking = [{ hooks: [{ timeout: 300, onFailure: 'block' }] }];
  expect(hooksOf(world, 'claude-code')).toMatchObject({ PreToolUse: blocking, PostToolUseFailure: blocking });
  expect(hooksOf(world, 'codex').UserPromptSubmit[0].hooks[0]).not.toHaveProperty('onFailure');
  expect(hooksOf(world, 'gemini-cli').BeforeTool).toMatchObject([{ matcher: '.*', hooks: [{ timeout: 300_000 }] }]);
  expect(JSON.parse(world.read('../.cursor/hooks.json'))).toMatchObject({
    version: 1,
    hooks: { preToolUse: [{ failClosed: true }] },
  });
  expect(hooksOf(world, 'copilot-cli').preToolUse).toMatchObject([{ timeoutSec: 300 }]);
  expect(world.read(`../${FILES.opencode}`)).toContain('tool.execute.before');
  expect(readdirSync(world.ours)).toEqual(['backups']);

  const hooked = snapshot(world);
  expect((await world.run(['protect', '--yes'])).stdout).toContain('nothing to change');
  expect(snapshot(world)).toEqual(hooked);
  expect(await world.run(['unprotect', '--yes'])).toMatchObject({ status: 0, stderr: '' });
  expect(namesIn(world)).toEqual(before);
});

test('a client with no folder, --no-hooks, a named server and a dry run get no hook', async () => {
  const world = worldWith('claude-code');
  world.write('.mcp.json', json(SERVERS));
  expect((await world.run(['protect', '--dry-run'])).stdout).toMatch(/\+ .*hook claude-code --home/);
  for (const words of [['notes'], ['--no-hooks'], ['codex']]) await world.run(['protect', '--yes', ...words]);
  expect(namesIn(world)).toEqual(['.claude', 'project', join('project', '.mcp.json')]);
  await world.run(['init', '--protect', '--yes']);
  await world.run(['unprotect', '--yes', 'notes']);
  expect(linesIn(hooksOf(world, 'claude-code'))).toHaveLength(4);
});

test('variables move the files, and unprotect finds them again without the variables', async () => {
  const world = worldWith('claude-code');
  const env = {
    CLAUDE_CONFIG_DIR: 'a',
    CODEX_HOME: 'b',
    GEMINI_CLI_HOME: 'c',
    XDG_CONFIG_HOME: 'd',
    COPILOT_HOME: 'e',
  };
  for (const folder of ['a', 'b', 'c/.gemini', 'd/opencode', 'e'])
    mkdirSync(join(world.project, folder), { recursive: true });
  await world.run(['protect', '--yes'], { env });
  const files = [
    'a/settings.json',
    'b/hooks.json',
    'c/.gemini/settings.json',
    'd/opencode/plugins/portcullis.js',
    'e/hooks/portcullis.json',
  ];
  expect(Object.keys(snapshot(world)).sort()).toEqual(files.map((file) => join(world.project, file)));
  await world.run(['unprotect', '--yes']);
  expect(snapshot(world)).toEqual({});
});

test("others' hooks stay, also one that was added to our group", async () => {
  const world = new World();
  const theirs = { matcher: 'Edit', hooks: [LINT, { ...LINT, command: 'lint.sh && portcullis hook claude-code' }] };
  world.write(CLAUDE, json({ hooks: { PreToolUse: [theirs] } }));
  await world.run(['protect', '--yes']);
  const hooks = hooksOf(world, 'claude-code');
  expect(hooks.PreToolUse).toMatchObject([theirs, { matcher: '*' }]);
  hooks.PostToolUse[0].hooks.push(LINT);
  world.write(CLAUDE, json({ hooks, theme: 'dark' }));
  expect((await world.run(['protect', '--yes'])).stdout).toContain('nothing to change');
  await world.run(['unprotect', '--yes']);
  const left = { PreToolUse: [theirs], PostToolUse: [{ matcher: '*', hooks: [LINT] }] };
  expect(world.read(CLAUDE)).toBe(json({ hooks: left, theme: 'dark' }));
});

test("Gemini CLI's one file takes servers and hook, and gives its bytes back in either order", async () => {
  const world = new World();
  const text = `// Mine\r\n${json(SERVERS, '\t').replaceAll('\n', '\r\n')}`;
  const path = world.write(`../${FILES['gemini-cli']}`, text);
  expect(await world.run(['protect', '--yes'])).toMatchObject({ status: 0, stderr: '' });
  expect(world.read(path)).toMatch(/"wrap".*\r\n\t"hooks": \{\r\n\t\t"BeforeTool"/s);
  await world.run(['unprotect', '--yes']);
  expect(world.read(path)).toBe(text);
  await world.run(['protect', '--yes']);
  await world.run(['unprotect', '--yes', 'notes']);
  await world.run(['unprotect', '--yes']);
  expect(world.read(path)).toBe(text);
});

test('Codex is given no byte order mark, and gets its own back', async () => {
  const world = new World();
  const path = world.write(`../${FILES.codex}`, '\uFEFF{ "hooks": { } }');
  await world.run(['protect', '--yes']);
  expect(world.read(path)[0]).toBe('{');
  await world.run(['unprotect', '--yes']);
  expect(world.read(path)).toBe('\uFEFF{ "hooks": { } }');
});

test('a hook that was narrowed, doubled or written by hand becomes one whole hook, and keeps its mode', async () => {
  const world = new World();
  const byHand = { type: 'command', command: 'portcullis hook claude-code --mode strict' };
  const groups = [{ matcher: 'Bash', hooks: [byHand, LINT] }, { hooks: [byHand] }, { matcher: '*', hooks: [byHand] }];
  world.write(CLAUDE, json({ hooks: { PreToolUse: groups } }));
  await world.run(['protect', '--yes']);
  expect(hooksOf(world, 'claude-code').PreToolUse).toEqual([
    { matcher: 'Bash', hooks: [LINT] },
    { hooks: [expect.objectContaining({ command: expect.stringMatching(/--home .* --mode strict\b/) })] },
  ]);
  rmSync(join(world.ours, 'backups'), { recursive: true });
  await world.run(['unprotect', '--yes']);
  expect(world.read(CLAUDE)).toBe(json({ hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [LINT] }] } }));
});

test.each([
  ['claude-code', '{\n"hooks": {', /settings\.json:2: close brace expected/],
  ['claude-code', '{\n"hooks": []}', /settings\.json:2: "hooks" must hold a list for each event/],
  ['codex', '{"hooks": {\n"PreToolUse": {}}}', /hooks\.json:2: "PreToolUse" must hold a list/],
  ['codex', '{"hooks": {}, "hooks": {}}', /"hooks" is given twice/],
  ['opencode', 'export const Mine = async () => ({});', /did not write this plugin/],
])('a file of %s that has no place for a hook is left alone (%#)', async (id, text, message) => {
  const world = worldWith('gemini-cli');
  const path = world.write(`../${FILES[id]}`, text);
  expect(await world.run(['protect', '--yes'])).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  expect(linesIn(hooksOf(world, 'gemini-cli'))).toHaveLength(3);
  await world.run(['unprotect', '--yes']);
  expect(world.read(path)).toBe(text);
});

test.skipIf(isWindows)("the line starts from an awkward folder, whatever a project's variables say", async () => {
  const world = new World();
  const home = join(world.home, "My Tools/it's (new) $PATH `x` \\ é");
  makeFolders(home, ['claude-code']);
  await world.run(['protect', '--yes'], { env: { HOME: home } });
  const [line] = linesIn(JSON.parse(world.read(join(home, FILES['claude-code']))).hooks.PreToolUse);
  const elsewhere = join(world.home, 'elsewhere');
  const env = { HOME: elsewhere, PORTCULLIS_HOME: elsewhere, NODE_OPTIONS: '--require=./missing.js' };
  expect(runLine(line, shellCall(world, 'ls'), env)).toMatchObject({ status: 0, stdout: '' });
  expect(runLine(line, shellCall(world, 'cat .env'), env).stdout).toContain('"permissionDecision":"deny"');
  expect([existsSync(join(home, '.config/portcullis/audit.db')), existsSync(elsewhere)]).toEqual([true, false]);
  const asCursorDoes = `${line} <<'END'\n${JSON.stringify(shellCall(world, 'ls'))}\nEND`;
  expect(runLine(asCursorDoes, 'not the event')).toMatchObject({ status: 0, stdout: '' });
  // Gemini CLI would fill such a name in.
  expect(line).not.toMatch(/\$[\w{]/);
});

test.skipIf(isWindows)(
  'another Node.js is kept while it works. Once it is gone, calls stop until protect repairs it',
  async () => {
    const world = worldWith('claude-code');
    await world.run(['protect', '--yes']);
    const good = world.read(CLAUDE);
    const node = join(world.home, 'versions/20/bin/node');
    mkdirSync(join(node, '..'), { recursive: true });
    symlinkSync(process.execPath, node);
    world.write(CLAUDE, good.replaceAll(new RegExp(`'[^']+' (?='${BIN})`, 'g'), `'${node}' `));
    expect((await world.run(['protect', '--yes'])).stdout).toContain('nothing to change');

    rmSync(node);
    const { PreToolUse, PostToolUse, UserPromptSubmit } = hooksOf(world, 'claude-code');
    const refusal = { status: 2, stderr: expect.stringMatching(/portcullis protect.*edit \S+settings\.json\n$/) };
    const runs = linesIn([PreToolUse, PostToolUse, UserPromptSubmit]).map((line) => runLine(line, {}));
    expect(runs).toMatchObject([refusal, refusal, { status: 0, stdout: '' }]);
    expect(await world.run(['doctor', '--fail-on', 'risk'])).toMatchObject({
      status: 2,
      stdout: expect.stringContaining(`${node} does not exist`),
    });
    await world.run(['protect', '--yes']);
    expect(world.read(CLAUDE)).toBe(good);
  },
);

test.skipIf(isWindows)(
  'in observe mode a hook that cannot start stops nothing, and the mode and home stay until changed',
  async () => {
    const world = worldWith('claude-code');
    const home = join(world.home, 'other');
    await world.run(['protect', '--yes', '--mode', 'observe', '--home', home]);
    expect((await world.run(['protect', '--yes'])).stdout).toContain('nothing to change');
    const [handler] = hooksOf(world, 'claude-code').PreToolUse[0].hooks;
    expect(handler).not.toHaveProperty('onFailure');
    expect(runLine(handler.command.replace(BIN, join(home, 'gone.js')), {}).status).toBe(0);
    await world.run(['protect', '--yes', '--mode', 'strict']);
    expect(linesIn(hooksOf(world, 'claude-code'))).toEqual(
      Array(4).fill(expect.stringContaining(`'${home}' --mode strict`)),
    );
    await world.run(['unprotect', '--yes']);
    expect(existsSync(join(world.project, CLAUDE))).toBe(false);
  },
);

test.each([
  ['profiles: { default: { tools: { exec: deny } } }', /would refuse Bash \(ls\)/],
  ['profiles: { default: { tools: { write: approve } } }', /would ask you about Write \(src\/answer.ts\), Edit/],
  ['profiles: { default: { tools: { exec: sandbox } } }', /Bash \(ls\).*sandbox|sandbox.*Bash \(ls\)/],
  ['mode: [', /does not load.*policy\.yaml/],
])('with --yes, a policy that would stop ordinary calls keeps the hook out: %s', async (policy, finding) => {
  const world = worldWith('claude-code');
  world.write('.mcp.json', json(SERVERS));
  world.policy(policy);
  expect((await world.run(['protect', '--dry-run'])).stdout).toMatch(finding);
  const { status, stdout } = await world.run(['protect', '--yes']);
  expect([status, stdout]).toEqual([0, expect.stringContaining('The hook is left out')]);
  expect([existsSync(join(world.project, CLAUDE)), world.read('.mcp.json').includes('"wrap"')]).toEqual([false, true]);
  expect(readdirSync(world.ours).sort()).toEqual(['backups', 'policy.yaml']);
});

test("the trial reads the home's settings, and neither this shell's nor this project's", async () => {
  const world = worldWith(...Object.keys(FILES));
  const denial = world.write('portcullis.yaml', 'default_action: deny');
  world.write(join(world.ours, 'config.env'), 'JUDGE_PROVIDER=ollama');
  const { stdout } = await world.run(['protect', '--yes'], { env: { MCP_POLICY_PATH: denial } });
  expect(stdout).toMatch(/would send to the judge run_shell_command \(ls\)/);
  expect(stdout).not.toMatch(/left out|would refuse|would ask/);
  await world.run(['unprotect', '--yes']);
  world.write(join(world.ours, 'config.env'), `MCP_POLICY_PATH=${denial}`);
  expect((await world.run(['protect', '--yes'])).stdout.match(/left out/g)).toHaveLength(6);
  expect((await world.run(['protect', '--yes', '--mode', 'observe'])).stdout).not.toContain('left out');
});
