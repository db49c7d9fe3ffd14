import { BlockList, isIP } from 'node:net';
import { unescape as percentDecoded } from 'node:querystring';
import { NetworkError } from './errors.ts';
import { howToSet, networkValue } from './network.ts';

/** A proxy would take these for its own machine. */
const THIS_MACHINE = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1?)$/;

/** The proxy for a URL, if any. undici's own choice proxies loopback, and knows no address ranges. */
export function proxyFor(url: URL): URL | undefined {
  const name = url.protocol === 'https:' && networkValue('HTTPS_PROXY') ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const setting = networkValue(name);
  if (!setting || isLocal(url)) return undefined;
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const exceptions =
    networkValue('NO_PROXY')
      ?.toLowerCase()
      .match(/[^\s,;]+/g) ?? [];
  if (exceptions.some((exception) => covers(exception, hostOf(url), port))) return undefined;
  const address = setting.includes('://') ? setting : `http://${setting}`;
  const proxy = URL.parse(address);
  // With a bare `/` or `#` in the password, what is taken for the host is a part of the credentials.
  if (proxy && /^https?:$/.test(proxy.protocol) && !`${proxy.pathname}${proxy.search}${proxy.hash}`.includes('@'))
    return proxy;
  const advice = /^socks/i.test(address) ? `. SOCKS is not spoken: to go without it, ${howToSet('NO_PROXY')}` : '';
  throw new NetworkError(`${name} is not a URL such as http://proxy.example.com:3128${advice}`);
}

/** The header for the user and password in a URL, if it has any. */
export function basicAuthorization({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64')}`;
}

export function isLocal(url: URL): boolean {
  return THIS_MACHINE.test(hostOf(url));
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|[\].]$/g, '');
}

function covers(exception: string, host: string, port: string): boolean {
  const [, written = exception, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(exception) ?? [];
  const [name = '', bits] = written.replace(/^\*?\.|[[\]]|\.$/g, '').split('/');
  if (onlyPort !== port) return false;
  if (!isIP(name)) return name === '*' || `.${host}`.endsWith(`.${name}`);
  const [family, width] = isIP(name) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (isIP(host) !== isIP(name) || !/^\d+$/.test(bits ?? '0') || Number(bits) > width) return false;
  const range = new BlockList();
  range.addSubnet(name, Number(bits ?? width), family);
  return range.check(host, family);
}
