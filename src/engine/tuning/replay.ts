import type { AuditRecord } from '../../audit/records.ts';
import { callsIn, type Records } from './recorded-calls.ts';
import type { Redecider, Redecision } from './redecide.ts';

/** From the most lenient to the strictest. */
export const FATES = ['allowed', 'flagged', 'held', 'blocked'] as const;
export type Fate = (typeof FATES)[number];

export interface Replayed extends Redecision {
  readonly record: AuditRecord;
  readonly before: Fate;
  readonly after: Fate;
}

const FATE_OF_OUTCOME = { allow: 'allowed', flag: 'flagged', hold: 'held', deny: 'blocked' } as const;

/** Each call with what became of it, and what would. */
export async function* replayCalls(records: Records, redecider: Redecider): AsyncIterable<Replayed> {
  for await (const call of callsIn(records)) {
    const result = await redecider.inTurn(call);
    const { outcome } = result.verdict;
    const after = result.policy.observes && outcome !== 'allow' ? 'flagged' : FATE_OF_OUTCOME[outcome];
    yield { ...result, record: call.record, before: fateOf(call.record), after };
  }
}

/** What the policy made of a request. One that was refused for want of anybody to ask was held, as far as it goes. */
function fateOf({ decision, action }: AuditRecord): Fate {
  if (decision === 'allowed' || decision === 'flagged') return decision;
  return action === 'deny' ? 'blocked' : 'held';
}
