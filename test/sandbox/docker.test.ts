// What answers to the name `docker`: real Podman in private storage, or a script that starts nothing.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findEngine } from '../../src/sandbox/engines.ts';
import { SETTINGS, setting } from './setting.ts';

function mockDocker(bin, cases) {
  const script = `#!/bin/sh\nPATH=/usr/bin:/bin\ncase "$*" in\n${cases.join(';;\n')};;\nesac\n`;
  writeFileSync(join(bin, 'docker'), script, { mode: 0o755 });
}

function standardError(world) {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  world.atEnd(() => write.mockRestore());
  return () => write.mock.calls.join('');
}

test.for(['a script', 'a link'])('secret folders stay hidden where docker is %s to Podman', async (way, context) => {
  const { world, bin, run } = setting(context, 'podman');
  world.write('.ssh/key', 'classified\n');
  world.write('plain.txt', 'plain\n');
  const script = readFileSync(join(bin, 'podman'), 'utf8');
  // Started under another name, Podman gives that name as its own in `--version`.
  const linked = script.replace('/bin/sh', '/bin/bash').replace(' exec ', ' exec -a docker ');
  writeFileSync(join(bin, 'docker'), way === 'a link' ? linked : script, { mode: 0o755 });
  renameSync(join(bin, 'podman'), join(bin, 'aside'));
  try {
    for (const engine of ['auto', 'docker']) {
      expect(await run('cat .ssh/key plain.txt', { engine })).toMatchObject({ stdout: 'plain\n', engine: 'podman' });
    }
    expect((await run('true', { image: 'localhost/absent:1' })).advice).toContain('docker pull');
  } finally {
    renameSync(join(bin, 'aside'), join(bin, 'podman'));
  }
});

test("Docker's client is not used in front of Podman's service", async (context) => {
  const { bin } = setting(context, 'podman');
  mockDocker(bin, ['version) printf "Client:\\n Version: 28.2.2\\n\\nServer: linux/arm64\\n Podman Engine:\\n"']);
  expect(await findEngine(SETTINGS)).toMatchObject({ engine: 'podman', program: join(bin, 'podman') });
  expect(await findEngine({ ...SETTINGS, engine: 'docker' })).toMatchObject({
    cause: expect.stringContaining('Podman'),
    advice: expect.stringContaining('sandbox.engine'),
  });
});

test('an image that a resting Docker lists but cannot inspect is there', async (context) => {
  const { bin } = setting(context);
  mockDocker(bin, ['"image inspect"*) echo No such image >&2; exit 1', `images*${SETTINGS.image}) echo 0a1b2c`]);
  expect(await findEngine(SETTINGS)).toMatchObject({ kind: 'found', engine: 'docker' });
  expect((await findEngine({ ...SETTINGS, image: 'other:1' })).advice).toContain('docker pull other:1');
});

test.for([
  [20, { kind: 'ran', engine: 'docker', stdout: 'awake' }],
  [46, { kind: 'unavailable', cause: expect.stringContaining('docker did not answer in 45 seconds') }],
])(
  'a Docker that takes %i seconds gives way to neither bubblewrap nor the host',
  async ([seconds, outcome], context) => {
    const { world, bin, run } = setting(context, 'bubblewrap');
    const [asked, awake] = [join(world.home, 'asked'), join(world.home, 'awake')];
    mockDocker(bin, [
      `version) touch '${asked}'; until [ -e '${awake}' ] || [ ! -e '${asked}' ]; do sleep 0.05; done`,
      '"run --rm"*) printf portcullis-startedawake',
    ]);
    const said = standardError(world);
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    world.atEnd(() => vi.useRealTimers());
    const running = run('true', { allowsFallback: true });
    await vi.waitUntil(() => existsSync(asked), { timeout: 10_000 });
    vi.advanceTimersByTime(seconds * 1000);
    expect(said()).toContain('waiting for docker');
    writeFileSync(awake, '');
    expect(await running).toMatchObject(outcome);
  },
);
