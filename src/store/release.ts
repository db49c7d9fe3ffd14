/** A collection takes milliseconds, so failures that come together share one. */
const DELAY_MS = 100;

let isDue = false;
let collectGarbage: (() => void) | undefined;

/**
 * A closed database keeps its files open until its statements are garbage collected, and the binding has no other way
 * to end one. An idle process may not collect for hours, so deleting a log that has filled the disk would free nothing.
 */
export function releaseClosedFiles(): void {
  if (isDue) return;
  isDue = true;
  setTimeout(() => {
    isDue = false;
    collectGarbage ??= findCollector();
    collectGarbage();
  }, DELAY_MS).unref();
}

function findCollector(): () => void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--expose-gc');
  const collect = process.getBuiltinModule('node:vm').runInNewContext('gc');
  // Or V8 would reject the saved bytecode of whatever is loaded later.
  setFlagsFromString('--no-expose-gc');
  return collect;
}
