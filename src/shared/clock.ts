/** Milliseconds since the process began. `performance.now()` says the same, and takes a hook a tenth of its time to load. */
export function elapsedMs(): number {
  return process.uptime() * 1000;
}
