// Lists that allow or deny a server by its command or URL. Wrapping changes both, and so what a list says of it.
import { isDeepStrictEqual } from 'node:util';
import { holdsInOrder } from '../shared/glob.ts';
import { at, listOf } from '../shared/json.ts';
import { isWebAddress } from '../shared/web-address.ts';
import { type ConfigFile, valueInFile } from './config-file.ts';
import { type Entry, serverOf } from './entry.ts';
import { type Machine, pathsIn, pathsOf, projectPaths } from './locations.ts';
import { CLAUDE_MANAGED, CLAUDE_PROJECT, CODEX_REQUIRED, inEach, SYSTEM_FOLDERS } from './system-folders.ts';

export interface Listing {
  /** The key and its file. */
  readonly where: string;
  readonly isDenied: boolean;
}

/** Where each client keeps them. Those that go by a server's name alone are not here, since the name stays. */
const LIST_FILES: Readonly<
  Record<string, { readonly global: readonly string[]; readonly project?: readonly string[] }>
> = {
  'claude-code': {
    global: [
      ...CLAUDE_MANAGED,
      ...inEach(['~/.claude', '$CLAUDE_CONFIG_DIR'], 'remote-settings.json', 'settings.json'),
    ],
    project: CLAUDE_PROJECT,
  },
  vscode: { global: inEach(SYSTEM_FOLDERS.copilot, 'managed-settings.json') },
  codex: { global: CODEX_REQUIRED },
};

/** Gives a function that reads each file once. */
export function serverLists(machine: Machine): (entry: Entry, file: ConfigFile) => Listing | undefined {
  const read = new Map<string, unknown>();
  const found = new Map<string, string[]>();
  const pathsFor = (id: string, project: string | undefined): string[] => {
    const { global = [], project: own = [] } = LIST_FILES[id] ?? {};
    const inProject = (pattern: string): string[] =>
      project === undefined ? [] : [...pathsIn(project, pattern, machine), ...projectPaths(pattern, machine)];
    const paths = found.get(`${id} ${project}`) ?? [
      ...global.flatMap((pattern) => pathsOf(pattern, machine)),
      ...own.flatMap(inProject),
    ];
    found.set(`${id} ${project}`, paths);
    return paths;
  };
  return (entry, file) => {
    // A stranger's list must not keep the wrapper off a server that is for every project.
    const project = file.scope === 'project' || entry.project !== undefined ? entry.folder : undefined;
    const listings = file.clients
      .flatMap(({ id }) => pathsFor(id, project))
      .flatMap((path) => {
        if (!read.has(path)) read.set(path, valueInFile(path));
        const key = keyAbout(entry, read.get(path), machine);
        return key ? { where: `${key} in ${path}`, isDenied: key === 'deniedMcpServers' } : [];
      });
    return listings.find(({ isDenied }) => isDenied) ?? listings[0];
  };
}

export function obstacleOf({ where, isDenied }: Listing): string {
  return isDenied
    ? `${where} forbids it, and a wrapper would switch it on`
    : `${where} goes by a server's command or URL, which a wrapper would change. Have the wrapped command listed, and write it by hand`;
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
      .replace(/\.?(:(80|443|\*))?(?=\/|$)/g, '')
      .replace(/\/\*?$/, '');
  const written = URL.canParse(url) ? new URL(url) : undefined;
  const forms = [url, ...(written ? [written.href, written.origin + written.pathname, written.origin] : [])];
  const pieces = `\0${plain(pattern)}${pattern.endsWith('/*') ? '/*' : ''}\0`.split('*');
  return forms.some((form) => ['', '/'].some((end) => holdsInOrder(`\0${plain(form)}${end}\0`, pieces)));
}
