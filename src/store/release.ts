import { collectGarbage } from '../shared/garbage.ts';

/** A collection takes milliseconds, so failures that come together share one. */
const DELAY_MS = 100;

let isDue = false;

/**
 * A closed database keeps its files open until its statements are garbage collected, and the binding has no other way
 * to end one. An idle process may not collect for hours, so deleting a log that has filled the disk would free nothing.
 */
export function releaseClosedFiles(): void {
  if (isDue) return;
  isDue = true;
  setTimeout(() => {
    isDue = false;
    collectGarbage();
  }, DELAY_MS).unref();
}
