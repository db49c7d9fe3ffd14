import { hash } from 'node:crypto';
import type { FactFinding } from '../facts/types.ts';
import { findingOf, type RuleId } from '../shared/rules.ts';
import { LOCK_NAME } from '../shared/types.ts';
import { findPoison } from './poison.ts';

/** The name under which a server's `instructions` are pinned. No tool has it. */
export const INSTRUCTIONS = '';

const REPAIR_LOCK = `Restore ${LOCK_NAME}, or write it anew with "portcullis lock".`;
const UPDATE_LOCK =
  'Read the change with "portcullis lock --check". If you want it, run "portcullis lock", then "portcullis trust".';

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
  /** Set where the project's lock does not hold what is offered. `pinned` is then only what the model may see instead. */
  readonly drift?: Drift;
}

export interface Drift {
  readonly locked: string | undefined;
  readonly isUnreadable: boolean;
  /** How it stands by the home's pins alone. Their findings add to the lock's. */
  readonly home: Standing;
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
  if (standing.drift) return findingsOfDrift(standing.drift, stops);
  if (standing.pinned === standing.offered) return [];
  const finding = (ruleId: RuleId, evidence: string): FactFinding => ({ ...findingOf(ruleId, evidence), about: {} });
  const poison = poisonIn(standing);
  const evidence = poison ? `it ${poison.problem}` : 'it waits for review';
  if (standing.pinned === undefined) return [finding(poison ? 'tool-poisoning' : 'tool-added', evidence)];
  // The person who is asked about a change sees this too. A policy that lets changes through has not let poison through.
  const change = finding('tool-rug-pull', evidence);
  return poison && !stops(change) ? [change, finding('tool-poisoning', evidence)] : [change];
}

function findingsOfDrift(drift: Drift, stops: (finding: FactFinding) => boolean): FactFinding[] {
  const { locked, isUnreadable, home } = drift;
  const ruleId = locked === undefined ? 'tool-added' : 'tool-rug-pull';
  const evidence = isUnreadable ? `${LOCK_NAME} cannot be read` : `${LOCK_NAME} does not hold this definition`;
  const advice = isUnreadable ? REPAIR_LOCK : UPDATE_LOCK;
  const digest = hash('sha256', home.offered);
  const ofHome = findingsOf(home, stops);
  const own = { ...findingOf(ruleId, evidence), about: {} };
  const alike = ofHome.find((finding) => finding.ruleId === ruleId);
  // What the home says of poison must still reach the person who is asked.
  const merged = alike && poisonIn(home) ? { ...own, evidence: `${evidence}, and ${alike.evidence}` } : own;
  return [merged, ...ofHome.filter((finding) => finding !== alike)].map((finding) => ({ ...finding, advice, digest }));
}
