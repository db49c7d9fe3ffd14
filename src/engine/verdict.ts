import type { FactFinding } from '../facts/types.ts';
import { type Floor, type Policy, strictest } from '../policy/policy.ts';
import type { Requirement } from '../policy/rule-set.ts';
import type { Subject } from '../policy/subject.ts';
import { decidingRule, type GuardSetting, isOftenMeant } from '../shared/rules.ts';
import { ACTIONS, type Action, type Category, type Mode } from '../shared/types.ts';
import { asFloors, brokenFloor, findingsForFloor, subjectForFloor, underDerivedName } from './floor.ts';

export interface Demand extends Requirement {
  /** Set where a built-in rule made the demand. */
  readonly finding?: FactFinding;
}

export interface Verdict {
  /** `hold` means that a model, a person, a webhook or a sandbox has to clear it. `observe` carries none of it out. */
  readonly outcome: 'allow' | 'flag' | 'hold' | 'deny';
  /** The strictest action that any source asked for. */
  readonly action: Action;
  /** What makes the outcome more than `allow`, the strictest first. */
  readonly demands: readonly Demand[];
  /** The policy's rules that matched, whatever they ask. */
  readonly matched: readonly Requirement[];
  readonly findings: readonly FactFinding[];
  /** Findings that an exception lifted or whose rule is off. */
  readonly lifted: readonly FactFinding[];
}

const GUARD_ACTIONS: Readonly<Record<GuardSetting, Action>> = {
  off: 'allow',
  watch: 'audit',
  ask: 'approve',
  deny: 'deny',
};
const CHANGES_THINGS: readonly Category[] = ['write', 'exec', 'mcp-destructive', 'mcp-dangerous'];

/** A pure function of facts, findings and policy, so that `wrap` and `check` cannot disagree. */
export function decide(subject: Subject, found: readonly FactFinding[], policy: Policy): Verdict {
  const own = decideAlone(subject, found, policy);
  if (!policy.floor) return own;
  const floor = decideFloor(subject, found, policy.floor);
  const demands = addUp(own.demands, floor.demands, policy);
  const [owns, floors] = [new Set(own.findings.map(keyOf)), new Set(floor.findings.map(keyOf))];
  return {
    outcome: outcomeOf(demands),
    action: strictest(ACTIONS, own.action, [floor.action]),
    demands,
    matched: [...own.matched, ...floor.matched],
    findings: [...own.findings, ...floor.findings.filter((finding) => !owns.has(keyOf(finding)))],
    lifted: own.lifted.filter((finding) => !floors.has(keyOf(finding))),
  };
}

/** Where both ask the same the floor's comes first, so that it is the one that is named. */
export function addUp(own: readonly Demand[], floors: readonly Demand[], policy: Policy): Demand[] {
  const carriedOut = (demands: readonly Demand[], mode: Mode | undefined): readonly Demand[] =>
    mode === 'observe' && !policy.observes ? demands.map((demand) => ({ ...demand, action: 'audit' })) : demands;
  const ofFloor = carriedOut(floors, policy.floor?.mode);
  const said = new Set(ofFloor.flatMap(({ action, finding }) => (finding ? action + keyOf(finding) : [])));
  const isNews = ({ action, finding }: Demand): boolean => !finding || !said.has(action + keyOf(finding));
  return byStrictness([...ofFloor, ...carriedOut(own, policy.mode).filter(isNews)]);
}

function keyOf({ ruleId, evidence }: FactFinding): string {
  return `\n${ruleId}\n${evidence}`;
}

function decideFloor(subject: Subject, found: readonly FactFinding[], floor: Floor): Verdict {
  if (floor.problem !== undefined)
    return { outcome: 'deny', action: 'deny', demands: [brokenFloor(floor)], matched: [], findings: [], lifted: [] };
  const seen = subjectForFloor(subject);
  const verdict = decideAlone(seen, findingsForFloor(subject, found), floor);
  const more = underDerivedName(seen, (renamed) => decideAlone(renamed, [], floor).demands);
  return {
    ...verdict,
    action: strictest(
      ACTIONS,
      verdict.action,
      more.map(({ action }) => action),
    ),
    demands: [...verdict.demands, ...more].map((demand) => asFloors(demand, floor)),
    matched: verdict.matched.filter(({ ruleId }) => ruleId !== 'default-action'),
  };
}

