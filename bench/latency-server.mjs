// The server that the benchmarks wrap. It executes and fetches nothing, and answers from memory.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const repeated = (path, bytes) => {
  const text = readFileSync(new URL(path, import.meta.url), 'utf8');
  return text.repeat(Math.ceil(bytes / text.length)).slice(0, bytes);
};
/** Each tool's argument, and its result: this project's own source, and a real README for a page. */
const TOOLS = {
  read_file: ['path', repeated('../src/proxy/relay.ts', 1000)],
  run_command: ['command', 'done'],
  fetch: ['url', repeated('../node_modules/commander/Readme.md', 20_000)],
  read_large_file: ['path', repeated('../src/proxy/relay.ts', 1_000_000)],
};
const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'mock', version: '1' },
  }),
  'tools/list': () => ({
    tools: Object.entries(TOOLS).map(([name, [argument]]) => {
      return { name, inputSchema: { type: 'object', properties: { [argument]: { type: 'string' } } } };
    }),
  }),
  'tools/call': ({ name }) => ({ content: [{ type: 'text', text: TOOLS[name][1] }] }),
};

function answerTo(line) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return '';
  const answer = RESULTS[method] ? { result: RESULTS[method](params) } : { error: { code: -32_601, message: method } };
  return `${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`;
}

if (process.argv.includes('--http')) {
  const [{ createServer }, { text }] = await Promise.all([import('node:http'), import('node:stream/consumers')]);
  const server = createServer(async (request, response) => {
    if (request.method === 'GET')
      return response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    if (request.method !== 'POST') return response.writeHead(405).end();
    const answer = answerTo(await text(request));
    response.writeHead(answer ? 200 : 202, { 'content-type': 'application/json' }).end(answer);
  });
  server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
} else createInterface({ input: process.stdin }).on('line', (line) => process.stdout.write(answerTo(line)));
