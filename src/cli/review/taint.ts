import { LIFETIME_MS, type Source, TaintMemory } from '../../taint/memory.ts';
import { confirm } from '../common/confirm.ts';
import type { HomeFlags } from '../common/options.ts';
import { counted, printJson, printRows } from '../common/output.ts';
import { readHome } from '../common/settings.ts';

export function showTaint(flags: HomeFlags & { json?: boolean }): void {
  const sources = new TaintMemory(readHome(flags).state).sources(Date.now());
  if (flags.json) printJson(sources.map((source) => ({ ...source, seenAt: new Date(source.seenAt).toISOString() })));
  else if (sources.length === 0) console.log('No untrusted text and no secret was seen in the last hour.');
  else printSources(sources);
}

export async function clearTaint(flags: HomeFlags & { yes?: boolean }): Promise<void> {
  const memory = new TaintMemory(readHome(flags).state);
  const sources = memory.sources(Date.now());
  if (sources.length === 0) return console.log('Nothing is remembered.');
  console.log(
    `This forgets ${counted(sources.length, 'result')}. What a model still holds of them will pass unnoticed.`,
  );
  await confirm('Forget them?', flags.yes);
  memory.clear();
  console.log('Forgotten.');
}

function printSources(sources: readonly Source[]): void {
  const minutesLeft = (seenAt: number): number => Math.ceil((LIFETIME_MS - Math.max(0, Date.now() - seenAt)) / 60_000);
  printRows([
    ['KIND', 'TOOL', 'HASHES', 'EXPIRES', 'FROM', 'CONVERSATION'],
    ...sources.map(({ kind, server, tool, fragments, seenAt, location, conversation }) => [
      kind,
      `${server}:${tool}`,
      String(fragments),
      `in ${minutesLeft(seenAt)} min`,
      location,
      conversation ?? 'any',
    ]),
  ]);
}
