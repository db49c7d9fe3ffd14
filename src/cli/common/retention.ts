import { join } from 'node:path';
import { pruneLog, type Retention } from '../../audit/prune.ts';
import type { Gate } from '../../gate/gate.ts';
import { compilePolicy, type Policy } from '../../policy/policy.ts';
import { messageOf } from '../../shared/errors.ts';
import { readTextFile } from '../../shared/text-file.ts';
import { Scoped } from '../../store/scoped.ts';
import type { Settings } from './settings.ts';

const HOOK_PRUNE_MS = 3_600_000;

export async function prune({ engine, auditStore, tell }: Gate, settings: Settings): Promise<void> {
  await retentionFor(engine.policy, settings)
    .then((retention) => pruneLog(auditStore, retention))
    .catch((error) => tell(`cannot prune: ${messageOf(error)}`));
}

/** For hooks, of which none lives long enough to keep a timer. */
export async function pruneWhenDue(gate: Gate, settings: Settings): Promise<void> {
  const pruned = new Scoped<true>(settings.state, 'pruned', HOOK_PRUNE_MS);
  if (pruned.get('home', settings.auditPath)) return;
  pruned.set('home', settings.auditPath, true);
  await prune(gate, settings);
}

/** All wrappers share the home's log, so another policy may keep records longer than the home's, but not shorter. */
export async function retentionFor({ audit, files }: Policy, { home, variables }: Settings): Promise<Retention> {
  const path = join(home, 'policy.yaml');
  const text = variables.MCP_AUDIT_DB_PATH || files[0]?.path === path ? undefined : readTextFile(path);
  if (text === undefined) return audit;
  const shared = (await compilePolicy([{ path, text, trusted: true }], {})).audit;
  return { maxAgeMs: Math.max(audit.maxAgeMs, shared.maxAgeMs), maxBytes: Math.max(audit.maxBytes, shared.maxBytes) };
}
