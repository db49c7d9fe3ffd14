import { existsSync } from 'node:fs';
import { hasSurplus, pruneLog } from '../../audit/prune.ts';
import { openAudit } from '../../audit/schema.ts';
import { verifyLog } from '../../audit/verify.ts';
import { confirm } from '../common/confirm.ts';
import type { HomeFlags } from '../common/options.ts';
import { counted, printLines } from '../common/output.ts';
import { policyFor } from '../common/policy-setup.ts';
import { retentionFor } from '../common/retention.ts';
import { readSettings } from '../common/settings.ts';

interface PruneFlags extends HomeFlags {
  readonly maxAge?: number;
  readonly maxSize?: number;
  readonly yes?: boolean;
}

export function verify(flags: HomeFlags): void {
  const { auditPath } = readSettings(flags);
  const result = existsSync(auditPath) ? verifyLog(openAudit(auditPath)) : undefined;
  if (!result) printLines(`There is no log at ${auditPath}.`);
  else if (result.intact) {
    const pruned = result.pruned > 0 ? `, after ${result.pruned.toLocaleString('en')} that were pruned` : '';
    console.log(`The chain is intact: ${counted(result.records, 'record')}${pruned}.`);
    if (result.lastHash) printLines(`Last hash: ${result.lastHash}`);
  } else printLines(`The chain is broken: ${result.problem}.`);
  if (!result?.intact) process.exitCode = 2;
}

export async function prune(flags: PruneFlags): Promise<void> {
  const settings = readSettings(flags);
  const audit = await retentionFor((await policyFor(flags, settings)).initial, settings);
  const retention = { maxAgeMs: flags.maxAge ?? audit.maxAgeMs, maxBytes: flags.maxSize ?? audit.maxBytes };
  const store = openAudit(settings.auditPath);
  if (!existsSync(store.path) || !hasSurplus(store, retention)) return console.log('There is nothing to prune.');
  const cutoff = new Date(Math.max(0, Date.now() - retention.maxAgeMs)).toISOString();
  console.log(`This removes the records before ${cutoff}, and the oldest beyond ${retention.maxBytes / 1e6} MB.`);
  await confirm('Remove them for good?', flags.yes);
  console.log(`Removed ${counted(await pruneLog(store, retention), 'record')}.`);
  store.close();
}
