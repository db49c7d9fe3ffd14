import { effectsOf } from '../../approval/prompt.ts';
import type { Demand } from '../../engine/verdict.ts';
import type { Judge, Judgement } from '../../judge/judge.ts';
import { at } from '../../shared/json.ts';
import type { Parts } from '../parts.ts';
import type { HeldCall, Hold } from './hold.ts';

/** The tiers, of the model's score or a guard's severity, at which each action asks a person. */
const ASKS_AT: Readonly<Partial<Record<Demand['action'], readonly string[]>>> = {
  judge: [],
  approve_high: ['high'],
  approve_medium: ['medium', 'high'],
};

/** What a model's score means for a hold. Each method refuses the hold, or returns what to ask a person about. */
export class Judging {
  readonly #parts: Parts;
  #current: { readonly settings: string; readonly judge: Judge } | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async scoreCall({ hold, call, assessment }: HeldCall): Promise<Demand[]> {
    const { engine, redactor } = this.#parts;
    const { findings } = assessment.verdict;
    const demands = assessment.verdict.demands.filter(({ action }) => ASKS_AT[action]);
    const judge = demands.length > 0 ? await this.#judge() : undefined;
    // With no model, the verdict has already kept only those that need a person.
    if (!judge) return demands;
    const description = at(engine.definitionOf(call.name), 'description');
    const effects = effectsOf(assessment.subject.facts, redactor);
    const question = { server: engine.server, tool: call.name, arguments: call.arguments, findings, effects };
    const judgement = await judge.scoreCall(
      { ...question, description: (typeof description === 'string' && description) || undefined },
      hold.signal,
    );
    const remark = this.#note(
      hold,
      judgement,
      demands.some(({ action }) => action === 'judge'),
    );
    const tiers: string[] = findings.map(({ severity }) => severity);
    if (judgement.kind === 'scored') tiers.push(judgement.risk_tier);
    const asking = demands.filter(({ action }) => tiers.some((tier) => ASKS_AT[action]?.includes(tier)));
    // Doing without the judge for the run is no yes to what a guard found.
    if (judgement.kind === 'failed') return [remark, ...asking];
    return asking.map((demand) => ({ ...demand, reason: `${demand.reason}. ${remark.reason}` }));
  }

  async scoreResult(hold: Hold, result: unknown): Promise<Demand[]> {
    const { server, name: tool } = hold.call.caller;
    const judgement = await (await this.#judge())?.scoreResult({ server, tool, result }, hold.signal);
    const remark = judgement && this.#note(hold, judgement, true);
    return remark && judgement.kind === 'failed' ? [remark] : [];
  }

  #note(hold: Hold, { kind, ...judge }: Judgement, refusesHigh: boolean): Demand {
    hold.note({ judge });
    if ('cause' in judge) {
      return { action: 'approve', ruleId: 'judge-unavailable', reason: `The judge could not score it: ${judge.cause}` };
    }
    const score = `The judge scored its risk ${judge.risk_tier}`;
    // Its words about a result may repeat the very text that is being kept from the model.
    const reason = hold.about === 'call' ? `${score}: ${judge.reasoning}` : score;
    if (refusesHigh && judge.risk_tier === 'high')
      hold.refuse({ kind: 'denied', ruleIds: ['judge'], reasons: [reason] });
    return { action: 'approve', ruleId: 'judge', reason };
  }

  /** It keeps its cache across edits of the policy that leave its settings alone. */
  async #judge(): Promise<Judge | undefined> {
    const { engine, redactor } = this.#parts;
    const { judge: settings } = engine.policy;
    if (!settings) return undefined;
    const { Judge } = await import('../../judge/judge.ts');
    if (this.#current?.settings !== JSON.stringify(settings)) {
      this.#current = { settings: JSON.stringify(settings), judge: new Judge(settings, redactor) };
    }
    return this.#current.judge;
  }
}
