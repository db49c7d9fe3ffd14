// Puts the guards' tables, the sandbox and the server's process together. None of them may import another.
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { findMovedPlaces } from '../../facts/client-places.ts';
import { realLocation } from '../../facts/locations.ts';
import { findSurroundings, foldersAmong } from '../../facts/surroundings.ts';
import { confinedPaths } from '../../guards/confined-paths.ts';
import { PROJECT_FILES, readProjectFile } from '../../policy/lookup.ts';
import type { Policy } from '../../policy/policy.ts';
import { Changes } from '../../sandbox/confine/changes.ts';
import { Failures } from '../../sandbox/confine/failures.ts';
import { KEEPER, readProbe } from '../../sandbox/confine/keeper.ts';
import { explainFailure, type Launch, prepareLaunch } from '../../sandbox/confine/launch.ts';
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

export type Server = Pick<Request, 'name' | 'source' | 'commandLine' | 'settings' | 'workingDirectory' | 'environment'>;

const START_WAIT_MS = 30_000;
const MAX_COMPLAINT_LENGTH = 4096;

/** Returns only once the probe has shown that the server is confined. `meanwhile` runs while the engine starts. */
export async function startConfined(
  server: Server,
  settings: Settings,
  policy: Policy,
  meanwhile: () => Promise<unknown>,
): Promise<ConfinedServer> {
  const { request, launch } = await prepareConfined(server, settings, policy);
  const [failures, changes] = [new Failures(request, launch), new Changes(request, launch)];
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
    throw refusal(server, explainFailure(launch, probe, complaint));
  }
  return {
    link,
    engine: launch.engine.name,
    watch(roots) {
      link.output.on('data', (chunk: Buffer) => {
        failures.readReply(chunk);
        changes.lookSoon();
      });
      changes.watch(roots);
    },
    lookOnceMore: () => changes.look(),
  };
}

/** What it gives starts the server only if the probe passes. */
export async function prepareConfined(
  server: Server,
  settings: Settings,
  policy: Policy,
): Promise<{ request: Request; launch: Launch }> {
  const request = requestFor(server, settings, policy);
  const launch = await prepareLaunch(request, widerPath()).catch((error: unknown) => {
    throw refusal(server, messageOf(error));
  });
  return { request, launch };
}

function refusal({ name }: Server, cause: string): UserError {
  return new UserError(`${name} cannot be confined, so it was not started: ${cause}`);
}

function requestFor(server: Server, { home, auditPath }: Settings, policy: Policy): Request {
  const { commandLine, workingDirectory } = server;
  const surroundings = findSurroundings({
    workingDirectory,
    root: policy.root,
    allowlist: policy.allowlist,
    serverFolders: foldersAmong(commandLine.slice(1), workingDirectory),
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
    ...findServer(server),
    roots: surroundings.roots,
    projectsAbove: policy.files.flatMap(({ path, subfolder }) => (subfolder ? dirname(path) : [])),
    userHome: surroundings.home,
    ourHome: realLocation(home),
    logFiles,
    knows: { ...known, isReadOnly: (path, isFolder) => known.isReadOnly(path, isFolder) || isProjectPolicy(path) },
    tell: (line) => warn(`${server.name}: ${line}`),
  };
}

/** Also one that is not in force, since the next wrapper that starts there would read it. */
function isProjectPolicy(path: string): boolean {
  return Object.hasOwn(PROJECT_FILES, path.slice(path.lastIndexOf('/') + 1)) && readProjectFile(path) !== undefined;
}

/** As `startChild` would find it, and with the same words where it cannot. */
function findServer({
  commandLine: [command],
  workingDirectory,
  environment,
}: Server): Pick<Request, 'program' | 'environment'> {
  const isPath = command.includes('/');
  const path = resolve(workingDirectory, command);
  const own = isPath ? findProgram(basename(path), dirname(path)) : findProgram(command, environment.PATH ?? '');
  if (own) return { program: own, environment };
  const PATH = widerPath(environment);
  const program = isPath ? undefined : findProgram(command, PATH);
  if (program) return { program, environment: { ...environment, PATH } };
  const code = isPath && existsSync(path) ? 'EACCES' : 'ENOENT';
  throw new UserError(describeFailure(command, Object.assign(new Error(code), { code })));
}
