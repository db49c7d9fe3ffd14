import { cachingParser } from '../../policy/parse-cache.ts';
import { isWebAddress } from '../../shared/web-address.ts';
import { startChild } from '../../transport/child.ts';
import type { WrapFlags } from '../common/options.ts';
import { policyFor } from '../common/policy-setup.ts';
import { readSettings } from '../common/settings.ts';

/** Does only what can keep the server from starting. The rest of our code loads while the server loads its own. */
export async function wrap(commandLine: readonly [string, ...string[]], flags: WrapFlags): Promise<never> {
  const [command, ...commandArguments] = commandLine;
  const settings = readSettings(flags);
  const policy = await policyFor(flags, settings, { parse: cachingParser(settings.state) });
  const loadRest = () => import('./run-proxy.ts');
  const files = [...policy.initial.files, ...(policy.initial.floor?.files ?? [])];
  const mayBeConfined = flags.confine || files.some(({ document }) => document.confine?.servers);
  const confined = mayBeConfined
    ? await (await import('./confine-choice.ts')).startIfConfined(
        commandLine,
        flags,
        settings,
        policy.initial,
        loadRest,
      )
    : undefined;
  const child = confined?.link ?? (isWebAddress(command) ? undefined : await startChild(command, commandArguments));
  return (await loadRest()).runProxy(commandLine, flags, settings, policy, child, confined);
}
