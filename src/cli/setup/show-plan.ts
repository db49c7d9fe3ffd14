import { diffLines } from 'diff';
import { plainName } from '../../clients/names.ts';
import type { Change, Plan } from '../../clients/plan.ts';
import { redactorFor } from '../../clients/secrets.ts';
import { printIn, printLines } from '../common/output.ts';

export function showPlan({ file, changes, skipped }: Plan): void {
  if (changes.length + skipped.length === 0) return;
  printIn('bold', `${file.clients.map(({ title }) => title).join(', ')}: ${file.path}`);
  for (const change of changes) showChange(change);
  for (const { entry, reason } of skipped) printIn('yellow', `  ${entry.name} is left alone: ${reason}.`);
  console.log();
}

/** Only the lines that change are shown: the ones around them are where keys are kept. */
function showChange({ entry, name, before, after }: Change): void {
  const isRenamed = name !== undefined && name !== plainName(entry.name) && name !== entry.environment.MCP_SERVER_ID;
  const project = entry.project === undefined ? '' : ` (in ${entry.project})`;
  printLines(`  ${entry.name}${project}${isRenamed ? `, as "${name}", because a different server has its name` : ''}`);
  const redactor = redactorFor(entry);
  const lines = (text: string): string => `${redactor.text(text).text.replace(/\r\n?/g, '\n')}\n`;
  for (const { added, removed, value } of diffLines(lines(before), lines(after))) {
    if (!added && !removed) continue;
    for (const line of value.trimEnd().split('\n'))
      printIn(added ? 'green' : 'red', `  ${added ? '+' : '-'} ${line.replaceAll('\t', '  ')}`);
  }
}
