// The lock starts a server without its wrapper, but not without the sandbox that the wrapper would give it.
import { realpathSync } from 'node:fs';
import type { Start } from '../../../clients/start.ts';
import { flagValue, readWrapper } from '../../../clients/wrapper.ts';
import { isFolder } from '../../../facts/surroundings.ts';
import { confinementInForce } from '../../../policy/confinement.ts';
import { meansObserve } from '../../../shared/types.ts';
import { identifyServer } from '../../../transport/server-identity.ts';
import { policyFor } from '../../common/policy-setup.ts';
import { absolute, readSettings } from '../../common/settings.ts';
import { prepareConfined } from '../../run/confined-server.ts';

/** Undefined where the entry has no wrapper, or one that would not confine its server. */
export async function confinedStart(start: Start, usualHome: string): Promise<Start | undefined> {
  const { words, environment, folder } = start;
  const wrapper = readWrapper(words);
  const [command, ...rest] = wrapper?.server ?? [];
  if (!wrapper || command === undefined || !isFolder(folder)) return undefined;
  const workingDirectory = realpathSync(folder);
  const [home = usualHome, config, root] = [
    flagValue(wrapper, '--home') ?? flagValue(wrapper, '--root-dir') ?? environment.PORTCULLIS_HOME,
    flagValue(wrapper, '--config') ?? environment.MCP_POLICY_PATH,
    flagValue(wrapper, '--root'),
  ].map((path) => (path ? absolute(path, workingDirectory) : undefined));
  const flags = { home, ...(config && { config }), ...(root && { root }) };
  const settings = readSettings(flags);
  try {
    const policy = (await policyFor(flags, settings, { readOnly: true, workingDirectory })).initial;
    const commandLine = [command, ...rest] as const;
    const { source, name: guessed } = identifyServer(commandLine, workingDirectory);
    const name =
      flagValue(wrapper, '--name') || environment.MCP_SERVER_ID || settings.variables.MCP_SERVER_ID || guessed;
    const mode = flagValue(wrapper, '--mode') ?? policy.mode;
    const asked = wrapper.flags.some((flag) => flag.name === '--confine');
    const confinement = confinementInForce(policy, name, asked, meansObserve(mode), guessed);
    if (!confinement) return undefined;
    const server = { name, source, commandLine, settings: confinement, workingDirectory, environment };
    const { launch } = await prepareConfined(server, settings, policy);
    return { words: [launch.program, ...launch.words], environment: launch.environment, folder: launch.directory };
  } finally {
    settings.state.close();
  }
}
