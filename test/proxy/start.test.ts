import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { End } from '../support/wire.ts';
import { BIN, World } from '../support/world.ts';

/** A copy of the build that a test may damage, linked as npm links a command. */
function install() {
  const world = new World();
  const [dist, command] = [join(world.home, 'dist'), join(world.project, 'portcullis')];
  cpSync(dirname(BIN), dist, { recursive: true });
  symlinkSync(join(BIN, '../../node_modules'), join(world.home, 'node_modules'));
  symlinkSync(join(dist, 'portcullis.js'), command);
  const help = (env) => execFileSync(command, ['--help'], { env: { ...world.env, ...env }, encoding: 'utf8' });
  const rewrite = (pattern, change) => {
    const path = join(
      dist,
      readdirSync(dist).find((name) => pattern.test(name)),
    );
    writeFileSync(path, change(readFileSync(path)));
  };
  return { world, dist, command, help, rewrite };
}

it.each(['', '--preserve-symlinks-main'])('runs through a link as it was built, with NODE_OPTIONS=%s', (flags) => {
  expect(install().help({ NODE_OPTIONS: flags })).toContain('A local firewall');
});

it('runs the source where that differs from the bytecode, even at the same length', () => {
  const { help, rewrite } = install();
  rewrite(/^main\.js$/, (source) => String(source).replace('A local firewall', 'A LOCAL firewall'));
  expect(help()).toContain('A LOCAL firewall');
});

it.each([
  ['damaged', (bytes) => bytes.fill(0, 20_000, 25_000)],
  ['cut short', (bytes) => bytes.subarray(0, 2)],
])('runs although the bytecode is %s', (_, change) => {
  const { help, rewrite } = install();
  rewrite(/^main\.js.*\.bin$/, change);
  expect(help()).toContain('A local firewall');
});

it.each(['core', 'shell', 'windows', 'effects', 'guards'])(
  'lets no command pass a hook that has lost its %s',
  (part) => {
    const { world, dist, command } = install();
    for (const name of readdirSync(join(dist, 'chunks')))
      if (name.startsWith(`${part}-`)) rmSync(join(dist, 'chunks', name));
    const tool_input = { command: 'cmd /c dir; npm publish' };
    const input = JSON.stringify({ session_id: 's', hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input });
    const { status, stdout } = spawnSync(command, ['hook', 'claude-code'], {
      cwd: world.project,
      env: world.env,
      input,
    });
    expect(status === 2 ? 'deny' : JSON.parse(stdout).hookSpecificOutput.permissionDecision).toBe('deny');
  },
);

it('says to restart the client when a part that it needs has been replaced', async () => {
  const { world, dist, command } = install();
  // As on Windows, where no part is held open.
  rmSync(join(dist, 'imports.json'));
  const server = [process.execPath, join(import.meta.dirname, '../faults/server.mjs')];
  const env = { ...world.env, LEDGER: world.write('ledger', ''), APPROVAL_MODE: 'cli', APPROVAL_TIMEOUT_SECONDS: '0' };
  const child = spawn(command, ['wrap', '--', ...server], { cwd: world.project, env });
  world.atEnd(() => child.kill());
  const stderr = text(child.stderr);
  const client = new End(child.stdout, child.stdin);
  expect((await client.call('run_command', { command: 'ls' })).error).toBeUndefined();
  rmSync(join(dist, 'chunks'), { recursive: true });
  const { error } = await client.call('run_command', { command: 'git push --force' });
  expect(error.data.ruleIds).toEqual(['internal-error']);
  child.kill();
  expect(await stderr).toContain('Restart the client');
});
