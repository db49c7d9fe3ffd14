// Whether an entry's server can be confined, and with what setting. Both are guesses, since no server is started to ask.
import { statSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { isWebAddress } from '../shared/web-address.ts';
import { wordSet, wordsOf } from '../shared/words.ts';
import { type Entry, serverOf } from './entry.ts';
import type { Identity } from './names.ts';
import { abilitiesOfEntry, risksOf } from './risks.ts';

export interface Proposal {
  readonly network: 'any' | 'none';
  readonly read: readonly string[];
  readonly write: readonly string[];
  /** Why it has the network, where it seems to need none for its work. */
  readonly note: string | undefined;
}

const WORKS_OFFLINE = wordSet('filesystem fs git sqlite memory time thinking');
const LOGIN_FOLDERS: Readonly<Record<string, string>> = {
  aws: '~/.aws',
  azure: '~/.azure',
  gcloud: '~/.config/gcloud',
  bigquery: '~/.config/gcloud',
  kubernetes: '~/.kube',
  k8s: '~/.kube',
};
const CONTAINERS = /(^|\/)(docker|podman|nerdctl)$/;
const DOWNLOADERS = /(^|\/)(npx|pnpx|bunx|uvx|pipx|npm|pnpm|yarn|uv)$/;
/** It is written together with a journal or a draft beside it. */
const DATA_FILE = /\.(db|sqlite3?|duckdb|jsonl)$/;
const NOT_DATA = /^(TMPDIR|(PYTHON|NODE_|LD_LIBRARY_)?PATH|(\w+_)?HOME)$/;

export function obstacleToConfining(entry: Entry, identity: Identity, userHome: string): string | undefined {
  const [program = ''] = serverOf(entry);
  if (entry.launch.kind !== 'local' || isWebAddress(program)) return 'it is remote, so no process runs here';
  if (CONTAINERS.test(program)) return "it runs in a container, whose engine's socket would be a way out";
  const wide = risksOf(entry, identity, userHome).find(({ id }) => id === 'filesystem-wide-root');
  return wide && `${wide.reason}, which confinement does not show`;
}

export function proposeConfinement(entry: Entry, identity: Identity): Proposal {
  const [program = '', ...words] = serverOf(entry);
  const names = wordsOf(`${entry.name} ${identity.name}`);
  const abilities = abilitiesOfEntry(entry, identity);
  const isLocal =
    names.some((word) => WORKS_OFFLINE.has(word)) && !abilities.has('untrusted') && !abilities.has('outbound');
  const downloads = DOWNLOADERS.test(program);
  const values = Object.entries(entry.environment).flatMap(([name, value]) =>
    typeof value === 'string' && isAbsolute(value) && !NOT_DATA.test(name) ? value : [],
  );
  const data = [...values, ...words.map((word) => word.replace(/^--?[\w-]+=/, ''))].filter(
    (path) => isAbsolute(path) && DATA_FILE.test(path),
  );
  const kindOf = (path: string): 'file' | 'folder' | undefined => {
    try {
      return statSync(path).isDirectory() ? 'folder' : 'file';
    } catch {
      return undefined;
    }
  };
  const logins = names.flatMap((word) => (Object.hasOwn(LOGIN_FOLDERS, word) ? (LOGIN_FOLDERS[word] ?? []) : []));
  return {
    network: isLocal && !downloads ? 'none' : 'any',
    read: [...new Set([...logins, ...values.filter((path) => kindOf(path) === 'file' && !data.includes(path))])],
    write: [...new Set([...data.map((path) => dirname(path)), ...values.filter((path) => kindOf(path) === 'folder')])],
    note: isLocal && downloads ? 'none will do once it has started, and so has its package' : undefined,
  };
}
