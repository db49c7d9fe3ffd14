// A real client and the real filesystem server, with Portcullis between them, and a client's hook, in a scratch folder.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const inCheckout = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const portcullis = inCheckout('dist/portcullis.js');
const server = inCheckout('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'portcullis-demo-')));
const project = join(scratch, 'project');
const options = { cwd: project, env: { PORTCULLIS_HOME: join(scratch, 'portcullis') } };

mkdirSync(project);
writeFileSync(join(project, 'README.md'), 'Copy .env.example to .env first.');
writeFileSync(join(project, '.env.example'), 'DATABASE_PASSWORD=fill-in');
writeFileSync(join(project, '.env'), 'DATABASE_PASSWORD=made-up-for-the-demo');

/** Sends the hook what Claude Code would, and gives its answer. */
function announce(hook_event_name, command, fields) {
  const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: command };
  const input = JSON.stringify({ session_id: 'demo', cwd: project, hook_event_name, ...call, ...fields });
  const words = [portcullis, 'hook', 'claude-code'];
  return JSON.parse(execFileSync(process.execPath, words, { ...options, input, encoding: 'utf8' }) || '{}');
}
writeFileSync(join(project, 'plan.md'), 'An afternoon of work, in no commit.');

function run(...words) {
  console.log(`\n$ portcullis ${words.join(' ')}`);
  execFileSync(process.execPath, [portcullis, ...words], { ...options, stdio: 'inherit' });
}

const client = new Client({ name: 'demo', version: '1.0.0' });
try {
  console.log('$ portcullis wrap mcp-server-filesystem PROJECT\n');
  const args = [portcullis, 'wrap', process.execPath, server, project];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore', ...options }));
  console.log(`The client sees ${(await client.listTools()).tools.length} tools.`);
  for (const path of ['README.md', '.env.example', '.env']) {
    const call = client.callTool({ name: 'read_text_file', arguments: { path } });
    const answer = await call.then(({ content }) => content[0].text).catch((error) => error.message);
    console.log(`read_text_file ${path.padEnd(12)} -> ${answer}`);
  }
  console.log('\n$ portcullis hook claude-code    # before each use of its own shell. These commands are not run\n');
  for (const command of ['npm test', 'cat .env', 'git push --force origin main']) {
    const { permissionDecision = 'passes', permissionDecisionReason = '' } =
      announce('PreToolUse', command).hookSpecificOutput ?? {};
    console.log(
      `${command.padEnd(28)} -> ${permissionDecision}  ${permissionDecisionReason.replaceAll('\n', ' ')}`.trim(),
    );
  }

  const showPlan = () => console.log(`\n$ cat plan.md\n${readFileSync(join(project, 'plan.md'), 'utf8')}`);
  showPlan();
  const { content } = await client.callTool({ name: 'write_file', arguments: { path: 'plan.md', content: 'TODO' } });
  console.log(`\nwrite_file plan.md -> ${content[0].text}`);
  showPlan();
  run('undo', '--yes');
  showPlan();
  run('log');
  run('log', 'verify');
} finally {
  await client.close();
  rmSync(scratch, { recursive: true, force: true });
}
