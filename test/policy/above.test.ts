import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { policyPaths } from '../../src/policy/lookup.ts';
import { REFUSED, startServer, worldWith } from '../confine/support.ts';
import { Agent } from '../hooks/agents.ts';
import { connect } from '../support/wire.ts';
import { World } from '../support/world.ts';

const NO_PUBLISHING = 'guards: { publish: deny }\n';
const PUBLISH = { command: 'npm publish' };
const denying = (tool) => `profiles: { default: { tools: { ${tool}: deny, "*": allow } } }\n`;

/** A repository with a policy at its top, and a client that starts two folders down. */
function repository(world, policy) {
  const [top, cwd] = [world.project, join(world.project, 'packages/app')];
  mkdirSync(join(top, '.git'));
  mkdirSync(cwd, { recursive: true });
  const agent = Object.assign(new Agent(world, 'claude-code', { CLAUDE_PROJECT_DIR: cwd }), { folder: cwd });
  return {
    world,
    top,
    cwd,
    agent,
    file: world.write('portcullis.yaml', policy),
    run: (...words) => world.run(words, { cwd }),
    decide: async (tool, given = {}, flags = []) => (await world.check(tool, given, flags, { cwd })).decision,
  };
}

async function filesIn(world, cwd, env = {}) {
  const { stdout } = await world.run(['config', 'show', '--json'], { cwd, env });
  return JSON.parse(stdout).files.map(({ path, trusted }) => [path.slice(world.home.length + 1), trusted]);
}
const HOMES = ['.config/portcullis/policy.yaml', true];

