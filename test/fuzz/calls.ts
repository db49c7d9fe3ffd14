import { deepStrictEqual, ok } from 'node:assert/strict';
import { afterAll } from 'vitest';
import { looksLikeWindows } from '../../src/facts/shell/windows-signs.ts';
import { GUARD_RULES } from '../../src/shared/rules.ts';
import { callOf, casesOf } from '../guards/cases.ts';
import { createScratch } from '../guards/scratch.ts';

const { judge, remove } = createScratch();
afterAll(remove);

const RULE_IDS = Object.keys(GUARD_RULES);
export const CALLS = RULE_IDS.filter((ruleId) => ruleId !== 'past-limit').flatMap((ruleId) =>
  casesOf(ruleId).flat().map(callOf),
);
const COMMANDS = CALLS.filter((call) => typeof call === 'string');
export const POSIX_COMMANDS = COMMANDS.filter((command) => !looksLikeWindows(command));
export const WINDOWS_COMMANDS = COMMANDS.filter(looksLikeWindows);

/** The texts that the cases give to arguments of these names. */
export function argumentsNamed(...names) {
  const values = CALLS.flatMap((call) => (typeof call === 'string' ? [] : names.map((name) => call[1][name])));
  return values.filter((value) => typeof value === 'string');
}

export function assertJudged(call) {
  const { facts, findings } = judge(call);
  for (const { ruleId, evidence } of findings) ok(RULE_IDS.includes(ruleId) && typeof evidence === 'string');
  for (const { target, locations } of facts.paths) ok([target, ...locations].every((text) => typeof text === 'string'));
}

export function assertSameStops(variant, original) {
  deepStrictEqual(judge(variant).stops.sort(), judge(original).stops.sort(), JSON.stringify(variant));
}

export function assertStopped(call) {
  ok(judge(call).stops.length > 0, JSON.stringify(call));
}
