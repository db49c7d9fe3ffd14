// What undoing a call would do to the disk as it is now.
import { existsSync } from 'node:fs';
import { type Bytes, below, native, shownFrom, toText } from './bytes.ts';
import { pathOfContent } from './contents.ts';
import { Disk, hasContentOf, isSame, isStored, namesIn, whyOf } from './disk.ts';
import { stashesBeyond } from './git/changes.ts';
import { parseIndex, readRefs, repositoryAt } from './git/repository.ts';
import { viewOf } from './git/view.ts';
import type { UndoStore } from './store.ts';
import type { Change, FileChange, IndexChange, RefChange, Repository, SavedCall, StashChange } from './types.ts';
import { changesOf } from './unended.ts';

export type Undoable = FileChange | RefChange | StashChange | IndexChange;

export interface Step {
  readonly name: string;
  readonly verb: 'restore' | 'delete';
  /** What the undo itself changes: from what is there now, to what was there before the call. */
  readonly change: Undoable;
  /** Why it is left alone. */
  readonly obstacle?: string | undefined;
}

export interface Plan {
  readonly call: SavedCall;
  readonly isForced: boolean;
  /** Without those that are as they were already. */
  readonly steps: readonly Step[];
}

export const CHANGED_SINCE = 'changed since';

export function planUndo(store: UndoStore, call: SavedCall, isForced: boolean): Plan {
  const changes = changesOf(store, call);
  const planner = new Planner(store, call, changes, isForced);
  const steps = changes.flatMap((change) => (change.kind === 'commits' ? [] : (planner.stepFor(change) ?? [])));
  // Nothing below a link is touched, unless this very undo takes the link away.
  const cleared = new Set(
    steps.flatMap(({ change, obstacle }) => (change.kind === 'file' && !obstacle ? change.path : [])),
  );
  const checked = steps.map((step) => {
    const above = step.change.kind === 'file' ? planner.disk.obstacleTo(step.change.path) : undefined;
    if (above === undefined || cleared.has(above)) return step;
    return { ...step, obstacle: `${shownFrom(call.project, above)} is no longer a folder` };
  });
  return { call, isForced, steps: withoutFoldersInUse(checked) };
}

/** A folder that the call made stays, if it holds anything that this undo does not delete. */
function withoutFoldersInUse(steps: readonly Step[]): Step[] {
  const deletions = steps.flatMap((step) => {
    const { change, obstacle } = step;
    return change.kind === 'file' && !change.after && !obstacle ? { step, ...change } : [];
  });
  const [deleted, inUse] = [new Set<Bytes>(), new Set<Step>()];
  for (const { step, path, before } of deletions.sort((left, right) => right.path.length - left.path.length)) {
    const names = before?.kind === 'folder' ? namesIn(native(path), 'latin1') : [];
    if (names.every((name) => deleted.has(below(path, name)))) deleted.add(path);
    else inUse.add(step);
  }
  return steps.filter((step) => !inUse.has(step));
}

export function nameOf(change: Undoable, project: Bytes): string {
  if (change.kind === 'file') {
    return shownFrom(project, change.path) + ((change.before ?? change.after)?.kind === 'folder' ? '/' : '');
  }
  const { root } = change.repository;
  if (change.kind === 'index') return `${shownFrom(project, below(root, change.path))} (staged)`;
  const where = root === project ? '' : ` in ${shownFrom(project, root)}`;
  return (change.kind === 'stash' ? 'the stash' : toText(change.name).replace('refs/heads/', 'the branch ')) + where;
}

class Planner {
  readonly disk = new Disk();
  readonly #store: UndoStore;
  readonly #call: SavedCall;
  readonly #changes: readonly Change[];
  readonly #isForced: boolean;
  readonly #refs = new Map<Bytes, ReturnType<typeof readRefs>>();
  readonly #indexes = new Map<Bytes, Map<Bytes, string[]>>();
  /** For a call whose end was not seen, the files that later calls are known to have changed. */
  readonly #contested = new Set<Bytes>();

