import type { AuditEntry, Phase } from '../audit/entry.ts';
import { newCallId } from '../audit/ids.ts';
import type { Assessment, Engine } from '../engine/engine.ts';
import type { Caller } from '../policy/subject.ts';
import { elapsedMs } from '../shared/clock.ts';
import { type Grounds, sentences } from './refusals.ts';

/** What is kept of a call while it runs. Its arguments are not: they may be huge. */
export interface OpenCall {
  readonly callId: string;
  readonly method: string;
  readonly caller: Caller;
  /** On this process's clock, `elapsedMs()`. */
  readonly startedAt: number;
  /** Whether a stranger may have written its result. */
  readonly isUntrusted?: boolean | undefined;
  /** The URL or path that it reads. */
  readonly location?: string | undefined;
  /** Files were saved for it, or will be, so its result has to say what changed. */
  readonly isSaved?: boolean | undefined;
}

export type Outcome = Pick<AuditEntry, 'decision' | 'action'> &
  Partial<Pick<AuditEntry, 'categories' | 'findings' | 'arguments' | 'result' | 'clearance'>>;

export function openCall(
  method: string,
  caller: Caller,
  read?: Pick<Assessment, 'subject' | 'labels'>,
  { callId = newCallId(), startedAt = elapsedMs(), isSaved }: Partial<OpenCall> = {},
): OpenCall {
  const { urls, paths } = read?.subject.facts ?? {};
  const location = urls?.[0]?.href ?? paths?.find(({ locations }) => locations.length > 0)?.target;
  return { callId, method, caller, startedAt, isUntrusted: read?.labels.untrusted, location, isSaved };
}

/** The record of one step of a call. */
export function entryOf(engine: Engine, call: OpenCall, phase: Phase, grounds: Grounds, outcome: Outcome): AuditEntry {
  return {
    callId: call.callId,
    phase,
    method: call.method,
    tool: call.caller.name,
    party: call.caller,
    profile: engine.policy.profile,
    mode: engine.policy.mode,
    ruleIds: grounds.ruleIds,
    reason: grounds.reasons.length > 0 ? sentences(grounds.reasons) : undefined,
    durationMs: elapsedMs() - call.startedAt,
    context: phase === 'request' && outcome.arguments !== undefined ? contextOf(engine, call) : undefined,
    ...outcome,
  };
}

function contextOf(engine: Engine, { caller }: OpenCall): AuditEntry['context'] {
  try {
    return engine.contextOf(caller.name);
  } catch {
    // Only `replay` needs it, and a call that met the same fault must still get its record and its answer.
    return undefined;
  }
}
