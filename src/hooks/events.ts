import type { After, Before, Dialect, HookEvent, Prompt } from '../clients/dialects/dialect.ts';
import type { Gate } from '../gate/gate.ts';
import { openCall } from '../gate/open-call.ts';
import type { JsonObject } from '../shared/json.ts';
import { BUILTIN, PROBE_CONVERSATION } from '../shared/types.ts';
import { noteHookCall } from '../store/hook-calls.ts';
import { type Store, unlessUnusable } from '../store/store.ts';
import { requirePlainParts } from './batches.ts';
import { type Conversation, noteWrittenPrompts, typedIn } from './conversation.ts';
import { type KeptCall, OpenCalls } from './open-calls.ts';
import { passCall, passResult, review } from './passing.ts';
import { requireReadable } from './readable.ts';
import { targetOf } from './servers.ts';
import { followTasks } from './tasks.ts';

/** Everything around one event. */
export interface Setting {
  readonly dialect: Dialect;
  readonly conversation: Conversation;
  readonly state: Store;
  gateFor(server: string): Gate;
  /** From now on, an edit of the policy reaches the gate. */
  followPolicy(gate: Gate): void;
}

/** What to tell the client. Undefined leaves the call to its own permissions, and a result as it is. */
export async function answerEvent(event: HookEvent, setting: Setting): Promise<JsonObject | undefined> {
  if (event.kind === 'before') return beforeTool(event, setting);
  if (event.kind === 'after') return afterTool(event, setting);
  if (event.kind === 'prompt') await notePrompt(event, setting);
  return undefined;
}

async function beforeTool({ use }: Before, setting: Setting): Promise<JsonObject | undefined> {
  const { dialect, conversation, state } = setting;
  const { party, scope, runId } = conversation;
  const { server, call, wrapped } = await targetOf(use, dialect, conversation, state);
  if (wrapped) {
    const announce = (): void =>
      wrapped.door.announce(wrapped.wrapper, call.arguments, `${runId}-${process.pid}`, party);
    // The wrapper decides the call and sees its end, whether or not it is told whose it is.
    unlessUnusable(() => remember(setting, announce));
    return undefined;
  }
  if (server === BUILTIN) requireReadable(use);
  const gate = setting.gateFor(server);
  const parts = dialect.partsOf?.(use);
  if (parts && !gate.engine.observes) requirePlainParts(parts, gate.engine, party);
  let isKept = false;
  const passing = passCall(gate, dialect, { ...call, party }, (open, asked) => {
    isKept = true;
    remember(setting, () => {
      new OpenCalls(state, scope).keep(use, { ...open, asked }, gate.redactor);
      if (server === BUILTIN) noteWrittenPrompts(state, conversation, use.input);
    });
  });
  if (gate.waiting.held.size > 0) setting.followPolicy(gate);
  const answer = await passing;
  // A hook that refuses has been called too.
  if (!isKept) unlessUnusable(() => remember(setting));
  return answer;
}

async function afterTool(event: After, setting: Setting): Promise<JsonObject | undefined> {
  const { dialect, conversation, state } = setting;
  const kept = unlessUnusable(() => new OpenCalls(state, conversation.scope).take(event.use));
  const call = kept ?? (await reopened(event, setting));
  if (!call) return undefined;
  const gate = setting.gateFor(call.caller.server);
  // With no usable store, a task counts as untrusted, and the gate reports that it cannot remember the result.
  const readsUntrusted =
    gate.engine.taint && (unlessUnusable(() => followTasks(state, conversation.scope, dialect, call, event)) ?? true);
  return passResult(gate, dialect, readsUntrusted ? { ...call, isUntrusted: true } : call, event);
}

/** For a result whose call was not kept, as when the hook was installed while it ran. Undefined where a wrapper has it. */
async function reopened({ use }: After, setting: Setting): Promise<KeptCall | undefined> {
  const { dialect, conversation, state } = setting;
  const { server, call, wrapped } = await targetOf(use, dialect, conversation, state);
  if (wrapped) return undefined;
  const { engine } = setting.gateFor(server);
  const { subject } = engine.examine(call);
  const labels = engine.labelsOf(subject, subject.facts);
  return openCall(call.method, engine.callerOf(call.name, subject.categories, conversation.party), { subject, labels });
}

async function notePrompt(event: Prompt, { conversation, state, gateFor }: Setting): Promise<void> {
  const typed = typedIn(state, conversation, event);
  if (typed) gateFor(BUILTIN).engine.taint?.noteTyped(conversation.party.conversation, typed);
  for (const { id, text, outputFile } of event.notices ?? []) {
    const call = new OpenCalls(state, conversation.scope).take({ id });
    const result = { output: text, outputFile, hasFailed: false };
    if (call) await review(gateFor(call.caller.server), { ...call, isSaved: false }, result, true);
  }
}

/** One commit serves both `work` and the note that the hook was called. */
function remember({ state, dialect, conversation }: Setting, work?: () => void): void {
  state.transaction(() => {
    if (conversation.party.conversation !== PROBE_CONVERSATION) noteHookCall(state, dialect.client);
    work?.();
  });
}
