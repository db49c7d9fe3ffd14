// One process that is started for a probe, within a time limit, and ended with all that it started.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import type { Start } from '../../../clients/start.ts';
import { isFolder } from '../../../facts/surroundings.ts';
import { codeOf, messageOf, UserError } from '../../../shared/errors.ts';
import { jsonIn } from '../../../shared/json.ts';
import { ProcessTree } from '../../../transport/process-tree.ts';
import { LineSplitter } from '../../../wire/framing.ts';

/** The process did not do its part. `said` is the end of its standard error, and may hold a secret. */
export class Failure extends UserError {
  readonly kind: 'absent' | 'ended' | 'late' | 'answer';
  readonly said: string;

  constructor(kind: Failure['kind'], message: string, said = '') {
    super(message);
    this.kind = kind;
    this.said = said;
  }
}

export interface Run {
  readonly input: NodeJS.WritableStream;
  /** Is given each line of its output, parsed; undefined where that is no JSON. */
  onLine: (value: unknown) => void;
  /** Resolves where it ends well, and otherwise rejects with a `Failure`, also when time is up. */
  readonly ended: Promise<void>;
  said(): string;
}

/** Whatever the policy says, nobody is asked and no browser opens. */
const UNATTENDED = { APPROVAL_MODE: 'none', BROWSER: 'none' };
const MAX_LINE_BYTES = 2 ** 26;
const KEPT_OF_ERRORS = 8192;
const LAST_OUTPUT_MS = 200;
/** A wrapper whose input has ended gives its server 1.5 seconds, and some need them to remove a container. */
const LEAVE_MS = 2500;

export async function withRun<Result>(
  { words, environment, folder }: Start,
  { limitMs, throughCmd }: { readonly limitMs: number; readonly throughCmd?: boolean | undefined },
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const [program = '', ...rest] = words;
  if (!isFolder(folder)) throw new Failure('absent', `its folder ${folder} does not exist`);
  const tree = new ProcessTree();
  const timer = new AbortController();
  let child: ChildProcessWithoutNullStreams;
  try {
    child = spawn(throughCmd ? words.join(' ') : program, throughCmd ? [] : rest, {
      cwd: folder,
      env: { ...environment, ...UNATTENDED },
      shell: throughCmd ?? false,
      detached: process.platform !== 'win32',
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
  } catch (error) {
    await tree.end();
    throw notStarted(program, error);
  }
  if (child.pid !== undefined) tree.watch(child.pid);
  let said = '';
  const lines = new LineSplitter();
  const take = (frames: ReturnType<LineSplitter['end']>): void => {
    for (const frame of frames) if (frame.kind === 'line') run.onLine(jsonIn(frame.bytes.toString()));
  };
  child.stdin.on('error', () => {});
  child.stdout.on('data', (chunk: Buffer) => take(lines.push(chunk, MAX_LINE_BYTES)));
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    const all = said + text;
    // Only whole lines, since the end of a secret would not be known for one.
    said = all.length > KEPT_OF_ERRORS ? all.slice(-KEPT_OF_ERRORS).replace(/^.*/, '') : all;
  });
  const exited = new Promise<number | string>((resolve, reject) => {
    child.on('error', (error) => reject(notStarted(program, error)));
    child.on('close', (status, signal) => resolve(status ?? String(signal)));
    // What it started may hold its output open.
    child.on('exit', (status, signal) => setTimeout(resolve, LAST_OUTPUT_MS, status ?? String(signal)).unref());
  });

  const ended = Promise.race([exited, failAfter(limitMs, timer.signal, () => said)]).then((status) => {
    take(lines.end(MAX_LINE_BYTES));
    if (status !== 0) throw new Failure('ended', `it ended with status ${status}`, said);
  });
  ended.catch(() => {});
  const run: Run = { input: child.stdin, onLine: () => {}, ended, said: () => said };
  try {
    return await work(run);
  } finally {
    tree.noteDescendants();
    child.stdin.end();
    await Promise.race([exited, sleep(LEAVE_MS, undefined, { signal: timer.signal })]).catch(() => {});
    timer.abort();
    await tree.end();
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  }
}

export async function failAfter(limitMs: number, signal: AbortSignal, said = (): string => ''): Promise<never> {
  await sleep(limitMs, undefined, { signal });
  throw new Failure('late', `it did not answer within ${limitMs / 1000} seconds`, said());
}

function notStarted(program: string, error: unknown): Failure {
  const isPath = /[\\/]/.test(program);
  const missing = isPath ? `${program} does not exist` : `${program} is not on the PATH that the client gives`;
  return new Failure('absent', codeOf(error) === 'ENOENT' ? missing : `it cannot be started: ${messageOf(error)}`);
}
