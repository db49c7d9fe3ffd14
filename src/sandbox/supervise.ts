import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { LONGEST_TIMER_MS } from '../shared/quantities.ts';
import { quoteComplaint } from './programs.ts';
import { startReaper } from './reaper.ts';
import { type Launch, type Outcome, type SandboxSettings, unavailable } from './types.ts';

/** Printed from inside before the command. An engine's failure has a status too, and only this tells them apart. */
const STARTED = 'portcullis-started';
const START_WAIT_MS = 30_000;
const LAST_OUTPUT_WAIT_MS = 500;
const KILLED_STATUS = 137;
/** Room for the announcement or an engine's complaint, however low the limit on output. */
const SPARE_BYTES = 1024;
/** Holds a launch until the reaper knows its id, lest our death in between leave it running. Windows ends it with us. */
const GATE = process.platform === 'win32' ? [] : ['/bin/sh', '-c', 'read -r _ && exec "$0" "$@" </dev/null'];

/** The arguments of `sh` that announce the start and then run the command. */
export function announced(command: string): string[] {
  return ['-c', `printf ${STARTED}; exec "$0" -c -- "$1"`, 'sh', command];
}

/** Runs a launch within the limits on time and output, and removes what it made. */
export async function supervise(launch: Launch, settings: SandboxSettings, signal: AbortSignal): Promise<Outcome> {
  const reaper = await startReaper(launch);
  const stop = new AbortController();
  const stopNow = (): void => stop.abort();
  let timer = setTimeout(stopNow, START_WAIT_MS);
  signal.addEventListener('abort', stopNow);
  try {
    signal.throwIfAborted();
    const [program = launch.program, ...words] = [...GATE, launch.program, ...launch.words];
    const child = spawn(program, words, {
      cwd: launch.directory,
      env: launch.environment,
      stdio: 'pipe',
      // A session of its own: no terminal to type into, and one group to kill.
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    if (child.pid === undefined) throw (await once(child, 'error'))[0];
    reaper.watch(child.pid);
    child.stdin.on('error', () => {}).end(GATE.length > 0 ? '\n' : '');
    const stdout = collect(child.stdout, settings.outputBytes + SPARE_BYTES);
    const stderr = collect(child.stderr, settings.outputBytes + SPARE_BYTES);
    child.stdout.once('data', () => {
      clearTimeout(timer);
      timer = setTimeout(stopNow, Math.min(settings.timeoutMs, LONGEST_TIMER_MS));
    });
    const closed = new Promise((resolve) => child.once('close', resolve));

    const status = await new Promise<number | undefined>((resolve) => {
      child.once('exit', (code, name) => resolve(code ?? 128 + (name ? constants.signals[name] : 0)));
      stop.signal.addEventListener('abort', () => resolve(undefined));
    });
    await reaper.reap();
    await Promise.race([closed, sleep(LAST_OUTPUT_WAIT_MS, undefined, { ref: false })]);
    child.stdout.destroy();
    child.stderr.destroy();
    return signal.aborted ? { kind: 'cancelled' } : outcomeOf(launch, status, stdout(), stderr(), settings.outputBytes);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stopNow);
    await reaper.reap();
  }
}

/** Keeps the start of a stream and drains the rest, so that the command still reaches its own status. */
function collect(stream: Readable, limit: number): () => Buffer {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    if (size < limit) chunks.push(chunk);
    size += chunk.length;
  });
  return () => Buffer.concat(chunks);
}

function outcomeOf(
  { engine }: Launch,
  status: number | undefined,
  all: Buffer,
  stderr: Buffer,
  limit: number,
): Outcome {
  const announcement = all.indexOf(STARTED);
  if (announcement === -1) {
    const complaint = status === undefined ? `no start in ${START_WAIT_MS / 1000} seconds` : `${stderr}${all}`;
    return unavailable(
      `${engine} could not start the command: ${quoteComplaint(complaint) || `status ${status}`}.`,
      "Correct what it reports, or change the policy's sandbox section. An image needs `sh`.",
    );
  }
  const stdout = all.subarray(announcement + STARTED.length);
  // Either stream may use what the other leaves, but a flood on one cannot push out the other.
  const stderrShare = Math.min(stderr.length, Math.max(Math.floor(limit / 2), limit - stdout.length));
  return {
    kind: 'ran',
    engine,
    stdout: wholeCharacters(stdout, limit - stderrShare),
    stderr: wholeCharacters(stderr, stderrShare),
    status: status ?? KILLED_STATUS,
    timedOut: status === undefined,
    truncated: stdout.length + stderr.length > limit,
  };
}

function wholeCharacters(bytes: Buffer, limit: number): string {
  return new StringDecoder().write(bytes.subarray(0, limit));
}
