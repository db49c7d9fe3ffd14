import { setTimeout as sleep } from 'node:timers/promises';
import { type Answer, type Approver, Inbox, LATE_MS } from '../../approval/inbox.ts';
import { BRIEF, type Prompt, promptText } from '../../approval/prompt.ts';
import { askTerminal } from '../../approval/terminal.ts';
import { elapsedMs } from '../../shared/clock.ts';
import type { Prompter, Reply } from '../door.ts';
import { notify } from '../notices.ts';
import type { Parts } from '../parts.ts';
import { faultOf } from '../refusals.ts';
import type { Hold } from './hold.ts';

export interface Question {
  readonly hold: Hold;
  readonly prompter: Exclude<Prompter, { way: 'hand-over' }> | undefined;
  readonly prompt: Prompt;
  readonly binding: string;
  /** The answer to another question, once one has come to cover this one too. */
  readonly granted: () => Answer | undefined;
}

export interface Asked {
  readonly answer: Answer | undefined;
  /** Set where there was no answer, and one can still be given. */
  readonly openAs?: string;
}

const POLL_MS = 100;

/** Asks a person. Every way of answering writes to the inbox, so the first answer wins wherever it is given. */
export class Asking {
  readonly #parts: Parts;
  readonly #inbox: Inbox;
  /** The prompts on show, by request. One outlives the wait for it, since a late yes still serves a retry. */
  readonly #shown = new Map<string, { isDismissed: boolean }>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#inbox = new Inbox(parts.engine.state);
  }

  async ask(question: Question): Promise<Asked> {
    const { hold, prompter, prompt, binding } = question;
    const { engine, waiting } = this.#parts;
    const { mode, timeoutMs } = engine.policy.approval;
    if (mode === 'none' || waiting.clientLeft.aborted) return { answer: undefined };
    // The client's clock is running, so the judge's time counts.
    const waitMs = Math.max(0, timeoutMs - (elapsedMs() - hold.since));
    const id = this.#inbox.request(binding, prompt, waitMs);
    const early = this.#inbox.take(id);
    if (early) return { answer: early };

    const withdraw = (): void => this.#quietly(() => this.#inbox.withdraw(id));
    hold.signal.addEventListener('abort', withdraw);
    this.#parts.tell(
      `${prompt.tool} waits for you. Run "portcullis approvals", then "portcullis approvals allow ${id}".`,
      false,
    );
    notify(this.#parts, 'ask', hold.call, prompt, hold.facts);
    const text = promptText(prompt, BRIEF);
    let isBack = true;
    if (prompter?.way === 'round') isBack = await this.#askInRound(id, hold, prompter.ask(text, hold.signal), waitMs);
    else {
      if (mode === 'cli') this.#show(id, 'terminal', (signal) => askTerminal(text, signal));
      else if (prompter) this.#show(id, 'client', (signal) => prompter.ask(text, signal));
      else this.#parts.callAttention();
      await this.#wait(id, question, waitMs);
    }
    hold.signal.removeEventListener('abort', withdraw);
    // Where the client never came back for its round, a yes from elsewhere stays for a retry.
    const answer = hold.signal.aborted || !isBack ? undefined : this.#inbox.take(id);
    if (answer || this.#inbox.status(id) === 'gone') return { answer };
    this.#inbox.leave(id);
    return { answer, openAs: id };
  }

  /** The client's clock does not run between rounds, so the person has as long as the request is open. */
  async #askInRound(
    id: string,
    hold: Hold,
    asked: Promise<{ reply?: Reply | undefined } | undefined>,
    waitMs: number,
  ): Promise<boolean> {
    const left = AbortSignal.any([hold.signal, this.#parts.waiting.clientLeft]);
    const expired = sleep(waitMs + LATE_MS, undefined, { signal: left }).catch(() => undefined);
    const round = await Promise.race([asked, expired]);
    if (round?.reply && round.reply !== 'dismissed')
      this.#inbox.answer(id, { choice: round.reply, approver: 'client' });
    return round !== undefined;
  }

  async #wait(id: string, { hold, granted }: Question, waitMs: number): Promise<void> {
    const deadline = elapsedMs() + waitMs;
    const shown = this.#shown.get(id);
    const goesOn = (): boolean =>
      !hold.signal.aborted && !this.#parts.waiting.clientLeft.aborted && !shown?.isDismissed;
    while (goesOn() && elapsedMs() < deadline && this.#inbox.status(id) === 'open') {
      const answer = granted();
      if (answer) this.#inbox.answer(id, answer);
      else await sleep(POLL_MS);
    }
  }

  #show(id: string, approver: Approver, ask: (signal: AbortSignal) => Promise<Reply | undefined>): void {
    if (this.#shown.has(id)) return;
    const shown = { isDismissed: false };
    const closed = new AbortController();
    const watch = setInterval(() => this.#quietly(() => this.#inbox.status(id) !== 'open' && closed.abort()), POLL_MS);
    this.#shown.set(id, shown);
    void ask(closed.signal).then((reply) => {
      clearInterval(watch);
      this.#shown.delete(id);
      if (reply === 'dismissed') shown.isDismissed = true;
      else if (reply) this.#quietly(() => this.#inbox.answer(id, { choice: reply, approver }));
      else if (!closed.signal.aborted && !this.#parts.waiting.clientLeft.aborted) this.#parts.callAttention();
    });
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
