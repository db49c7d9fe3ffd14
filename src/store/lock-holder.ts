// SQLite says that a database is locked, but not by whom.
import { spawnSync } from 'node:child_process';
import { readFileSync, realpathSync, statSync } from 'node:fs';

export interface LockHolder {
  readonly pid: number;
  readonly isStopped: boolean;
}

const ANSWER_WAIT_MS = 2000;

/** Undefined where the system does not tell, as on Windows or from inside another container. */
export function findLockHolder(path: string, platform: string = process.platform): LockHolder | undefined {
  try {
    // A writer locks a byte of the -shm file. Whoever makes or closes the database locks the file itself.
    const files = [realpathSync(path), `${realpathSync(path)}-shm`];
    const holders = platform === 'linux' ? writersOf(files) : stoppedUsersOf(files);
    return holders.find(({ isStopped }) => isStopped) ?? holders[0];
  } catch {
    return undefined;
  }
}

/** It holds no text but ours, so it is fit for a model to read. */
export function describeHolder({ pid, isStopped }: LockHolder): string {
  return isStopped
    ? `Process ${pid} is suspended and holds the lock. Resume it (fg, or kill -CONT ${pid}), or end it`
    : `Process ${pid} holds the lock. Let it finish, or end it`;
}

/** By inode alone, because some file systems give another device here than to `stat`. */
function writersOf(files: readonly string[]): LockHolder[] {
  const inodes = files.map((file) => String(statSync(file, { bigint: true, throwIfNoEntry: false })?.ino));
  return [...readFileSync('/proc/locks', 'utf8').matchAll(/^\d+: POSIX +\w+ +WRITE +([1-9]\d*) +\w+:\w+:(\d+) /gm)]
    .filter(([, , inode = '']) => inodes.includes(inode))
    .map(([, pid]) => ({
      pid: Number(pid),
      isStopped: /^State:\s+T/im.test(readFileSync(`/proc/${pid}/status`, 'utf8')),
    }));
}

/** Other systems do not list locks. Of the processes that have the file open, a stopped one is the likely holder. */
function stoppedUsersOf(files: readonly string[]): LockHolder[] {
  const output = (program: string, ...words: string[]): string =>
    spawnSync(program, words, { encoding: 'utf8', timeout: ANSWER_WAIT_MS }).stdout?.trim() ?? '';
  const users = output('lsof', '-t', '--', ...files).replaceAll('\n', ',');
  const states = users && output('ps', '-o', 'pid=', '-o', 'stat=', '-p', users);
  return [...states.matchAll(/(\d+) +T/g)].map(([, pid]) => ({ pid: Number(pid), isStopped: true }));
}
