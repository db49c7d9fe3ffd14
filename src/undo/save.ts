// Saves what a call may destroy, before it runs.
import { posix } from 'node:path';
import { isWithin } from '../facts/locations.ts';
import type { UndoLimits } from '../shared/types.ts';
import { type Bytes, liesIn, shownFrom, toBytes } from './bytes.ts';
import { Incoming } from './contents.ts';
import { markDiscarded, refsOf, worktreesOf } from './discards.ts';
import { isRegular } from './disk.ts';
import { entryFrom, type Look } from './git/look.ts';
import { readBlobs, sizesOf } from './git/objects.ts';
import { committedIn, repositoryAround } from './git/repository.ts';
import { type Found, Need, Scan, whyOf } from './scan.ts';
import { Gone, type SavedCall, type UndoStore } from './store.ts';
import type { Aims, Entry, Omission, Snapshot } from './types.ts';

export interface Request extends Pick<SavedCall, 'id' | 'tool' | 'summary'> {
  readonly aims: Aims;
  readonly limits: UndoLimits;
  /** Its end will not be seen, so only what it names could ever be restored. */
  readonly isBackground?: boolean | undefined;
}

export interface Outcome {
  /** What the call is known to destroy, and could not be saved. */
  readonly unsaved: Omission[];
  /** What merely lies nearby, and was not saved. */
  readonly skipped: Omission[];
}

/** Larger ones that git ignores are data or downloads rather than work, and may change with every call. */
const SMALL_BYTES = 32e6;
/** Below this, copying a named file costs less than asking git whether a commit holds it. */
const WORTH_ASKING_BYTES = 64 * 1024;
const MAX_OMISSIONS_KEPT = 50;

export function save(store: UndoStore, request: Request): Outcome {
  const saving = new Saving(store, request);
  const incoming = new Incoming(store.folder);
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        return saving.commit(incoming);
      } catch (error) {
        if (!(error instanceof Gone) || attempt === 3) return saving.failed(whyOf(error));
      }
    }
  } finally {
    incoming.close();
  }
}

/** What `save` would say, as far as that can be told without copying anything. */
export function foresee(store: UndoStore, request: Request): Outcome {
  return new Saving(store, request).outcome;
}

class Saving {
  readonly #store: UndoStore;
  readonly #request: Request;
  readonly #scan: Scan;
  readonly #aims: Aims;
  readonly #discarded = new Set<Bytes>();
  readonly #namedRefs: Bytes[] = [];
  /** The files to copy, the most needed first. */
  readonly #wanted: [Bytes, Found][] = [];
  readonly #omitted = new Map<Bytes, { need: Need; why: string }>();
  #room: number;

  constructor(store: UndoStore, request: Request) {
    this.#store = store;
    this.#request = request;
    const { aims, limits } = request;
    this.#aims = { ...aims, named: [...aims.named, ...aims.discards.flatMap(worktreesOf)] };
    this.#scan = new Scan(store.git, aims, toBytes(store.folder));
    this.#room = Math.min(limits.callBytes, limits.maxBytes);
    this.#find();
    this.#leaveToCommits();
    this.#allot();
  }

