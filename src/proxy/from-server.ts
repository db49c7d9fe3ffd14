import { writeErrorLine } from '../shared/terminal.ts';
import { ErrorCode, errorAnswer } from '../wire/answers.ts';
import type { Id } from '../wire/ids.ts';
import type { Line, Request, Response, Unreadable } from '../wire/messages.ts';
import { misfitInResult } from '../wire/shapes.ts';
import type { Conversations } from './conversations.ts';
import type { Definitions } from './definitions.ts';
import { DROPPED, type Handling, type Passage, passing } from './handling.ts';
import type { Listing } from './listing.ts';
import type { Relay } from './relay.ts';
import { handleLoss, handleOutput } from './replies.ts';
import { cancelledBy } from './requests.ts';
import { holdsOutput, type Tasks } from './tasks.ts';

const GREETINGS = ['initialize', 'server/discover'];
const STRAY_LINE_LENGTH = 2000;
/** A request is remembered, by its id and method, until the client answers. It may never. */
const MAX_OPEN_REQUESTS = 10_000;
const MAX_REMEMBERED_LENGTH = 1000;

/** Routes what the server sends. */
export class FromServer {
  readonly #relay: Relay;
  readonly #tasks: Tasks;
  readonly #conversations: Conversations;
  readonly #listing: Listing;
  readonly #definitions: Definitions;

  constructor(relay: Relay, tasks: Tasks, listing: Listing, definitions: Definitions, conversations: Conversations) {
    this.#conversations = conversations;
    this.#relay = relay;
    this.#tasks = tasks;
    this.#listing = listing;
    this.#definitions = definitions;
  }

  passageOf(line: Line): Passage {
    const to = this.#relay.client;
    if (line.kind === 'unreadable') return { to, handlings: this.#handleUnreadable(line) };
    const handlings = line.messages.map((message) =>
      message.kind === 'response' ? this.#handleReply(message) : this.#handleRequest(message),
    );
    return { to, line, handlings };
  }

  #handleReply(reply: Response): Handling {
    const asked = this.#relay.askedOfServer.take(reply.id);
    if (!asked) {
      // Clients compare ids loosely, so this could otherwise answer a call without having been inspected.
      this.#showStray(`dropped a reply that matches no request: ${reply.text}`);
      return DROPPED;
    }
    const misfit = misfitInResult(asked.method, reply.result);
    if (misfit) {
      this.#showStray(`dropped a reply that ${misfit.problem}.`);
      return handleLoss(this.#relay, reply.id, asked, 'invalid-message', `The server's reply ${misfit.problem}.`);
    }
    if (asked.settle) {
      asked.settle(reply);
      return DROPPED;
    }
    asked.onResult?.(reply.result);
    if (asked.method === 'tools/list') {
      const text = this.#listing.reviewReply(reply, asked.params);
      this.#conversations.enter();
      return passing(text);
    }
    if (GREETINGS.includes(asked.method)) return passing(this.#definitions.reviewGreeting(reply));
    const isStatus = /^tasks\/(?!result$)/.test(asked.method) && !holdsOutput(reply.result);
    if (!asked.call || isStatus) return passing(reply.text);
    this.#tasks.noteReply(asked.call, reply);
    return handleOutput(this.#relay, reply, asked.call);
  }

  #handleRequest(request: Request): Handling {
    const { askedOfClient, askedOfServer } = this.#relay;
    const { id, method } = request;
    const problem = request.misfit ?? (id && this.#whyNotRemembered(id, method));
    if (problem) {
      this.#showStray(`dropped a request that ${problem}.`);
      if (id) this.#refuse(id, ErrorCode.invalidRequest, problem);
      return DROPPED;
    }
    if (id) askedOfClient.add(id, { method });
    if (method === 'notifications/tools/list_changed') this.#listing.noteChange();
    const cancelled = cancelledBy(request);
    if (cancelled) {
      const endsSubscription = askedOfServer.get(cancelled)?.method === 'subscriptions/listen';
      (endsSubscription ? askedOfServer : askedOfClient).cancel(cancelled);
    }
    const endsTask = method.startsWith('notifications/tasks') && holdsOutput(request.params);
    return endsTask ? handleOutput(this.#relay, request, this.#tasks.callOf(request)) : passing(request.text);
  }

  #whyNotRemembered(id: Id, method: string): string | undefined {
    if (id.length + method.length > MAX_REMEMBERED_LENGTH) {
      return `has more than ${MAX_REMEMBERED_LENGTH} characters in its id and method`;
    }
    const isFull = this.#relay.askedOfClient.size >= MAX_OPEN_REQUESTS;
    return isFull ? `comes while ${MAX_OPEN_REQUESTS} requests await the client's answer` : undefined;
  }

  /** Answers to a server that does not read would pile up, and to stop reading it instead could be a deadlock. */
  #refuse(id: Id, code: number, problem: string): void {
    const { server } = this.#relay;
    if (!server.isBehind) server.send(errorAnswer(id, code, `Portcullis: the request ${problem}.`));
  }

  #handleUnreadable({ code, problem, text, envelopes }: Unreadable): Handling[] {
    const relay = this.#relay;
    // A server that logs its traffic as JSON-like text prints ids too, and then answers properly.
    const claimed = text === '' || text.includes('"jsonrpc"') ? envelopes : [];
    this.#showStray(claimed.length > 0 || text === '' ? `dropped a message that ${problem}.` : text);
    return claimed.flatMap(({ kind, id }) => {
      if (kind === 'request') this.#refuse(id, code, problem);
      const asked = kind === 'response' ? relay.askedOfServer.take(id) : undefined;
      return asked ? [handleLoss(relay, id, asked, 'invalid-message', `The server's reply ${problem}.`)] : [];
    });
  }

  #showStray(text: string): void {
    const { engine, redactor } = this.#relay.gate;
    writeErrorLine(`[${engine.server}] ${redactor.text(text, STRAY_LINE_LENGTH).text}`);
  }
}
