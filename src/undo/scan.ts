// Finds what there is to save. It reads folders and asks git, and opens no file.
import { readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { isWithin } from '../facts/locations.ts';
import { isVast } from './aims.ts';
import { hasBuildName, isBuildFolder } from './build-folders.ts';
import { type Bytes, below, liesIn, native, toBytes, upwardsFrom } from './bytes.ts';
import { entryAt, glanceAt, whyOf } from './disk.ts';
import { type Look, lookAt } from './git/look.ts';
import { repositoryAround, repositoryAt } from './git/repository.ts';
import type { Git } from './git/run.ts';
import type { UndoStore } from './store.ts';
import type { Bounds, Entry, Named, Repository } from './types.ts';

/** Why something is saved, in the order in which room is given. Only for the first is a person asked. */
export const Need = { doomed: 0, named: 1, work: 2, ignored: 3, likelyBuilt: 4 } as const;
export type Need = (typeof Need)[keyof typeof Need];

export interface Found {
  readonly entry: Entry;
  readonly need: Need;
}

/** A place that was not looked into, or not to its end. A build folder has no `why`: nothing is missed there. */
export interface Gap {
  readonly need: Need;
  readonly why?: string | undefined;
}

/** What is wanted of a repository that a walk meets: its uncommitted work, all its files, or these and `.git` too. */
type Depth = 'work' | 'files' | 'whole';

/** For one folder and all below it, by need. */
const MAX_ENTRIES = [200_000, 20_000, 20_000, 2000, 2000];
/** Below this, copying a named file costs less than asking git about it. */
export const WORTH_ASKING_BYTES = 256 * 1024;
const MAX_GIT_MS = 10_000;
export const PATIENCE_MS = { doomed: 15_000, other: 4000 };

export class Scan {
  readonly found = new Map<Bytes, Found>();
  readonly gaps = new Map<Bytes, Gap>();
  readonly covered = new Set<Bytes>();
  readonly bookkeeping = new Set<Bytes>();
  /** By root. Undefined where git could not be asked. */
  readonly looks = new Map<Bytes, Look | undefined>();
  /** Those whose whole uncommitted work was found. */
  readonly repositories = new Set<Look>();
  readonly startedAt = Date.now();
  readonly git: Git;
  readonly #bounds: Bounds;
  readonly #ownPaths: ReadonlySet<Bytes>;
  /** Where given, any other repository is left alone. */
  readonly #known: ReadonlySet<Bytes> | undefined;
  readonly #swept = new Set<Bytes>();
  #gitMs = 0;

  constructor({ git, ownPaths }: UndoStore, bounds: Bounds, known?: ReadonlySet<Bytes>) {
    this.git = git;
    this.#bounds = bounds;
    this.#ownPaths = ownPaths;
    this.#known = known;
  }

  isOutOfTime(need: Need): boolean {
    // The first look at a large repository must not use up the time for saving what it found.
    return (
      Date.now() - this.startedAt - Math.min(this.#gitMs, MAX_GIT_MS) >
      (need === Need.doomed ? PATIENCE_MS.doomed : PATIENCE_MS.other)
    );
  }

  look(repository: Repository): Look | undefined {
    const { root } = repository;
    if (!this.looks.has(root)) {
      const askedAt = Date.now();
      try {
        this.looks.set(root, lookAt(this.git, repository, isVast(root, this.#bounds)));
      } catch {
        // It is then a folder like any other.
        this.looks.set(root, undefined);
      }
      this.#gitMs += Date.now() - askedAt;
    }
    return this.looks.get(root);
  }

  lookAround(path: Bytes): Look | undefined {
    const repository = repositoryAround(path);
    return repository && this.look(repository);
  }

  /** The uncommitted work in a folder, and in the whole repository that it is part of. */
  addWork(folder: Bytes): void {
    const around = this.lookAround(folder);
    const look = around && (this.#known?.has(around.state.root) ?? true) ? around : undefined;
    if (look) this.addRepository(look);
    if (isVast(folder, this.#bounds)) return;
    if (!look || isVast(look.state.root, this.#bounds) || liesIn(folder, look.ignored)) {
      if (!look && liesIn(folder, this.#swept)) return;
      this.#swept.add(folder);
      this.covered.add(folder);
      this.walk(folder, look && liesIn(folder, look.ignored) ? Need.ignored : Need.work, undefined, 'work');
    }
  }

  addNamed({ path, fate }: Named): void {
    const status = glanceAt(path);
    const isFolder = status?.isDirectory();
    if (isFolder && isVast(path, this.#bounds)) {
      if (fate === 'deleted') this.gaps.set(path, { need: Need.doomed, why: 'too many files' });
      return;
    }
    // Git is asked only where its answer could matter, so that an ordinary edit starts no process.
    const mayBeBuilt = (status?.size ?? 0) >= WORTH_ASKING_BYTES && [...upwardsFrom(path)].some(hasBuildName);
    const look = isFolder || mayBeBuilt ? this.lookAround(path) : undefined;
    const built = [...upwardsFrom(path)].find(
      (folder) =>
        (folder !== path || isFolder) && this.#isBuilt(folder, look) && !isWithin(this.#bounds.project, folder),
    );
    if (built && isFolder) return;
    this.covered.add([...upwardsFrom(path)].findLast((above) => !glanceAt(above)) ?? path);
    const isDoomed = (fate === 'deleted' || fate === 'overwritten') && !built;
    this.walk(path, isDoomed ? Need.doomed : Need.named, look, fate === 'touched' ? 'files' : 'whole');
  }

  walk(top: Bytes, need: Need, around: Look | undefined, depth: Depth): void {
    const queue = [{ path: top, need, look: around }];
    const counts = MAX_ENTRIES.map(() => 0);
    for (const { path, need: given, look } of queue) {
      if (this.isOutOfTime(given)) {
        this.#leave(top, need, 'too slow');
        break;
      }
      if (look?.ignored.has(path) && given === Need.work) this.walk(path, Need.ignored, look, depth);
      else if (this.#add(path, given)?.kind === 'folder') {
        const inner = this.#enter(path, given, look, depth);
        if (!inner) continue;
        const isLikelyBuilt = given === Need.work && !inner.look && hasBuildName(path) && path !== top;
        const own = isLikelyBuilt ? Need.likelyBuilt : given;
        const names = this.#namesIn(path, own);
        const count = (counts[own] ?? 0) + names.length;
        if (count > (MAX_ENTRIES[own] ?? 0)) this.#leave(path, own, 'too many files');
        else {
          counts[own] = count;
          for (const name of names) queue.push({ path: below(path, name), need: own, look: inner.look });
        }
      }
    }
  }

  /** Undefined where the folder is not to be listed. Otherwise it says which repository its files belong to. */
  #enter(folder: Bytes, need: Need, look: Look | undefined, depth: Depth): { look: Look | undefined } | undefined {
    const repository = repositoryAt(folder);
    const isNew = depth === 'work' && repository !== undefined && this.#known?.has(folder) === false;
    const isLeft = isNew || (depth !== 'whole' && folder.endsWith('/.git')) || this.#isBuilt(folder, look);
    if (isLeft && folder !== this.#bounds.project) {
      this.#leave(folder, need);
      return undefined;
    }
    const inner = repository && !isNew ? this.look(repository) : undefined;
    if (repository && repository.gitFolder !== repository.common) this.#addBookkeeping(repository);
    if (!inner || depth !== 'work') return { look: inner ?? look };
    this.addRepository(inner);
    return undefined;
  }

  addRepository(look: Look): void {
    const { root } = look.state;
    if (this.repositories.has(look)) return;
    this.repositories.add(look);
    if (!isVast(root, this.#bounds)) this.covered.add(root);
    this.#add(root, Need.work);
    if (glanceAt(below(root, '.git'))?.isFile()) this.#add(below(root, '.git'), Need.work);
    for (const path of [...look.edited, ...look.unlike]) this.#add(path, Need.work);
    for (const path of [...look.untracked, ...look.submodules]) this.walk(path, Need.work, look, 'work');
    for (const path of look.ignored) if (!this.found.has(path)) this.walk(path, Need.ignored, look, 'work');
  }

  #addBookkeeping({ gitFolder }: Repository): void {
    const folder = toBytes(gitFolder);
    if (this.bookkeeping.has(folder) || posix.basename(posix.dirname(folder)) !== 'worktrees') return;
    this.bookkeeping.add(folder);
    this.walk(folder, Need.named, undefined, 'whole');
  }

  #isBuilt(folder: Bytes, look: Look | undefined): boolean {
    if (!hasBuildName(folder)) return false;
    if (!look || isVast(look.state.root, this.#bounds)) return isBuildFolder(folder, 'outside git');
    return isBuildFolder(folder, liesIn(folder, look.ignored) ? 'ignored' : 'in git');
  }

  #add(path: Bytes, need: Need): Entry | undefined {
    if (liesIn(path, this.#ownPaths)) {
      this.#leave(path, need);
      return undefined;
    }
    const known = this.found.get(path);
    try {
      const entry = known?.entry ?? entryAt(path);
      if (entry && (!known || need < known.need)) this.found.set(path, { entry, need });
      return entry;
    } catch (error) {
      this.#leave(path, need, whyOf(error));
      return undefined;
    }
  }

  #namesIn(folder: Bytes, need: Need): Bytes[] {
    try {
      return readdirSync(native(folder), 'latin1');
    } catch (error) {
      this.#leave(folder, need, whyOf(error));
      return [];
    }
  }

  #leave(path: Bytes, need: Need, why?: string): void {
    if (need <= (this.gaps.get(path)?.need ?? need)) this.gaps.set(path, { need, why });
  }
}
