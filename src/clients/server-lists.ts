// Lists that allow or deny a server by its command or URL. Wrapping changes both, and so what a list says of it.
import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { holdsInOrder } from '../shared/glob.ts';
import { at, listOf } from '../shared/json.ts';
import { made } from '../shared/maps.ts';
import { isWebAddress } from '../shared/web-address.ts';
import { type ConfigFile, valueInFile } from './config-file.ts';
import { type Entry, serverOf } from './entry.ts';
import { type Machine, pathsOf, projectPaths } from './locations.ts';
import { CLAUDE_MANAGED, CLAUDE_PROJECT, CODEX_REQUIRED, inEach, SYSTEM_FOLDERS } from './system-folders.ts';

export interface Listing {
  /** Why the entry is not to be wrapped. */
  readonly reason: string;
  readonly isDenied: boolean;
}

type ListFiles = Readonly<Partial<Record<'managed' | 'global' | 'project', readonly string[]>>>;

interface Settings {
  readonly path: string;
  readonly value: unknown;
  readonly isManaged: boolean;
}

/** Where each client keeps them. Those that go by a server's name alone are not here, since the name stays. */
const LIST_FILES: Readonly<Record<string, ListFiles>> = {
  'claude-code': {
    managed: CLAUDE_MANAGED,
    global: inEach(['~/.claude', '$CLAUDE_CONFIG_DIR'], 'remote-settings.json', 'settings.json'),
    project: CLAUDE_PROJECT,
  },
  vscode: { managed: inEach(SYSTEM_FOLDERS.copilot, 'managed-settings.json') },
  codex: { managed: CODEX_REQUIRED },
};

/** Gives a function that reads the files once for each project. */
export function serverLists(machine: Machine): (entry: Entry, file: ConfigFile) => Listing | undefined {
  const known = new Map<string, Settings[]>();
  return (entry, file) => {
    // A stranger's list must not keep the wrapper off a server that is for every project.
    const project = file.scope === 'project' || entry.project !== undefined ? entry.folder : undefined;
    const listings = file.clients.flatMap(({ id }) => {
      const found = made(known, `${id} ${project}`, () => settingsIn(LIST_FILES[id] ?? {}, project, machine));
      return found.flatMap((settings) => listingIn(settings, entry, machine) ?? []);
    });
    return listings.find(({ isDenied }) => isDenied) ?? listings[0];
  };
}

function settingsIn(files: ListFiles, workingDirectory: string | undefined, machine: Machine): Settings[] {
  const [managed = [], global = []] = [files.managed, files.global].map((patterns) =>
    patterns?.flatMap((pattern) => pathsOf(pattern, machine)),
  );
  const own = (files.project ?? []).flatMap((pattern) =>
    workingDirectory ? projectPaths(pattern, { ...machine, workingDirectory }) : [],
  );
  return [...managed, ...global, ...own].map((path) => ({
    path,
    value: valueInFile(path),
    isManaged: managed.includes(path),
  }));
}

function listingIn({ path, value, isManaged }: Settings, entry: Entry, machine: Machine): Listing | undefined {
  if (isManaged && value === undefined && statSync(path).size > 0)
    return { reason: `${path} cannot be read, and may forbid it. Tell its administrator`, isDenied: false };
  const key = keyAbout(entry, value, machine);
  if (key === 'deniedMcpServers')
    return { reason: `${key} in ${path} forbids it, and a wrapper would switch it on`, isDenied: true };
  const reason = `${key} in ${path} goes by a server's command or URL, which a wrapper would change. Have the wrapped command listed, and write it by hand`;
  return key === undefined ? undefined : { reason, isDenied: false };
}

function keyAbout(entry: Entry, settings: unknown, { environment }: Machine): string | undefined {
  const filled = (word: unknown): string =>
    String(word).replace(
      /\$\{(\w+)(?::-([^{}]*))?\}/g,
      (written, name, usual) => environment[name] ?? usual ?? written,
    );
  const server = serverOf(entry).map(filled);
  const isRemote = entry.launch.kind === 'remote' || isWebAddress(server[0] ?? '');
  const valuesOf = (list: string, key: string): unknown[] =>
    listOf(at(settings, list))
      .map((item) => at(item, key))
      .filter((value) => value !== undefined);
  const isDenied = isRemote
    ? valuesOf('deniedMcpServers', 'serverUrl').some((pattern) => mayMatch(filled(pattern), server[0] ?? ''))
    : valuesOf('deniedMcpServers', 'serverCommand').some((words) =>
        isDeepStrictEqual(listOf(words).map(filled), server),
      );
  if (isDenied) return 'deniedMcpServers';
  // Once a list names any command, every program must match one, and a wrapped URL is a program.
  const decisive = isRemote ? ['serverCommand', 'serverUrl'] : ['serverCommand'];
  if (decisive.some((key) => valuesOf('allowedMcpServers', key).length > 0)) return 'allowedMcpServers';
  return at(settings, 'mcp_servers', entry.name, 'identity') === undefined ? undefined : 'mcp_servers';
}

/** Errs towards a match: case, a usual port, a last slash or dot, and a query or path that the pattern lacks, do not count. */
function mayMatch(pattern: string, url: string): boolean {
  const plain = (text: string): string =>
    text
      .toLowerCase()
      .replace(/\.?(:(80|443))?(?=\/|$)/g, '')
      .replaceAll(':*', '*')
      .replace(/\/\*?$/, '');
  const written = URL.parse(url);
  const forms = [url, ...(written ? [written.href, written.origin + written.pathname, written.origin] : [])];
  const pieces = `\0${plain(pattern)}${pattern.endsWith('/*') ? '/*' : ''}\0`.split('*');
  return forms.some((form) => ['', '/'].some((end) => holdsInOrder(`\0${plain(form)}${end}\0`, pieces)));
}
