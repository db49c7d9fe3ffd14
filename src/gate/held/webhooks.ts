import { askWebhook } from '../../approval/webhook.ts';
import type { Demand } from '../../engine/verdict.ts';
import { mainCategory } from '../notices.ts';
import type { Parts } from '../parts.ts';
import { unrecorded } from '../refusals.ts';
import type { HeldCall } from './hold.ts';

/** Refuses the hold unless the endpoint lets the call go on, and that is on record. */
export async function passWebhook(parts: Parts, { hold, call }: HeldCall, { ruleId, webhook }: Demand): Promise<void> {
  const ruleIds = [ruleId];
  if (!webhook) hold.refuse({ kind: 'uncleared', ruleIds, reasons: ['Its rule names no webhook'] });
  if (!webhook || hold.signal.aborted) return;
  const { agent, session, categories } = hold.call.caller;
  const request = { call, category: mainCategory(categories), agent, session, policy: ruleId };
  const { kind, reason } = await askWebhook(
    { url: webhook.url, timeoutMs: webhook.timeout },
    request,
    parts.redactor,
    hold.signal,
  );
  if (hold.signal.aborted) return;
  hold.note({ webhook: { outcome: kind } });
  const passes = kind === 'allowed' || (kind === 'failed' && webhook.fail_open === true);
  const decision = kind === 'allowed' ? 'allowed' : passes ? 'flagged' : 'blocked';
  const grounds = { ruleIds, reasons: [reason] };
  if (!parts.recorder.record([hold.entry(decision, grounds, 'webhook_result')]))
    hold.refuse(unrecorded('denied', parts.recorder.lockHolder));
  if (!passes) hold.refuse({ kind: kind === 'denied' ? 'denied' : 'uncleared', ...grounds });
}
