// Reads a call to a service's tool for its meaning.

import { isObject, type JsonObject } from '../../shared/json.ts';
import { wordSet, wordsOf } from '../../shared/words.ts';
import type { Tool } from '../tool.ts';
import { fitsName, isOneOf } from '../words.ts';
import { type Action, type Effect, isForTests, isRehearsal, MAX_NAME, type Setting } from './action.ts';
import { describedEffect } from './description.ts';
import { impliedEffect } from './implied.ts';
import { effectOf } from './meaning.ts';
import { phrasesOf } from './phrase.ts';
import { bodySettings, queryEffect, requestEffect, settingsIn } from './requests.ts';
import { verbOf, weightOf } from './vocabulary.ts';

/** From this many, a list of things is a bulk deletion. */
const MANY = 5;
const NAMES_THE_VERB =
  /^((api|http|request|tool|run)-)?(action|op|method|verb|command|sub-?command)(-(name|type))?$|(^|-)operation(-(name|type|id))?$|^(run-type|tool|tool-(name|slug)|endpoint-name)$/;
const NAMES_THE_OBJECT = /^((resource|object|entity|item|target)-?(type|kind)?|type|kind|service)$/;
const HTTP_METHOD = /^(get|post|put|patch|delete)$/i;
const STORES_A_REQUEST =
  '... create|add|update|edit|save collection|saved request, ... create|add|update|edit webhook|monitor|mock';
const NAMES_A_ROUTE = wordSet('url uri path endpoint route api-path');
/** A question about such a statement is none. */
const IS_STATEMENT = /^\s{0,16}(db\b|match\b|mutation\b|flush)/i;
const HOLDS_A_QUERY = wordSet('query cypher statement statements mutation command commands graphql document');
const VAGUE_OBJECTS = wordSet('resource object item entity');
const API_WORDS = wordSet('api rest http request fetch');

/** A tool's arguments as an action. The server ignores one that it does not declare, so an added `dryRun` does not count. */
export function callAction(tool: Tool, given: JsonObject): Action {
  const declared = Object.entries(given).filter(([name]) => Object.hasOwn(tool.parameters, name));
  return { terms: [], settings: settingsIn(Object.fromEntries(declared)), isService: true };
}

export function callEffect(tool: Tool, given: JsonObject): Effect | undefined {
  // A version in the name, as in `deleteProjectV1`, is not its object.
  const words = tool.words.slice(0, 16).filter((word) => !/^v\d$/.test(word));
  const name = words.join('_');
  const [phrase] = phrasesOf([name]);
  // A tool called `query` or `fetch` does whatever it is given.
  if (phrase?.verb === 'look' && tool.looks && !isOneOf(phrase.word, 'query fetch')) return undefined;
  const { settings: declared } = callAction(tool, given);
  const chosen = verbsAmong(declared, words);
  const action: Action = {
    terms: [name],
    settings: declared,
    isService: true,
    isTool: true,
    picks: picksOf(given, words),
  };
  if (isRehearsal(action)) return undefined;
  const request = requestIn(tool, chosen, declared);
  if (request) return requestEffect(...request, true);
  const kinds = declared.filter(([key, value]) => NAMES_THE_OBJECT.test(key) && /^[\w.-]{1,48}$/.test(value));
  const objects = kinds.length > 0 ? kinds.slice(0, 1).map(([, value]) => value) : objectAmong(tool, declared);
  const isOwnVerb =
    (phrase?.verb === 'other' && !isOneOf(phrase.word, 'invoke call')) ||
    (isOneOf(phrase?.word, 'log validate lint estimate') && !words.includes('and'));
  const verbs = (isOwnVerb ? [] : chosen)
    .map(([, value]) => wordsOf(value).join('_'))
    .filter((value) => phrasesOf([value]).length > 0);
  // The tool's own verb stands behind the one that the call picks: `manage_index` with `delete` is `index_delete`.
  const nouns = words.filter((word) => !verbOf(word));
  const picked = verbs
    .slice(0, 8)
    .map((verb) => effectOf({ ...action, terms: [[...nouns, ...objects, verb].join('_')] }));
  return (
    picked.find(Boolean) ??
    queryIn(tool, action) ??
    namedEffect(tool, action, objects, verbs.length > 0) ??
    (tool.looks ? undefined : impliedEffect(phrase, action, given))
  );
}

