import { existsSync } from 'node:fs';
import { pruneTo } from '../../audit/prune.ts';
import { openAudit } from '../../audit/schema.ts';
import { findSurplus } from '../../audit/surplus.ts';
import { trustedTime } from '../../audit/trusted-time.ts';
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
    if (result.prunings > 0) console.log(`It also holds ${counted(result.prunings, 'record')} of pruning.`);
    if (result.lastHash) printLines(`Last hash: ${result.lastHash}`);
  } else printLines(`The chain is broken: ${result.problem}.`);
  if (!result?.intact) process.exitCode = 2;
}

export async function prune(flags: PruneFlags): Promise<void> {
  const settings = readSettings(flags);
  const audit = await retentionFor((await policyFor(flags, settings)).initial, settings);
  const { maxAge = audit.maxAgeMs, maxSize: maxBytes = audit.maxBytes } = flags;
  const store = openAudit(settings.auditPath);
  if (!existsSync(store.path)) return console.log('There is nothing to prune.');
  const byClock = { cutoff: Math.max(0, Date.now() - maxAge), maxBytes: Number.POSITIVE_INFINITY };
  // Whoever names an age is shown the date that it comes to, and vouches for the clock.
  const cutoff = flags.maxAge === undefined ? Math.max(0, trustedTime(store, maxAge) - maxAge) : byClock.cutoff;
  if (await findSurplus(store, { cutoff, maxBytes })) {
    const moment = new Date(cutoff).toISOString();
    console.log(`This removes the records before ${moment}, and the oldest beyond ${maxBytes / 1e6} MB.`);
    await confirm('Remove them for good?', flags.yes);
    console.log(`Removed ${counted(await pruneTo(store, { cutoff, maxBytes }), 'record')}.`);
  } else console.log('There is nothing to prune.');
  if (cutoff < byClock.cutoff && (await findSurplus(store, byClock))) {
    console.log(`The clock says ${new Date().toISOString()}. That is a leap for this log, so older records were kept.`);
    console.log('If the clock is right, name the age with --max-age.');
  }
  store.close();
}
