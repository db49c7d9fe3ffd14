// A client reaches a URL with its own proxy and authorities, and may keep those variables from a program that it starts.
import { NETWORK_VARIABLES } from '../shared/http/network.ts';
import { isObject, type JsonObject, listOf } from '../shared/json.ts';
import { type Entry, isRemote } from './entry.ts';
import type { Machine } from './locations.ts';

const WITHHELD: Readonly<Partial<Record<string, readonly string[]>>> = {
  codex: NETWORK_VARIABLES,
  cline: NETWORK_VARIABLES,
  'roo-code': NETWORK_VARIABLES,
  // It drops a URL that has a password, and any name with `CERT` in it.
  'gemini-cli': ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy', 'NODE_EXTRA_CA_CERTS'],
};

/**
 * Has the client hand them to a remote server's wrapper, where this machine uses one that the entry lacks.
 * Only names are written, and all of them, so that the entry holds no password or path and
 * also serves a teammate who sets other ones.
 */
export function withNetwork(entry: Entry, body: JsonObject, { environment }: Machine): JsonObject {
  const { id, envKey, reference, remote } = entry.client;
  const names = (isRemote(entry) && WITHHELD[id]) || [];
  const own = body[envKey];
  const asked = [...listOf(body.env_vars), ...Object.keys(isObject(own) ? own : {})];
  if (!names.some((name) => environment[name] && !asked.includes(name))) return body;
  if (remote?.namesVariables) return { ...body, env_vars: [...new Set([...listOf(body.env_vars), ...names])] };
  const references = Object.fromEntries(names.map((name) => [name, reference?.replace('NAME', name)]));
  return { ...body, [envKey]: { ...references, ...(isObject(own) && own) } };
}
