import { isObject, jsonIn } from '../shared/json.ts';
import type { Failure } from './provider.ts';

/** From the most lenient to the strictest. */
const TIERS = ['low', 'medium', 'high'] as const;
export type Tier = (typeof TIERS)[number];

/** The score at which each tier begins. */
const FLOORS: Readonly<Record<Tier, number>> = { low: 0, medium: 0.4, high: 0.7 };

/** Blockade's names. */
const FLAGS = ['prompt_injection', 'exfiltration', 'path_traversal', 'destructive_action_run'] as const;

export interface Score {
  readonly risk_tier: Tier;
  readonly score: number;
  readonly reasoning: string;
  readonly flags: string[];
}

/** A model writes the fields in this order, so it reasons before it decides. */
export const SCORE_SCHEMA = {
  type: 'object',
  properties: {
    reasoning: { type: 'string' },
    flags: { type: 'array', items: { type: 'string', enum: FLAGS } },
    risk_tier: { type: 'string', enum: TIERS },
    score: { type: 'number', minimum: 0, maximum: 1 },
  },
  required: ['reasoning', 'flags', 'risk_tier', 'score'],
  additionalProperties: false,
} as const;

/**
 * Reads a model's answer. Where its tier and its score disagree, the stricter counts. The whole text has to be the
 * answer: an object picked out of prose could be one that the model was quoting from the call.
 */
export function readScore(text: string): Score | Failure {
  const answer = jsonIn(text.trim().replace(/^```(?:json)?(.*)```$/s, '$1'));
  if (!isObject(answer)) return { cause: "the model's answer is not a JSON object" };
  const { risk_tier: word, score, reasoning, flags } = answer;
  const stated = TIERS.find((tier) => typeof word === 'string' && tier === word.toLowerCase());
  if (!stated) return malformed('risk_tier of low, medium or high');
  if (typeof score !== 'number' || score < 0 || score > 1) return malformed('score from 0 to 1');
  if (typeof reasoning !== 'string') return malformed('reasoning');
  if (!Array.isArray(flags)) return malformed('list of flags');
  return {
    risk_tier: TIERS.findLast((tier) => tier === stated || score >= FLOORS[tier]) ?? stated,
    score,
    reasoning,
    flags: FLAGS.filter((flag) => flags.includes(flag)),
  };
}

function malformed(missing: string): Failure {
  return { cause: `the model's answer has no ${missing}` };
}
