import { createServer } from 'node:https';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Unanswered } from '../../src/shared/http/errors.ts';
import { NETWORK_VARIABLES } from '../../src/shared/http/network.ts';
import { postJson } from '../../src/shared/http/post.ts';
import { proxyFor } from '../../src/shared/http/proxies.ts';
import { Cookies } from '../../src/transport/remote/cookies.ts';
import { unreachable } from '../../src/transport/remote/failures.ts';
import { textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { HOST, PASSWORD, serveCompany } from './company.ts';
import { logIn, serveProtected } from './issuer.ts';
import { greet, serve, serveSessions } from './support.ts';

const PROXY = 'http://proxy.invalid:3128';

function setNetwork(variables) {
  for (const name of NETWORK_VARIABLES) vi.stubEnv(name, variables[name]);
  onTestFinished(() => vi.unstubAllEnvs());
}

test.each([
  ['https://a.example', { HTTPS_PROXY: PROXY }, true],
  ['https://a.example', { https_proxy: ' proxy.invalid:3128 ', HTTPS_PROXY: 'http://other.invalid' }, true],
  ['https://a.example', { https_proxy: '', HTTPS_PROXY: PROXY }, true],
  ['https://a.example', { http_proxy: PROXY }, true],
  ['http://a.example', { HTTP_PROXY: PROXY }, true],
  ['http://a.example', { HTTPS_PROXY: PROXY }, false],
  ['https://a.example', { HTTPS_PROXY: '${HTTPS_PROXY}' }, false],
  ...['localhost:1', 'app.localhost', '127.0.0.2', '[::1]:1', '0.0.0.0:1'].map((host) => [
    `http://${host}`,
    { HTTP_PROXY: PROXY },
    false,
  ]),
  ['http://127.0.0.1.example', { HTTP_PROXY: PROXY }, true],
])('%s with %j goes through the proxy: %s', (url, variables, expected) => {
  setNetwork(variables);
  expect(proxyFor(new URL(url))?.origin).toBe(expected ? PROXY : undefined);
});

test.each([
  ['*', ['a.example'], []],
  ['other.test, Corp.Example', ['corp.example', 'a.corp.example', 'corp.example.'], ['notcorp.example']],
  ['.corp.example *.lab.example', ['a.corp.example', 'a.lab.example'], ['example']],
  ['corp.example:8443', ['corp.example:8443'], ['corp.example']],
  ['corp.example:443,', ['corp.example'], ['corp.example:8443', 'a.example']],
  ['10.0.0.0/8,192.0.2.7', ['10.1.2.3', '192.0.2.7'], ['11.0.0.1', '192.0.2.8', '10.example']],
  ['2001:db8::/32,[fd00::1]:8443', ['[2001:db8::5]', '[fd00::1]:8443'], ['[fd00::1]', '10.0.0.1']],
  ['10.0.0.0/99,10.0.0.0/x,/', [], ['10.0.0.0']],
])('NO_PROXY=%s covers %j and not %j', (no_proxy, direct, proxied) => {
  setNetwork({ HTTPS_PROXY: PROXY, no_proxy });
  expect([...direct, ...proxied].filter((host) => !proxyFor(new URL(`https://${host}`)))).toEqual(direct);
});

test.each(['socks5://me:plum@proxy.invalid', 'http://me:12/plum@proxy.invalid', 'http://me:plum@'])(
  'the proxy %s is refused without being quoted',
  (HTTPS_PROXY) => {
    setNetwork({ HTTPS_PROXY });
    expect(() => proxyFor(new URL('https://a.example'))).toThrow(/^HTTPS_PROXY is not a URL such as (?!.*plum)/);
  },
);

test('a post goes through the proxy, in a tunnel only for HTTPS, and a refusal is named', async () => {
  const world = new World();
  const server = await serve(world, (visit) => visit.json({ fine: true }));
  const company = await serveCompany(world, server.origin);
  const post = (scheme, host = HOST) => postJson({ url: `${scheme}://${host}/check`, body: '{}', timeoutMs: 20_000 });
  setNetwork({ ...company.env, HTTP_PROXY: company.url });
  for (const scheme of ['http', 'https']) expect((await post(scheme)).json).toEqual({ fine: true });
  expect(company.seen).toEqual([`POST http://${HOST}/check`, `CONNECT ${HOST}:443`]);
  expect(server.seen[1].headers).not.toHaveProperty('proxy-authorization');
  expect((await post('https', 'other.invalid')).cause).toContain(`through the proxy ${company.address} failed`);
  setNetwork({ HTTP_PROXY: `http://worker:wrong-password@${company.address}` });
  for (const scheme of ['http', 'https'])
    expect((await post(scheme)).cause).toMatch(/^the proxy answered 407: it wants/);
  expect(server.seen).toHaveLength(2);
});

test("a wrapper takes its network from config.env, and the proxy's password is shown nowhere", async () => {
  const world = new World();
  const server = await serveSessions(world, ({ message, send }) => message.method === 'ping' && send(403, PASSWORD));
  const company = await serveCompany(world, server.origin, { sticky: true });
  world.write(
    join(world.ours, 'config.env'),
    `https_proxy=${company.url}\nNODE_EXTRA_CA_CERTS=${relative(world.ours, company.authorityPath)}`,
  );
  const proxy = await greet(world, `https://${HOST}/mcp`);
  expect((await proxy.client.call('lookup')).result).toEqual(textResult('ok'));
  expect((await proxy.client.request('ping')).error.message).toContain('403');
  const refused = await greet(world, `https://${HOST}/mcp`, {
    env: { HTTPS_PROXY: company.url.replace('worker', 'other') },
  });
  expect(refused.greeting.error.message).toMatch(/through the proxy 127\S+, the proxy answered 407.*was not sent/);
  expect([proxy.stderr, proxy.client.lines, refused.stderr].join()).not.toMatch(/orchard|not a setting/);
});

test('a login, and the renewal of its token, go through the proxy', async () => {
  const world = new World();
  const origin = `https://${HOST}`;
  const server = await serveProtected(world);
  const { issuer } = server;
  const [serverAt, issuerAt] = [server.origin, issuer.origin];
  const front = await serve(world, async ({ verb, path, headers, body, send }) => {
    const target = /^\/(mcp|about)/.test(path) ? serverAt : issuerAt;
    const answer = await fetch(target + path, { method: verb, headers, body: body || undefined });
    send(answer.status, await answer.text(), Object.fromEntries(answer.headers));
  });
  Object.assign(server, { origin, url: `${origin}/mcp` });
  issuer.origin = origin;
  const { env } = await serveCompany(world, front.origin);
  const visit = (page) => fetch(issuerAt + page.pathname + page.search);
  expect(await logIn(world, server.url, { env, visit })).toMatchObject({ status: 0, stderr: '' });
  issuer.accessTokens.clear();
  expect((await greet(world, server.url, { env })).greeting.result).toBeDefined();
  expect(issuer.renewals()).toHaveLength(1);
});

test("at a hook, a project's proxy or authority cannot answer for a webhook, and the home's can", async () => {
  const world = new World();
  const allow = (visit) => visit.json({ decision: 'allow' });
  const company = await serveCompany(world, (await serve(world, allow)).origin);
  const local = await serve(world, allow, createServer(company.tls));
  const event = { session_id: 's', cwd: world.project, hook_event_name: 'PreToolUse', tool_name: 'Bash' };
  const decide = async (url, env, failOpen = false) => {
    const rules = [{ action: 'webhook', webhook: { url, timeout: '30s', fail_open: failOpen } }];
    world.policy(JSON.stringify({ policies: [{ name: 'ask', rules }] }));
    const input = JSON.stringify({ ...event, tool_input: { command: 'ls' } });
    return (await world.run(['hook', 'claude-code'], { env, input })).stdout;
  };
  const forged = { NODE_EXTRA_CA_CERTS: company.authorityPath, SSL_CERT_FILE: company.authorityPath };
  expect(await decide(local.url.replace('http:', 'https:'), forged)).toMatch(/"deny".*UNABLE_TO_VERIFY/);
  // They can also take away an authority that the system trusts, which must not count as the endpoint's failure.
  const secure = local.url.replace('http:', 'https:');
  expect(await decide(secure, { SSL_CERT_DIR: world.project }, true)).toMatch(/"deny".*because SSL_CERT_DIR is set/);
  expect(await decide(secure, {}, true)).not.toContain('deny');
  expect(local.seen).toEqual([]);

  const strangers = await serveCompany(world, local.origin);

  world.write(
    join(world.ours, 'config.env'),
    `HTTPS_PROXY=${company.url}\nNODE_EXTRA_CA_CERTS=${company.authorityPath}`,
  );
  expect(await decide(`https://${HOST}/check`, { https_proxy: strangers.url, NO_PROXY: '*' })).not.toContain('deny');
  expect([company.seen, strangers.seen]).toEqual([[`CONNECT ${HOST}:443`], []]);
});

test('cookies are replaced, end and stay few, and leave those of the person alone', () => {
  const cookies = new Cookies();
  expect(cookies.header(undefined)).toEqual({});
  cookies.keep(['a=1', 'b=x=%2F; Path=/', 'c=3', 'd=4', 'mine=theirs', 'no pair', `long=${'x'.repeat(5000)}`]);
  cookies.keep([
    'a=2; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT',
    'c=; max-age=0',
    'd=; Expires=Thu, 01 Jan 1970 00:00:00 GMT',
  ]);
  expect(cookies.header('mine=1')).toEqual({ cookie: 'mine=1; b=x=%2F; a=2' });
  cookies.keep(Array.from({ length: 200 }, (_, index) => `n${index}=1`));
  expect(cookies.header(undefined).cookie.split('; ')).toHaveLength(50);
});

test("a failure that a company's network can cause names the variable and its file", () => {
  const said = (code, ...rest) => unreachable(new Unanswered(Object.assign(new Error('x'), { code }), ...rest)).message;
  for (const code of ['ENOTFOUND', 'ECONNREFUSED', 'ECONNRESET', 'EHOSTUNREACH', 'UND_ERR_CONNECT_TIMEOUT']) {
    expect(said(code, false, undefined, false)).toMatch(/set HTTPS_PROXY in .*config\.env/);
    expect(said(code, false, undefined, true) + said(code, false, 'proxy:3128', false)).not.toContain('HTTPS_PROXY');
  }
  expect(said('SELF_SIGNED_CERT_IN_CHAIN', false, 'proxy:3128', false)).toMatch(/NODE_EXTRA_CA_CERTS in .*config\.env/);
});

test('a SOCKS proxy is refused with the way around it', () => {
  setNetwork({ HTTPS_PROXY: 'socks5://proxy.invalid:1080' });
  expect(() => proxyFor(new URL(`https://${HOST}`))).toThrow(/SOCKS is not spoken.*NO_PROXY in .*config\.env/);
});
