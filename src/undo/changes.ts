// What a call changed: the disk now, against its snapshot.
import { isWithin } from '../facts/locations.ts';
import { type Bytes, below, liesIn, toBytes, upwardsFrom } from './bytes.ts';
import { matcherOf } from './discards.ts';
import { Disk, glanceAt, isSame, TICK_MS } from './disk.ts';
import { movedPaths, repositoryChanges } from './git/changes.ts';
import { entryFrom, type Look, withNewModes } from './git/look.ts';
import { sizesOf } from './git/objects.ts';
import { committedIn, repositoryAt } from './git/repository.ts';
import { dropViews } from './git/view.ts';
import { Scan } from './scan.ts';
import type { UndoStore } from './store.ts';
import type { Change, Entry, FileChange, RepositoryState, Snapshot } from './types.ts';

export interface Comparison {
  readonly changes: Change[];
  /** Each repository that is still there. */
  readonly pairs: readonly (readonly [before: RepositoryState, after: Look])[];
}

/** Stands for what went with a folder that was not saved in full. */
const NEVER_SAVED: Entry = { kind: 'file', mode: 0, stamp: '' };

export function compare(store: UndoStore, snapshot: Snapshot): Comparison {
  const { aims, repositories } = snapshot;
  const scan = new Scan(store, aims, new Set(repositories.map(({ root }) => root)));
  const candidates = new Set(snapshot.entries.map(([path]) => path));
  const pairs: [RepositoryState, Look][] = [];
  const ofGit: Change[] = [];
  const lost: Bytes[] = snapshot.unseen.flatMap(([path, isWork]) =>
    isWork && !glanceAt(path) ? below(path, toBytes('…')) : [],
  );
  const erased = new Set<RepositoryState>();

  for (const before of repositories) {
    const repository = repositoryAt(before.root);
    const after = repository && scan.look(repository);
    if (isErased(store, before, after)) {
      erased.add(before);
      if (!candidates.has(toBytes(`${before.common}/objects`))) lost.push(below(before.root, '.git'));
      continue;
    }
    const moved = movedPaths(store.git, before, after?.state);
    for (const path of [...moved, ...before.missing, ...(after?.state.missing ?? [])])
      candidates.add(below(before.root, path));
    if (!after) continue;
    pairs.push([before, after]);
    scan.addRepository(after);
    const newModes = withNewModes(after);
    if (newModes.length > 0) dropViews(store.git, before);
    for (const [path, changedAt] of newModes) if (changedAt >= snapshot.takenAt - TICK_MS) candidates.add(path);
    const isShared = (change: Change): boolean =>
      change.kind === 'stash' || (change.kind === 'ref' && change.name !== 'HEAD');
    const isFirst = repositories.find(({ common }) => common === before.common) === before;
    for (const change of repositoryChanges(store.git, before, after.state, moved, new Set(snapshot.stagedBlobs))) {
      if (isFirst || !isShared(change)) ofGit.push(change);
    }
  }
  for (const aim of aims.named) scan.addNamed(aim);
  for (const folder of aims.folders) scan.addWork(folder);
  for (const path of scan.found.keys()) if (!scan.gaps.has(path)) candidates.add(path);

  const mayBeOurs = aims.isOpen ? () => true : namedBy(snapshot, pairs);
  // Without its commit, a file that was not copied cannot be told from one that the call made.
  const known: Snapshot = {
    ...snapshot,
    repositories: repositories.filter((state) => !erased.has(state)),
    unseen: [...snapshot.unseen, ...[...erased].map(({ root }) => [root, true] as const)],
  };
  const files = fileChanges(store, known, scan, [...candidates].filter(mayBeOurs));
  const gone = lost.filter((path) => !files.some((change) => change.path === path));
  const changes: Change[] = [
    ...files,
    ...gone.map((path): FileChange => ({ kind: 'file', path, before: NEVER_SAVED, after: undefined })),
    ...ofGit.filter((change) => aims.isOpen || isNamedChange(change, snapshot, mayBeOurs)),
  ];
  return { changes, pairs };
}

