// A changed tool asks when it is called. Changed instructions stop nothing, and few people see a server's standard error.
import { hash } from 'node:crypto';
import { Scoped } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';
import { listPins } from './review.ts';
import { INSTRUCTIONS } from './standing.ts';

const AGAIN_MS = 86_400_000;

/** A line for each server whose instructions wait for review, once a day. None has a word of the server's own. */
export function dueReminders(state: Store): string[] {
  const told = new Scoped<true>(state, 'pin-reminder', AGAIN_MS);
  const anyWaiting =
    'SELECT 1 FROM pinned_servers CROSS JOIN pins ON server = key AND pins.name = ? WHERE offered IS NOT NULL';
  if (!state.read(() => state.statement(anyWaiting).get(INSTRUCTIONS))) return [];
  return listPins(state).flatMap(({ key, name, waiting }) => {
    const instructions = waiting.find((standing) => standing.name === INSTRUCTIONS);
    const digest = instructions && hash('sha256', instructions.offered);
    if (!digest || told.get(`server:${key}`, digest)) return [];
    told.set(`server:${key}`, digest, true);
    return `The server ${name} has new instructions, which wait for your review. Run "portcullis pins diff".`;
  });
}
