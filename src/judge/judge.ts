import { hash } from 'node:crypto';
import { Redactor } from '../secrets/redactor.ts';
import { CANCELLED } from '../shared/http/post.ts';
import { Recent } from '../shared/recent.ts';
import { printable } from '../shared/terminal.ts';
import { exchange } from './exchange.ts';
import { Flight } from './flight.ts';
import type { Failure, Question } from './provider.ts';
import { type CallToScore, callQuestion, type ResultToScore, resultQuestion } from './questions.ts';
import { readScore, type Score } from './score.ts';
import { describeJudge, type Endpoint, endpointOf, type JudgeSettings, PROVIDERS } from './settings.ts';

interface Author {
  readonly provider: string;
  readonly model: string;
}

/** `reasoning` and `cause` are each one short, redacted line. */
export type Judgement =
  | (Author & Score & { readonly kind: 'scored'; readonly cached: boolean })
  | (Author & Failure & { readonly kind: 'failed' });

const CACHED_SCORES = 1000;
const LONGEST_REMARK = 500;

/** Has a model score calls and results. Whatever goes wrong on the way is a `failed` judgement, never a low one. */
export class Judge {
  readonly #settings: JudgeSettings;
  readonly #redactor: Redactor;
  readonly #author: Author;
  readonly #endpoint: Endpoint | Failure;
  readonly #scores = new Recent<string, Score>(CACHED_SCORES);
  readonly #flights = new Map<string, Flight<Score | Failure>>();

  constructor(settings: JudgeSettings, redactor: Redactor) {
    this.#settings = settings;
    this.#redactor = redactor;
    this.#author = { provider: settings.provider, model: describeJudge(settings).model };
    this.#endpoint = endpointOf(settings);
  }

  async scoreCall(call: CallToScore, signal?: AbortSignal): Promise<Judgement> {
    return this.#score(callQuestion(call, this.#redactor, PROVIDERS[this.#settings.provider].longestData), signal);
  }

  async scoreResult(reply: ResultToScore, signal?: AbortSignal): Promise<Judgement> {
    return this.#score(resultQuestion(reply, this.#redactor, PROVIDERS[this.#settings.provider].longestData), signal);
  }

  async #score(question: Question | Failure, signal: AbortSignal | undefined): Promise<Judgement> {
    if (signal?.aborted) return this.#judgement({ cause: CANCELLED });
    if ('cause' in this.#endpoint) return this.#judgement(this.#endpoint);
    if ('cause' in question) return this.#judgement(question);

    const key = hash('sha256', question.instructions + question.data);
    const known = this.#scores.get(key);
    if (known) {
      this.#scores.set(key, known);
      return this.#judgement(known, true);
    }
    const begun = this.#flights.get(key);
    const flight = begun && !begun.isAbandoned ? begun : this.#begin(key, this.#endpoint, question);
    return this.#judgement((await flight.join(signal)) ?? { cause: CANCELLED }, flight === begun);
  }

  #begin(key: string, endpoint: Endpoint, question: Question): Flight<Score | Failure> {
    const flight = new Flight(async (signal) => {
      try {
        const outcome = await this.#ask(endpoint, question, signal);
        if (!('cause' in outcome)) this.#scores.set(key, outcome);
        return outcome;
      } finally {
        if (this.#flights.get(key) === flight) this.#flights.delete(key);
      }
    });
    this.#flights.set(key, flight);
    return flight;
  }

  async #ask(endpoint: Endpoint, question: Question, signal: AbortSignal): Promise<Score | Failure> {
    const text = await exchange(endpoint, question, this.#settings.timeoutMs, signal);
    const outcome = typeof text === 'string' ? readScore(text) : text;
    if (!('cause' in outcome)) return { ...outcome, reasoning: this.#remark(outcome.reasoning) };
    // A provider's complaint may quote the key that it was sent.
    return { cause: this.#remark(new Redactor([endpoint.key ?? '']).text(outcome.cause).text) };
  }

  #remark(text: string): string {
    return printable(this.#redactor.text(text.trim(), LONGEST_REMARK).text);
  }

  #judgement(outcome: Score | Failure, cached = false): Judgement {
    return 'cause' in outcome
      ? { kind: 'failed', cause: outcome.cause, ...this.#author }
      : { kind: 'scored', ...outcome, flags: [...outcome.flags], ...this.#author, cached };
  }
}
