// Which servers would start confined, and whether their engine works.

import { existsSync } from 'node:fs';
import type { ConfigFile } from '../../clients/config-file.ts';
import { commandLineOf, type Entry, isRemote, wrapperOf } from '../../clients/entry.ts';
import type { ConfigReport } from '../../clients/inspect.ts';
import type { Machine } from '../../clients/locations.ts';
import { projectOf, type Start, startOf } from '../../clients/start.ts';
import { projectPaths } from '../../policy/lookup.ts';
import { tryEngine } from '../../sandbox/confine/launch.ts';
import { ignoreUserError, messageOf } from '../../shared/errors.ts';
import { made } from '../../shared/maps.ts';
import { widerPath } from '../../transport/child.ts';
import type { PolicyFlags } from '../common/options.ts';
import type { Check } from './doctor-checks.ts';
import { confinementAt, readSetup, type Setup } from './entry-confinement.ts';

/** `reports` are those of `files`, entry for entry. `usual` is the doctor's own. */
export async function withConfinement(
  reports: readonly ConfigReport[],
  files: readonly ConfigFile[],
  flags: PolicyFlags,
  usual: Setup | undefined,
  machine: Machine,
): Promise<{ mcpConfigs: ConfigReport[]; checks: Check[] }> {
  const checks: Check[] = [];
  const setups = new Map([[keyOf(flags, machine.workingDirectory), Promise.resolve(usual)]]);
  // A server whose policy does not load is not called confined.
  const read = (own: PolicyFlags, folder: string): Promise<Setup | undefined> =>
    made(setups, keyOf(own, folder), () => readSetup(own, folder).catch(ignoreUserError));
  const engineOf = async (entry: Entry, file: ConfigFile): Promise<string | undefined> => {
    if (!wrapperOf(entry) || entry.disabled || isRemote(entry)) return undefined;
    const confined = await confinementAt(ownStart(entry, file, machine), flags, read);
    try {
      return confined && (await tryEngine(confined.server.settings, widerPath()));
    } catch (error) {
      const reason = `${entry.name} is to be confined, and will not start`;
      checks.push({ id: 'confine', status: 'problem', reason, guide: messageOf(error) });
      return undefined;
    }
  };
  const mcpConfigs = await Promise.all(
    reports.map(async (report, index) => {
      const file = files[index] as ConfigFile;
      const engines = await Promise.all(file.entries.map((entry) => engineOf(entry.merged ?? entry, file)));
      return { ...report, servers: report.servers.map((server, place) => ({ ...server, confined: engines[place] })) };
    }),
  );
  return { mcpConfigs, checks };
}

/** The variables that come from this shell are left out, so that the doctor's flags beat them as they do elsewhere. */
function ownStart(entry: Entry, file: ConfigFile, machine: Machine): Start {
  const start = startOf(entry, file, machine);
  if (typeof start === 'string') {
    // Only the client can start it, so it is taken as it is written.
    const words = commandLineOf(entry);
    const variables = Object.entries(entry.environment).map(([name, value]) => [name, String(value)]);
    return { words, environment: Object.fromEntries(variables), folder: projectOf(entry, file, machine) };
  }
  const own = Object.entries(start.environment).filter(
    ([name, value]) => name in entry.environment || value !== machine.environment[name],
  );
  return { ...start, environment: Object.fromEntries(own) };
}

/** Reading a policy prints its warnings, so folders that have the same files share one reading. */
function keyOf({ home, config, root }: PolicyFlags, folder: string): string {
  return JSON.stringify([home, config, root, projectPaths(folder).filter(existsSync)]);
}
