// A scratch project with real files and real git, and an agent in it whose commands really run. Each names only
// files of its own scratch home.
import { execFileSync, spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { newCallId } from '../../src/audit/ids.ts';
import { mayChangeFiles } from '../../src/facts/changes.ts';
import { readFacts } from '../../src/facts/facts.ts';
import { describeTool } from '../../src/facts/tool.ts';
import { UNDO_LIMITS } from '../../src/shared/types.ts';
import { callsAround, listingOf, planNewest } from '../../src/undo/history.ts';
import { Keeper } from '../../src/undo/keeper.ts';
import { planUndo } from '../../src/undo/plan.ts';
import { restore } from '../../src/undo/restore.ts';
import { UndoStore } from '../../src/undo/store.ts';
import { World } from '../support/world.ts';

export const NEEDS_GIT = spawnSync('git', ['--version']).status !== 0 || process.platform === 'win32';

export const WORK = String.raw`
git init -q -b main
mkdir -p src notes data dist ../other
printf 'dist/\ndata/\n*.local\n' > .gitignore
for name in app util api; do echo "export const $name = 1;" > src/$name.js; done
echo '# Guide' > guide.md
git add . && git commit -qm first
echo 'export const api = 2;' > src/api.js && git commit -qam second
git checkout -qb idea && echo 'only on this branch' > idea.md && git add . && git commit -qm idea && git checkout -q main
echo 'first thought' >> guide.md && git stash -q && echo 'second thought' >> guide.md && git stash -q
echo '// an afternoon of edits' >> src/app.js
echo '// staged' >> src/util.js && git add src/util.js && echo '// and more' >> src/util.js
echo 'export const draft = 1;' > src/draft.js
echo 'plans for the week' > notes/plans.md && chmod 640 notes/plans.md && ln -s ../src/app.js notes/link
head -c 200000 /dev/urandom > data/dev.sqlite && echo 'port = 4000' > settings.local
echo built > dist/app.js && echo 'outside the project' > ../other/todo.txt
`;

const IDENTITY = { NAME: 'test', EMAIL: 'test@example.test' };
let packedWork = '';

export class Workshop extends World {
  limits = UNDO_LIMITS;
  store = new UndoStore(this.ours);
  surroundings = {
    home: this.home,
    bases: [this.project],
    anchors: [this.project],
    roots: [this.project],
    temporary: [],
  };
  #here = { project: this.project, vast: [this.home] };
  #keeper = new Keeper(this.ours);
  #scripts = 0;

  constructor(setUp = WORK, context = undefined) {
    super(context);
    for (const role of ['AUTHOR', 'COMMITTER'])
      for (const [key, value] of Object.entries(IDENTITY)) this.env[`GIT_${role}_${key}`] = value;
    this.atEnd(() => this.store.close());
    if (setUp.startsWith(WORK)) this.#work();
    this.sh(setUp.startsWith(WORK) ? setUp.slice(WORK.length) : setUp);
  }

  /** Its thirty programs run once. The index of a copy has to learn the new files' inodes. */
  #work() {
    if (packedWork) this.sh('tar -xmf - -C .. && git update-index -q --refresh', packedWork);
    else packedWork = this.sh(`${WORK}\ntar -cf - -C .. project other`);
  }

  sh(script, input = undefined) {
    return execFileSync('bash', ['-ec', script], {
      cwd: this.project,
      env: this.env,
      input,
      encoding: 'latin1',
      stdio: 'pipe',
    });
  }

  /** A command that does the same, in a script that nobody reads. */
  hidden(command) {
    return `bash ${this.write(`../scripts/${this.#scripts++}.sh`, `set -e\n${command}\n`)}`;
  }

  factsOf(command) {
    return readFacts(describeTool('run_command', undefined, { command }, {}), { command }, this.surroundings);
  }

  /** The first half of a call, in this process. */
  begin(command, more = {}) {
    const [id, facts] = [newCallId(), this.factsOf(command)];
    const request = { id, facts, tool: 'Bash', summary: command, surroundings: this.surroundings, limits: this.limits };
    const outcome = mayChangeFiles(facts) ? this.#keeper.save({ ...request, ...more }) : { unsaved: [], skipped: [] };
    return { id, ...outcome, end: () => this.#keeper.end(id, this.limits) };
  }

  call(command) {
    const begun = this.begin(command);
    this.sh(command);
    return { ...begun, notice: begun.end() };
  }

  /** Returns what was left alone, by name. */
  undo({ id = undefined, force = false, as = newCallId() } = {}) {
    const plan = id ? planUndo(this.store, this.store.call(id), force) : planNewest(this.store, this.#here, force);
    if (!plan) throw new Error('there is nothing to undo');
    const steps = restore(this.store, plan, as, this.limits, () => {});
    return Object.fromEntries(steps.flatMap(({ name, obstacle }) => (obstacle ? [[name, obstacle]] : [])));
  }

  list() {
    return [...callsAround(this.store, this.#here)].map(([call, changes]) => listingOf(call, changes));
  }

  /** Every file, link and folder with its mode, and what git knows in each of the repositories. */
  picture(repositories = ['.']) {
    const state =
      'for-each-ref refs/heads; g stash list --format="%H %gs"; g ls-files -s -v; g rev-parse --symbolic-full-name HEAD';
    const git = repositories.map((folder) => this.sh(`g() { git -C ${folder} "$@" 2>&1 || true; }; g ${state}`));
    return { git, ...filesIn(this.project), ...filesIn(join(this.home, 'other')) };
  }

  /** One event of Claude Code's, through the built hook. */
  async hook(name, fields, options = {}) {
    const input = JSON.stringify({ session_id: 'one', cwd: this.project, hook_event_name: name, ...fields });
    const { stdout, stderr, status } = await this.run(['hook', 'claude-code'], { input, ...options });
    if (status !== 0) throw new Error(stderr);
    const { systemMessage, hookSpecificOutput: output } = JSON.parse(stdout || '{}');
    return {
      message: systemMessage,
      verdict: output?.permissionDecision ?? 'pass',
      reason: output?.permissionDecisionReason,
    };
  }

  /** A whole shell call through the hook. The command runs unless it is denied. */
  async shell(command, { input = {}, ...options } = {}) {
    const fields = { tool_name: 'Bash', tool_input: { command, ...input }, tool_use_id: newCallId() };
    const before = await this.hook('PreToolUse', fields, options);
    if (before.verdict === 'deny') return before;
    const after = await this.hook('PostToolUse', { ...fields, tool_response: { stdout: this.sh(command) } }, options);
    return { ...before, notice: after.message };
  }
}

export function filesIn(folder, found = {}) {
  const native = (path) => Buffer.from(path, 'latin1');
  if (!lstatSync(native(folder), { throwIfNoEntry: false })) return found;
  for (const name of readdirSync(native(folder), 'latin1').filter((entry) => entry !== '.git' && entry !== 'dist')) {
    const path = `${folder}/${name}`;
    const status = lstatSync(native(path));
    const mode = (status.mode & 0o7777).toString(8);
    if (status.isSymbolicLink()) found[path] = `-> ${readlinkSync(native(path), 'latin1')}`;
    else found[path] = status.isFile() ? `${mode} ${readFileSync(native(path), 'latin1')}` : `${mode} folder`;
    if (status.isDirectory()) filesIn(path, found);
  }
  return found;
}
