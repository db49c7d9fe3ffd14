// What the calls that passed say about the least that a policy has to allow.
import type { AuditRecord } from '../../audit/records.ts';
import type { Requirement } from '../../policy/rule-set.ts';
import { UserError } from '../../shared/errors.ts';
import { Recent } from '../../shared/recent.ts';
import { exceptionsFor, patternFor } from '../narrowest.ts';
import { type Lesson, type Observations, writeLesson } from './lesson.ts';
import { inline } from './policy-text.ts';
import { Reach } from './reach.ts';
import { ContextTracker, callsIn, isCall, type RecordedCall, type Records } from './recorded-calls.ts';
import { type Installation, Redecider, type Redecision } from './redecide.ts';

const MAX_EXCEPTIONS = 200;
const MAX_HELD = 10_000;

/** It narrows `config`, or else the policy that the last call ran under. */
export async function learnPolicy(
  installation: Installation,
  history: () => Records,
  config: string | undefined,
): Promise<Lesson> {
  let last: RecordedCall | undefined;
  for await (const call of callsIn(history())) last = call;
  if (!last) throw new UserError('there is no recorded call to learn from.');
  const { policy } = await new Redecider(installation, { config }).now(last);
  const mode = policy.mode === 'strict' ? 'strict' : 'protect';
  const redecider = new Redecider(installation, { config: policy.files[0]?.path, mode, profile: policy.profile });

  const seen: Observations = {
    ...{ tools: new Map(), contradicted: new Set(), exceptions: new Map() },
    ...{ calls: 0, uncertain: 0, stopped: 0, firstStopped: undefined },
  };
  const tracker = new ContextTracker();
  const held = new Recent<string, RecordedCall>(MAX_HELD);
  for await (const record of history()) {
    const call = isCall(record) ? tracker.follow(record) : record.phase === 'decision' && held.get(record.callId);
    if (!call) continue;
    held.delete(record.callId);
    const { decision } = record;
    if (decision === 'held') held.set(record.callId, call);
    if (decision !== 'allowed' && decision !== 'flagged') continue;
    const result = await redecider.inTurn(call);
    noteObstacles(seen, call.record, result, record.phase === 'decision');
    noteReach(seen, result);
  }
  return writeLesson(seen, policy, mode);
}

/** What a person, a judge or a sandbox had to clear then may still ask for that. */
function noteObstacles(seen: Observations, { callId }: AuditRecord, result: Redecision, wasHeld: boolean): void {
  const obstacles = result.verdict.demands.filter(({ action }) => (wasHeld ? action === 'deny' : action !== 'audit'));
  for (const { finding, ruleId, isFloors } of obstacles) if (!finding && !isFloors) seen.contradicted.add(ruleId);
  const guards = obstacles.filter(({ finding, isFloors }) => finding || isFloors);
  if (guards.length === 0) return;
  const exceptions = exceptionsFor(guards, result.subject);
  const lines = typeof exceptions === 'string' ? undefined : exceptions.map((exception) => inline(exception));
  const fresh = lines?.filter((line) => !seen.exceptions.has(line));
  if (fresh && !wasHeld && seen.exceptions.size + fresh.length <= MAX_EXCEPTIONS) {
    for (const line of fresh) seen.exceptions.set(line, callId);
  } else {
    seen.stopped++;
    seen.firstStopped ??= callId;
  }
}

function noteReach(seen: Observations, { subject, verdict, doubts }: Redecision): void {
  const pattern = patternFor(subject);
  const isForTool = ({ ruleId }: Requirement): boolean => ruleId.startsWith('profile:') || ruleId === 'default-action';
  const tool = seen.tools.get(pattern) ?? { reach: new Reach(), oldRule: verdict.matched.find(isForTool) };
  seen.tools.set(pattern, tool);
  tool.reach.note(subject);
  seen.calls++;
  if (doubts.length > 0) seen.uncertain++;
}
