import type { AuditLog } from '../audit/audit-log.ts';
import type { AuditEntry } from '../audit/entry.ts';
import type { Engine } from '../engine/engine.ts';
import { messageOf } from '../shared/errors.ts';
import type { LockHolder } from '../store/lock-holder.ts';
import { StoreError } from '../store/store.ts';

/** Something that happens in two halves, because its record comes first. */
export interface Step<Outcome> {
  readonly entry?: AuditEntry | undefined;
  /** A result that no rule objects to, of a call that is on record. No decision depends on its entry, which may follow it. */
  readonly isRoutine?: boolean | undefined;
  /** `mayPass` is false where the want of a record stops it. */
  finish(mayPass: boolean): Outcome;
}

const ROUTINE_DELAY_MS = 3;

/** Record, then act. Only this finishes a step. */
export class Recorder {
  /** The process whose lock made the last failed commit fail. */
  lockHolder: LockHolder | undefined;
  readonly #log: AuditLog;
  readonly #engine: Engine;
  readonly #tell: (text: string) => void;
  #routine: AuditEntry[] = [];
  #failure: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(log: AuditLog, engine: Engine, tell: (text: string) => void) {
    this.#log = log;
    this.#engine = engine;
    this.#tell = tell;
  }

  /** For a call that another process recorded: its result may repeat a secret that only its arguments give away. */
  noteArguments(callId: string, callArguments: unknown): void {
    this.#log.noteArguments(callId, callArguments);
  }

  /** One commit serves all of them, and they finish in the order given. */
  settle<Outcome>(steps: readonly Step<Outcome>[]): Outcome[] {
    const entries: AuditEntry[] = [];
    let isRoutine = this.#failure === undefined && !this.#engine.policy.audit.fsync;
    for (const step of steps) {
      if (step.entry) entries.push(step.entry);
      if (step.entry && !step.isRoutine) isRoutine = false;
    }
    if (entries.length > 0 && isRoutine) this.#recordSoon(entries);
    const mayPass = entries.length === 0 || isRoutine || this.record(entries);
    return steps.map((step) => step.finish(mayPass));
  }

  settleOne<Outcome>(step: Step<Outcome>): Outcome {
    return this.settle([step])[0] as Outcome;
  }

  /** Commits them, after any that were put off. False where that failed and has to stop what they are about. */
  record(entries: readonly AuditEntry[]): boolean {
    this.#stage();
    if (entries.length === 0 && !this.#log.hasStaged) return true;
    const { observes } = this.#engine;
    const previous = this.#failure;
    try {
      this.#log.append(entries);
      this.#failure = undefined;
      if (previous !== undefined) this.#tell('the log can be written again.');
    } catch (error) {
      this.#failure = messageOf(error);
      this.lockHolder = error instanceof StoreError ? error.holder : undefined;
      const consequence = observes ? 'calls go unrecorded' : 'calls are refused until it can be';
      if (previous !== this.#failure) this.#tell(`the log cannot be written, so ${consequence}. ${this.#failure}.`);
    }
    return observes || this.#failure === undefined;
  }

  /** They are redacted once the result has left, and join the next commit, which halves the commits of a busy client. */
  #recordSoon(entries: readonly AuditEntry[]): void {
    this.#routine = this.#routine.concat(entries);
    queueMicrotask(() => this.#stage());
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.record([]);
    }, ROUTINE_DELAY_MS);
  }

  #stage(): void {
    if (this.#routine.length > 0) this.#log.stage(this.#routine.splice(0));
  }
}
