import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '../../shared/http/request.ts';
import type { Position } from './events.ts';
import type { Exchange } from './exchange.ts';
import { dropped, Failure, Rejection } from './failures.ts';
import type { Inbox } from './inbox.ts';
import { mediaTypeOf, type Send } from './sender.ts';

export interface Route {
  readonly url: URL;
  readonly send: Send;
  readonly inbox: Inbox;
}

const RETRY_MS = 1000;
const RETRY_RANGE_MS = { least: 50, most: 60_000 };
const MAX_FRUITLESS_RESUMES = 3;
/** A connection that lasted this long was healthy, even if it had nothing to say. */
const HEALTHY_MS = 10_000;
/** Many servers answer 400, not 404, for a session that they do not know. */
const NAMES_THE_SESSION = /session.?id|server not initialized/i;
const SESSION_IS_GONE = /^session (not found|expired)\.?$/i;
const TRANSPORT_CODES: readonly unknown[] = [undefined, -32000, -32001, -32600];

/** One session with a server from before 2026-07-28, over Streamable HTTP or the old SSE transport. */
export class Channel {
  readonly #route: Route;
  readonly #headers: Record<string, string> = {};
  readonly #closing = new AbortController();
  /** On the old transport, where messages are posted. */
  #endpoint: URL | undefined;
  /** Set while the server's own stream is open: the exchanges whose answers are to come on it. */
  #waiting: Set<Exchange> | undefined;
  #isListening = false;

  constructor(route: Route) {
    this.#route = route;
  }

  get isClosed(): boolean {
    return this.#closing.signal.aborted;
  }

  useVersion(version: string): void {
    this.#headers['mcp-protocol-version'] = version;
  }

  async post(exchange: Exchange): Promise<void> {
    const { url, send, inbox } = this.#route;
    const { text: body, signal } = exchange;
    const response = await send({ method: 'POST', url: this.#endpoint ?? url, headers: this.#headers, body, signal });
    const sessionId = response.headers['mcp-session-id'];
    if (exchange.request?.method === 'initialize' && sessionId) this.#headers['mcp-session-id'] = sessionId;
    if (this.#endpoint || (response.status === 202 && this.#waiting)) {
      response.skip();
      if (exchange.unanswered.size === 0 || !this.#waiting) return;
      this.#waiting.add(exchange);
      await exchange.over;
      this.#waiting?.delete(exchange);
      return;
    }
    const position: Position = {};
    await inbox.read(response, exchange, position);
    await this.#resume(exchange, position);
  }

  /** Whether the server turned a message away, without running it, because it does not know this session. */
  isForgotten(error: unknown): boolean {
    if (!(error instanceof Rejection) || !(this.#endpoint || this.#headers['mcp-session-id'])) return false;
    // Anything else is the answer of a request that reached its handler.
    if (error.hasId && !TRANSPORT_CODES.includes(error.code) && !SESSION_IS_GONE.test(error.detail)) return false;
    return error.status === 404 || (error.status === 400 && NAMES_THE_SESSION.test(error.detail));
  }

  /** Switches to the old transport, whose session lasts as long as its stream. */
  async openOldStream(signal: AbortSignal): Promise<void> {
    const giveUp = (): void => this.close();
    signal.addEventListener('abort', giveUp);
    const response = await this.#get({}, this.#closing.signal);
    this.#waiting = new Set();
    const endpoint = await new Promise<string | undefined>((resolve) => {
      void this.#route.inbox
        .readEvents(response, {}, ({ type, data }) => {
          if (type === 'endpoint' && data.kind === 'line') resolve(data.bytes.toString().trim());
        })
        .then(() => {
          this.close();
          this.#endStream();
          resolve(undefined);
        });
    });
    signal.removeEventListener('abort', giveUp);
    if (!endpoint || !URL.canParse(endpoint, this.#route.url.href)) throw new NoStream('names no endpoint.');
    this.#endpoint = new URL(endpoint, this.#route.url);
  }

  /** Keeps the server's own stream open, if it offers one. */
  async listen(): Promise<void> {
    if (this.#endpoint || this.#isListening) return;
    this.#isListening = true;
    const position: Position = {};
    for (let fruitless = 0; !this.isClosed; ) {
      this.#waiting = new Set();
      const outcome = await this.#follow(position, this.#closing.signal);
      this.#endStream();
      if (outcome === 'refused' && !position.lastEventId) return;
      // A server that cannot replay what we missed may still tell us what is to come.
      if (outcome === 'refused') position.lastEventId = '';
      fruitless = outcome === 'fruitful' ? 0 : fruitless + 1;
      await pause((position.retryMs ?? RETRY_MS) * 2 ** Math.min(fruitless, 10), this.#closing.signal);
    }
  }

  close(): void {
    this.#closing.abort();
  }

  /** Also tells the server, so that it can free the session. */
  async end(signal: AbortSignal): Promise<void> {
    const { url, send } = this.#route;
    const isKnown = !this.isClosed && this.#headers['mcp-session-id'];
    this.close();
    if (isKnown) (await send({ method: 'DELETE', url, headers: this.#headers, signal }).catch(() => {}))?.skip();
  }

  /** What was to be answered on the stream now never will be. */
  #endStream(): void {
    for (const exchange of this.#waiting ?? []) exchange.abort(dropped());
    this.#waiting = undefined;
  }

  /** Asks for the rest of an answer. The request itself is never repeated. */
  async #resume(exchange: Exchange, position: Position): Promise<void> {
    const isOwed = (): boolean => exchange.unanswered.size > 0 && !exchange.signal.aborted;
    for (let fruitless = 0; isOwed() && position.lastEventId && fruitless < MAX_FRUITLESS_RESUMES; ) {
      await pause(position.retryMs ?? RETRY_MS, exchange.signal);
      const outcome = await this.#follow(position, exchange.signal);
      if (outcome === 'refused') return;
      fruitless = outcome === 'fruitful' ? 0 : fruitless + 1;
    }
  }

  async #follow(position: Position, signal: AbortSignal): Promise<'fruitful' | 'fruitless' | 'refused'> {
    const { lastEventId } = position;
    try {
      const response = await this.#get(position, signal);
      const start = performance.now();
      await this.#route.inbox.readEvents(response, position);
      return position.lastEventId !== lastEventId || performance.now() - start > HEALTHY_MS ? 'fruitful' : 'fruitless';
    } catch (error) {
      return error instanceof NoStream || (error instanceof Rejection && !error.isPassing) ? 'refused' : 'fruitless';
    }
  }

  async #get({ lastEventId }: Position, signal: AbortSignal): Promise<Reply> {
    const { url, send } = this.#route;
    const headers = lastEventId ? { ...this.#headers, 'last-event-id': lastEventId } : this.#headers;
    const response = await send({ method: 'GET', url, headers, signal });
    if (mediaTypeOf(response) === 'text/event-stream') return response;
    response.close();
    throw new NoStream('offers no stream of events.');
  }
}

export class NoStream extends Failure {}

function pause(wantedMs: number, signal: AbortSignal): Promise<void> {
  const delay = Math.min(Math.max(wantedMs, RETRY_RANGE_MS.least), RETRY_RANGE_MS.most);
  return sleep(delay, undefined, { signal }).catch(() => {});
}
