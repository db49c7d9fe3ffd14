// Whether a call discarded uncommitted work, as opposed to editing, moving or committing it.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { isWithin } from '../facts/locations.ts';
import { isVast } from './aims.ts';
import { type Bytes, liesIn, native, shownFrom, toText } from './bytes.ts';
import type { Comparison } from './changes.ts';
import { pathOfContent } from './contents.ts';
import { blobHash, hasContentOf, isRegular } from './disk.ts';
import { stashesBeyond } from './git/changes.ts';
import { lookAt } from './git/look.ts';
import { wasMadeSince } from './git/objects.ts';
import { committedIn, isBranchName, repositoryAround } from './git/repository.ts';
import type { UndoStore } from './store.ts';
import type { Aims, Change, FileChange, Objects, RepositoryState, SavedCall, Snapshot } from './types.ts';

const NAMES_SHOWN = 5;
const MAX_COMPARED_BYTES = 2 ** 20;
/** A file that keeps less than this share of its words was replaced, and not edited. */
const KEPT_SHARE = 1 / 4;
/** Tools that replace a part of a file which the model had to quote. */
const EDITS = /edit|replace|patch|insert/i;

export function noticeOf(
  store: UndoStore,
  call: SavedCall,
  snapshot: Snapshot,
  pairs: Comparison['pairs'],
): string | undefined {
  const { changes = [], project } = call;
  const files = discardedFiles(store, call, snapshot, pairs);
  const paths = new Set(files.map(({ path }) => shownFrom(project, path)));
  const names = [...paths, ...changes.flatMap((change) => discardedInGit(change, changes, snapshot.aims))];
  if (names.length === 0) return undefined;
  const shown = [...new Set(names)];
  const more = shown.length > NAMES_SHOWN ? ` and ${(shown.length - NAMES_SHOWN).toLocaleString('en')} more` : '';
  const unsaved = files.filter(({ before }) => !before?.content).length;
  const caveat = unsaved > 0 ? ` ${unsaved} of them could not be saved.` : '';
  const what = `${shown.slice(0, NAMES_SHOWN).join(', ')}${more}`;
  return `"${call.summary}" discarded ${files.length > 0 ? 'uncommitted ' : ''}work: ${what}.${caveat} To have it back: portcullis undo ${call.id}`;
}

function discardedInGit(change: Change, all: readonly Change[], { discards }: Aims): string[] {
  const isMeant = discards.some(({ kind }) => kind === 'ref' || kind === 'edits');
  const has = (kind: Change['kind']): boolean => all.some((other) => other.kind === kind);
  if (change.kind === 'stash' && (isMeant || !has('file'))) {
    return stashesBeyond(change.before, change.after).map(({ message }) => `the stash "${toText(message)}"`);
  }
  if (change.kind === 'index') return change.stored.length > 0 && isMeant && !has('stash') ? [toText(change.path)] : [];
  // An amended or rebased commit is lost too, and nobody misses it.
  if (change.kind !== 'ref' || !change.isLoss || !has('commits') || (change.after && !isMeant)) return [];
  const name = toText(change.name).replace('refs/heads/', '');
  return [change.after ? `commits of ${name}` : `the branch ${name}`];
}

