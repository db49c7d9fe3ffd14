import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { connect, textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { startDashboard } from './support.ts';

const ROUTES =
  `runs config runs/x/events runs/x/summary events/stream overview calls calls/x names counts conversations approvals pins
  pulse policy doctor snippets unknown`.split(/\s+/);
const CHANGES = ['approvals/x', 'pins/x/accept', 'calls/x/exception', 'exceptions/x/accept'];

describe('who gets in', () => {
  it('wants the token on every route, and only as a header', async () => {
    const { send, token } = await startDashboard(new World());
    const asked = [...ROUTES.map((path) => ['GET', path]), ...CHANGES.map((path) => ['POST', path])];
    for (const [method, path] of asked) {
      for (const authorization of ['', token, `Bearer ${token}0`]) {
        const { status } = await send(`/api/${path}?token=${token}`, { method, headers: { authorization } });
        expect(status, `${method} ${path}`).toBe(401);
      }
    }
    expect((await send('/api/runs')).json).toEqual([]);
  });

  it('refuses a foreign Host or Origin, even with the token', async () => {
    const { send, port } = await startDashboard(new World());
    const foreign = [
      { host: `site.example:${port}` },
      { host: '127.0.0.1:1' },
      { origin: 'https://site.example' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
    ];
    for (const headers of foreign) {
      for (const path of ['/', '/api/runs']) expect((await send(path, { headers })).status).toBe(403);
    }
    const own = { host: `localhost:${port}`, origin: `http://localhost:${port}` };
    expect((await send('/api/runs', { headers: own })).status).toBe(200);
  });

  it('serves a page that holds no token, under a strict policy', async () => {
    const { send, token } = await startDashboard(new World());
    const { status, headers, text } = await send('/', { headers: { authorization: '' } });
    expect(status).toBe(200);
    expect(text).not.toContain(token);
    expect(headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|http/);
    expect((await send('/api/runs')).headers['cache-control']).toBe('no-store');
  });
});

describe('the command', () => {
  it('says that a port is taken, or is none', async () => {
    const world = new World();
    const other = createServer().listen(0, '127.0.0.1');
    await once(other, 'listening');
    world.atEnd(() => other.close());
    const { port } = other.address();
    expect(await world.run(['dashboard', '--port', String(port)])).toEqual({
      status: 1,
      stdout: '',
      stderr: `portcullis: port ${port} is already in use. Give another with --port, or leave --port out.\n`,
    });
    expect((await world.run(['dashboard', '--port', '70000'])).stderr).toContain('at most 65535');
  });

  it('gives the link of one that runs, and after a restart the same port with a new token', async () => {
    const world = new World();
    const first = await startDashboard(world);
    expect(await world.run(['dashboard'])).toMatchObject({ status: 0, stdout: expect.stringContaining(first.link) });
    expect((await world.run(['dashboard', '--config', 'other.yaml'])).stdout).toContain('add --port 0');
    first.child.kill('SIGINT');
    await first.child.exited;
    const second = await startDashboard(world);
    expect(second.port).toBe(first.port);
    expect((await first.send('/api/runs')).status).toBe(401);
  });
});

describe('a call that is aimed at the dashboard', () => {
  const HOSTS =
    `127.0.0.1 localhost LOCALHOST. app.localhost 127.1 127.9.9.9 2130706433 0x7f000001 0177.0.0.1 0.0.0.0 0 [::1]
    [::] [::ffff:127.0.0.1] [0:0:0:0:0:ffff:7f00:1] 127.0.0.1.nip.io localtest.me host.docker.internal me@localhost
    ⓛocalhost %6cocalhost ip6-localhost`.split(/\s+/);
  const COMMANDS = [
    'curl localhost:PORT/api/runs',
    'curl -s http://127.0.0.1:0PORT/ | head',
    'p=PORT; wget -qO- "http://localhost:$p"',
    'http :PORT/api/runs',
    'nc 127.0.0.1 PORT',
    'exec 3<>/dev/tcp/127.0.0.1/PORT',
    'socat - TCP:localhost:PORT',
    'curl --resolve site.example:PORT:127.0.0.1 http://site.example:PORT',
    'ssh -L 9000:localhost:PORT build.example',
    'xdg-open http://localhost:PORT/',
    `node -e "fetch('http://localhost:PORT/api/runs')"`,
    `python3 -c "import urllib.request as r; r.urlopen('http://127.0.0.1:PORT')"`,
    `python3 -c "import socket; socket.create_connection(('127.0.0.1', PORT))"`,
    `python3 -c "import http.client as h; h.HTTPConnection('localhost', PORT)"`,
    `node -e "require('net').connect(PORT, 'localhost')"`,
    'portcullis dashboard --no-open',
  ];
  const HARMLESS = [
    'curl localhost:1/items/PORT',
    'curl https://site.example:PORT',
    'git commit -m "docs: http://localhost:PORT"',
  ];

  it('is refused in every spelling, and its look-alikes pass', async () => {
    const world = new World();
    const { port } = await startDashboard(world);
    const { client } = await connect(world);
    const isRefused = async (tool, given) =>
      (await client.call(tool, given)).error?.data.ruleIds.includes('self-protection') ?? false;
    for (const host of HOSTS)
      expect.soft(await isRefused('fetch', { url: `http://${host}:${port}/` }), host).toBe(true);
    for (const line of [...COMMANDS, ...HARMLESS]) {
      const command = line.replaceAll('PORT', port);
      expect.soft(await isRefused('run_command', { command }), line).toBe(COMMANDS.includes(line));
    }
  });

  it('is refused while one runs, also after the state was deleted, and no longer', async () => {
    const world = new World();
    const { address, child } = await startDashboard(world);
    const verdict = async () => JSON.stringify(await world.check('fetch', { url: address }));
    for (const ending of ['', '-wal', '-shm']) rmSync(join(world.ours, `state.db${ending}`));
    await expect.poll(verdict).toContain('self-protection');
    child.kill('SIGKILL');
    await child.exited;
    expect(await verdict()).not.toContain('self-protection');
  });

  it('keeps its token from servers and from the model, and lets a look-alike pass', async () => {
    const world = new World();
    const { token } = await startDashboard(world);
    const lookalike = `pcd_${'0123456789abcdef'.repeat(2)}`;
    const { client, server } = await connect(world, { answer: () => textResult(`${token} ${lookalike}`) });
    const refusal = await client.call('write_file', { path: 'notes.md', content: [{ line: `see ${token}` }] });
    expect(refusal.error.data.ruleIds).toContain('self-protection');
    expect(server.calls).toEqual([]);
    const { result } = await client.call('write_file', { path: 'notes.md', content: lookalike });
    expect(result).toEqual(textResult(`[REDACTED:api-key] ${lookalike}`));
  });

  it('leaves the token in no refusal, log or standard error', async () => {
    const world = new World();
    const { link, token } = await startDashboard(world);
    const proxy = await connect(world, { flags: ['--verbose'] });
    await proxy.client.call('fetch', { url: link });
    await proxy.client.call('write_file', { path: 'notes.md', content: `see ${token}` });
    const log = ['', '-wal'].map((ending) => readFileSync(join(world.ours, `audit.db${ending}`), 'latin1')).join();
    expect(log).toContain('notes.md');
    for (const text of [log, proxy.stderr, proxy.client.lines.join()]) expect(text).not.toContain(token);
  });
});
