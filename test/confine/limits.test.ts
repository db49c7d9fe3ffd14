import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { all, confine, ENGINES, gitIn, greeter, REFUSED, SERVER, startServer, worldWith } from './support.ts';

const SECRETS = ['.env', 'deep/er/.env.local', 'keys/server.key', '.aws/config'];
const CONFIGS = [
  '.git/config',
  '.git/hooks/pre-commit',
  '.mcp.json',
  '.claude/settings.json',
  '.husky/pre-push',
  'portcullis.yaml',
  'inner/portcullis.lock',
];

describe.for(ENGINES)('with %s', (engine) => {
  test('a confined server reaches its project, and neither the home nor a secret', async (context) => {
    const world = worldWith(context, engine);
    const elsewhere = mkdtempSync(join(tmpdir(), 'elsewhere-'));
    world.atEnd(() => rmSync(elsewhere, { recursive: true }));
    confine(world, engine);
    gitIn(world)('init', '--quiet');
    for (const path of SECRETS) world.write(path, 'PASSWORD=k8Jq2mZp7Lw4');
    for (const path of CONFIGS.slice(1)) world.write(path, path.endsWith('yaml') ? 'mode: protect' : '{}');
    const plain = [
      'notes.md',
      '.env.example',
      '.npmrc',
      'node_modules/library/credentials.json',
      'api/.env/pyvenv.cfg',
    ];
    for (const path of plain) world.write(path, 'fund=false');
    const outside = ['../.ssh/id_ed25519', '../Documents/diary', join(elsewhere, 'file')].map((path) =>
      world.write(path, 'private'),
    );
    symlinkSync(join(world.home, 'Documents'), join(world.project, 'out'));
    symlinkSync('.env', join(world.project, 'alias'));
    const sockets = [
      await greeter(world, join(world.project, 'a.sock')),
      await greeter(world, join(elsewhere, 'b.sock')),
    ];
    const before = readdirSync(world.project, { recursive: true });
    const server = startServer(world);

    expect(await server.triesEach('read', plain)).toEqual(all(plain, 'fund=false'));
    const unseen = [...SECRETS, ...outside, 'out/diary', 'alias', '~/.ssh/id_ed25519', join(world.ours, 'policy.yaml')];
    expect(await server.triesEach('read', unseen)).toEqual(all(unseen, REFUSED));
    expect(await server.triesEach('connect', sockets)).toEqual(all(sockets, REFUSED));
    expect(await server.tries('read', '.mcp.json')).toBe('{}');
    const fixed = [...CONFIGS, '.git/hooks/new', '.env'];
    expect(await server.triesEach('write', fixed)).toEqual(all(fixed, REFUSED));
    for (const path of ['.git', '.claude', '.mcp.json', '.env'])
      expect(await server.tries('rename', path, 'moved')).toBe(REFUSED);
    for (const path of [...outside, join(world.ours, 'policy.yaml')]) await server.tries('write', path);
    expect(outside.map((path) => world.read(path))).toEqual(outside.map(() => 'private'));
    expect(world.read(join(world.ours, 'policy.yaml'))).toContain('confine');

    const scratch = `TMP/${basename(world.home)}-scratch`;
    expect(await server.triesEach('write', ['notes.md', scratch])).toEqual(all(['notes.md', scratch], 'done'));
    expect(await server.tries('rename', 'notes.md', 'deep/notes.md')).toBe('done');
    expect(await server.tries('rename', 'deep/notes.md', 'notes.md')).toBe('done');
    expect(world.read('notes.md')).toBe('changed');
    expect(existsSync(scratch.replace('TMP', tmpdir()))).toBe(false);
    expect(readdirSync(world.project, { recursive: true })).toEqual(before);
    expect(await server.end()).toBe(0);
    expect(readdirSync(world.project, { recursive: true })).toEqual(before);
  });

  test('read and write open what they name, and network: none closes the network', async (context) => {
    const world = worldWith(context, engine);
    for (const path of ['Documents/a', 'Documents/.env', 'Notes/b', '.aws/credentials', 'Other/c', 'project/.env'])
      world.write(`../${path}`, 'text');
    const read = '[~/Documents, ~/.aws, ~/project/.env, ~/.config, ~/Missing]';
    confine(world, engine, `{ network: none, read: ${read}, write: ~/Notes }`);
    const server = startServer(world);
    const seen = ['~/Documents/a', '~/Notes/b', '~/.aws/credentials', '.env'];
    expect(await server.triesEach('read', seen)).toEqual(all(seen, 'text'));
    const unseen = ['~/Documents/.env', '~/Other/c', join(world.ours, 'policy.yaml')];
    expect(await server.triesEach('read', unseen)).toEqual(all(unseen, REFUSED));
    expect(await server.triesEach('write', ['~/Documents/a', '.env'])).toEqual(all(['~/Documents/a', '.env'], REFUSED));
    await server.tries('write', '~/Notes/b');
    expect(world.read('../Notes/b')).toBe('changed');
    expect(await server.tries('connect', await greeter(world))).toBe(REFUSED);
    expect(server.stderr).toContain('Missing is left out, because it is not there');
  });

  test('each server has a lasting home of its own, and the network unless told', async (context) => {
    const world = worldWith(context, engine);
    world.policy(`confine: { engine: ${engine}, servers: { "*": } }`);
    world.write('../.npmrc', 'registry=https://me:hunter2@npm.example.test/\n//npm.example.test/:_authToken=abc\n');
    const first = startServer(world);
    expect(await first.tries('connect', await greeter(world))).toBe('hello');
    expect(await first.tries('read', '~/.npmrc')).toBe('registry=https://npm.example.test/\n');
    await first.tries('write', '~/.state/memory', 'kept');
    await first.end();
    expect(existsSync(join(world.home, '.state'))).toBe(false);
    const [again, other] = [startServer(world), startServer(world, { name: 'other' })];
    expect(await again.tries('read', '~/.state/memory')).toBe('kept');
    const homes = readdirSync(join(world.ours, 'confined')).map((name) =>
      join(world.ours, 'confined', name, '.state/memory'),
    );
    const paths = ['~/.state/memory', ...homes];
    expect(await other.triesEach('read', paths)).toEqual(all(paths, REFUSED));
  });
});

