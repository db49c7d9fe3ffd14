import type { FactFinding } from '../facts/types.ts';
import { findingOf, type RuleId } from '../shared/rules.ts';
import { findPoison } from './poison.ts';

/** The name under which a server's `instructions` are pinned. No tool has it. */
export const INSTRUCTIONS = '';

export interface PinOwner {
  /** The given name, else the package, image, script or URL without its version. */
  readonly key: string;
  readonly name: string;
}

/** What was accepted for one tool, and what the server offers now. Both are canonical JSON. */
export interface Standing {
  readonly name: string;
  readonly pinned: string | undefined;
  readonly offered: string;
}

export function labelOf(name: string): string {
  return name === INSTRUCTIONS ? '(instructions)' : name;
}

export function poisonIn({ offered }: Standing): ReturnType<typeof findPoison> {
  return findPoison(JSON.parse(offered));
}

/**
 * The evidence is in our words alone: it reaches the model, and the new text must not.
 * `stops` says whether the policy lets a finding stop a call.
 */
export function findingsOf(standing: Standing, stops: (finding: FactFinding) => boolean): FactFinding[] {
  if (standing.pinned === standing.offered) return [];
  const finding = (ruleId: RuleId, evidence: string): FactFinding => ({ ...findingOf(ruleId, evidence), about: {} });
  const poison = poisonIn(standing);
  const evidence = poison ? `it ${poison.problem}` : 'it waits for review';
  if (standing.pinned === undefined) return [finding(poison ? 'tool-poisoning' : 'tool-added', evidence)];
  // The person who is asked about a change sees this too. A policy that lets changes through has not let poison through.
  const change = finding('tool-rug-pull', evidence);
  return poison && !stops(change) ? [change, finding('tool-poisoning', evidence)] : [change];
}
