// An undo is no call of an agent's, but it changes files, and so is saved and recorded like one.
import { AuditLog } from '../audit/audit-log.ts';
import { newCallId, newRunId } from '../audit/ids.ts';
import { openAudit } from '../audit/schema.ts';
import type { Policy } from '../policy/policy.ts';
import { Redactor } from '../secrets/redactor.ts';
import { UNDO_LIMITS } from '../shared/types.ts';
import type { Plan, Step } from '../undo/plan.ts';
import { restore } from '../undo/restore.ts';
import type { UndoStore } from '../undo/store.ts';

export interface Undone {
  /** The undo's own id. Undefined where it touched nothing. */
  readonly callId: string | undefined;
  readonly steps: readonly Step[];
}

export function takeBack(
  store: UndoStore,
  plan: Plan,
  { undo = UNDO_LIMITS, mode, profile }: Pick<Policy, 'undo' | 'mode' | 'profile'>,
  auditPath: string,
  approver: 'command' | 'dashboard',
): Undone {
  const [callId, audit] = [newCallId(), openAudit(auditPath)];
  const run = { runId: newRunId(), server: 'portcullis', agent: 'person', session: approver };
  const log = new AuditLog({ store: audit, run, redactor: new Redactor(), mirrorDirectory: undefined });
  let isRecorded = false;
  const record = (steps: readonly Step[]): void => {
    const changes = steps.flatMap(({ name, obstacle }) => (obstacle ? [] : name));
    log.append([
      {
        ...{ callId, mode, profile, phase: 'request', method: 'undo', tool: 'undo' },
        ...{ decision: 'allowed', action: 'allow', ruleIds: [], durationMs: 0 },
        arguments: { callId: plan.call.id, force: plan.isForced, changes },
        clearance: { approval: { granted: true, approver } },
      },
    ]);
    isRecorded = true;
  };
  try {
    const steps = restore(store, plan, callId, undo, record);
    return { callId: isRecorded ? callId : undefined, steps };
  } finally {
    audit.close();
  }
}