/** Its objects are gone, or another repository has taken its place. */
function isErased(store: UndoStore, before: RepositoryState, after: Look | undefined): boolean {
  const { head, common } = before;
  if (!glanceAt(toBytes(`${common}/objects`))) return true;
  return head !== undefined && head !== after?.state.head && !sizesOf(store.git, before, [head]).has(head);
}

export function isNamedChange(change: Change, { namedRefs }: Snapshot, isNamed: (path: Bytes) => boolean): boolean {
  if (change.kind === 'index') return isNamed(below(change.repository.root, change.path));
  return change.kind !== 'file' && namedRefs.includes(change.kind === 'ref' ? change.name : 'refs/stash');
}

/** Whatever else changed while such a call ran, somebody else changed. */
function namedBy({ aims, bookkeeping }: Snapshot, pairs: Comparison['pairs']): (path: Bytes) => boolean {
  const named = new Set([...aims.named.map(({ path }) => path), ...bookkeeping]);
  const matchers = aims.discards
    .filter(({ kind }) => kind === 'edits')
    .flatMap((discard) => pairs.map(([, look]) => matcherOf(discard, look)));
  return (path) => liesIn(path, named) || matchers.some((matches) => matches(path));
}

function fileChanges(store: UndoStore, snapshot: Snapshot, scan: Scan, paths: readonly Bytes[]): FileChange[] {
  const disk = new Disk();
  const [entries, unseen, covered] = [new Map(snapshot.entries), new Map(snapshot.unseen), new Set(snapshot.covered)];
  const living = new Set(snapshot.bookkeeping.filter((folder) => glanceAt(folder)));
  const changesAmong = (among: readonly Bytes[]): FileChange[] => {
    const committed = committedEntries(
      store,
      snapshot,
      among.filter((path) => !entries.has(path)),
    );
    return among.flatMap((path): FileChange[] => {
      const before = entries.get(path) ?? committed.get(path);
      if (!before && (liesIn(path, unseen) || !liesIn(path, covered))) return [];
      if (unseen.get(path) === false || liesIn(path, living)) return [];
      try {
        const after = scan.found.has(path) && !disk.obstacleTo(path) ? scan.found.get(path)?.entry : disk.entryAt(path);
        return isSame(path, after, before) ? [] : [{ kind: 'file', path, before, after }];
      } catch {
        // What cannot be looked at cannot be put back either.
        return [];
      }
    });
  };
  const changes = changesAmong(paths);
  // Git lists no folders, so those that came or went show only by their files.
  const seen = new Set(paths);
  const folders = changes.flatMap(({ path, before, after }) =>
    before && after ? [] : [...upwardsFrom(path)].slice(1),
  );
  const all = [...changes, ...changesAmong([...new Set(folders)].filter((path) => !seen.has(path)))];
  const mayHaveMoved = all.some(({ before, after }) => before?.kind === 'folder' && after?.kind !== 'folder');
  const wasThere = ({ path, before, after }: FileChange): boolean =>
    !before &&
    after?.kind === 'folder' &&
    !(mayHaveMoved && scan.found.has(path)) &&
    (glanceAt(path)?.birthtimeMs || Number.POSITIVE_INFINITY) < snapshot.takenAt - TICK_MS;
  return all.filter((change) => !wasThere(change));
}

/** What was at those of these paths that were as their commit has them. */
function committedEntries(store: UndoStore, { repositories }: Snapshot, paths: readonly Bytes[]): Map<Bytes, Entry> {
  const entries = new Map<Bytes, Entry>();
  for (const state of repositories) {
    const inside = paths.filter((path) => path !== state.root && isWithin(path, state.root));
    if (inside.length === 0) continue;
    const relatives = inside.map((path) => path.slice(state.root.length + 1));
    const committed = committedIn(store.git, state, state.head, relatives);
    const [missing, otherModes] = [new Set(state.missing), new Map(state.otherModes)];
    for (const path of relatives) {
      const held = committed.get(path);
      if (held && !liesIn(path, missing))
        entries.set(below(state.root, path), entryFrom(state, held, otherModes.get(path)));
    }
  }
  return entries;
}
