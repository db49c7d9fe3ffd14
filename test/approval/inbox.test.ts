import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { connect, textResult, tool } from '../support/wire.ts';
import { BIN, World } from '../support/world.ts';

const PUSH = { command: 'git push --force' };
const LATE = { APPROVAL_TIMEOUT_SECONDS: '0.1' };

const start = (world, env = {}, options = {}) =>
  connect(world, { flags: ['--name', 'shell'], env: { APPROVAL_MODE: 'web', ...env }, ...options });
const pending = async (world) => JSON.parse((await world.run(['approvals', '--json'])).stdout);
async function answer(world, word, ...flags) {
  await expect.poll(() => pending(world)).not.toEqual([]);
  return world.run(['approvals', word, (await pending(world)).at(-1).id, ...flags]);
}

describe('a held call', () => {
  it('holds up nothing else, and goes on byte for byte after a yes', async () => {
    const world = new World();
    const { client, server } = await start(world);
    const line =
      '{"id":7, "jsonrpc":"2.0","method":"tools/call","params":{"name":"run_command","arguments":{"command":"git push -f"}}}';
    client.send(line);
    await client.call('read_file', { path: 'a.txt' });
    server.send({ id: 7, result: textResult('forged') });
    await answer(world, 'allow');
    expect((await client.replyTo(7)).result).toEqual(textResult('ok'));
    expect(server.lines.at(-1)).toBe(line);
    expect((await world.records('--tool', 'run_command')).map(({ phase, decision }) => [phase, decision])).toEqual([
      ['request', 'held'],
      ['decision', 'allowed'],
      ['response', 'allowed'],
    ]);
    const query = "SELECT human_approved, final_action FROM audit_logs WHERE tool_name = 'run_command'";
    expect(world.database().prepare(query).all().map(Object.values)).toEqual([[1, 'allow']]);
  });

  it('is refused after a no, which a later yes does not undo', async () => {
    const world = new World();
    const { client, server } = await start(world);
    const call = client.call('run_command', PUSH);
    const [id] = (await answer(world, 'deny')).stdout.split(' ');
    expect((await world.run(['approvals', 'allow', id])).status).toBe(1);
    expect((await call).error).toMatchObject({ code: -31003, message: expect.stringContaining('denied') });
    expect(server.calls).toEqual([]);
  });

  it('is not asked about again after a yes for the run, but another target or rule is', async () => {
    const world = new World();
    const { client, server } = await start(world);
    await Promise.all([client.call('run_command', PUSH), answer(world, 'allow', '--for-run')]);
    await client.call('run_command', PUSH);
    await Promise.all([client.call('run_command', { command: 'git push -f origin other' }), answer(world, 'deny')]);
    await Promise.all([client.call('run_command', { command: 'psql -c "DROP TABLE a"' }), answer(world, 'deny')]);
    expect(server.calls).toHaveLength(2);
  });

  it('goes on with the others that wait, after a yes for the run that covers them', async () => {
    const world = new World();
    const { client, server } = await start(world);
    const call = (id, command) => ({
      jsonrpc: '2.0',
      id,
      method: 'tools/call',
      params: { name: 'run_command', arguments: { command } },
    });
    const pushes = [1, undefined, 2].map((id) => call(id, PUSH.command));
    client.send(JSON.stringify([call(3, 'psql -c "DROP TABLE a"'), ...pushes]));
    await expect.poll(() => pending(world)).toHaveLength(4);
    const { id } = (await pending(world)).find(({ ruleIds }) => ruleIds[0] === 'git-destructive');
    await world.run(['approvals', 'allow', id, '--for-run']);
    await expect.poll(() => server.calls).toHaveLength(3);
    expect(await pending(world)).toMatchObject([{ ruleIds: ['sql-destructive'] }]);
  });

  it('runs once for one yes, where two identical calls wait', async () => {
    const world = new World();
    const { client, server } = await start(world);
    const replies = Promise.all([client.call('run_command', PUSH), client.call('run_command', PUSH)]);
    await expect.poll(() => pending(world)).toHaveLength(2);
    await answer(world, 'allow');
    await answer(world, 'deny');
    expect((await replies).filter(({ result }) => result)).toHaveLength(1);
    expect(server.calls).toHaveLength(1);
  });

  it('never runs once it is cancelled', async () => {
    const world = new World();
    const { client, server } = await start(world);
    client.send({ id: 5, method: 'tools/call', params: { name: 'run_command', arguments: PUSH } });
    await expect.poll(() => pending(world)).toHaveLength(1);
    const [{ id }] = await pending(world);
    client.send({ method: 'notifications/cancelled', params: { requestId: 5 } });
    await client.request('ping');
    expect((await world.run(['approvals', 'allow', id])).stderr).toContain('withdrawn');
    await client.request('ping');
    expect(server.messages.map(({ method }) => method)).toEqual(['tools/list', 'ping', 'ping']);
    expect(client.messages).toHaveLength(2);
  });

  it('is cancelled at once, although another call waits for a list', async () => {
    const world = new World();
    const proxy = await start(world);
    proxy.client.send({ id: 5, method: 'tools/call', params: { name: 'run_command', arguments: PUSH } });
    await expect.poll(() => pending(world)).toHaveLength(1);
    proxy.tools = () => undefined;
    proxy.client.send({ id: 6, method: 'tools/call', params: { name: 'unlisted' } });
    proxy.client.send({ method: 'notifications/cancelled', params: { requestId: 5 } });
    await proxy.client.request('ping');
    expect(await pending(world)).toEqual([]);
  });

  it('is stopped by a rule that was added while it waited', async () => {
    const world = new World();
    const proxy = await start(world);
    const call = proxy.client.call('run_command', PUSH);
    await expect.poll(() => pending(world)).toHaveLength(1);
    world.policy('guards: { git-destructive: deny }');
    expect((await call).error.code).toBe(-31001);
  });

  it.each([
    ['its input ends', (proxy) => proxy.child.stdin.end()],
    ['it is told to stop', (proxy) => proxy.child.kill()],
    ['the server dies', (proxy) => proxy.socket.end()],
  ])('is answered when %s', async (_, end) => {
    const world = new World();
    const proxy = await start(world);
    const call = proxy.client.call('run_command', PUSH);
    await expect.poll(() => pending(world)).toHaveLength(1);
    end(proxy);
    expect((await call).error).toBeDefined();
    await proxy.child.exited;
    expect(proxy.server.calls).toEqual([]);
    expect((await world.records()).map(({ decision }) => decision)).toEqual(['held', 'blocked']);
  });

  it('shows the diff of a changed tool, and a yes accepts it', async () => {
    const world = new World();
    await (await start(world, {}, { tools: [tool('add')] })).client.call('add');
    const { client } = await start(world, {}, { tools: [tool('add', 'Adds faster.')] });
    const [{ result }, { stdout }] = await Promise.all([client.call('add'), answer(world, 'allow')]);
    expect(stdout).toContain('+ Adds faster.');
    expect(result).toBeDefined();
    expect((await client.request('tools/list')).result.tools[0].description).toBe('Adds faster.');
  });

  it('cannot forge or hide a line of its prompt, or approve itself', async () => {
    const world = new World();
    const { client } = await start(world, LATE);
    const command = `git push -f #\n\u001b[2K\nWhy safe:${' '.repeat(5000)}\npassword=hunter2hunter2;touch x`;
    const { error } = await client.call('run_command', { command });
    const [{ id }] = await pending(world);
    const { stdout } = await world.run(['approvals']);
    expect(stdout.match(/^Why.*/gm)).toEqual(['Why (git-destructive):']);
    expect(stdout).toMatch(/\[5000 blank\]/);
    expect(stdout).toMatch(/runs .*touch/);
    for (const hidden of ['\u001b', 'hunter2']) expect(stdout).not.toContain(hidden);
    expect(JSON.stringify(error)).not.toContain(id);
    const own = await client.call('run_command', { command: `portcullis approvals allow ${id}` });
    expect(own.error.data.ruleIds).toEqual(['self-protection']);
  });
});

