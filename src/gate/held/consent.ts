import { hash } from 'node:crypto';
import type { Answer } from '../../approval/inbox.ts';
import { questionText } from '../../approval/prompt.ts';
import { remedyOf } from '../../engine/explain.ts';
import { type Demand, isAboutPin } from '../../engine/verdict.ts';
import { canonical } from '../../pins/canonical.ts';
import { Scoped } from '../../store/scoped.ts';
import type { Release } from '../door.ts';
import { notify } from '../notices.ts';
import type { Parts } from '../parts.ts';
import { groundsOf, NOT_APPROVED } from '../refusals.ts';
import { Asking, type Question } from './asking.ts';
import type { HeldCall, Hold } from './hold.ts';
import { callPrompt, resultPrompt } from './prompts.ts';

/** Nothing tells us that a conversation is over, and one that is resumed after so long is asked again. */
const GRANT_MS = 7 * 86_400_000;
/** Few people see a server's standard error, so the model has to say where to look. It is not told how to answer. */
const STILL_OPEN =
  'Nobody has answered yet. A person can still approve it, and the same call can then be retried. Ask the user to look at "portcullis approvals" in their own terminal.';
const DENIED = 'A person denied it. Do not try it in another way.';

/** What a person has to agree to, and how far a yes reaches: one call, its later rounds, or its conversation or run. */
export class Consent {
  readonly #parts: Parts;
  readonly #asking: Asking;
  readonly #grants: Scoped<Answer>;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#asking = new Asking(parts);
    this.#grants = new Scoped(parts.engine.state, 'grant', GRANT_MS);
  }

  /** Undefined where the call was refused. */
  async forCall(held: HeldCall, demands: readonly Demand[]): Promise<Release | undefined> {
    const { hold, call, door, assessment } = held;
    const { engine } = this.#parts;
    const released = { kind: 'released', approved: demands.map(({ ruleId }) => ruleId) } as const;
    const open = this.#openOf(hold, demands, door.takeApproved?.());
    if (open.length === 0) return released;

    const standing = call.method === 'tools/call' ? engine.pins?.standingOf(call.name) : undefined;
    const changed = open.some(isAboutPin) ? standing : undefined;
    const prompt = callPrompt(this.#parts, held, open, changed);
    const prompter = await this.#prompterOf(hold);
    if (prompter?.way === 'hand-over') {
      hold.note({ approval: { approver: 'client' } });
      notify(this.#parts, 'ask', hold.call, prompt, hold.facts);
      return { kind: 'handed-over', question: questionText(prompt) };
    }
    const definition = standing?.offered ?? engine.definitionOf(call.name);
    const findings = assessment.verdict.findings.map(({ ruleId, evidence }) => [ruleId, evidence]);
    const place = [engine.identity, engine.surroundings.bases, hold.call.caller.conversation];
    const binding = digestOf([place, definition, door.identity(), released.approved, findings]);
    if (!(await this.#ask({ hold, prompter, prompt, binding }, open, remedyOf(open, hold.call.callId))))
      return undefined;
    if (changed) engine.pins?.accept(changed);
    return released;
  }

  /** Refuses the hold unless the result may go to the client. */
  async forResult(hold: Hold, output: unknown, doubts: readonly Demand[]): Promise<void> {
    const open = this.#openOf(hold, doubts);
    if (open.length === 0) return;
    const prompt = resultPrompt(hold, open, output, this.#parts.redactor);
    const binding = digestOf([hold.call.caller, canonical(output)]);
    const prompter = await this.#prompterOf(hold);
    await this.#ask({ hold, prompter: prompter?.way === 'beside' ? prompter : undefined, prompt, binding }, open);
  }

  async #prompterOf({ door }: Hold): ReturnType<Hold['door']['prompter']> {
    return this.#parts.engine.policy.approval.mode === 'auto' ? door.prompter() : undefined;
  }

  /** The demands that no earlier answer covers. */
  #openOf(hold: Hold, demands: readonly Demand[], approved: readonly string[] = []): Demand[] {
    const open = demands.filter((demand) => !approved.includes(demand.ruleId) && !this.#granted(hold, demand));
    if (open.length === 0 && demands.length > 0) hold.note({ approval: { granted: true, approver: 'earlier answer' } });
    return open;
  }

  #granted(hold: Hold, demand: Demand): Answer | undefined {
    return this.#grants.get(this.#parts.engine.scopeOf(hold.call.caller), grantOf(hold, demand));
  }

  /** Refuses the hold, and gives false, unless the answer is a yes. */
  async #ask(question: Omit<Question, 'granted'>, demands: readonly Demand[], remedy = ''): Promise<boolean> {
    const { hold } = question;
    if (hold.signal.aborted) return false;
    const granted = (): Answer | undefined => {
      const answers = demands.map((demand) => this.#granted(hold, demand));
      return answers.every(Boolean) ? answers[0] : undefined;
    };
    const { answer, openAs } = await this.#asking.ask({ ...question, granted });
    if (hold.signal.aborted) return false;
    hold.note({ approval: answer ? { granted: answer.choice !== 'deny', ...answer } : {} });
    if (answer?.choice === 'run') {
      const scope = this.#parts.engine.scopeOf(hold.call.caller);
      // A yes to one change of a definition is no yes to the next.
      for (const demand of demands) if (!isAboutPin(demand)) this.#grants.set(scope, grantOf(hold, demand), answer);
    }
    if (answer && answer.choice !== 'deny') return true;

    const note = answer ? DENIED : openAs ? STILL_OPEN : NOT_APPROVED;
    const advice = openAs ? `To approve a retry, run "portcullis approvals allow ${openAs}". ${remedy}`.trim() : remedy;
    hold.refuse({ kind: 'uncleared', ...groundsOf(demands, this.#parts.redactor), note }, answer ? '' : advice);
    return false;
  }
}

/** As a digest, because a model chooses the tool's name. */
function grantOf({ call: { caller }, about }: Hold, { ruleId }: Demand): string {
  return digestOf([about, caller.server, caller.name, ruleId]);
}

function digestOf(parts: readonly unknown[]): string {
  return hash('sha256', JSON.stringify(parts));
}
