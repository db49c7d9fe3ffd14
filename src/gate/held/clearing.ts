import type { FindLosses } from '../../engine/engine.ts';
import { distinct, reasonOf } from '../../engine/explain.ts';
import type { Demand } from '../../engine/verdict.ts';
import { notify } from '../notices.ts';
import type { Parts } from '../parts.ts';
import { release } from '../release.ts';
import { Consent } from './consent.ts';
import type { HeldCall, Hold, Passing } from './hold.ts';
import { Judging } from './judging.ts';

const HANDED_OVER = "The client's own prompt asks about it, and does not say what the answer is";

/** Takes a held call through all that was asked of it: the judge, webhooks, a person, and last the sandbox. */
export class Clearing {
  readonly #parts: Parts;
  readonly #consent: Consent;
  readonly #judging: Judging;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#consent = new Consent(parts);
    this.#judging = new Judging(parts);
  }

  async clearCall(held: HeldCall): Promise<void> {
    const parts = this.#parts;
    const { hold, door, assessment } = held;
    const { demands } = assessment.verdict;
    hold.facts = assessment.subject.facts;
    const wants = (action: Demand['action']): Demand[] => demands.filter((demand) => demand.action === action);
    const sandbox = wants('sandbox').length > 0 ? await import('./sandboxed.ts') : undefined;
    sandbox?.refuseUnlessRunnable(held);
    const fromJudge = hold.signal.aborted ? [] : await this.#judging.scoreCall(held);
    for (const demand of wants('webhook')) await (await import('./webhooks.ts')).passWebhook(parts, held, demand);
    if (hold.signal.aborted) return;
    const answer = await this.#consent.forCall(held, [...wants('approve'), ...fromJudge]);
    if (!answer) return;
    // An edit that was saved before the answer counts, though no regular look has found it yet.
    for (let edit = parts.lookAtPolicy(); edit && !hold.signal.aborted; edit = parts.lookAtPolicy()) await edit;
    if (!this.#stillStands(held)) return;

    const passing = this.#passingOf(held);
    if (passing.decision === 'flagged') notify(parts, 'watch', hold.call, passing, hold.facts);
    if (sandbox && !parts.engine.observes) return sandbox.runSandboxed(parts, held, passing);
    if (!hold.end()) return;
    const entry =
      answer.kind === 'handed-over'
        ? hold.entry('held', { ...passing, reasons: [HANDED_OVER] })
        : hold.entry(passing.decision, passing);
    door.conclude(parts.recorder.settleOne(release(parts, { call: hold.call, door, assessment }, entry, answer)));
  }

  /** True where the result may go to the client. */
  async clearResult(hold: Hold, output: unknown): Promise<boolean> {
    const doubts = await this.#judging.scoreResult(hold, output);
    if (!hold.signal.aborted) await this.#consent.forResult(hold, output, doubts);
    return hold.end();
  }

  /** The policy, the disk and the tool's definition may all have changed during the wait. */
  #stillStands({ hold, call, assessment }: HeldCall): boolean {
    const { engine, saving } = this.#parts;
    const { callId, isSaved } = hold.call;
    const findLosses: FindLosses = (subject, soFar) => saving.save(callId, subject, soFar)?.findings ?? [];
    const news = hold.signal.aborted ? [] : engine.confirm(call, assessment, findLosses);
    if (news.length > 0 && !engine.observes) {
      if (isSaved) saving.forget(callId);
      hold.refuseFor(news);
    }
    return !hold.signal.aborted;
  }

  #passingOf({ hold, assessment }: HeldCall): Passing {
    const demands = distinct(assessment.verdict.demands);
    const flagged = demands.filter(({ action }) => action === 'audit' || this.#parts.engine.observes);
    const { approval, webhook } = hold.clearance;
    return {
      decision: flagged.length > 0 || webhook?.outcome === 'failed' ? 'flagged' : 'allowed',
      ruleIds: demands.map(({ ruleId }) => ruleId),
      reasons: [
        ...(approval?.granted ? [`A person approved it (${approval.approver})`] : []),
        ...(hold.remark ? [hold.remark] : []),
        ...flagged.map((demand) => reasonOf(demand, this.#parts.redactor)),
      ],
    };
  }
}
