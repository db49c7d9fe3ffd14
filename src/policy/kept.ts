// A hook is a new process each time, and cannot tell a deletion from an editor's save. So the last good text is kept.
import { existsSync } from 'node:fs';
import { isObject } from '../shared/json.ts';
import { readTextFile } from '../shared/text-file.ts';
import { type Store, StoreError, unlessUnusable } from '../store/store.ts';

/** The row that says no more than that the home had a policy before texts were kept. `state.ts` writes it too. */
const EARLIER_USE = '';
const KEEP = 'INSERT OR REPLACE INTO kept_policies (path, text) VALUES (?, ?)';

/** What a full disk kept out of the store. A wrapper must not fall back to an older text than its own. */
const unsaved = new Map<string, string>();

/** For a text that has compiled. It writes only where the text is new. */
export function keepPolicy(state: Store, path: string, text: string): void {
  unsaved.set(path, text);
  unlessUnusable(() => {
    if (storedText(state, path) !== text) {
      // A slower process must not put back what the file held before.
      state.transaction(() => readTextFile(path) === text && state.statement(KEEP).run(path, text));
    }
    unsaved.delete(path);
  });
}

export function keptPolicy(state: Store, path: string): string | undefined {
  return unsaved.get(path) ?? ask(state, () => storedText(state, path) ?? lastParsed(state, path));
}

/** Whether a policy was read from this file, or may have been by a version that kept none. */
export function mayHaveHadPolicy(state: Store, path: string): boolean {
  const query = `SELECT 1 FROM kept_policies WHERE path = '${EARLIER_USE}' UNION SELECT 1 FROM parsed_policies WHERE path = ?`;
  return ask(state, () => state.read(() => state.statement(query).get(path))) !== undefined;
}

export function noteEarlierUse(state: Store): void {
  unlessUnusable(() => state.transaction(() => state.statement(KEEP).run(EARLIER_USE, '')));
}

function storedText(state: Store, path: string): string | undefined {
  return state.read(() => state.statement('SELECT text FROM kept_policies WHERE path = ?').get(path))?.text;
}

/** An earlier version kept no text, but its wrappers left what they parsed. An empty file parsed too, as no keys. */
function lastParsed(state: Store, path: string): string | undefined {
  const query = "SELECT parsed -> 'written' AS written FROM parsed_policies WHERE path = ?";
  const written: unknown = JSON.parse(state.read(() => state.statement(query).get(path))?.written ?? 'null');
  return isObject(written) && Object.keys(written).length > 0 ? `${JSON.stringify(written, null, 2)}\n` : undefined;
}

/** Asking must not create the database, and one that was never made holds nothing, whatever stands in its place. */
function ask<Answer>(state: Store, question: () => Answer): Answer | undefined {
  if (!existsSync(state.path)) return undefined;
  try {
    return question();
  } catch (error) {
    if (error instanceof StoreError && !state.wasMade) return undefined;
    throw error;
  }
}
