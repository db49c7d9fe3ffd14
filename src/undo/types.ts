import type { Discard } from '../facts/types.ts';
import type { Bytes } from './bytes.ts';

/** What is at one path at one moment. */
export interface Entry {
  readonly kind: 'file' | 'link' | 'folder';
  readonly mode: number;
  /** A link's target, or a file's id as a git blob. A file has none where it was not read. */
  content?: string | undefined;
  /** A file's content is not in our store, since a commit of the repository with these objects holds it. */
  heldIn?: Objects | undefined;
  readonly size?: number;
  /** A file's inode, size and time of writing. */
  readonly stamp?: string;
  /** A file's inode and how many names it has, where that is more than one. */
  readonly shared?: string | undefined;
  /** When its inode last changed. Zero where that was too lately to tell a further change by. */
  readonly changedAt?: number;
}

/** A repository's database of objects. */
export interface Objects {
  readonly common: string;
  readonly format: string;
}

export interface Repository {
  readonly root: Bytes;
  readonly gitFolder: string;
  /** The same as `gitFolder`, but for a linked worktree. */
  readonly common: string;
}

export interface Stash {
  readonly commit: string;
  readonly message: Bytes;
}

/** A repository at one moment. Paths are relative to its root. */
export interface RepositoryState extends Repository, Objects {
  /** The commit that is checked out, if there is one yet. */
  readonly head: string | undefined;
  /** Each branch's commit, and under `HEAD` a commit or the name of a branch. */
  readonly refs: Readonly<Record<Bytes, string>>;
  /** What each branch follows, which goes when the branch does. */
  readonly upstreams: readonly (readonly [key: Bytes, value: Bytes])[];
  /** The newest first. */
  readonly stashes: readonly Stash[];
  /** Where the index differs from `head`: its entries for the path, each as `MODE ID STAGE`. */
  readonly staged: readonly (readonly [Bytes, readonly string[]])[];
  /** What `head` holds and the disk does not. */
  readonly missing: readonly Bytes[];
  /** Git keeps only whether a file can be run. This is the real mode that most have, by git's mode. */
  readonly usualModes: Readonly<Record<string, number>>;
  readonly otherModes: readonly (readonly [Bytes, number])[];
}

/** The folders that bound a look. */
export interface Bounds {
  readonly project: Bytes;
  /** Each of these, and any folder above one, is too much to take for a project. */
  readonly vast: readonly Bytes[];
}

/** Where to look, for one call. */
export interface Aims extends Bounds {
  readonly discards: readonly Discard[];
  /** False where only what is named or discarded can change. */
  readonly isOpen: boolean;
  /** Folders in which anything may change. */
  readonly folders: readonly Bytes[];
  readonly named: readonly Named[];
  /** For a tool that writes text: pieces of it, by which a file shows that the tool ran. */
  readonly traces?: readonly Bytes[] | undefined;
}

export interface Named {
  readonly path: Bytes;
  /** `deleted` and `overwritten` destroy it. `touched` may change it, or what is below it. */
  readonly fate: 'deleted' | 'overwritten' | 'moved' | 'touched';
}

/** What a call would leave at a path. `reverted` is what git has of it. */
export type Expectation = 'gone' | 'reverted' | 'rewritten';

/** The disk as it was before a call. */
export interface Snapshot {
  readonly takenAt: number;
  /** The call's result does not mark its end. */
  readonly isBackground: boolean;
  /** Its result marks the end of only a part, and the rest may yet destroy what the call names. */
  readonly outlives: boolean;
  readonly aims: Aims;
  readonly entries: readonly (readonly [Bytes, Entry])[];
  /** Everything at and below these paths was looked at, so what is in no entry and no commit was not there. */
  readonly covered: readonly Bytes[];
  /** Except for these. One is true where it may have held work. */
  readonly unseen: readonly (readonly [Bytes, boolean])[];
  readonly repositories: readonly RepositoryState[];
  /** The stored blobs that only an index held. */
  readonly stagedBlobs: readonly string[];
  /** The files and refs that the facts named. */
  readonly named: readonly (readonly [Bytes, Expectation])[];
  readonly namedRefs: readonly Bytes[];
  /** Git's own files for linked worktrees, which count only where the whole worktree goes. */
  readonly bookkeeping: readonly Bytes[];
}

export interface FileChange {
  readonly kind: 'file';
  readonly path: Bytes;
  readonly before: Entry | undefined;
  readonly after: Entry | undefined;
}

interface InRepository {
  readonly repository: Repository & Objects;
}

export interface RefChange extends InRepository {
  readonly kind: 'ref';
  readonly name: Bytes;
  readonly before: string | undefined;
  readonly after: string | undefined;
  readonly upstream: RepositoryState['upstreams'];
  /** It no longer leads to the commit that it did. */
  readonly isLoss: boolean;
}

export interface StashChange extends InRepository {
  readonly kind: 'stash';
  readonly before: readonly Stash[];
  readonly after: readonly Stash[];
}

export interface IndexChange extends InRepository {
  readonly kind: 'index';
  readonly path: Bytes;
  readonly before: readonly string[];
  readonly after: readonly string[];
  /** The stored content of each blob in `before` that no commit held. */
  readonly stored: readonly string[];
}

/** Commits that the call left with no ref, packed, so that git's own clean-up cannot take them. */
export interface LostCommits extends InRepository {
  readonly kind: 'commits';
  readonly pack: string;
}

export type Change = FileChange | RefChange | StashChange | IndexChange | LostCommits;

/** Something that was not saved. */
export interface Omission {
  readonly path: string;
  readonly why: string;
}

export interface SavedCall {
  readonly id: string;
  readonly project: Bytes;
  readonly tool: string;
  /** The command or path, with its secrets masked. */
  readonly summary: string;
  readonly startedAt: number;
  readonly expiresAt: number;
  /** Undefined until its end is seen. It then has `changes`, and keeps `snapshot` only if a part of it goes on. */
  readonly endedAt?: number | undefined;
  readonly snapshot?: Snapshot | undefined;
  readonly changes?: readonly Change[] | undefined;
  readonly skipped: readonly Omission[];
  /** Set where it is itself an undo: the call that it took back. */
  readonly undoes?: string | undefined;
  readonly undone?: 'wholly' | 'partly' | undefined;
}
