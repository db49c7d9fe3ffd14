import { hash } from 'node:crypto';
import type { Answer } from '../../approval/answers.ts';
import { type Cover, Grants, type Offer } from '../../approval/grants.ts';
import { questionText } from '../../approval/prompt.ts';
import { remedyOf } from '../../engine/explain.ts';
import { isObstacle } from '../../engine/narrowest.ts';
import { type Demand, decide, isAboutPin } from '../../engine/verdict.ts';
import { canonical } from '../../pins/canonical.ts';
import type { Standing } from '../../pins/standing.ts';
import { GUARD_RULES } from '../../shared/rules.ts';
import { decidePin } from '../answering.ts';
import type { Release } from '../door.ts';
import { notify } from '../notices.ts';
import type { Parts } from '../parts.ts';
import { groundsOf, NOT_APPROVED } from '../refusals.ts';
import { type Asked, Asking, type Question, type Silence } from './asking.ts';
import type { HeldCall, Hold } from './hold.ts';
import { callPrompt, type Need, resultPrompt, shownTarget } from './prompts.ts';
import { backendOf } from './settings.ts';
import { type Target, targetsOf, unjudged } from './targets.ts';

/** Few people see a server's standard error, so the model has to say where to look. It is not told how to answer. */
const STILL_OPEN =
  'A person can still approve it, and the same call can then be retried. Ask the user to look at "portcullis approvals" in their own terminal.';
const SILENCES: Readonly<Record<Silence, string>> = {
  late: 'Nobody has answered yet.',
  dismissed: "The client's prompt was closed with no answer.",
  declined: 'The client denied it, seemingly by itself: no person is known to have seen it.',
  unattended: 'Nobody can be asked: the client runs unattended.',
};
const DENIED = 'A person denied it. Do not try it in another way.';
const REJECTED = "A person rejected its tool's definition";
const EARLIER = { approval: { granted: true, approver: 'earlier answer' } };
/** Past so many, nobody reads what a yes would cover, so only the call itself can be granted. */
const MOST_TARGETS = 20;

