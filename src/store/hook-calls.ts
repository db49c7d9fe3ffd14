// When each client last called its hook. A hook that is installed and never called guards nothing.
import { Scoped } from './scoped.ts';
import type { Store } from './store.ts';

const KEPT_MS = 365 * 86_400_000;
/** Nobody needs it more exactly, and most hooks are spared a write. */
const PRECISION_MS = 60_000;

export function hookLastCalled(state: Store, client: string): number | undefined {
  return momentsIn(state).get(`client:${client}`);
}

export function noteHookCall(state: Store, client: string): void {
  const now = Date.now();
  if (Math.abs(now - (hookLastCalled(state, client) ?? 0)) >= PRECISION_MS)
    momentsIn(state).set(`client:${client}`, '', now);
}

function momentsIn(state: Store): Scoped<number> {
  return new Scoped(state, 'hook-called', KEPT_MS);
}
