import { join } from 'node:path';
import type { Retention } from '../../audit/prune.ts';
import { compilePolicy, type Policy } from '../../policy/policy.ts';
import { readTextFile } from '../../shared/text-file.ts';
import type { Settings } from './settings.ts';

/** All wrappers share the home's log, so another policy may keep records longer than the home's, but not shorter. */
export async function retentionFor({ audit, files }: Policy, { home, variables }: Settings): Promise<Retention> {
  const path = join(home, 'policy.yaml');
  const text = variables.MCP_AUDIT_DB_PATH || files[0]?.path === path ? undefined : readTextFile(path);
  if (text === undefined) return audit;
  const shared = (await compilePolicy([{ path, text, trusted: true }], {})).audit;
  return { maxAgeMs: Math.max(audit.maxAgeMs, shared.maxAgeMs), maxBytes: Math.max(audit.maxBytes, shared.maxBytes) };
}
