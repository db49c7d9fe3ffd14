import { openCall } from '../gate/open-call.ts';
import { at, isObject, type JsonObject, listOf } from '../shared/json.ts';
import { ErrorCode, errorAnswer } from '../wire/answers.ts';
import { type Id, NULL_ID } from '../wire/ids.ts';
import { withMembers } from '../wire/json-text.ts';
import type { Line, Message, Request, Response, Unreadable } from '../wire/messages.ts';
import { misfitInResult } from '../wire/shapes.ts';
import { RequestDoor } from './calls.ts';
import type { Conversations } from './conversations.ts';
import { DROPPED, type Handling, type Passage, passing } from './handling.ts';
import { OWN_PREFIX } from './pending.ts';
import type { Relay } from './relay.ts';
import { callIn, cancelledBy } from './requests.ts';
import type { Tasks } from './tasks.ts';

/** Routes what the client sends. */
export class FromClient {
  readonly #relay: Relay;
  readonly #tasks: Tasks;
  readonly #conversations: Conversations;

  constructor(relay: Relay, tasks: Tasks, conversations: Conversations) {
    this.#conversations = conversations;
    this.#relay = relay;
    this.#tasks = tasks;
  }

  passageOf(line: Line): Passage {
    const to = this.#relay.server;
    if (line.kind === 'unreadable') return { to, handlings: this.#handleUnreadable(line) };
    return { to, line, handlings: line.messages.map((message) => this.#handle(message)) };
  }

  #handle(message: Message): Handling {
    if (message.kind === 'response') return this.#handleReply(message);
    const { id, method, params, misfit } = message;
    const { askedOfServer, held } = this.#relay;
    // Two requests under one id would let the reply to one pass as the reply to the other.
    // A cancelled request may still be answered, so its id stays in use.
    if (id && (askedOfServer.mayBeAnswered(id) || held.has(id)))
      return this.#reject([id], ErrorCode.invalidRequest, 'reuses an id that is in use');
    if (misfit) return this.#reject(id ? [id] : [], ErrorCode.invalidParams, misfit);
    const call = callIn(message);
    const answers = at(params, 'inputResponses');
    if (isObject(answers)) for (const answer of Object.values(answers)) this.#noteRoots(answer);
    if (call) {
      if (held.resume(message)) return DROPPED;
      const party = this.#conversations.partyOf(message, call);
      return new RequestDoor(this.#relay, withoutStaleRound(message), { party, ...call }).handling;
    }
    this.#conversations.note(message);
    if (method === 'initialize') held.clientCapabilities = at(params, 'capabilities');

    const isAboutTask = method.startsWith('tasks/');
    if (id) {
      const kept = method === 'tools/list' || method === 'subscriptions/listen' ? params : undefined;
      askedOfServer.add(id, { method, params: kept, call: isAboutTask ? this.#tasks.callOf(message) : undefined });
    }
    const cancelled = cancelledBy(message);
    if (cancelled && held.has(cancelled)) return { finish: () => void held.cancel(cancelled) };
    if (cancelled) askedOfServer.cancel(cancelled);
    return passing(message.text);
  }

  #handleReply(reply: Response): Handling {
    const asked = this.#relay.askedOfClient.take(reply.id);
    asked?.settle?.(reply);
    if (!asked || asked.settle) return DROPPED;
    const misfit = misfitInResult(asked.method, reply.result);
    if (misfit) return passing(lostReply(reply.id, misfit.problem));
    if (asked.method === 'roots/list') this.#noteRoots(reply.result);
    return passing(reply.text);
  }

  #noteRoots(answer: unknown): void {
    const roots = at(answer, 'roots');
    const uris = listOf(roots).map((root) => at(root, 'uri'));
    if (roots) this.#relay.gate.engine.useClientRoots(uris.filter((uri) => typeof uri === 'string'));
  }

  #handleUnreadable({ code, problem, envelopes }: Unreadable): Handling[] {
    const requests = envelopes.filter(({ kind }) => kind === 'request').map(({ id }) => id);
    const lostReplies = envelopes
      .filter(({ kind, id }) => kind === 'response' && this.#relay.askedOfClient.abandon(id))
      .map(({ id }) => passing(lostReply(id, problem)));
    return [this.#reject(envelopes.length > 0 ? requests : [NULL_ID], code, problem), ...lostReplies];
  }

  /** The text is not recorded: what cannot be read cannot be redacted with confidence. */
  #reject(ids: readonly Id[], code: number, problem: string): Handling {
    const relay = this.#relay;
    const call = openCall('', relay.gate.engine.callerOf('(unreadable)', []));
    const grounds = { ruleIds: ['invalid-message'], reasons: [`The message ${problem}`] };
    const message = `Portcullis did not pass on the message: it ${problem}.`;
    return {
      entry: relay.gate.entry(call, 'request', grounds, { decision: 'blocked', action: 'deny' }),
      finish() {
        relay.gate.tell(`refused a message from the client: it ${problem}.`);
        for (const id of ids) relay.client.send(errorAnswer(id, code, message, { ...grounds, callId: call.callId }));
        return undefined;
      },
    };
  }
}

function lostReply(id: Id, problem: string): string {
  return errorAnswer(id, ErrorCode.internalError, `Portcullis: the client's reply ${problem}.`);
}

/** A round of ours that has expired, or that was for another call, makes a new call. Its fields are not the server's. */
function withoutStaleRound(request: Request): Request {
  const state = at(request.params, 'requestState');
  if (typeof state !== 'string' || !state.startsWith(OWN_PREFIX)) return request;
  const { requestState, inputResponses, ...params } = request.params as JsonObject;
  return {
    ...request,
    params,
    text: withMembers(request.text, ['params'], { requestState: undefined, inputResponses: undefined }),
  };
}
