import type { OpenCall } from '../gate/open-call.ts';
import { type Refusal, refusalText } from '../gate/refusals.ts';
import type { Policy } from '../policy/policy.ts';
import { ErrorCode, errorAnswer, resultAnswer, toolResult } from '../wire/answers.ts';
import type { Id } from '../wire/ids.ts';

const CODES: Readonly<Record<Refusal['kind'], number>> = {
  denied: ErrorCode.refused,
  withheld: ErrorCode.replyWithheld,
  uncleared: ErrorCode.approvalNotGiven,
  abandoned: ErrorCode.internalError,
};

export function refusalAnswer(policy: Policy, id: Id, call: OpenCall, refusal: Refusal): string {
  const { kind, ruleIds, reasons } = refusal;
  const message = refusalText(call.caller.name, refusal);
  // Only a tool's result has a way to say that it failed.
  return policy.refusal === 'result' && call.method === 'tools/call'
    ? resultAnswer(id, toolResult(message, true))
    : errorAnswer(id, CODES[kind], message, { ruleIds, reasons, callId: call.callId });
}
