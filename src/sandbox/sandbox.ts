import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { messageOf } from '../shared/errors.ts';
import { ENGINES, findEngine } from './engines.ts';
import { announced, supervise } from './supervise.ts';
import { type Job, type Launch, type Outcome, type SandboxSettings, type Unavailable, unavailable } from './types.ts';
import { surveyWorkspace } from './workspace.ts';

/** Linux takes 128 KiB in one argument. */
const MAX_COMMAND_BYTES = 100_000;
/** What a shell needs to find programs. The rest of our environment may hold the server's keys. */
const HOST_VARIABLES = ['PATH', 'PATHEXT', 'HOME', 'USERPROFILE', 'LANG', 'TMPDIR', 'TEMP', 'SystemRoot'];

/** Runs one command. When the promise settles, nothing of the sandbox is left. */
export async function runInSandbox(job: Job, settings: SandboxSettings, signal: AbortSignal): Promise<Outcome> {
  try {
    const launch = checkCommand(job.command) ?? (await prepare(job, settings, signal));
    signal.throwIfAborted();
    if ('kind' in launch) return launch;
    job.beforeStart?.(launch.engine);
    return await supervise(launch, settings, signal);
  } catch (error) {
    if (signal.aborted) return { kind: 'cancelled' };
    return unavailable(`The sandbox could not be set up: ${messageOf(error)}.`, 'Correct that and call again.');
  }
}

function checkCommand(command: string): Unavailable | undefined {
  if (command.trim() === '') return unavailable('The call holds no command.', 'Sandbox only tools that run one.');
  if (command.includes('\0')) return unavailable('The command holds a NUL character.', 'Send it without.');
  if (Buffer.byteLength(command) <= MAX_COMMAND_BYTES) return undefined;
  return unavailable(`The command is longer than ${MAX_COMMAND_BYTES} bytes.`, 'Put it in a script in the project.');
}

async function prepare(job: Job, settings: SandboxSettings, signal: AbortSignal): Promise<Launch | Unavailable> {
  const found = await findEngine(settings, signal);
  // Only this may lead to the host. A call can bring about the later failures, and so could choose to leave the sandbox.
  if (found.kind === 'unavailable') return settings.allowsFallback && !found.isSlow ? onHost(job) : found;
  const workspace = await surveyWorkspace(job, signal);
  if (workspace.kind === 'unavailable') return workspace;
  return ENGINES[found.engine].launch(found.program, announced(job.command), workspace, settings);
}

function onHost(job: Job): Launch {
  return {
    engine: 'host',
    program: process.platform === 'win32' ? 'sh' : '/bin/sh',
    words: announced(job.command),
    environment: Object.fromEntries(HOST_VARIABLES.map((name) => [name, process.env[name]])),
    directory: resolve(job.project ?? homedir(), job.workingDirectory ?? '.'),
  };
}
