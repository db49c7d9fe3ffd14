import { randomUUID } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { Unanswered, Undecodable } from '../../shared/http/errors.ts';
import type { Reply } from '../../shared/http/request.ts';
import { ErrorCode, errorAnswer } from '../../wire/answers.ts';
import { type Envelope, EnvelopeScanner } from '../../wire/envelopes.ts';
import type { Frame } from '../../wire/framing.ts';
import type { Id } from '../../wire/ids.ts';
import { withMembers } from '../../wire/json-text.ts';
import { type Limits, type Request, type Response, readLine } from '../../wire/messages.ts';
import { EventReader, MessageBuffer, type Position, type ServerEvent } from './events.ts';
import { Exchange } from './exchange.ts';
import { dropped, Failure, MAY_HAVE_RUN, Rejection } from './failures.ts';
import { mediaTypeOf } from './sender.ts';

/** Gathers what the server sends, over however many connections, into one stream of lines. */
export class Inbox {
  readonly output = new PassThrough();
  readonly #limits: () => Limits;
  readonly #awaited = new Map<Id, Exchange>();

  constructor(limits: () => Limits) {
    this.#limits = limits;
  }

  exchangeOf(id: Id): Exchange | undefined {
    return this.#awaited.get(id);
  }

  async carry(exchange: Exchange, work: () => Promise<void>): Promise<void> {
    const ids = [...exchange.unanswered];
    for (const id of ids) this.#awaited.set(id, exchange);
    try {
      await exchange.carry(() => work().catch((error) => this.#readRejection(error, exchange)));
    } finally {
      for (const id of ids) if (this.#awaited.get(id) === exchange) this.#awaited.delete(id);
    }
  }

  /** A request of our own, like `model` but under a new id. Its reply goes no further. */
  async ask(model: Omit<Request, 'id'>, send: (exchange: Exchange) => Promise<void>): Promise<Response> {
    const id = JSON.stringify(`portcullis-${randomUUID()}`) as Id;
    const text = withMembers(model.text, [], { id });
    const exchange = new Exchange(text, [{ ...model, id, text }]);
    let reply: Response | undefined;
    exchange.onReply = (seen) => {
      reply = seen;
      return undefined;
    };
    await this.carry(exchange, () => send(exchange));
    if (!reply) throw new Failure(`gave an answer to ${model.method} that cannot be read.`);
    return reply;
  }

  /** Reads the answer to a POST. A stream that breaks off is no error here: the exchange knows what it still lacks. */
  async read(response: Reply, exchange: Exchange, position: Position = {}): Promise<void> {
    const type = mediaTypeOf(response);
    if (exchange.unanswered.size === 0) return void response.skip();
    if (type === 'text/event-stream') {
      const error = await this.readEvents(response, position);
      if (error instanceof Undecodable) throw failureOfBody(error);
      return;
    }
    if (type !== 'application/json') {
      response.skip();
      const content = type === 'text/html' ? 'a web page' : type || 'nothing';
      throw new Failure(`answered with ${content}, which is not MCP. Check the URL.`);
    }
    const message = new MessageBuffer(this.#limits().messageBytes);
    try {
      for await (const chunk of response.body) message.add(chunk.toString('latin1'));
    } catch (error) {
      throw failureOfBody(error);
    }
    await this.#deliver(message.finish());
    if (exchange.unanswered.size > 0) throw new Failure(`sent JSON that does not answer the request. ${MAY_HAVE_RUN}`);
  }

  /** Gives what ended the stream early, if anything did. What is missing shows in what stays unanswered. */
  async readEvents(response: Reply, position: Position, onOther?: (event: ServerEvent) => void): Promise<unknown> {
    const reader = new EventReader(position, () => this.#limits().messageBytes);
    try {
      for await (const chunk of response.body) {
        for (const event of reader.push(chunk)) {
          if (event.type === 'message') await this.#deliver(event.data);
          else onOther?.(event);
        }
      }
      return undefined;
    } catch (error) {
      if (error instanceof Unanswered || error instanceof Undecodable) return error;
      throw error;
    }
  }

  /** Settles once the reader has room for more. */
  write(line: Buffer | string): Promise<void> {
    return new Promise((resolve) => {
      if (!this.output.writable) resolve();
      else this.output.write(typeof line === 'string' ? `${line}\n` : line, () => resolve());
    });
  }

  /** An error status may bring the server's own answer, which says more than we could. */
  async #readRejection(error: unknown, exchange: Exchange): Promise<void> {
    if (!(error instanceof Rejection) || error.error === undefined) throw error;
    if (!envelopesOf(error.body).some(({ kind, id }) => kind === 'response' && exchange.unanswered.has(id)))
      throw error;
    const message = new MessageBuffer(this.#limits().messageBytes);
    message.add(error.body.toString('latin1'));
    await this.#deliver(message.finish());
  }

  async #deliver(frame: Frame | undefined): Promise<void> {
    if (!frame) return;
    const envelopes = frame.kind === 'line' ? envelopesOf(frame.bytes) : frame.envelopes;
    let line: Buffer | string | undefined =
      frame.kind === 'line' ? frame.bytes : standIn(envelopes, this.#limits().messageBytes);
    for (const { kind, id } of envelopes) {
      const exchange = kind === 'response' ? this.#awaited.get(id) : undefined;
      if (exchange?.onReply && envelopes.length === 1) {
        const read = readLine(frame, this.#limits(), 'server');
        const reply = read?.kind === 'single' ? read.messages[0] : undefined;
        if (reply?.kind === 'response') line = exchange.onReply(reply);
      }
      exchange?.noteAnswer(id);
    }
    if (line !== undefined) await this.write(line);
  }
}

function failureOfBody(error: unknown): Failure {
  return error instanceof Undecodable ? new Failure(`sent a reply that ${error.message}. ${MAY_HAVE_RUN}`) : dropped();
}

function envelopesOf(bytes: Buffer): Envelope[] {
  const scanner = new EnvelopeScanner();
  scanner.push(bytes);
  return scanner.envelopes();
}

/**
 * A message past the limit is not kept. This has its ids and is past the limit too, so that the proxy refuses and
 * records it exactly as it would on stdio.
 */
function standIn(envelopes: readonly Envelope[], maxBytes: number): string {
  const members = envelopes.map(({ kind, id }) =>
    kind === 'request'
      ? `{"jsonrpc":"2.0","id":${id},"method":""}`
      : errorAnswer(id, ErrorCode.replyWithheld, 'Portcullis: the reply is too large.'),
  );
  return `[${members.join(',')}]`.padEnd(maxBytes + 1);
}
