import { sha256 } from '../shared/digest.ts';
import { UserError } from '../shared/errors.ts';
import { ACTIONS, type Action } from '../shared/types.ts';
import { type Condition, compileMatch, compileWhen } from './conditions.ts';
import type { ParsedPolicy } from './parse.ts';
import { isCategory, toolPattern } from './patterns.ts';
import type { KeyPath } from './positions.ts';
import { compileReplyTest, type ReplyTest } from './reply-patterns.ts';
import type { LongFormRule, PolicyDocument } from './schema.ts';
import type { Caller, Subject } from './subject.ts';
import type { Vacancy } from './vacancy.ts';

/** What one rule asks of a call. */
export interface Requirement {
  readonly action: Action;
  readonly ruleId: string;
  readonly reason: string;
  /** For the person: `file:line` of a policy's rule. */
  readonly origin?: string;
  /** Nothing below the floor lifts it. */
  readonly isFloors?: true;
  /** Set for a `once` rule, which is spent when its call goes through. */
  readonly once?: string;
  readonly webhook?: LongFormRule['webhook'];
  /** For `sandbox`, where a profile's entry has its own. */
  readonly network?: 'none' | 'bridge' | 'host' | undefined;
}

export interface PolicyFile extends ParsedPolicy {
  readonly path: string;
  readonly trusted: boolean;
  readonly vacancy?: Vacancy | undefined;
  readonly subfolder?: string | undefined;
  locate(path: KeyPath): string;
}

/** A call as one file's conditions see it. */
export type View = (subject: Subject) => Subject;

interface CompiledRule {
  readonly policy: CompiledPolicy;
  readonly requirement: Requirement;
  readonly expiresAt: number;
  readonly holds: Condition;
  readonly replyTest: ReplyTest | undefined;
}

interface CompiledPolicy {
  readonly name: string;
  readonly applies: Condition<Caller>;
}

const DEFAULT_PRIORITY = 100;
/** With no judge named, `judge` lets a call through, so it is matched as carefully as `allow`. */
const PERMITTING: readonly Action[] = ['allow', 'audit', 'judge'];
/** These would run or contact what the file names. */
const CLOSED_TO_STRANGERS: readonly Action[] = ['sandbox', 'webhook'];

/** The tool rules of one file, in both forms, compiled. Each file is evaluated alone. */
export class RuleSet {
  readonly #profile: ReturnType<typeof compileProfile>;
  readonly #onCalls: readonly CompiledRule[];
  readonly #onReplies: readonly CompiledRule[];
  readonly #fallback: Requirement;
  readonly #view: View;
  readonly hasReplyRules: boolean;

  constructor(file: PolicyFile, profile: string, home: string, view: View) {
    const rules = compileRules(file, home);
    this.#view = view;
    this.#profile = compileProfile(file, profile);
    this.#onCalls = rules.filter((rule) => !rule.replyTest);
    this.#onReplies = rules.filter((rule) => rule.replyTest);
    this.hasReplyRules = this.#onReplies.length > 0;
    const { default_action, policies: longForm } = file.document;
    const action = default_action ?? (longForm ? 'deny' : profilesOf(file.document) ? 'judge' : 'allow');
    this.#fallback = requirementIn(file, ['default_action'], {
      action,
      ruleId: 'default-action',
      reason: `No rule of the policy covers this call, and its default is ${action}`,
    });
  }

  evaluate(subject: Subject): Requirement[] {
    const seen = this.#view(subject);
    return this.#evaluate(subject, (rule) => rule.holds(seen));
  }

  /** True only where no arguments could get a call to this tool through. */
  alwaysDenies(subject: Subject, mayBeLifted: (ruleId: string) => boolean): boolean {
    const atBest = (rule: CompiledRule): boolean => rule.requirement.action !== 'deny' || rule.holds(subject);
    return this.#evaluate(subject, atBest).some(({ action, ruleId }) => action === 'deny' && !mayBeLifted(ruleId));
  }

  evaluateReply(caller: Caller, now: number, texts: () => readonly string[]): Requirement[] {
    return firstOfEachPolicy(this.#onReplies, caller, now, (rule) => rule.replyTest?.(texts()) ?? false);
  }

  #evaluate(subject: Subject, holds: (rule: CompiledRule) => boolean): Requirement[] {
    const matched = firstOfEachPolicy(this.#onCalls, subject, subject.now, (rule) => {
      const { once } = rule.requirement;
      return holds(rule) && !(once && subject.isSpent(once));
    });
    const entry = this.#profile.find(({ matches }) => matches(subject));
    if (entry) matched.push(entry.requirement);
    return matched.length > 0 || subject.keepsBooks ? matched : [this.#fallback];
  }
}

