import type { Store } from '../store/store.ts';
import { FOLDED } from './folds.ts';
import { type Key, keyOf } from './hashes.ts';
import { KINDS, type Kind } from './rows.ts';

/** What every look and every write starts from. Most calls need to know no more. */
export interface Summary {
  readonly key: Key;
  readonly lastId: number;
  /** The last row that the index covers. */
  readonly folded: number;
  /** When the newest row of each kind was seen, or 0. */
  readonly newest: Readonly<Record<Kind, number>>;
  /** When rows that are dated in the future were first noticed. */
  readonly aheadSince: number | null;
}

const NEWEST = KINDS.map((kind) => `'${kind}', (SELECT coalesce(max(seen_at), 0) FROM taint WHERE kind = '${kind}')`);
/** One column, since the binding takes longer to hand over a column than SQLite to find its value. */
const SUMMARY = `SELECT json_array(key, (SELECT coalesce(max(id), 0) FROM taint), ${FOLDED}, json_object(${NEWEST}),
  ahead_since) AS summary FROM taint_key, taint_upkeep`;

let key: Key | undefined;

/** For use inside `read` or `transaction`. */
export function summaryOf(state: Store): Summary {
  const [text, lastId, folded, newest, aheadSince] = JSON.parse(state.statement(SUMMARY).get().summary);
  if (!key || key.text !== text) key = keyOf(text);
  return { key, lastId, folded, newest, aheadSince };
}
