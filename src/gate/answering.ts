// What a person decides outside a call: an answer from the inbox, a revocation, a pin. Each goes on record.

import { hash } from 'node:crypto';
import { type Answer, type Approver, describeAnswer } from '../approval/answers.ts';
import { describeCover, Grants } from '../approval/grants.ts';
import { type Answered, Inbox } from '../approval/inbox.ts';
import { AuditLog } from '../audit/audit-log.ts';
import type { AuditEntry, Run } from '../audit/entry.ts';
import { newCallId, newRunId } from '../audit/ids.ts';
import { toRecord } from '../audit/records.ts';
import { openAudit, type Row } from '../audit/schema.ts';
import { acceptPin, rejectPin, resetPins } from '../pins/review.ts';
import { labelOf, type PinOwner, type Standing } from '../pins/standing.ts';
import { Redactor } from '../secrets/redactor.ts';
import type { Store } from '../store/store.ts';

export interface Desk {
  readonly state: Store;
  readonly auditPath: string;
}

const PIN_VERDICTS = {
  accept: { apply: acceptPin, done: 'accepted' },
  reject: { apply: rejectPin, done: 'rejected' },
} as const;

export type PinVerdict = keyof typeof PIN_VERDICTS;

/** Undefined where the request is no longer open. A call that still waits records the answer by itself. */
export function answerRequest({ state, auditPath }: Desk, id: string, answer: Answer): Answered | undefined {
  const answered = new Inbox(state).answer(id, answer);
  if (answered?.isLate) withLog(answered.log ?? auditPath, (log) => recordLateAnswer(log, answered, answer));
  return answered;
}

/** Says what was revoked. Undefined where there is no such grant. */
export function revokeGrant({ state, auditPath }: Desk, id: string, approver: Approver): string | undefined {
  const grant = new Grants(state).revoke(id);
  if (!grant) return undefined;
  const { ruleId, target, server, callId, client, conversation } = grant;
  const about = { id, ruleId, target, server, callId, client, conversation };
  recordAct(auditPath, 'approvals/revoke', approver, `A person revoked the grant for ${describeCover(grant)}`, about);
  return describeCover(grant);
}

export function decidePin(
  desk: Desk,
  verdict: PinVerdict,
  owner: PinOwner,
  standing: Standing,
  approver: Approver,
): void {
  const { apply, done } = PIN_VERDICTS[verdict];
  const about = { server: owner.name, tool: labelOf(standing.name), digest: hash('sha256', standing.offered) };
  const reason = `A person ${done} the definition of ${about.tool} on ${about.server}`;
  recordAct(desk.auditPath, `pins/${verdict}`, approver, reason, about);
  apply(desk.state, owner.key, standing);
}

export function forgetPins({ state, auditPath }: Desk, { key, name }: PinOwner): void {
  recordAct(auditPath, 'pins/reset', 'command', `A person reset the pins of ${name}`, { server: name });
  resetPins(state, key);
}

/** The call stays refused, whatever the answer. A retry is another call. */
function recordLateAnswer(log: Store, { prompt: { callId, ruleIds } }: Answered, answer: Answer): void {
  const query = 'SELECT * FROM records WHERE call_id = ? ORDER BY seq LIMIT 1';
  const row = log.read(() => log.statement(query).get(callId)) as Row | undefined;
  if (!row) return;
  const request = toRecord(row);
  const { method, tool, profile, mode, action, timestamp } = request;
  const granted = answer.choice !== 'deny';
  append(log, request, {
    ...{ callId, method, tool, profile, mode, action, ruleIds, party: request, phase: 'decision', decision: 'blocked' },
    reason: `After it was refused, it was ${describeAnswer(answer)}${granted ? ', for a retry' : ''}.`,
    durationMs: Math.max(0, Date.now() - Date.parse(timestamp)),
    clearance: { approval: { granted, ...answer, late: true } },
  });
}

/** Like an undo, it is the person's own doing, under no policy. */
function recordAct(auditPath: string, method: string, approver: Approver, reason: string, about: object): void {
  const run = { runId: newRunId(), server: 'portcullis', agent: 'person', session: approver };
  withLog(auditPath, (log) =>
    append(log, run, {
      ...{ callId: newCallId(), phase: 'request', method, tool: method, profile: 'default', mode: 'protect' },
      ...{ decision: 'allowed', action: 'allow', ruleIds: [], durationMs: 0, reason: `${reason}.`, arguments: about },
      clearance: { approval: { granted: true, approver } },
    }),
  );
}

function append(store: Store, run: Run, entry: AuditEntry): void {
  new AuditLog({ store, run, redactor: new Redactor(), mirrorDirectory: undefined }).append([entry]);
}

function withLog(path: string, work: (log: Store) => void): void {
  const log = openAudit(path);
  try {
    work(log);
  } finally {
    log.close();
  }
}
