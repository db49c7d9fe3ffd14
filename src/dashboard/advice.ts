// The one thing to tell a person about a call that a rule stopped or objected to.
import { areLiftable, namesFloor } from '../engine/liftable.ts';
import { at } from '../shared/json.ts';
import { RULES, type Rule } from '../shared/rules.ts';
import type { Outcome } from './outcome.ts';
import type { CallAdvice, FullRecord } from './shapes.ts';

const DOCTOR = 'No rule objected: Portcullis itself had a fault. Run "portcullis doctor".';
/** For the grounds that are no built-in rule. */
const OTHER_ADVICE: Readonly<Record<string, string>> = {
  'project-policy':
    'The rule is in a project\'s file that is not trusted. Change that file, or run "portcullis trust".',
  judge: 'Read the judge\'s reasoning. To be asked instead, set the tool to "approve_high" in a profile.',
  'judge-unavailable': 'The judge did not answer. Check its settings with "portcullis doctor".',
  sandbox: 'The policy sends it to the sandbox, so no exception helps. Remove the cause, or change that rule.',
  'secret-in-reply': 'What is done with a secret in a reply is set by secrets.replies in the policy.',
  'invalid-message': 'No setting lets such a message pass. Report it to the makers of the program that sent it.',
  cancelled: 'Nobody refused it. If it is still wanted, have the agent try again.',
  'audit-unavailable': DOCTOR,
  'state-unavailable': DOCTOR,
  'internal-error': DOCTOR,
};
const OWN_RULE = 'The rule is one of your policy, and can be changed there.';
const FLOORS_RULE = "The rule is the floor's, so only an administrator can change it.";
const ABANDONED = 'If it is still wanted, have the agent try again.';
const RAN_AFTER_ASKING: readonly Outcome[] = ['approved', 'prompted'];

export function adviceOn(records: readonly FullRecord[], outcome: Outcome): CallAdvice | undefined {
  if (outcome === 'abandoned') return { text: ABANDONED, canExcept: false };
  const objections = records.filter(({ decision, approval }) => decision !== 'allowed' && !approval?.late);
  const last = objections.findLast(({ decision }) => decision === 'blocked') ?? objections[0];
  if (!last || last.decision === 'error' || last.ruleIds.length === 0) return undefined;
  const { ruleIds, phase } = last;
  if (namesFloor(last.reason))
    return { text: RAN_AFTER_ASKING.includes(outcome) ? undefined : FLOORS_RULE, canExcept: false };
  // They are the strictest first, but what no exception lifts has to be dealt with before the rest.
  const ruleId = ruleIds.find((id) => !areLiftable([id])) ?? (ruleIds[0] as string);
  const text = (at(RULES, ruleId) as Rule | undefined)?.advice ?? (at(OTHER_ADVICE, ruleId) as string) ?? OWN_RULE;
  const canExcept = outcome !== 'noted' && phase !== 'response' && ruleId !== 'sandbox' && areLiftable(ruleIds);
  return { text: RAN_AFTER_ASKING.includes(outcome) ? undefined : text, canExcept };
}
