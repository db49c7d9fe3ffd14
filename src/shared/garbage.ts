import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const WORTH_SHRINKING_BYTES = 4 * 2 ** 20;

let collect: (() => void) | undefined;
/** At first, a little more than a wrapper that has only started. */
let restingBytes = 10 * 2 ** 20;
let isHalfDone = false;

export function collectGarbage(): void {
  if (!collect) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('gc');
    // Or V8 would reject the saved bytecode of whatever is loaded later.
    setFlagsFromString('--no-expose-gc');
  }
  collect?.();
}

/**
 * V8 gives back the room that some calls took only at a collection that follows a quiet time, and an idle process has
 * none. True where this should be called once more, after another pause.
 */
export function shrinkHeap(): boolean {
  if (!isHalfDone && process.memoryUsage().heapTotal < restingBytes + WORTH_SHRINKING_BYTES) return false;
  collectGarbage();
  isHalfDone = !isHalfDone;
  restingBytes = process.memoryUsage().heapTotal;
  return isHalfDone;
}