  get outcome(): Outcome {
    const outcome: Outcome = { unsaved: [], skipped: [] };
    for (const [path, { need, why }] of [...this.#scan.gaps, ...this.#omitted]) {
      if (why)
        outcome[need === Need.doomed ? 'unsaved' : 'skipped'].push({ path: shownFrom(this.#aims.project, path), why });
    }
    return outcome;
  }

  commit(incoming: Incoming): Outcome {
    const store = this.#store;
    const { id, tool, summary, limits } = this.#request;
    store.reading(() => {
      for (const [path, found] of this.#wanted) this.#copy(path, found, incoming);
    });
    const stagedBlobs = [...this.#scan.repositories].flatMap((look) => this.#copyStaged(look, incoming));
    const needs = [...stagedBlobs, ...this.#wanted.flatMap(([, { entry }]) => entry.content ?? [])];
    const { outcome } = this;
    const { startedAt } = this.#scan;
    const call: SavedCall = {
      ...{ id, tool, summary, startedAt, project: this.#aims.project, expiresAt: startedAt + limits.maxAgeMs },
      snapshot: this.#snapshot(stagedBlobs),
      skipped: [...outcome.unsaved, ...outcome.skipped].slice(0, MAX_OMISSIONS_KEPT),
    };
    store.commit(call, needs, incoming, limits);
    return outcome;
  }

  /** Nothing was kept. */
  failed(why: string): Outcome {
    for (const [path, { need }] of this.#wanted) this.#omitted.set(path, { need, why });
    for (const name of this.#namedRefs) this.#omitted.set(name, { need: Need.doomed, why });
    return this.outcome;
  }

  #find(): void {
    const scan = this.#scan;
    const { named, discards, folders } = this.#aims;
    for (const aim of named) scan.addNamed(aim);
    for (const discard of discards.filter(({ kind }) => kind !== 'worktree')) {
      const folder = toBytes(discard.folder);
      const look = scan.lookAround(folder);
      if (look) {
        scan.addRepository(look);
        for (const path of markDiscarded(scan, discard, look)) this.#discarded.add(path);
        this.#namedRefs.push(...refsOf(discard, look));
      } else if (discard.folder.includes('…')) this.#doubt(folder, 'its folder cannot be told before it runs');
      else if (repositoryAround(folder)) this.#doubt(folder, 'git cannot read the repository');
    }
    // Dropped commits are saved once it is known which they are, and by then these would be gone.
    if (discards.some(({ kind }) => kind === 'unreachable')) {
      for (const name of this.#namedRefs) this.#doubt(name, 'the same call erases its commits');
    }
    if (this.#request.isBackground) {
      for (const [path, { need }] of scan.found) if (need > Need.named) scan.found.delete(path);
    } else for (const folder of folders) scan.addWork(folder);
  }

  #doubt(name: Bytes, why: string): void {
    this.#omitted.set(name, { need: Need.doomed, why });
  }

  /** A named file that a commit holds needs no copy, unless the repository is named too. */
  #leaveToCommits(): void {
    const scan = this.#scan;
    const lookOf = new Map<Bytes, Look | undefined>();
    const groups = new Map<Look, Bytes[]>();
    for (const [path, { entry, need }] of scan.found) {
      if (need > Need.named || !isRegular(entry) || (scan.looks.size === 0 && entry.size < WORTH_ASKING_BYTES))
        continue;
      const folder = posix.dirname(path);
      if (!lookOf.has(folder)) lookOf.set(folder, scan.lookAround(folder));
      const look = lookOf.get(folder);
      if (!look || look.edited.has(path) || look.unlike.has(path) || liesIn(path, look.untracked)) continue;
      if (liesIn(path, look.ignored) || scan.found.has(toBytes(`${look.state.common}/objects`))) continue;
      if (!groups.get(look)?.push(path)) groups.set(look, [path]);
    }
    for (const [{ state }, paths] of groups) {
      const relative = (path: Bytes): Bytes => path.slice(state.root.length + 1);
      const committed = committedIn(scan.git, state, state.head, paths.map(relative));
      for (const path of paths) {
        const [held, found] = [committed.get(relative(path)), scan.found.get(path)];
        if (!held || !found) continue;
        const { content, heldIn } = entryFrom(state, held, undefined);
        Object.assign(found.entry, { content, heldIn });
      }
    }
  }

  #allot(): void {
    const files = [...this.#scan.found].filter(([, { entry }]) => isRegular(entry) && !entry.heldIn);
    files.sort(([, left], [, right]) => left.need - right.need || (left.entry.size ?? 0) - (right.entry.size ?? 0));
    for (const [path, found] of files) {
      const {
        need,
        entry: { size = 0 },
      } = found;
      if (size > this.#room || (need >= Need.ignored && size > SMALL_BYTES))
        this.#omitted.set(path, { need, why: 'too large' });
      else {
        this.#room -= size;
        this.#wanted.push([path, found]);
      }
    }
  }

  #copy(path: Bytes, { entry, need }: Found, incoming: Incoming): void {
    if (incoming.waiting.has(entry.content ?? '')) return;
    entry.content = this.#store.recall(path, entry);
    const goOn = (): void => {
      if (this.#scan.isOutOfTime(need)) throw new Error('too slow');
    };
    try {
      if (entry.content) return;
      goOn();
      entry.content = incoming.addFile(path, entry.size ?? 0, goOn);
      this.#store.remember(path, entry);
    } catch (error) {
      this.#omitted.set(path, { need, why: whyOf(error) });
    }
  }

  /** One that does not fit stays among git's objects, until git cleans them up. */
  #copyStaged({ state, onlyStaged }: Look, incoming: Incoming): string[] {
    const { git } = this.#store;
    const isStored = (id: string): boolean => incoming.waiting.has(id) || this.#store.has(id);
    const fitting = new Map<string, number>();
    for (const [id, size] of sizesOf(
      git,
      state,
      onlyStaged.filter((blob) => !isStored(blob)),
    )) {
      if (size > this.#room) continue;
      this.#room -= size;
      fitting.set(id, size);
    }
    for (const [id, bytes] of readBlobs(git, state, fitting)) incoming.addBytes(bytes, id);
    return onlyStaged.filter(isStored);
  }

  #snapshot(stagedBlobs: readonly string[]): Snapshot {
    const { found, gaps, covered, repositories, bookkeeping, startedAt } = this.#scan;
    const fates = new Map(this.#aims.named.map(({ path, fate }) => [path, fate]));
    const named = [...found].flatMap(([path, { need, entry }]): [Bytes, boolean][] => {
      const isRewritten = this.#discarded.has(path)
        ? [...repositories].some(
            (look) => isWithin(path, look.state.root) && (look.edited.has(path) || look.unlike.has(path)),
          )
        : entry.kind !== 'folder' && (fates.get(path) ?? 'deleted') !== 'deleted';
      return need <= Need.named ? [[path, isRewritten]] : [];
    });
    return {
      takenAt: startedAt,
      isBackground: this.#request.isBackground ?? false,
      aims: this.#aims,
      entries: [...found].map(([path, { entry }]): [Bytes, Entry] => [path, entry]),
      covered: [...covered],
      unseen: [...gaps].map(([path, { why }]) => [path, why !== undefined]),
      repositories: [...repositories].map(({ state }) => state),
      stagedBlobs,
      named,
      namedRefs: this.#namedRefs,
      bookkeeping: [...bookkeeping],
    };
  }
}
