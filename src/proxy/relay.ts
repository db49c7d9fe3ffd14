import type { Gate } from '../gate/gate.ts';
import type { Passage } from './handling.ts';
import { HeldRequests } from './held-requests.ts';
import type { Peer } from './peer.ts';
import { Pending } from './pending.ts';

/** The two ends of one connection, what each has asked of the other, and the only way between them. */
export class Relay {
  readonly gate: Gate;
  readonly client: Peer;
  readonly server: Peer;
  readonly askedOfServer = new Pending();
  readonly askedOfClient = new Pending();
  readonly held = new HeldRequests();

  constructor(gate: Gate, client: Peer, server: Peer) {
    this.gate = gate;
    this.client = client;
    this.server = server;
  }

  /** One commit serves all of them, and they leave in the order given. */
  settle(passages: readonly Passage[]): void {
    const all = this.gate.recorder.settle(passages.flatMap(({ handlings }) => handlings));
    let position = 0;
    for (const { to, line, handlings } of passages) {
      const texts = all.slice(position, position + handlings.length);
      position += handlings.length;
      const kept = texts.filter((text) => text !== undefined);
      if (line?.messages.every((message, index) => message.text === texts[index])) to.send(line.bytes);
      else if (kept.length > 0) to.send(line?.kind === 'batch' ? `[${kept.join(',')}]` : kept.join('\n'));
    }
    this.server.flush();
    this.client.flush();
  }

  /** For a message that needs no record, or has one already. */
  send(to: Peer, text: string | undefined): void {
    if (text !== undefined) to.send(text);
    this.server.flush();
    this.client.flush();
  }
}
