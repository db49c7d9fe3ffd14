// Which servers would start confined, and whether their engine works.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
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
import { type Place, VARIABLE_NAMES } from '../common/settings.ts';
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
  const setups = new Map([
    [keyOf(flags, { environment: machine.environment, folder: machine.workingDirectory }), Promise.resolve(usual)],
  ]);
  // A server whose policy does not load is not called confined.
  const read = (own: PolicyFlags, place: Place): Promise<Setup | undefined> =>
    made(setups, keyOf(own, place), () => readSetup(own, place).catch(ignoreUserError));
  const engineOf = async (entry: Entry, file: ConfigFile): Promise<string | undefined> => {
    if (!wrapperOf(entry) || entry.disabled || isRemote(entry)) return undefined;
    const ways = await Promise.all(
      startsOf(entry, file, machine).map((start) => confinementAt(start, undefined, read)),
    );
    const confined = ways.find(Boolean);
    try {
      const engine = confined && (await tryEngine(confined.server.settings, widerPath()));
      return ways.every(Boolean) ? engine : undefined;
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

/** With this shell's variables and without them, since its client may be started from here or from a desktop. */
function startsOf(entry: Entry, file: ConfigFile, machine: Machine): Start[] {
  const start = startOf(entry, file, machine);
  if (typeof start === 'string') {
    // Only the client can start it, so it is taken as it is written.
    const words = commandLineOf(entry);
    const variables = Object.entries(entry.environment).map(([name, value]) => [name, String(value)]);
    return [{ words, environment: Object.fromEntries(variables), folder: projectOf(entry, file, machine) }];
  }
  const own = Object.entries(start.environment).filter(
    ([name, value]) => name in entry.environment || value !== machine.environment[name],
  );
  return [start, { ...start, environment: Object.fromEntries(own) }];
}

/** Reading a policy prints its warnings, so folders that have the same files share one reading. */
function keyOf({ home, config, root, mode, profile }: PolicyFlags, { environment, folder }: Place): string {
  const variables = VARIABLE_NAMES.filter((name) => /^(PORTCULLIS|MCP)_/.test(name)).map((name) => environment[name]);
  const files = [...projectPaths(folder), join(folder, '.env')].filter(existsSync);
  return JSON.stringify([home, config, root, mode, profile, variables, files, environment.MCP_POLICY_PATH && folder]);
}
