import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../shared/errors.ts';
import { warn } from '../../shared/terminal.ts';
import { StoreError } from '../../store/store.ts';
import type { Cursor } from './cursor.ts';
import { type Delivery, deliver } from './delivery.ts';
import type { Destination } from './destination.ts';
import { logRecordOf } from './encoding.ts';

/** Below what Collectors and the proxies before them usually take. */
const BATCH = { records: 500, characters: 900_000 };
const BACKOFF_MS = { first: 500, longest: 30_000 };
/** How long an export that does not follow the log bears an outage. */
const PATIENCE_MS = 60_000;
const LONGEST_WAIT_MS = 86_400_000;
const POLL_MS = 500;

/** Sends the log in order, and moves the cursor only past what the destination has answered for. */
export class Exporter {
  sent = 0;
  rejected = 0;
  readonly #cursor: Cursor;
  readonly #destination: Destination;
  readonly #withArguments: boolean;
  #batchSize = BATCH.records;

  constructor(cursor: Cursor, destination: Destination, withArguments: boolean) {
    this.#cursor = cursor;
    this.#destination = destination;
    this.#withArguments = withArguments;
  }

  async run(follows: boolean): Promise<void> {
    const { name } = this.#destination;
    for (let outage: { since: number; tries: number } | undefined; ; ) {
      const step = await this.#cursor.inTurn(() => this.#sendBatch().catch(laterIfLocked));
      if (step === 'done' && !follows) return;
      if (step === 'done' || step === undefined) await sleep(POLL_MS);
      else if (step.kind === 'later') {
        outage ??= { since: performance.now(), tries: 0 };
        const backoff = Math.min(BACKOFF_MS.first * 2 ** outage.tries++, BACKOFF_MS.longest);
        const waitMs = Math.min(Math.max(step.waitMs, backoff * (0.5 + Math.random() / 2)), LONGEST_WAIT_MS);
        if (!follows && performance.now() + waitMs - outage.since > PATIENCE_MS)
          throw new UserError(`cannot send to ${name}: ${step.cause}. The next export goes on from here.`);
        if (outage.tries === 1) warn(`cannot send to ${name}: ${step.cause}. Trying again.`);
        await sleep(waitMs);
      } else if (outage) {
        warn(`${name} answers again.`);
        outage = undefined;
      }
    }
  }

  async #sendBatch(): Promise<Delivery | 'done'> {
    const { name } = this.#destination;
    const { records, after, wasReplaced, pruned } = this.#cursor.unsent(this.#batchSize);
    if (wasReplaced) warn('the log is not the one that was sent before, so it is sent from its start.');
    if (pruned > 0) {
      warn(`records ${after.seq - pruned + 1} to ${after.seq} (${pruned} in all) were pruned before they were sent.`);
    }
    if (wasReplaced || pruned > 0) this.#cursor.moveTo(after);
    const batch: string[] = [];
    let characters = 0;
    for (const record of records) {
      const text = logRecordOf(record, this.#withArguments);
      characters += text.length;
      if (batch.length > 0 && characters > BATCH.characters) break;
      batch.push(text);
    }
    const last = records[batch.length - 1];
    if (!last) return 'done';
    const delivery = await deliver(this.#destination, batch);
    if (delivery.kind === 'too-large') this.#batchSize = Math.ceil(batch.length / 2);
    if (delivery.kind !== 'accepted') return delivery;
    const { rejected, remark } = delivery;
    if (rejected > 0) warn(`${name} rejected ${rejected} of the records ${after.seq + 1} to ${last.seq}${remark}.`);
    else if (remark) warn(`${name} took the records with a warning${remark}.`);
    this.#cursor.moveTo(last);
    this.sent += batch.length;
    this.rejected += rejected;
    return delivery;
  }
}

function laterIfLocked(error: unknown): Delivery {
  if (error instanceof StoreError && error.isLocked) return { kind: 'later', cause: error.message, waitMs: 0 };
  throw error;
}
