// Saves what a call may destroy, before it runs.
import type { UndoLimits } from '../shared/types.ts';
import type { Bytes } from './bytes.ts';
import { Incoming } from './contents.ts';
import { whyOf } from './disk.ts';
import { readBlobs, sizesOf } from './git/objects.ts';
import { Need } from './scan.ts';
import { type Outcome, Selection } from './selection.ts';
import { Gone, type UndoStore } from './store.ts';
import type { Aims, Entry, Expectation, SavedCall, Snapshot } from './types.ts';

export interface Request extends Pick<SavedCall, 'id' | 'tool' | 'summary'>, Pick<Snapshot, 'outlives'> {
  readonly aims: Aims;
  readonly limits: UndoLimits;
  /** Its result will not mark its end. */
  readonly isBackground?: boolean | undefined;
}

const MAX_OMISSIONS_KEPT = 50;
const ATTEMPTS = 3;

export function save(store: UndoStore, { aims, limits, isBackground = false, outlives, ...call }: Request): Outcome {
  const selection = new Selection(store, aims, limits);
  const { startedAt } = selection.scan;
  const incoming = new Incoming(store.folder);
  try {
    for (let attempt = 1; ; attempt++) {
      store.reading(() => copyFiles(store, selection, incoming));
      const stagedBlobs = copyStaged(store, selection, incoming);
      const { outcome, wanted } = selection;
      const saved: SavedCall = {
        ...call,
        ...{ project: aims.project, startedAt, expiresAt: startedAt + Math.ceil(limits.maxAgeMs) },
        snapshot: { ...snapshotOf(selection), stagedBlobs, isBackground, outlives },
        skipped: [...outcome.unsaved, ...outcome.skipped].slice(0, MAX_OMISSIONS_KEPT),
      };
      try {
        store.commit(
          saved,
          [...stagedBlobs, ...wanted.flatMap(([, { entry }]) => entry.content ?? [])],
          incoming,
          limits,
        );
        return outcome;
      } catch (error) {
        if (!(error instanceof Gone) || attempt === ATTEMPTS) throw error;
      }
    }
  } catch (error) {
    for (const [path, { need }] of selection.wanted) selection.omit(path, need, whyOf(error));
    for (const name of selection.namedRefs) selection.omit(name, Need.doomed, whyOf(error));
    return selection.outcome;
  } finally {
    incoming.close();
  }
}

/** What `save` would say, as far as that can be told without copying anything. */
export function foresee(store: UndoStore, { aims, limits }: Request): Outcome {
  return new Selection(store, aims, limits).outcome;
}

function copyFiles(store: UndoStore, selection: Selection, incoming: Incoming): void {
  for (const [path, { entry, need }] of selection.wanted) {
    if (!incoming.waiting.has(entry.content ?? '')) entry.content = store.recall(path, entry);
    if (entry.content) continue;
    const goOn = (): void => {
      if (selection.scan.isOutOfTime(need)) throw new Error('too slow');
    };
    try {
      goOn();
      entry.content = incoming.addFile(path, entry.size ?? 0, goOn);
      store.remember(path, entry);
    } catch (error) {
      selection.omit(path, need, whyOf(error));
    }
  }
}

/** One that does not fit stays among git's objects, until git cleans them up. */
function copyStaged(store: UndoStore, { scan, room }: Selection, incoming: Incoming): string[] {
  const isStored = (id: string): boolean => incoming.waiting.has(id) || store.has(id);
  let left = room;
  return [...scan.repositories].flatMap(({ state, onlyStaged }) => {
    const lacking = onlyStaged.filter((blob) => !isStored(blob));
    const fitting = new Map<string, number>();
    for (const [id, size] of sizesOf(store.git, state, lacking)) {
      if (size > left) continue;
      left -= size;
      fitting.set(id, size);
    }
    for (const [id, bytes] of readBlobs(store.git, state, fitting)) incoming.addBytes(bytes, id);
    return onlyStaged.filter(isStored);
  });
}

function snapshotOf({
  scan,
  aims,
  reverted,
  namedRefs,
}: Selection): Omit<Snapshot, 'stagedBlobs' | 'isBackground' | 'outlives'> {
  const fates = new Map(aims.named.map(({ path, fate }) => [path, fate]));
  const expected = (path: Bytes, { kind }: Entry): Expectation => {
    const fate = fates.get(path);
    if (kind !== 'folder' && (fate === 'overwritten' || fate === 'touched')) return 'rewritten';
    return reverted.has(path) ? 'reverted' : 'gone';
  };
  const found = [...scan.found];
  return {
    takenAt: scan.startedAt,
    aims,
    entries: found.map(([path, { entry }]) => [path, entry]),
    covered: [...scan.covered],
    unseen: [...scan.gaps].map(([path, { why }]) => [path, why !== undefined]),
    repositories: [...scan.repositories].map(({ state }) => state),
    named: found.filter(([, { need }]) => need <= Need.named).map(([path, { entry }]) => [path, expected(path, entry)]),
    namedRefs,
    bookkeeping: [...scan.bookkeeping],
  };
}
