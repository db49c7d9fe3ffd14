// What a hook says, and records, about an event that never reached a verdict.
import { AuditLog } from '../../audit/audit-log.ts';
import { newCallId } from '../../audit/ids.ts';
import { openAudit } from '../../audit/schema.ts';
import type { After, Before, Dialect, HookEvent } from '../../clients/dialects/dialect.ts';
import { hookFileOf } from '../../clients/hook-files.ts';
import { thisMachine } from '../../clients/locations.ts';
import { type Conversation, unknownConversation } from '../../hooks/conversation.ts';
import { OpenCalls } from '../../hooks/open-calls.ts';
import { UnreadableEvent } from '../../hooks/readable.ts';
import { compileFloor, readFloor } from '../../policy/floor.ts';
import type { Policy } from '../../policy/policy.ts';
import { secretValuesOf } from '../../secrets/known-values.ts';
import { Redactor } from '../../secrets/redactor.ts';
import { messageOf } from '../../shared/errors.ts';
import type { JsonObject } from '../../shared/json.ts';
import { printable } from '../../shared/terminal.ts';
import { BUILTIN, type Mode } from '../../shared/types.ts';
import { unlessUnusable } from '../../store/store.ts';
import { engineOptions } from '../common/engine-setup.ts';
import type { PolicyFlags } from '../common/options.ts';
import { policyFor } from '../common/policy-setup.ts';
import { readSettings, type Settings } from '../common/settings.ts';
import { write } from './hook-streams.ts';

/** What was known when the fault came. */
export interface Known {
  /** That of the client which sent the event. It may not be the one whose hook this is. */
  sender: Dialect;
  event?: HookEvent | undefined;
  conversation?: Conversation;
  settings?: Settings;
  policy?: Policy;
}

interface Fault {
  readonly ruleId: string;
  readonly cause: string;
  readonly mode: Mode;
}

export async function answerFault(
  dialect: Dialect,
  flags: PolicyFlags,
  known: Known,
  error: unknown,
): Promise<JsonObject | undefined> {
  const { sender, event, policy } = known;
  const cause = printable(new Redactor().text(messageOf(error), 1000).text).replace(/(?<![.!?])$/, '.');
  const wanted = policy?.mode ?? flags.mode ?? (await homeMode(flags)) ?? 'protect';
  const floor = policy ? policy.floor : await compileFloor(readFloor());
  const mode = wanted === 'observe' && floor && !floor.observes ? 'protect' : wanted;
  const ruleId = error instanceof UnreadableEvent ? 'invalid-message' : 'internal-error';
  if (event && 'use' in event) record(event, known, flags, { ruleId, cause, mode });
  if (mode === 'observe' || (event && !('use' in event))) {
    await write('stderr', `portcullis: ${cause}`);
    return event ? undefined : dialect.pass;
  }
  const file = hookFileOf(dialect.client, thisMachine());
  const repair = `A person can find the cause with "portcullis doctor", or remove the hook from ${file}.`;
  if (event?.kind === 'after')
    return sender.withhold(`The tool ran, but Portcullis could not inspect its result: ${cause} ${repair}`, event);
  const text = `Portcullis could not decide the call, so it is refused: ${cause} ${repair}`;
  // The line that `protect` writes for `observe` hides our status from the client.
  if (event || flags.mode === 'observe') return sender.deny(text);
  await write('stderr', text);
  process.exit(2);
}

/** For a fault that came before the event's own policy was known. */
async function homeMode(flags: PolicyFlags): Promise<Mode | undefined> {
  try {
    return (await policyFor(flags, readSettings(flags), { readOnly: true })).initial.mode;
  } catch {
    return undefined;
  }
}

function record(event: Before | After, known: Known, flags: PolicyFlags, { ruleId, cause, mode }: Fault): void {
  const { sender, settings, policy, conversation = unknownConversation(sender.client, event) } = known;
  if (!settings) return;
  const { name, input, mcp } = event.use;
  const passes = mode === 'observe' || (event.kind === 'after' && sender.isPastRecall?.(event));
  try {
    const calls = new OpenCalls(settings.state, conversation.scope);
    const open = event.kind === 'after' ? unlessUnusable(() => calls.take(event.use)) : undefined;
    const options = engineOptions(flags, settings, {
      name: open?.caller.server ?? mcp?.server ?? BUILTIN,
      folders: [],
    });
    const run = { ...options, runId: conversation.runId };
    const redactor = new Redactor(secretValuesOf({ ...settings.variables, ...process.env }, []));
    const store = openAudit(settings.auditPath);
    new AuditLog({ store, run, redactor, mirrorDirectory: undefined }).append([
      {
        callId: open?.callId ?? newCallId(),
        phase: event.kind === 'before' ? 'request' : 'response',
        method: 'tools/call',
        tool: open?.caller.name ?? mcp?.tool ?? name,
        party: conversation.party,
        profile: policy?.profile ?? '',
        mode,
        decision: passes ? 'flagged' : 'blocked',
        action: 'deny',
        ruleIds: [ruleId],
        reason: `It could not be checked: ${cause}`,
        durationMs: 0,
        arguments: event.kind === 'before' && ruleId !== 'invalid-message' ? input : undefined,
      },
    ]);
    store.leave();
  } catch {
    // The log may be the very fault, and the answer does not depend on it.
  }
}
