import { hash } from 'node:crypto';
import { resolve } from 'node:path';
import { isWebAddress } from '../shared/web-address.ts';

export interface ServerIdentity {
  /** For people and policies: `github`. */
  readonly name: string;
  /** The package, image, script path or URL without its version, so that it stays the same across upgrades. */
  readonly source: string;
  /** The source alone says what runs. Otherwise, as with `node .` or `make mcp`, it may be each folder's own code. */
  readonly isExact: boolean;
}

interface Launcher {
  readonly programs: RegExp;
  readonly runs: 'package' | 'image' | 'script';
  readonly subcommands?: readonly string[];
  /** Programs and subcommands that find their target by its name, and not in the project. */
  readonly fetching: readonly string[];
  /** Options whose value is the next argument. */
  readonly valued: RegExp;
}

const LAUNCHERS: readonly Launcher[] = [
  {
    programs: /^(npx|pnpx|bunx|npm|pnpm|yarn)$/,
    runs: 'package',
    subcommands: ['exec', 'x', 'dlx', 'run'],
    fetching: ['npx', 'pnpx', 'bunx', 'exec', 'x', 'dlx'],
    valued: /^(--(registry|cache|prefix|dir|userconfig|loglevel|node-options)|-C)$/,
  },
  {
    programs: /^(uvx|pipx)$/,
    runs: 'package',
    subcommands: ['run'],
    fetching: ['uvx', 'pipx'],
    valued: /^(--(with.*|python|.*index.*|directory|project|env-file|cache-dir|constraints?)|-[wic])$/,
  },
  {
    programs: /^(docker|podman|nerdctl)$/,
    runs: 'image',
    subcommands: ['container', 'run', 'exec'],
    fetching: ['run'],
    valued: /^(-[evpwulhm]|--(?!rm$|init$|interactive$|tty$|detach$|read-only$|privileged$|quiet$)[a-z-]+)$/,
  },
  {
    programs: /^(node|tsx|ts-node|bun|deno|python[\d.]*|py|uv|poetry|ruby|php|java|dotnet|go|bash|sh|zsh|cmd|env)$/,
    runs: 'script',
    subcommands: ['run', 'tool', '/c'],
    fetching: ['tool'],
    valued: /^(-[rWX]|-cp|--(require|import|loader|env-file|config|directory|project|with|python|extra|from))$/,
  },
];

/** Options that name the package themselves, where the command after them is only one of its programs. */
const PACKAGE_OPTION = /^(?:--package|--from|--spec)(?:=(.+))?$/;
/** Programs that take code, which may hold a secret and must not become a name. */
const SHELL = /^(bash|sh|zsh|cmd)$/;
const SHELL_CODE_OPTION = /^(-[a-z]*c|\/c)$/i;
const CODE_OPTION = /^(-[ecp]|--eval|--print)$/;
const SHELL_WORD = /(?:"[^"]*"|'[^']*'|[^\s"';&|])+|[;&]+|\|+/g;
const PATH = /[\\/]|\.([cm]?[jt]s|py|rb|php|sh|jar|dll)$/;
/** Any other program may be one that runs a project's tasks. */
const SERVER_PROGRAM = /mcp|server/;
const PLAIN_FILE_NAME = /^(index|main|server|cli|app|run|start|stdio|mcp|__main__|dist|build|src|lib|bin|out)$/;

