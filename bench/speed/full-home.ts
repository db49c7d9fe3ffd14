// Fills the home that is named on the command line: a million records, and a taint store with no room for another page.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { openState } from '../../src/store/state.ts';
import { TaintMemory } from '../../src/taint/memory.ts';
import { writeHistory } from '../dashboard-history.ts';

/** Kind, results and values in each. With what a row costs, they add up to within 250 of the store's four million. */
const RESULTS = [
  ['secret', 190, 1000],
  ['untrusted', 3805, 975],
] as const;

const home = process.argv[2] as string;
writeHistory(join(home, 'audit.db'), 1_000_000, 20);

const state = openState(home);
const memory = new TaintMemory(state);
for (const [kind, results, length] of RESULTS) {
  for (let result = 0; result < results; result++) {
    const location = `https://site${result}.example`;
    const value = (_: unknown, index: number): string =>
      kind === 'secret' ? randomBytes(12 + (index % 30)).toString('base64url') : `${location}/page-${index}`;
    const origin = { server: 'web', tool: 'fetch', location, callId: '' };
    const fits = memory.remember(kind, origin, new Set(Array.from({ length }, value)), Date.now());
    if (!fits) throw new Error('the taint store overflowed, so the hooks would be timed on a refusal');
  }
}
state.close();
