import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/errors.ts';
import { at } from '../../shared/json.ts';
import { warn } from '../../shared/terminal.ts';
import { ErrorCode, errorAnswer } from '../../wire/answers.ts';
import { LineSplitter } from '../../wire/framing.ts';
import { type Id, toId } from '../../wire/ids.ts';
import { textAt } from '../../wire/json-text.ts';
import { type Limits, type Message, readLine } from '../../wire/messages.ts';
import type { ServerLink } from '../server-link.ts';
import { type CredentialOptions, Credentials } from './credentials.ts';
import { Exchange } from './exchange.ts';
import { Failure, Rejection } from './failures.ts';
import { Inbox } from './inbox.ts';
import { senderTo } from './sender.ts';
import { Session } from './session.ts';
import { Stateless, versionOf } from './stateless.ts';

export interface RemoteOptions extends CredentialOptions {
  readonly limits: () => Limits;
}

/** The proxy has applied the limits to what it sends. */
const UNLIMITED: Limits = { messageBytes: Number.POSITIVE_INFINITY, depth: Number.POSITIVE_INFINITY };
/** Each of the three steps of leaving. SDK clients wait two seconds before they signal us. */
const LEAVING_STEP_MS = 600;
const MAX_PROBLEM_LENGTH = 600;

/** A server at a URL, as two streams of lines. It connects on the first message, and only `stop` ends it. */
export class RemoteLink implements ServerLink {
  readonly input: Writable;
  readonly output: ServerLink['output'];
  readonly ended: Promise<number>;
  readonly #options: RemoteOptions;
  readonly #inbox: Inbox;
  readonly #credentials: Credentials;
  readonly #session: Session;
  readonly #stateless: Stateless;
  readonly #underWay = new Set<Exchange>();
  /** The revision of the latest request, if it named one. Notifications do not. */
  #version: string | undefined;
  #lastTold = '';
  #isLeaving = false;
  #requestStop: (manner: 'politely' | 'now') => void = () => {};

  constructor(options: RemoteOptions) {
    const { address, redactor } = options;
    redactor.learn(address.secrets);
    this.#options = options;
    this.#inbox = new Inbox(options.limits);
    this.#credentials = new Credentials(options, senderTo(address));
    const route = { url: address.url, inbox: this.#inbox, send: this.#credentials.send.bind(this.#credentials) };
    this.#session = new Session(route);
    this.#stateless = new Stateless(route, (text) => this.#tell(text));
    const splitter = new LineSplitter();
    this.input = new Writable({
      write: (chunk: Buffer, _, done) => {
        for (const frame of splitter.push(chunk, UNLIMITED.messageBytes)) {
          const line = readLine(frame, UNLIMITED, 'client');
          if (!line || line.kind === 'unreadable' || this.#isLeaving) continue;
          void this.#dispatch(new Exchange(line.bytes.toString().trimEnd(), line.messages));
        }
        done();
      },
    });
    this.output = this.#inbox.output;
    this.ended = new Promise<'politely' | 'now'>((resolve) => {
      this.#requestStop = resolve;
    }).then((manner) => this.#leave(manner));
  }

  stop(manner: 'politely' | 'now'): void {
    this.#requestStop(manner);
  }

  async #dispatch(exchange: Exchange): Promise<void> {
    const { request } = exchange;
    if (exchange.unanswered.size > 0) this.#version = versionOf(request);
    let version = versionOf(request) ?? this.#version;
    for (const id of exchange.messages.flatMap(cancelledBy)) {
      const cancelled = this.#inbox.exchangeOf(id);
      if (cancelled) version = versionOf(cancelled.request);
      cancelled?.cancel(id);
      // From 2026-07-28 on, closing the stream is the cancellation.
      if (version && request) return;
    }
    this.#underWay.add(exchange);
    try {
      await this.#inbox.carry(exchange, () =>
        request && version ? this.#stateless.send(exchange, request, version) : this.#session.send(exchange),
      );
    } catch (error) {
      if (!this.#isLeaving) this.#fail(exchange, error);
    } finally {
      this.#underWay.delete(exchange);
    }
  }

  #fail(exchange: Exchange, error: unknown): void {
    const what = error instanceof Failure ? error.message : `cannot be asked: ${messageOf(error)}.`;
    // Only the host is named: a path or a query may hold a key.
    const problem = this.#tell(`The server at ${this.#options.address.url.host} ${what}`);
    // A client acts on these codes, even where the server left out the id.
    const original = error instanceof Rejection && error.isModern ? error.error : undefined;
    const code = Number(at(original, 'code') ?? ErrorCode.internalError);
    for (const id of exchange.unanswered) {
      void this.#inbox.write(errorAnswer(id, code, `Portcullis: ${problem}`, at(original, 'data')));
    }
  }

  /** Gives the text as it may be shown. */
  #tell(text: string): string {
    const shown = this.#options.redactor.text(text, MAX_PROBLEM_LENGTH).text;
    if (shown !== this.#lastTold) warn(shown);
    this.#lastTold = shown;
    return shown;
  }

  async #leave(manner: 'politely' | 'now'): Promise<number> {
    const briefly = (work: Promise<unknown>): Promise<unknown> => Promise.race([work, sleep(LEAVING_STEP_MS)]);
    const notices = [...this.#underWay].filter(({ unanswered }) => unanswered.size === 0);
    if (manner === 'politely') await briefly(Promise.all(notices.map(({ over }) => over)));
    this.#isLeaving = true;
    for (const exchange of this.#underWay) exchange.abort();
    await briefly(this.#session.end(AbortSignal.timeout(LEAVING_STEP_MS)));
    await this.#credentials.saved();
    const { output } = this.#inbox;
    // What is left must not be lost to a slow client.
    output.on('pause', () => output.resume()).resume();
    await briefly(finished(output.end()).catch(() => {}));
    return 0;
  }
}

function cancelledBy(message: Message): Id | [] {
  if (message.kind !== 'request' || message.method !== 'notifications/cancelled') return [];
  return toId(at(message.params, 'requestId'), () => textAt(message.text, 'params', 'requestId')) ?? [];
}
