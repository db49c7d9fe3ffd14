import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { Inbox } from '../approval/inbox.ts';
import { chainEnds } from '../audit/schema.ts';
import { messageOf } from '../shared/errors.ts';
import type { Store } from '../store/store.ts';
import type { Activity } from './activity.ts';
import { waitingPins } from './pin-review.ts';
import { HEARTBEAT_MS, type Pulse } from './shapes.ts';

const POLL_MS = 250;
/** A browser keeps six connections to one address. With a stream on each, no button would work. */
const MAX_PAGES = 4;

/** Tells each open page what has changed, whichever process changed it. */
export class Pulses {
  readonly #state: Store;
  readonly #activity: Activity;
  readonly #policyStamp: () => string;
  /** Oldest first. */
  #pages: object[] = [];

  constructor(state: Store, activity: Activity, policyStamp: () => string) {
    this.#state = state;
    this.#activity = activity;
    this.#policyStamp = policyStamp;
  }

  get hasOpenPage(): boolean {
    return this.#pages.length > 0;
  }

  stream(context: Context): Response {
    return streamSSE(context, async (stream) => {
      this.#pages = [...this.#pages, stream].slice(-MAX_PAGES);
      stream.onAbort(() => {
        this.#pages = this.#pages.filter((page) => page !== stream);
      });
      for (let sent = '', beat = 1; !stream.aborted; await stream.sleep(POLL_MS)) {
        if (!this.#pages.includes(stream)) return stream.writeSSE({ data: 'null' });
        const data = JSON.stringify(this.#now());
        if (data !== sent) await stream.writeSSE({ data });
        else if (beat++ % (HEARTBEAT_MS / POLL_MS) === 0) await stream.write(':\n\n');
        sent = data;
      }
    });
  }

  /** One damaged database leaves the other's views working. */
  #now(): Pulse {
    const { log } = this.#activity.index;
    // Not waited for, since an approval must not wait for the log. Its trouble shows below.
    this.#activity.refresh().catch(() => {});
    const problems = new Set<string>();
    const tried = <Value>(read: () => Value): Value | undefined => {
      try {
        return read();
      } catch (error) {
        problems.add(messageOf(error));
        return undefined;
      }
    };
    const ends = tried(() => log.read(() => chainEnds(log)));
    const approvals = tried(() => new Inbox(this.#state).pending()) ?? [];
    const pins = tried(() => waitingPins(this.#state)) ?? [];
    return {
      revision: `${ends?.pruned_seq}-${ends?.last_hash} ${this.#activity.revision}`,
      policy: this.#policyStamp(),
      approvals: approvals.map(({ id, callId, server, tool, waiting }) => ({ id, callId, server, tool, waiting })),
      pins: pins.map(({ digest }) => digest),
      problems: [...problems],
    };
  }
}
