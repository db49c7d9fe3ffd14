import { newCallId } from '../audit/ids.ts';
import type { Assessment, FindLosses } from '../engine/engine.ts';
import { distinct, remedyOf } from '../engine/explain.ts';
import type { Demand, Verdict } from '../engine/verdict.ts';
import type { Policy } from '../policy/policy.ts';
import { elapsedMs } from '../shared/clock.ts';
import type { Call } from '../shared/types.ts';
import type { CallAnswer, CallDoor } from './door.ts';
import { type HeldCall, Hold } from './held/hold.ts';
import { notify } from './notices.ts';
import { entryOf, type OpenCall, openCall } from './open-call.ts';
import type { Parts } from './parts.ts';
import type { Step } from './recorder.ts';
import { faultOf, groundsOf, NOT_APPROVED, type Refusal, sentences, unrecorded, withNote } from './refusals.ts';
import { release } from './release.ts';
import type { Saving } from './saving.ts';
import type { Held } from './waiting.ts';

/** A call that has been decided. Its answer is undefined where it is held: the door is then told later. */
export interface Admission extends Step<CallAnswer | undefined> {
  readonly call: OpenCall;
  /** It will be released as soon as it is on record. */
  readonly passes: boolean;
  readonly held: Held | undefined;
}

export function admit(parts: Parts, call: Call, door: CallDoor, clear: (held: HeldCall) => void): Admission {
  const { engine } = parts;
  const startedAt = elapsedMs();
  const callId = newCallId();
  let saved: ReturnType<Saving['save']>;
  const { assessment, refusal } = assess(parts, call, (subject, soFar) => {
    saved = parts.saving.save(callId, subject, soFar);
    return saved?.findings ?? [];
  });
  const verdict = assessment?.verdict;
  const caller = engine.callerOf(call.name, assessment?.subject.categories ?? [], call.party);
  const open = openCall(call.method, caller, assessment, { callId, startedAt, isSaved: saved && true });
  const passes = verdict?.outcome === 'allow' || verdict?.outcome === 'flag' || engine.observes;
  const action = verdict?.action ?? 'deny';
  const isHeld = !passes && assessment && canBeCleared(engine.policy, assessment);
  const hold = isHeld ? new Hold(parts, open, 'call', action, door) : undefined;
  const decision = verdict?.outcome === 'allow' ? 'allowed' : passes ? 'flagged' : hold ? 'held' : 'blocked';
  const entry = entryOf(engine, open, 'request', withNote(refusal, saved?.note), {
    decision,
    action,
    categories: caller.categories,
    findings: verdict?.findings,
    arguments: call.arguments,
  });
  const released = passes
    ? release(parts, { call: open, door, assessment }, entry, { kind: 'released', approved: [] })
    : undefined;

  const finish = (mayPass: boolean): CallAnswer | undefined => {
    // A held call is saved again once it is cleared.
    if (saved && !passes) parts.saving.forget(callId);
    if (decision === 'blocked' || parts.verbose) tellPerson(parts, open, decision, refusal, verdict);
    if (decision === 'blocked' || decision === 'flagged') {
      const event = passes ? 'watch' : verdict?.outcome === 'hold' ? 'ask' : 'deny';
      notify(parts, event, open, refusal, assessment?.subject.facts);
    }
    if (!hold || !assessment) return released?.finish(mayPass) ?? { kind: 'refused', refusal };
    if (mayPass) clear({ hold, call, door, assessment });
    else hold.refuse(unrecorded('denied', parts.recorder.lockHolder));
    return undefined;
  };
  return { call: open, passes, held: hold, entry: released?.entry ?? entry, finish };
}

/** False where it is denied, or needs a person and nobody may be asked. */
function canBeCleared({ approval, judge }: Policy, { verdict }: Assessment): boolean {
  const needsPerson = ({ action }: Demand): boolean => action === 'approve' || (!judge && action.startsWith('approve'));
  return verdict.outcome === 'hold' && !(approval.mode === 'none' && verdict.demands.some(needsPerson));
}

/** The refusal also gives the grounds of a call that passes. */
function assess(parts: Parts, call: Call, findLosses: FindLosses): { assessment?: Assessment; refusal: Refusal } {
  try {
    const assessment = parts.engine.assess(call, parts.engine.observes ? 'keep' : 'spend', findLosses);
    return { assessment, refusal: refusalOf(parts, assessment) };
  } catch (error) {
    const { ruleId, reason } = faultOf(parts.tell, `decide ${call.name}`, error);
    return { refusal: { kind: 'denied', ruleIds: [ruleId], reasons: [reason] } };
  }
}

function refusalOf({ redactor }: Parts, { verdict: { outcome, demands, matched } }: Assessment): Refusal {
  if (outcome === 'allow')
    return { kind: 'denied', ruleIds: distinct(matched).map(({ ruleId }) => ruleId), reasons: [] };
  // Beside a reason to stop the call, that its tool was not listed is only noise.
  const isNoise = ({ ruleId, action }: Demand): boolean =>
    outcome !== 'flag' && action === 'audit' && ruleId === 'unpinned-tool';
  const grounds = groundsOf(
    demands.filter((demand) => !isNoise(demand)),
    redactor,
  );
  return outcome === 'hold' ? { kind: 'uncleared', note: NOT_APPROVED, ...grounds } : { kind: 'denied', ...grounds };
}

function tellPerson(parts: Parts, call: OpenCall, decision: string, grounds: Refusal, verdict?: Verdict): void {
  const remedy = decision === 'blocked' && verdict ? remedyOf(verdict.demands, call.callId) : '';
  const why = `${sentences(grounds.reasons)} ${remedy}`.trim();
  parts.tell(`${decision} ${call.caller.name} (${grounds.ruleIds.join(', ')}; call ${call.callId}). ${why}`.trim());
}
