// A hook's whole life, as a client waits for it, in turn with a Node.js that does nothing.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { here, median, Scratch } from '../subject.mjs';

const FILES = 1000;
const ROUNDS = 31;

const part = (project, index) => join(project, `lib/group${index % 50}/part${index}.ts`);
const read = (project, round) => ({
  tool_name: 'Read',
  tool_input: { file_path: part(project, round) },
  tool_use_id: `read-${round}`,
});
const shell = (command) => ({ tool_name: 'Bash', tool_input: { command }, tool_use_id: command });
const compile = (_, round) => shell(`npm run build -- --max-warnings ${round}`);
const fileText = (round) => ({ type: 'text', file: { content: `export const width = ${round};\n`.repeat(45) } });
/** Name, aim, event and its fields. No two events are the same, so that no cache can stand in for the work. */
const EVENTS = [
  ['a read', 1.6, 'PreToolUse', read],
  ['its result', 1.5, 'PostToolUse', (project, round) => ({ ...read(project, round), tool_response: fileText(round) })],
  ['a read-only command', 1.8, 'PreToolUse', (_, round) => shell(`git diff HEAD~${round} --stat | grep -v lock`)],
  ['a build, with its snapshot', 2.3, 'PreToolUse', compile],
  ["a build's result", undefined, 'PostToolUse', (...given) => ({ ...compile(...given), tool_response: {} })],
];

export async function measureHooks(builds, isFull) {
  const commands = [['-e', '0'], ...builds.map((path) => [path, 'hook', 'claude-code'])];
  const runs = commands.map((words) => ({ words, scratch: new Scratch(), times: EVENTS.map(() => []) }));
  const [bare, ...hooks] = runs;
  try {
    for (const { scratch } of hooks) makeRepository(scratch);
    if (isFull) await fill(hooks.map(({ scratch }) => scratch));
    for (let round = 0; round <= ROUNDS; round++) {
      for (const [index, event] of EVENTS.entries()) {
        for (const run of runs) {
          const time = timeEvent(run, event, round);
          if (round > 0) run.times[index].push(time);
        }
      }
    }
  } finally {
    for (const { scratch } of runs) scratch.remove();
  }
  return EVENTS.map(([name, aim], index) => ({
    name: `a hook on ${name}${isFull ? ', in a full home' : ''}; times node -e 0`,
    aim,
    values: hooks.map(({ times }) => {
      const [own, floor] = [median(times[index]), median(bare.times[index])];
      return [own / floor, `${own.toFixed(1)} ms to ${floor.toFixed(1)}`];
    }),
  }));
}

function timeEvent({ words, scratch: { project, environment } }, [name, , hook_event_name, fieldsOf], round) {
  const input = JSON.stringify({ session_id: 'bench', cwd: project, hook_event_name, ...fieldsOf(project, round) });
  const env = { ...environment, CLAUDE_PROJECT_DIR: project };
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, words, { cwd: project, env, input });
  const time = performance.now() - start;
  // A refusal is quick, and must not pass for speed.
  if (status !== 0 || stdout.length > 0) throw new Error(`${name} did not simply pass: ${stdout}${stderr}`);
  return time;
}

/** With one edited file, so that a snapshot has something to save. */
function makeRepository({ project, environment }) {
  for (let index = 0; index < FILES; index++) {
    mkdirSync(join(part(project, index), '..'), { recursive: true });
    writeFileSync(part(project, index), `export const width = ${index};\n`);
  }
  const git = (...words) => execFileSync('git', words, { cwd: project, env: environment, stdio: 'pipe' });
  git('init');
  git('add', '.');
  git('-c', 'user.name=bench', '-c', 'user.email=bench@example.com', 'commit', '-m', 'Start');
  appendFileSync(part(project, 0), '// An edit.\n');
}

async function fill([first, ...rest]) {
  const file = join(first.home, 'full-home.mjs');
  // The product looks for SQLite from where it lies.
  const define = {
    'import.meta.dirname': JSON.stringify(here('.')),
    'import.meta.url': JSON.stringify(import.meta.url),
  };
  await build({ input: here('speed/full-home.ts'), platform: 'node', transform: { define }, output: { file } });
  const ours = ({ home }) => join(home, '.config/portcullis');
  // In a process of its own, so that no connection stays open and spares the hooks some work.
  execFileSync(process.execPath, [file, ours(first)], { stdio: 'inherit' });
  for (const scratch of rest) cpSync(ours(first), ours(scratch), { recursive: true });
}
