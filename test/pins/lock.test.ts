import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { lockText, readLock } from '../../src/pins/lock/file.ts';
import { Portable } from '../../src/pins/lock/portable.ts';
import { Redactor } from '../../src/secrets/redactor.ts';
import { serveSessions } from '../remote/support.ts';
import { tool } from '../support/wire.ts';
import { ADD, Checkout, ECHO, POISONED, REWORDED, TIME } from './lock-support.ts';

const namesIn = (text) => JSON.parse(text).servers.map(({ name, tools }) => `${name}: ${Object.keys(tools)}`);

describe('lock', () => {
  it('shows the commands, and starts none without a yes', async () => {
    const world = new Checkout();
    world.servers({ maths: { command: process.execPath, args: ['-e', 'fs.writeFileSync("started", "")'] } });
    const { status, stderr } = await world.run(['lock']);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/writeFileSync[\s\S]*Add --yes/)]);
    expect(['started', 'portcullis.lock'].filter((name) => existsSync(join(world.project, name)))).toEqual([]);
  });

  it('writes the same text on two machines, without their paths and secrets', async () => {
    const tools = [
      tool('where', 'Reads @FOLDER@/docs and @HOME@/.cache\u200b, with @API_TOKEN@ or @SEAT@.'),
      TIME,
      ADD,
    ];
    const machine = (order, API_TOKEN, SEAT) => {
      const world = new Checkout(order);
      world.servers({ maths: { ...world.entry, env: { API_TOKEN: `\${GIVEN}`, SEAT } } });
      return world.locked({ env: { GIVEN: API_TOKEN } });
    };
    const text = await machine(tools, 'first-of-two', 'q7Zr2LmX9vKp4TnB8wYc');
    expect(await machine(tools.toReversed(), 'another-one', 'h3Jd8PsW1xGf6RuM5eVa')).toBe(text);
    expect(text).toContain(`Reads \${PROJECT}/docs and \${HOME}/.cache\\u200b, with \${SECRET} or \${SECRET}.`);
    expect(namesIn(text)).toEqual(['maths: add,time,where']);
  });

  it("takes wrapped, plain and remote entries of several clients, and none of the person's own", async () => {
    const world = new Checkout();
    const { url, asked } = await serveSessions(world);
    const { command, args } = world.entry;
    const wrapped = { command: 'portcullis', args: ['wrap', '--name', 'm', '--', command, ...args] };
    const remote = { type: 'http', url, headers: { Authorization: `Bearer \${GIVEN}` } };
    world.servers({ maths: world.entry, remote });
    const far = { command: 'portcullis', args: ['wrap', url] };
    world.servers({ maths: wrapped, remote: world.entry, far }, '.cursor/mcp.json');
    world.servers({ own: world.entry }, '../.cursor/mcp.json');
    mkdirSync(join(world.project, 'src'));
    const text = await world.locked({ env: { GIVEN: 'a-credential' }, cwd: join(world.project, 'src') });
    expect(namesIn(text)).toEqual(['far: lookup', 'maths: add,echo', 'remote: add,echo', 'remote: lookup']);
    expect(asked('tools/list')[0].headers.authorization).toBe('Bearer a-credential');
    expect(asked('tools/call')).toEqual([]);
  });

  it('neither drops nor passes a server that does not start, or a file that cannot be read', async () => {
    const world = new Checkout();
    const text = await world.locked();
    for (const file of ['offer.json', '.mcp.json']) {
      world.write(file, '{');
      expect(await world.lock()).toMatchObject({ status: 1, stderr: expect.stringContaining('was not written') });
      expect(await world.lock(['--check'])).toMatchObject({
        status: 2,
        stdout: 'Not every server could be checked.\n',
      });
    }
    expect(world.read('portcullis.lock')).toBe(text);
  });

  it('writes a conflicted lock anew, but never through a link', async () => {
    const world = new Checkout([ADD], '{\n<<<<<<< HEAD\n');
    expect(await world.lock(['--check'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('portcullis.lock:2: it has a merge conflict.'),
    });
    expect(namesIn(await world.locked())).toEqual(['maths: add']);
    rmSync(join(world.project, 'portcullis.lock'));
    symlinkSync(world.write('../notes', 'mine'), join(world.project, 'portcullis.lock'));
    expect((await world.lock()).stderr).toContain('it is a link');
    expect(world.read('../notes')).toBe('mine');
  });
});

describe('lock --check', () => {
  it('passes on a new machine, and fails there with the diff once the server has drifted', async () => {
    const text = await new Checkout([ADD, ECHO]).locked();
    const runner = new Checkout([ECHO, ADD], `\uFEFF${text.replaceAll('\n', '\r\n')}`);
    expect((await runner.lock(['--check'])).status).toBe(0);
    runner.offer([REWORDED, TIME], 'Be brief.');
    const { status, stdout } = await runner.lock(['--check']);
    expect(status).toBe(2);
    expect(stdout).toContain('maths: add (changed)\n  description\n    - The add tool.\n    + Adds two numbers.\n');
    for (const line of ['echo (removed)', 'time (added)', '(instructions) (added)']) expect(stdout).toContain(line);
    runner.servers({ sums: runner.entry });
    expect(await runner.lock(['--check'])).toMatchObject({
      status: 2,
      stdout: expect.stringMatching(/sums: a server that is not in the lock[\s\S]*maths: a server that is no longer/),
    });
  });

  it('fails on a poisoned definition that the lock holds', async () => {
    const world = new Checkout([POISONED]);
    await world.locked();
    expect(await world.lock(['--check'])).toMatchObject({ status: 2, stdout: expect.stringContaining('is poisoned') });
  });
});

it('names the line and the cause where a lock cannot be read', () => {
  const world = new Checkout();
  const read = (text) => () => readLock(world.write('portcullis.lock', text));
  expect(read('')).toThrow(':1: expected "version": 1');
  expect(read('{\n"version": 2}')).toThrow(':2: a later Portcullis');
  expect(read('{"version": 1, "servers": [\n\n{"name": "a"}]}')).toThrow(':3: a server needs');
  const odd = [{ name: 'a', definitions: new Map([['__proto__', '{"name":"__proto__"}']]) }];
  expect(read(lockText(odd))()).toEqual(odd);
});

it("takes only the project's own folder for it, and no change in a text that names it by chance", () => {
  const portable = new Portable('/app', { words: [], environment: {}, redactor: new Redactor() });
  expect(portable.of('"/app, file:///app/a, /apple, /srv/app"')).toBe(
    `"\${PROJECT}, file://\${PROJECT}/a, /apple, /srv/app"`,
  );
  expect(portable.compare('"such as /app/a"', '"such as /app/a"')).toBe('same');
});
