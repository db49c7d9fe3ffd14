import type { Clearance } from '../audit/entry.ts';
import type { Decision } from '../shared/types.ts';
import type { Door, Result, ResultAnswer } from './door.ts';
import { Hold } from './held/hold.ts';
import { type Inspection, inspect } from './inspection.ts';
import { notify } from './notices.ts';
import { entryOf, type OpenCall } from './open-call.ts';
import type { Parts } from './parts.ts';
import type { Step } from './recorder.ts';
import { type Refusal, sentences, unrecorded, withNote } from './refusals.ts';
import type { Held } from './waiting.ts';

/** A result that has been inspected. Its answer is undefined where it is held: the door is then told later. */
export interface Review extends Step<ResultAnswer | undefined> {
  readonly held?: Held;
}

const PAST_RECALL = 'The client lets nothing change or withhold this result, so the model has it';

/** Decides on what a call brought back. `clear` has the judge score it, and calls back if it may be delivered. */
export function review(
  parts: Parts,
  call: OpenCall,
  result: Result,
  door: Door<ResultAnswer>,
  clear: (hold: Hold, deliver: () => void) => void,
): Review {
  const { engine, recorder } = parts;
  const notice = parts.saving.end(call, result.output);
  const inspection = { notice, ...inspect(parts, call, result) };
  const isScored = engine.policy.judge?.results && call.isUntrusted && !engine.observes && !result.isPastRecall;
  if (!isScored || inspection.demands.some(({ action }) => action !== 'audit')) {
    return delivery(parts, call, result, inspection, result.clearance);
  }
  const hold = new Hold(parts, call, 'result', 'judge', door);
  clear(hold, () => {
    const clearance = { ...result.clearance, ...hold.clearance };
    door.conclude(recorder.settleOne(delivery(parts, call, result, inspection, clearance)));
  });
  return { held: hold, finish: () => undefined };
}

function delivery(
  parts: Parts,
  call: OpenCall,
  result: Result,
  { demands, masked, notice }: Inspection & { readonly notice: string | undefined },
  clearance: Clearance | undefined,
): Step<ResultAnswer> {
  const { action = 'allow', origin } = demands[0] ?? {};
  const isWanted = action === 'allow' || action === 'audit' || parts.engine.observes;
  const isMissed = result.isPastRecall === true && (!isWanted || masked !== undefined);
  const passes = isWanted || isMissed;
  const refusal: Refusal = {
    kind: 'withheld',
    ruleIds: demands.map((demand) => demand.ruleId),
    reasons: [...demands.map((demand) => demand.reason), ...(isMissed ? [PAST_RECALL] : [])],
  };
  let decision: Decision = result.hasFailed ? 'error' : 'allowed';
  if (notice) decision = 'flagged';
  if (action !== 'allow') decision = masked === undefined || isMissed ? 'flagged' : 'redacted';
  if (!passes) decision = 'blocked';
  // What a rule keeps from the model is not kept for the log's readers either.
  const kept = isWanted ? result.output : undefined;

  return {
    isRoutine: action === 'allow' && clearance === undefined,
    entry: entryOf(parts.engine, call, 'response', withNote(refusal, notice), {
      decision,
      action,
      clearance,
      result: kept,
    }),
    finish(mayPass) {
      if (!passes || isMissed) {
        const why = `${sentences(refusal.reasons)}${origin ? ` See ${origin}.` : ''}`;
        notify(parts, 'deny', call, refusal);
        const what = isMissed ? 'could not withhold' : 'withheld';
        parts.tell(`${what} the reply of ${call.caller.name} (call ${call.callId}). ${why}`);
      }
      if (passes && mayPass) return { kind: 'delivered', masked: isMissed ? undefined : masked };
      return { kind: 'refused', refusal: passes ? unrecorded('withheld', parts.recorder.lockHolder) : refusal };
    },
  };
}