function discardedFiles(
  store: UndoStore,
  call: SavedCall,
  snapshot: Snapshot,
  pairs: Comparison['pairs'],
): FileChange[] {
  const [{ changes = [] }, { aims }] = [call, snapshot];
  if (changes.some((change) => change.kind === 'stash' && stashesBeyond(change.after, change.before).length > 0))
    return [];
  const files = changes.filter((change) => change.kind === 'file');
  const elsewhere = new Set(files.flatMap(({ after }) => [after?.content, after?.stamp]).filter(Boolean));
  const named = new Set(aims.named.map(({ path }) => path));
  const [home = ''] = aims.vast;
  const suspects = files.filter(({ path, before }) => {
    if (before?.kind !== 'file' || before.heldIn || before.size === 0 || path.includes('/.git/')) return false;
    const isScratch =
      aims.vast.some((place) => isWithin(path, place)) && !isWithin(path, home) && !isWithin(path, aims.project);
    return !isScratch && !elsewhere.has(before.content) && !elsewhere.has(before.stamp);
  });
  if (suspects.length === 0) return [];
  const tips = changes.flatMap((change) =>
    change.kind === 'ref' && change.after && !isBranchName(change.after)
      ? { ...change.repository, head: change.after }
      : [],
  );
  // A file that now equals its commit was reverted, unless the call edited it and made that commit.
  const hasCommitted = tips.some((tip) => wasMadeSince(store.git, tip, tip.head, call.startedAt));
  const reverted = revertedIn(snapshot);
  const held = new Map<Bytes, string>();
  for (const [, { state }] of pairs) addCommitted(store, state, suspects, held);
  const lost = suspects.filter((change) => {
    const { path, after } = change;
    if (after?.kind !== 'file' || reverted.has(path)) return true;
    const committed = held.get(path);
    if (committed && !hasCommitted && hasContentOf(path, after, { kind: 'file', mode: 0, content: committed }))
      return true;
    // Logs, caches and databases are rewritten all the time.
    if (!named.has(path) && pairs.some(([, { ignored }]) => liesIn(path, ignored))) return false;
    return !EDITS.test(call.tool) && wasReplaced(store, change);
  });
  // Only now is it worth asking git about files that were saved without asking it.
  const folders = new Set(lost.filter(({ path }) => !held.has(path)).map(({ path }) => posix.dirname(path)));
  const repositories = new Map([...folders].map(repositoryAround).map((found) => [found?.root, found]));
  for (const [root = '', repository] of repositories) {
    if (!repository || pairs.some(([state]) => state.root === root)) continue;
    addCommitted(store, lookAt(store.git, repository, isVast(root, aims)).state, lost, held);
  }
  // The call may have committed the work and then left that branch, or left the commit that had it all along.
  const holders = [...tips, ...pairs.flatMap(([before, { state }]) => (before.head === state.head ? [] : before))];
  const commits = [held, ...holders.map((holder) => addCommitted(store, holder, lost, new Map()))];
  return lost.filter((change) => !commits.some((blobs) => equalsBlob(store, change, blobs.get(change.path))));
}

/** The files whose edits git was told to throw away. To take one side of a conflict is to resolve it. */
function revertedIn({ named, repositories }: Snapshot): Set<Bytes> {
  const paths = new Set(named.flatMap(([path, expected]) => (expected === 'reverted' ? path : [])));
  for (const { root, staged } of repositories)
    for (const [path, stages] of staged) if (stages.length > 1) paths.delete(`${root}/${path}`);
  return paths;
}

function addCommitted(
  store: UndoStore,
  state: Objects & Pick<RepositoryState, 'root' | 'head'>,
  files: readonly FileChange[],
  held: Map<Bytes, string>,
): Map<Bytes, string> {
  const inside = files.flatMap(({ path }) => (isWithin(path, state.root) ? path.slice(state.root.length + 1) : []));
  for (const [path, { id }] of committedIn(store.git, state, state.head, inside)) held.set(`${state.root}/${path}`, id);
  return held;
}

function savedBytes(store: UndoStore, { before }: FileChange): Buffer | undefined {
  const isSmall = isRegular(before) && before.size <= MAX_COMPARED_BYTES;
  return isSmall && before.content ? readFileSync(pathOfContent(store.folder, before.content)) : undefined;
}

/** Line endings apart, since git may have converted them. */
function equalsBlob(store: UndoStore, change: FileChange, id: string | undefined): boolean {
  if (id !== undefined && id === change.before?.content) return true;
  const text = id === undefined ? undefined : savedBytes(store, change)?.toString('latin1');
  const forms = text === undefined ? [] : [text, text.replaceAll('\r\n', '\n')];
  return forms.some((form) => blobHash(form.length, id).update(form, 'latin1').digest('hex') === id);
}

function wasReplaced(store: UndoStore, change: FileChange): boolean {
  const { path, before, after } = change;
  if (!isRegular(after)) return false;
  const old = after.size <= MAX_COMPARED_BYTES ? savedBytes(store, change) : undefined;
  if (!old) return after.size < (before?.size ?? 0) * KEPT_SHARE;
  const wordsIn = (bytes: Buffer): Set<string> => new Set(bytes.toString('latin1').match(/[\w\x80-\xff]+/g));
  const [was, is] = [wordsIn(old), wordsIn(readFileSync(native(path)))];
  // Of a word or two, nothing tells a new value from a lost one, unless none is left.
  if (was.size < 3) return was.size > 0 && is.size === 0;
  return [...was].filter((word) => is.has(word)).length < was.size * KEPT_SHARE;
}
