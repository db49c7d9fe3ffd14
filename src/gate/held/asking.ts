import { setTimeout as sleep } from 'node:timers/promises';
import { type Answer, type Approver, type Choice, optionsOf } from '../../approval/answers.ts';
import type { Offer } from '../../approval/grants.ts';
import { Inbox, LATE_MS } from '../../approval/inbox.ts';
import { BRIEF, type Prompt, promptText } from '../../approval/prompt.ts';
import { askTerminal } from '../../approval/terminal.ts';
import { elapsedMs } from '../../shared/clock.ts';
import { printable } from '../../shared/terminal.ts';
import { answerRequest } from '../answering.ts';
import type { Prompter, Reply } from '../door.ts';
import { notify } from '../notices.ts';
import type { Parts } from '../parts.ts';
import { faultOf } from '../refusals.ts';
import { Attention } from './attention.ts';
import type { Hold } from './hold.ts';

export interface Question {
  readonly hold: Hold;
  readonly prompter: Exclude<Prompter, { way: 'hand-over' }> | undefined;
  readonly prompt: Prompt;
  readonly binding: string;
  readonly offer: Offer;
  /** Whether something else has settled it since: a grant, an exception, or a word on the tool's definition. */
  readonly isMoot: () => boolean;
}

/** Why a call stopped waiting with no answer. */
export type Silence = 'late' | 'dismissed' | 'declined' | 'unattended';

export type Asked =
  | { readonly kind: 'answered'; readonly answer: Answer }
  /** An answer can still be given, under `id`. */
  | { readonly kind: 'open'; readonly id: string; readonly silence: Silence }
  | { readonly kind: 'moot' | 'closed' };

interface Shown {
  /** Set once it is known that no answer will come from there. */
  silence?: Silence;
}

const POLL_MS = 100;

/** Asks a person. Every way of answering writes to the inbox, so the first answer wins wherever it is given. */
export class Asking {
  readonly #parts: Parts;
  readonly #inbox: Inbox;
  readonly #attention: Attention;
  /** The prompts on show, by request. One outlives the wait for it, since a late yes still serves a retry. */
  readonly #shown = new Map<string, Shown>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#inbox = new Inbox(parts.engine.state);
    this.#attention = new Attention(parts);
  }

  async ask(question: Question): Promise<Asked> {
    const { hold, prompt, binding, offer, isMoot } = question;
    const { engine, waiting, auditPath } = this.#parts;
    const { mode, timeoutMs } = engine.policy.approval;
    if (mode === 'none' || waiting.clientLeft.aborted) return { kind: 'closed' };
    // The client's clock is running, so the judge's time counts.
    const waitMs = Math.max(0, timeoutMs - (elapsedMs() - hold.since));
    const id = this.#inbox.request(binding, { ...prompt, terms: { ...offer, log: auditPath } }, waitMs);
    const early = this.#inbox.take(id);
    if (early) return { kind: 'answered', answer: early };

    const withdraw = (): void => this.#quietly(() => this.#inbox.withdraw(id));
    hold.signal.addEventListener('abort', withdraw);
    notify(this.#parts, 'ask', hold.call, prompt, hold.facts);
    const { silence = 'late', isBack } = await this.#put(id, question, waitMs);
    hold.signal.removeEventListener('abort', withdraw);
    if (hold.signal.aborted) return { kind: 'closed' };
    // Where the client never came back for its round, a yes from elsewhere stays for a retry.
    const answer = this.#inbox.leave(id, isBack);
    if (answer) return { kind: 'answered', answer };
    if (isBack && !waiting.clientLeft.aborted && isMoot()) {
      withdraw();
      return { kind: 'moot' };
    }
    if (silence === 'declined') this.#attention.announce(prompt);
    return this.#inbox.status(id) === 'gone' ? { kind: 'closed' } : { kind: 'open', id, silence };
  }

  /** Shows the question, and returns when the call has no more reason to wait. */
  async #put(id: string, question: Question, waitMs: number): Promise<Shown & { isBack: boolean }> {
    const { hold, prompter, prompt, isMoot } = question;
    const { engine, waiting, tell } = this.#parts;
    const form = { text: promptText(prompt, BRIEF), options: optionsOf(prompt) };
    let shown: Shown = {};
    if (engine.policy.approval.mode === 'cli')
      shown = this.#show(id, question, 'terminal', (signal) => askTerminal(form.text, form.options, signal));
    else if (prompter?.way === 'beside')
      shown = this.#show(id, question, 'client', (signal) => prompter.ask(form, signal));
    else if (!prompter && !this.#attention.call(hold, prompt)) return { silence: 'unattended', isBack: true };
    tell(`${prompt.tool} waits for you. Run "portcullis approvals", then "portcullis approvals allow ${id}".`, false);

    if (prompter?.way === 'round') {
      // The client's clock does not run between rounds, so the person has as long as the request is open.
      const left = AbortSignal.any([hold.signal, waiting.clientLeft]);
      const expired = sleep(waitMs + LATE_MS, undefined, { signal: left }).catch(() => undefined);
      const round = await Promise.race([prompter.ask(form, hold.signal), expired]);
      if (round?.reply) this.#hear(id, prompt, round.reply, 'client', shown);
      return { ...shown, isBack: round !== undefined };
    }
    const deadline = elapsedMs() + waitMs;
    const goesOn = (): boolean => !hold.signal.aborted && !waiting.clientLeft.aborted && !shown.silence;
    while (goesOn() && elapsedMs() < deadline && this.#inbox.status(id) === 'open' && !isMoot()) await sleep(POLL_MS);
    return { ...shown, isBack: true };
  }

  #show(
    id: string,
    { hold, prompt }: Question,
    approver: Approver,
    ask: (signal: AbortSignal) => Promise<Reply | undefined>,
  ): Shown {
    const known = this.#shown.get(id);
    if (known) return known;
    const shown: Shown = {};
    const closed = new AbortController();
    const watch = setInterval(() => this.#quietly(() => this.#inbox.status(id) !== 'open' && closed.abort()), POLL_MS);
    const forget = (): void => {
      clearInterval(watch);
      this.#shown.delete(id);
    };
    this.#shown.set(id, shown);
    closed.signal.addEventListener('abort', forget);
    void ask(closed.signal).then((reply) =>
      this.#quietly(() => {
        forget();
        const isWanted = !closed.signal.aborted && !this.#parts.waiting.clientLeft.aborted;
        if (reply) this.#hear(id, prompt, reply, approver, shown);
        else if (isWanted && !this.#attention.call(hold, prompt)) shown.silence = 'unattended';
      }),
    );
    return shown;
  }

  #hear(id: string, prompt: Prompt, reply: Reply, approver: Approver, shown: Shown): void {
    if (reply === 'dismissed' || reply === 'declined') shown.silence = reply;
    else this.#answer(id, prompt, reply, approver);
  }

  /** The prompt has closed by now, so whoever came second is told in other ways. */
  #answer(id: string, { tool }: Prompt, choice: Choice, approver: Approver): void {
    const { engine, auditPath, tell } = this.#parts;
    if (answerRequest({ state: engine.state, auditPath }, id, { choice, approver })) return;
    const why = `The request for ${printable(tool)} ${this.#inbox.whyClosed(id)}.`;
    tell(`your answer changed nothing. ${why}`);
    this.#attention.notify('Portcullis: your answer changed nothing', why);
  }

  /** For what runs from a timer or an event, where nobody could catch a fault. With no answer stored, nothing runs. */
  #quietly(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      faultOf(this.#parts.tell, 'use the inbox', error);
    }
  }
}
