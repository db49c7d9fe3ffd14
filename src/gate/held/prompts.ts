// What a person is told about a hold.
import { effectsOf, type Prompt, shownArguments } from '../../approval/prompt.ts';
import { distinct, reasonOf } from '../../engine/explain.ts';
import type { Demand } from '../../engine/verdict.ts';
import { differencesOf } from '../../pins/difference.ts';
import type { Standing } from '../../pins/standing.ts';
import type { Redactor } from '../../secrets/redactor.ts';
import { BUILTIN } from '../../shared/types.ts';
import type { Parts } from '../parts.ts';
import type { HeldCall, Hold } from './hold.ts';

const LONGEST_NAME = 200;
const MOST_REASONS = 100;

export function callPrompt(
  { engine, redactor }: Parts,
  { hold, call, assessment }: HeldCall,
  demands: readonly Demand[],
  changed: Standing | undefined,
): Prompt {
  // Under `approve_medium`, a finding that would only be logged can be the very reason for asking.
  const flagged = assessment.verdict.demands.filter(({ action, finding }) => action === 'audit' && finding);
  const { server, client } = hold.call.caller;
  // One inbox serves every client and project, and `git push` does not say which it is about.
  const place = server === BUILTIN && client ? [`comes from ${client}, in ${engine.surroundings.bases[0]}`] : [];
  return {
    ...promptOf(hold, demands, call.arguments, redactor),
    reasons: reasonsOf([...demands, ...flagged], redactor),
    effects: [...effectsOf(assessment.subject.facts, redactor), ...place.map((line) => redactor.text(line).text)],
    changes: (changed ? differencesOf(changed) : []).flatMap(({ where, before, after }) => [
      where,
      ...before.map((line) => `- ${line}`),
      ...after.map((line) => `+ ${line}`),
    ]),
  };
}

export function resultPrompt(hold: Hold, demands: readonly Demand[], output: unknown, redactor: Redactor): Prompt {
  const reasons = reasonsOf(demands, redactor);
  return { ...promptOf(hold, demands, output, redactor), reasons, effects: [], changes: [] };
}

function promptOf(
  { call: { callId, caller }, about }: Hold,
  demands: readonly Demand[],
  shown: unknown,
  redactor: Redactor,
): Omit<Prompt, 'reasons' | 'effects' | 'changes'> {
  return {
    callId,
    server: redactor.text(caller.server, LONGEST_NAME).text,
    tool: redactor.text(caller.name, LONGEST_NAME).text,
    about,
    ...shownArguments(shown, redactor),
    ruleIds: distinct(demands).map(({ ruleId }) => ruleId),
  };
}

function reasonsOf(demands: readonly Demand[], redactor: Redactor): string[] {
  return [...new Set(demands.slice(0, MOST_REASONS).map((demand) => reasonOf(demand, redactor)))];
}
