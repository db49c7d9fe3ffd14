// What the dashboard shows of other commands.
import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { exampleFor } from '../../clients/examples.ts';
import { ownLauncher } from '../../clients/launcher.ts';
import { CLIENTS } from '../../clients/table.ts';
import type { Reports } from '../../dashboard/app.ts';
import type { PolicyView } from '../../dashboard/shapes.ts';
import { findPolicyTexts } from '../../policy/lookup.ts';
import type { Policy } from '../../policy/policy.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import { at } from '../../shared/json.ts';
import type { PolicyFlags } from '../common/options.ts';
import { choiceOf, policyFor } from '../common/policy-setup.ts';
import type { Settings } from '../common/settings.ts';
import { describeInForce } from '../policy/config.ts';
import { type DoctorReport, describePolicy } from '../setup/doctor-report.ts';

const MAX_REPORT_BYTES = 2 ** 26;

export function reportsFor(flags: PolicyFlags, settings: Settings): Reports {
  let examination: Promise<DoctorReport> | undefined;
  return {
    async policy() {
      const { policy, error } = await tryPolicy(flags, settings);
      if (!policy) return { error, warnings: [] };
      const shown = describeInForce(policy, flags, settings);
      const inForce = { ...shown, text: stringify(shown, { lineWidth: 0 }) };
      return { inForce, warnings: policy.warnings } satisfies PolicyView;
    },
    policyStamp() {
      const { home, state } = settings;
      try {
        const lookup = { home, state, named: choiceOf(flags, settings).config, workingDirectory: process.cwd() };
        return hash('sha256', JSON.stringify(findPolicyTexts({ ...lookup, readOnly: true }, 'create')));
      } catch (error) {
        return hash('sha256', messageOf(error));
      }
    },
    policyInForce: async () => (await policyFor(flags, settings, { readOnly: true })).initial,
    async seatbeltConfig() {
      const { policy, error } = await tryPolicy(flags, settings);
      const report = describePolicy(policy, error);
      const sources = { ...report.sources, ...(flags.mode && { mode: 'cli' }), ...(flags.root && { root: 'cli' }) };
      // Our schema has no address that a file could declare.
      const declared = at(policy?.files.at(-1)?.written, '$schema');
      const schema = { expected: 'portcullis config schema', declared, status: declared ? 'unknown' : 'missing' };
      return { ...report, sources, schema };
    },
    doctor() {
      examination ??= runDoctor(flags, settings).finally(() => {
        examination = undefined;
      });
      return examination;
    },
    snippets: () => CLIENTS.map((client) => exampleFor(client, ownLauncher())),
  };
}

async function tryPolicy(flags: PolicyFlags, settings: Settings): Promise<{ policy?: Policy; error?: string }> {
  try {
    return { policy: (await policyFor(flags, settings, { readOnly: true })).initial };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { error: new Redactor().text(error.message).text };
  }
}

/** In a process of its own, because it verifies the whole log, and approvals must not wait for that. */
async function runDoctor({ config }: PolicyFlags, { home }: Settings): Promise<DoctorReport> {
  const words = [
    process.argv[1] as string,
    'doctor',
    '--json',
    `--home=${home}`,
    ...(config ? [`--config=${config}`] : []),
  ];
  const { stdout } = await promisify(execFile)(process.execPath, words, { maxBuffer: MAX_REPORT_BYTES });
  return JSON.parse(stdout);
}