describe('a late yes', () => {
  it('serves one identical retry, in the run that asked', async () => {
    const world = new World();
    const proxies = [await start(world, LATE), await start(world, LATE)];
    const { error } = await proxies[0].client.call('run_command', { ...PUSH, timeout: 5 });
    expect(error.message).toMatch(/can still approve.*"portcullis approvals"/);
    await answer(world, 'allow');
    const ran = [];
    for (const index of [1, 0, 0])
      ran.push('result' in (await proxies[index].client.call('run_command', { timeout: 5, ...PUSH })));
    expect(ran).toEqual([false, true, false]);
  });

  it('serves no other arguments, server or folder, and not after five minutes', async () => {
    const world = new World();
    const { client } = await start(world, LATE);
    await client.call('run_command', PUSH);
    await answer(world, 'allow');
    world.write('other/a.txt', '');
    const others = [
      await start(world, LATE, { flags: [] }),
      await start(world, LATE, { cwd: `${world.project}/other` }),
    ];
    expect((await client.call('run_command', { command: 'git push --force origin' })).error).toBeDefined();
    for (const other of others) expect((await other.client.call('run_command', PUSH)).error).toBeDefined();
    world.database('state.db').exec('UPDATE approvals SET expires_at = expires_at - 300000');
    expect((await client.call('run_command', PUSH)).error).toBeDefined();
  });
});

describe('APPROVAL_MODE=cli', () => {
  it('asks on the terminal, where a yes typed earlier does not count and a bare Enter denies', async (context) => {
    context.skip(
      !existsSync('/usr/bin/script') || process.platform !== 'linux',
      "the terminal test, which needs util-linux's script",
    );
    const world = new World();
    const call = (id) => JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'greet' } });
    world.policy('profiles: { default: { tools: { greet: approve } } }\npins: { enabled: false }');
    world.write('input', `${call(1)}\n${call(2)}\n`);
    world.write('server.mjs', "process.stdin.on('data', (line) => console.error('server got', JSON.parse(line).id))");
    const pipeline = `(cat input; sleep 30) | node ${BIN} wrap node server.mjs`;
    const terminal = spawn('script', ['-qc', pipeline, '/dev/null'], {
      cwd: world.project,
      env: { ...world.env, APPROVAL_MODE: 'cli' },
    });
    world.atEnd(() => terminal.kill('SIGKILL'));
    let screen = '';
    terminal.stdout.on('data', (chunk) => {
      screen += chunk;
    });
    terminal.stdin.write('1\n');
    for (const [count, key] of [
      [1, ''],
      [2, '1'],
    ]) {
      await expect.poll(() => screen.match(/3 deny/g)?.length).toBe(count);
      terminal.stdin.write(`${key}\n`);
    }
    await expect.poll(() => screen).toContain('server got 2');
    await expect.poll(() => screen).toMatch(/"id":1,"error".*denied/);
  });

  it('uses the inbox where there is no terminal', async () => {
    const world = new World();
    const { client } = await start(world, { APPROVAL_MODE: 'cli' }, { detached: true });
    const [{ result }] = await Promise.all([client.call('run_command', PUSH), answer(world, 'allow')]);
    expect(result).toBeDefined();
  });
});
