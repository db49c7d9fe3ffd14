// Offers what the JSON file in its argument says, two tools a page. `@NAME@` stands for a variable, or for its folder.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const values = { ...process.env, FOLDER: process.cwd() };
const text = readFileSync(process.argv[2], 'utf8');
const { tools, instructions } = JSON.parse(text.replace(/@(\w+)@/g, (_, name) => values[name]));

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const start = Number(params?.cursor ?? 0);
  const results = {
    initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, instructions },
    'tools/list': { tools: tools.slice(start, start + 2), nextCursor: tools[start + 2] && String(start + 2) },
    'tools/call': { content: [] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
});
