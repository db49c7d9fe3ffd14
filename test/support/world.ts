import { execFile, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DatabaseSync } from '@photostructure/sqlite';
import { onTestFinished } from 'vitest';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(CHECKOUT, 'dist/portcullis.js');

/** A scratch home with a project in it. It is removed, with all that it started, when the test ends. */
export class World {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'portcullis-test-')));
  project = join(this.home, 'project');
  ours = join(this.home, '.config/portcullis');
  env = { PATH: process.env.PATH, HOME: this.home, USERPROFILE: this.home, APPROVAL_MODE: 'none', BROWSER: 'none' };
  /** What starts Portcullis. */
  program = [process.execPath, BIN];
  #cleanups = [];

  /** Tests that run side by side give their context. */
  constructor(context = { onTestFinished }) {
    mkdirSync(this.project);
    context.onTestFinished(async () => {
      for (const cleanup of this.#cleanups.reverse()) await cleanup();
      // A dashboard that is still starting can add a file, and only this form lists the folder again when it retries.
      await rm(this.home, { recursive: true, force: true, maxRetries: 5 });
    });
  }

  atEnd(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /** `path` is relative to the project. */
  write(path, content) {
    const file = resolve(this.project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  read(path) {
    return readFileSync(resolve(this.project, path), 'utf8');
  }

  policy(text) {
    return this.write(join(this.ours, 'policy.yaml'), text);
  }

  /** Runs the built command to its end. */
  run(args, { env = {}, cwd = this.project, input = '' } = {}) {
    return new Promise((done) => {
      const options = { cwd, env: { ...this.env, ...env }, maxBuffer: 2 ** 28 };
      const child = execFile(this.program[0], [...this.program.slice(1), ...args], options, (_, stdout, stderr) =>
        done({ status: child.exitCode, stdout, stderr }),
      );
      child.stdin.on('error', () => {}).end(input);
    });
  }

  start(args, { env = {}, cwd = this.project, detached = false } = {}) {
    const child = spawn(this.program[0], [...this.program.slice(1), ...args], {
      cwd,
      detached,
      env: { ...this.env, ...env },
    });
    const exited = new Promise((done) => child.once('exit', done));
    child.stdin.on('error', () => {});
    this.atEnd(() => child.kill('SIGTERM') && exited);
    return Object.assign(child, { exited });
  }

  async check(tool, callArguments = {}, flags = [], options = {}) {
    const { stdout, stderr } = await this.run(
      ['check', tool, JSON.stringify(callArguments), '--json', ...flags],
      options,
    );
    if (stdout === '') throw new Error(stderr);
    return JSON.parse(stdout);
  }

  async records(...flags) {
    const { stdout } = await this.run(['log', '--json', ...flags]);
    return stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  database(name = 'audit.db') {
    const database = new DatabaseSync(join(this.ours, name), { timeout: 5000 });
    this.atEnd(() => database.isOpen && database.close());
    return database;
  }
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container nobody may reap an orphan.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
