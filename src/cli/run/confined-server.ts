// Puts the guards' tables, the sandbox and the server's process together. None of them may import another.
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { findMovedPlaces } from '../../facts/client-places.ts';
import { realLocation } from '../../facts/locations.ts';
import { findSurroundings, foldersAmong } from '../../facts/surroundings.ts';
import { confinedPaths } from '../../guards/confined-paths.ts';
import { findProjectFiles, PROJECT_FILES } from '../../policy/lookup.ts';
import type { Policy } from '../../policy/policy.ts';
import { Changes } from '../../sandbox/confine/changes.ts';
import { Failures } from '../../sandbox/confine/failures.ts';
import { KEEPER, readProbe } from '../../sandbox/confine/keeper.ts';
import { explainFailure, prepareLaunch } from '../../sandbox/confine/launch.ts';
import type { Request } from '../../sandbox/confine/types.ts';
import { findProgram } from '../../sandbox/programs.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import { warn } from '../../shared/terminal.ts';
import { describeFailure, startChild, widerPath } from '../../transport/child.ts';
import type { ServerLink } from '../../transport/server-link.ts';
import type { Settings } from '../common/settings.ts';

export interface ConfinedServer {
  readonly link: ServerLink;
  readonly engine: string;
  /** From now on the person is told what the server is refused, and what its mounts miss. */
  watch(roots: () => readonly string[]): void;
  lookOnceMore(): Promise<void>;
}

type Server = Pick<Request, 'name' | 'source' | 'commandLine' | 'settings'>;

const START_WAIT_MS = 30_000;
const MAX_COMPLAINT_LENGTH = 4096;

/** Returns only once the probe has shown that the server is confined. `meanwhile` runs while the engine starts. */
export async function startConfined(
  server: Server,
  settings: Settings,
  policy: Policy,
  meanwhile: () => Promise<unknown>,
): Promise<ConfinedServer> {
  const refusal = (cause: string): UserError =>
    new UserError(`${server.name} cannot be confined, so it was not started: ${cause}`);
  const request = requestFor(server, settings, policy);
  const launch = await prepareLaunch(request, widerPath()).catch((error: unknown) => {
    throw refusal(messageOf(error));
  });
  const [failures, changes] = [new Failures(request, launch.view), new Changes(request, launch.view)];
  let complaint = '';
  const link = await startChild(launch.program, launch.words, {
    ...launch,
    keeper: KEEPER,
    onErrors(chunk) {
      if (complaint.length < MAX_COMPLAINT_LENGTH) complaint += chunk;
      failures.readErrors(chunk);
    },
  });
  const timer = setTimeout(() => link.stop('now'), START_WAIT_MS);
  const [probe] = await Promise.all([readProbe(link.output), meanwhile()]);
  clearTimeout(timer);
  if (probe !== 'confined') {
    if (probe === 'exposed') link.stop('now');
    await link.ended;
    throw refusal(explainFailure(launch, probe, complaint));
  }
  return {
    link,
    engine: launch.engine.name,
    watch(roots) {
      link.output.on('data', (chunk: Buffer) => failures.readReply(chunk));
      changes.watch(roots);
    },
    lookOnceMore: () => changes.look(),
  };
}

function requestFor(server: Server, { home, auditPath }: Settings, policy: Policy): Request {
  const [command, ...commandArguments] = server.commandLine;
  const workingDirectory = process.cwd();
  const surroundings = findSurroundings({
    workingDirectory,
    root: policy.root,
    allowlist: policy.allowlist,
    serverFolders: foldersAmong(commandArguments, workingDirectory),
    clientRoots: [],
  });
  const logFiles = ['', '-wal', '-shm'].map((end) => realLocation(auditPath + end));
  const known = confinedPaths(surroundings, {
    home: realLocation(home),
    policyFiles: [...policy.files.map(({ path }) => realLocation(path)), ...logFiles],
    program: dirname(realLocation(process.argv[1] ?? process.execPath)),
    movedPlaces: () => findMovedPlaces(process.env),
  });
  return {
    ...server,
    ...findServer(command),
    workingDirectory,
    roots: surroundings.roots,
    userHome: surroundings.home,
    ourHome: realLocation(home),
    logFiles,
    knows: { ...known, isReadOnly: (path, isFolder) => known.isReadOnly(path, isFolder) || isProjectPolicy(path) },
    tell: (line) => warn(`${server.name}: ${line}`),
  };
}

/** Also one that is not in force, since the next wrapper that starts there would read it. */
function isProjectPolicy(path: string): boolean {
  return (
    Object.hasOwn(PROJECT_FILES, path.slice(path.lastIndexOf('/') + 1)) &&
    findProjectFiles(dirname(path)).some((file) => file.path === path)
  );
}

/** As `startChild` would find it, and with the same words where it cannot. */
function findServer(command: string): Pick<Request, 'program' | 'environment'> {
  const isPath = command.includes('/');
  const own = isPath ? findProgram(basename(command), resolve(dirname(command))) : findProgram(command);
  if (own) return { program: own, environment: process.env };
  const program = isPath ? undefined : findProgram(command, widerPath());
  if (program) return { program, environment: { ...process.env, PATH: widerPath() } };
  const code = isPath && existsSync(command) ? 'EACCES' : 'ENOENT';
  throw new UserError(describeFailure(command, Object.assign(new Error(code), { code })));
}
