// What saving adds to a call, in time and on the disk, beside `git status` on the same repository.
//   node bench/undo.mjs [FILES ...]
// Each figure is a median. Hooks with undo on and off take turns, so that both meet the same noise.
import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Keeper } from '../src/undo/keeper.ts';

const BIN = resolve('dist/portcullis.js');
const ROUNDS = 21;
const LIMITS = { callBytes: 256e6, maxBytes: 2e9, maxAgeMs: 86_400_000 };
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 50_000];

const table = {};
for (const count of sizes) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'portcullis-bench-')));
  try {
    for (const [row, figure] of Object.entries(await measure(home, count)))
      table[row] = { ...table[row], [`${count} files`]: Number(figure.toFixed(1)) };
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
console.table(table);

async function measure(home, count) {
  const project = join(home, 'project');
  const options = { cwd: project, env: { PATH: process.env.PATH, HOME: home } };
  const git = (...words) =>
    execFileSync(
      'git',
      ['-c', 'user.name=bench', '-c', 'user.email=bench@example.test', '-c', 'gc.auto=0', ...words],
      options,
    );
  const fileAt = (index) => join(project, `part${Math.floor(index / 100)}`, `module${index}.ts`);
  for (let index = 0; index < count; index++) {
    if (index % 100 === 0) mkdirSync(join(fileAt(index), '..'), { recursive: true });
    writeFileSync(fileAt(index), `export const value = ${index};\n`.repeat(40));
  }
  // Git reads again every file that is no older than its index.
  await sleep(1100);
  for (const words of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'First'],
    ['gc', '-q'],
  ])
    git(...words);
  for (let index = 0; index < 10; index++) appendFileSync(fileAt(index), '// uncommitted\n');
  for (const [name, enabled] of Object.entries({ on: true, off: false })) {
    mkdirSync(join(home, name));
    writeFileSync(join(home, name, 'policy.yaml'), `undo: { enabled: ${enabled} }\n`);
  }

  const times = {};
  const timed = (name, work) => {
    const start = performance.now();
    work();
    times[name] = [...(times[name] ?? []), performance.now() - start];
  };
  const keeper = new Keeper(join(home, 'wrapper'));
  const surroundings = { home, bases: [project], anchors: [project], roots: [project], temporary: [] };
  const facts = { paths: [], scriptPaths: [], commands: [], contents: [], discards: [], unreadIn: [project] };
  const save = (id) => keeper.save({ id, facts, surroundings, limits: LIMITS, tool: 'run_command', summary: 'make' });
  const hook = (row, event, id, tool_name, tool_input) => {
    const input = JSON.stringify({
      session_id: 'bench',
      cwd: project,
      hook_event_name: event,
      tool_use_id: id,
      tool_name,
      tool_input,
      tool_response: '',
    });
    for (const side of ['on', 'off']) {
      const words = [BIN, 'hook', 'claude-code', '--home', join(home, side)];
      timed(`${row} ${side}`, () => execFileSync(process.execPath, words, { ...options, input }));
    }
  };

  timed('first', () => save('first'));
  keeper.end('first', LIMITS);
  for (let round = 0; round < ROUNDS; round++) {
    timed('status', () => git('status', '--porcelain'));
    timed('save', () => save(`${round}`));
    timed('end', () => keeper.end(`${round}`, LIMITS));
    hook('read', 'PreToolUse', `read${round}`, 'Bash', { command: 'git log | head' });
    hook('edit', 'PreToolUse', `edit${round}`, 'Edit', { file_path: fileAt(0), old_string: 'a', new_string: 'b' });
    hook('before', 'PreToolUse', `make${round}`, 'Bash', { command: 'make' });
    hook('after', 'PostToolUse', `make${round}`, 'Bash', { command: 'make' });
  }
  const atRest = bytesIn(join(home, 'wrapper'));
  for (let round = 0; round < 50; round++) {
    save(`edit${round}`);
    appendFileSync(fileAt(0), `// round ${round}\n`);
    keeper.end(`edit${round}`, LIMITS);
  }

  const afterEdits = bytesIn(join(home, 'wrapper'));
  git('commit', '-qam', 'Second');
  timed('commit', () => save('commit'));

  const median = (name) => times[name].toSorted((left, right) => left - right)[times[name].length >> 1];
  const added = (row) => median(`${row} on`) - median(`${row} off`);
  return {
    'git status, ms': median('status'),
    'the aim: 1.5 times that and 10, ms': 1.5 * median('status') + 10,
    'wrapper: before make, ms': median('save'),
    'wrapper: after make, ms': median('end'),
    'wrapper: the first time, ms': median('first'),
    'wrapper: the first time after a commit, ms': median('commit'),
    'hook: added to a read-only command, ms': added('read'),
    'hook: added before an edit, ms': added('edit'),
    'hook: added before make, ms': added('before'),
    'hook: added after make, ms': added('after'),
    'disk with ten edited files, kB': atRest / 1000,
    'disk after 50 calls that each edit one, kB': afterEdits / 1000,
  };
}

function bytesIn(folder) {
  return readdirSync(folder, { recursive: true }).reduce(
    (sum, name) => sum + statSync(join(folder, name)).blocks * 512,
    0,
  );
}
