import type { Gate } from '../gate/gate.ts';
import type { Policy } from '../policy/policy.ts';
import { ErrorCode, errorAnswer } from '../wire/answers.ts';
import type { Frame } from '../wire/framing.ts';
import { type Line, readLine } from '../wire/messages.ts';
import type { Conversations } from './conversations.ts';
import { Definitions } from './definitions.ts';
import { FromClient } from './from-client.ts';
import { FromServer } from './from-server.ts';
import { passing } from './handling.ts';
import { Listing } from './listing.ts';
import { Lookout } from './lookout.ts';
import type { Peer } from './peer.ts';
import { Relay } from './relay.ts';
import { handleLoss } from './replies.ts';
import { Tasks } from './tasks.ts';

export interface ConnectionParts {
  readonly gate: Gate;
  readonly client: Peer;
  readonly server: Peer;
  readonly conversations: Conversations;
  readonly filterTools: boolean;
  /** The files that tell of a change to the policy or the pins. */
  readonly paths: readonly string[];
}

/** One client and one server, joined. */
export class Connection {
  readonly relay: Relay;
  readonly #listing: Listing;
  readonly #filtersTools: boolean;
  #exitStatus: number | undefined;
  /** What the client sent while an edit of the policy was being taken in. */
  #early: Frame[] | undefined;

  constructor({ gate, client, server, conversations, filterTools, paths }: ConnectionParts) {
    const { engine } = gate;
    const relay = new Relay(gate, client, server);
    const tasks = new Tasks(engine);
    const definitions = new Definitions(gate, filterTools);
    const fromClient = new FromClient(relay, tasks, conversations);
    const listing = new Listing(relay, definitions, (lines) =>
      relay.settle(lines.map((line) => fromClient.passageOf(line))),
    );
    const fromServer = new FromServer(relay, tasks, listing, definitions, conversations);
    this.relay = relay;
    this.#listing = listing;
    this.#filtersTools = filterTools;

    const read = (frames: readonly Frame[], sender: 'client' | 'server'): Line[] =>
      frames.flatMap((frame) => readLine(frame, engine.policy.limits, sender) ?? []);
    const maxBytes = (): number => engine.policy.limits.messageBytes;
    const lookout = new Lookout({
      paths,
      look: () => {
        this.#notePinReview();
        return gate.lookAtPolicy();
      },
      isBusy: () => this.isHolding || relay.askedOfServer.awaitsAnswer,
    });
    const receive = (frames: readonly Frame[]): void => {
      listing.receive(read(frames, 'client'));
      if (this.#exitStatus !== undefined) this.answerForServer(this.#exitStatus);
    };
    const receiveEarly = (): void => {
      const frames = this.#early ?? [];
      this.#early = undefined;
      client.hold(false);
      receive(frames);
    };
    // Refusals go back to the client, so it too has to keep up with what it sends.
    client.listen(maxBytes, [server, client], (frames) => {
      const change = lookout.catchUp();
      if (!change && !this.#early) return receive(frames);
      if (!this.#early) void change?.then(receiveEarly);
      this.#early = [...(this.#early ?? []), ...frames];
      client.hold(true);
    });
    server.listen(maxBytes, [client], (frames) => {
      relay.settle(read(frames, 'server').map((line) => fromServer.passageOf(line)));
    });
  }

  /** Whether some of the client's messages have yet to reach the server, or a result the client. */
  get isHolding(): boolean {
    return this.#early !== undefined || this.#listing.isHolding || this.relay.gate.waiting.size > 0;
  }

  usePolicy(policy: Policy): void {
    const { gate } = this.relay;
    const heldBack = gate.engine.pins?.hasWaiting;
    gate.usePolicy(policy);
    if (this.#filtersTools || heldBack) this.#listing.tellClient();
  }

  /** A client whose output has ended can answer nothing, and the server may be waiting for that to finish a call. */
  answerForClient(): void {
    const { askedOfClient, server } = this.relay;
    const handlings = askedOfClient
      .ids()
      .filter((id) => askedOfClient.abandon(id))
      .map((id) => passing(errorAnswer(id, ErrorCode.internalError, 'Portcullis: the client has gone.')));
    this.relay.settle([{ to: server, handlings }]);
  }

  /** For what the server still owed, and for whatever the client asks of it from now on. */
  answerForServer(status: number): void {
    this.#exitStatus = status;
    const { askedOfServer, client, gate } = this.relay;
    this.#listing.release();
    const problem = `The server "${gate.engine.server}" ended with status ${status} before it answered.`;
    gate.waiting.abandon('call', 'server-exited', problem);
    const handlings = askedOfServer.ids().flatMap((id) => {
      const asked = askedOfServer.take(id);
      return asked ? [handleLoss(this.relay, id, asked, 'server-exited', problem)] : [];
    });
    this.relay.settle([{ to: client, handlings }]);
  }

  #notePinReview(): void {
    try {
      if (!this.relay.gate.engine.pins?.wasRevised()) return;
    } catch {
      // The next list or call that needs the store reports the cause.
      return;
    }
    this.#listing.noteChange();
    this.#listing.tellClient();
  }
}
