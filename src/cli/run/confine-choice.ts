import { confinementInForce, confinementOf } from '../../policy/confinement.ts';
import type { PolicyText } from '../../policy/lookup.ts';
import { cachingParser } from '../../policy/parse-cache.ts';
import { compilePolicy, type Policy } from '../../policy/policy.ts';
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
  replaced: PolicyText | undefined,
  meanwhile: () => Promise<unknown>,
): Promise<ConfinedServer | undefined> {
  const { source, name: guessed } = identifyServer(commandLine, process.cwd());
  const name = givenName(flags, settings) || guessed;
  const asked = flags.confine ?? false;
  const confinement = confinementInForce(policy, name, asked, policy.mode === 'observe', guessed);
  if (replaced && !confinementOf(policy.files, name, false) && (await namesServer(replaced, name, settings))) {
    const outcome = confinement ? 'its setting there does not count' : 'it is NOT confined';
    warn(
      `${name}: ${policy.files[0]?.path} replaces ${replaced.path}, so ${outcome}. Copy the "confine" section over.`,
    );
  }
  if (!confinement && !confinementOf(policy.files, name, asked)) return undefined;
  if (isWebAddress(commandLine[0])) warn(`${name}: it is remote, so there is no process here to confine.`);
  else if (!confinement) warn(`${name}: it is NOT confined, because observe mode blocks nothing.`);
  else {
    const { startConfined } = await import('./confined-server.ts');
    const here = { workingDirectory: process.cwd(), environment: process.env };
    return startConfined({ name, source, commandLine, settings: confinement, ...here }, settings, policy, meanwhile);
  }
  return undefined;
}

/** A fault in a file that is not in force stops nothing. */
function namesServer(text: PolicyText, name: string, { state }: Settings): Promise<boolean> {
  return compilePolicy([text], {}, cachingParser(state)).then(
    ({ files }) => confinementOf(files, name, false) !== undefined,
    () => false,
  );
}
