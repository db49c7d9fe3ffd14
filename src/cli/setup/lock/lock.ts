import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readWhole } from '../../../clients/config-file.ts';
import { findLocations, thisMachine } from '../../../clients/locations.ts';
import { replaceFile } from '../../../clients/replace-file.ts';
import { projectFolders } from '../../../facts/worktrees.ts';
import { type LockedServer, lockText, MAX_LOCK_MIB, readLock } from '../../../pins/lock/file.ts';
import { UserError } from '../../../shared/errors.ts';
import { warn } from '../../../shared/terminal.ts';
import { LOCK_NAME } from '../../../shared/types.ts';
import type { HomeFlags } from '../../common/options.ts';
import { printLines } from '../../common/output.ts';
import { readHome } from '../../common/settings.ts';
import { asLocked, printChanges, printPoison, summaryOf } from './changes.ts';
import { gather } from './gather.ts';

interface LockFlags extends HomeFlags {
  readonly check?: boolean;
  readonly yes?: boolean;
}

export async function lock(flags: LockFlags): Promise<void> {
  const project = projectFolder();
  const path = join(project, LOCK_NAME);
  const locked = lockAt(path, flags.check ?? false);
  const { servers, failures } = await gather(project, readHome(flags).home, flags.yes ?? false);
  for (const { message } of failures) warn(message);
  if (!flags.check && failures.length > 0)
    throw new UserError('the lock was not written, since a server would be missing. Repair its entry, or disable it.');
  if (!locked && servers.length === 0) throw new UserError(`no client's file in ${project} names a server.`);

  const live = servers.map((server) => asLocked(server, locked ?? []));
  // A server that could not be asked is not gone.
  const isKnown = ({ name }: LockedServer): boolean =>
    servers.some((server) => server.name === name) || !failures.some((failure) => (failure.name ?? name) === name);
  const changes = locked ? printChanges(locked.filter(isKnown), live) : 0;
  const poisoned = printPoison(servers);
  if (poisoned > 0) console.log('No lock clears that: wrappers go on refusing it, and "lock --check" fails.');
  if (!flags.check)
    return locked && changes === 0 ? printLines(`${path} is up to date: ${summaryOf(live)}.`) : write(path, live);

  if (changes > 0) console.log(`If you want these changes, run "portcullis lock" and commit ${LOCK_NAME}.`);
  if (failures.length > 0) console.log('Not every server could be checked.');
  if (changes + poisoned + failures.length > 0) process.exitCode = 2;
  else console.log(`${LOCK_NAME} matches: ${summaryOf(live)}.`);
}

/** The nearest folder that has a lock or a client's file. */
function projectFolder(): string {
  const withFiles = findLocations(thisMachine()).flatMap(({ scope, folder }) => (scope === 'project' ? folder : []));
  const isProject = (folder: string): boolean => withFiles.includes(folder) || existsSync(join(folder, LOCK_NAME));
  return projectFolders(process.cwd()).find(isProject) ?? process.cwd();
}

/** Undefined where there is none to compare with. Writing it anew is the way out of a merge conflict. */
function lockAt(path: string, isNeeded: boolean): LockedServer[] | undefined {
  const status = lstatSync(path, { throwIfNoEntry: false });
  if (!status && isNeeded) throw new UserError(`there is no ${path}. Run "portcullis lock", and commit it.`);
  try {
    return status && readLock(path);
  } catch (error) {
    if (!(error instanceof UserError) || !status?.isFile()) throw error;
    if (isNeeded) throw new UserError(`${error.message} Restore it, or write it anew with "portcullis lock".`);
    warn(`${error.message} It is written anew, so read it whole before you commit it.`);
    return undefined;
  }
}

function write(path: string, servers: readonly LockedServer[]): void {
  const text = lockText(servers);
  if (Buffer.byteLength(text) > MAX_LOCK_MIB * 2 ** 20)
    throw new UserError(`the lock was not written: it would be larger than the limit of ${MAX_LOCK_MIB} MiB.`);
  const old = readWhole(path);
  replaceFile(path, old, text, old === undefined ? 0o644 : undefined);
  printLines(`Wrote ${path}: ${summaryOf(servers)}. Read it, and commit it.`);
  console.log(`For it to override this machine's own pins, run "portcullis trust".`);
}
