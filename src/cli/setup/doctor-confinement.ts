// Which servers would start confined, and whether their engine works.
import type { ConfigFile } from '../../clients/config-file.ts';
import { type Entry, wrapperOf } from '../../clients/entry.ts';
import type { ConfigReport } from '../../clients/inspect.ts';
import { identityOf, pinnedName } from '../../clients/names.ts';
import { flagValue } from '../../clients/wrapper.ts';
import { confinementInForce } from '../../policy/confinement.ts';
import type { Policy } from '../../policy/policy.ts';
import { tryEngine } from '../../sandbox/confine/launch.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import { type Confinement, meansObserve } from '../../shared/types.ts';
import { isWebAddress } from '../../shared/web-address.ts';
import { widerPath } from '../../transport/child.ts';
import { identifyServer } from '../../transport/server-identity.ts';
import type { PolicyFlags } from '../common/options.ts';
import { policyFor } from '../common/policy-setup.ts';
import { readSettings } from '../common/settings.ts';
import type { Check } from './doctor-checks.ts';

/** `reports` are those of `files`, entry for entry. `policy` is the doctor's own. */
export async function withConfinement(
  reports: readonly ConfigReport[],
  files: readonly ConfigFile[],
  flags: PolicyFlags,
  policy: Policy | undefined,
): Promise<{ mcpConfigs: ConfigReport[]; checks: Check[] }> {
  const checks: Check[] = [];
  const engineOf = async (entry: Entry): Promise<string | undefined> => {
    const settings = await settingsOf(entry, flags, policy);
    try {
      return settings && (await tryEngine(settings, widerPath()));
    } catch (error) {
      const reason = `${entry.name} is to be confined, and will not start`;
      checks.push({ id: 'confine', status: 'problem', reason, guide: messageOf(error) });
      return undefined;
    }
  };
  const mcpConfigs = await Promise.all(
    reports.map(async (report, index) => {
      const engines = await Promise.all((files[index]?.entries ?? []).map((entry) => engineOf(entry.merged ?? entry)));
      return { ...report, servers: report.servers.map((server, place) => ({ ...server, confined: engines[place] })) };
    }),
  );
  return { mcpConfigs, checks };
}

async function settingsOf(
  entry: Entry,
  flags: PolicyFlags,
  usual: Policy | undefined,
): Promise<Confinement | undefined> {
  const wrapper = wrapperOf(entry);
  if (!wrapper || entry.disabled || isWebAddress(wrapper.server[0] ?? '')) return undefined;
  const variable = (name: string): string | undefined => {
    const value = entry.environment[name];
    return typeof value === 'string' ? value : undefined;
  };
  const home = flagValue(wrapper, '--home') ?? flagValue(wrapper, '--root-dir') ?? variable('PORTCULLIS_HOME');
  const config = flagValue(wrapper, '--config') ?? variable('MCP_POLICY_PATH');
  const policy =
    (home ?? config) ? await policyOf({ ...flags, ...(home && { home }), ...(config && { config }) }) : usual;
  const mode = flagValue(wrapper, '--mode') ?? policy?.mode ?? '';
  const derived = identityOf(entry, identifyServer).name;
  const name = pinnedName(entry) ?? derived;
  const asked = wrapper.flags.some((flag) => flag.name === '--confine');
  return policy && confinementInForce(policy, name, asked, meansObserve(mode), derived);
}

/** A server whose policy does not load is not called confined. */
async function policyOf(flags: PolicyFlags): Promise<Policy | undefined> {
  try {
    const settings = readSettings(flags);
    return (await policyFor(flags, settings, { readOnly: true }).finally(() => settings.state.close())).initial;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
