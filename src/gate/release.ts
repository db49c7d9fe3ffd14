import type { AuditEntry } from '../audit/entry.ts';
import type { Assessment } from '../engine/engine.ts';
import { messageOf } from '../shared/errors.ts';
import type { CallAnswer, CallDoor, Release } from './door.ts';
import type { OpenCall } from './open-call.ts';
import type { Parts } from './parts.ts';
import type { Step } from './recorder.ts';
import { faultOf, type Refusal, sentences, unrecorded } from './refusals.ts';

interface Leaving {
  readonly call: OpenCall;
  readonly door: CallDoor;
  readonly assessment: Assessment | undefined;
}

/**
 * The one way in which a call gets to run: at once or after a wait, by its tool, in a sandbox or after the client's own
 * question. There is no assessment only where `observe` passes a call that could not be decided.
 */
export function release(parts: Parts, leaving: Leaving, entry: AuditEntry, answer: Release): Step<CallAnswer> {
  const { engine, recorder, saving, tell } = parts;
  const { call, assessment } = leaving;
  const refusal = keep(parts, leaving, entry, answer);
  const remember = (mayPass: boolean): void => {
    try {
      if (assessment && mayPass) engine.taint?.noteUse(assessment.subject, assessment.labels);
      else if (assessment) engine.refund(assessment);
    } catch (error) {
      tell(`cannot update what is remembered: ${messageOf(error)}`);
    }
  };
  return {
    entry: refusal
      ? { ...entry, decision: 'blocked', action: 'deny', ruleIds: refusal.ruleIds, reason: sentences(refusal.reasons) }
      : entry,
    finish(isRecorded) {
      const mayPass = isRecorded && !refusal;
      // No decision waits for this, so it runs once the call has left.
      queueMicrotask(() => remember(mayPass));
      if (mayPass) return answer;
      if (call.isSaved) saving.forget(call.callId);
      return { kind: 'refused', refusal: refusal ?? unrecorded('denied', recorder.lockHolder) };
    },
  };
}

/** A call whose end cannot be matched to it could not be undone, and what it reports later would go uninspected. */
function keep(parts: Parts, { call, door }: Leaving, entry: AuditEntry, answer: Release): Refusal | undefined {
  try {
    door.keep?.(call, answer.kind === 'handed-over' ? { action: entry.action, ruleIds: entry.ruleIds } : undefined);
    return undefined;
  } catch (error) {
    const { ruleId, reason } = faultOf(parts.tell, `keep track of ${call.caller.name}`, error);
    return parts.engine.observes ? undefined : { kind: 'denied', ruleIds: [ruleId], reasons: [reason] };
  }
}
