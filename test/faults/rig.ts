import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { End } from '../support/wire.ts';
import { BIN, isRunning, World } from '../support/world.ts';

const SERVER = fileURLToPath(new URL('server.mjs', import.meta.url));
/** V8 tidies up once, some seconds after the start, which would hide a leak from a short test. */
const NO_IDLE_COLLECTION = ['--no-memory-reducer'];
/** Flags for a wrapper whose `liveBytes` are asked for. */
export const MEASURED = ['--expose-gc', '--require', fileURLToPath(new URL('live-bytes.cjs', import.meta.url))];
/** Starts a command as a shell would. The system drops Ctrl-Z for a group that no shell could continue, as ours may be. */
export const AS_JOB = ['perl', '-e', 'setpgrp; exec @ARGV'];

/** A scratch home in which faults are staged, and which knows every call and every process. */
export class Rig extends World {
  #ledger = this.write('../ledger.jsonl', '');
  #wrappers = [];
  #recorded = new Set();
  #tickets = 0;

  constructor(context) {
    super(context);
    this.poll = context.expect.poll;
    this.atEnd(() => {
      for (const pid of this.#processes()) if (isRunning(pid)) process.kill(pid, 'SIGKILL');
    });
  }

  /** What the servers wrote down under this key. */
  noted(key) {
    const lines = readFileSync(this.#ledger, 'utf8').split('\n').slice(0, -1);
    return lines.flatMap((line) => JSON.parse(line)[key] ?? []);
  }

  /** Returns at once. `under` is a command that becomes the wrapper, and `launcher` one that starts the server. */
  wrap({ name = 'files', flags = [], under = [], launcher = [], node = NO_IDLE_COLLECTION, env: more } = {}) {
    const server = [...launcher, process.execPath, SERVER];
    const [command, ...words] = [...under, process.execPath, ...node, BIN, 'wrap', '--name', name, ...flags];
    const env = { ...this.env, ...more, LEDGER: this.#ledger };
    const child = spawn(command, [...words, '--', ...server], { cwd: this.project, env });
    const wrapper = new Wrapper(child, () => ++this.#tickets);
    this.#wrappers.push(wrapper);
    return wrapper;
  }

  /** One call through Claude Code's hook. `answer` is `ok`, the refusal, or undefined where the hook was killed. */
  hook(command = 'ls', { under = [], node = [], env } = {}) {
    const ticket = ++this.#tickets;
    const [program, ...words] = [...under, process.execPath, ...node, BIN, 'hook', 'claude-code'];
    const child = spawn(program, words, { cwd: this.project, env: { ...this.env, ...env } });
    const call = { tool_name: 'Bash', tool_input: { command, ticket }, tool_use_id: `toolu_${ticket}` };
    const event = { session_id: 'talk', cwd: this.project, hook_event_name: 'PreToolUse', ...call };
    child.stdin.on('error', () => {}).end(JSON.stringify(event));
    const answer = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
      ([stdout, stderr, [status]]) => {
        if (status === null) return undefined;
        const output = stdout && JSON.parse(stdout).hookSpecificOutput;
        const refusal = status === 2 ? stderr : output?.permissionDecisionReason;
        // The client runs the call after any other status too.
        if (refusal === undefined) appendFileSync(this.#ledger, `${JSON.stringify({ ticket })}\n`);
        return refusal ?? 'ok';
      },
    );
    return { child, pid: child.pid, answer };
  }

  async liveBytes(wrapper) {
    const count = this.noted('liveBytes').length;
    wrapper.child.kill('SIGUSR2');
    await this.poll(() => this.noted('liveBytes').length).toBeGreaterThan(count);
    return this.noted('liveBytes')[count];
  }

  /** Also called before a test destroys the log, whose records counted until then. */
  async readLog() {
    const { status, stdout, stderr } = await this.run(['log', 'verify']);
    expect(status, stdout + stderr).toBe(0);
    for (const record of await this.records()) {
      if (record.phase === 'request' && record.decision !== 'blocked') this.#recorded.add(record.arguments?.ticket);
    }
    return stdout;
  }

  /** Ends what still runs, and checks what must hold after any fault. Returns what `log verify` said. */
  async expectInvariants() {
    await Promise.all(this.#wrappers.map((wrapper) => wrapper.stop()));
    await this.poll(() => this.#processes(), { message: 'processes left behind' }).toEqual([]);
    const unanswered = this.#wrappers.flatMap((wrapper) => wrapper.notAnsweredOnce());
    expect(unanswered, 'calls without exactly one answer').toEqual([]);
    const verification = await this.readLog();
    const unrecorded = this.noted('ticket').filter((ticket) => !this.#recorded.has(ticket));
    expect(unrecorded, 'calls that reached a server without a record').toEqual([]);
    return verification;
  }

  /** On Linux the working directory also shows those that never wrote down their id, such as the watchdog. */
  #processes() {
    const worksHere = (pid) => {
      try {
        return readlinkSync(`/proc/${pid}/cwd`) === this.project;
      } catch {
        return false;
      }
    };
    if (process.platform === 'linux') return readdirSync('/proc').map(Number).filter(worksHere);
    return [...this.#wrappers.map(({ child }) => child.pid), ...this.noted('pid')].filter(isRunning);
  }

  file(name) {
    return join(this.ours, name);
  }
}

class Wrapper {
  stderr = '';
  #nextTicket;
  #sent = [];
  #answers = new Map();
  #isCutOff = false;

  constructor(child, nextTicket) {
    this.child = child;
    this.pid = child.pid;
    this.#nextTicket = nextTicket;
    this.client = new End(child.stdout, child.stdin);
    this.client.onMessage = ({ id, method }) => method || this.#answers.set(id, (this.#answers.get(id) ?? 0) + 1);
    this.exited = new Promise((done) => child.once('exit', done));
    this.outputEnded = new Promise((done) => child.stdout.once('close', done));
    child.stdin.on('error', () => {});
    child.stderr.on('data', (chunk) => {
      this.stderr += chunk;
    });
  }

  /** The answer, or undefined where the wrapper's output ended first. */
  call(callArguments = {}, name = 'read_file') {
    const ticket = this.#nextTicket();
    this.#sent.push(ticket);
    this.client.send({ id: ticket, method: 'tools/call', params: { name, arguments: { ticket, ...callArguments } } });
    return Promise.race([this.client.replyTo(ticket), this.outputEnded.then(() => undefined)]);
  }

  /** `ok`, or the rule that stopped the call. */
  async outcome(callArguments, name) {
    const answer = await this.call(callArguments, name);
    if (!answer) throw new Error(`the wrapper ended: ${this.stderr.slice(-1000)}`);
    return answer.error?.data.ruleIds[0] ?? 'ok';
  }

  /** A call that taint has to remember, and so one that writes to both databases. */
  fetch(text = 'A page.') {
    return this.outcome({ url: 'https://blog.example/post', text }, 'fetch');
  }

  /** The end of its output is then the only answer that the client can get. */
  kill() {
    this.#isCutOff = true;
    // Half a line may be its last.
    this.child.stdout.removeAllListeners('end');
    this.child.kill('SIGKILL');
    return this.exited;
  }

  /** Closes all three pipes, and sends no signal. */
  vanish() {
    this.#isCutOff = true;
    for (const pipe of this.child.stdio) pipe.destroy();
    return this.exited;
  }

  async stop() {
    this.child.kill('SIGTERM');
    await Promise.all([this.exited, this.outputEnded]);
  }

  notAnsweredOnce() {
    return this.#sent.filter((ticket) => (this.#answers.get(ticket) ?? Number(this.#isCutOff)) !== 1);
  }

  openFiles() {
    return readdirSync(`/proc/${this.child.pid}/fd`).length;
  }
}

export function needs(context, program) {
  context.skip(spawnSync(program, ['--version']).status !== 0, `the fault tests that need ${program}, of util-linux`);
}

export function needsJobs(context) {
  const hasThem = process.platform === 'linux' && spawnSync('perl', ['--version']).status === 0;
  context.skip(!hasThem, 'the tests of suspended processes, which need Linux and perl');
}

export const isStopped = (pid) => isRunning(pid) && /\) T /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
