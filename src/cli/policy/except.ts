import { openAudit } from '../../audit/schema.ts';
import { applyProposal, proposeException } from '../../engine/tuning/exceptions.ts';
import { inline } from '../../engine/tuning/policy-text.ts';
import { confirm } from '../common/confirm.ts';
import type { PolicyFlags } from '../common/options.ts';
import { counted, printLines } from '../common/output.ts';
import { absolute, readSettings } from '../common/settings.ts';
import { tableRow } from '../review/log-table.ts';

export async function except(callId: string, flags: PolicyFlags & { readonly yes?: boolean }): Promise<void> {
  const settings = readSettings(flags);
  const config = flags.config === undefined ? undefined : absolute(flags.config);
  const proposal = await proposeException(settings, openAudit(settings.auditPath), callId, { config });
  const { call, file, exceptions, others, caveats } = proposal;

  console.log(`${tableRow(call)}\n`);
  printLines(`To let this call through, add to "exceptions" in ${file}:`);
  for (const exception of exceptions) console.log(`  - ${inline(exception)}`);
  const listed = others.count > others.latest.length ? `. The last ${others.latest.length}:` : ':';
  const count =
    others.count === 0 ? 'no other recorded call.' : `${counted(others.count, 'other recorded call')} too${listed}`;
  console.log(`\nThat lets through ${count}`);
  for (const other of others.latest) console.log(tableRow(other, other.callId));
  for (const caveat of caveats) printLines(caveat);

  await confirm('Add it?', flags.yes);
  applyProposal(settings.state, proposal);
  printLines(`Added to ${file}. Running servers, and calls that wait for it, use it within a second.`);
  // The policy schema of earlier versions has no such key, so they keep their last good policy.
  if (exceptions.some(({ match }) => match.project))
    printLines('A client that has run since before you upgraded Portcullis must be restarted first.');
}
