import type { ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { delimiter, dirname } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { codeOf, messageOf, UserError } from '../shared/errors.ts';
import { warn } from '../shared/terminal.ts';
import { ProcessTree } from './process-tree.ts';
import type { ServerLink } from './server-link.ts';

type ServerProcess = ChildProcessByStdio<Writable, Readable, Readable | null>;

/** SDK clients wait two seconds before they signal us, so the server's turn must be shorter. */
const EXIT_WAIT_MS = 1500;
const LAST_OUTPUT_WAIT_MS = 500;
const NOT_FOUND_STATUS = 127;

/** For a command that is a sandbox's engine, with the server inside. */
export interface Enclosure {
  readonly environment: NodeJS.ProcessEnv;
  readonly directory: string;
  /** See `ProcessTree`. */
  readonly keeper: string;
  /** Sees what goes to standard error. */
  onErrors(chunk: Buffer): void;
}

/** Starts a server with our environment, working directory and standard error, as its client would have. */
export async function startChild(
  command: string,
  commandArguments: readonly string[],
  enclosure?: Enclosure,
): Promise<ServerLink> {
  const tree = new ProcessTree(enclosure?.keeper);
  const child = await spawnServer(command, commandArguments, tree, enclosure?.environment ?? process.env, enclosure)
    .catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT' || enclosure) throw error;
      return spawnServer(command, commandArguments, tree, { ...process.env, PATH: widerPath() });
    })
    .catch(async (error: unknown) => {
      await tree.end();
      throw new UserError(describeFailure(command, error));
    });
  const outputs = child.stderr ? [child.stdout, child.stderr] : [child.stdout];
  if (child.stderr) passOnErrors(child.stderr);
  if (enclosure) child.stderr?.on('data', enclosure.onErrors);

  const exited = new Promise<number>((resolve) => {
    child.once('exit', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
    // On Windows the command runs under cmd.exe, so a missing one shows only now.
    child.on('error', (error) => {
      warn(describeFailure(command, error));
      resolve(NOT_FOUND_STATUS);
    });
  });
  const ended = exited.then(async (status) => {
    // What is left is no more than a pipe holds, and must not be lost to a slow client.
    for (const output of outputs) output.on('pause', () => output.resume()).resume();
    await tree.end();
    await Promise.race([Promise.allSettled(outputs.map((output) => finished(output))), sleep(LAST_OUTPUT_WAIT_MS)]);
    return status;
  });

  return {
    input: child.stdin,
    output: child.stdout,
    ended,
    stop(manner) {
      tree.noteDescendants();
      // The signal goes first, or the status would depend on which of the two the server meets sooner.
      if (manner === 'now') void tree.end();
      else setTimeout(() => tree.end(), EXIT_WAIT_MS);
      child.stdin.end();
    },
  };
}

/** A desktop client's PATH lacks what a version manager installed, and `npx` is beside the Node.js that runs us. */
export function widerPath(environment = process.env): string {
  return [environment.PATH || [], dirname(process.execPath)].flat().join(delimiter);
}

/** Node.js throws some failures at once, and reports the others later. */
async function spawnServer(
  command: string,
  commandArguments: readonly string[],
  tree: ProcessTree,
  env: NodeJS.ProcessEnv,
  enclosure?: Enclosure,
): Promise<ServerProcess> {
  // A child that inherits a pipe makes it block for us too, and a client that never reads it would stop the relay.
  const isPipe = process.stderr instanceof Socket && !process.stderr.isTTY;
  const child = spawn(command, commandArguments, {
    env,
    cwd: enclosure?.directory,
    stdio: ['pipe', 'pipe', isPipe || enclosure ? 'pipe' : 'inherit'],
    // A process group of its own lets one signal reach whatever `npx` or a shell script started.
    detached: process.platform !== 'win32',
    windowsHide: true,
  }) as ServerProcess;
  if (child.pid !== undefined) tree.watch(child.pid);
  await once(child, 'spawn');
  return child;
}

/** At the pace of their reader. Unlike `pipe`, this reads on when the reader has gone. */
function passOnErrors(errors: Readable): void {
  errors.on('error', () => {});
  errors.on('data', (chunk: Buffer) => {
    errors.pause();
    process.stderr.write(chunk, () => errors.resume());
  });
}

export function describeFailure(command: string, error: unknown): string {
  const causes: Readonly<Record<string, string>> = {
    ENOENT: whyMissing(command),
    ENOTDIR: 'no such program',
    EACCES: 'it is not executable',
  };
  const cause = command === '' ? 'the command is empty' : (causes[String(codeOf(error))] ?? messageOf(error));
  return `cannot start the server "${command}": ${cause}.`;
}

function whyMissing(command: string): string {
  const isPath = /[\\/]/.test(command);
  if (isPath && existsSync(command)) return 'the file is there, but the interpreter that it names is not';
  const cause = isPath ? 'no such program' : 'it is not on PATH. Install it, or give its full path';
  return /\s/.test(command) ? `${cause}. If this is a command line, give each word as an argument of its own` : cause;
}
