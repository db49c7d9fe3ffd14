// What an entry says once it is wrapped, and once it is unwrapped.

import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, listOf } from '../shared/json.ts';
import { isWebAddress } from '../shared/web-address.ts';
import { type Entry, serverOf, URL_KEYS, wrapperOf } from './entry.ts';
import { flagsAsHeaders, headersAsFlags, VARIABLE_HEADER_KEYS } from './headers.ts';
import { withTokenMoved } from './secrets.ts';
import { type Wrapper, wordsOfWrapper } from './wrapper.ts';

/** An entry before and after `protect`. */
export interface Wrapping {
  readonly original: JsonObject;
  readonly wrapped: JsonObject;
}

/** The second is Cline's older name for the first. */
const TYPE_KEYS = ['type', 'transportType'];

export function wrappedBody(entry: Entry, own: Omit<Wrapper, 'server'>): JsonObject {
  const { launch, body, client } = entry;
  if (launch.kind !== 'remote') {
    const server = wrapperOf(entry)?.server ?? serverOf(entry);
    return withCommand(entry, body, wordsOfWrapper({ ...own, server }));
  }
  const { url, variables } = withTokenMoved(launch.url);
  const environment = { ...entry.environment, ...variables };
  const { flags, members } = headersAsFlags({ ...entry, environment }, launch.headers);
  const remoteKeys = [...URL_KEYS, ...VARIABLE_HEADER_KEYS, client.remote?.headerKeys[0] ?? 'headers'];
  const rest = without(body, [...remoteKeys, 'oauth', 'transport']);
  const typeKeys = TYPE_KEYS.filter((key) => key in body || (key === 'type' && client.needsType));
  const type = Object.fromEntries(typeKeys.map((key) => [key, client.localType]));
  const words = wordsOfWrapper({ ...own, flags: [...own.flags, ...flags], server: [url] });
  return {
    ...withCommand(entry, type, words),
    ...members,
    ...without(rest, [...TYPE_KEYS, 'args', entry.commandKey, ...Object.keys(members)]),
  };
}

/** Undefined where the client could not reach the server by itself. */
export function unwrappedBody(entry: Entry, wrapper: Wrapper, earlier: Wrapping | undefined): JsonObject | undefined {
  const { body, client } = entry;
  const restored = earlier && restore(body, earlier);
  if (restored) return restored;
  const original = earlier?.original ?? {};
  const urlKey = URL_KEYS.find((key) => key in original);
  const [url = ''] = serverOf(entry);
  if (!isWebAddress(url) && !(urlKey && original[urlKey] === url)) return withCommand(entry, body, wrapper.server);
  const headers = flagsAsHeaders(entry, wrapper);
  if (!headers || !client.remote) return undefined;
  const isSse = /\/sse\/?($|\?)/.test(url);
  const typed: JsonObject = urlKey ? original : { type: client.remote.types?.[isSse ? 1 : 0] };
  return {
    ...Object.fromEntries(TYPE_KEYS.flatMap((key) => (typed[key] === undefined ? [] : [[key, typed[key]]]))),
    [urlKey ?? (isSse ? client.remote.sseUrlKey : undefined) ?? client.remote.urlKey]: url,
    ...headers,
    ...without(body, [...TYPE_KEYS, entry.commandKey, 'args', 'cwd', client.envKey, 'env_vars']),
  };
}

/** Takes back the keys that `protect` changed, provided that nobody has changed those since. */
function restore(body: JsonObject, { original, wrapped }: Wrapping): JsonObject | undefined {
  const changed = Object.keys({ ...original, ...wrapped }).filter(
    (key) => !isDeepStrictEqual(original[key], wrapped[key]),
  );
  if (!changed.every((key) => isDeepStrictEqual(body[key], wrapped[key]))) return undefined;
  const members = Object.entries(original).filter(([key]) => changed.includes(key));
  return { ...Object.fromEntries(members), ...without(body, changed) };
}

function withCommand({ client, commandKey, body }: Entry, base: JsonObject, words: readonly string[]): JsonObject {
  // A number among the server's arguments stays a number.
  const written = listOf(client.commandIsList ? body[commandKey] : body.args);
  const typed = words.map((word, index) => {
    const old = written.at(index - words.length);
    return old !== undefined && String(old) === word ? old : word;
  });
  if (client.commandIsList) return { ...base, [commandKey]: typed };
  return { ...base, [commandKey]: words[0], args: typed.slice(1) };
}

export function without(body: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(body).filter(([key]) => !keys.includes(key)));
}
