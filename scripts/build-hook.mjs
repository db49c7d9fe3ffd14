// A client waits for the hook at every call, so it is a bundle of its own: one file, with bytecode for just the
// functions that usual events run. Reading in all functions would take a third of its time.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'rolldown';

const shell = (command) => ({ tool_name: 'Bash', tool_input: { command } });
const READ = { tool_name: 'Read', tool_input: { file_path: 'src/index.ts' } };
const FETCH = { tool_name: 'WebFetch', tool_input: { url: 'https://example.com/docs', prompt: 'Summarise it.' } };
const BUILD = shell('CI=1 npm run build -- --watch=false 2>&1 | tail');
const SAMPLES = [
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

/** One other character would make V8 keep the whole source in two bytes each, and decoding it much slower. */
const asciiOnly = {
  name: 'asciiOnly',
  generateBundle(_, bundle) {
    const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    for (const chunk of Object.values(bundle)) chunk.code = chunk.code.replace(/[\u0080-\uffff]/g, escaped);
  },
};

export async function buildHook({ input, plugins, output, ...shared }) {
  await build({
    ...shared,
    plugins: [asciiOnly],
    input: { main: 'src/cli/hook-main.ts', undo: input['chunks/undo'], re2: input['chunks/re2'] },
    output: { ...output, dir: join(output.dir, 'hook'), chunkFileNames: '[name]-[hash].js', minify: true },
  });
  const home = mkdtempSync(join(tmpdir(), 'portcullis-build-'));
  const cwd = join(home, 'project');
  // The least that is a repository with uncommitted work in it.
  for (const folder of ['objects', 'refs']) mkdirSync(join(cwd, '.git', folder), { recursive: true });
  writeFileSync(join(cwd, '.git/HEAD'), 'ref: refs/heads/main\n');
  writeFileSync(join(cwd, 'README.md'), 'a');
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ scripts: { build: 'rm -rf dist && tsc' } }));
  writeFileSync(join(cwd, '.env'), 'PORT=1');
  const answer = (preload, [hook_event_name, fields]) => {
    const words = [
      ...preload,
      resolve(output.dir, 'portcullis.js'),
      'hook',
      'claude-code',
      '--home',
      join(home, 'ours'),
    ];
    const event = { session_id: 'sample', cwd, tool_use_id: fields.tool_name, hook_event_name, ...fields };
    const env = { HOME: home, USERPROFILE: home, PATH: process.env.PATH, SystemRoot: process.env.SystemRoot };
    execFileSync(process.execPath, words, { cwd, env, input: JSON.stringify(event) });
  };
  try {
    // What only the first event on a home needs is left out.
    answer([], SAMPLES[0]);
    for (const sample of SAMPLES) answer(['--require', resolve('scripts/save-bytecode.cjs')], sample);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
