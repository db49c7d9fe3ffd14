// A call whose end was not seen may have run, or may have been declined. Only what it named can be its doing.
import { mayHaveWritten } from './blame.ts';
import { type Bytes, liesIn } from './bytes.ts';
import { compare, isNamedChange } from './changes.ts';
import { Disk, isSame } from './disk.ts';
import { stashesBeyond } from './git/changes.ts';
import type { UndoStore } from './store.ts';
import type { Change, Entry, Expectation, FileChange, SavedCall, Snapshot } from './types.ts';

/** What was seen at the call's end, and what it may have done unseen. */
export function changesOf(store: UndoStore, { changes = [], snapshot }: SavedCall): readonly Change[] {
  if (!snapshot) return changes;
  const seen = new Set(changes.map(subjectOf));
  return [...changes, ...unseenChanges(store, snapshot).filter((change) => !seen.has(subjectOf(change)))];
}

function subjectOf(change: Change): string {
  if (change.kind === 'file') return change.path;
  const part = change.kind === 'ref' ? change.name : change.kind === 'index' ? change.path : '';
  return [change.kind, change.repository.root, part].join('\0');
}

/** Where a file is not as the call would have left it, `after` differs from the disk, so it counts as changed since. */
function unseenChanges(store: UndoStore, snapshot: Snapshot): Change[] {
  const { discards } = snapshot.aims;
  const [entries, named, disk] = [new Map(snapshot.entries), new Map(snapshot.named), new Disk()];
  const { changes: all = [], pairs = [] } = discards.length > 0 ? compare(store, snapshot) : {};
  const isItsDoing = (path: Bytes, expected: Expectation, before: Entry | undefined, now: Entry): boolean => {
    if (expected === 'reverted')
      return !pairs.some(
        ([, look]) => look.unstaged.has(path) || liesIn(path, look.untracked) || liesIn(path, look.ignored),
      );
    return expected !== 'gone' && mayHaveWritten(store, snapshot.aims, path, before, now);
  };
  const files = snapshot.named.flatMap(([path, expected]): FileChange[] => {
    try {
      const [before, now] = [entries.get(path), disk.entryAt(path)];
      if (isSame(path, now, before)) return [];
      return [{ kind: 'file', path, before, after: now && isItsDoing(path, expected, before, now) ? now : undefined }];
    } catch {
      // What cannot be looked at cannot be put back either.
      return [];
    }
  });
  const ofGit = all.flatMap((change): Change[] => {
    if (!isNamedChange(change, snapshot, (path) => named.has(path))) return [];
    if (change.kind !== 'stash') return change.kind !== 'ref' || change.isLoss ? [change] : [];
    // A stash that has been made since is not the call's.
    return [{ ...change, after: stashesBeyond(change.after, stashesBeyond(change.after, change.before)) }];
  });
  return [...files, ...ofGit];
}
