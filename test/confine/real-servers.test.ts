import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FILESYSTEM, openClient, wrapped } from '../support/clients.ts';
import { pythonServer } from '../support/python.ts';
import { confine, ENGINES, gitIn, REFUSED, SERVER, startServer, worldWith } from './support.ts';

test.for(ENGINES)('the filesystem server does its work confined by %s', async (engine, context) => {
  const world = worldWith(context, engine);
  world.policy(`confine: { engine: ${engine}, servers: { filesystem: { network: none } } }`);
  world.write('.env', 'A=1');
  const client = await openClient(world, '1.x', wrapped([...FILESYSTEM, world.project]));
  const call = async (name, given) => (await client.callTool({ name, arguments: given })).content[0].text;
  const at = (path) => join(world.project, path);
  await call('create_directory', { path: at('docs') });
  await call('write_file', { path: at('notes.md'), content: 'one' });
  await call('edit_file', { path: at('notes.md'), edits: [{ oldText: 'one', newText: 'two' }] });
  await call('move_file', { source: at('notes.md'), destination: at('docs/notes.md') });
  expect([await call('read_text_file', { path: at('docs/notes.md') }), world.read('docs/notes.md')]).toEqual([
    'two',
    'two',
  ]);
  expect(await call('search_files', { path: world.project, pattern: '**/*.md' })).toContain('notes.md');
  expect(existsSync(join(world.ours, 'confined/probe'))).toBe(true);
});

test.for(ENGINES)("Python's git server commits confined by %s", async (engine, context) => {
  const server = pythonServer(context, 'mcp_server_git');
  const world = worldWith(context, engine);
  world.policy(`confine: { engine: ${engine}, servers: { git: { network: none } } }`);
  const git = gitIn(world);
  git('init', '--quiet');
  world.write('notes.md', 'text');
  world.write('.env', 'A=1');
  const client = await openClient(world, '1.x', wrapped([...server, '--repository', world.project]));
  const call = (name, rest) => client.callTool({ name, arguments: { repo_path: world.project, ...rest } });
  expect((await call('git_status')).content[0].text).toContain('notes.md');
  await call('git_add', { files: ['notes.md'] });
  await call('git_commit', { message: 'Add notes' });
  await call('git_create_branch', { branch_name: 'next' });
  await call('git_checkout', { branch_name: 'next' });
  expect(git('log', '--name-only', '--format=%s by %an')).toBe('Add notes by Test\n\nnotes.md\n');
  expect(git('branch', '--show-current')).toBe('next\n');
  expect(existsSync(join(world.ours, 'confined/probe'))).toBe(true);
});

/** Serves the test's own server as the package `probe-server`. */
async function serveRegistry(world) {
  const manifest = { name: 'probe-server', version: '1.0.0', bin: { 'probe-server': 'server.mjs' } };
  world.write('../source/package/package.json', JSON.stringify(manifest));
  world.write('../source/package/server.mjs', `#!/usr/bin/env node\n${readFileSync(SERVER)}`);
  const tarball = execFileSync('tar', ['-czf', '-', '-C', join(world.home, 'source'), 'package']);
  const registry = createServer(({ url, headers }, reply) => {
    const dist = {
      tarball: `http://${headers.host}/probe.tgz`,
      shasum: createHash('sha1').update(tarball).digest('hex'),
    };
    const listing = {
      name: manifest.name,
      'dist-tags': { latest: '1.0.0' },
      versions: { '1.0.0': { ...manifest, dist } },
    };
    reply.end(url.endsWith('.tgz') ? tarball : JSON.stringify(listing));
  });
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  world.atEnd(() => void registry.close());
  const url = `http://127.0.0.1:${registry.address().port}/`;
  world.write('../.npmrc', `registry=${url}\n`);
  Object.assign(world.env, {
    npm_config_registry: url,
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  });
}

test('an npx -y server has a cache of its own, which lasts and serves without a network', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  await serveRegistry(world);
  const options = { server: ['npx', '-y', 'probe-server'], env: { npm_config_cache: join(world.project, 'shared') } };
  confine(world, 'auto');
  const first = startServer(world, options);
  expect(await first.tries('read', join(world.home, 'source/package/package.json'))).toBe(REFUSED);
  await first.end();
  expect([join(world.home, '.npm'), options.env.npm_config_cache].filter(existsSync)).toEqual([]);

  world.policy('confine: { servers: { "*": { network: none } } }');
  const [again, other] = [startServer(world, options), startServer(world, { ...options, name: 'other' })];
  expect(await again.tries('write', 'notes.md')).toBe('done');
  expect(await other.end()).not.toBe(0);
  expect(other.stderr).toContain('npx and uvx need it for their first start');
});

test('a uvx server has one too', async (context) => {
  const [python] = pythonServer(context, '');
  const world = worldWith(context, 'bubblewrap', 'uv');
  const files = {
    'probe.py': `import os\ndef main(): os.execv(${JSON.stringify(process.execPath)}, ['node', 'server.mjs'])\n`,
    'probe-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: probe\nVersion: 1\n',
    'probe-1.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'probe-1.dist-info/entry_points.txt': '[console_scripts]\nprobe = probe:main\n',
    'probe-1.dist-info/RECORD': '',
  };
  for (const [path, text] of Object.entries(files)) world.write(`../source/${path}`, text);
  world.write('server.mjs', readFileSync(SERVER));
  const wheel = join(world.home, 'probe-1-py3-none-any.whl');
  execFileSync(python, ['-m', 'zipfile', '-c', wheel, 'probe.py', 'probe-1.dist-info'], {
    cwd: join(world.home, 'source'),
  });
  confine(world, 'auto', '{ network: none }');
  const server = startServer(world, { server: ['uvx', '--python', python, '--from', wheel, 'probe'] });
  expect(await server.tries('read', '~/.cache/uv/CACHEDIR.TAG')).toContain('Signature');
  expect(existsSync(join(world.home, '.cache'))).toBe(false);
});
