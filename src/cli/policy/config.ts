import { stringify } from 'yaml';
import type { InForce } from '../../dashboard/shapes.ts';
import { describeJudge } from '../../judge/settings.ts';
import type { Floor, Policy } from '../../policy/policy.ts';
import { policyJsonSchema } from '../../policy/schema.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { at, isObject } from '../../shared/json.ts';
import { engineFor } from '../common/engine-setup.ts';
import type { PolicyFlags } from '../common/options.ts';
import { printJson, printLines } from '../common/output.ts';
import { policyFor } from '../common/policy-setup.ts';
import { readSettings, type Settings } from '../common/settings.ts';

const RULE_KEYS = ['profiles', 'roles', 'default_action', 'policies', 'exceptions', 'tools'];

export function showSchema(): void {
  printJson(policyJsonSchema());
}

export async function showConfig(flags: PolicyFlags & { json?: boolean }): Promise<void> {
  const settings = readSettings(flags);
  const policy = (await policyFor(flags, settings)).initial;
  const inForce = describeInForce(policy, flags, settings);
  if (flags.json) return printJson(inForce);
  if (!policy.judge)
    console.log('# No judge provider is named, so "judge" adds nothing and no call is sent to a model.');
  printLines(stringify(inForce, { lineWidth: 0 }));
}

export function describeInForce(policy: Policy, flags: PolicyFlags, settings: Settings): InForce {
  const { roots } = engineFor(policy, flags, settings, { name: '', folders: [] }).surroundings;
  const inForce = {
    mode: policy.mode,
    profile: policy.profile,
    roots,
    refusal: policy.refusal,
    secrets: { replies: policy.secretReplies },
    approval: { mode: policy.approval.mode, timeout: `${policy.approval.timeoutMs / 1000}s` },
    judge: policy.judge ? { ...describeJudge(policy.judge), results: policy.judge.results } : { provider: 'none' },
    sandbox: { engine: policy.sandbox.engine, image: policy.sandbox.image, network: policy.sandbox.network },
    pins: { enabled: policy.pins },
    taint: { enabled: policy.taint },
    audit: {
      path: settings.auditPath,
      fsync: policy.audit.fsync,
      max_age: `${policy.audit.maxAgeMs / 86_400_000}d`,
      max_size: `${policy.audit.maxBytes / 1e6}MB`,
    },
    limits: { message_size: `${policy.limits.messageBytes / 2 ** 20}MiB`, depth: policy.limits.depth },
    guards: policy.guards,
    // A webhook's address is often its password.
    files: redacted(
      policy.files.map(({ path, trusted, written }) => ({
        path,
        trusted,
        ...Object.fromEntries(RULE_KEYS.map((key) => [key, at(written, key)]).filter(([, value]) => value)),
      })),
    ),
    ...(policy.floor && { floor: redacted(describeFloor(policy.floor)) }),
  };
  return inForce;
}

/** All that it says, since its settings bind as its rules do. */
function describeFloor({ path, problem, files: [file] }: Floor): object {
  return { path, ...(problem && { problem }), ...(isObject(file?.written) && file.written) };
}

function redacted<Value>(value: Value): Value {
  return JSON.parse(new Redactor().json(value, Number.POSITIVE_INFINITY).text);
}
