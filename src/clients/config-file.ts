import { basename, extname, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { messageOf, UserError } from '../shared/errors.ts';
import { at, isObject, listOf } from '../shared/json.ts';
import { readTextFile } from '../shared/text-file.ts';
import { type Entry, readEntry, URL_KEYS } from './entry.ts';
import { findLocations, type Location, type Machine } from './locations.ts';
import { syntaxOf } from './syntax/syntaxes.ts';
import { childAt, childrenByKey, type Document, type Key, lineAt, TextProblem, valueAt } from './syntax/tree.ts';

export interface ConfigFile extends Location {
  /** Left out where the file cannot be used. */
  readonly document?: Document;
  /** The byte order mark, if it has one. The document's text is what follows. */
  readonly mark: string;
  readonly problem?: { readonly status: 'invalid-json' | 'invalid-shape'; readonly message: string };
  readonly entries: readonly Entry[];
}

/** Claude Code keeps its history in the same file as its servers. */
const MAX_MIB = 64;
const CONTAINER_LOOKALIKE = /^(mcp|context)?[-_ ]?servers?$/i;
/** What comes along when a snippet is copied from a page, and is hard to see. */
const PASTING_SLIPS = [
  { sign: /^ *```/m, name: "Markdown's code fence" },
  { sign: /[\u00a0\u200b\u202f\u3000]/, name: 'a space that is not a plain one' },
  { sign: /[“”‘’]/, name: 'typographic quotes' },
];

export function readConfigFiles(machine: Machine): ConfigFile[] {
  return findLocations(machine).map(readConfigFile);
}

export function readWhole(path: string): string | undefined {
  return readTextFile(path, { maxMiB: MAX_MIB, keepMark: true });
}

/** Undefined where there is no such file, or it does not parse. Python projects often have a folder named `.env`. */
export function valueInFile(path: string): unknown {
  try {
    const text = readTextFile(path, { maxMiB: MAX_MIB }) ?? '';
    return basename(path) === '.env' ? parseEnv(text) : syntaxOf(path).parse(text).value;
  } catch {
    return undefined;
  }
}

export function readConfigFile(location: Location): ConfigFile {
  let text = '';
  let document: Document | undefined;
  try {
    const whole = readWhole(location.path) ?? '';
    const mark = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
    text = whole.slice(mark.length);
    document = syntaxOf(location.path).parse(text);
    return { ...location, mark, document, entries: entriesIn(document, location) };
  } catch (error) {
    const message = describeProblem(error, location.path, text);
    return {
      ...location,
      mark: '',
      entries: [],
      problem: { status: document ? 'invalid-shape' : 'invalid-json', message },
    };
  }
}

export function describeProblem(error: unknown, path: string, text: string): string {
  if (error instanceof UserError) return error.message;
  if (!(error instanceof TextProblem))
    return `${path}: ${error instanceof RangeError ? 'it is nested too deeply' : messageOf(error)}.`;
  const line = lineAt(text, error.offset);
  // YAML notices a bad key only on the next line.
  const content = text
    .split(/\r\n?|\n/, line)
    .slice(-2)
    .join('\n');
  const slip = PASTING_SLIPS.find(({ sign }) => sign.test(content));
  return `${path}:${line}: ${error.message}.${slip ? ` Look near it for ${slip.name}.` : ''}`;
}

function entriesIn(document: Document, location: Location): Entry[] {
  const { value, root } = document;
  const { folder, path, clients } = location;
  const client = clients[0].inJson && extname(path) === '.json' ? { ...clients[0], ...clients[0].inJson } : clients[0];
  if (value === undefined) return [];
  if (!isObject(value)) throw new TextProblem('expected keys and values', root.start);
  const containers = client.containers
    .flatMap((pattern) => keysMatching(pattern, value))
    .filter((keys) => (valueAt(value, keys) ?? undefined) !== undefined && !isServer(valueAt(value, keys)));
  if (containers.length === 0 && client.hasLists && (value.command ?? value.url)) {
    const name = basename(path, extname(path));
    return [readEntry(document, client, { name, keys: [], folder, project: undefined, isListedOff: false })];
  }
  if (containers.length === 0) refuseLookalike(document, client.containers);
  const isEmpty = containers.every((keys) => Object.keys(valueAt(value, keys) as object).length === 0);
  if (isEmpty && basename(path).includes('mcp')) refuseStray(document, client.containers);

  const nested = new Set(containers.map((keys) => JSON.stringify(keys)));
  return containers.flatMap((container) => {
    const child = childAt(root, container);
    if (!child || (child.node.kind !== 'map' && !(child.node.kind === 'list' && client.hasLists)))
      throw new TextProblem(`${container.at(-1)} must hold the servers by name`, child?.start ?? 0);
    const project = container[0] === 'projects' ? container[1] : undefined;
    const off = new Set(client.offList && listOf(valueAt(value, [...container.slice(0, -1), ...client.offList])));
    return [...childrenByKey(child.node).keys()]
      .map((key): Key[] => [...container, key])
      .filter((keys) => !nested.has(JSON.stringify(keys)))
      .map((keys) => {
        const name = nameOf(keys.at(-1) as Key, valueAt(value, keys));
        const place = { name, keys, project, folder: resolve(folder, project ?? '.'), isListedOff: off.has(name) };
        return readEntry(document, client, place);
      });
  });
}

function keysMatching(pattern: readonly string[], value: unknown): string[][] {
  const star = pattern.indexOf('*');
  if (star < 0) return [[...pattern]];
  const holder = at(value, ...pattern.slice(0, star));
  return Object.keys(isObject(holder) ? holder : {}).map((key) => pattern.with(star, key));
}

/** opencode's `mcp.servers` is the newer container, unless it is a server of that name. */
function isServer(value: unknown): boolean {
  return at(value, 'type') === 'local' || at(value, 'type') === 'remote';
}

function nameOf(key: Key, entry: unknown): string {
  return typeof key === 'string' ? key : String(at(entry, 'name') ?? at(entry, 'uses') ?? `server ${key + 1}`);
}

/** Another client's key, or a slip of ours, would otherwise pass for a file with no servers. */
function refuseLookalike({ root }: Document, containers: readonly (readonly string[])[]): void {
  const known = new Set<Key | undefined>(containers.map(([first]) => first));
  const found = root.children().find(({ key }) => CONTAINER_LOOKALIKE.test(String(key).trim()) && !known.has(key));
  if (found)
    throw new TextProblem(
      `this client reads "${containers[0]?.join('.')}", not ${JSON.stringify(found.key)}`,
      found.start,
    );
}

/** Plugins list their servers at the top of the file, and people copy that. In a file of general settings it could be anything. */
function refuseStray({ root, value }: Document, containers: readonly (readonly string[])[]): void {
  const found = root
    .children()
    .find(({ key }) => ['command', ...URL_KEYS].some((name) => typeof valueAt(value, [key, name]) === 'string'));
  if (found)
    throw new TextProblem(
      `the server ${JSON.stringify(found.key)} stands at the top of the file. Put it under "${containers[0]?.join('.')}"`,
      found.start,
    );
}
