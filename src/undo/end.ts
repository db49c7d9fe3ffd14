// Once a call's result is seen, its snapshot gives way to the little that the call really changed.
import type { UndoLimits } from '../shared/types.ts';
import { withoutMovedIn, withoutOthers } from './blame.ts';
import { type Comparison, compare } from './changes.ts';
import { Incoming } from './contents.ts';
import { isRegular, isStored, readBlob } from './disk.ts';
import { stashesBeyond, tipsOf } from './git/changes.ts';
import { packOf } from './git/objects.ts';
import { repositoryAround } from './git/repository.ts';
import { dropViews } from './git/view.ts';
import { noticeOf } from './notice.ts';
import { PATIENCE_MS } from './scan.ts';
import type { UndoStore } from './store.ts';
import type { Change, FileChange, LostCommits, Snapshot } from './types.ts';

/** Returns what to tell the person, if the call discarded uncommitted work. Only the first end of a call counts. */
export function end(store: UndoStore, id: string, limits: UndoLimits): string | undefined {
  const call = store.call(id);
  if (!call?.snapshot || call.snapshot.isBackground || call.endedAt || call.undone) return undefined;
  const { snapshot } = call;
  const comparison = compare(store, snapshot);
  const changes = withoutMovedIn(call, withoutOthers(store, call, comparison.changes));
  if (!changes.some(isWorthUndoing)) {
    if (!snapshot.outlives) store.forget(id);
    return undefined;
  }
  const files = changes.filter((change) => change.kind === 'file');
  identify(files, limits);
  outdateSurveys(store, files);
  const incoming = new Incoming(store.folder);
  try {
    const all = [...changes, ...lostCommits(store, comparison, incoming, limits)];
    const kept = snapshot.outlives ? snapshot : undefined;
    const ended = { ...call, snapshot: kept, endedAt: Date.now(), changes: all };
    store.commit(ended, [...needsOf(all), ...(kept ? namedContents(kept) : [])], incoming, limits);
    return noticeOf(store, ended, snapshot, comparison.pairs);
  } finally {
    incoming.close();
  }
}

/** A call that only commits, stages or makes a branch is not what a person means by the last one. */
export function isWorthUndoing(change: Change): boolean {
  if (change.kind === 'ref') return change.isLoss;
  if (change.kind === 'stash') return stashesBeyond(change.before, change.after).length > 0;
  if (change.kind === 'index') return change.stored.length > 0;
  return change.kind === 'file' && (change.before !== undefined || change.after?.kind !== 'folder');
}

export function needsOf(changes: readonly Change[]): string[] {
  return changes.flatMap((change) => {
    if (change.kind === 'file') return isStored(change.before) ? change.before.content : [];
    return change.kind === 'index' ? change.stored : change.kind === 'commits' ? change.pack : [];
  });
}

function namedContents({ entries, named, stagedBlobs }: Snapshot): string[] {
  const paths = new Set(named.map(([path]) => path));
  return [
    ...stagedBlobs,
    ...entries.flatMap(([path, entry]) => (paths.has(path) && isStored(entry) ? entry.content : [])),
  ];
}

/** By its content, a file is still known for unchanged after a later call was undone. */
function identify(files: readonly FileChange[], { callBytes }: UndoLimits): void {
  const deadline = Date.now() + PATIENCE_MS.other;
  for (const { path, after } of files) {
    try {
      if (isRegular(after) && after.size <= callBytes && Date.now() < deadline) after.content = readBlob(path);
    } catch {
      // Its stamp tells instead.
    }
  }
}

/** A survey has the modes of committed files, and git does not notice when most of them change. */
export function outdateSurveys(store: UndoStore, files: readonly FileChange[]): void {
  const changed = files.find(({ before, after }) => before && after && before.mode !== after.mode);
  const repository = changed && repositoryAround(changed.path);
  if (repository) dropViews(store.git, repository);
}

function lostCommits(store: UndoStore, { pairs }: Comparison, incoming: Incoming, limits: UndoLimits): LostCommits[] {
  return pairs.flatMap(([before, { state: after }]): LostCommits[] => {
    const kept = new Set(tipsOf(after));
    const tips = tipsOf(before).filter((commit) => !kept.has(commit));
    try {
      const pack =
        tips.length > 0 && packOf(store.git, before, tips, [...kept], Math.min(limits.callBytes, limits.maxBytes / 2));
      const { root, gitFolder, common, format } = before;
      return pack
        ? [{ kind: 'commits', repository: { root, gitFolder, common, format }, pack: incoming.addBytes(pack) }]
        : [];
    } catch {
      // They stay among git's objects, until git cleans them up.
      return [];
    }
  });
}
