import { openAudit } from '../../audit/schema.ts';
import { learnPolicy } from '../../engine/tuning/learn.ts';
import { openHistory } from '../../engine/tuning/sources.ts';
import { warn } from '../../shared/terminal.ts';
import type { PolicyFlags } from '../common/options.ts';
import { absolute, readSettings } from '../common/settings.ts';

/** Standard output is the policy and nothing else, so that it can be saved as it is. */
export async function learn(source: string, flags: PolicyFlags): Promise<void> {
  const settings = readSettings(flags);
  const history = openHistory(openAudit(settings.auditPath), source);
  const config = flags.config === undefined ? undefined : absolute(flags.config);
  const { text, warnings } = await learnPolicy(settings, history, config);
  process.stdout.write(text);
  for (const warning of warnings) warn(warning);
}