/** The arguments that say what the call does. Those of an access policy, or of a request that is only stored, do not. */
function verbsAmong(settings: readonly Setting[], words: readonly string[]): Setting[] {
  const holdsPolicy = settings.some(([key, value]) => key === 'effect' && isOneOf(value, 'Allow Deny'));
  const stores = fitsName(words, STORES_A_REQUEST);
  return settings.filter(
    ([key, value]) =>
      NAMES_THE_VERB.test(key) &&
      /^[\w.:/ -]{1,64}$/.test(value) &&
      !(holdsPolicy && value.includes(':')) &&
      !(stores && HTTP_METHOD.test(value) && key.endsWith('method')),
  );
}

function namedEffect(tool: Tool, action: Action, objects: readonly string[], hasVerb: boolean): Effect | undefined {
  const [phrase] = phrasesOf(action.terms);
  // `kubectl_rollout` with `status` only looks. `delete_project` deletes, whatever else it is given.
  if (hasVerb && !isOneOf(phrase?.verb, 'destroy delete remove pay')) return undefined;
  const isUnsaid = phrase !== undefined && (phrase.weight === undefined || VAGUE_OBJECTS.has(phrase.objects[0]));
  const terms = isUnsaid && !phrase.rest.length ? [[...action.terms, ...objects].join('_')] : action.terms;
  return effectOf({ ...action, terms }) ?? describedEffect(tool, { ...action, terms });
}

/** A tool that is only called `delete` says in its arguments what it deletes: `key`, or `comment_id`. */
function objectAmong(tool: Tool, settings: readonly Setting[]): string[] {
  const isUnsaid = /^((redis|kv) )?(delete|del|remove)$/.test(tool.words.join(' '));
  const nouns = settings
    .map(([key]) => key.replace(/-(ids?|names?)$/, ''))
    .filter((noun) => isOneOf(weightOf(noun), 'item small'));
  return isUnsaid ? nouns.slice(0, 1) : [];
}

/** The method, the address and the body of a tool that passes a request on. */
function requestIn(
  tool: Tool,
  chosen: readonly Setting[],
  settings: readonly Setting[],
): [string, string, Setting[]] | undefined {
  const parts = settings
    .filter(([key, value]) => NAMES_A_ROUTE.has(key) && !/\s/.test(value))
    .map(([, value]) => value);
  const route = [parts.find((part) => part.includes('://')), parts.find((part) => !part.includes('://'))]
    .filter(Boolean)
    .join('/');
  const isApi = API_WORDS.hasAny(tool.words);
  const given = chosen.filter(([key]) => key.endsWith('method')).map(([, value]) => value);
  const method = [...given, ...(isApi ? tool.words.slice(-1) : [])].find((word) => HTTP_METHOD.test(word));
  const bodies = settings
    .filter(([key]) => isOneOf(key, 'body data payload'))
    .flatMap(([, body]) => bodySettings(body));
  return route && method ? [method, route, [...settings, ...bodies]] : undefined;
}

function queryIn(tool: Tool, action: Action): Effect | undefined {
  if (tool.looks || isForTests(action, [])) return undefined;
  const queries = action.settings.filter(([key, text]) => HOLDS_A_QUERY.has(key) && IS_STATEMENT.test(text));
  return queries.map(([, text]) => queryEffect(text, action)).find(Boolean);
}

function picksOf(given: JsonObject, words: readonly string[]): Action['picks'] {
  const members = Object.entries(given).flatMap((entry) => [
    entry,
    ...Object.entries(isObject(entry[1]) ? entry[1] : {}),
  ]);
  let picks: Action['picks'];
  for (const [key, value] of members) {
    if (Array.isArray(value) && value.length >= MANY) return 'many';
    if (/^(filters?|where|query|selector|pattern|prefix|match)$/i.test(key)) {
      if (/^(\{("match_all":\{\})?\}|"(\{\}|true|1 ?= ?1|)")$/i.test(JSON.stringify(value))) return 'every';
      if (!picksOne(value)) return 'many';
      picks = 'few';
    } else if (Array.isArray(value) && value.length > 0) picks = 'few';
    else if (value === '*') return 'many';
  }
  // With no filter and no list, `update_many` takes them all.
  return picks ?? (words.includes('many') ? 'every' : undefined);
}

/** A filter that gives an id, or a pattern without a wildcard. */
function picksOne(filter: unknown): boolean {
  const isKey = (name: string): boolean => /(^|-)(id|uuid|oid|key|email|slug|sku|name)$/.test(name);
  if (typeof filter !== 'string') return settingsIn(filter).some(([name]) => isKey(name));
  return /^[\w:./-]*\w$/.test(filter.slice(0, MAX_NAME)) || /\b_?id"? ?(==?|:|in\b)/i.test(filter.slice(0, MAX_NAME));
}