function decideAlone(subject: Subject, found: readonly FactFinding[], policy: Policy): Verdict {
  const findings: FactFinding[] = [];
  const lifted: FactFinding[] = [];
  for (const finding of found) (isLifted(finding, subject, policy) ? lifted : findings).push(finding);
  const matched = policy.ruleSets
    .flatMap((ruleSet) => ruleSet.evaluate(subject))
    .map((rule) => unlessLifted(rule, subject, policy));
  const fromGuards = findings.map((finding) => ({
    action: GUARD_ACTIONS[settingFor(finding, policy)],
    ruleId: finding.ruleId,
    reason: `The call ${finding.reason}`,
    finding,
  }));
  const requirements = byStrictness([...fromGuards, ...matched]);
  const demands = requirements.filter(({ action }) => isNeeded(action, subject, findings, policy));
  return {
    outcome: outcomeOf(demands),
    action: requirements[0]?.action ?? 'allow',
    demands,
    matched,
    findings,
    lifted,
  };
}

export function byStrictness(demands: readonly Demand[]): Demand[] {
  return demands.toSorted((left, right) => ACTIONS.indexOf(right.action) - ACTIONS.indexOf(left.action));
}

export function isAboutPin({ finding }: Demand): boolean {
  return finding?.ruleId.startsWith('tool-') ?? false;
}

/** What stands in the way of a call now, and did not when it was cleared. */
export function demandsSince(cleared: Verdict, now: Verdict): Demand[] {
  const identityOf = ({ ruleId, action, finding, isFloors }: Demand): string => {
    // The same words may by now mean another branch or file.
    const { deeds = [], paths = [] } = finding?.about ?? {};
    const targets = [...deeds, ...paths].map(({ target }) => target);
    return [ruleId, action, finding?.evidence, finding?.digest, isFloors, ...targets].join('\n');
  };
  // A yes accepts a definition, so a finding about one that is still there is about a newer change.
  const known = new Set(cleared.demands.filter((one) => !isAboutPin(one) || one.finding?.digest).map(identityOf));
  return now.demands.filter((demand) => demand.action !== 'audit' && !known.has(identityOf(demand)));
}

/** True only where no arguments could get a call to this tool through. */
export function isAlwaysDenied(subject: Subject, policy: Policy): boolean {
  return sidesOf(subject, policy).some(([read, { exceptions, ruleSets }]) => {
    const mayBeLifted = (id: string): boolean =>
      exceptions.some(({ ruleId, applies }) => ruleId === id && applies(read));
    return ruleSets.some((ruleSet) => ruleSet.alwaysDenies(read, mayBeLifted));
  });
}

export function isStopping(finding: FactFinding, subject: Subject, policy: Policy): boolean {
  return sidesOf(subject, policy).some(
    ([read, side]) => side.guards[decidingRule(finding)] !== 'watch' && !isLifted(finding, read, side),
  );
}

/** The policies whose demands count, each with its reading of the call. */
export function sidesOf(subject: Subject, policy: Policy): [Subject, Policy][] {
  const { floor } = policy;
  const sides: [Subject, Policy][] = policy.observes || policy.mode !== 'observe' ? [[subject, policy]] : [];
  if (floor && !floor.observes && floor.problem === undefined) sides.push([subjectForFloor(subject), floor]);
  return sides;
}

function settingFor({ ruleId, reason }: FactFinding, policy: Policy): GuardSetting {
  return isOftenMeant(ruleId, reason) ? policy.mildSetting(ruleId) : policy.guards[decidingRule({ ruleId, reason })];
}

function outcomeOf([first]: readonly Demand[]): Verdict['outcome'] {
  if (!first) return 'allow';
  if (first.action === 'audit') return 'flag';
  return first.action === 'deny' ? 'deny' : 'hold';
}

function isLifted(finding: FactFinding, subject: Subject, policy: Policy): boolean {
  const rule = decidingRule(finding);
  if (policy.guards[rule] === 'off') return true;
  const narrowed = { ...subject, facts: { ...subject.facts, ...finding.about } };
  return policy.exceptions.some(({ ruleId, holds }) => ruleId === rule && holds(narrowed));
}

/** A sandbox says where a call runs and not whether, so no exception takes a call out of it. */
function unlessLifted(rule: Requirement, subject: Subject, { exceptions }: Policy): Requirement {
  if (rule.action === 'allow' || rule.action === 'sandbox') return rule;
  const isExcepted = exceptions.some(({ ruleId, holds }) => ruleId === rule.ruleId && holds(subject));
  return isExcepted ? { ...rule, action: 'allow', reason: 'An exception lifts this rule for the call' } : rule;
}

/** With no model to score a call, what it does and what the guards found stand in for the score. */
function isNeeded(action: Action, subject: Subject, findings: readonly FactFinding[], policy: Policy): boolean {
  if (action === 'allow') return false;
  if (policy.judge) return true;
  if (action !== 'approve_high' && action !== 'approve_medium') return action !== 'judge';
  return (
    subject.categories.some((category) => CHANGES_THINGS.includes(category)) ||
    findings.some(({ severity }) => severity === 'high' || action === 'approve_medium')
  );
}
