// Both ends of a running proxy, as raw lines.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const PUPPET = fileURLToPath(new URL('puppet.cjs', import.meta.url));

export class End {
  lines = [];
  messages = [];
  onMessage = (_message) => {};
  #sink;
  #waiting = new Set();
  #nextId = 1000;

  constructor(source, sink) {
    this.#sink = sink;
    createInterface({ input: source })
      .on('error', () => {})
      .on('line', (line) => {
        this.lines.push(line);
        for (const message of [JSON.parse(line)].flat()) {
          this.messages.push(message);
          this.onMessage(message);
          for (const waiter of this.#waiting) waiter(message);
        }
      });
  }

  send(message) {
    this.#sink.write(`${typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  /** The first message, past or future, that fits. */
  async next(fits) {
    return this.messages.find(fits) ?? this.#future(fits);
  }

  replyTo(id) {
    return this.next((message) => message.id === id && !message.method);
  }

  request(method, params) {
    const id = this.#nextId++;
    this.send({ id, method, params });
    return this.#future((message) => message.id === id && !message.method);
  }

  call(name, callArguments = {}) {
    return this.request('tools/call', { name, arguments: callArguments });
  }

  get calls() {
    return this.messages.filter(({ method }) => method === 'tools/call');
  }

  #future(fits) {
    return new Promise((resolve) => {
      const waiter = (message) => fits(message) && this.#waiting.delete(waiter) && resolve(message);
      this.#waiting.add(waiter);
    });
  }
}

export const textResult = (text) => ({ content: [{ type: 'text', text }] });

export const tool = (name, description = `The ${name} tool.`) => ({
  name,
  description,
  inputSchema: { type: 'object' },
});

/**
 * Starts the proxy on a puppet server. `answer` gives the result for a request, or undefined to leave it to the test.
 * With `tools`, the server lists them.
 */
export async function connect(world, options = {}) {
  const {
    flags = [],
    env = {},
    cwd,
    serverArguments = [],
    lingers = false,
    launcher = [],
    command = ['wrap'],
  } = options;
  const listener = createServer({ allowHalfOpen: lingers, noDelay: true }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const server = [...launcher, process.execPath, PUPPET, String(listener.address().port), ...serverArguments];
  const child = world.start([...command, ...flags, '--', ...server], { env, cwd, detached: options.detached });
  const proxy = { child, stderr: '', client: new End(child.stdout, child.stdin), tools: options.tools };
  child.stderr.on('data', (chunk) => {
    proxy.stderr += chunk;
  });
  const [socket] = (await Promise.race([once(listener, 'connection'), once(child, 'close').then(() => [])])) ?? [];
  listener.close();
  if (!socket) throw new Error(`the proxy did not start: ${proxy.stderr}`);
  world.atEnd(() => socket.destroy());
  socket.on('error', () => {});
  Object.assign(proxy, { socket, server: new End(socket, socket), answer: options.answer ?? (() => textResult('ok')) });
  proxy.server.onMessage = (message) => {
    if (message.id === undefined || !message.method) return;
    const result = message.method === 'tools/list' ? listOf(proxy.tools, message) : proxy.answer(message);
    if (result !== undefined) proxy.server.send({ id: message.id, result });
  };
  proxy.started = await proxy.server.next(() => true);
  proxy.server.lines.shift();
  proxy.server.messages.shift();
  return proxy;
}

function listOf(tools, message) {
  return typeof tools === 'function' ? tools(message) : { tools: tools ?? COMMON_TOOLS };
}

const COMMON_TOOLS = ['read_file', 'write_file', 'delete_file', 'run_command', 'fetch', 'send_email', 'query'].map(
  (name) => tool(name),
);
