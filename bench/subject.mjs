// A server behind a command, in a scratch home, with the times that were taken of it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const median = (samples) => samples.toSorted((left, right) => left - right)[samples.length >> 1];
export const SERVER = [process.execPath, here('latency-server.mjs')];
/** The id of the last request. */
export let serial = 0;

export class Scratch {
  /** Not in the temporary folder, whose files are not thought worth saving. */
  home = mkdtempSync(join(homedir(), 'portcullis-bench-'));
  project = join(this.home, 'project');
  environment = { PATH: process.env.PATH, HOME: this.home, USERPROFILE: this.home };

  constructor() {
    mkdirSync(this.project);
  }

  remove() {
    rmSync(this.home, { recursive: true, force: true });
  }
}

export class Subject {
  samples = {};
  #waiting = new Map();
  #child;

  constructor(command, { scratch = new Scratch(), server = SERVER } = {}) {
    Object.assign(this, { command: [...command, ...server], scratch });
  }

  get pid() {
    return this.#child.pid;
  }

  async start() {
    const [program, ...words] = this.command;
    const { project: cwd, environment: env } = this.scratch;
    this.#child = spawn(program, words, { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
    const lines = createInterface({ input: this.#child.stdout });
    lines.on('line', (line) => {
      const message = JSON.parse(line);
      this.#waiting.get(message.id)?.resolve(message);
      this.#waiting.delete(message.id);
    });
    lines.on('close', () => {
      for (const { reject } of this.#waiting.values()) reject(new Error(`${words.join(' ')} ended with no answer`));
    });
    const clientInfo = { name: 'bench', version: '1' };
    await this.request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
    this.#child.stdin.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
    await this.request('tools/list', {});
  }

  async request(method, params) {
    const id = ++serial;
    const reply = new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    const { error, result } = await reply;
    return !error && !result.isError;
  }

  /** The first round only warms up. A refusal is quick, and must not pass for speed. */
  async time(round, column, work) {
    const start = performance.now();
    const passed = await work();
    this.samples[column] ??= [];
    if (round > 0) this.samples[column].push(passed === false ? Number.NaN : performance.now() - start);
  }

  median(column) {
    const samples = this.samples[column];
    return samples.some(Number.isNaN) ? Number.NaN : median(samples);
  }

  async stop() {
    if (this.#child?.exitCode === null) await once(this.#child.stdin.end() && this.#child, 'close');
  }
}

/** Those that share a home must all have ended before it goes. */
export async function dispose(subjects) {
  await Promise.all(subjects.map((subject) => subject.stop()));
  for (const { scratch } of subjects) scratch.remove();
}
