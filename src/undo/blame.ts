// Of what changed while a call ran, the part that is not the call's to take back.
import { readFileSync } from 'node:fs';
import { type Bytes, native } from './bytes.ts';
import { pathOfContent } from './contents.ts';
import { glanceAt, isRegular, isStored, readBlob, TICK_MS } from './disk.ts';
import type { UndoStore } from './store.ts';
import type { Aims, Change, Entry, FileChange, SavedCall } from './types.ts';

interface Claim {
  readonly before: Entry | undefined;
  readonly after?: Entry | undefined;
  /** Only for a call that has not ended. */
  readonly aims?: Aims | undefined;
  readonly isUndo?: boolean;
}

/** Calls that a client starts together reach us one after the other. */
const TOGETHER_MS = 5000;
const MAX_SEARCHED_BYTES = 2 ** 24;

/** A change that another call at the same time answers for, from the same start, is that call's to undo. */
export function withoutOthers(store: UndoStore, call: SavedCall, changes: readonly Change[]): readonly Change[] {
  if (changes.length === 0) return changes;
  const claims = new Map<Bytes, Claim>();
  for (const other of store.since(call.id, call.startedAt - TOGETHER_MS, call.startedAt)) {
    const entries = new Map(other.snapshot?.entries);
    for (const { path, fate } of other.snapshot?.aims.named ?? []) {
      if (fate === 'overwritten' && entries.has(path))
        claims.set(path, { before: entries.get(path), aims: other.snapshot?.aims });
    }
    for (const change of (other.endedAt ?? 0) >= call.startedAt ? (other.changes ?? []) : []) {
      if (change.kind === 'file') claims.set(change.path, { ...change, isUndo: other.undoes !== undefined });
    }
  }
  const named = new Map(call.snapshot?.named);
  return changes.filter(
    (change) => change.kind !== 'file' || named.has(change.path) || !covers(store, claims.get(change.path), change),
  );
}

function covers(store: UndoStore, claim: Claim | undefined, { path, before, after }: FileChange): boolean {
  // A commit's id of a content and ours cannot be compared.
  const isSameStart = before?.heldIn || claim?.before?.heldIn || claim?.before?.content === before?.content;
  if (!claim || !isSameStart) return false;
  if (claim.aims) return after !== undefined && mayHaveWritten(store, claim.aims, path, claim.before, after);
  // An undo knows beforehand what it will write, but not when.
  return claim.after?.kind === after?.kind && (claim.isUndo === true || claim.after?.stamp === after?.stamp);
}

/** False where what a file now holds shows that a call, which may have been declined, did not write it. */
export function mayHaveWritten(
  store: UndoStore,
  { traces, named }: Aims,
  path: Bytes,
  before: Entry | undefined,
  now: Entry,
): boolean {
  if (!isRegular(now) || !isStored(before) || Math.max(now.size, before.size ?? 0) > MAX_SEARCHED_BYTES) return true;
  const was = readFileSync(pathOfContent(store.folder, before.content), 'latin1');
  const is = readFileSync(native(path), 'latin1');
  if (!traces) {
    // What is overwritten does not keep all that it had.
    return was === '' || !is.includes(was) || !named.some((aim) => aim.path === path && aim.fate === 'overwritten');
  }
  const fresh = traces.filter((trace) => !was.includes(trace));
  return fresh.length > 0 ? fresh.some((trace) => is.includes(trace)) : now.size < was.length;
}

/** A file that is older than the call was moved here. Unless undo puts it back where it was, this is its only copy. */
export function withoutMovedIn({ startedAt }: SavedCall, changes: readonly Change[]): readonly Change[] {
  const restorable = changes.flatMap((change) =>
    change.kind === 'file' && change.before?.content ? change.before : [],
  );
  const known = new Set(restorable.flatMap(({ stamp, content }) => [stamp, content]));
  const ids = [...new Map(restorable.map(({ content }) => [content?.length, content])).values()];
  const isOnlyCopy = ({ path, before, after }: FileChange): boolean => {
    if (before || !isRegular(after) || known.has(after.stamp)) return false;
    const { birthtimeMs = 0, nlink = 0 } = glanceAt(path) ?? {};
    if (birthtimeMs === 0 || birthtimeMs >= startedAt - TICK_MS || nlink > 1) return false;
    try {
      return !ids.some((like) => known.has(readBlob(path, like)));
    } catch {
      return true;
    }
  };
  return changes.filter((change) => change.kind !== 'file' || !isOnlyCopy(change));
}
