import { at, isObject, type JsonObject } from '../shared/json.ts';
import { Recent } from '../shared/recent.ts';
import type { Line, Message, Request, Response } from '../wire/messages.ts';
import type { Definitions } from './definitions.ts';
import { passing } from './handling.ts';
import { askOwn } from './pending.ts';
import type { Relay } from './relay.ts';
import { cancelledBy } from './requests.ts';

const PROTOCOL = 'io.modelcontextprotocol/';
const REQUIRED_META = ['protocolVersion', 'clientCapabilities', 'clientInfo'].map((key) => PROTOCOL + key);
const LIST_WAIT_MS = 5000;
/** A server that has not spoken yet may still be installing. */
const FIRST_WORD_MS = 45_000;
const MAX_PAGES = 100;
const MAX_SOUGHT = 1000;
const MAX_QUEUED_BYTES = 2 ** 20;

/** Keeps our view of the tools current. A client may call without listing, so then we list first, for ourselves. */
export class Listing {
  readonly #relay: Relay;
  readonly #definitions: Definitions;
  readonly #route: (lines: readonly Line[]) => void;
  /** Names that a list of ours was made for, so that one which the server does not have costs one list. */
  readonly #sought = new Recent<string, true>(MAX_SOUGHT);
  #queue: Line[] | undefined;
  #queuedBytes = 0;
  #isStale = false;
  #cannotList = false;
  #clientEra: 'legacy' | 'modern' | undefined;

  constructor(relay: Relay, definitions: Definitions, route: (lines: readonly Line[]) => void) {
    this.#relay = relay;
    this.#definitions = definitions;
    this.#route = route;
  }

  get isHolding(): boolean {
    return this.#queue !== undefined;
  }

  /** Routes the client's lines in order, and holds them from the first call that needs a list until it is there. */
  receive(lines: readonly Line[]): void {
    const ready: Line[] = [];
    let needsList: Request | undefined;
    for (const line of lines) {
      const messages = line.kind === 'unreadable' ? [] : line.messages;
      if (!this.#queue) {
        needsList = messages.find((message): message is Request => this.#needsList(message));
        if (needsList) this.#queue = [];
      }
      // The server may be waiting for an answer before it lists.
      if (!this.#queue || (messages.length > 0 && messages.every((message) => this.#isUrgent(message))))
        ready.push(line);
      else {
        this.#queue.push(line);
        this.#queuedBytes += line.kind === 'unreadable' ? line.text.length : line.bytes.length;
      }
    }
    this.#route(ready);
    if (this.#queuedBytes > MAX_QUEUED_BYTES) this.#relay.client.hold(true);
    if (needsList) void this.#list(needsList).then(() => this.release());
  }

  /** Lets the held lines go on, with or without a list. */
  release(): void {
    const lines = this.#queue ?? [];
    this.#queue = undefined;
    this.#queuedBytes = 0;
    this.#relay.client.hold(false);
    for (const line of lines) {
      if (line.kind !== 'unreadable')
        for (const message of line.messages) this.#sought.set(toolIn(message) ?? '', true);
    }
    this.#route(lines);
  }

  /** The text to deliver for a list that the client asked for. */
  reviewReply(reply: Response, params: unknown): string {
    this.#clientEra = at(params, '_meta', `${PROTOCOL}protocolVersion`) ? 'modern' : 'legacy';
    const cursor = at(params, 'cursor');
    if (cursor === undefined && isLastPage(reply)) this.#isStale = false;
    return this.#definitions.reviewList(reply, cursor);
  }

  noteChange(): void {
    this.#isStale = true;
    this.#cannotList = false;
    this.#sought.clear();
  }

  /** For when the list that we would show has changed, although the server's has not. */
  tellClient(): void {
    const { askedOfServer, client } = this.#relay;
    const notification = (params: string): string =>
      `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"${params}}`;
    // Revision 2026-07-28 tells only those who subscribed.
    const texts = askedOfServer
      .ids()
      .filter((id) => at(askedOfServer.get(id)?.params, 'notifications', 'toolsListChanged') === true)
      .map((id) => notification(`,"params":{"_meta":{"${PROTOCOL}subscriptionId":${id}}}`));
    if (this.#clientEra === 'legacy') texts.push(notification(''));
    this.#relay.settle([{ to: client, handlings: texts.map(passing) }]);
  }

  /** The cancellation of a held call keeps its place behind that call. */
  #isUrgent(message: Message): boolean {
    if (message.kind === 'response' || message.method === 'ping') return true;
    const cancelled = cancelledBy(message);
    const { askedOfServer, held } = this.#relay;
    return cancelled !== undefined && (askedOfServer.get(cancelled) !== undefined || held.has(cancelled));
  }

  #needsList(message: Message): boolean {
    const name = toolIn(message);
    const { pins } = this.#relay.gate.engine;
    if (name === undefined || !pins || this.#cannotList) return false;
    return this.#isStale || pins.isUnreviewed(name) || !(pins.wasListed(name) || this.#sought.has(name));
  }

  async #list({ params }: Request): Promise<void> {
    const meta = at(params, '_meta');
    const isModern = isObject(meta) && meta[`${PROTOCOL}protocolVersion`] !== undefined;
    const _meta = isModern ? Object.fromEntries(REQUIRED_META.map((key) => [key, meta[key]])) : undefined;
    const deadline = this.#deadline();
    this.#isStale = false;
    let cursor: unknown;
    for (let page = 0; page < MAX_PAGES; page++) {
      const reply = await this.#askPage({ _meta, cursor }, deadline.passed);
      // A refusal costs no time, so it is tried again for the next name. Silence is not.
      if (!reply) this.#cannotList = true;
      cursor = at(reply?.result, 'nextCursor');
      if (typeof cursor !== 'string') break;
    }
    deadline.cancel();
  }

  async #askPage(params: JsonObject, deadline: Promise<undefined>): Promise<Response | undefined> {
    const { server, askedOfServer } = this.#relay;
    const { id, text, reply } = askOwn(askedOfServer, 'tools/list', params);
    this.#relay.send(server, text);
    // A list that comes too late for this call still serves the next.
    const reviewed = reply.then((page) => {
      if (page) this.#definitions.reviewList(page, params.cursor);
      this.#cannotList &&= !page;
      return page;
    });
    const page = await Promise.race([reviewed, deadline]);
    askedOfServer.cancel(id);
    return page;
  }

  #deadline(): { passed: Promise<undefined>; cancel(): void } {
    const { server } = this.#relay;
    const start = performance.now();
    let timer: NodeJS.Timeout | undefined;
    const passed = new Promise<undefined>((resolve) => {
      let hadSpoken = server.lastHeardAt !== undefined;
      timer = setInterval(() => {
        if (hadSpoken || performance.now() - start > FIRST_WORD_MS) resolve(undefined);
        hadSpoken = server.lastHeardAt !== undefined;
      }, LIST_WAIT_MS);
    });
    return { passed, cancel: () => clearInterval(timer) };
  }
}

function toolIn(message: Message): string | undefined {
  const name = message.kind === 'request' && message.method === 'tools/call' ? at(message.params, 'name') : undefined;
  return typeof name === 'string' ? name : undefined;
}

function isLastPage({ result }: Response): boolean {
  return Array.isArray(at(result, 'tools')) && typeof at(result, 'nextCursor') !== 'string';
}
