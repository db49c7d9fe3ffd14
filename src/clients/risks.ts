// What is risky about one entry, whether or not it is wrapped. The ids that mcp-seatbelt has are spelled as it does.
import { isThisMachine, webUrl } from '../shared/web-address.ts';
import { type Ability, abilitiesOf } from './abilities.ts';
import { type Entry, serverOf } from './entry.ts';
import type { Identity } from './names.ts';
import { mayHoldKey, secretPlaces } from './secrets.ts';

export interface Risk {
  readonly id: string;
  readonly reason: string;
  /** What to do about it. */
  readonly guide: string;
  /** It may well be nothing, so it is shown, and changes no status, count or gate. */
  readonly guessed?: true | undefined;
}

const NPM_VERSION = /^@v?\d+\.\d+\.\d+([-+][\w.+-]+)?$|#[\da-f]{40}$/;
const RUNNERS = [
  {
    starts: /^(npx|pnpx|bunx|(npm|bun) (exec|x)|(pnpm|yarn) dlx) /,
    id: 'unpinned-npx',
    pin: NPM_VERSION,
    form: '@1.2.3',
  },
  {
    starts: /^(uvx|uv tool run|pipx run) /,
    id: 'unpinned-package',
    pin: /(==|@)v?\d[\w.+!]*$|@[\da-f]{40}/,
    form: '==1.2.3',
  },
  {
    starts: /^(docker|podman|nerdctl) (container )?run /,
    id: 'unpinned-package',
    pin: /@sha256:|^:.*\d/,
    form: ':1.2.3',
  },
];
const SHELL = /^(sh|bash|zsh|dash|fish|ksh|pwsh|powershell) /;
const HOME_SPELLINGS = /^(~|\$HOME|\$\{(env:)?(HOME|USERPROFILE|userHome)\}|\{env:HOME\}|%USERPROFILE%)$/i;
const WIDE_FOLDER = /^([a-z]:)?(\/(home|Users)(\/[^/]+)?|\/root)?$/i;

export function risksOf(entry: Entry, identity: Identity, userHome: string): Risk[] {
  const words = withoutCmd(serverOf(entry));
  const program = (words[0]?.split(/[\\/]/).at(-1) ?? '').toLowerCase().replace(/\.(exe|cmd)$/, '');
  const start = `${[program, ...words.slice(1, 3)].join(' ')} `;
  const abilities = abilitiesOfEntry(entry, identity);
  const wide = words
    .slice(1)
    .flatMap(foldersIn)
    .find((folder) => isWide(folder, userHome));
  const plain = words.find(isPlainHttp);
  return [
    unpinned(words, start, identity.source),
    wide !== undefined && {
      id: 'filesystem-wide-root',
      reason: `it is given ${wide}, the whole home or disk`,
      guide: 'Give it only the folders that it needs.',
    },
    (SHELL.test(start) || abilities.has('shell')) && {
      id: 'shell-capable',
      reason: abilities.has('shell') ? 'it can run any command' : 'it is started by a shell, which hides what runs',
      guide: abilities.has('shell')
        ? 'Set "exec: approve" or "exec: sandbox" in the policy, or use a narrower server.'
        : "Name the server's own program as the command.",
    },
    plain !== undefined && {
      id: 'plain-http',
      reason: `it reaches ${new URL(plain).host} without encryption`,
      guide: 'Use an https:// URL.',
    },
    secretRisk(entry),
  ].filter((risk) => typeof risk === 'object');
}

export function secretRisk(entry: Entry): Risk | undefined {
  const places = secretPlaces(entry);
  const isGuess = places.length === 0;
  if (isGuess && !mayHoldKey(entry)) return undefined;
  const { reference } = entry.client;
  return {
    id: 'secret-in-config',
    ...(isGuess && { guessed: true }),
    reason: isGuess
      ? 'a value in the arguments looks random, and may be a secret'
      : `a secret is written in ${places.join(', ')}`,
    guide: reference
      ? `Keep it outside the file, and write ${reference} in its place.`
      : 'Keep this file out of version control and readable only by you.',
  };
}

export function abilitiesOfEntry(entry: Entry, { name }: Identity): ReadonlySet<Ability> {
  // Cline names an entry after its repository, whose host says nothing of the server.
  return abilitiesOf(`${entry.name.split('/').at(-1)} ${name}`);
}

function unpinned(words: readonly string[], start: string, source: string): Risk | undefined {
  const runner = RUNNERS.find(({ starts }) => starts.test(start));
  const named = words
    .slice(1)
    .map((word) => word.replace(/^--[\w-]+=/, ''))
    .find((word) => word.startsWith(source));
  if (!runner || named === undefined || /^([./~$]|file:|[a-z]:[\\/])/i.test(named)) return undefined;
  if (runner.pin.test(named.slice(source.length)) || /[#@][\da-f]{40}$/.test(named)) return undefined;
  const reason = `${source} has no exact version, so any start may run new code`;
  return { id: runner.id, reason, guide: `Name a version, as in ${source}${runner.form}.` };
}

/** On Windows, `cmd /c` is the usual way to start `npx`. */
function withoutCmd(words: readonly string[]): readonly string[] {
  return /(^|[\\/])cmd(\.exe)?$/i.test(words[0] ?? '') && /^\/c$/i.test(words[1] ?? '') ? words.slice(2) : words;
}

/** The word as a folder, as an option's value, and as the host's side of a container's mount. */
function foldersIn(word: string): string[] {
  const value = word.replace(/^--?[\w-]+=/, '');
  const mounted = /(?:^|,)(?:src|source)=([^,]+)/.exec(value) ?? /^((?:[a-z]:)?.+?):\/(?!\/)/i.exec(value);
  return [value, mounted?.[1] ?? ''].filter(Boolean);
}

function isWide(folder: string, userHome: string): boolean {
  const plain = (path: string): string => path.replaceAll('\\', '/').replace(/\/\.?\/?$/, '');
  return WIDE_FOLDER.test(plain(folder)) || HOME_SPELLINGS.test(plain(folder)) || plain(folder) === plain(userHome);
}

function isPlainHttp(word: string): boolean {
  const { protocol, hostname = '' } = webUrl(word) ?? {};
  return (
    protocol === 'http:' && !isThisMachine(hostname) && !hostname.includes('$') && hostname !== 'host.docker.internal'
  );
}
