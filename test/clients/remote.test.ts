import { once } from 'node:events';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, test } from 'vitest';
import { logIn, serveProtected } from '../remote/issuer.ts';
import { greet, serve, serveSessions } from '../remote/support.ts';
import { openClient } from '../support/clients.ts';
import { World } from '../support/world.ts';
import { filesOf, readCursor, snapshot, TOKEN, writeCursor } from './homes.ts';

const url = 'https://mcp.example.com/mcp';

test("header values move into the entry's environment, and only a server without a credential gets the login note", async () => {
  const world = new World();
  const headers = { Authorization: `Bearer ${TOKEN}`, 'X-Team': '${env:TEAM}' };
  writeCursor(world, { keyed: { url, headers }, open: { type: 'sse', url: 'https://open.example.com/sse' } });
  const { stdout } = await world.run(['protect', '--yes']);
  const { keyed, open } = readCursor(world);
  expect(keyed.args.slice(4)).toEqual([
    ...['--header', 'Authorization: ${PORTCULLIS_HEADER_AUTHORIZATION}'],
    ...['--header', 'X-Team: ${PORTCULLIS_HEADER_X_TEAM}'],
    ...['--', url],
  ]);
  expect(keyed.env).toEqual({
    PORTCULLIS_HEADER_AUTHORIZATION: `Bearer ${TOKEN}`,
    PORTCULLIS_HEADER_X_TEAM: '${env:TEAM}',
  });
  expect(Object.keys(keyed).sort()).toEqual(['args', 'command', 'env']);
  expect(open.type).toBe('stdio');
  for (const text of [stdout, (await world.run(['doctor'])).stdout])
    expect(text.match(/portcullis login \S+/g)).toEqual(['portcullis login https://open.example.com/sse']);
});

test('a token that was changed while wrapped is the one that comes back', async () => {
  const world = new World();
  const path = writeCursor(world, { web: { type: 'sse', url, headers: { 'X-Key': 'first' } } });
  const original = world.read(path);
  await world.run(['protect', '--yes']);
  world.write(path, world.read(path).replace('first', 'second'));
  await world.run(['unprotect', '--yes']);
  expect(readCursor(world)).toEqual(JSON.parse(original.replace('first', 'second')).mcpServers);
});

test("Codex's variables are forwarded by name", async () => {
  const world = new World();
  const lines = `url = "${url}"\nbearer_token_env_var = "WEB_TOKEN"\n[mcp_servers.web.env_http_headers]\nX-Org = "ORG"\n`;
  world.write('../.codex/config.toml', `[mcp_servers.web]\n${lines}`);
  await world.run(['protect', '--yes']);
  const { body } = filesOf(world)[0].entries[0];
  expect(Object.keys(body).sort()).toEqual(['args', 'command', 'env_vars']);
  expect(body.env_vars).toEqual(['WEB_TOKEN', 'ORG']);
  expect(body.args).toEqual(expect.arrayContaining(['Authorization: Bearer ${WEB_TOKEN}', 'X-Org: ${ORG}']));
});

test("a wrapper written by hand is unwrapped into the client's own references", async () => {
  const world = new World();
  writeCursor(world, { web: { command: 'portcullis', args: ['wrap', url, '-H', 'Authorization: Bearer ${KEY}'] } });
  await world.run(['unprotect', '--yes']);
  expect(readCursor(world).web).toEqual({ url, headers: { Authorization: 'Bearer ${env:KEY}' } });
});

test.each([
  [{ url: '${env:SECRET_TOKEN}/mcp' }, 'holds a token'],
  [{ url: 'https://me:hunter22@mcp.example.com/' }, 'holds a token'],
  [{ url, auth: { CLIENT_ID: 'mine' } }, '"auth" setting'],
  [{ url: 'unix:///run/server.sock' }, 'does not start with http'],
  [{ command: 'server', sandboxEnabled: true }, 'own sandbox'],
  [{ command: 'node "my server.js"' }, 'Split it'],
])('%j is left alone, with the reason', async (entry, reason) => {
  const world = new World();
  writeCursor(world, { web: entry });
  const before = snapshot(world);
  expect((await world.run(['protect', '--yes', '--no-hooks'])).stdout).toContain(reason);
  expect(snapshot(world)).toEqual(before);
});

