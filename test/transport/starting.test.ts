import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { identifyServer } from '../../src/transport/server-identity.ts';
import { World } from '../support/world.ts';

test.each([
  [['npx', '-y', '@modelcontextprotocol/server-github@1.2.3'], 'github', '@modelcontextprotocol/server-github'],
  [['uvx', 'mcp-server-git==1.0', '--repository', '.'], 'git', 'mcp-server-git'],
  [['docker', 'run', '-i', '-e', 'TOKEN', 'mcp/slack:2'], 'slack', 'mcp/slack'],
  [['node', 'notes/dist/index.js'], 'notes', '/project/notes/dist/index.js'],
  [['python3', '-m', 'proxmox_mcp.server'], 'proxmox', 'proxmox_mcp.server'],
  [['cmd', '/c', 'C:\\Program Files\\nodejs\\npx.cmd', '-y', 'notes-mcp'], 'notes', 'notes-mcp'],
  [['cmd', '/c', 'npx -y notes-mcp'], 'notes', 'notes-mcp'],
  [['sh', '-c', 'node notes.js --token made-up-9Qx'], 'notes', '/project/notes.js'],
  [['bash', '-lc', 'cd /srv && KEY="a; b" exec npx -y notes-mcp 2>&1 | tee /tmp/out'], 'notes', 'notes-mcp'],
  [['sh', '-c', 'export TOKEN=made-up-9Qx\n"my notes/run.sh"\n'], 'my-notes', '/project/my notes/run.sh'],
])('%j is named %s', (commandLine, name, source) => {
  expect(identifyServer(commandLine, '/project')).toEqual({ name, source, isExact: expect.any(Boolean) });
});

test('inline code names no server, but tells one from another', () => {
  const [first, second] = ['serve("made-up-9Qx")', 'other()'].map((code) => identifyServer(['node', '-e', code], '/'));
  expect(first.name).toBe('node');
  expect(first.source).not.toMatch(/made-up/);
  expect(first.source).not.toBe(second.source);
});

test.skipIf(process.platform === 'win32').each([
  ['', /the command is empty/],
  ['./script/below', /no such program/],
  ['./script', /the interpreter that it names is not/],
  ['no-such-launcher -y notes', /each word as an argument of its own/],
])('the command %j fails in one line', async (command, cause) => {
  const world = new World();
  chmodSync(world.write('script', '#!/no/such/python\n'), 0o700);
  const { status, stderr } = await world.run(['wrap', command]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^portcullis: cannot start the server [^\n]*\n$/);
  expect(stderr).toMatch(cause);
});

test("finds a program beside Node.js when the client's PATH lacks it", async () => {
  const { stderr, status } = await new World().run(['wrap', 'node', '-e', 'console.error("started")'], {
    env: { PATH: '/nowhere' },
  });
  expect([stderr, status]).toEqual(['started\n', 0]);
});
