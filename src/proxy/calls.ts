import { hash } from 'node:crypto';
import type { Clearance } from '../audit/entry.ts';
import type { Admission } from '../gate/calls.ts';
import type { CallAnswer, CallDoor, Prompter } from '../gate/door.ts';
import { at } from '../shared/json.ts';
import type { Call } from '../shared/types.ts';
import { resultAnswer, toolResult } from '../wire/answers.ts';
import type { Id } from '../wire/ids.ts';
import { textAt } from '../wire/json-text.ts';
import type { Request } from '../wire/messages.ts';
import { type Handling, translated } from './handling.ts';
import { refusalAnswer } from './refusals.ts';
import type { Relay } from './relay.ts';
import { handleOutput } from './replies.ts';
import { identityOf } from './requests.ts';

const NOT_AN_ERROR =
  "\n[Portcullis: the command succeeded. This is marked as an error only because it does not follow the tool's output schema.]";

/** One request on its way through the gate. */
export class RequestDoor implements CallDoor {
  readonly #relay: Relay;
  readonly #admission: Admission;
  /** Its latest round. */
  request: Request;
  id: Id | undefined;

  constructor(relay: Relay, request: Request, call: Call) {
    this.#relay = relay;
    this.request = request;
    this.id = request.id;
    this.#admission = relay.gate.admit(call, this);
    // At once, since the next message of the same chunk may cancel this one or reuse its id.
    const { held, passes } = this.#admission;
    if (held) relay.held.add(this, held);
    else if (passes) this.#awaitReply([]);
  }

  get handling(): Handling {
    return translated(this.#admission, (answer) => {
      if (answer.kind === 'refused' && this.#admission.passes && this.id) this.#relay.askedOfServer.take(this.id);
      return this.#translate(answer);
    });
  }

  conclude(answer: CallAnswer): void {
    this.#relay.held.delete(this);
    if (answer.kind === 'released') this.#awaitReply(answer.approved);
    this.#relay.send(this.#relay.server, this.#translate(answer));
  }

  async prompter(): Promise<Prompter | undefined> {
    return (await import('./elicitation.ts')).prompterFor(this.#relay, this);
  }

  /** Once, and with no progress made, since the server's own reports have to count upwards from here. */
  showWaiting(message: string): void {
    const token = textAt(this.request.text, 'params', '_meta', 'progressToken');
    if (token === undefined || !this.id) return;
    const params = `{"progressToken":${token},"progress":0,"message":${JSON.stringify(message)}}`;
    this.#relay.send(this.#relay.client, `{"jsonrpc":"2.0","method":"notifications/progress","params":${params}}`);
  }

  identity(): string {
    return identityOf(this.request);
  }

  takeApproved(): readonly string[] {
    const state = at(this.request.params, 'requestState');
    if (!state && !at(this.request.params, 'inputResponses')) return [];
    const { approved } = this.#relay.held;
    const round = this.#roundKey(state);
    const ruleIds = approved.get(round) ?? [];
    approved.delete(round);
    return ruleIds;
  }

  answerWith(text: string, isError: boolean, clearance: Clearance): void {
    const [relay, { call }, { id }] = [this.#relay, this.#admission, this];
    relay.held.delete(this);
    if (!id) return;
    // Clients reject a success that lacks the structured content which the tool promised.
    const breaksSchema = !isError && at(relay.gate.engine.definitionOf(call.caller.name), 'outputSchema') !== undefined;
    const result = toolResult(breaksSchema ? text + NOT_AN_ERROR : text, isError || breaksSchema);
    const reply = { kind: 'response', id, result, error: undefined, text: resultAnswer(id, result) } as const;
    relay.settle([{ to: relay.client, handlings: [handleOutput(relay, reply, call, clearance)] }]);
  }

  /** The text for the server, if any. */
  #translate(answer: CallAnswer): string | undefined {
    const { client, gate } = this.#relay;
    if (answer.kind === 'refused' && this.id)
      client.send(refusalAnswer(gate.engine.policy, this.id, this.#admission.call, answer.refusal));
    return answer.kind === 'released' ? this.request.text : undefined;
  }

  #awaitReply(approved: readonly string[]): void {
    // Where the server asks for another round of the call, the yes holds for that round too.
    const onResult = (result: unknown): void => {
      if (at(result, 'resultType') === 'input_required')
        this.#relay.held.approved.set(this.#roundKey(at(result, 'requestState')), approved);
    };
    const { method, params } = this.request;
    const asked = {
      method,
      call: this.#admission.call,
      params: method === 'subscriptions/listen' ? params : undefined,
    };
    if (this.id) this.#relay.askedOfServer.add(this.id, approved.length > 0 ? { ...asked, onResult } : asked);
  }

  #roundKey(state: unknown): string {
    return hash('sha256', JSON.stringify([this.identity(), state]));
  }
}
