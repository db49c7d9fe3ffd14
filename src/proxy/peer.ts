import type { Readable, Writable } from 'node:stream';
import { type Frame, LineSplitter } from '../wire/framing.ts';

/** More than this waiting for a reader stops us from taking in more. */
const BACKLOG_BYTES = 2 ** 20;

/** The client or the server, as lines in and lines out. */
export class Peer {
  readonly #source: Readable;
  readonly #sink: Writable;
  #outbox: (Buffer | string)[] = [];
  #isBroken = false;
  #isHeld = false;
  #adjustFlow = (): void => {};
  /** Settles when it will send no more. */
  readonly finished: Promise<void>;
  /** Settles when it can receive no more. */
  readonly broken: Promise<void>;
  lastHeardAt: number | undefined;

  constructor(source: Readable, sink: Writable) {
    this.#source = source;
    this.#sink = sink;
    this.finished = new Promise((resolve) => source.once('end', resolve).on('error', () => resolve()));
    this.broken = new Promise((resolve) =>
      sink.on('error', () => {
        this.#isBroken = true;
        resolve();
      }),
    );
  }

  get isPaused(): boolean {
    return this.#source.isPaused();
  }

  /** Does `work` now and then, for as long as we do not read from it. */
  whilePaused(intervalMs: number, work: () => void): void {
    const timer = setTimeout(() => {
      if (!this.isPaused) return;
      work();
      timer.refresh();
    }, intervalMs);
    this.#source.on('pause', () => timer.refresh());
  }

  /** Hands over the lines of each chunk together, and reads on only while every one of `readers` keeps up. */
  listen(maxBytes: () => number, readers: readonly Peer[], onFrames: (frames: readonly Frame[]) => void): void {
    const splitter = new LineSplitter();
    const adjustFlow = (): void => {
      if (this.#isHeld || readers.some((reader) => reader.isBehind)) this.#source.pause();
      else this.#source.resume();
    };
    this.#adjustFlow = adjustFlow;
    for (const reader of readers) reader.#sink.on('drain', adjustFlow).on('error', adjustFlow).on('close', adjustFlow);
    this.#source.on('end', () => onFrames(splitter.end(maxBytes())));
    this.#source.on('data', (chunk: Buffer) => {
      this.lastHeardAt = performance.now();
      const frames = splitter.push(chunk, maxBytes());
      if (frames.length > 0) onFrames(frames);
      adjustFlow();
    });
  }

  /** Stops reading, or reads on, whatever the readers do. */
  hold(isHeld: boolean): void {
    this.#isHeld = isHeld;
    this.#adjustFlow();
  }

  /** Bytes bring their own line end. Nothing is written before `flush`. */
  send(line: Buffer | string): void {
    this.#outbox.push(typeof line === 'string' ? `${line}\n` : line);
  }

  flush(): void {
    if (this.#outbox.length === 0) return;
    const lines = this.#outbox;
    this.#outbox = [];
    if (this.#isBroken || !this.#sink.writable) return;
    this.#sink.cork();
    for (const line of lines) this.#sink.write(line);
    this.#sink.uncork();
  }

  /** Settles once all that was sent has left this process, or never will. */
  drained(): Promise<void> {
    this.flush();
    return Promise.race([this.broken, new Promise<void>((resolve) => this.#sink.write('', () => resolve()))]);
  }

  get isBehind(): boolean {
    return !this.#isBroken && this.#sink.writable && this.#sink.writableLength > BACKLOG_BYTES;
  }
}
