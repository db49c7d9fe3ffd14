import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import { chainEnds } from '../audit/schema.ts';
import { made } from '../shared/maps.ts';
import { BUILTIN, type Decision } from '../shared/types.ts';
import { scopeOf } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';
import { type LogRow, NO_RULES, readRows } from './log-rows.ts';
import { isWaiting } from './outcome.ts';
import { TextSearch } from './text-search.ts';

export interface IndexedRun {
  readonly runId: string;
  startedAt: string;
  /** Its records, oldest first, and the decision of each. */
  readonly seqs: number[];
  readonly decisions: Decision[];
}

/** The calls of one conversation, or those of one run that have none. */
export interface IndexedConversation {
  readonly key: string;
  readonly id: string | undefined;
  readonly run: IndexedRun;
  client: string | undefined;
  /** As its hook knew it. */
  project: string | undefined;
}

/** What some of a call's records say. */
interface Gathered {
  readonly seqs: readonly number[];
  readonly signs: number;
  readonly ruleIds: readonly string[];
}

export interface IndexedCall {
  readonly seq: number;
  readonly time: number;
  readonly run: IndexedRun;
  readonly conversation: IndexedConversation;
  readonly server: string;
  readonly tool: string;
  seqs: readonly number[];
  signs: number;
  ruleIds: readonly string[];
}

/** Between two batches the server answers other requests, so an approval never waits for the log. */
const BATCH_ROWS = 1000;
/** The first view has the machine to itself. A request that needs older records reads them without waiting. */
const FILL_DELAY_MS = 1500;
/** A run repeats its context, which names the project, within this time. */
const CONTEXT_MS = 3_600_000;

/**
 * What the lists filter and count by, in memory. An index in the log would cost every call, and a copy on disk would
 * outlive pruning. It is read from the newest record backwards, so today's view does not wait for last month.
 */
export class LogIndex {
  readonly log: Store;
  readonly search: TextSearch;
  /** Oldest first. */
  readonly calls: IndexedCall[] = [];
  readonly runs = new Map<string, IndexedRun>();
  /** The calls that wait in a process of ours, as far as the log says. */
  readonly waiting = new Map<IndexedCall, Pick<LogRow, 'callId' | 'pid'>>();
  /** Changes when records are forgotten, and when the last of the old ones has been read. */
  edition = 0;
  readonly #conversations = new Map<string, IndexedConversation>();
  readonly #projects = new WeakMap<IndexedRun, string>();
  /** The later records of calls whose request has not been read yet. */
  readonly #early = new Map<string, Gathered>();
  readonly #names = new Map<string, string>();
  /** It holds the records with `#after < seq <= #last.seq`. */
  #after = 0;
  #last = { seq: 0, hash: '' };
  #prunedSeq = 0;
  /** The latest time in the oldest batch. */
  #reached = Number.POSITIVE_INFINITY;
  #following: Promise<void> | undefined;
  #isFilling = false;

  constructor(log: Store) {
    this.log = log;
    this.search = new TextSearch(log);
  }

  get isWhole(): boolean {
    return this.#after <= this.#prunedSeq;
  }

