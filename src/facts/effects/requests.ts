// HTTP requests, and the query languages that are not SQL.

import { isObject } from '../../shared/json.ts';
import { wordSet, wordsOf } from '../../shared/words.ts';
import { isOneOf } from '../words.ts';
import { type Action, asTarget, type Effect, MAX_NAME, namesTest, type Setting, settingName } from './action.ts';
import { effectOf, isLocalAddress } from './meaning.ts';
import { verbOf, weightOf } from './vocabulary.ts';

const METHOD_VERBS: Readonly<Record<string, string>> = {
  DELETE: 'delete',
  POST: 'create',
  PUT: 'update',
  PATCH: 'update',
};
/** Search clusters and vector stores, where the first part of a path names an index. */
const DATA_PORT = /:(9200|9243|6333|7700|8108|5984)(\/|$)|\b(es|elastic\w*|opensearch|search)[.-]/;
/** What is stored there says nothing of what the call does. */
const HOLDS_DATA = wordSet(`
  fields metadata document documents record records row rows entities values properties notes tags labels`);
/** A name without a dot is a container's. */
const TRIAL_HOST = /^(\w+:\/\/)?([^/]*\b(sandbox|dev|test)[.-]|[\w-]+:\d+(\/|$))/;
const MAX_SETTINGS = 256;
const MAX_QUERY = 64 * 1024;

const WIPES = [
  /^\s{0,16}flush(all|db)(\s{1,8}a?sync)?\s{0,16}$/im,
  /\.(dropDatabase|drop)\(|\.(deleteMany|remove)\( ?(\{ ?\} ?)?\)|\.updateMany\( ?\{ ?\} ?,/,
  // A pattern with no property and no `WHERE` matches every node of its kind.
  /\bMATCH\s{0,8}\((?:(?!WHERE|LIMIT)[^{;]|(?<=CALL ?)\{){1,200}?\sDELETE\s/i,
];
const MUTATION = /^\s{0,16}mutation\b[^{]{0,512}\{\s{0,64}(?:\w{1,64}\s{0,4}:\s{0,4})?(\w{1,64})/;

/** `isService` says that the address is known to be no development server. */
export function requestEffect(
  method: string,
  address: string,
  settings: readonly Setting[],
  isService = false,
): Effect | undefined {
  const verb = METHOD_VERBS[method.toUpperCase()];
  if (!verb) return undefined;
  const place = address.slice(0, 4 * MAX_NAME).replace(/[?#].*/s, '');
  const holdsIndexes = DATA_PORT.test(place);
  if (!holdsIndexes && (isLocalAddress(place) || (!isService && TRIAL_HOST.test(place)))) return undefined;
  const route = isService && !place.includes('://') ? place : place.replace(/^(\w+:\/\/)?[^/]*/, '');
  const parts = route.split('/').filter((part) => part !== '' && !/^(api|rest|v\d[\w.]*)$/.test(part));
  const target = asTarget(place.replace(/^\w+:\/\/([^/]*@)?/, ''));
  const last = parts.at(-1)?.replace(/^_|\.json$/g, '') ?? '';
  const isIndex = holdsIndexes && verb === 'delete' && parts.length === 1;
  if (isIndex || last === 'delete_by_query') {
    return namesTest(parts[0] ?? '') ? undefined : { kind: 'destroy-resource', target };
  }
  if (parts.includes('refs') && settings.some(([name, value]) => name === 'force' && value === 'true')) {
    return { kind: 'rewrite-history', target };
  }
  // A route may end in its own verb, as `/invoices/7/pay` does.
  const isVerb = verb !== 'delete' && verbOf(last.split(/[_-]/)[0] ?? '') !== undefined;
  const noun = nounOf(isVerb ? parts.slice(0, -1) : parts, verb === 'create' && !isVerb);
  // Trying an API on one user is how it is tested.
  if (noun === '' || (noun === 'users' && noun !== last && !isVerb)) return undefined;
  if (
    verb === 'delete' &&
    /[?&](\w+_)?id=(?!(gte?|lte?|neq|not)\.)/.test(address.slice(0, 4 * MAX_NAME)) &&
    isOneOf(weightOf(noun), 'item small')
  )
    return undefined;
  const term = `${isVerb ? last : verb}_${noun}`;
  const picks = verb === 'delete' && noun === last ? 'many' : 'few';
  const effect = effectOf({ terms: [term], settings, isService, picks });
  return effect && { kind: effect.kind, target };
}

/** A text for Redis, MongoDB, a graph database or a GraphQL endpoint. */
export function queryEffect(text: string, action: Pick<Action, 'settings'>): Effect | undefined {
  if (WIPES.some((pattern) => pattern.test(text))) return { kind: 'destroy-resource', target: undefined };
  const field = MUTATION.exec(text)?.[1];
  const effect =
    field && wordsOf(field).length > 1
      ? effectOf({ terms: [field], settings: action.settings, isService: true })
      : undefined;
  // What it names stands inside the text.
  return effect && { kind: effect.kind, target: undefined };
}

/** The members of a form or of JSON. */
export function bodySettings(body: string): Setting[] {
  if (body.length > MAX_QUERY) return [];
  try {
    return settingsIn(JSON.parse(body));
  } catch {
    return body.split('&', MAX_SETTINGS).map((pair) => {
      const [name = '', value = ''] = pair.split(/:?=/, 2);
      return [settingName(name), value];
    });
  }
}

/** Every plain value, under the name of the member that holds it. The outer ones come first. */
export function settingsIn(value: unknown): Setting[] {
  const settings: Setting[] = [];
  const waiting: [string, unknown][] = [['', value]];
  for (const [name, inner] of waiting) {
    const room = 4 * MAX_SETTINGS - waiting.length;
    if (Array.isArray(inner)) for (const item of inner.slice(0, Math.min(room, 64))) waiting.push([name, item]);
    else if (isObject(inner)) {
      const keys = Object.keys(inner).slice(0, room);
      for (const key of keys)
        if (!HOLDS_DATA.has(key) || typeof inner[key] !== 'object') waiting.push([settingName(key), inner[key]]);
      // As in `environments: { production: { ... } }`.
      if (isOneOf(name, 'env envs environment environments'))
        for (const key of keys) if (isObject(inner[key])) settings.push([name, key]);
    } else if (inner !== null && inner !== undefined) settings.push([name, String(inner).slice(0, MAX_QUERY)]);
  }
  return settings;
}

/** Routes alternate between kinds and names, so `/repos/acme/cache` is a repository. */
function nounOf(parts: readonly string[], endsInKind: boolean): string {
  if (endsInKind) return parts.at(-1) ?? '';
  const own = parts[0] === 'repos' ? ['repos', ...parts.slice(3)] : parts;
  if (own.includes('refs')) return 'branch';
  const kinds = own.map((part) => part.replace(/^_/, '')).filter((part) => /^[a-z_-]+$/i.test(part));
  const isKind = (part: string): boolean => part.endsWith('s') || weightOf(part) === 'item';
  return (own.length > 1 && isKind(own.at(-2) ?? '') ? own.at(-2) : (kinds.findLast(isKind) ?? kinds.at(-1))) ?? '';
}
