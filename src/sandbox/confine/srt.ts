// Hands over to Anthropic's sandbox runtime, which has a proxy for a list of hosts and knows macOS.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { UserError } from '../../shared/errors.ts';
import { accessTo } from './paths.ts';
import type { Access, ConfiningEngine } from './types.ts';
import { coversIn } from './view.ts';

/** srt shows all that is not denied, so every other folder of `/` is. */
const SYSTEM_FOLDER = /^(usr|s?bin|lib.*|etc|dev|proc|sys|System|Library|Applications|private)$/;
const MACOS_SHARED = [
  '/private/tmp',
  '/private/var/tmp',
  '/private/var/folders',
  '/private/var/root',
  '/Library/Keychains',
];
/** Its command wants a list of hosts, and takes no `*`. Its library leaves the network alone where there is no list. */
const WITH_OPEN_NETWORK = `const [, library, settings, ...words] = process.argv;
import(library).then(async ({ SandboxManager: manager }) => {
  await manager.initialize(JSON.parse(fs.readFileSync(settings, 'utf8')));
  const line = await manager.wrapWithSandbox(words.map((word) => "'" + word.replaceAll("'", "'\\\\''") + "'").join(' '));
  process.on('SIGTERM', () => {});
  child_process.spawn(line, { shell: true, stdio: 'inherit' }).on('exit', (status) => process.exit(status ?? 1));
});`;

export const srt: ConfiningEngine = {
  name: 'srt',
  program: 'srt',
  install: 'Run "npm install --global @anthropic-ai/sandbox-runtime". On Linux it needs bubblewrap, socat and ripgrep.',
  mountsHome: false,
  async start(program, request, { places }, privateHome, inside) {
    const { network } = request.settings;
    const pattern = [...places.keys(), privateHome].find((path) => /[*?[\]]/.test(path));
    if (pattern) throw new UserError(`srt would take ${pattern} for a pattern, and so not confine it. Rename it.`);
    const run = realpathSync(mkdtempSync(join(tmpdir(), 'confined-')));
    process.once('exit', () => rmSync(run, { recursive: true, force: true }));
    const [temporary, own] = [join(run, 'tmp'), join(run, 'srt')];
    for (const folder of [temporary, own]) mkdirSync(folder);

    const having = (wanted: Access): string[] =>
      [...places].flatMap(([path, access]) => (access === wanted ? path : []));
    const others = readdirSync('/', { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && !SYSTEM_FOLDER.test(entry.name))
      .map(({ name }) => `/${name}`);
    const inEtc = (await coversIn(realpathSync('/etc'), request, false)).hidden.filter(
      (path) => !accessTo(path, places),
    );
    const closed = [...others, ...MACOS_SHARED.filter(existsSync), ...inEtc, request.userHome, request.ourHome];
    const isInWritable = (path: string): boolean => accessTo(dirname(path), places) === 'write';
    const settings = {
      network: { allowedDomains: network === 'any' ? undefined : network === 'none' ? [] : network, deniedDomains: [] },
      filesystem: {
        denyRead: [...closed.filter((path) => path !== '/'), ...having('hidden')],
        allowRead: [...having('read'), ...having('write').filter((path) => !isInWritable(path)), privateHome, own],
        allowWrite: [...having('write'), privateHome, temporary],
        denyWrite: [...having('read'), ...having('hidden')].filter(isInWritable),
      },
    };
    const file = join(run, 'settings.json');
    writeFileSync(file, JSON.stringify(settings));

    const { words, environment } = inside({ HOME: privateHome, TMPDIR: temporary, ...proxyVariables(network) });
    // It puts placeholders in the folder where it starts, and sockets in TMPDIR. Neither is the project.
    const start = { environment: { ...environment, TMPDIR: own }, directory: own };
    if (network !== 'any') return { ...start, program, words: ['--settings', file, '--', ...words] };
    const library = pathToFileURL(join(dirname(realpathSync(program)), 'index.js')).href;
    return { ...start, program: process.execPath, words: ['-e', WITH_OPEN_NETWORK, '--', library, file, ...words] };
  },
};

/** The proxy is the only way out, also to a listed address of this machine. Node.js heeds it only when told, from 22.21. */
function proxyVariables(network: string | readonly string[]): Record<string, string> {
  return Array.isArray(network) ? { NO_PROXY: '', no_proxy: '', NODE_USE_ENV_PROXY: '1' } : {};
}