  /** Resolves once it holds the newest record. The oldest follow in the background. */
  catchUp(): Promise<void> {
    this.#following ??= this.#follow().finally(() => {
      this.#following = undefined;
    });
    return this.#following;
  }

  /** Resolves once it holds all that the log does. */
  async readAll(): Promise<void> {
    await this.catchUp();
    while (this.readBackTo(Number.NEGATIVE_INFINITY)) await breathe();
  }

  /** Reads one older batch. False where none is needed to hold every call since that time. */
  readBackTo(since: number): boolean {
    if (this.isWhole || this.#reached < since - CONTEXT_MS) return false;
    const after = Math.max(this.#prunedSeq, this.#after - BATCH_ROWS);
    const rows = this.log.read(() => readRows(this.log, after, this.#after));
    this.#add(rows, 'unshift');
    this.#after = after;
    if (rows.length > 0) this.#reached = Math.max(...rows.map(({ timestamp }) => timeOf(timestamp)));
    if (this.isWhole) {
      this.#early.clear();
      this.edition++;
      void this.search.prepare(this.#prunedSeq, this.#last.seq);
    }
    return true;
  }

  /** How many calls were made before the record `seq`. */
  countBefore(seq: number): number {
    let [low, high] = [0, this.calls.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.calls[middle] as IndexedCall).seq < seq) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  callAt(seq: number): IndexedCall | undefined {
    const call = this.calls[this.countBefore(seq)];
    return call?.seq === seq ? call : undefined;
  }

  projectOf({ project, run }: IndexedConversation): string | undefined {
    return project ?? this.#projects.get(run);
  }

  async #follow(): Promise<void> {
    while (this.log.read(() => this.#readNewer())) await breathe();
    void (this.isWhole ? this.search.prepare(this.#prunedSeq, this.#last.seq) : this.#fill());
  }

  async #fill(): Promise<void> {
    if (this.#isFilling) return;
    this.#isFilling = true;
    try {
      await sleep(FILL_DELAY_MS, undefined, { ref: false });
      while (this.readBackTo(Number.NEGATIVE_INFINITY)) await breathe();
    } catch {
      // The next request that needs these records reports a log that cannot be read.
    } finally {
      this.#isFilling = false;
    }
  }

  /** True where there is more. */
  #readNewer(): boolean {
    const ends = chainEnds(this.log);
    // The chain makes one hash stand for all before it, so this notices a log that was replaced or restored.
    if (this.#last.seq === 0 || this.#hashAt(this.#last.seq) !== this.#last.hash) this.#startAt(ends.last_seq);
    if (ends.pruned_seq !== this.#prunedSeq) this.#prune(ends.pruned_seq);
    const seq = Math.min(ends.last_seq, this.#last.seq + BATCH_ROWS);
    if (seq <= this.#last.seq) return false;
    const rows = readRows(this.log, this.#last.seq, seq);
    this.#add(rows, 'push');
    for (const { callId } of rows) this.#join(callId);
    this.#last = { seq, hash: this.#hashAt(seq) };
    return seq < ends.last_seq;
  }

  /** `rows` are the newest first, so a request comes after the other records of its call. */
  #add(rows: readonly LogRow[], end: 'push' | 'unshift'): void {
    const calls: IndexedCall[] = [];
    const byRun = new Map<IndexedRun, LogRow[]>();
    for (const row of rows) {
      const { seq, runId, callId, timestamp, project } = row;
      const run = made(this.runs, runId, () => ({ runId, startedAt: timestamp, seqs: [], decisions: [] }));
      made(byRun, run, () => []).push(row);
      if (seq < (run.seqs[0] ?? Number.POSITIVE_INFINITY)) run.startedAt = timestamp;
      if (project !== undefined) this.#projects.set(run, project);
      const gathered = joined({ seqs: [seq], signs: row.signs, ruleIds: row.ruleIds }, this.#early.get(callId));
      if (row.phase === 'request') {
        this.#early.delete(callId);
        calls.push(this.#callOf(row, run, gathered));
      } else if (row.phase !== 'pruning') this.#early.set(callId, gathered);
    }
    this.calls[end](...calls.reverse());
    for (const [run, own] of byRun) {
      run.seqs[end](...own.reverse().map(({ seq }) => seq));
      run.decisions[end](...own.map(({ decision }) => this.#shared(decision)));
    }
  }

  #callOf(request: LogRow, run: IndexedRun, { seqs, signs, ruleIds }: Gathered): IndexedCall {
    const { seq, callId, pid, client, project, conversation: id } = request;
    const key = scopeOf(id, run.runId);
    const conversation = made(this.#conversations, key, () => ({ key, id, run, client, project: undefined }));
    conversation.client ??= client;
    if (request.server === BUILTIN) conversation.project ??= project;
    const [server, tool] = [this.#shared(request.server), this.#shared(request.tool)];
    const call = { seq, time: timeOf(request.timestamp), run, conversation, server, tool, seqs, signs, ruleIds };
    if (isWaiting(signs)) this.waiting.set(call, { callId, pid });
    return call;
  }

  /** Adds new records to a call that was read before them. */
  #join(callId: string): void {
    const later = this.#early.get(callId);
    if (!later) return;
    const call = this.callAt(
      this.log.statement('SELECT min(seq) AS seq FROM records WHERE call_id = ?').get(callId).seq,
    );
    if (call || this.isWhole) this.#early.delete(callId);
    if (call && !isWaiting(Object.assign(call, joined(call, later)).signs)) this.waiting.delete(call);
  }

  #shared<Name extends string>(name: Name): Name {
    return made(this.#names, name, () => name) as Name;
  }

  #hashAt(seq: number): string {
    return this.log.statement('SELECT hash FROM records WHERE seq = ?').get(seq)?.hash ?? '';
  }

  #prune(upTo: number): void {
    this.#prunedSeq = upTo;
    this.edition++;
    for (const call of this.calls.splice(0, this.countBefore(upTo + 1))) this.waiting.delete(call);
    for (const run of this.runs.values()) {
      const pruned = run.seqs.findIndex((seq) => seq > upTo);
      if (pruned === -1) this.runs.delete(run.runId);
      else for (const list of [run.seqs, run.decisions]) list.splice(0, pruned);
    }
    this.#conversations.clear();
    for (const { conversation } of this.calls) this.#conversations.set(conversation.key, conversation);
    this.search.forget(upTo);
  }

  #startAt(seq: number): void {
    if (this.#last.seq > 0) this.#prune(Number.POSITIVE_INFINITY);
    this.#names.clear();
    this.#early.clear();
    this.#after = seq;
    this.#last = { seq, hash: this.#hashAt(seq) };
    this.#reached = Number.POSITIVE_INFINITY;
  }
}

function joined(first: Gathered, later: Gathered | undefined): Gathered {
  if (!later) return first;
  const ruleIds = later.ruleIds === NO_RULES ? first.ruleIds : [...new Set([...first.ruleIds, ...later.ruleIds])];
  return { seqs: first.seqs.concat(later.seqs), signs: first.signs | later.signs, ruleIds };
}

/** A log that was tampered with can hold anything. */
function timeOf(timestamp: string): number {
  return Date.parse(timestamp) || 0;
}
