import { existsSync } from 'node:fs';
import { sha256 } from '../shared/digest.ts';
import { wakeWrappers } from '../store/state.ts';
import type { Store } from '../store/store.ts';

/** Trust binds to a path and its content, so a pull that changes the file makes it a stranger again. */
export function isTrusted(state: Store, path: string, content: string): boolean {
  // Asking must not create the database, for the sake of commands that change nothing.
  if (!existsSync(state.path)) return false;
  const query = 'SELECT 1 FROM trusted_files WHERE path = ? AND digest = ?';
  return state.read(() => state.statement(query).get(path, sha256(content))) !== undefined;
}

/** With any content. */
export function wasEverTrusted(state: Store, path: string): boolean {
  if (!existsSync(state.path)) return false;
  return state.read(() => state.statement('SELECT 1 FROM trusted_files WHERE path = ?').get(path)) !== undefined;
}

export function trust(state: Store, path: string, content: string): void {
  const insert = 'INSERT OR REPLACE INTO trusted_files (path, digest) VALUES (?, ?)';
  state.transaction(() => state.statement(insert).run(path, sha256(content)));
  wakeWrappers(state);
}
