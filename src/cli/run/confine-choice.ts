import { confinementInForce, confinementOf } from '../../policy/confinement.ts';
import type { Policy } from '../../policy/policy.ts';
import { warn } from '../../shared/terminal.ts';
import { isWebAddress } from '../../shared/web-address.ts';
import { identifyServer } from '../../transport/server-identity.ts';
import type { WrapFlags } from '../common/options.ts';

import { givenName, type Settings } from '../common/settings.ts';
import type { ConfinedServer } from './confined-server.ts';

/** Undefined where the server is to start as any other. If confinement was wanted, the person is told why not. */
export async function startIfConfined(
  commandLine: readonly [string, ...string[]],
  flags: WrapFlags,
  settings: Settings,
  policy: Policy,
  meanwhile: () => Promise<unknown>,
): Promise<ConfinedServer | undefined> {
  const { source, name: guessed } = identifyServer(commandLine, process.cwd());
  const name = givenName(flags, settings) || guessed;
  const asked = flags.confine ?? false;
  const confinement = confinementInForce(policy, name, asked, policy.mode === 'observe');
  if (!confinement && !confinementOf(policy.files, name, asked)) return undefined;
  if (isWebAddress(commandLine[0])) warn(`${name}: it is remote, so there is no process here to confine.`);
  else if (!confinement) warn(`${name}: it is NOT confined, because observe mode blocks nothing.`);
  else {
    const { startConfined } = await import('./confined-server.ts');
    return startConfined({ name, source, commandLine, settings: confinement }, settings, policy, meanwhile);
  }
  return undefined;
}
