// The command that starts the hook, as a line for a client's shell, and read back from one.
import { launcherLength } from '../wrapper.ts';
import type { HookSettings, Moment, Shell } from './table.ts';

/** All that differs between two of our hooks for one client. */
export interface HookLaunch {
  readonly userHome: string;
  /** Node.js and our script. */
  readonly launcher: readonly string[];
  readonly home: string;
  readonly mode: string | undefined;
}

/** Whose hook it is, and where it stands. */
export interface HookPlace {
  readonly id: string;
  readonly path: string;
  readonly platform: NodeJS.Platform;
}

interface Grammar {
  /** The source of a pattern for one word as `quote` writes it. */
  readonly word: string;
  quote(word: string): string;
  unquote(word: string): string;
  /** What the whole line stands in. */
  readonly brackets: readonly [open: string, close: string];
  assign(name: string, value: string): string;
  /** What stands before the program. */
  readonly call: string;
  orRefuse(advice: string): string;
  readonly orGoOn: string;
}

const POWERSHELL: Grammar = {
  word: `(?:'[^']*')+`,
  // Typographic quotes end a string too.
  quote: (word) => `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`,
  unquote: (word) => word.slice(1, -1).replace(/(['‘’‚‛])\1/g, '$1'),
  brackets: ['', ''],
  // Not `$env:NAME`, which Gemini CLI would take for a variable of its own to fill in.
  assign: (name, value) => `Set-Item Env:${name} ${value || "''"}; `,
  call: '& ',
  orRefuse: (advice) => `; if (-not $?) { [Console]::Error.WriteLine(${advice}); exit 2 }`,
  orGoOn: '; exit 0',
};

const GRAMMARS: Readonly<Record<Shell, Grammar>> = {
  sh: {
    word: String.raw`(?:'[^']*'|\\')+`,
    // Gemini CLI fills in `$NAME` before a shell sees the quotes, so the quotes part the two.
    quote: (word) => `'${word.replace(/['$]/g, (found) => (found === '$' ? "$''" : "'\\''"))}'`,
    unquote: (word) => word.replace(/'([^']*)'|\\(')/g, '$1$2'),
    // Cursor appends the event as a here-document, also to Claude Code's lines. Only the last command would get it.
    brackets: ['{ ', '; }'],
    assign: (name, value) => `${name}=${value} `,
    call: '',
    orRefuse: (advice) => ` || { echo ${advice} >&2; exit 2; }`,
    orGoOn: ' || true',
  },
  powershell: POWERSHELL,
  'powershell-pipe': { ...POWERSHELL, brackets: ['& { ', ' }'], call: '$input | & ' },
};

const WORD = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g;
const REFUSAL = /\|\| *exit 2 *$/;

export function shellOf({ windowsShell }: HookSettings, platform: NodeJS.Platform): Shell {
  return platform === 'win32' ? windowsShell : 'sh';
}

export function wordsOf({ launcher, home, mode }: HookLaunch, id: string): string[] {
  return [...launcher, 'hook', id, '--home', home, ...(mode === undefined ? [] : ['--mode', mode])];
}

/** A project can set a hook's environment. These two would let it run its own code, or pass for the user's home. */
export function variablesOf({ userHome }: HookLaunch, platform: NodeJS.Platform): Record<string, string> {
  return { NODE_OPTIONS: '', [platform === 'win32' ? 'USERPROFILE' : 'HOME']: userHome };
}

export function adviceOf(path: string): string {
  return `Portcullis could not check this call. If Node.js or Portcullis has moved, the user can repair it with: portcullis protect. To remove the hook, edit ${path}`;
}

/** No failure may hold up a person's prompt, or anything at all in `observe`. */
export function failsClosed({ mode }: HookLaunch, moment: Moment): boolean {
  return moment !== 'prompt' && mode !== 'observe';
}

/** Most clients run the call after any failure but status 2 with a message. */
export function lineOf(launch: HookLaunch, place: HookPlace, shell: Shell, refuses: boolean): string {
  const { quote, orRefuse, orGoOn, brackets } = GRAMMARS[shell];
  const ending = refuses ? orRefuse(quote(adviceOf(place.path))) : orGoOn;
  return startOf(launch, place, shell, quote) + ending + brackets[1];
}

/** The launch of a line that starts as `lineOf` writes it. What follows the command is not looked at. */
export function launchIn(line: string, place: HookPlace, shell: Shell): HookLaunch | undefined {
  const { word, unquote } = GRAMMARS[shell];
  const blank = { userHome: '_', launcher: ['_', '_'], home: '_', mode: undefined };
  const pattern = startOf(blank, place, shell, () => '\0')
    .replace(/[{$|]/g, '\\$&')
    .replaceAll('\0', () => `(${word})`);
  const found = new RegExp(`^${pattern}(?: --mode ([a-z]+))?`).exec(line);
  if (!found) return undefined;
  const [userHome, node, script, home] = found.slice(1, 5).map(unquote) as [string, string, string, string];
  return { userHome, launcher: [node, script], home, mode: found[5] };
}

/** Also a line that was written by hand, unless it does something else as well. */
export function startsOurHook(line: string, place: HookPlace, shell: Shell): boolean {
  if (launchIn(line, place, shell)) return true;
  const command = line.replace(REFUSAL, '');
  if (/[;&|\n]/.test(command)) return false;
  const words = (command.match(WORD) ?? []).map((word) => word.replace(/["']/g, ''));
  const rest = words.slice(words.findIndex((word) => !/^\w+=/.test(word)));
  const length = launcherLength(rest);
  return length !== undefined && rest[length] === 'hook' && rest[length + 1] === place.id;
}

function startOf(launch: HookLaunch, place: HookPlace, shell: Shell, quote: (word: string) => string): string {
  const { brackets, assign, call } = GRAMMARS[shell];
  const variables = Object.entries(variablesOf(launch, place.platform));
  const words = wordsOf({ ...launch, launcher: launch.launcher.map(quote), home: quote(launch.home) }, place.id);
  const assignments = variables.map(([name, value]) => assign(name, value && quote(value)));
  return brackets[0] + assignments.join('') + call + words.join(' ');
}
