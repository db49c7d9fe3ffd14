// What a person is told about a hold.
import { type Cover, describeCover } from '../../approval/grants.ts';
import { effectsOf, type Prompt, shownArguments } from '../../approval/prompt.ts';
import { distinct, reasonOf } from '../../engine/explain.ts';
import type { Demand } from '../../engine/verdict.ts';
import type { Facts, Surroundings } from '../../facts/types.ts';
import { differencesOf } from '../../pins/difference.ts';
import type { Standing } from '../../pins/standing.ts';
import type { Redactor } from '../../secrets/redactor.ts';
import { shorten } from '../../shared/terminal.ts';
import { BUILTIN } from '../../shared/types.ts';
import type { Parts } from '../parts.ts';
import type { HeldCall, Hold } from './hold.ts';
import type { Target } from './targets.ts';

/** A demand for a person, and the grants that would meet it. */
export interface Need {
  readonly demand: Demand;
  readonly covers: readonly Cover[];
}

const LONGEST_NAME = 200;
const LONGEST_COMMAND = 60;
const LONGEST_SUMMARY = 1000;
const MOST_REASONS = 100;

export function callPrompt(
  parts: Parts,
  { hold, call, assessment }: HeldCall,
  needs: readonly Need[],
  changed: Standing | undefined,
): Prompt {
  const { facts, surroundings } = assessment.subject;
  // A secret that only its argument's name gives away may be repeated in a command.
  const redactor = parts.redactor.forCall(call.arguments, LONGEST_SUMMARY);
  // Under `approve_medium`, a finding that would only be logged can be the very reason for asking.
  const flagged = assessment.verdict.demands.filter(({ action, finding }) => action === 'audit' && finding);
  const { server, client } = hold.call.caller;
  // A client's own shell may have left the project.
  const place = server === BUILTIN && client ? [`comes from ${client}, in ${surroundings.bases[0]}`] : [];
  const prompt = promptOf(parts, hold, needs, call.arguments);
  const changes = (changed ? differencesOf(changed) : []).flatMap(({ where, before, after }) => [
    where,
    ...before.map((line) => `- ${line}`),
    ...after.map((line) => `+ ${line}`),
  ]);
  // A yes to `changes` is for good, and no yes changes a lock.
  const drift = changed?.drift
    ? ['Its definition differs from the lock, and a yes is for this call only:', ...changes]
    : [];
  return {
    ...prompt,
    summary: redactor.text(summaryOf(prompt, facts), LONGEST_SUMMARY).text,
    reasons: reasonsOf([...needs.map(({ demand }) => demand), ...flagged], redactor),
    effects: [...effectsOf(facts, redactor), ...place.map((line) => redactor.text(line).text), ...drift],
    changes: changed?.drift ? [] : changes,
  };
}

export function resultPrompt(parts: Parts, hold: Hold, needs: readonly Need[], output: unknown): Prompt {
  const demands = needs.map(({ demand }) => demand);
  const prompt = promptOf(parts, hold, needs, output);
  return { ...prompt, summary: prompt.tool, reasons: reasonsOf(demands, parts.redactor), effects: [], changes: [] };
}

export function shownTarget({ name, isExact }: Target, redactor: Redactor): string {
  const { text } = redactor.text(name, LONGEST_NAME);
  return isExact ? `exactly "${shorten(text, LONGEST_COMMAND)}"` : text;
}

function promptOf(
  { engine, redactor, runId }: Parts,
  { call: { callId, caller }, about }: Hold,
  needs: readonly Need[],
  shown: unknown,
): Omit<Prompt, 'reasons' | 'effects' | 'changes'> {
  const name = (text: string): string => redactor.text(text, LONGEST_NAME).text;
  return {
    callId,
    server: name(caller.server),
    tool: name(caller.name),
    about,
    ...shownArguments(shown, redactor),
    ruleIds: distinct(needs.map(({ demand }) => demand)).map(({ ruleId }) => ruleId),
    client: caller.client && name(caller.client),
    project: name(projectOf(engine.surroundings, engine.contextOf(caller.name).workingDirectory)),
    conversation: caller.conversation && name(caller.conversation),
    runId,
    covers: [...new Set(needs.flatMap(({ covers }) => covers.map(describeCover)))],
  };
}

/** A remote server's surroundings are made up. */
function projectOf({ isRemote, roots }: Surroundings, workingDirectory: string): string {
  return (isRemote ? undefined : roots[0]) ?? workingDirectory;
}

function summaryOf({ tool, arguments: shown }: Pick<Prompt, 'tool' | 'arguments'>, facts: Facts): string {
  const texts = (facts.commands.length > 0 ? facts.commands : facts.sql).map(({ text }) => text);
  if (texts.length > 0) return facts.commands.length > 0 ? (texts[0] ?? '') : texts.join('; ');
  const paths = facts.paths.filter(({ access }) => access !== 'mention').map(({ written }) => written);
  const things = [...new Set([...facts.recipients, ...paths, ...facts.urls.map(({ written }) => written)])];
  return `${tool} ${things.length > 0 ? things.join(', ') : JSON.stringify(shown)}`;
}

function reasonsOf(demands: readonly Demand[], redactor: Redactor): string[] {
  return [...new Set(demands.slice(0, MOST_REASONS).map((demand) => reasonOf(demand, redactor)))];
}
