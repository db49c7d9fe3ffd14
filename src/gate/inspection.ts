import { distinct, reasonOf } from '../engine/explain.ts';
import { byStrictness, type Demand } from '../engine/verdict.ts';
import { mask } from '../secrets/mask.ts';
import { dashboardsExposedBy } from '../store/dashboards.ts';
import type { Result } from './door.ts';
import type { OpenCall } from './open-call.ts';
import type { Parts } from './parts.ts';
import { faultOf } from './refusals.ts';

export interface Inspection {
  /** The strictest first. */
  readonly demands: readonly Demand[];
  /** The text to deliver instead of the result's own. */
  readonly masked?: string | undefined;
}

const SECRET = {
  ruleId: 'secret-in-reply',
  reason: 'The reply holds a secret',
  origin: 'secrets.replies in the policy',
};

/** Whatever `secrets.replies` says, since a model that has it could grant approvals. */
const TOKEN: Demand = { ruleId: SECRET.ruleId, reason: "The reply holds the dashboard's token", action: 'audit' };

/** Everything that is asked of a call's output before the client may have it. */
export function inspect(parts: Parts, call: OpenCall, result: Result): Inspection {
  const { engine, redactor } = parts;
  const { output, text } = result;
  try {
    const demands: Demand[] = engine
      .assessReply(call.caller, output)
      .map((demand) => ({ ...demand, reason: reasonOf(demand, redactor) }));
    const { secretReplies } = engine.policy;
    let masked = secretReplies === 'pass' ? undefined : result.masked(redactor);
    if (masked !== undefined) demands.push({ ...SECRET, action: secretReplies === 'block' ? 'deny' : 'audit' });
    for (const { token } of dashboardsExposedBy([masked ?? text], engine.state)) {
      masked = (masked ?? text).replaceAll(token, mask('api-key'));
      demands.push(TOKEN);
    }
    // The file can be read also where this result is withheld.
    if (call.isUntrusted && result.outputFile)
      engine.taint?.noteOutputFile(call.caller.conversation, result.outputFile);
    const reachesModel = engine.observes || result.isPastRecall || demands.every(({ action }) => action === 'audit');
    if (reachesModel) remember(parts, call, output);
    return { demands: distinct(byStrictness(demands)), masked: engine.observes ? undefined : masked };
  } catch (error) {
    return { demands: [{ ...faultOf(parts.tell, `inspect the reply of ${call.caller.name}`, error), action: 'deny' }] };
  }
}

function remember(parts: Parts, call: OpenCall, output: unknown): void {
  const { callId, caller, isUntrusted = false, location = '' } = call;
  const origin = { server: caller.server, tool: caller.name, location, callId, conversation: caller.conversation };
  if (parts.engine.taint?.noteResult(origin, output, isUntrusted, parts.redactor) === false) {
    parts.tell(
      `there is no room to remember the result of ${caller.name}, so new hosts and recipients ask for an hour.`,
    );
  }
}
