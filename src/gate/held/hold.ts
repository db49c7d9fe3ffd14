import type { AuditEntry, Clearance } from '../../audit/entry.ts';
import type { Assessment } from '../../engine/engine.ts';
import type { Demand } from '../../engine/verdict.ts';
import type { Facts } from '../../facts/types.ts';
import type { Policy } from '../../policy/policy.ts';
import { elapsedMs } from '../../shared/clock.ts';
import type { Action, Call, Decision } from '../../shared/types.ts';
import type { CallDoor, Door, Refused } from '../door.ts';
import { notify } from '../notices.ts';
import { entryOf, type OpenCall } from '../open-call.ts';
import type { Parts } from '../parts.ts';
import { type Grounds, groundsOf, type Refusal, sentences, withNote } from '../refusals.ts';
import type { Held } from '../waiting.ts';

export interface HeldCall {
  readonly hold: Hold;
  readonly call: Call;
  readonly door: CallDoor;
  readonly assessment: Assessment;
}

/** How a call that was cleared goes on record. */
export interface Passing extends Grounds {
  readonly decision: 'allowed' | 'flagged';
}

/** A call, or its result, that waits for a model, a webhook, a person or a sandbox. It ends once. */
export class Hold implements Held {
  readonly #parts: Parts;
  readonly #ended = new AbortController();
  readonly #action: Action;
  readonly door: Door<Refused>;
  readonly call: OpenCall;
  readonly about: Held['about'];
  /** When the wait began, which for a call is when the client's clock started. */
  readonly since: number;
  /** The one that it was decided under. */
  readonly policy: Policy;
  clearance: Clearance = {};
  facts: Facts | undefined;
  /** For its record: why it stopped waiting with no answer. */
  remark: string | undefined;
  /** Its command was started in the sandbox, so no record or refusal may say that it did not run. */
  isRunning = false;

  constructor(parts: Parts, call: OpenCall, about: Held['about'], action: Action, door: Door<Refused>) {
    this.#parts = parts;
    this.#action = action;
    this.door = door;
    this.call = call;
    this.about = about;
    this.since = about === 'call' ? call.startedAt : elapsedMs();
    this.policy = parts.engine.policy;
    parts.waiting.held.add(this);
  }

  /** Aborted when the hold ends, however it ends. */
  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** False where it had ended already, so that what was cancelled never goes on. */
  end(): boolean {
    if (this.signal.aborted) return false;
    this.#parts.waiting.held.delete(this);
    this.#ended.abort();
    return true;
  }

  note(clearance: Clearance): void {
    this.clearance = { ...this.clearance, ...clearance };
  }

  entry(decision: Decision, grounds: Grounds, phase: AuditEntry['phase'] = 'decision'): AuditEntry {
    const outcome = { decision, action: this.#action, clearance: this.clearance };
    return entryOf(this.#parts.engine, this.call, phase, grounds, outcome);
  }

  /** For what stands in its way now, and did not when it began to wait. */
  refuseFor(news: readonly Demand[]): void {
    const note = 'This came up while the call waited.';
    if (news.length > 0) this.refuse({ kind: 'denied', ...groundsOf(news, this.#parts.redactor), note });
  }

  /** `advice` is for the person alone. */
  refuse(refusal: Refusal, advice = ''): void {
    if (!this.end()) return;
    const { call } = this;
    const hasRun = this.about === 'result' || this.isRunning;
    const what = this.isRunning ? 'stopped' : hasRun ? 'withheld the reply of' : 'blocked';
    const why = `${sentences(refusal.reasons)} ${advice}`.trim();
    this.#parts.tell(`${what} ${call.caller.name} (${refusal.ruleIds.join(', ')}; call ${call.callId}). ${why}`);
    if (refusal.kind !== 'abandoned') notify(this.#parts, 'deny', call, refusal, this.facts);
    const entry = this.entry(
      this.isRunning ? 'error' : 'blocked',
      withNote(refusal, this.remark),
      hasRun ? 'response' : 'decision',
    );
    this.#parts.recorder.record([entry]);
    this.door.conclude({ kind: 'refused', refusal: hasRun ? { ...refusal, kind: 'withheld' } : refusal });
  }
}
