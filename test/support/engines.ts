import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, vi } from 'vitest';
import { findProgram } from '../../src/sandbox/programs.ts';

export const IMAGE = 'localhost/portcullis-test:latest';
/** What Podman itself starts. */
const SYSTEM_PATH = '/usr/sbin:/usr/bin:/sbin:/bin';
const PROGRAMS = { podman: ['podman', 'runc', 'busybox'], bubblewrap: ['bwrap'] };

/** One for each file of tests, since importing the image takes longer than most of them. Each leaves no container. */
let storage = '';
afterAll(() => storage && rmSync(storage, { recursive: true, force: true, maxRetries: 5 }));

/**
 * Makes `world.env.PATH` one folder that holds `node` and the named real engines, so that no test reaches the machine's
 * Docker. Podman gets private storage with IMAGE in it. The test is skipped where an engine is missing.
 */
export function useEngines(context, world, ...names) {
  const found = (program) => findProgram(program, `${process.env.PATH}:${SYSTEM_PATH}`);
  context.skip(process.platform !== 'linux', 'the sandbox tests, which need Linux');
  context.skip(
    !names.every((name) => PROGRAMS[name].every(found)),
    'the sandbox tests. Install podman, runc, busybox-static and bubblewrap',
  );
  const bin = join(world.home, 'engines');
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync('/bin/sh', join(bin, 'sh'));
  world.env.PATH = bin;
  if (names.includes('bubblewrap')) symlinkSync(found('bwrap'), join(bin, 'bwrap'));
  const podman = names.includes('podman') ? setUpPodman(world, bin, found) : undefined;
  return { bin, containers: () => podman?.('ps', '--all', '--quiet').split('\n').filter(Boolean) ?? [] };
}

/** The command line of each process of this machine, in whatever namespace. */
export function commandLines() {
  return readdirSync('/proc').flatMap((id) => {
    try {
      return readFileSync(`/proc/${id}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
    } catch {
      return [];
    }
  });
}

function setUpPodman(world, bin, found) {
  const isFirst = !storage;
  // Podman refuses a --runroot of more than 50 characters.
  storage ||= mkdtempSync(join(tmpdir(), 'pods-'));
  const shim = join(bin, 'podman');
  const flags = [
    `--root '${storage}/root' --runroot '${storage}/run' --tmpdir '${storage}/tmp' --network-config-dir '${storage}/net'`,
    '--storage-driver vfs --cgroup-manager cgroupfs --events-backend none',
  ];
  writeFileSync(shim, `#!/bin/sh\nPATH=${SYSTEM_PATH} exec '${found('podman')}' ${flags.join(' ')} "$@"\n`, {
    mode: 0o755,
  });
  const podman = (...words) => execFileSync(shim, words, { env: world.env, encoding: 'utf8', stdio: 'pipe' });
  world.atEnd(async () => {
    podman('rm', '--all', '--force');
    // A Podman that is still tidying up would make the storage again.
    const isIdle = () => !commandLines().some((line) => line.includes(storage) || line.includes(shim));
    await vi.waitUntil(isIdle, { timeout: 15_000 });
  });
  if (isFirst) importImage(podman, found);
  return podman;
}

function importImage(podman, found) {
  const busybox = join(storage, 'tree/bin/busybox');
  mkdirSync(dirname(busybox), { recursive: true });
  copyFileSync(found('busybox'), busybox);
  for (const applet of execFileSync(busybox, ['--list'], { encoding: 'utf8' }).trim().split('\n')) {
    const link = join(dirname(busybox), applet);
    if (!existsSync(link)) symlinkSync('busybox', link);
  }
  execFileSync(busybox, ['tar', '-cf', join(storage, 'image.tar'), '-C', join(storage, 'tree'), '.']);
  podman('import', '--quiet', join(storage, 'image.tar'), IMAGE);
}
