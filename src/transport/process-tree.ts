import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { followSuspension } from '../store/suspend.ts';

/** A client that signals us may kill us a second later, so the tree must be gone by then. */
const TERMINATE_WAIT_MS = 800;
const POLL_MS = 20;

/** Reads whom to end until its input closes. That happens when we die, even by SIGKILL, which we cannot handle. */
const WATCHDOG = `while read -r id; do set -- "$@" "$id"; done
[ $# -gt 0 ] || exit; kill -s TERM -- "$@"; sleep 1; kill -s KILL -- "$@"`;

/** A process that leads its own group, and everything that it started. */
export class ProcessTree {
  #leader: number | undefined;
  readonly #descendants = new Set<number>();
  readonly #watchdog: ChildProcess | undefined;
  readonly #keeper: string | undefined;
  #ending: Promise<void> | undefined;

  /**
   * Made before the process, so that it is watched from its first moment. Where the leader is a sandbox's engine,
   * `keeper` is the `$0` of the shell inside that started the server.
   */
  constructor(keeper?: string) {
    this.#keeper = keeper;
    // On Windows, Node.js puts children in a job that ends with us.
    if (process.platform === 'win32') return;
    this.#watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'portcullis-watchdog'], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    }).on('error', () => {});
    this.#watchdog.stdin?.on('error', () => {});
  }

  watch(leader: number): void {
    this.#leader = leader;
    this.#watchdog?.stdin?.write(`${-leader}\n`);
    // Ctrl-Z does not reach a group of its own, and such a group heeds no other way to stop.
    followSuspension((isStopping) => this.#ending || signal(-leader, isStopping ? 'SIGSTOP' : 'SIGCONT'));
  }

  /** A process that left the group can be traced only while its parents live, so call this before they end. */
  noteDescendants(): void {
    if (process.platform === 'win32' || this.#leader === undefined || this.#ending) return;
    for (const id of descendantsOf(this.#leader)) {
      this.#descendants.add(id);
      this.#watchdog?.stdin?.write(`${id}\n`);
    }
  }

  end(): Promise<void> {
    this.#ending ??= this.#end().then(() => void this.#watchdog?.kill('SIGKILL'));
    return this.#ending;
  }

  async #end(): Promise<void> {
    if (this.#leader === undefined) return;
    if (process.platform === 'win32') {
      if (signal(this.#leader, 0)) spawnSync('taskkill', ['/pid', String(this.#leader), '/t', '/f']);
      return;
    }
    // An engine that is signalled ends at once, with no time for the server and none of its status. It follows by itself.
    const keeper = this.#keeper && descendantsOf(this.#leader).find((id) => shellNameOf(id) === this.#keeper);
    if (keeper) for (const id of descendantsOf(keeper)) signal(id, 'SIGTERM');
    let alive = [-this.#leader, ...this.#descendants].filter((id) => signal(id, keeper ? 0 : 'SIGTERM'));
    for (let waited = 0; isAnyAtWork(alive) && waited < TERMINATE_WAIT_MS; waited += POLL_MS) {
      await sleep(POLL_MS);
      alive = alive.filter((id) => signal(id, 0));
    }
    for (const id of alive) signal(id, 'SIGKILL');
  }
}

function signal(id: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(id, name);
  } catch {
    return false;
  }
}

/** A process that has ended takes signals until it is reaped, which in a container may be never. */
function isAnyAtWork(ids: readonly number[]): boolean {
  if (ids.length === 0 || process.platform !== 'linux') return ids.length > 0;
  return readdirSync('/proc').some((entry) => {
    const [state, , group] = statusOf(entry);
    return state !== undefined && state !== 'Z' && (ids.includes(Number(entry)) || ids.includes(-Number(group)));
  });
}

/** The nearest first. */
function descendantsOf(ancestor: number): number[] {
  const children = new Map<number, number[]>();
  for (const [id, parent] of listProcesses()) children.set(parent, [...(children.get(parent) ?? []), id]);
  const queue = [ancestor];
  for (const id of queue) queue.push(...(children.get(id) ?? []));
  return queue.slice(1);
}

/** The word after the script of `sh -c`. Only Linux tells. */
function shellNameOf(id: number): string | undefined {
  try {
    return readFileSync(`/proc/${id}/cmdline`, 'utf8').split('\0')[3];
  } catch {
    return undefined;
  }
}

/** Each process with its parent. Small Linux images have no `ps`. */
function listProcesses(): [id: number, parent: number][] {
  const rows =
    process.platform === 'linux'
      ? readdirSync('/proc').map((entry) => `${entry} ${statusOf(entry)[1]}`)
      : (spawnSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).stdout ?? '').split('\n');
  return rows.flatMap((row) => {
    const [, id, parent] = /^\s*([1-9]\d*)\s+(\d+)$/.exec(row) ?? [];
    return id ? [[Number(id), Number(parent)]] : [];
  });
}

/** The state, parent and group of an entry in `/proc`, if it is a process. */
function statusOf(entry: string): string[] {
  if (!/^\d+$/.test(entry)) return [];
  try {
    const status = readFileSync(`/proc/${entry}/stat`, 'utf8');
    return status.slice(status.lastIndexOf(')')).split(' ').slice(1, 4);
  } catch {
    return [];
  }
}
