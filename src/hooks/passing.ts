// One call or one result, taken through the gate and waited for.

import type { After, Dialect } from '../clients/dialects/dialect.ts';
import type { CallAnswer, CallDoor, Door, Prompter, Result, ResultAnswer } from '../gate/door.ts';
import type { Gate } from '../gate/gate.ts';
import type { OpenCall } from '../gate/open-call.ts';
import type { Step } from '../gate/recorder.ts';
import { refusalText } from '../gate/refusals.ts';
import { CANCELLED } from '../gate/waiting.ts';
import { canonical } from '../pins/canonical.ts';
import { elapsedMs } from '../shared/clock.ts';
import { isObject, type JsonObject } from '../shared/json.ts';
import type { Call } from '../shared/types.ts';
import type { KeptCall } from './open-calls.ts';

/** `protect` gives a hook 300 seconds, after which most clients would run the call. */
const STOP_ASKING_MS = 280_000;
const GIVE_UP_MS = 285_000;
const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;
const MASKED = 'The tool ran. Its output held a secret, which Portcullis has masked:';
const LEFT_OUT = '[An attachment is left out.]';
const RAN_AFTER_ASKING = 'The client ran it after its own prompt';

/** Undefined where the client needs no answer. */
export async function passCall(
  gate: Gate,
  dialect: Dialect,
  call: Call,
  keep: NonNullable<CallDoor['keep']>,
): Promise<JsonObject | undefined> {
  const prompter: Prompter | undefined = dialect.ask && { way: 'hand-over' };
  const identity = (): string => canonical([call.method, call.name, call.arguments]);
  const answer = await through<CallAnswer>(gate, prompter, (door) => gate.admit(call, { ...door, identity, keep }));
  if (answer.kind === 'refused') return dialect.deny(refusalText(call.name, answer.refusal));
  return answer.kind === 'released' ? undefined : dialect.ask?.(answer.question);
}

export async function passResult(
  gate: Gate,
  dialect: Dialect,
  call: KeptCall,
  event: After,
): Promise<JsonObject | undefined> {
  gate.recorder.noteArguments(call.callId, event.use.input);
  if (call.asked) {
    // That it ran is all that we see. A person may have said yes, or another hook.
    const outcome = {
      decision: 'allowed',
      action: call.asked.action,
      clearance: { approval: { approver: 'client' } },
    } as const;
    gate.recorder.record([gate.entry(call, 'decision', { ...call.asked, reasons: [RAN_AFTER_ASKING] }, outcome)]);
  }
  const answer = await review(gate, call, event, dialect.isPastRecall?.(event) ?? false);
  if (answer.kind === 'refused') return dialect.withhold(refusalText(call.caller.name, answer.refusal), event);
  if (answer.masked === undefined) return undefined;
  const output: unknown = JSON.parse(answer.masked);
  return dialect.rewrite?.(output, event) ?? dialect.withhold([MASKED, ...wordsIn(output)].join('\n'), event);
}

/** A result for a client that takes only a text in its place, where an image would be pages of base64. */
function wordsIn(output: unknown): string[] {
  if (typeof output === 'string') return [output];
  if (Array.isArray(output)) return output.flatMap(wordsIn);
  if (!isObject(output)) return [];
  const { text, content, resource, data, blob, inlineData } = output;
  if (typeof text === 'string') return [text];
  if (inlineData || (output.mimeType && (data || blob))) return [LEFT_OUT];
  const parts = Array.isArray(content) && content.length > 0 ? content : resource;
  return parts ? wordsIn(parts) : [JSON.stringify(output)];
}

export async function review(
  gate: Gate,
  call: OpenCall,
  { output: given, outputFile, hasFailed }: Pick<After, 'output' | 'outputFile' | 'hasFailed'>,
  isPastRecall: boolean,
): Promise<ResultAnswer> {
  const output = given ?? '';
  const text = JSON.stringify(output);
  const result: Result = {
    output,
    outputFile,
    text,
    hasFailed,
    isPastRecall,
    masked: (redactor) => redactor.maskJsonText(text),
  };
  return through<ResultAnswer>(gate, undefined, (door) => gate.review(call, result, door));
}

function through<Answer>(
  gate: Gate,
  prompter: Prompter | undefined,
  start: (door: Door<Answer>) => Step<Answer | undefined>,
): Promise<Answer> {
  return new Promise((conclude) => {
    const step = start({ conclude, prompter: async () => prompter });
    // Nothing may follow a hook's answer, so no record is put off.
    const answer = gate.recorder.settleOne({ ...step, isRoutine: false });
    if (answer === undefined) endInTime(gate);
    else conclude(answer);
  });
}

function endInTime({ waiting }: Gate): void {
  const giveUp = (reason: string): void => {
    for (const held of waiting.held) held.refuse({ ...CANCELLED, reasons: [reason] });
  };
  setTimeout(() => waiting.noteClientLeft(), STOP_ASKING_MS - elapsedMs());
  setTimeout(() => giveUp("It was not cleared within the client's time limit"), GIVE_UP_MS - elapsedMs());
  for (const signal of STOP_SIGNALS) process.on(signal, () => giveUp('The client cancelled the call'));
}
