import { homePolicyPath, type PolicyText } from '../../policy/lookup.ts';
import { cachingParser } from '../../policy/parse-cache.ts';
import type { Policy } from '../../policy/policy.ts';
import { readTextFile } from '../../shared/text-file.ts';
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
  const replaced = replacedConfinement(policy.initial, settings.home);
  const mayBeConfined = flags.confine || replaced || files.some(({ document }) => document.confine?.servers);
  const confined = mayBeConfined
    ? await (await import('./confine-choice.ts')).startIfConfined(
        commandLine,
        flags,
        settings,
        policy.initial,
        replaced,
        loadRest,
      )
    : undefined;
  const child = confined?.link ?? (isWebAddress(command) ? undefined : await startChild(command, commandArguments));
  return (await loadRest()).runProxy(commandLine, flags, settings, policy, child, confined);
}

/** The home's policy, where another has taken its place and it may have confined a server. */
function replacedConfinement({ files }: Policy, home: string): PolicyText | undefined {
  const path = homePolicyPath(home);
  if (files.some((file) => file.path === path)) return undefined;
  try {
    const text = readTextFile(path);
    return text?.includes('confine') ? { path, text, trusted: true } : undefined;
  } catch {
    // It is not in force, so it need not be readable.
    return undefined;
  }
}
