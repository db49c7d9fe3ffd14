import { randomUUID } from 'node:crypto';
import { query } from './programs.ts';
import type { Engine, EngineName, Obstacle, SandboxSettings, Workspace } from './types.ts';
import { MOUNT_POINT, NOBODY } from './workspace.ts';

/** Where two engines with one command line differ. */
interface Dialect {
  readonly name: 'docker' | 'podman';
  readonly startAdvice: string;
  /** Where its client runs, if not where we do. */
  readonly directory?: string | undefined;
  readonly projectOptions: readonly string[];
  readonly emptyFolderOptions: readonly string[];
  flags(settings: SandboxSettings): string[];
}

const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'FTP_PROXY', 'ALL_PROXY', 'NO_PROXY'];
const TIMEOUT_MARGIN_SECONDS = 10;
/** Only Podman's client has it. */
const PODMAN_FLAG = '--read-only-tmpfs';

export const docker = containerEngine({
  name: 'docker',
  startAdvice: 'Start Docker, and check that `docker version` works for this user.',
  projectOptions: [],
  emptyFolderOptions: [],
  // The client copies these from its configuration, passwords included, unless they are given.
  flags: () => PROXY_VARIABLES.flatMap((name) => [`--env=${name}=`, `--env=${name.toLowerCase()}=`]),
});

export const podman = containerEngine({
  name: 'podman',
  startAdvice: 'Check that `podman version` works. On macOS and Windows, run `podman machine start`.',
  // Its monitor reports a lack of memory by a file `oom` in the working directory, which is often the project.
  directory: process.platform === 'linux' ? '/proc' : undefined,
  // A mount below the project would stay writable.
  projectOptions: ['bind-nonrecursive'],
  // Podman would fill the cover with a copy of what it covers.
  emptyFolderOptions: ['notmpcopyup'],
  flags: (settings) => [
    '--http-proxy=false',
    '--read-only-tmpfs=false',
    '--image-volume=ignore',
    `--timeout=${Math.ceil(settings.timeoutMs / 1000) + TIMEOUT_MARGIN_SECONDS}`,
    ...podmanUserFlags(settings),
  ],
});

function containerEngine(dialect: Dialect): Engine {
  const { name } = dialect;
  return {
    program: name,
    check: (program, { image }, signal) => checkEngine(dialect, program, image, signal),
    launch(program, shellWords, workspace, settings) {
      const container = `portcullis-${randomUUID()}`;
      const flags = [...confinement(settings), ...dialect.flags(settings), ...mounts(workspace, dialect)];
      return {
        engine: name,
        program,
        words: ['run', '--rm', `--name=${container}`, ...flags, '--entrypoint=sh', '--', settings.image, ...shellWords],
        // The client needs it to find its daemon and storage, and passes none of it on.
        environment: process.env,
        directory: dialect.directory,
        removal: ['rm', '--force', '--volumes', container],
      };
    },
  };
}

async function checkEngine(
  { name, startAdvice }: Dialect,
  program: string,
  image: string,
  signal: AbortSignal,
): Promise<EngineName | Obstacle> {
  const ask = (...words: string[]): ReturnType<typeof query> => query(program, words, signal);
  const [version, help] = await Promise.all([ask('version'), ask('run', '--help')]);
  if (version.failure !== undefined) {
    return { lacks: 'engine', cause: `${name} does not work: ${version.failure}.`, advice: startAdvice };
  }
  // Not `--version`: Podman gives whatever name it was started under.
  const engine = help.output.includes(PODMAN_FLAG) ? 'podman' : name;
  if (engine === 'docker' && version.output.includes('Podman Engine')) {
    return {
      lacks: 'engine',
      cause: "docker talks to Podman, and Docker's client cannot make Podman hide a secret folder.",
      advice: 'Put `podman` on PATH, and set sandbox.engine to `podman` or `auto`.',
    };
  }
  const inspected = await ask('image', 'inspect', '--format={{.Id}}', '--', image);
  // In Resource Saver mode, Docker Desktop lists an image that it cannot inspect.
  if (inspected.failure === undefined || (await ask('images', '--quiet', '--', image)).output.trim()) return engine;
  return {
    lacks: 'image',
    cause: `${name} does not have the image ${image}.`,
    advice: `Run \`${name} pull ${image}\`.`,
  };
}

function confinement({ network, memoryBytes, processes }: SandboxSettings): string[] {
  return [
    '--pull=never',
    `--network=${network}`,
    '--read-only',
    `--tmpfs=/tmp:rw,exec,nosuid,nodev,mode=1777,size=${memoryBytes}`,
    // Our own user, unless that is root, so that private files of the project can be read.
    `--user=${process.getuid?.() || NOBODY}:${process.getgid?.() || NOBODY}`,
    '--cap-drop=ALL',
    '--security-opt=no-new-privileges',
    // Under SELinux the project could be read only after relabelling the user's files.
    '--security-opt=label=disable',
    `--memory=${memoryBytes}`,
    `--memory-swap=${memoryBytes}`,
    `--pids-limit=${processes}`,
    '--ulimit=nofile=1024:1024',
    '--ulimit=core=0:0',
    '--env=HOME=/tmp',
    '--log-driver=none',
    '--no-healthcheck',
    '--stop-timeout=0',
  ];
}

function podmanUserFlags({ processes }: SandboxSettings): string[] {
  if (process.platform !== 'linux') return [];
  if (process.getuid?.() !== 0) return ['--userns=keep-id'];
  // As root Podman asks for more than a confined host may grant. All sandboxes share this count; each has --pids-limit.
  const shared = Math.max(1024, processes);
  return [`--ulimit=nproc=${shared}:${shared}`];
}

function mounts({ project, start, hiddenFiles, hiddenFolders }: Workspace, dialect: Dialect): string[] {
  const shown = project === undefined ? [] : [project];
  return [
    ...shown.map((path) => mount(MOUNT_POINT, 'type=bind', `source=${path}`, ...dialect.projectOptions)),
    ...hiddenFiles.map((path) => mount(path, 'type=bind', 'source=/dev/null')),
    ...hiddenFolders.map((path) => mount(path, 'type=tmpfs', ...dialect.emptyFolderOptions)),
    `--workdir=${start}`,
  ];
}

/** The value is a line of CSV. Unquoted, a comma in a file's name would start another option. */
function mount(target: string, ...options: string[]): string {
  const fields = [...options, `target=${target}`, 'ro'];
  return `--mount=${fields.map((field) => (/[",\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join(',')}`;
}
