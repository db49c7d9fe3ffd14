// The secrets in an entry: to warn of them, to keep them off command lines, and to keep them out of what we print.

import { NOWHERE, placeAfter, placeUnder, secretsAt } from '../secrets/fields.ts';
import { secretValuesOf } from '../secrets/known-values.ts';
import { isSecretName, strengthOf } from '../secrets/names.ts';
import { randomValuesIn } from '../secrets/random-values.ts';
import { Redactor } from '../secrets/redactor.ts';
import { looksRandom } from '../secrets/values.ts';
import { isObject, type JsonObject } from '../shared/json.ts';
import { isWebAddress } from '../shared/web-address.ts';
import { commandLineOf, type Entry, serverOf } from './entry.ts';

/** A client's way to fill in a variable or an input. */
export const REFERENCE = /\$\{\{[^{}]*\}\}|\$\{[^{}]*\}|\{(?:env|file):[^{}]*\}|\$[A-Z_][A-Z\d_]*/g;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const NAMES_A_THING = /[-_](ids?|uuid|ref|rev|revision|commit|sha|tenant|subscription|project|database|workspace)$/i;
const SHORTEST_MASKED = 4;
const PATH_VARIABLE = 'PORTCULLIS_URL_PATH';

/** The places where a secret is written out, such as `env.GITHUB_TOKEN`. */
export function secretPlaces(entry: Entry): string[] {
  const words = commandLineOf(entry);
  const inUrl = addressesOf(entry).some((url) => secretsInUrl(url).some(isLiteral));
  let place = NOWHERE;
  const inArguments = words.some((word) => {
    const here = place;
    place = placeAfter(word, here, NOWHERE);
    return secretsAt(word, here, false, []).length > 0;
  });
  const named = fieldsOf(entry.body).filter(
    ({ name, value }) => secretsAt(value, placeUnder(name, NOWHERE), false, []).length > 0,
  );
  return [...named.map(({ path }) => path), ...(inUrl ? ['the URL'] : inArguments ? ['the arguments'] : [])];
}

/** Whether an argument looks random, and its option does not say that it is the name of something. */
export function mayHoldKey(entry: Entry): boolean {
  const words = commandLineOf(entry);
  const keys = keysAmong(entry);
  return words.some((word, index) => {
    const [option = ''] = (word.startsWith('-') ? word : (words[index - 1] ?? '')).split('=');
    return !NAMES_A_THING.test(option) && keys.some((key) => word.includes(key));
  });
}

/** The parts of a URL that are, or will be filled in with, a credential. Some services put it in the path. */
export function secretsInUrl(url: string): string[] {
  const [, user] = /^\w+:\/\/([^/?#]*)@/.exec(url) ?? [];
  const parameters = [...url.matchAll(/[?&#]([^=&?#]+)=([^&#]+)/g)];
  return [
    ...(user ? [user] : []),
    ...parameters.flatMap(([, name = '', value = '']) => (strengthOf(name) || /^(key|sig)$/i.test(name) ? value : [])),
    ...url
      .split(/[/?&#=]/)
      .slice(3)
      .filter((part) => UUID.test(part) || (part.length >= 20 && looksRandom(part))),
    ...(url.match(REFERENCE) ?? []).filter((reference) => strengthOf(reference.replace(/\W+/g, '_')) !== undefined),
    ...secretsAt(url, NOWHERE, false, []).map(({ start, end }) => url.slice(start, end)),
  ];
}

/** A command line is open to every process, so a path or query with a credential goes into the environment. */
export function withTokenMoved(url: string): { url: string; variables: JsonObject } {
  return secretsInUrl(url).length > 0 ? withPathMoved(url) : { url, variables: {} };
}

export function withPathMoved(url: string): { url: string; variables: JsonObject } {
  const [, origin, rest] = /^(https?:\/\/[^/?#]*)(?=[/?])\/?(.+)$/is.exec(url) ?? [];
  if (origin === undefined) return { url, variables: {} };
  return { url: `${origin}/\${${PATH_VARIABLE}}`, variables: { [PATH_VARIABLE]: rest } };
}

/** Errs on the side of masking: any header, and any variable that looks random, is taken for a secret. */
export function redactorFor(entry: Entry): Redactor {
  const fields = fieldsOf(entry.body);
  const known = [
    ...fields.flatMap(({ name, value }) => secretValuesOf({ [name]: value }, [])),
    ...secretValuesOf({}, commandLineOf(entry)),
    ...fields.filter(({ path, value }) => /header/i.test(path) || looksRandom(value)).map(({ value }) => value),
    ...addressesOf(entry).flatMap(secretsInUrl),
    ...keysAmong(entry),
  ];
  return new Redactor(known.filter((value) => value.length >= SHORTEST_MASKED && isLiteral(value)));
}

/** Together, since a word may be a secret by the one before it. */
export function maskedWords(words: readonly string[], redactor: Redactor): string[] {
  return JSON.parse(redactor.json(words, Number.POSITIVE_INFINITY).text);
}

export function isCredentialHeader(name: string): boolean {
  return isSecretName(name) || /key$/i.test(name);
}

function isLiteral(value: string): boolean {
  return value.replace(REFERENCE, '').replace(/^(Bearer|Basic|Token) /i, '') !== '';
}

/** A key of a shape that we do not know has no name to give it away. A URL has a search of its own. */
function keysAmong({ launch }: Entry): string[] {
  const words = launch.kind === 'local' ? launch.words.slice(launch.wrapper?.launcher.length) : [];
  return words.flatMap((word) => (isWebAddress(word) ? [] : randomValuesIn(word.replace(REFERENCE, ' '))));
}

function addressesOf(entry: Entry): string[] {
  return serverOf(entry).filter((word) => entry.launch.kind === 'remote' || isWebAddress(word));
}

/** The named text in an entry, apart from its command and URL. Codex's `env_http_headers` holds only names. */
function fieldsOf(body: JsonObject, outer = ''): { path: string; name: string; value: string }[] {
  return Object.entries(body).flatMap(([name, value]) => {
    if (outer === '' && /^(command|path|url|serverUrl|httpUrl|env_http_headers)$/.test(name)) return [];
    if (isObject(value)) return fieldsOf(value, `${outer}${name}.`);
    return typeof value === 'string' ? [{ path: outer + name, name, value }] : [];
  });
}
