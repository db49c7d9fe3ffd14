// From a request to the process that starts a confined server.
import { existsSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { isWithin } from '../../facts/locations.ts';
import { UserError } from '../../shared/errors.ts';
import type { Confinement } from '../../shared/types.ts';
import { UNSHARED } from '../bubblewrap.ts';
import { findProgram, query, quoteComplaint } from '../programs.ts';
import { bubblewrap } from './bubblewrap.ts';
import { insideOf } from './keeper.ts';
import { accessTo, withoutLinks } from './paths.ts';
import { preparePrivateHome, withoutMovedFolders } from './private-home.ts';
import { srt } from './srt.ts';
import type { ConfiningEngine, Request, Start, View } from './types.ts';
import { planView } from './view.ts';

const PROBED_SECRETS = 8;
const TRIAL_MS = 20_000;
/** With no network, a launcher would try the registry for a minute before it used what it has. */
const OFFLINE = { npm_config_offline: 'true', UV_OFFLINE: '1' };
const NO_NAMESPACES =
  'bubblewrap needs user namespaces. On Ubuntu 24.04 and later, AppArmor allows them only by a rule: put ' +
  '"abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }" in /etc/apparmor.d/bwrap, and run ' +
  '"sudo systemctl reload apparmor". Elsewhere, look at the sysctls user.max_user_namespaces and ' +
  'kernel.unprivileged_userns_clone. A container has to allow namespaces.';

export interface Launch extends Start {
  readonly engine: ConfiningEngine;
  readonly view: View;
  readonly privateHome: string;
}

/** The engine for these settings, and its program. */
function findConfiningEngine(
  { engine: wanted, network }: Pick<Confinement, 'engine' | 'network'>,
  searchPath: string,
): { engine: ConfiningEngine; program: string } {
  if (process.platform === 'win32') throw new UserError('Windows has no engine for it. Run the server in WSL 2.');
  const needsSrt = Array.isArray(network) ? 'a list of hosts' : process.platform !== 'linux' && 'this system';
  if (wanted === 'bubblewrap' && needsSrt) throw new UserError(`${needsSrt} needs srt. Set confine.engine to auto.`);
  const engine = wanted === 'srt' || needsSrt ? srt : bubblewrap;
  const program = findProgram(engine.program, searchPath);
  if (program) return { engine, program };
  throw new UserError(
    `${engine.program} is not on PATH${needsSrt ? `, and ${needsSrt} needs it` : ''}. ${engine.install}`,
  );
}

/** The name of the engine, if it is there and may make namespaces. It writes nothing, and starts no server. */
export async function tryEngine(
  settings: Pick<Confinement, 'engine' | 'network'>,
  searchPath: string,
): Promise<string> {
  const found = findConfiningEngine(settings, searchPath);
  if (process.platform !== 'linux') return found.engine.name;
  // On Linux srt stands on bubblewrap.
  const { program } = findConfiningEngine({ engine: 'bubblewrap', network: 'none' }, searchPath);
  const words = [...UNSHARED, '--unshare-net', '--ro-bind', '/', '/', '--proc', '/proc', '--', '/bin/sh', '-c', ':'];
  const { failure } = await query(program, words, AbortSignal.timeout(TRIAL_MS));
  if (failure !== undefined) throw new UserError(explainFailure({ engine: bubblewrap, program }, 'failed', failure));
  return found.engine.name;
}

/** `searchPath` is for the engine. */
export async function prepareLaunch(request: Request, searchPath: string): Promise<Launch> {
  const { settings, roots, knows, ourHome } = request;
  const writable = [...roots, ...settings.write].filter(
    (folder) => !knows.holdsHome(folder) && !knows.isSystem(folder),
  );
  const enginePath = outside(writable, searchPath);
  const { engine, program } = findConfiningEngine(settings, enginePath);
  const view = await planView(request, engine === srt ? program : undefined);
  const privateHome = preparePrivateHome(request, view, engine.mountsHome);
  const canary = join(ourHome, 'confined', 'probe');
  if (!existsSync(canary)) writeFileSync(canary, 'A confined server that can read this is not started.\n');
  const secrets = [...view.places].flatMap(([path, access]) =>
    access === 'hidden' && statSync(path).isFile() ? path : [],
  );
  const environment = { ...(settings.network === 'none' ? OFFLINE : {}), ...withoutMovedFolders(request.environment) };
  // Only mounts can make a link anew in a folder that is not shown.
  const spell = (word: string): string => (engine.mountsHome ? word : withoutLinks(word, view.links));
  const isThere = engine.mountsHome || accessTo(request.workingDirectory, view.places) !== undefined;
  const inside = insideOf(
    request.commandLine.map(spell),
    isThere ? request.workingDirectory : privateHome,
    environment,
    [canary, ...secrets.slice(0, PROBED_SECRETS)],
  );
  // srt finds Node.js and its helpers by PATH, and runs them outside the sandbox.
  const PATH = (request.environment.PATH ?? '').split(delimiter).map(spell).join(delimiter);
  const start = await engine.start(program, request, view, privateHome, (variables) => inside({ ...variables, PATH }));
  return { ...start, environment: { ...start.environment, PATH: enginePath }, engine, view, privateHome };
}

/** Why the keeper never said that the server is confined, and what to do. */
export function explainFailure(
  { engine, program }: Pick<Launch, 'engine' | 'program'>,
  probe: 'exposed' | 'failed',
  complaint: string,
): string {
  if (probe === 'exposed') return `a file that ${program} should hide could be read. ${engine.install}`;
  const lacksNamespaces = /namespace|uid.map|RTM_NEW|not permitted|permission denied/i.test(complaint);
  const advice = lacksNamespaces ? NO_NAMESPACES : `Correct that, or install it again. ${engine.install}`;
  return `${engine.name} did not start it: ${quoteComplaint(complaint) || 'it gave no reason'}. ${advice}`;
}

/** An engine in a folder that servers may change is passed over. */
function outside(folders: readonly string[], searchPath: string): string {
  const isSafe = (entry: string): boolean => {
    const real = entry.startsWith('/') && existsSync(entry) && realpathSync.native(entry);
    return real !== false && !folders.some((folder) => isWithin(real, folder) || isWithin(entry, folder));
  };
  return searchPath.split(delimiter).filter(isSafe).join(delimiter);
}