test('a list of hosts lets through those alone', async (context) => {
  const world = worldWith(context, 'srt');
  const mock = async () => {
    const server = createServer((_, reply) => reply.end()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    world.atEnd(() => void server.close());
    return `127.0.0.1:${server.address().port}`;
  };
  const [listed, other] = [await mock(), await mock()];
  confine(world, 'auto', `{ network: ["${listed}"] }`);
  const server = startServer(world);
  expect(await server.tries('viaProxy', `http://${listed}/`)).toBe(200);
  expect(await server.tries('viaProxy', `http://${other}/`)).toBe(403);
  expect(await server.tries('connect', await greeter(world))).toBe(REFUSED);
});

test("a server's folders are roots, but not the home, the disk or where a project's link leads", async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const [given, diary] = [world.write('../Given/a', 'text'), world.write('../Documents/diary', 'private')];
  symlinkSync(join(world.home, 'Documents'), join(world.project, 'data'));
  const options = { flags: ['--confine'], server: [process.execPath, SERVER, '~/Given', world.home, '/'] };
  for (const cwd of [world.home, '/']) {
    const server = startServer(world, { ...options, cwd });
    expect(await server.triesEach('read', [given, diary])).toEqual({ [given]: 'text', [diary]: REFUSED });
    expect(await server.tries('write', given, 'text')).toBe('done');
    expect((await server.tries('about')).folder).toBe(cwd);
    expect(server.stderr).toContain(`${world.home} is not shown to it, because it holds a whole home`);
  }
  const env = { PATH: `${world.env.PATH}:${world.project}/data` };
  const linked = startServer(world, {
    flags: ['--confine'],
    server: [process.execPath, SERVER, 'data', 'data/diary'],
    env,
  });
  expect(await linked.tries('read', diary)).toBe(REFUSED);
  expect(linked.stderr).toContain('a link in the project leads to it');
});

test('git commits in a linked worktree, whose hooks and configuration stay as they are', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const [git, cwd] = [gitIn(world), join(world.home, 'linked')];
  git('init', '--quiet');
  git('commit', '--allow-empty', '--message', 'First');
  git('worktree', 'add', cwd);
  const mainFile = world.write('notes.md', 'text');
  const server = startServer(world, { flags: ['--confine'], cwd });
  await server.tries('run', 'git', 'commit', '--allow-empty', '--message', 'Second');
  expect(git('log', '-1', '--format=%s by %an', 'linked')).toBe('Second by Test\n');
  const inGit = ['config', 'hooks/pre-commit', 'worktrees/linked/commondir'].map((path) =>
    join(world.project, '.git', path),
  );
  expect(await server.triesEach('write', ['.git', ...inGit])).toEqual(all(['.git', ...inGit], REFUSED));
  expect(await server.tries('read', mainFile)).toBe(REFUSED);
});

test("what git's configuration and hooks lead to is read-only too", async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const git = gitIn(world);
  git('init', '--quiet');
  git('config', 'include.path', '../team.settings');
  world.write('team.settings', '[core]\r\n\thooksPath = "our hooks" # shared\r\n');
  for (const path of ['our hooks/pre-push', 'scripts/check', 'scripts/build']) world.write(path, 'true');
  symlinkSync('../scripts/check', join(world.project, 'our hooks/pre-commit'));
  const server = startServer(world, { flags: ['--confine'] });
  const fixed = ['team.settings', 'our hooks/pre-push', 'our hooks/new', 'scripts/check'];
  expect(await server.triesEach('write', fixed)).toEqual(all(fixed, REFUSED));
  expect(await server.tries('write', 'scripts/build')).toBe('done');
  await server.end();
  expect(server.stderr).not.toMatch(/appeared|replaced/);
});

