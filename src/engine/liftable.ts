import { UNLIFTABLE } from '../shared/rules.ts';

/** For a pin, an exception would be wider than accepting the one definition. */
const PIN_RULES = ['tool-poisoning', 'tool-added', 'tool-rug-pull'];
const STRANGER = 'project-policy';
const FLOOR_MARK = '[the floor, ';
/** Grounds for a refusal that are no rule of any policy. */
const FAULTS = [
  'invalid-message',
  'audit-unavailable',
  'state-unavailable',
  'floor-unavailable',
  'internal-error',
  'cancelled',
];

/** Whether an exception can help a call that these rules stopped. */
export function areLiftable(ruleIds: readonly string[]): boolean {
  const fixed = [UNLIFTABLE, STRANGER, ...PIN_RULES, ...FAULTS];
  return ruleIds.length > 0 && !ruleIds.some((ruleId) => fixed.includes(ruleId));
}

export function floorMark(origin: string | undefined): string {
  return `${FLOOR_MARK}${origin}]`;
}

/** A record says only in its reason that a rule was the floor's. */
export function namesFloor(reason: string | undefined): boolean {
  return reason?.includes(FLOOR_MARK) ?? false;
}

export function exceptCommand(callId: string): string {
  return `To allow just this: portcullis except ${callId}`;
}
