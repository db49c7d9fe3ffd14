import { chmodSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findEngine } from '../../src/sandbox/engines.ts';
import { toolResultOf } from '../../src/sandbox/result.ts';
import { surveyWorkspace } from '../../src/sandbox/workspace.ts';
import { isSecret, SETTINGS, setting } from './setting.ts';

const refusal = (cause, advice = '') => ({
  kind: 'unavailable',
  cause: expect.stringContaining(cause),
  advice: expect.stringContaining(advice),
});

test('auto passes over a Docker that is not running, and prefers Podman to bubblewrap', async (context) => {
  const { world, bin } = setting(context, 'podman', 'bubblewrap');
  chmodSync(world.write(join(bin, 'docker'), '#!/bin/sh\necho no daemon >&2; exit 1'), 0o755);
  expect(await findEngine(SETTINGS)).toEqual({ kind: 'found', engine: 'podman', program: join(bin, 'podman') });
  expect(await findEngine({ ...SETTINGS, engine: 'bubblewrap' })).toMatchObject({ engine: 'bubblewrap' });
  expect(await findEngine({ ...SETTINGS, engine: 'docker' })).toEqual(refusal('no daemon', 'Start Docker'));
});

test('a missing image is refused with the command that gets it', async (context) => {
  const { run } = setting(context, 'podman', 'bubblewrap');
  const image = 'localhost/absent:1';
  expect(await run('true', { image })).toEqual(refusal('does not have the image', `podman pull ${image}`));
  expect(await run('true', { image, allowsFallback: true })).toMatchObject({ engine: 'host' });
});

test('bubblewrap does not stand the host network in for a bridge', async (context) => {
  const { run } = setting(context, 'bubblewrap');
  expect(await run('true', { network: 'bridge' })).toEqual(refusal('no bridge'));
});

test('an engine in a relative entry of PATH is not used', async (context) => {
  const { bin } = setting(context, 'bubblewrap');
  vi.stubEnv('PATH', relative(process.cwd(), bin));
  expect(await findEngine(SETTINGS)).toEqual(refusal('No sandbox engine'));
});

test('with no engine a command runs only by the fallback, and the result says so', async (context) => {
  const { world, run } = setting(context);
  vi.stubEnv('SERVER_TOKEN', 'classified');
  const command = 'echo "token=$SERVER_TOKEN"; echo > made';
  expect(await run(command)).toEqual(refusal('No sandbox engine', 'Install Docker or Podman'));
  expect(await run(command, { allowsFallback: true, signal: AbortSignal.abort() })).toEqual({ kind: 'cancelled' });
  expect(existsSync(join(world.project, 'made'))).toBe(false);
  const result = toolResultOf(await run(command, { allowsFallback: true }));
  expect(result).toEqual({ text: expect.stringMatching(/^\[.*UNSANDBOXED.*\]\ntoken=\n$/), isError: false });
  expect(world.read('made')).toBe('\n');
});

test('a job that cannot be confined is refused, even where the fallback is allowed', async (context) => {
  const { world, run } = setting(context, 'bubblewrap');
  symlinkSync(world.home, join(world.project, 'out'));
  const cases = [
    [{ command: ' \n' }, 'no command'],
    [{ command: 'echo \0' }, 'NUL'],
    [{ command: `: ${'x'.repeat(100_000)}` }, 'longer than'],
    [{ project: world.home }, 'not mounted'],
    [{ project: dirname(world.home) }, 'not mounted'],
    [{ project: '/' }, 'not mounted'],
    [{ project: join(world.project, 'out') }, 'not mounted'],
    [{ project: dirname(world.write('.ssh/key', '')) }, 'not mounted'],
    [{ project: join(world.home, 'absent') }, 'ENOENT'],
    [{ workingDirectory: '..' }, 'not a folder of the project'],
    [{ workingDirectory: 'out' }, 'not a folder of the project'],
    [{ workingDirectory: 'absent' }, 'not a folder of the project'],
  ];
  for (const [job, cause] of cases) expect(await run('true', { job, allowsFallback: true })).toEqual(refusal(cause));
});

test('a project past the limits, or with a name that cannot be mounted, is refused', async (context) => {
  const { world } = setting(context);
  for (const path of ['.env', 'a/.env', 'a/plain']) world.write(path, '');
  const survey = (limits) =>
    surveyWorkspace({ project: world.project, isSecret }, new AbortController().signal, limits);
  expect(await survey({ entries: 4, hidden: 2 })).toMatchObject({
    hiddenFiles: ['/workspace/.env', '/workspace/a/.env'],
  });
  expect(await survey({ entries: 3, hidden: 2 })).toEqual(refusal('more than 3 entries', 'root'));
  expect(await survey({ entries: 4, hidden: 1 })).toEqual(refusal('more than 1 secret', 'root'));
  mkdirSync(Buffer.concat([Buffer.from(`${world.project}/caf`), Buffer.from([0xe9])]));
  expect(await survey()).toEqual(refusal('cannot be given', 'Rename'));
});

test.for([
  [{ stdout: 'out', stderr: 'err\n' }, /^out\nerr\n$/, false],
  [{}, /printed nothing/, false],
  [{ stdout: 'out\n', truncated: true }, /^out\n\[.*cut at the size limit/, false],
  [{ status: 2 }, /status 2\. It ran in a sandbox/, true],
  [{ status: 137, timedOut: true }, /time limit/, true],
  [{ status: 2, engine: 'host' }, /UNSANDBOXED.*\n.*status 2\.\]$/, true],
])('the result of %j', ([ran, text, isError]) => {
  const plain = { kind: 'ran', engine: 'podman', stdout: '', stderr: '', status: 0, timedOut: false, truncated: false };
  expect(toolResultOf({ ...plain, ...ran })).toEqual({ text: expect.stringMatching(text), isError });
});