test('a rewritten entry, started as written, sends the server the same headers', async () => {
  const world = new World();
  const seen = [];
  const listener = createServer(async (request, response) => {
    seen.push(request.headers);
    const server = new McpServer({ name: 'test', version: '1.0.0' });
    server.registerTool('greet', {}, () => ({ content: [{ type: 'text', text: 'hello' }] }));
    const transport = new StreamableHTTPServerTransport({});
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  world.atEnd(() => listener.close().closeAllConnections());
  const headers = { authorization: `Bearer ${TOKEN}`, 'x-team': 'blue', 'x-empty': '' };
  writeCursor(world, { web: { url: `http://127.0.0.1:${listener.address().port}/mcp`, headers } });
  await world.run(['protect', '--yes']);

  const { command, args, env } = readCursor(world).web;
  const client = await openClient(world, '1.x', [command, ...args], { env });
  expect((await client.callTool({ name: 'greet', arguments: {} })).content[0].text).toBe('hello');
  for (const sent of seen) expect(sent).toMatchObject(headers);
});

test.each([
  ['mcp?api_key=short1', 'short1'],
  ['s/Zk9x2LmQ7vB4nR8tW1yC5dH3/mcp', 'Zk9x2LmQ7vB4nR8tW1yC5dH3'],
])('the token in /%s reaches the server, but no command line and no output', async (path, token) => {
  const world = new World();
  const server = await serveSessions(world);
  const file = writeCursor(world, { web: { url: `${server.origin}/${path}` } });
  const original = world.read(file);
  const printed = [await world.run(['protect', '--yes']), await world.run(['protect', '--yes', '--mode', 'strict'])];
  const { args, env } = readCursor(world).web;
  const { client } = await greet(world, args.slice(2), { env });
  await client.call('lookup', { text: `about ${token}` });
  expect(server.asked('tools/call')[0].path).toBe(`/${path}`);
  printed.push(await world.run(['doctor', '--json']), await world.run(['unprotect', '--yes']));
  expect(JSON.stringify([args, printed, await world.records()])).not.toContain(token);
  expect(world.read(file)).toBe(original);
});

test("a client's variable in a URL stays the client's to fill in, and survives an edit", async () => {
  const world = new World();
  const file = writeCursor(world, {
    keyed: { url: `${url}?k=\${env:API_TOKEN}` },
    host: { url: 'https://${env:HOST}/' },
  });
  expect((await world.run(['protect', '--yes'])).stdout).not.toContain('portcullis login');
  expect(readCursor(world).keyed.env).toEqual({ PORTCULLIS_URL_PATH: 'mcp?k=${env:API_TOKEN}' });
  expect(readCursor(world).host.args.at(-1)).toBe('https://${env:HOST}/');
  world.write(file, world.read(file).replace('API_TOKEN', 'OTHER_TOKEN'));
  await world.run(['unprotect', '--yes']);
  expect(readCursor(world).keyed).toEqual({ url: `${url}?k=\${env:OTHER_TOKEN}` });
});

test("a project's URL that starts with a variable never becomes a command", async () => {
  const world = new World();
  world.write('.cursor/mcp.json', JSON.stringify({ mcpServers: { web: { url: '${workspaceFolder}/run.sh' } } }));
  const before = snapshot(world);
  expect((await world.run(['protect', '--yes'])).stdout).toContain('does not start with http');
  expect(snapshot(world)).toEqual(before);
});

test('an unset variable in a URL is an error, and a token there is not in the advice to log in', async () => {
  const world = new World();
  const { origin, seen } = await serve(world, ({ send }) => send(401));
  expect((await world.run(['wrap', `${origin}/\${PART}`])).stderr).toContain('variable PART, which is not set');
  expect(seen).toEqual([]);
  const { greeting } = await greet(world, `${origin}/s/Zk9x2LmQ7vB4nR8tW1yC5dH3?x=\${PART}`, {
    env: { PART: 'Opaque-7' },
  });
  expect(greeting.error.message).toContain('portcullis login');
  expect(greeting.error.message).not.toMatch(/Zk9x|Opaque/);
});

test('doctor says whether a login is needed or stored, and protect does not ask for a stored one', async () => {
  const world = new World();
  const server = await serveProtected(world);
  writeCursor(world, { web: { url: server.url } });
  const status = async () =>
    JSON.parse((await world.run(['doctor', '--json'])).stdout).mcpConfigs[0].servers[0].loginStatus;
  expect(await status()).toBe('unknown');
  await greet(world, server.url);
  expect(await status()).toBe('needed');
  await logIn(world, server.url);
  expect(await status()).toBe('stored');
  expect((await world.run(['doctor'])).stdout).toContain('a login is stored');
  expect((await world.run(['protect', '--yes'])).stdout).not.toContain('portcullis login');
});
