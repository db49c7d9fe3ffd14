// What the floor makes of a call, and how that adds up with the user's verdict.
import type { FactFinding } from '../facts/types.ts';
import type { Floor, Policy } from '../policy/policy.ts';
import type { Requirement } from '../policy/rule-set.ts';
import { type Caller, DEFAULT_IDS, type Subject } from '../policy/subject.ts';
import { GUARD_RULES, UNLIFTABLE } from '../shared/rules.ts';

/** Flags choose the agent and the session, so the floor is not told of them. */
export function callerForFloor<Given extends Caller>(caller: Given): Given {
  return { ...caller, ...DEFAULT_IDS };
}

export function subjectForFloor({ floorView, ...subject }: Subject): Subject {
  return callerForFloor({ ...subject, ...floorView?.reading });
}

/**
 * A flag can also rename the server, so the rules that name it as its command does hold as well. Only those: a default
 * or a catch-all would refuse a server that the floor allows under its given name.
 */
export function underDerivedName<Given extends Caller, Asked extends Requirement>(
  caller: Given,
  demandsOf: (caller: Given) => readonly Asked[],
): Asked[] {
  const { server, derivedName = server } = caller;
  if (derivedName === server) return [];
  const keyOf = ({ origin, ruleId, action }: Asked): string => [origin, ruleId, action].join('\n');
  const known = new Set([caller, { ...caller, server: '' }].flatMap(demandsOf).map(keyOf));
  return demandsOf({ ...caller, server: derivedName }).filter((demand) => !known.has(keyOf(demand)));
}

/** What the guards found in the user's reading of a call says nothing about another reading. */
export function findingsForFloor({ floorView }: Subject, found: readonly FactFinding[]): readonly FactFinding[] {
  if (!floorView) return found;
  const holdsInBoth = ({ ruleId }: FactFinding): boolean =>
    !Object.hasOwn(GUARD_RULES, ruleId) || ruleId === UNLIFTABLE;
  return [...floorView.findings, ...found.filter(holdsInBoth)];
}

/** One entry a pattern, since both sides read the same count. */
export function countedFor(subject: Subject, { counted, floor }: Policy): ReturnType<Policy['counted']> {
  if (!floor) return counted(subject);
  const seen = subjectForFloor(subject);
  const names = [seen.server, seen.derivedName ?? []].flat();
  const all = [...counted(subject), ...names.flatMap((server) => floor.counted({ ...seen, server }))];
  return [...new Set(all.map(({ pattern }) => pattern))].map((pattern) => {
    const same = all.filter((entry) => entry.pattern === pattern);
    return {
      pattern,
      upTo: Math.max(...same.map(({ upTo }) => upTo)),
      windowMs: Math.max(...same.map(({ windowMs }) => windowMs)),
    };
  });
}

/** Marks it, and says where it stands. The user's judge could score anything low, so without its own a person is asked. */
export function asFloors<Given extends Requirement & { readonly finding?: FactFinding }>(
  demand: Given,
  floor: Floor,
): Given {
  const [file] = floor.files;
  const rule = demand.finding?.ruleId;
  const origin = demand.origin ?? file?.locate(rule && file.document.guards?.[rule] ? ['guards', rule] : ['mode']);
  const action = !floor.judge && demand.action.startsWith('approve') ? 'approve' : demand.action;
  return { ...demand, origin, action, isFloors: true };
}

export function brokenFloor({ path, problem }: Floor): Requirement {
  const reason = `The administrator's policy cannot be used, so every call is refused: ${problem}`;
  return { action: 'deny', ruleId: 'floor-unavailable', reason, origin: path, isFloors: true };
}
