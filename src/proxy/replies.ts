import type { Clearance } from '../audit/entry.ts';
import type { Result, ResultAnswer } from '../gate/door.ts';
import type { OpenCall } from '../gate/open-call.ts';
import { at } from '../shared/json.ts';
import { ErrorCode, errorAnswer } from '../wire/answers.ts';
import type { Id } from '../wire/ids.ts';
import type { Message } from '../wire/messages.ts';
import { DROPPED, type Handling, translated } from './handling.ts';
import type { Owed } from './held-requests.ts';
import { maskMessage } from './masking.ts';
import type { Asked } from './pending.ts';
import { refusalAnswer } from './refusals.ts';
import type { Relay } from './relay.ts';

/** Gives the gate what a call brought back: a reply, or the notification that ends its task. */
export function handleOutput(relay: Relay, message: Message, call: OpenCall, clearance?: Clearance): Handling {
  const { gate, held, client } = relay;
  const output = outputOf(message);
  const owed: Owed = { id: message.kind === 'response' ? message.id : undefined };
  const result: Result = {
    output,
    clearance,
    text: message.text,
    hasFailed: (message.kind === 'response' && Boolean(message.error)) || at(output, 'isError') === true,
    masked: (redactor) =>
      maskMessage(message, redactor, at(gate.engine.definitionOf(call.caller.name), 'outputSchema')),
  };
  const translate = (answer: ResultAnswer): string | undefined => {
    if (answer.kind === 'delivered') return answer.masked ?? message.text;
    return owed.id && refusalAnswer(gate.engine.policy, owed.id, call, answer.refusal);
  };
  const review = gate.review(call, result, {
    prompter: async () => (await import('./elicitation.ts')).prompterFor(relay),
    conclude(answer) {
      held.delete(owed);
      relay.send(client, translate(answer));
    },
  });
  if (review.held) held.add(owed, review.held);
  return translated(review, translate);
}

/** Answers for a server that cannot. `problem` is a whole sentence. */
export function handleLoss(relay: Relay, id: Id, { call, settle }: Asked, ruleId: string, problem: string): Handling {
  if (settle) {
    settle(undefined);
    return DROPPED;
  }
  const grounds = { ruleIds: [ruleId], reasons: [problem] };
  const code = ruleId === 'server-exited' ? ErrorCode.internalError : ErrorCode.replyWithheld;
  return {
    entry: call && relay.gate.entry(call, 'response', grounds, { decision: 'error', action: 'allow' }),
    finish: () => errorAnswer(id, code, `Portcullis: ${problem}`, { ...grounds, callId: call?.callId }),
  };
}

function outputOf(message: Message): unknown {
  if (message.kind === 'request') return message.params;
  if (message.error === undefined || message.error === null) return message.result;
  // Clients differ in which of the two they believe.
  return message.result === undefined ? message.error : { result: message.result, error: message.error };
}
