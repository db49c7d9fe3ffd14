import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { findProgram, query } from './programs.ts';
import type { Engine, Obstacle, SandboxSettings, Workspace } from './types.ts';
import { isWithin, MOUNT_POINT, NOBODY } from './workspace.ts';

const SEARCH_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
/** With no image, these stand in for one. The rest of /etc stays out, since it holds credentials. */
export const SYSTEM_PATHS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'],
  ...['/etc/alternatives', '/etc/ld.so.cache', '/etc/localtime', '/etc/passwd', '/etc/group'],
];
export const NETWORK_PATHS = [
  '/etc/hosts',
  '/etc/resolv.conf',
  '/etc/ssl/certs',
  '/etc/pki/tls/certs',
  '/etc/pki/ca-trust',
];
/** Below a system folder, and as likely as /etc to hold credentials. */
export const LOCAL_SETTINGS = '/usr/local/etc';
export const UNSHARED = ['--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'];

/** How the command comes to be unprivileged: flags of bubblewrap, and a program to start it through. */
const IDENTITIES = {
  user: {
    flags: ['--unshare-user', '--disable-userns', '--uid', `${NOBODY}`, '--gid', `${NOBODY}`],
    through: [],
  },
  // A user namespace would only rename root, who would still own the system's files and be free of the process limit.
  root: {
    flags: ['CAP_SETUID', 'CAP_SETGID', 'CAP_SETPCAP'].flatMap((capability) => ['--cap-add', capability]),
    through: [
      'setpriv',
      `--reuid=${NOBODY}`,
      `--regid=${NOBODY}`,
      '--clear-groups',
      '--inh-caps=-all',
      '--bounding-set=-all',
    ],
  },
};
const identity = process.getuid?.() === 0 ? IDENTITIES.root : IDENTITIES.user;

export const bubblewrap: Engine = {
  program: 'bwrap',
  async check(program, { network }, signal) {
    const lacking = (cause: string, advice: string): Obstacle => ({ lacks: 'engine', cause, advice });
    if (network === 'bridge') {
      return lacking('bubblewrap has no bridge network.', 'Install Docker or Podman, or change sandbox.network.');
    }
    const { output } = await query(program, ['--help'], signal);
    if (!output.includes('--disable-userns')) {
      return lacking('bubblewrap is older than 0.8, or does not work.', 'Upgrade it, or install Docker or Podman.');
    }
    const missing = ['prlimit', ...identity.through.slice(0, 1)].find((name) => !findProgram(name, SEARCH_PATH));
    return missing ? lacking(`bubblewrap needs ${missing} to confine a command.`, 'Install util-linux.') : 'bubblewrap';
  },
  launch(program, shellWords, workspace, settings) {
    const { memoryBytes, processes, network } = settings;
    return {
      engine: 'bubblewrap',
      program,
      words: [
        ...['--die-with-parent', ...UNSHARED, ...(network === 'host' ? [] : ['--unshare-net'])],
        ...['--hostname', 'sandbox', '--cap-drop', 'ALL', ...identity.flags],
        ...fileSystem(workspace, settings),
        '--',
        ...identity.through,
        // Not --as: Node.js, Go and Java reserve gigabytes of addresses that they never use.
        ...['prlimit', `--data=${memoryBytes}`, `--nproc=${processes}`, '--nofile=1024', '--core=0', '--'],
        ...['sh', ...shellWords],
      ],
      // Not --clearenv: bubblewrap stays on as process 1, and /proc shows what that was started with.
      environment: { PATH: SEARCH_PATH, HOME: '/tmp' },
    };
  },
};

function fileSystem({ project, start, hiddenFiles, hiddenFolders }: Workspace, settings: SandboxSettings): string[] {
  const system = [...SYSTEM_PATHS, ...(settings.network === 'host' ? NETWORK_PATHS : [])].filter(existsSync);
  const scratch = (path: string): string[] => ['--perms', '1777', '--size', `${settings.memoryBytes}`, '--tmpfs', path];
  return [
    ...['--dir', '/etc', ...system.flatMap((path) => ['--ro-bind', path, path])],
    ...privateAmong(system, project).flatMap(hideFolder),
    ...['--proc', '/proc', '--dev', '/dev', ...scratch('/dev/shm'), ...scratch('/tmp')],
    ...(project === undefined ? [] : ['--ro-bind', project, MOUNT_POINT]),
    ...hiddenFiles.flatMap(hideFile),
    ...hiddenFolders.flatMap(hideFolder),
    ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', start],
  ];
}

export function hideFile(path: string): string[] {
  return ['--ro-bind', '/dev/null', path];
}

function hideFolder(path: string): string[] {
  return ['--tmpfs', path, '--remount-ro', path];
}

/** A project in /usr/src or a home in /usr/home would show a second time, with nothing hidden. */
function privateAmong(system: readonly string[], project: string | undefined): string[] {
  const folders = [homedir(), LOCAL_SETTINGS, ...(project === undefined ? [] : [project])]
    .filter(existsSync)
    .map((path) => realpathSync(path));
  const outermost = folders.filter((path) => !folders.some((other) => path.startsWith(`${other}/`)));
  return system.flatMap((shown) => {
    const real = realpathSync(shown);
    return outermost.filter((path) => isWithin(path, real)).map((path) => shown + path.slice(real.length));
  });
}
