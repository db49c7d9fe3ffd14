import { compileGlob } from '../../shared/glob.ts';
import { at } from '../../shared/json.ts';
import { Options } from '../programs/options.ts';
import { literal, textsOf, type Value } from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import type { Launch } from './launch.ts';
import { type Manifest, manifestOf, membersOf } from './manifests.ts';

interface Manager {
  readonly files?: readonly string[];
  /** The subcommands that are followed by a script's name. */
  readonly runs: string;
  /** The words that run the script of that name without one. */
  readonly bare?: RegExp;
  /** The options that name its folder, some members of a workspace, and all of them. */
  readonly folder: string;
  readonly filter?: string;
  readonly all?: string;
}

const MANAGERS: Readonly<Record<string, Manager>> = {
  npm: {
    runs: 'run run-script rum urn',
    bare: /^(test|start|stop|restart)$/,
    folder: 'prefix C',
    filter: 'w workspace',
    all: 'workspaces ws',
  },
  pnpm: {
    runs: 'run run-script',
    bare: /^(?!(add|remove|update|exec|dlx|publish|pack|deploy|audit|link|list|prune|setup|init)$)/,
    folder: 'C dir prefix',
    filter: 'F filter',
    all: 'r recursive',
  },
  yarn: { runs: 'run', bare: /^(?!(add|remove|upgrade|exec|dlx|publish|pack|audit|link|list|init)$)/, folder: 'cwd' },
  bun: {
    runs: 'run',
    bare: /^(?!(test|build|add|remove|update|x|publish|link|init)$)/,
    folder: 'cwd',
    filter: 'F filter',
    all: 'workspaces',
  },
  node: { runs: '--run', folder: '' },
  deno: { files: ['deno.json', 'deno.jsonc', 'package.json'], runs: 'task', folder: 'cwd' },
  composer: { files: ['composer.json'], runs: 'run run-script', bare: /^/, folder: 'd working-dir' },
};
/** The project's own scripts that a manager's command runs, each with its `pre` and `post`. */
const LIFECYCLE: Readonly<Record<string, string>> = {
  install: 'install prepare',
  ci: 'install prepare',
  version: 'version',
};
const SHORT_NAMES: Readonly<Record<string, string>> = { t: 'test', tst: 'test', i: 'install' };

export function runPackageManager(launch: Launch): void {
  const { name } = launch;
  const manager = MANAGERS[name];
  if (!manager || (name === 'node' && launch.args[0]?.text !== '--run')) return;
  const valued = `${manager.folder} ${manager.filter ?? ''} loglevel reporter include from exclude`;
  const args = launch.args.map((word) => (word.text === '-ws' ? literal('--workspaces') : word));
  const given: Options[] = [];
  // Only npm takes options after the script's name for its own.
  const take = (words: readonly Value[]): Value[] => {
    given.push(new Options(words, valued, name !== 'npm'));
    return given.at(-1)?.operands ?? [];
  };
  const has = (names = ''): boolean => given.some((options) => options.has(names));
  const all = (names = ''): Value[] => given.flatMap((options) => options.all(names));

  let words = name === 'node' ? args : take(args);
  let filters: string[] | undefined;
  if (name === 'yarn' && words[0]?.text === 'workspace') [filters, words] = [[words[1]?.text ?? ''], words.slice(2)];
  if (name === 'yarn' && words[0]?.text === 'workspaces') {
    [filters, words] = [[], take(words.slice(words[1]?.text === 'foreach' ? 2 : 1))];
  }
  const isNamed = isOneOf(words[0]?.text, manager.runs);
  if (isNamed) words = name === 'npm' ? words.slice(1) : take(words.slice(1));
  const [first = literal(name === 'yarn' && !isNamed ? 'install' : ''), ...rest] = words;
  const task = isNamed ? first.text : String(at(SHORT_NAMES, first.text) ?? first.text);
  const events = isNamed || manager.files ? undefined : at(LIFECYCLE, task);
  if (task === '' || has('help h version v') || !(isNamed || events || manager.bare?.test(task))) return;
  // Adding a package runs none of the project's scripts, and asking for the version changes none.
  if (events && (has('ignore-scripts dry-run') || rest.length > 0 !== (task === 'version'))) return;

  const folder = launch.folder(all(manager.folder).at(-1));
  const root = manifestOf(launch, launch.files.nearest(manager.files ?? ['package.json'], folder));
  if (!root) return;
  if (has(manager.all) || has(manager.filter)) filters = textsOf(all(manager.filter));
  const passed = events ? [] : rest.slice(rest[0]?.text === '--' ? 1 : 0);
  for (const manifest of filters ? membersOf(launch, root, filters) : [root]) {
    if (typeof events === 'string') for (const event of events.split(' ')) readWithHooks(launch, manifest, event, []);
    else if (has('ignore-scripts') || name === 'node' || manager.files) readTask(launch, manifest, task, passed);
    else if (at(manifest.tasks, task) !== undefined) readWithHooks(launch, manifest, task, passed);
  }
}

/** `npm-run-all clean 'build:*'`. */
export function runListed(launch: Launch): void {
  readMatching(launch, textsOf(new Options(launch.args, 'max-parallel npm-path').operands));
}

/** `npm:watch-*`, as `concurrently` writes it. */
export function runShortcut(launch: Launch): void {
  readMatching(launch, [launch.name.replace(/^\w+:/, '').replaceAll('*', '**')]);
}

/** `turbo run build`, and `lerna run build`. */
export function runEverywhere(launch: Launch): void {
  const options = new Options(launch.args, 'F filter scope concurrency');
  const tasks = textsOf(options.operands);
  if (options.has('dry dry-run help') || (launch.name === 'lerna' && tasks[0] !== 'run')) return;
  const root = manifestOf(launch, launch.files.nearest(['package.json'], launch.folder()));
  for (const member of root ? membersOf(launch, root, options.texts('F filter scope')) : []) {
    for (const task of tasks) if (at(member.tasks, task) !== undefined) readWithHooks(launch, member, task, []);
  }
}

function readMatching(launch: Launch, patterns: readonly string[]): void {
  const manifest = manifestOf(launch, launch.files.nearest(['package.json'], launch.folder()));
  if (!manifest) return;
  for (const line of patterns) {
    const [pattern = '', ...args] = line.slice(0, 256).split(' ');
    const matches = compileGlob(pattern.replaceAll(':', '/'));
    launch.report.spend('work', manifest.file.text.length);
    const passed = args.filter((text) => text !== '--').map((text) => literal(text));
    for (const task of Object.keys(manifest.tasks)) {
      if (matches(task.replaceAll(':', '/'))) readWithHooks(launch, manifest, task, passed);
    }
  }
}

function readWithHooks(launch: Launch, manifest: Manifest, task: string, args: readonly Value[]): void {
  readTask(launch, manifest, `pre${task}`, []);
  readTask(launch, manifest, task, args);
  readTask(launch, manifest, `post${task}`, []);
}

function readTask(launch: Launch, { file, tasks }: Manifest, task: string, args: readonly Value[]): void {
  const entry = at(tasks, task);
  const needed = [at(entry, 'dependencies') ?? []].flat().map((other) => `deno task ${other}`);
  for (const line of [...needed, at(entry, 'command') ?? entry].flat()) {
    if (typeof line !== 'string') continue;
    // Composer writes `@php` for the program, and `@other` for another script.
    const text = line.replace(/^@(?=(php|composer) )/, '').replace(/^@/, 'composer run ');
    const label = `${file.name} "${task}"`;
    launch.read({ label, text: args.length > 0 ? `${text} "$@"` : text, folder: file.folder, args });
  }
}
