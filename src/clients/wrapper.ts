import { isWebAddress } from '../shared/web-address.ts';

// The command line that puts Portcullis in front of a server.

export interface Flag {
  readonly name: string;
  readonly value?: string | undefined;
}

export interface Wrapper {
  /** The words that start Portcullis. */
  readonly launcher: readonly string[];
  readonly flags: readonly Flag[];
  readonly server: readonly string[];
}

/** A variable that the wrapper fills in, in a header or a URL. */
export const OWN_REFERENCE = /\$\{(\w+)\}/g;
const OURS = /(^|[\\/])(mcp-)?portcullis(@[^\\/]*|\.(js|cmd|exe|ps1))?$/i;
/** What may stand before our name. After any other program, it is only an argument. */
const STARTER = /(^|[\\/])(node(js)?[\d.]*|npx|npm|pnpm|bunx?|cmd|env|wsl)(\.exe|\.cmd)?$|^(-[\w-]+|\/c|exec|dlx)$/i;
const SWITCHES = new Set(['--filter-tools', '--verbose', '--dashboard', '--confine']);

/** How many of the first words start Portcullis, if they do. */
export function launcherLength(words: readonly string[]): number | undefined {
  const index = words.findIndex((word) => !STARTER.test(word));
  return OURS.test(words[index] ?? '') ? index + 1 : undefined;
}

export function readWrapper(words: readonly string[]): Wrapper | undefined {
  let index = launcherLength(words);
  if (index === undefined) return undefined;
  const launcher = words.slice(0, index);
  if (words[index] === 'mcp' && words[index + 1] === 'proxy') index++;
  else if (words[index] !== 'wrap' && words[index] !== 'mcp') return undefined;
  const { flags, rest } = readFlags(words.slice(index + 1));
  const [first = ''] = rest;
  if (!isWebAddress(first)) return { launcher, flags, server: rest };
  // A URL has no arguments of its own, so the flags after it are ours.
  return { launcher, flags: [...flags, ...readFlags(rest.slice(1)).flags], server: [first] };
}

export function wordsOfWrapper({ launcher, flags, server }: Wrapper): string[] {
  const options = flags.flatMap(({ name, value }) => (value === undefined ? [name] : [name, value]));
  return [...launcher, 'wrap', ...options, '--', ...server];
}

export function flagValue(wrapper: Wrapper | undefined, name: string): string | undefined {
  return wrapper?.flags.findLast((flag) => flag.name === name)?.value;
}

export function homeOf(wrapper: Wrapper | undefined): string | undefined {
  return flagValue(wrapper, '--home') ?? flagValue(wrapper, '--root-dir');
}

export function asksToConfine(wrapper: Wrapper | undefined): boolean {
  return wrapper?.flags.some(({ name }) => name === '--confine') ?? false;
}

function readFlags(words: readonly string[]): { flags: Flag[]; rest: string[] } {
  const flags: Flag[] = [];
  let index = 0;
  while (words[index]?.startsWith('-')) {
    const [, name = '', joined] = /^([^=]*)(?:=(.*))?$/s.exec(words[index++] as string) ?? [];
    if (name === '--') break;
    const value = joined ?? (SWITCHES.has(name) ? undefined : words[index++]);
    flags.push({ name: name === '-H' ? '--header' : name, value });
  }
  return { flags, rest: words.slice(index) };
}
