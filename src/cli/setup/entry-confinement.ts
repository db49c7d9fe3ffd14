// Whether an entry's wrapper would confine its server, worked out without starting that wrapper.
import { realpathSync } from 'node:fs';
import type { Start } from '../../clients/start.ts';
import { asksToConfine, flagValue, homeOf, readWrapper } from '../../clients/wrapper.ts';
import { isFolder } from '../../facts/surroundings.ts';
import { confinementInForce } from '../../policy/confinement.ts';
import type { Policy } from '../../policy/policy.ts';
import { meansObserve } from '../../shared/types.ts';
import { identifyServer } from '../../transport/server-identity.ts';
import type { PolicyFlags } from '../common/options.ts';
import { policyFor } from '../common/policy-setup.ts';
import { absolute, type Place, readHome, readSettings, type Settings } from '../common/settings.ts';
import type { Server } from '../run/confined-server.ts';

export interface Setup {
  readonly settings: Settings;
  readonly policy: Policy;
}

export async function readSetup(flags: PolicyFlags, place: Place): Promise<Setup> {
  const settings = readSettings(flags, readHome(flags, place), place);
  const loading = policyFor(flags, settings, { readOnly: true, workingDirectory: place.folder });
  return { settings, policy: (await loading.finally(() => settings.state.close())).initial };
}

/** Undefined where there is no wrapper, or one that would not confine. `usualHome` counts where the entry says nothing. */
export async function confinementAt(
  { words, environment, folder }: Start,
  usualHome: string | undefined,
  read: (flags: PolicyFlags, place: Place) => Promise<Setup | undefined> = readSetup,
): Promise<(Setup & { readonly server: Server }) | undefined> {
  const wrapper = readWrapper(words);
  const [command, ...rest] = wrapper?.server ?? [];
  if (command === undefined || !isFolder(folder)) return undefined;
  const workingDirectory = realpathSync(folder);
  const [home = usualHome, config, root] = [
    homeOf(wrapper) ?? environment.PORTCULLIS_HOME,
    flagValue(wrapper, '--config'),
    flagValue(wrapper, '--root'),
  ].map((path) => (path ? absolute(path, workingDirectory) : undefined));
  const setup = await read({ home, config, root }, { environment, folder: workingDirectory });
  if (!setup) return undefined;

  const { settings, policy } = setup;
  const commandLine = [command, ...rest] as const;
  const { source, name: guessed } = identifyServer(commandLine, workingDirectory);
  const name = flagValue(wrapper, '--name') || settings.variables.MCP_SERVER_ID || guessed;
  const observes = meansObserve(flagValue(wrapper, '--mode') ?? policy.mode);
  const confinement = confinementInForce(policy, name, asksToConfine(wrapper), observes, guessed);
  if (!confinement) return undefined;
  return { ...setup, server: { name, source, commandLine, settings: confinement, workingDirectory, environment } };
}