/** What a person has to agree to, and how far a yes reaches: one call, its later rounds, or its targets from now on. */
export class Consent {
  readonly #parts: Parts;
  readonly #asking: Asking;
  readonly #grants: Grants;
  readonly #backend: string;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#backend = digestOf(parts.commandLine ? backendOf(parts.commandLine, process.env) : []);
    this.#asking = new Asking(parts);
    this.#grants = new Grants(parts.engine.state);
  }

  /** Undefined where the call was refused. */
  async forCall(held: HeldCall, demands: readonly Demand[]): Promise<Release | undefined> {
    const { hold, call, door, assessment } = held;
    const { engine, auditPath } = this.#parts;
    const released = { kind: 'released', approved: demands.map(({ ruleId }) => ruleId) } as const;
    const approved = door.takeApproved?.() ?? [];
    if (demands.length === 0) return released;
    const identity = digestOf([door.identity()]);
    const asked = demands.filter(({ ruleId }) => !approved.includes(ruleId));
    const needs = this.#needsOf(held, asked, identity);
    const open = this.#openOf(hold, needs);
    if (open.length === 0) {
      hold.note(EARLIER);
      return released;
    }

    const standing = call.method === 'tools/call' ? engine.pins?.standingOf(call.name) : undefined;
    const changed = open.some(({ demand }) => isAboutPin(demand)) ? standing : undefined;
    const prompt = callPrompt(this.#parts, held, open, changed);
    const prompter = await this.#prompterOf(hold);
    if (prompter?.way === 'hand-over') {
      hold.note({ approval: { approver: 'client' } });
      notify(this.#parts, 'ask', hold.call, prompt, hold.facts);
      return { kind: 'handed-over', question: questionText(prompt) };
    }
    const definition = standing?.offered ?? engine.definitionOf(call.name);
    const findings = assessment.verdict.findings.map(({ ruleId, evidence }) => [ruleId, evidence]);
    // The same words can mean another target by the time of a retry, as a push does after a change of branch.
    const targets = needs.flatMap(({ covers }) => covers.map(({ key }) => key));
    const place = [engine.identity, this.#backend, engine.surroundings.bases, engine.scopeOf(hold.call.caller)];
    const binding = digestOf([place, definition, identity, released.approved, findings, targets]);
    const isMoot = this.#mootTest(held, open, changed);
    const answer = await this.#ask({ hold, prompter, prompt, binding, isMoot }, open);
    if (changed && !engine.observes && engine.pins?.isRejected(changed)) {
      hold.remark = undefined;
      const { ruleIds } = groundsOf(demands.filter(isAboutPin), this.#parts.redactor);
      hold.refuse({ kind: 'denied', ruleIds, reasons: [REJECTED] });
    }
    if (hold.signal.aborted) return undefined;
    // Under a lock a yes is for this call: only a new lock accepts the change.
    if (answer && changed && !changed.drift && engine.pins)
      decidePin({ state: engine.state, auditPath }, 'accept', engine.pins.owner, changed, answer.approver);
    return released;
  }

  /** Refuses the hold unless the result may go to the client. */
  async forResult(hold: Hold, output: unknown, doubts: readonly Demand[]): Promise<void> {
    const { caller } = hold.call;
    const targets = [unjudged(`results of ${caller.name}`)];
    const needs = doubts.map((demand) => ({ demand, covers: this.#coversOf(hold, demand, targets) }));
    const isMoot = (): boolean => this.#parts.engine.observes || this.#openOf(hold, needs).length === 0;
    if (needs.length === 0) return;
    if (isMoot()) return this.#noteMoot(hold, needs);
    const prompt = resultPrompt(this.#parts, hold, needs, output);
    const binding = digestOf([caller, this.#parts.engine.scopeOf(caller), canonical(output)]);
    const prompter = await this.#prompterOf(hold);
    await this.#ask(
      { hold, prompter: prompter?.way === 'beside' ? prompter : undefined, prompt, binding, isMoot },
      needs,
    );
  }

  async #prompterOf({ door }: Hold): ReturnType<Hold['door']['prompter']> {
    return this.#parts.engine.policy.approval.mode === 'auto' ? door.prompter() : undefined;
  }

  #needsOf({ hold, assessment: { subject } }: HeldCall, demands: readonly Demand[], identity: string): Need[] {
    const isJudged = this.#parts.engine.policy.judge !== undefined;
    const whole = [{ name: `this exact call of ${subject.name}`, setting: [subject.surroundings.bases, identity] }];
    // The floor asks about every call, so no grant is heeded or offered.
    if (demands.some(({ isFloors }) => isFloors)) return demands.map((demand) => ({ demand, covers: [] }));
    return demands.map((demand) => {
      const isMany = demands.length > MOST_TARGETS && !isAboutPin(demand);
      const targets = isMany ? whole : targetsOf(demand, subject, identity, isJudged);
      return { demand, covers: this.#coversOf(hold, demand, targets.length > MOST_TARGETS ? whole : targets) };
    });
  }

  #coversOf({ call: { caller } }: Hold, { ruleId }: Demand, targets: readonly Target[]): Cover[] {
    return targets.map((target) => ({
      key: digestOf([caller.server, this.#backend, ruleId, target]),
      ruleId,
      target: shownTarget(target, this.#parts.redactor),
    }));
  }

  /** The needs that no grant covers. */
  #openOf(hold: Hold, needs: readonly Need[]): Need[] {
    const scope = this.#parts.engine.scopeOf(hold.call.caller);
    return needs.filter(({ covers }) => !this.#grants.cover(scope, covers));
  }

  /** A call that goes on for this reason is decided once more, like one that got a yes. One that is now denied is refused. */
  #mootTest(held: HeldCall, needs: readonly Need[], changed: Standing | undefined): () => boolean {
    const { engine } = this.#parts;
    const { hold, call } = held;
    const { subject, verdict } = held.assessment;
    let decidedUnder = hold.policy;
    let standing = needs;
    return () => {
      if (engine.observes || (changed && engine.pins?.isRejected(changed))) return true;
      if (decidedUnder !== engine.policy) {
        decidedUnder = engine.policy;
        const now = engine.examine(call);
        const kept = [...verdict.findings, ...verdict.lifted].filter(
          ({ ruleId }) => !Object.hasOwn(GUARD_RULES, ruleId),
        );
        const { demands } = decide(now.subject, [...now.findings, ...kept], engine.policy);
        hold.refuseFor(demands.filter(({ action }) => action === 'deny'));
        const left = decide(subject, verdict.findings, engine.policy).demands.filter(isObstacle);
        const asking = new Set(left.map(({ finding, ruleId }) => finding ?? ruleId)).add('judge-unavailable');
        standing = needs.filter(({ demand }) => asking.has(demand.finding ?? demand.ruleId));
      }
      const isAccepted = changed && engine.pins?.standingOf(changed.name)?.pinned === changed.offered;
      const left = standing.filter(({ demand }) => !(isAccepted && isAboutPin(demand)));
      const scope = engine.scopeOf(hold.call.caller);
      return left.every(({ covers }) => this.#grants.cover(scope, covers));
    };
  }

  /** Refuses the hold unless the answer is a yes, or none is needed any more. Gives the yes. */
  async #ask(question: Omit<Question, 'offer'>, needs: readonly Need[]): Promise<Answer | undefined> {
    const { hold, prompt } = question;
    if (hold.signal.aborted) return undefined;
    const covers = [...new Map(needs.flatMap(({ covers }) => covers).map((cover) => [cover.key, cover])).values()];
    const offer: Offer = { scope: this.#parts.engine.scopeOf(hold.call.caller), pid: process.pid, covers };
    const asked = await this.#asking.ask({ ...question, offer });
    if (hold.signal.aborted) return undefined;
    const answer = asked.kind === 'answered' ? asked.answer : undefined;
    if (asked.kind === 'moot') this.#noteMoot(hold, needs);
    else if (answer && answer.choice !== 'deny') hold.note({ approval: { granted: true, ...answer } });
    else this.#refuse(hold, needs, asked);
    if (answer?.choice === 'run') this.#grants.give(offer, prompt, answer);
    return answer;
  }

  #noteMoot(hold: Hold, needs: readonly Need[]): void {
    const open = this.#openOf(hold, needs);
    if (open.length < needs.length) hold.note(EARLIER);
    if (open.length === 0) return;
    hold.remark = open.every(({ demand }) => isAboutPin(demand))
      ? "Its tool's definition was accepted while it waited"
      : 'The policy stopped asking about it while it waited';
  }

  #refuse(hold: Hold, needs: readonly Need[], asked: Asked): void {
    const demands = needs.map(({ demand }) => demand);
    const refusal = { kind: 'uncleared', ...groundsOf(demands, this.#parts.redactor) } as const;
    const remedy = hold.about === 'call' ? remedyOf(demands, hold.call.callId) : '';
    if (asked.kind === 'answered') {
      hold.note({ approval: { granted: false, ...asked.answer } });
      hold.refuse({ ...refusal, note: DENIED });
    } else if (asked.kind === 'open') {
      hold.remark = SILENCES[asked.silence];
      hold.note({ approval: asked.silence === 'declined' ? { approver: 'client' } : {} });
      const advice = `To approve a retry, run "portcullis approvals allow ${asked.id}". ${remedy}`.trim();
      hold.refuse({ ...refusal, note: `${SILENCES[asked.silence]} ${STILL_OPEN}` }, advice);
    } else {
      hold.note({ approval: {} });
      hold.refuse({ ...refusal, note: NOT_APPROVED }, remedy);
    }
  }
}

function digestOf(parts: readonly unknown[]): string {
  return hash('sha256', JSON.stringify(parts));
}