/** The rules of one policy stand together. */
function firstOfEachPolicy(
  rules: readonly CompiledRule[],
  caller: Caller,
  now: number,
  holds: (rule: CompiledRule) => boolean,
): Requirement[] {
  const matched: Requirement[] = [];
  let policy: CompiledPolicy | undefined;
  let isOpen = false;
  for (const rule of rules) {
    if (rule.policy !== policy) isOpen = rule.policy.applies(caller);
    policy = rule.policy;
    if (!isOpen || now >= rule.expiresAt || !holds(rule)) continue;
    matched.push(rule.requirement);
    isOpen = false;
  }
  return matched;
}

export function profilesOf(document: PolicyDocument): PolicyDocument['profiles'] {
  return document.profiles ?? document.roles;
}

/** The ids under which a file's own rules are recorded, in any of its profiles. */
export function ruleIdsOf(document: PolicyDocument): string[] {
  const patterns = Object.values(profilesOf(document) ?? {}).flatMap(({ tools }) => Object.keys(tools ?? {}));
  const names = (document.policies ?? []).map(({ name }) => name);
  return ['default-action', ...names, ...patterns.map((pattern) => `profile:${pattern}`)];
}

/** A stranger's file can only tighten, and none of its words, which could instruct a model, are passed on. */
function requirementIn(file: PolicyFile, path: KeyPath, requirement: Requirement): Requirement {
  const origin = file.locate(path);
  if (file.trusted) return { ...requirement, origin };
  const { action, once } = requirement;
  const namesJudge = (file.document.judge?.provider ?? 'none') !== 'none';
  const needsTrust = CLOSED_TO_STRANGERS.includes(action) || (action === 'judge' && namesJudge);
  const reason = "A rule in the project's policy file covers this call";
  return {
    // To pass such a rule over would let any edit of a trusted file loosen it.
    action: needsTrust ? 'approve' : action,
    reason: needsTrust ? `${reason}, and cannot be carried out while that file is not trusted` : reason,
    ruleId: 'project-policy',
    origin,
    ...(once && { once }),
  };
}

/** Those of all policies, by priority. */
function compileRules(file: PolicyFile, home: string): CompiledRule[] {
  const names = new Set<string>();
  const policies = (file.document.policies ?? []).map((policy, index) => {
    const path = ['policies', index];
    if (names.has(policy.name)) throw new UserError(`${file.locate(path)}: another policy is named "${policy.name}".`);
    names.add(policy.name);
    const compiled = { name: policy.name, applies: compileMatch(policy.match) };
    const rules = (policy.enabled === false ? [] : (policy.rules ?? [])).map((rule, position) =>
      compileRule(file, [...path, 'rules', position], compiled, rule, home),
    );
    return { priority: policy.priority || DEFAULT_PRIORITY, rules };
  });
  return policies.sort((left, right) => left.priority - right.priority).flatMap(({ rules }) => rules);
}

function compileRule(
  file: PolicyFile,
  path: KeyPath,
  policy: CompiledPolicy,
  rule: LongFormRule,
  home: string,
): CompiledRule {
  const { name } = policy;
  const requirement = requirementIn(file, path, {
    action: rule.action,
    ruleId: name,
    webhook: rule.webhook,
    reason: rule.message || `The policy "${name}" covers this call`,
    ...(rule.once && rule.action !== 'deny' && { once: sha256(JSON.stringify([file.path, name, rule])) }),
  });
  return {
    policy,
    requirement,
    expiresAt: rule.expires_at ?? Number.POSITIVE_INFINITY,
    holds: compileWhen(rule.when, PERMITTING.includes(rule.action) ? 'permits' : 'stops', home),
    replyTest: compileReplyTest(rule.when, (keys) => file.locate([...path, 'when', ...keys])),
  };
}

function compileProfile(file: PolicyFile, profile: string) {
  const heading = file.document.profiles ? 'profiles' : 'roles';
  return Object.entries(profilesOf(file.document)?.[profile]?.tools ?? {})
    .map(([pattern, { action, network }]) => ({
      rank: [
        pattern === '*' ? 2 : Number(isCategory(pattern)),
        pattern.match(/\*+|\?|\[/g)?.length ?? 0,
        -pattern.length,
        -ACTIONS.indexOf(action),
      ],
      matches: toolPattern(pattern),
      requirement: requirementIn(file, [heading, profile, 'tools', pattern], {
        action,
        network,
        ruleId: `profile:${pattern}`,
        reason: `The profile "${profile}" sets "${pattern}" to ${action}`,
      }),
    }))
    .sort((left, right) => left.rank.map((value, index) => value - (right.rank[index] ?? 0)).find(Boolean) ?? 0);
}