describe.concurrent('a policy in a folder above', () => {
  test('holds at both doors, and check and doctor agree', async (context) => {
    const { world, cwd, agent, file, run, decide } = repository(new World(context), NO_PUBLISHING);
    const proxy = await connect(world, { cwd });
    context.expect((await proxy.client.call('run_command', PUBLISH)).error.code).toBe(-31001);
    context.expect(proxy.stderr).toContain(`${file} is not trusted`);
    context.expect((await agent.shell(PUBLISH.command)).verdict).toBe('deny');
    context.expect(await decide('Bash', PUBLISH)).toBe('blocked');
    context.expect((await run('doctor')).stdout).toContain(file);
  });

  test('loosens only once trusted, which is the same trust in every folder', async (context) => {
    const { world, top, cwd, run, decide } = repository(new World(context), 'guards: { publish: off }\n');
    context.expect(await decide('Bash', PUBLISH)).toBe('held');
    await run('trust', '--yes');
    context.expect(await decide('Bash', PUBLISH)).toBe('allowed');
    for (const folder of [top, cwd])
      context.expect(await filesIn(world, folder)).toEqual([['project/portcullis.yaml', true]]);
    world.write('portcullis.yaml', 'guards: { publish: watch }\n');
    context.expect(await decide('Bash', PUBLISH)).toBe('held');
  });

  test.for([false, true])('is not displaced by nearer strangers (trusted: %s)', async (isTrusted, context) => {
    const { world, run, decide } = repository(new World(context), NO_PUBLISHING + denying('ponder'));
    if (isTrusted) await run('trust', '--yes');
    world.write('packages/portcullis.yaml', denying('muse'));
    world.write('packages/app/portcullis.yaml', 'mode: observe\nguards: { publish: off }\n');
    const decisions = [await decide('Bash', PUBLISH), await decide('ponder'), await decide('muse')];
    context.expect(decisions).toEqual(['blocked', 'blocked', 'blocked']);
  });

  test("yields its settings to a nearer trusted file's, and keeps its rules", async (context) => {
    const { world, run, decide } = repository(new World(context), NO_PUBLISHING + denying('ponder'));
    world.write('packages/app/portcullis.yaml', 'guards: { publish: ask }\n');
    await run('trust', '--yes');
    context.expect([await decide('Bash', PUBLISH), await decide('ponder')]).toEqual(['held', 'blocked']);
  });

  test.for([
    ['old/a', true],
    ['old/free', false],
    ['docs/a', false],
    ['../../docs/a', true],
  ])('has relative patterns that mean what they mean at the top: %s', async ([name, isBlocked], context) => {
    const policy = `default_action: allow
policies: [{ name: frozen, rules: [{ action: deny, when: { path_matches: [packages/app/old/**, docs/**] } }] }]
exceptions: [{ rule: frozen, when: { path_matches: [packages/app/old/free, old/a] } }]\n`;
    const { world, top, cwd, run, decide } = repository(new World(context), policy);
    await run('trust', '--yes');
    const given = { path: join(cwd, name) };
    const atTop = (await world.check('read_file', given, [], { cwd: top })).decision;
    for (const decision of [atTop, await decide('read_file', given)])
      context.expect(decision === 'blocked').toBe(isBlocked);
  });

  test('has them start at the working directory where it is named', async (context) => {
    const policy = 'policies: [{ name: frozen, rules: [{ action: deny, when: { path_matches: [old/**] } }] }]\n';
    const { file, decide } = repository(new World(context), `default_action: allow\n${policy}`);
    const verdictOn = (path) => decide('read_file', { path }, ['--config', file]);
    context.expect([await verdictOn('old/a'), await verdictOn('new/a')]).toEqual(['blocked', 'allowed']);
  });

  test('keeps a stated root as a start for its patterns', async (context) => {
    const policy = `root: packages/app
default_action: allow
policies: [{ name: frozen, rules: [{ action: deny, when: { path_matches: [old/**] } }] }]\n`;
    const { run, decide } = repository(new World(context), policy);
    await run('trust', '--yes');
    context.expect(await decide('read_file', { path: 'old/a' })).toBe('blocked');
  });

  test('is followed by a running wrapper, also where it is new', async (context) => {
    const { world, cwd } = repository(new World(context), denying('ponder'));
    const proxy = await connect(world, { cwd });
    const refusalOf = async (tool) => (await proxy.client.call(tool)).error?.code;
    world.write('portcullis.yaml', denying('muse'));
    await context.expect.poll(() => proxy.stderr).toContain('reloaded');
    context.expect([await refusalOf('ponder'), await refusalOf('muse')]).toEqual([undefined, -31001]);
    world.write('packages/portcullis.yaml', denying('ponder'));
    await context.expect.poll(() => refusalOf('ponder')).toBe(-31001);
  });

  test('is watched only where it exists', (context) => {
    const { world, cwd, file } = repository(new World(context), NO_PUBLISHING);
    const paths = policyPaths({ home: world.ours, workingDirectory: cwd });
    context.expect(paths.filter((path) => !path.startsWith(cwd))).toEqual([file, join(world.ours, 'policy.yaml')]);
  });

  test('stays in force while it is empty, if trusted', async (context) => {
    const { world, run, decide } = repository(new World(context), NO_PUBLISHING);
    await run('trust', '--yes');
    world.write('portcullis.yaml', '');
    context.expect(await decide('Bash', PUBLISH)).toBe('blocked');
  });

  test('is under self-protection', async (context) => {
    const { agent, file } = repository(new World(context), NO_PUBLISHING);
    for (const { verdict, text } of [await agent.use('write', file), await agent.shell('rm ../../portcullis.yaml')]) {
      context.expect(verdict).toBe('deny');
      context.expect(text).toContain('self-protection');
    }
  });

  test('is what replay reads and except adds to, from any folder', async (context) => {
    const { world, agent, run } = repository(new World(context), NO_PUBLISHING);
    await run('trust', '--yes');
    await agent.shell(PUBLISH.command);
    const [{ callId }] = await world.records();
    const elsewhere = { cwd: world.home };
    const { stdout } = await world.run(['replay', 'all', '--mode', 'protect'], elsewhere);
    context.expect(stdout).toContain('1 call decided again: nothing would change');
    await world.run(['except', callId, '--yes'], elsewhere);
    context.expect(world.read('portcullis.yaml')).toContain('npm publish');
    context.expect((await agent.shell(PUBLISH.command)).verdict).toBe('pass');
  });

  test('is only a portcullis.yaml', async (context) => {
    const { world, cwd, file, run } = repository(new World(context), NO_PUBLISHING);
    rmSync(file);
    for (const name of ['rampart.yaml', 'policies.yaml']) world.write(name, denying('ponder'));
    world.write('seatbelt.config.json', '{}');
    world.write('.env', 'MCP_PROFILE=other\n');
    context.expect(await filesIn(world, cwd)).toEqual([HOMES]);
    context.expect((await run('trust', '--yes')).stderr).toContain('no policy file');
  });

  test('is not sought beyond the repository, outside one, or in a home that is one', async (context) => {
    const { world, top, cwd } = repository(new World(context), NO_PUBLISHING);
    const inner = world.write('packages/.git', 'gitdir: ../.git/modules/packages\n');
    context.expect(await filesIn(world, cwd)).toEqual([HOMES]);
    for (const path of [inner, join(top, '.git')]) rmSync(path, { recursive: true });
    context.expect(await filesIn(world, cwd)).toEqual([HOMES]);
    mkdirSync(join(world.home, '.git'));
    world.write('../portcullis.yaml', NO_PUBLISHING);
    context.expect(await filesIn(world, cwd)).toEqual([HOMES]);
    const linked = join(world.home, 'linked');
    symlinkSync(world.home, linked);
    const env = { HOME: linked, USERPROFILE: linked, PORTCULLIS_HOME: world.ours };
    context.expect(await filesIn(world, cwd, env)).toEqual([HOMES]);
  });

  test('confines a server while it is a stranger, and doctor says so', async (context) => {
    const { world, cwd } = repository(worldWith(context, 'bubblewrap'), 'confine: { servers: { probe: } }\n');
    const notes = world.write('../Notes/today', 'private');
    context.expect(await startServer(world, { cwd }).tries('read', notes)).toBe(REFUSED);
    const entry = { command: 'portcullis', args: ['wrap', '--name', 'probe', '--', 'notes-server'], cwd };
    world.write('../.cursor/mcp.json', JSON.stringify({ mcpServers: { probe: entry } }));
    context.expect((await world.run(['doctor'], { cwd: world.home })).stdout).toContain('probe (confined by');
  });

  test("grants paths from its own folder, but neither itself nor where the repository's link leads", async (context) => {
    const policy = 'confine: { servers: { probe: { read: [linked], write: [docs] }, wide: { write: [.] } } }\n';
    const { world, top, cwd, file, run } = repository(worldWith(context, 'bubblewrap'), policy);
    const [page, notes] = [world.write('docs/page', 'old'), world.write('../Notes/today', 'private')];
    symlinkSync(join(world.home, 'Notes'), join(top, 'linked'));
    await run('trust', '--yes');
    const [narrow, wide] = [startServer(world, { cwd }), startServer(world, { cwd, name: 'wide' })];
    context.expect([await narrow.tries('write', page), await narrow.tries('read', notes)]).toEqual(['done', REFUSED]);
    context.expect(await wide.triesEach('write', [page, file])).toEqual({ [page]: 'done', [file]: REFUSED });
  });
});