/** Read from the command line, never from what the server says of itself. */
export function identifyServer(commandLine: readonly string[], workingDirectory: string): ServerIdentity {
  const [program = '', ...rest] = commandLine;
  if (isWebAddress(program) && URL.canParse(program)) return fromUrl(new URL(program));
  const option = SHELL.test(baseName(program)) ? rest.findIndex((word) => SHELL_CODE_OPTION.test(word)) : -1;
  const code = option === -1 ? '' : (rest[option + 1] ?? '');
  // `cmd` takes its command as separate words too, and then a space is part of a path.
  const isCode = /\s/.test(code) && (baseName(program) !== 'cmd' || option + 2 === rest.length);
  if (isCode) return identifyServer(lastCommandOf(code), workingDirectory);
  const launcher = launcherOf(program);
  const index = launcher ? indexOfTarget(launcher, rest) : -1;
  const target = rest[index];
  if (!launcher || target === undefined)
    return { ...fromFile(program, workingDirectory), isExact: SERVER_PROGRAM.test(baseName(program)) };
  if (launcherOf(target)) return identifyServer(rest.slice(index), workingDirectory);
  const isFetched = [baseName(program), ...rest.slice(0, index)].some((word) => launcher.fetching.includes(word));
  if (launcher.runs === 'script') {
    const option = rest[index - 1] ?? '';
    if (option === '-m') return { name: nameFrom(target.replaceAll('.', '/')), source: target, isExact: false };
    if (!CODE_OPTION.test(option))
      return { ...fromFile(target, workingDirectory), isExact: isFetched || PATH.test(target) };
    return {
      name: baseName(program),
      source: `${baseName(program)} ${hash('sha256', target).slice(0, 16)}`,
      isExact: false,
    };
  }
  const source =
    launcher.runs === 'image'
      ? target.replace(/@.*$/, '').replace(/:[^/]*$/, '')
      : (PACKAGE_OPTION.exec(target)?.[1] ?? target).replace(/(?<=.)(@[^/]*|[=<>~![].*)$/, '');
  return { name: nameFrom(source), source, isExact: isFetched && !/^(\.|file:)/.test(source) };
}

/** `mcp.linear.app` is `linear`. The query is left out, because it may hold a key. */
function fromUrl({ hostname, port, origin, pathname }: URL): ServerIdentity {
  const labels = /\.[a-z][^.]*$/.test(hostname)
    ? hostname.split('.').slice(0, -1)
    : [hostname.replace(/[[\]:]/g, ''), port];
  const name = labels.filter((label) => !/^(mcp|api|www|server|)$/.test(label)).join('-');
  return {
    name: name.slice(0, 64) || 'server',
    source: origin + pathname.replace(/\/v\d[\d.]*(?=\/|$)|\/$/g, ''),
    isExact: true,
  };
}

/** What comes before it prepares the way, and what comes after a pipe only sees its output. */
function lastCommandOf(code: string): string[] {
  const words: string[] =
    code
      .replace(/\d?>&\d|&>/g, ' ')
      .replaceAll('\n', ';')
      .replace(/[\s;]+$/, '')
      .match(SHELL_WORD) ?? [];
  const command = words.slice(words.findLastIndex((word) => word === ';' || word === '&&') + 1);
  const start = command.findIndex((word) => word !== 'exec' && !/^\w+=/.test(word));
  return start === -1 ? [] : command.slice(start).map((word) => word.replace(/["']/g, ''));
}

function baseName(program: string): string {
  return (program.split(/[\\/]/).at(-1) ?? '').toLowerCase().replace(/\.(exe|cmd|bat)$/, '');
}

function launcherOf(program: string): Launcher | undefined {
  const name = baseName(program);
  return LAUNCHERS.find((launcher) => launcher.programs.test(name));
}

function indexOfTarget(launcher: Launcher, words: readonly string[]): number {
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as string;
    if (launcher.runs === 'package' && PACKAGE_OPTION.test(word)) return word.includes('=') ? index : index + 1;
    if (launcher.valued.test(word)) index++;
    else if (!/^(-|\w+=(?!=))/.test(word) && !launcher.subcommands?.includes(word)) return index;
  }
  return -1;
}

function fromFile(file: string, workingDirectory: string): Omit<ServerIdentity, 'isExact'> {
  const isPath = PATH.test(file);
  const source = isPath ? resolve(workingDirectory, file).replaceAll('\\', '/') : file;
  // Package managers unpack each version into a folder of its own.
  const [, installedPackage] = /.*\/node_modules\/((?:@[^/]+\/)?[^./][^/]*)/.exec(source) ?? [];
  if (installedPackage) return { name: nameFrom(installedPackage), source: installedPackage };
  return { name: nameFrom(source.replace(isPath ? /\.\w+$/ : /$/, '')), source };
}

/** The last part that says something: `@playwright/mcp` is `playwright`, `notes/dist/index` is `notes`. */
function nameFrom(source: string): string {
  const parts = source.split('/').map((part) =>
    part
      .toLowerCase()
      .replace(/^@/, '')
      .replace(/^(mcp[-_])?(server[-_])?|([-_]mcp)?([-_]server)?$/g, '')
      .replace(/[^\p{L}\p{N}._-]+/gu, '-'),
  );
  return parts.findLast((part) => part !== '' && !PLAIN_FILE_NAME.test(part))?.slice(0, 64) ?? 'server';
}
