// A company's network on loopback: names that only its proxy knows, a private authority, and a load balancer.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { certify } from '../support/certificate.ts';

export const HOST = 'tools.company.invalid';
export const PASSWORD = 'quince@orchard-77';
const CREDENTIALS = `Basic ${Buffer.from(`worker:${PASSWORD}`).toString('base64')}`;

/** Whatever name is asked for, the proxy leads only to `backend`, the origin of a server of the test's own. */
export async function serveCompany(world, backend, { sticky = false } = {}) {
  const { authority, tls } = certify(HOST);
  const seen = [];
  const forward = (asked, response) => {
    const { pathname, search } = new URL(asked.url, backend);
    const isStuck = asked.headers.cookie?.includes('machine=b');
    if (sticky && asked.headers['mcp-session-id'] && !isStuck) return void response.writeHead(502).end('wrong machine');
    const { 'proxy-authorization': _, ...rest } = asked.headers;
    const headers = asked.socket.encrypted ? asked.headers : rest;
    const onward = request(backend + pathname + search, { method: asked.method, headers }, (answer) => {
      const cookie = sticky && !isStuck && { 'set-cookie': 'machine=b; Path=/; Secure; HttpOnly' };
      answer.pipe(response.writeHead(answer.statusCode, { ...answer.headers, ...cookie }));
    });
    asked.pipe(onward.on('error', () => response.destroy()));
  };
  const balancer = createSecureServer(tls, forward);
  const admits = ({ method, url, headers }) => {
    seen.push(`${method} ${url}`);
    return headers['proxy-authorization'] === CREDENTIALS;
  };
  const proxy = createServer((asked, response) =>
    admits(asked) ? forward(asked, response) : response.writeHead(407).end('Sign in first.'),
  );
  proxy.on('connect', (asked, socket) => {
    world.atEnd(() => socket.destroy());
    socket.on('error', () => {});
    if (!admits(asked)) return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
    balancer.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  world.atEnd(() => proxy.close().closeAllConnections());
  const address = `127.0.0.1:${proxy.address().port}`;
  const url = `http://worker:${encodeURIComponent(PASSWORD)}@${address}`;
  const authorityPath = world.write(`../authority-${proxy.address().port}.pem`, authority);
  return { seen, address, url, tls, authorityPath, env: { HTTPS_PROXY: url, NODE_EXTRA_CA_CERTS: authorityPath } };
}
