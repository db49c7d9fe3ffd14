// A server behind a command, in a scratch home, with the times that were taken of it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
/** The id of the last request. */
export let serial = 0;

export class Subject {
  samples = {};
  #home = mkdtempSync(join(tmpdir(), 'portcullis-bench-'));
  project = join(this.#home, 'project');
  #waiting = new Map();
  #child;

  constructor([name, command]) {
    Object.assign(this, { name, command: [...command, process.execPath, here('latency-server.mjs')] });
    mkdirSync(this.project);
  }

  async start() {
    const [program, ...words] = this.command;
    const env = { PATH: process.env.PATH, HOME: this.#home, USERPROFILE: this.#home };
    this.#child = spawn(program, words, { cwd: this.project, env, stdio: ['pipe', 'pipe', 'inherit'] });
    createInterface({ input: this.#child.stdout }).on('line', (line) => {
      const message = JSON.parse(line);
      this.#waiting.get(message.id)?.(message);
      this.#waiting.delete(message.id);
    });
    const clientInfo = { name: 'bench', version: '1' };
    await this.request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
    this.#child.stdin.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
    await this.request('tools/list', {});
  }

  async request(method, params) {
    const id = ++serial;
    const reply = new Promise((resolve) => this.#waiting.set(id, resolve));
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
    return samples.some(Number.isNaN)
      ? Number.NaN
      : samples.toSorted((left, right) => left - right)[samples.length >> 1];
  }

  get peakMegabytes() {
    const path = `/proc/${this.#child.pid}/status`;
    return existsSync(path) ? Math.round(/VmHWM:\s*(\d+)/.exec(readFileSync(path, 'utf8'))[1] / 1024) : 'unknown';
  }

  async stop() {
    if (this.#child?.exitCode === null) await once(this.#child.stdin.end() && this.#child, 'exit');
  }

  async dispose() {
    await this.stop();
    rmSync(this.#home, { recursive: true, force: true });
  }
}
