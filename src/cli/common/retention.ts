import { pruneLog, type Retention } from '../../audit/prune.ts';
import type { Gate } from '../../gate/gate.ts';
import { keptPolicy } from '../../policy/kept.ts';
import { homePolicyPath } from '../../policy/lookup.ts';
import { cachingParser } from '../../policy/parse-cache.ts';
import { compilePolicy, type Policy } from '../../policy/policy.ts';
import { readPolicyFile } from '../../policy/vacancy.ts';
import { messageOf } from '../../shared/errors.ts';
import { Scoped } from '../../store/scoped.ts';
import type { Settings } from './settings.ts';

const HOOK_PRUNE_MS = 3_600_000;
/** A person is waiting for the hook. */
const HOOK_BUDGET_MS = 250;

/** True where it removed anything. */
export function prune(
  { engine, auditStore, saving, tell }: Gate,
  settings: Settings,
  budgetMs?: number,
): Promise<boolean> {
  return retentionFor(engine.policy, settings)
    .then((retention) => pruneLog(auditStore, retention, budgetMs))
    .finally(() => saving.sweep())
    .catch((error) => tell(`cannot prune: ${messageOf(error)}`))
    .then(Boolean);
}

/** For hooks, of which none lives long enough to keep a timer. */
export async function pruneWhenDue(gate: Gate, settings: Settings): Promise<void> {
  const pruned = new Scoped<number>(settings.state, 'pruned', HOOK_PRUNE_MS);
  // A mark from the future was made while the clock was ahead, and would stop all upkeep until that date.
  if ((pruned.get('home', settings.auditPath) ?? Number.POSITIVE_INFINITY) <= Date.now()) return;
  pruned.set('home', settings.auditPath, Date.now());
  // The budget may have left some for the next hook.
  if (await prune(gate, settings, HOOK_BUDGET_MS)) pruned.delete('home', settings.auditPath);
}

/** All wrappers share the home's log, so another policy may keep records longer than the home's, but not shorter. */
export async function retentionFor({ audit, files }: Policy, { home, state, variables }: Settings): Promise<Retention> {
  const path = homePolicyPath(home);
  if (variables.MCP_AUDIT_DB_PATH || files[0]?.path === path) return audit;
  const { text, vacancy } = readPolicyFile(path);
  const inForce = vacancy ? keptPolicy(state, path) : text;
  if (inForce === undefined) return audit;
  const policy = await compilePolicy([{ path, text: inForce, trusted: true }], {}, cachingParser(state));
  // A file that is gone still keeps as much as it asked for.
  if (vacancy === 'missing' && !policy.files[0]?.document.audit) return audit;
  const shared = policy.audit;
  return { maxAgeMs: Math.max(audit.maxAgeMs, shared.maxAgeMs), maxBytes: Math.max(audit.maxBytes, shared.maxBytes) };
}