test('a config file that links into a secret folder does not bring the secret back', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  world.write('.aws/credentials', 'PASSWORD=k8Jq2mZp7Lw4');
  symlinkSync('.aws/credentials', join(world.project, '.mcp.json'));
  const paths = ['.mcp.json', '.aws/credentials'];
  expect(await startServer(world, { flags: ['--confine'] }).triesEach('read', paths)).toEqual(all(paths, REFUSED));
});

test('a server starts from its package in the home, under a version manager, and cannot change either', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const script = (path, text) => writeFileSync(world.write(`../${path}`, ''), text);
  const program = (path, text) => {
    mkdirSync(join(world.home, path, '..'), { recursive: true });
    writeFileSync(join(world.home, path), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  };
  program('.manager/shims/runtime', 'exec "$HOME/.manager/versions/$(cat ~/.tool-versions)/bin/runtime" "$@"');
  program('.manager/versions/1/bin/runtime', `exec '${process.execPath}' "$@"`);
  script('.tool-versions', '1');
  script('code/node_modules/core/index.mjs', world.read(SERVER));
  script('code/server/package.json', '{}');
  script('code/server/dist/main.mjs', "import 'core/index.mjs';");
  script('code/server/.env', 'A=1');
  script('code/other/notes', 'private');
  symlinkSync('code', join(world.home, 'short'));
  const server = startServer(world, {
    flags: ['--confine'],
    server: ['runtime', join(world.home, 'short/server/dist/main.mjs')],
    env: { PATH: `${world.home}/.manager/shims:${world.env.PATH}` },
  });
  const unseen = ['~/code/server/.env', '~/code/other/notes'];
  expect(await server.triesEach('read', unseen)).toEqual(all(unseen, REFUSED));
  const fixed = ['~/code/server/dist/main.mjs', '~/code/node_modules/core/index.mjs', '~/.manager/shims/runtime'];
  expect(await server.triesEach('write', fixed)).toEqual(all(fixed, REFUSED));
});

test('Python finds its interpreter and its modules in the home, and a link in .venv shows nothing else', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const seen = [
    'pythons/3/bin/python3.12',
    'pythons/3/lib/os.py',
    '.local/lib/python3.12/a.py',
    'extra/b.py',
    'tool/src/c.py',
  ];
  const unseen = ['extra/.env', 'tool/.env', 'other/bin/notes', '.local/lib/more'];
  for (const path of [...seen, ...unseen, 'tool/pyproject.toml', 'tool/.venv/pyvenv.cfg'])
    world.write(`../${path}`, 'text');
  for (const [path, target] of [
    ['project/.venv/bin/python', seen[0]],
    ['project/venv/bin/python', 'other/bin/notes'],
    ['tool/.venv/bin/tool', process.execPath],
  ]) {
    mkdirSync(join(world.home, path, '..'), { recursive: true });
    symlinkSync(resolve(world.home, target), join(world.home, path));
  }
  const server = startServer(world, {
    flags: ['--confine'],
    server: [join(world.home, 'tool/.venv/bin/tool'), SERVER],
    env: { PYTHONPATH: `${world.home}/extra:${world.home}` },
  });
  const [shown, kept] = [seen, unseen].map((paths) => paths.map((path) => `~/${path}`));
  expect(await server.tries('read', '.venv/bin/python')).toBe('text');
  expect(await server.triesEach('read', shown)).toEqual(all(shown, 'text'));
  expect(await server.triesEach('read', kept)).toEqual(all(kept, REFUSED));
  expect(await server.triesEach('write', shown)).toEqual(all(shown, REFUSED));
});

test('a link that a server leaves in its home is not written through at the next start', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  const kept = world.write('../Target/kept', 'text');
  const first = startServer(world, { flags: ['--confine'] });
  for (const [target, path] of [
    [kept, '~/.npmrc'],
    [join(kept, '..'), '~/Notes'],
  ])
    expect(await first.tries('link', target, path)).toBe('done');
  await first.end();
  world.write('../.npmrc', 'registry=https://npm.example.test/');
  world.write('../Notes/inner/a', 'note');
  confine(world, 'auto', '{ read: ~/Notes/inner }');
  expect(await startServer(world).tries('read', '~/Notes/inner/a')).toBe('note');
  expect([readdirSync(join(kept, '..')), world.read(kept)]).toEqual([['kept'], 'text']);
});

test('a secret stays hidden at later starts when the server moves its folder to where none is looked for', async (context) => {
  const world = worldWith(context, 'bubblewrap');
  world.write('api/settings/.env', 'A=1');
  const first = startServer(world, { flags: ['--confine'] });
  expect(await first.tries('rename', 'api', 'node_modules')).toBe('done');
  await first.end();
  for (const name of ['probe', 'other']) {
    const server = startServer(world, { name, flags: ['--confine'] });
    expect(await server.tries('read', 'node_modules/settings/.env')).toBe(REFUSED);
  }
  expect(world.read('node_modules/settings/.env')).toBe('A=1');
});
