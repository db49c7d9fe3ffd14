import type { AuditEntry } from '../audit/entry.ts';
import type { Assessment } from '../engine/engine.ts';
import { messageOf } from '../shared/errors.ts';
import type { CallAnswer, Release } from './door.ts';
import type { Parts } from './parts.ts';
import type { Step } from './recorder.ts';
import { unrecorded } from './refusals.ts';

/**
 * The one way in which a call gets to run: at once or after a wait, by its tool, in a sandbox or after the client's own
 * question. There is no assessment only where `observe` passes a call that could not be decided.
 */
export function release(
  { engine, recorder, tell }: Parts,
  assessment: Assessment | undefined,
  entry: AuditEntry,
  answer: Release,
): Step<CallAnswer> {
  const remember = (mayPass: boolean): void => {
    try {
      if (assessment && mayPass) engine.taint?.noteUse(assessment.subject, assessment.labels);
      else if (assessment) engine.refund(assessment);
    } catch (error) {
      tell(`cannot update what is remembered: ${messageOf(error)}`);
    }
  };
  return {
    entry,
    finish(mayPass) {
      // No decision waits for this, so it runs once the call has left.
      queueMicrotask(() => remember(mayPass));
      return mayPass ? answer : { kind: 'refused', refusal: unrecorded('denied', recorder.lockHolder) };
    },
  };
}
