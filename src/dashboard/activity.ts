import { existsSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { setImmediate as breathe } from 'node:timers/promises';
import { Inbox, LATE_MS } from '../approval/inbox.ts';
import { isRunning } from '../store/dashboards.ts';
import { type Store, unlessUnusable } from '../store/store.ts';
import { UndoStore } from '../undo/store.ts';
import type { IndexedCall, LogIndex } from './log-index.ts';
import { type Mark, type Outcome, outcomeOf, SIGNS } from './outcome.ts';
import { DAY_MS } from './periods.ts';

export interface CallFilter {
  readonly since: number;
  /** Left out, all calls and no other record. */
  readonly outcomes?: readonly Outcome[] | undefined;
  readonly mark?: Mark | undefined;
  readonly conversation?: string | undefined;
  readonly run?: string | undefined;
  readonly server?: string | undefined;
  readonly tool?: string | undefined;
  readonly rule?: string | undefined;
  readonly text?: string | undefined;
  /** Of the record at which to start, going back. */
  readonly before?: number | undefined;
  /** Ends a search that nobody waits for any more. */
  readonly signal?: AbortSignal | undefined;
}

const SLICE_MS = 20;
const NO_MARKS: readonly Mark[] = [];
/** No policy lets a call wait longer, so a process of that id is another by then. */
const LONGEST_WAIT_MS = DAY_MS + LATE_MS;
const FIRST_RECORDS =
  'SELECT (SELECT min(seq) FROM records WHERE call_id = value) AS seq FROM json_each(?) ORDER BY key';

/** The log's calls, with what only the present can tell of them: who still waits, and what was undone. */
export class Activity {
  readonly index: LogIndex;
  readonly #inbox: Inbox;
  readonly #undo: UndoStore;
  #orphans = new Set<IndexedCall>();
  #lookedAt = 0;
  #changes = { stamp: '', marks: new Map<number, readonly Mark[]>() };

  constructor(index: LogIndex, state: Store, home: string) {
    this.index = index;
    this.#inbox = new Inbox(state);
    this.#undo = new UndoStore(home);
  }

  /** Differs whenever a call's outcome or marks do for a reason other than a new record. */
  get revision(): string {
    return [this.index.edition, this.#orphans.size, this.#changes.stamp].join();
  }

  async refresh(): Promise<void> {
    await this.index.catchUp();
    this.#lookAtWaiting();
    unlessUnusable(() => this.#lookAtChanges());
  }

  outcomeOf(call: IndexedCall): Outcome {
    return outcomeOf(call.signs, (call.signs & SIGNS.held) !== 0 && this.#orphans.has(call));
  }

  marksOf(call: IndexedCall): readonly Mark[] {
    const ofFiles = this.#changes.marks.get(call.seq) ?? NO_MARKS;
    return call.signs & SIGNS.asked ? ['asked', ...ofFiles] : ofFiles;
  }

  /**
   * Shows `visit` each call that the filter lets through, the newest first, until it returns true. Every list and
   * every count is made by this, which is why they agree.
   */
  async walk(filter: CallFilter, visit: (call: IndexedCall, outcome: Outcome) => unknown): Promise<void> {
    await this.refresh();
    const { index } = this;
    const { since, outcomes, mark, conversation, run, server, tool, rule, text, signal } = filter;
    const holdsText = text === undefined ? undefined : index.search.matcherFor(text);
    for (let before = filter.before ?? Number.POSITIVE_INFINITY; !signal?.aborted; await breathe()) {
      const deadline = performance.now() + SLICE_MS;
      let place = index.countBefore(before) - 1;
      if (index.waiting.size !== this.#lookedAt) this.#lookAtWaiting();
      for (; place >= 0 && (!holdsText || place % 32 !== 0 || performance.now() < deadline); place--) {
        const call = index.calls[place] as IndexedCall;
        before = call.seq;
        if (call.time < since || (conversation && call.conversation.key !== conversation)) continue;
        if ((run && call.run.runId !== run) || (server && call.server !== server)) continue;
        if ((tool && call.tool !== tool) || (rule && !call.ruleIds.includes(rule))) continue;
        const outcome = this.outcomeOf(call);
        if (outcomes ? !outcomes.includes(outcome) : outcome === 'noted') continue;
        if ((mark && !this.marksOf(call).includes(mark)) || (holdsText && !holdsText(call.seqs))) continue;
        if (visit(call, outcome) === true) return;
      }
      if (place < 0 && !index.readBackTo(since)) return;
    }
  }

  /** The call whose first record this is. */
  async callAt(seq: number, time: number): Promise<IndexedCall | undefined> {
    await this.refresh();
    const { index } = this;
    // The second reaches the record that names its project.
    while ((index.calls[0]?.seq ?? seq + 1) > seq && index.readBackTo(Number.NEGATIVE_INFINITY)) await breathe();
    while (index.readBackTo(time)) await breathe();
    this.#lookAtWaiting();
    return index.callAt(seq);
  }

  #lookAtWaiting(): void {
    const { waiting } = this.index;
    const requests = (waiting.size > 0 && unlessUnusable(() => this.#inbox.pending())) || [];
    [this.#orphans, this.#lookedAt] = [new Set(), waiting.size];
    for (const [call, { callId, pid }] of waiting) {
      const request = requests.find((pending) => pending.callId === callId);
      const age = Date.now() - call.time;
      // An earlier version does not say which process waits.
      const isAlive =
        pid === undefined
          ? request?.waiting || age < LATE_MS
          : age < Math.min(LONGEST_WAIT_MS, uptime() * 1000) && isRunning(pid);
      if (isAlive) continue;
      this.#orphans.add(call);
      // What the process would have done. The request stays open, and a yes serves a retry.
      if (request?.waiting) unlessUnusable(() => this.#inbox.leave(request.id, false));
    }
  }

  #lookAtChanges(): void {
    const { log, edition } = this.index;
    const files = ['', '-wal'].map((ending) => statSync(this.#undo.path + ending, { throwIfNoEntry: false }));
    const stamp = [edition, ...files.flatMap((file) => [file?.mtimeMs, file?.size])].join();
    if (stamp === this.#changes.stamp) return;
    const saved = existsSync(this.#undo.path) ? this.#undo.changing() : [];
    const firsts = log.read(() => log.statement(FIRST_RECORDS).all(JSON.stringify(saved.map(({ id }) => id))));
    const marks = saved.map(({ undone }, place): [number, Mark[]] => [
      firsts[place].seq,
      undone ? ['changed', 'undone'] : ['changed'],
    ]);
    this.#changes = { stamp, marks: new Map(marks) };
  }
}
