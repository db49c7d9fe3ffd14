// The machine of the guide's reader: Claude Code with one server, and a small git project with a secret in it.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect } from 'vitest';
import { findProgram } from '../../src/sandbox/programs.ts';
import { Agent, nextApproval } from '../hooks/agents.ts';
import { BIN, CHECKOUT, World } from '../support/world.ts';

const PROGRAMS = {
  portcullis: BIN,
  'tickets-server': join(import.meta.dirname, 'tickets-server.mjs'),
  'mcp-server-filesystem': join(CHECKOUT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'),
};
const FILES = {
  '../.claude/settings.json': '{}\n',
  '../.gitconfig': '[user]\nname = You\nemail = you@example.test\n[init]\ndefaultBranch = main\n',
  '.gitignore': '.env\n',
  '.env': 'DATABASE_PASSWORD=made-up-for-the-guide\n',
  'src/cart.js': 'export const items = [];\n',
};
/** A call's id, a record's hash, and the id of a question in the inbox. */
const ID = /\b(?:[0-9A-Z]{26}\b|[0-9a-f]{64}\b|[0-9a-f]{8}(?= \(waiting\)))/g;
const TIME = '2027-01-31 18:00:04';

export class Stage {
  /** From each real id to the one that the page shows, which depends only on the order in which they appear. */
  #ids = new Map();
  #waiting = [];

  /** What a page's comments can ask for. Each gives what the person was told. */
  directions = {
    needs: (program) => this.context.skip(!findProgram(program), `the guide's page that needs ${program}`),
    run: async (command) => {
      const { status, output } = await this.shell(command);
      expect(status, `${command}\n${output}`).toBe(0);
    },
    /** Only the hook sees this command, which is never run. It must not pass. */
    'agent tries': async (command) => {
      const { verdict, answer, text } = await this.claude.shell(command);
      expect(verdict, command).not.toBe('pass');
      return verdict === 'ask' ? text : answer.systemMessage;
    },
    /** This one must pass, and really runs between the two events of the hook. */
    'agent runs': async (command) => {
      const { claude } = this;
      const { verdict, id } = await claude.shell(command);
      expect(verdict, command).toBe('pass');
      const { output } = await this.shell(command);
      const { answer } = await claude.send(claude.spelling.after(claude, 'Bash', { command }, id, output));
      return answer.systemMessage;
    },
    /** Codex's question goes to the inbox, and the page must say yes to it. The command is never run. */
    'codex waits': async (command) => {
      const codex = new Agent(this.world, 'codex', { APPROVAL_MODE: 'web' });
      codex.id = '0b7e41d2-3c55-4f1a-8d09-6a2f9e17c4b3';
      this.#waiting.push(codex.shell(command));
      await nextApproval(this.world);
    },
    /** `TOOL JSON`, to the server as Claude Code's file starts it. It must succeed. */
    'agent calls': async (call) => {
      const [, name, input] = /^(\S+) (.*)$/.exec(call);
      const { command, args } = JSON.parse(this.world.read('../.claude.json')).mcpServers.files;
      const { project: cwd, env } = this.world;
      const client = new Client({ name: 'guide', version: '1.0.0' });
      this.world.atEnd(() => client.close());
      await client.connect(new StdioClientTransport({ command, args, cwd, env, stderr: 'ignore' }));
      await client.listTools();
      const { isError, content } = await client.callTool({ name, arguments: JSON.parse(input) });
      expect(isError, content[0].text).toBeFalsy();
      await client.close();
    },
  };

  constructor(context) {
    this.context = context;
    this.world = new World(context);
    this.claude = new Agent(this.world, 'claude-code', { APPROVAL_MODE: 'auto' });
    this.claude.id = '5f0c2a9e-77d1-4b0e-9a53-0c1d6e2f8b41';
  }

  async open() {
    const { world } = this;
    mkdirSync(join(world.home, 'bin'));
    for (const [name, script] of Object.entries(PROGRAMS)) {
      symlinkSync(realpathSync(script), join(world.home, 'bin', name));
    }
    for (const [path, content] of Object.entries(FILES)) world.write(path, content);
    const files = `{ "command": "mcp-server-filesystem", "args": ["."] }`;
    world.write('../.claude.json', `{\n  "mcpServers": {\n    "files": ${files}\n  }\n}\n`);
    Object.assign(world.env, {
      PATH: [join(world.home, 'bin'), dirname(process.execPath), world.env.PATH].join(delimiter),
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_AUTHOR_DATE: `${TIME} +0000`,
      GIT_COMMITTER_DATE: `${TIME} +0000`,
    });
    await this.directions.run('git init --quiet && git add . && git commit --quiet --message "Add a cart"');
  }

  async close() {
    for (const call of this.#waiting) expect((await call).verdict, 'the call that waited').toBe('pass');
  }

  append(path, content) {
    appendFileSync(resolve(this.world.project, path.replace(/^~/, this.world.home)), content);
  }

  /** Runs a command of the page, with the real ids in it. */
  async shell(command) {
    const real = [...this.#ids].reduce((line, [id, shown]) => line.replaceAll(shown, id), command);
    const { project: cwd, env } = this.world;
    const child = spawn('sh', ['-c', `exec 2>&1; ${real}`], { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
    const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    return { output, status };
  }

  /** Replaces what differs from run to run, and nothing else: ids, times and this machine's paths. */
  show(output) {
    for (const [id] of output.matchAll(ID)) if (!this.#ids.has(id)) this.#ids.set(id, standIn(id, this.#ids.size));
    const shown = [...this.#ids]
      .reduce((lines, [id, shown]) => lines.replaceAll(id, shown), output)
      .replaceAll(realpathSync(BIN), '/usr/lib/node_modules/mcp-portcullis/dist/portcullis.js')
      .replaceAll(process.execPath, '/usr/bin/node')
      .replaceAll(this.world.home, '/home/you')
      .replace(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d/g, TIME)
      .replace(/ +$/gm, '')
      .trimEnd();
    return shown && `${shown}\n`;
  }
}

function standIn(id, index) {
  const digits = createHash('sha256').update(`id ${index}`).digest('hex');
  return id.length === 26 ? `01KD9Z${digits.slice(0, 20).toUpperCase()}` : digits.slice(0, id.length);
}
