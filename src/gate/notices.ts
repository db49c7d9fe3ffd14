import type { Facts } from '../facts/types.ts';
import { messageOf } from '../shared/errors.ts';
import type { Category } from '../shared/types.ts';
import type { OpenCall } from './open-call.ts';
import type { Parts } from './parts.ts';
import { type Grounds, sentences } from './refusals.ts';

/** Rampart's receivers know one category for each tool. This is the order in which it would pick. */
const PRECEDENCE: readonly Category[] = ['mcp-destructive', 'exec', 'write', 'fetch', 'read', 'mcp-dangerous'];

export function mainCategory(categories: readonly Category[]): Category {
  return PRECEDENCE.find((category) => categories.includes(category)) ?? 'mcp';
}

/** Sends what the policy's `notify` asks for. No call waits for it, but the end of the process does. */
export function notify(
  parts: Parts,
  action: 'deny' | 'watch' | 'ask',
  { caller, location }: OpenCall,
  { ruleIds, reasons }: Grounds,
  facts?: Facts,
): void {
  for (const side of [parts.engine.policy, parts.engine.policy.floor]) {
    const target = side?.notify;
    if (!target?.on?.includes(action) || side?.observes) continue;
    const command = facts?.commands[0]?.text ?? location ?? caller.name;
    const event = { action, command, tool: mainCategory(caller.categories), agent: caller.agent };
    const sending = import('../approval/notify.ts')
      .then(({ sendNotification }) =>
        sendNotification(target, { ...event, policy: ruleIds.join(', '), message: sentences(reasons) }, parts.redactor),
      )
      .catch(messageOf);
    parts.waiting.waitFor(sending.then((failure) => failure && parts.tell(`a notification was not sent: ${failure}.`)));
  }
}
