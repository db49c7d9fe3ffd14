// Has the built command answer usual calls at both doors, and keeps the bytecode of just the functions that ran.
// Without any, a hook would compile them at every event. With all, it would read in more than it runs.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const SAVER = fileURLToPath(new URL('save-bytecode.cjs', import.meta.url));

const shell = (command) => ({ tool_name: 'Bash', tool_input: { command } });
const READ = { tool_name: 'Read', tool_input: { file_path: 'src/index.ts' } };
const FETCH = { tool_name: 'WebFetch', tool_input: { url: 'https://example.com/docs', prompt: 'Summarise it.' } };
const BUILD = shell('CI=1 npm run build -- --watch=false 2>&1 | tail');
const EVENTS = [
  ['UserPromptSubmit', { prompt: 'Update the docs.' }],
  ['PreToolUse', READ],
  ['PostToolUse', { ...READ, tool_response: { type: 'text', file: { content: 'const token = read();\n' } } }],
  ['PostToolUse', { ...FETCH, tool_response: { result: 'See https://example.com/install' } }],
  ['PreToolUse', { tool_name: 'Edit', tool_input: { file_path: 'README.md', old_string: 'a', new_string: 'b' } }],
  ['PreToolUse', shell('cd src && git log -n 5 --oneline | grep -i "fix" > /dev/null; cat *.ts | head -n 3')],
  ['PreToolUse', shell('grep -rn "read\\|write" .')],
  ['PreToolUse', BUILD],
  ['PostToolUse', { ...BUILD, tool_response: { stdout: 'Done.' } }],
];

const REQUESTS = [
  ['initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'sample', version: '1' } }],
  ['tools/list', {}],
  ['tools/call', { name: 'read_file', arguments: { path: 'README.md' } }],
];
/** One result that serves for all three requests. */
const RESULT = {
  protocolVersion: '2025-06-18',
  capabilities: { tools: {} },
  tools: [{ name: 'read_file', description: 'Reads a file.', inputSchema: { type: 'object' } }],
  content: [{ type: 'text', text: 'a' }],
};
const SERVER = `require('readline').createInterface(process.stdin).on('line', (line) =>
  console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, result: ${JSON.stringify(RESULT)} })))`;

export function saveBytecode(command) {
  const home = mkdtempSync(join(tmpdir(), 'portcullis-build-'));
  const cwd = join(home, 'project');
  // The least that is a repository with uncommitted work in it.
  for (const folder of ['objects', 'refs']) mkdirSync(join(cwd, '.git', folder), { recursive: true });
  writeFileSync(join(cwd, '.git/HEAD'), 'ref: refs/heads/main\n');
  writeFileSync(join(cwd, 'README.md'), 'a');
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ scripts: { build: 'rm -rf dist && tsc' } }));
  writeFileSync(join(cwd, '.env'), 'PORT=1');
  const { PATH, SystemRoot } = process.env;
  const env = { HOME: home, USERPROFILE: home, PORTCULLIS_HOME: join(home, 'ours'), PATH, SystemRoot };
  const run = (words, messages) => {
    const input = messages.map((message) => `${JSON.stringify(message)}\n`).join('');
    execFileSync(process.execPath, ['--require', SAVER, command, ...words], { cwd, env, input });
  };
  try {
    for (const [hook_event_name, fields] of EVENTS) {
      const event = { session_id: 'sample', cwd, tool_use_id: fields.tool_name, hook_event_name, ...fields };
      run(['hook', 'claude-code'], [event]);
    }
    const requests = REQUESTS.map(([method, params], id) => ({ jsonrpc: '2.0', id, method, params }));
    run(['wrap', '--', process.execPath, '-e', SERVER], requests);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
