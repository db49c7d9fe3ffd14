// The one file that loads undici, and only its connections: the package's index would bring `fetch`, caches and mocks.
import { readFileSync } from 'node:fs';
import tls from 'node:tls';
import type { Dispatcher } from 'undici';
import openTunnel from 'undici/lib/api/api-connect.js';
import Agent from 'undici/lib/dispatcher/agent.js';
import Pool from 'undici/lib/dispatcher/pool.js';
import ProxyAgent from 'undici/lib/dispatcher/proxy-agent.js';
import { codeOf } from '../errors.ts';
import { warn } from '../terminal.ts';
import { AUTHORITY_VARIABLES, type Certificates, hasStrangersAuthorities, networkValue } from './network.ts';
import { basicAuthorization } from './proxies.ts';

/** From Node.js 22.15 on. */
type Stores = { getCACertificates?(store: 'default' | 'system'): string[] };

const SOCKET = {
  /** A host that vanishes in the middle of a call shows only to probes. */
  keepAliveInitialDelay: 15_000,
  /** Node.js gives each address of a host 250 ms, which a distant one misses every time. */
  autoSelectFamilyAttemptTimeout: 1000,
};
/** Many servers close an idle connection after five seconds, and a call that meets the closing cannot be repeated. */
const POOL = { keepAliveMaxTimeout: 4000 };

const agents = new Map<string, Dispatcher>();

export function agentFor(url: URL, proxy: URL | undefined, connectMs: number, own?: Certificates): Dispatcher {
  const usesTls = url.protocol === 'https:' || proxy?.protocol === 'https:';
  const key = `${usesTls} ${proxy} ${own?.ca} ${own?.cert}`;
  const known = agents.get(key);
  if (known) return known;
  const connect = { ...SOCKET, timeout: connectMs, ...(usesTls && { secureContext: trusted(own) }) };
  const pool = (origin: string | URL, options: object): Dispatcher => new Pool(origin, { ...options, ...POOL });
  const agent = proxy
    ? new ProxyAgent({
        uri: proxy.origin,
        token: basicAuthorization(proxy),
        // Company proxies open a tunnel to port 443 alone.
        proxyTunnel: false,
        factory: pool,
        // The index is what gives a pool this method.
        clientFactory: (origin, options) =>
          Object.assign(pool(origin, { ...options, headersTimeout: connectMs }), { connect: openTunnel }),
        proxyTls: connect,
        requestTls: connect,
      })
    : new Agent({ connect, factory: pool });
  agents.set(key, agent);
  return agent;
}

/** Clients trust the system's authorities, so a server that they reached must not fail here. */
function trusted({ ca, ...shown }: Partial<Certificates> = {}): tls.SecureContext {
  const named = AUTHORITY_VARIABLES.flatMap(authoritiesIn).concat(ca ?? []);
  if (hasStrangersAuthorities()) return tls.createSecureContext({ ...shown, ca: [...tls.rootCertificates, ...named] });
  const secure = tls.createSecureContext(shown);
  // The `ca` option would replace Node's own list, which some builds take from the system.
  for (const text of [...((tls as Stores).getCACertificates?.('system') ?? []), ...named])
    secure.context.addCACert(text);
  return secure;
}

function authoritiesIn(name: string): string[] {
  const path = networkValue(name);
  try {
    return path ? [readFileSync(path, 'utf8')] : [];
  } catch (error) {
    warn(`${name} names ${path}, which cannot be read (${codeOf(error)}).`);
    return [];
  }
}
