// All that the gate needs of undo. It is an entry of the bundle, loaded by the first call that may change a file.
import type { Facts, Surroundings } from '../facts/types.ts';
import type { UndoLimits } from '../shared/types.ts';
import { aimsOf } from './aims.ts';
import { whyOf } from './disk.ts';
import { end } from './end.ts';
import { foresee, type Request, save } from './save.ts';
import type { Outcome } from './selection.ts';
import { UndoStore } from './store.ts';

export interface Candidate extends Omit<Request, 'aims' | 'outlives'> {
  readonly facts: Facts;
  readonly surroundings: Surroundings;
}

export class Keeper {
  readonly #store: UndoStore;

  constructor(home: string, logs: readonly string[] = []) {
    this.#store = new UndoStore(home, logs);
  }

  /** Saving a call again replaces what was saved for it. */
  save(candidate: Candidate): Outcome {
    return this.#using(() => this.#attempt(save, candidate));
  }

  foresee(candidate: Candidate): Outcome {
    return this.#attempt(foresee, candidate);
  }

  end(callId: string, limits: UndoLimits): string | undefined {
    return this.#using(() => end(this.#store, callId, limits));
  }

  /** For a call that did not run after all. */
  forget(callId: string): void {
    this.#using(() => this.#store.forget(callId));
  }

  sweep(limits: UndoLimits): void {
    this.#using(() => this.#store.sweep(limits));
  }

  #attempt(work: typeof save, { facts, surroundings, ...request }: Candidate): Outcome {
    const aims = aimsOf(facts, surroundings);
    const isKnownLoss =
      aims.discards.length > 0 || aims.named.some(({ fate }) => fate === 'deleted' || fate === 'overwritten');
    // What a command leaves running may not have done its damage by the time that it returns.
    const outlives = isKnownLoss && facts.commands.some((command) => command.outlives);
    try {
      return work(this.#store, { ...request, aims, outlives });
    } catch (error) {
      const omissions = [{ path: 'everything', why: whyOf(error) }];
      return isKnownLoss ? { unsaved: omissions, skipped: [] } : { unsaved: [], skipped: omissions };
    }
  }

  #using<Result>(work: () => Result): Result {
    try {
      return work();
    } finally {
      this.#store.leave();
    }
  }
}
