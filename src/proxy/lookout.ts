import { FileWatch } from '../shared/file-watch.ts';
import { shrinkHeap } from '../shared/garbage.ts';

/** No call is decided on an older look. */
const FRESH_MS = 250;
/** For what a watch has missed while nobody called. */
const IDLE_MS = 60_000;
/** V8 judges by the last five seconds whether a process is quiet. */
const REST_MS = 6000;

export interface Outlook {
  /** A change to one of these is worth a look. */
  readonly paths: readonly string[];
  /** Gives a promise while it is taking in a change. */
  look(): Promise<unknown> | undefined;
  /** Whether something may yet be decided without a word from the client. */
  isBusy(): boolean;
}

/** Keeps up with what other processes change. It looks often while there is work, and else sleeps until a file stirs. */
export class Lookout {
  readonly #outlook: Outlook;
  readonly #watch: FileWatch;
  readonly #soon = setTimeout(() => this.#tick(), FRESH_MS).unref();
  readonly #rest: NodeJS.Timeout = setTimeout(() => shrinkHeap() && this.#rest.refresh(), REST_MS).unref();
  #isAwake = true;
  #isWatching = false;
  #lookedAt = 0;
  #change: Promise<unknown> | undefined;

  constructor(outlook: Outlook) {
    this.#outlook = outlook;
    const watchAnew = (): void => {
      this.#isWatching = false;
      this.#wake();
    };
    this.#watch = new FileWatch(outlook.paths, watchAnew);
    setInterval(watchAnew, IDLE_MS).unref();
  }

  /** For each message of the client's, which has to wait for the promise, if there is one. */
  catchUp(): Promise<unknown> | undefined {
    if (performance.now() - this.#lookedAt > FRESH_MS) this.#look();
    this.#wake();
    return this.#change;
  }

  #wake(): void {
    if (!this.#isAwake) this.#soon.refresh();
    this.#isAwake = true;
  }

  #tick(): void {
    this.#isAwake = false;
    this.#rest.refresh();
    if (!this.#isWatching) this.#watch.renew();
    this.#isWatching = true;
    this.#look();
    if (this.#outlook.isBusy()) this.#wake();
  }

  #look(): void {
    if (this.#change) return;
    this.#lookedAt = performance.now();
    this.#change = this.#outlook.look()?.finally(() => {
      this.#change = undefined;
      // What the paths lead to may have changed too, and the files again.
      this.#isWatching = false;
      this.#wake();
    });
  }
}
