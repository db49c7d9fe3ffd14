// One server in a client's file, read into a form that is the same for every client.

import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { at, isObject, type JsonObject, listOf } from '../shared/json.ts';
import { isWebAddress } from '../shared/web-address.ts';
import { childAt, childrenByKey, type Document, type Key, valueAt } from './syntax/tree.ts';
import type { Client } from './table.ts';
import { OWN_REFERENCE, readWrapper, type Wrapper } from './wrapper.ts';

export interface EntryPlace {
  readonly name: string;
  readonly keys: readonly Key[];
  /** The project that it is for, where a global file holds entries for several. */
  readonly project: string | undefined;
  /** What a relative path in it is taken from. */
  readonly folder: string;
  readonly isListedOff: boolean;
}

export type Launch =
  | { readonly kind: 'local'; readonly words: readonly string[]; readonly wrapper: Wrapper | undefined }
  | { readonly kind: 'remote'; readonly url: string; readonly urlKey: string; readonly headers: JsonObject }
  /** Started by an extension, or defined in another file. */
  | { readonly kind: 'elsewhere' }
  | { readonly kind: 'invalid'; readonly reason: string };

export interface Entry extends Omit<EntryPlace, 'isListedOff'> {
  readonly client: Client;
  /** The keys and values that say how to reach the server. `keys` leads here. */
  readonly body: JsonObject;
  readonly commandKey: string;
  readonly launch: Launch;
  readonly environment: JsonObject;
  readonly disabled: boolean;
  /** Why another file keeps it from being wrapped. */
  readonly obstacle?: string | undefined;
  /** A list of the client's denies the server itself. */
  readonly isForbidden?: boolean;
  /** What the client makes of it together with the entries of its name in other files. */
  readonly merged?: Entry | undefined;
}

export const URL_KEYS = ['httpUrl', 'serverUrl', 'url'];
/** Cline's command line tool and older Zed put the body one level down. */
const HOLDERS = [
  { key: 'transport', commandKey: 'command' },
  { key: 'command', commandKey: 'path' },
];
const SIGNS_OF_ELSEWHERE = ['uses', 'settings', 'source', 'enabled'];

export function readEntry(document: Document, client: Client, { isListedOff, ...place }: EntryPlace): Entry {
  const whole = valueAt(document.value, place.keys);
  const holder = HOLDERS.find(({ key }) => isObject(at(whole, key)));
  const keys = holder ? [...place.keys, holder.key] : place.keys;
  const node = childAt(document.root, keys)?.node;
  // A repeated `command` must not pass unseen.
  if (node) childrenByKey(node);
  const found = valueAt(document.value, keys);
  const body = isObject(found) ? found : {};
  const commandKey = holder?.commandKey ?? 'command';
  const environment = body[client.envKey];
  return {
    ...place,
    keys,
    client,
    body,
    commandKey,
    launch: isObject(found) ? launchOf(body, commandKey, client, place.folder) : invalid('it must be keys and values'),
    environment: isObject(environment) ? environment : {},
    disabled: isListedOff || at(whole, 'disabled') === true || at(whole, 'enabled') === false,
  };
}

/** The same entry, were it to say something else. */
export function withBody(entry: Entry, body: JsonObject): Entry {
  const environment = body[entry.client.envKey];
  const launch = launchOf(body, entry.commandKey, entry.client, entry.folder);
  return { ...entry, body, launch, environment: isObject(environment) ? environment : {} };
}

/** All of its command line, a wrapper's words included. A URL has none. */
export function commandLineOf({ launch }: Entry): readonly string[] {
  return launch.kind === 'local' ? launch.words : [];
}

/** The command line of the server itself, or its URL alone: what a wrapper runs, if there is one. */
export function serverOf({ launch, environment }: Entry): readonly string[] {
  if (launch.kind !== 'local') return launch.kind === 'remote' ? [launch.url] : [];
  if (!launch.wrapper) return launch.words;
  const [url = ''] = launch.wrapper.server;
  if (!isWebAddress(url)) return launch.wrapper.server;
  return [url.replace(OWN_REFERENCE, (written, name: string) => String(environment[name] ?? written))];
}

export function wrapperOf({ launch }: Entry): Wrapper | undefined {
  return launch.kind === 'local' ? launch.wrapper : undefined;
}

/** With a wrapper or without. */
export function isRemote(entry: Entry): boolean {
  return entry.launch.kind === 'remote' || isWebAddress(serverOf(entry)[0] ?? '');
}

function launchOf(body: JsonObject, commandKey: string, client: Client, folder: string): Launch {
  const command = body[commandKey] ?? undefined;
  const urlKey = URL_KEYS.find((key) => body[key]);
  if (!isObject(body[client.envKey] ?? {})) return invalid(`"${client.envKey}" must be keys and values`);
  if (command && urlKey) return invalid(`it has both "${commandKey}" and "${urlKey}". Remove one`);
  if (urlKey) {
    const [url, headers] = [body[urlKey], at(body, ...(client.remote?.headerKeys ?? ['headers'])) ?? {}];
    if (typeof url !== 'string') return invalid(`"${urlKey}" must be text`);
    if (!isObject(headers) || !Object.values(headers).every(isWord))
      return invalid('its headers must be names and text');
    return { kind: 'remote', url, urlKey, headers };
  }
  if (command === undefined) {
    const isElsewhere = SIGNS_OF_ELSEWHERE.some((key) => key in body) && !('args' in body);
    return isElsewhere ? { kind: 'elsewhere' } : invalid(`it has neither "${commandKey}" nor a URL`);
  }
  if (client.commandIsList ? !Array.isArray(command) : typeof command !== 'string')
    return invalid(`"${commandKey}" must be ${client.commandIsList ? 'a list' : 'text'}`);
  const written = client.commandIsList ? listOf(command) : [command, ...listOf(body.args)];
  if (!Array.isArray(body.args ?? []) || !written.every(isWord)) return invalid('its arguments must be a list of text');
  const [program = '', ...rest] = written.map(String);
  if (program.trim() === '') return invalid(`"${commandKey}" is empty`);
  const words = [...wordsIn(program, resolve(folder, typeof body.cwd === 'string' ? body.cwd : '.')), ...rest];
  return { kind: 'local', words, wrapper: readWrapper(words) };
}

/** Some clients split `"command": "npx -y server"` themselves. A path with a space in it is one word. */
function wordsIn(command: string, folder: string): string[] {
  const words = command.trim().split(/\s+/);
  if (words.length === 1 || /["']/.test(command) || existsSync(resolve(folder, command))) return [command];
  const [first = '', second = ''] = words;
  const isProgram =
    /^[\w.-]+$/.test(first) || (existsSync(resolve(folder, first)) && statSync(resolve(folder, first)).isFile());
  return isProgram || /^(--?\w|[/~$])/.test(second) ? words : [command];
}

function isWord(value: unknown): boolean {
  return ['string', 'number', 'boolean'].includes(typeof value);
}

function invalid(reason: string): Launch {
  return { kind: 'invalid', reason };
}
