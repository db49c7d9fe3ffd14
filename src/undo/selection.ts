// Chooses what to copy for a call, within its limits, without opening a file.
import { posix } from 'node:path';
import type { Discard } from '../facts/types.ts';
import type { UndoLimits } from '../shared/types.ts';
import { type Bytes, below, liesIn, shownFrom, toBytes } from './bytes.ts';
import { BLOCK_BYTES } from './contents.ts';
import { markDiscarded, refsOf, worktreesOf } from './discards.ts';
import { glanceAt, isRegular } from './disk.ts';
import { entryFrom, type Look } from './git/look.ts';
import { committedIn, repositoryAround } from './git/repository.ts';
import { type Found, Need, Scan, WORTH_ASKING_BYTES } from './scan.ts';
import type { UndoStore } from './store.ts';
import type { Aims, Omission } from './types.ts';

export interface Outcome {
  /** What the call is known to destroy, and could not be saved. */
  readonly unsaved: Omission[];
  /** What merely lies nearby, and was not saved. */
  readonly skipped: Omission[];
}

/** For all ignored files together. Beyond it they are data or downloads rather than work, and may change with every call. */
const IGNORED_BYTES = 64e6;

export class Selection {
  readonly scan: Scan;
  readonly aims: Aims;
  readonly namedRefs: Bytes[] = [];
  /** The files whose edits git is told to throw away. */
  readonly reverted = new Set<Bytes>();
  /** The files to copy, the most needed first. */
  readonly wanted: [Bytes, Found][] = [];
  /** What is left of the limit. */
  room: number;
  readonly #omitted = new Map<Bytes, { need: Need; why: string }>();

  constructor(store: UndoStore, aims: Aims, limits: UndoLimits) {
    this.aims = { ...aims, named: [...aims.named, ...aims.discards.flatMap(worktreesOf)] };
    this.scan = new Scan(store, aims);
    this.room = Math.min(limits.callBytes, limits.maxBytes);
    for (const aim of this.aims.named) this.scan.addNamed(aim);
    for (const discard of aims.discards) if (discard.kind !== 'worktree') this.#addDiscard(discard);
    // Dropped commits are saved once it is known which they are, and by then these would be gone.
    if (aims.discards.some(({ kind }) => kind === 'unreachable')) {
      for (const name of this.namedRefs) this.omit(name, Need.doomed, 'the same call erases its commits');
    }
    for (const folder of aims.folders) this.scan.addWork(folder);
    this.#leaveToCommits();
    this.#allot();
  }

  get outcome(): Outcome {
    const outcome: Outcome = { unsaved: [], skipped: [] };
    for (const [path, { need, why }] of [...this.scan.gaps, ...this.#omitted]) {
      const list = need === Need.doomed ? outcome.unsaved : outcome.skipped;
      if (why) list.push({ path: shownFrom(this.aims.project, path), why });
    }
    return outcome;
  }

  omit(path: Bytes, need: Need, why: string): void {
    this.#omitted.set(path, { need, why });
  }

  #addDiscard(discard: Discard): void {
    const { kind, names } = discard;
    const folder = toBytes(discard.folder);
    const isTold = !discard.folder.includes('…');
    const look = isTold ? this.scan.lookAround(folder) : undefined;
    if (look) {
      this.scan.addRepository(look);
      for (const path of markDiscarded(this.scan, discard, look)) if (kind === 'edits') this.reverted.add(path);
      this.namedRefs.push(...refsOf(discard, look));
    } else if (!isTold) {
      // Any other name may be a branch's, and a mere change of branch is not worth a question.
      const isWhole = kind !== 'ref' && kind !== 'unreachable' && (names.length === 0 || names.includes('.'));
      if (isWhole) this.omit(folder, Need.doomed, 'its folder cannot be told before it runs');
    } else if (repositoryAround(folder)) {
      const isPath = (name: string): boolean => /[*?…:]/.test(name) || !!glanceAt(below(folder, toBytes(name)));
      const isSwitch = kind === 'edits' && names.length > 0 && !names.some((name) => isPath(name) || name[0] === '/');
      if (!isSwitch) this.omit(folder, Need.doomed, 'git cannot read the repository');
    }
  }

  /** A named file that a commit holds needs no copy, unless the repository is named too. */
  #leaveToCommits(): void {
    const scan = this.scan;
    // Editing tools are called all day, and should start no process.
    const least = this.aims.traces ? WORTH_ASKING_BYTES : BLOCK_BYTES;
    const lookOf = new Map<Bytes, Look | undefined>();
    const groups = new Map<Look, Bytes[]>();
    for (const [path, { entry, need }] of scan.found) {
      if (need > Need.named || !isRegular(entry) || (scan.looks.size === 0 && entry.size < least)) continue;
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
    const sizeOf = ({ entry }: Found): number => entry.size ?? 0;
    const files = [...this.scan.found].filter(([, { entry }]) => isRegular(entry) && !entry.heldIn);
    files.sort(([, left], [, right]) => left.need - right.need || sizeOf(left) - sizeOf(right));
    for (const [path, found] of files) {
      if (found.need >= Need.ignored) this.room = Math.min(this.room, IGNORED_BYTES);
      if (sizeOf(found) > this.room) this.omit(path, found.need, 'too large');
      else {
        this.room -= sizeOf(found);
        this.wanted.push([path, found]);
      }
    }
  }
}
