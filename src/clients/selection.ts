import { UserError } from '../shared/errors.ts';
import { describeUnknown } from '../shared/words.ts';
import type { ConfigFile } from './config-file.ts';
import type { Entry } from './entry.ts';
import { HOOK_CLIENTS, type HookClient } from './hooks/table.ts';
import { CLIENTS, type Client } from './table.ts';

export interface Wanted {
  /** Each is a client if there is one of that name, and otherwise a server. */
  readonly names: readonly string[];
  readonly clients: readonly string[];
  readonly servers: readonly string[];
}

export interface Selection {
  readonly files: readonly { readonly file: ConfigFile; readonly entries: readonly Entry[] }[];
  readonly hooks: readonly HookClient[];
}

const EVERY_ID = [...new Set([...CLIENTS, ...HOOK_CLIENTS].map(({ id }) => id))];

/** The named servers of the named clients. Naming none of a kind means all, and naming a server means no hook. */
export function select(files: readonly ConfigFile[], wanted: Wanted): Selection {
  const isServer = (name: string): boolean => files.some(({ entries }) => entries.some((entry) => entry.name === name));
  // A client that has only a hook does not take its name from a server.
  const clientIn = (name: string): string | undefined =>
    idNamed(name, isServer(name) ? CLIENTS.map(({ id }) => id) : EVERY_ID);
  const clients = [
    ...wanted.clients.map((name) => requireId(name, EVERY_ID)),
    ...wanted.names.flatMap((name) => clientIn(name) ?? []),
  ];
  const servers = [...wanted.servers, ...wanted.names.filter((name) => !clientIn(name))];
  const isChosen = ({ id }: { id: string }): boolean => clients.length === 0 || clients.includes(id);
  const chosen = files.filter((file) => file.clients.some(isChosen));
  const present = [...new Set(chosen.flatMap((file) => file.entries.map((entry) => entry.name)))];
  const absent = servers.find((name) => !present.includes(name));
  if (absent !== undefined) {
    const isEither = wanted.names.includes(absent) || present.length === 0;
    const known = isEither ? [...present, ...EVERY_ID] : present;
    const unread = chosen.flatMap(({ problem }) => (problem ? ` Not read: ${problem.message}` : [])).join('');
    throw new UserError(describeUnknown(isEither ? 'client or server' : 'server', absent, known) + unread);
  }
  return {
    files: chosen.map((file) => ({
      file,
      entries: file.entries.filter(({ name }) => servers.length === 0 || servers.includes(name)),
    })),
    hooks: servers.length === 0 ? HOOK_CLIENTS.filter(isChosen) : [],
  };
}

export function requireClient(name: string): Client {
  const wanted = requireId(
    name,
    CLIENTS.map(({ id }) => id),
  );
  return CLIENTS.find(({ id }) => id === wanted) as Client;
}

function requireId(name: string, ids: readonly string[]): string {
  const id = idNamed(name, ids);
  if (id === undefined) throw new UserError(describeUnknown('client', name, ids));
  return id;
}

/** `VS-Code` is `vscode`, and `gemini` is `gemini-cli`. */
function idNamed(name: string, ids: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_ ]|cli$/g, '');
  return ids.find((id) => plain(id) === plain(name));
}
