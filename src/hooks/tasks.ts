// A call that goes on in the background gives its output to a later call, which names only the task's id.

import type { After, Dialect } from '../clients/dialects/dialect.ts';
import type { OpenCall } from '../gate/open-call.ts';
import { sha256 } from '../shared/digest.ts';
import { at } from '../shared/json.ts';
import { BUILTIN } from '../shared/types.ts';
import { Scoped } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';

const KEPT_MS = 7 * 86_400_000;

/** Notes the task that an untrusted call announces, and says whether this call's result comes from such a task. */
export function followTasks(state: Store, scope: string, { tasks }: Dialect, call: OpenCall, event: After): boolean {
  if (!tasks || call.caller.server !== BUILTIN) return false;
  const untrusted = new Scoped<true>(state, 'untrusted-task', KEPT_MS);
  if (call.isUntrusted) {
    const ids = Array.from(JSON.stringify(event.output ?? '').matchAll(tasks.announced), ([, id]) => id);
    // The client's words come before the output or after it, and the output may imitate them.
    for (const id of new Set([ids[0], ids.at(-1)])) if (id) untrusted.set(scope, sha256(id), true);
  }
  return tasks.askedBy
    .map((name) => at(event.use.input, name))
    .some((id) => (typeof id === 'string' || typeof id === 'number') && untrusted.get(scope, sha256(String(id))));
}