  constructor(store: UndoStore, call: SavedCall, changes: readonly Change[], isForced: boolean) {
    this.#store = store;
    this.#call = call;
    this.#changes = changes;
    this.#isForced = isForced;
    for (const later of call.snapshot ? store.savedAfter(call.id) : []) {
      if (later.undone || later.undoes) continue;
      for (const change of later.changes ?? []) if (change.kind === 'file') this.#contested.add(change.path);
    }
  }

  stepFor(change: Undoable): Step | undefined {
    const name = nameOf(change, this.#call.project);
    const verb = change.before === undefined ? 'delete' : 'restore';
    try {
      const found = change.kind === 'file' ? this.#file(change) : this.#inGit(change);
      const obstacle = found?.obstacle ?? (found?.hasChanged && !this.#isForced ? CHANGED_SINCE : undefined);
      return found && { name, verb, change: found.change, obstacle };
    } catch (error) {
      return { name, verb, change, obstacle: whyOf(error) };
    }
  }

  #file({ path, before, after }: FileChange): Finding {
    const now = this.disk.entryAt(path);
    // A folder that was made again since serves as well.
    if (
      isSame(path, now, before) ||
      (now?.kind === 'folder' && before?.kind === 'folder' && !after && !this.#call.snapshot)
    )
      return undefined;
    const isBetween = !now && before && after && before.kind !== after.kind;
    const hasChanged = !(isBetween || isSame(path, now, after)) || this.#contested.has(path);
    const isAvailable =
      before?.kind !== 'file' ||
      (now && hasContentOf(path, now, before)) ||
      (isStored(before) ? existsSync(pathOfContent(this.#store.folder, before.content)) : before.heldIn);
    const obstacle = isAvailable ? undefined : 'it was not saved';
    return { change: { kind: 'file', path, before: now, after: before }, hasChanged, obstacle };
  }

  #inGit(change: RefChange | StashChange | IndexChange): Finding {
    const { repository } = change;
    if (repositoryAt(repository.root)?.gitFolder !== repository.gitFolder) throw new Error('its repository is gone');
    if (change.kind === 'index') {
      const now = this.#indexOf(repository).get(change.path) ?? [];
      if (now.join() === change.before.join()) return undefined;
      return {
        change: { ...change, before: now, after: change.before },
        hasChanged: now.join() !== change.after.join(),
      };
    }
    const { refs, stashes } = this.#refs.get(repository.root) ?? readRefs(this.#store.git, repository);
    this.#refs.set(repository.root, { refs, stashes, head: undefined });
    if (change.kind === 'stash') {
      // Those made since stay on top, and those dropped since stay dropped.
      const droppedSince = stashesBeyond(change.after, stashes);
      const wanted = [
        ...stashesBeyond(stashes, [...change.before, ...change.after]),
        ...stashesBeyond(change.before, droppedSince),
      ];
      const isDone = wanted.map(({ commit }) => commit).join() === stashes.map(({ commit }) => commit).join();
      return isDone ? undefined : { change: { ...change, before: stashes, after: wanted }, hasChanged: false };
    }
    const now = refs[change.name];
    if (now === change.before) return undefined;
    const leaves = this.#changes.some(
      (other) => other.kind === 'ref' && other.name === 'HEAD' && other.after === refs.HEAD,
    );
    const isInUse = !change.before && refs.HEAD === change.name && !leaves;
    const obstacle = isInUse ? 'it is checked out' : undefined;
    return { change: { ...change, before: now, after: change.before }, hasChanged: now !== change.after, obstacle };
  }

  #indexOf(repository: Repository): Map<Bytes, string[]> {
    const { git } = this.#store;
    const index =
      this.#indexes.get(repository.root) ??
      parseIndex(git.inView(viewOf(git, repository).folder, repository, ['ls-files', '-z', '-s', '-v'])).entries;
    this.#indexes.set(repository.root, index);
    return index;
  }
}

type Finding =
  { readonly change: Undoable; readonly hasChanged: boolean; readonly obstacle?: string | undefined } | undefined;
