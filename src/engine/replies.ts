import type { Policy } from '../policy/policy.ts';
import type { Caller } from '../policy/subject.ts';
import { stringsIn } from '../shared/json.ts';
import type { Category } from '../shared/types.ts';
import { asFloors, brokenFloor, callerForFloor, underDerivedName } from './floor.ts';
import { addUp, type Demand } from './verdict.ts';

/** What the response rules of the policy and the floor ask, the strictest first. */
export function decideReply(
  caller: Caller,
  reply: unknown,
  policy: Policy,
  categoriesForFloor: () => readonly Category[],
): Demand[] {
  const { floor } = policy;
  if (floor?.problem) return [brokenFloor(floor)];
  let texts: string[] | undefined;
  // As JSON, which Rampart's patterns are written for, and decoded, where a quote or a line break is itself.
  const textsOfReply = (): string[] => (texts ??= [JSON.stringify(reply), stringsIn(reply).join('\n')]);
  const demandsOf = ({ ruleSets }: Policy, asker: Caller): Demand[] =>
    ruleSets
      .filter((ruleSet) => ruleSet.hasReplyRules)
      .flatMap((ruleSet) => ruleSet.evaluateReply(asker, Date.now(), textsOfReply))
      .filter(({ action }) => action !== 'allow');
  const own = demandsOf(policy, caller);
  if (!floor?.ruleSets.some((ruleSet) => ruleSet.hasReplyRules)) return addUp(own, [], policy);
  const seen = callerForFloor({ ...caller, categories: [...caller.categories, ...categoriesForFloor()] });
  const floors = [...demandsOf(floor, seen), ...underDerivedName(seen, (renamed) => demandsOf(floor, renamed))];
  return addUp(
    own,
    floors.map((demand) => asFloors(demand, floor)),
    policy,
  );
}
