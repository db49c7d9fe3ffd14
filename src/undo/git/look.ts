import { type Bytes, below } from '../bytes.ts';
import { glanceAt } from '../disk.ts';
import type { Entry, Repository, RepositoryState } from '../types.ts';
import type { Committed } from './repository.ts';
import { fields, type Git } from './run.ts';
import { FOLDER, LINK, SUBMODULE, type Survey } from './survey.ts';
import { viewOf } from './view.ts';

/** What in a repository no commit holds. Paths are absolute, and `untracked` and `ignored` have a folder for all that is in it. */
export interface Look {
  readonly state: RepositoryState;
  /** Tracked files that differ from the commit. */
  readonly edited: ReadonlySet<Bytes>;
  /** Those of them that differ from the index. */
  readonly unstaged: ReadonlySet<Bytes>;
  /** Tracked files that may differ from the commit, whatever git says. */
  readonly unlike: ReadonlySet<Bytes>;
  readonly submodules: readonly Bytes[];
  readonly untracked: Set<Bytes>;
  readonly ignored: ReadonlySet<Bytes>;
  /** The blobs in the index that neither the commit nor a file has. */
  readonly onlyStaged: readonly string[];
  readonly byMode: Survey['byMode'];
}

const STATUS = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=all'];
const PLAIN_MODES: Readonly<Record<string, number>> = { '100644': 0o644, '100755': 0o755, [FOLDER]: 0o755 };

/** `isVast` is a repository that spans a home, whose untracked files are nobody's project. */
export function lookAt(git: Git, repository: Repository, isVast: boolean): Look {
  const words = [...STATUS, ...(isVast ? ['-uno'] : ['-unormal', '--ignored=matching'])];
  const attempt = () => {
    const { folder, survey } = viewOf(git, repository);
    return { survey, lines: fields(git.inView(folder, repository, words)) };
  };
  let found: ReturnType<typeof attempt>;
  try {
    found = attempt();
  } catch (error) {
    // Another process may have dropped the view under us.
    if (/ETIMEDOUT/.test(String(error))) throw error;
    found = attempt();
  }
  const { unlike, submodules, folders, byMode, ...survey } = found.survey;
  const absolute = (path: Bytes): Bytes => below(repository.root, path);
  const [edited, untracked, ignored] = [new Set<Bytes>(), new Set<Bytes>(), new Set<Bytes>()];
  const unstaged = new Set<Bytes>();
  const restaged = new Set(unlike);
  const missing = [...survey.missing];
  for (const line of found.lines) {
    const path = line.slice(3).replace(/\/$/, '');
    const code = line.slice(0, 2);
    if (/^(D |[^U]D)$/.test(code)) missing.push(path);
    else (code === '??' ? untracked : code === '!!' ? ignored : edited).add(absolute(path));
    // Git does not list a folder that has the name of a tracked file.
    if (code[1] === 'D' && glanceAt(absolute(path))?.isDirectory()) untracked.add(absolute(path));
    if (/^.[A-Z]$/.test(code)) unstaged.add(absolute(path));
    if (/^[A-Z]{2}$/.test(code)) restaged.add(path);
  }
  for (const path of isVast ? [] : folders.map(absolute)) if (glanceAt(path)?.isDirectory()) untracked.add(path);
  const onlyStaged = survey.staged.flatMap(([path, entries]) => (restaged.has(path) ? blobsOf(entries) : []));
  const state = { ...repository, ...survey, missing };
  return {
    state,
    edited,
    unstaged,
    unlike: new Set(unlike.map(absolute)),
    submodules: submodules.map(absolute),
    untracked,
    ignored,
    onlyStaged,
    byMode,
  };
}

export function blobsOf(indexEntries: readonly string[]): string[] {
  return indexEntries.flatMap((entry) => (entry.startsWith(SUBMODULE) ? [] : (entry.split(' ')[1] ?? [])));
}

/** The committed paths whose mode is no longer what the survey says, each with when it last changed. */
export function withNewModes({ state, byMode }: Look): [Bytes, number][] {
  return byMode.flatMap(([mode, paths]) =>
    paths.flatMap((path): [Bytes, number][] => {
      const status = glanceAt(below(state.root, path));
      return status && (status.mode & 0o7777) !== mode ? [[below(state.root, path), status.ctimeMs]] : [];
    }),
  );
}

/** The file that was at a path where git saw no change. */
export function entryFrom(state: RepositoryState, { mode, id }: Committed, otherMode: number | undefined): Entry {
  const heldIn = { common: state.common, format: state.format };
  if (mode === LINK) return { kind: 'link', mode: 0, content: id, heldIn };
  const real = otherMode ?? state.usualModes[mode] ?? PLAIN_MODES[mode] ?? 0o755;
  return mode === FOLDER || mode === SUBMODULE
    ? { kind: 'folder', mode: real }
    : { kind: 'file', mode: real, content: id, heldIn };
}
