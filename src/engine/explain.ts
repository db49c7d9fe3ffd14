import type { Policy } from '../policy/policy.ts';
import type { Subject } from '../policy/subject.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { RULES, UNLIFTABLE } from '../shared/rules.ts';
import { printable } from '../shared/terminal.ts';
import { areLiftable, exceptCommand, floorMark } from './liftable.ts';
import { exceptionsFor, isObstacle } from './narrowest.ts';
import type { Demand } from './verdict.ts';

const EVIDENCE_LENGTH = 300;
const MAX_EXCEPTION_LENGTH = 600;

/** One demand for each rule: a command may trip the same rule a thousand times. */
export function distinct(demands: readonly Demand[]): Demand[] {
  const ruleIds = new Set<string>();
  return demands.filter(({ ruleId }) => !ruleIds.has(ruleId) && ruleIds.add(ruleId));
}

/** Why, in a sentence that is fit for the model. */
export function reasonOf({ reason, finding, isFloors, origin }: Demand, redactor: Redactor): string {
  const why = finding ? `${reason}: ${printable(redactor.text(finding.evidence, EVIDENCE_LENGTH).text)}` : reason;
  // The reason of a broken floor may quote its file.
  return isFloors ? `${redactor.text(why).text.replace(/\.$/, '')} ${floorMark(origin)}` : why;
}

/** The narrow way to allow a call that these demands stop. This is for the person only. */
export function remedyOf(demands: readonly Demand[], callId: string): string {
  const obstacles = demands.filter(isObstacle);
  const isLiftable = areLiftable(obstacles.map(({ ruleId }) => ruleId)) && !obstacles.some(({ isFloors }) => isFloors);
  const command = isLiftable ? exceptCommand(callId) : '';
  return `${adviceOn(demands)} ${command}`.trim();
}

/** The same for a call that has no record, and so no id to give to `except`. */
export function remedyWithoutRecord(
  demands: readonly Demand[],
  subject: Subject,
  policy: Policy,
  redactor: Redactor,
): string {
  const advice = adviceOn(demands);
  const exceptions = exceptionsFor(demands.filter(isObstacle), subject);
  if (typeof exceptions === 'string' || exceptions.length === 0) return advice;
  const shown = redactor.text(JSON.stringify(exceptions).slice(1, -1), MAX_EXCEPTION_LENGTH);
  if (shown.truncated || shown.redacted) return advice;
  return `${advice} To allow just this, add to "exceptions" in ${policy.files[0]?.path}: ${shown.text}`;
}

/** What no exception lifts has to be dealt with first. */
function adviceOn(demands: readonly Demand[]): string {
  const floors = demands.find((each) => isObstacle(each) && each.isFloors && each.ruleId !== UNLIFTABLE);
  if (floors) return `Only an administrator can change that, at ${floors.origin}.`;
  const demand = demands.find((each) => isObstacle(each) && !areLiftable([each.ruleId])) ?? demands[0];
  if (!demand) return '';
  return demand.finding
    ? (demand.finding.advice ?? RULES[demand.finding.ruleId].advice)
    : `The rule is at ${demand.origin}.`;
}
