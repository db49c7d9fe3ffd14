// Starting the hook as its client would, with an event that it passes without a trace.
import { spawnSync } from 'node:child_process';
import { basename, isAbsolute } from 'node:path';
import { shorten } from '../../shared/terminal.ts';
import { missingProgram } from '../launcher.ts';
import type { Machine } from '../locations.ts';
import type { Installed } from './installed.ts';
import { type HookLaunch, lineOf, shellOf, variablesOf, wordsOf } from './line.ts';
import type { Shell } from './table.ts';

const CHECK = 'PortcullisCheck';
const GIT_BASH = 'C:\\Program Files\\Git\\bin\\bash.exe';
const WAIT_MS = 20_000;
const POWERSHELL = ['powershell.exe', '-NoProfile', '-NonInteractive', '-Command'];
const SHELLS: Readonly<Record<Shell, readonly string[]>> = {
  // On Windows a bare `bash` may be WSL's.
  sh: [process.platform === 'win32' ? (process.env.CLAUDE_CODE_GIT_BASH_PATH ?? GIT_BASH) : '/bin/sh', '-c'],
  powershell: POWERSHELL,
  'powershell-pipe': [...POWERSHELL, '$input |'],
};

/**
 * Why the hook does not start, if it does not. The line is made anew from `launch`, so for an intact hook it is the very
 * line in the file, and nothing that somebody added to one is ever run. Only `observe`'s ending is left off, since
 * it would hide the failure.
 */
export function whyNotStarting(
  { client, place }: Pick<Installed, 'client' | 'place'>,
  launch: HookLaunch,
  machine: Machine,
): string | undefined {
  const [node = '', script = ''] = launch.launcher;
  const missing = missingProgram(launch.launcher, machine);
  if (missing) return `${missing} does not exist`;
  const isNode = node === process.execPath || /^node(js)?[\d.-]*(\.exe)?$/i.test(basename(node));
  if (!launch.launcher.every(isAbsolute) || !isNode || basename(script) !== 'portcullis.js')
    return 'it names another program than Node.js with Portcullis';
  const shell = client.settings && shellOf(client.settings, place.platform);
  const [program = '', ...words] = shell
    ? [...SHELLS[shell], lineOf(launch, place, shell, true)]
    : wordsOf(launch, client.id);
  const { status, stdout, stderr, error } = spawnSync(program, words, {
    // Copilot CLI's events have no name, so one with only a session is what passes there.
    input: JSON.stringify(shell ? { hook_event_name: CHECK, sessionId: CHECK } : { hook: CHECK }),
    env: { ...machine.environment, ...(!shell && variablesOf(launch, place.platform)) },
    // Windows looks for a program in the working directory first, and that may be a stranger's project.
    cwd: machine.userHome,
    encoding: 'utf8',
    timeout: WAIT_MS,
  });
  // A client takes a stray line for a failed hook.
  if (status === 0 && /^\s*(\{.*\}\s*)?$/s.test(stdout)) return undefined;
  const said = `${stderr ?? ''}\n${stdout ?? ''}\n${error?.message ?? ''}`.trim().split('\n', 1)[0];
  return said ? `it says "${shorten(said, 200)}"` : `it ends with status ${status}`;
}

/** How the client starts the hook before a tool, with the line as it stands in the file. An edited plugin has no such line. */
export function commandOf({
  client,
  place,
  handlers,
  launch,
  isIntact,
}: Installed):
  | { readonly line: string; readonly words: readonly string[]; readonly variables?: Record<string, string> }
  | undefined {
  const { settings } = client;
  if (!settings) {
    const words = launch && isIntact ? wordsOf(launch, client.id) : undefined;
    return launch && words && { line: words.join(' '), words, variables: variablesOf(launch, place.platform) };
  }
  const line = handlers.find(({ event }) => settings.events[event] === 'before')?.line;
  return line === undefined ? undefined : { line, words: [...SHELLS[shellOf(settings, place.platform)], line] };
}
