// Puts files back. Each appears whole or not at all, unless it has hard links, and never through a symbolic link.
import * as fs from 'node:fs';
import { posix } from 'node:path';
import { codeOf } from '../shared/errors.ts';
import { type Bytes, below, native, toBytes, upwardsFrom } from './bytes.ts';
import { pathOfContent } from './contents.ts';
import { entryAt, hasContentOf, isSame, readBlob, statusOf, whyOf } from './disk.ts';
import { readBlobs, sizesOf } from './git/objects.ts';
import { CHANGED_SINCE } from './plan.ts';
import type { UndoStore } from './store.ts';
import type { Entry, FileChange } from './types.ts';

type Fail = (change: FileChange, why: string) => void;

/** `callId` names the drafts, so that a second run takes away what a killed one left. */
export function writeFiles(store: UndoStore, callId: string, changes: readonly FileChange[], fail: Fail): void {
  const failed = new Set<FileChange>();
  const each = (some: readonly FileChange[], work: (change: FileChange) => void): void => {
    for (const change of some.filter((other) => !failed.has(other))) {
      try {
        work(change);
      } catch (error) {
        failed.add(change);
        fail(change, whyOf(error));
      }
    }
  };
  const place = (change: FileChange, fill: (draft: string | Buffer) => void): void => replace(change, callId, fill);
  const outerFirst = changes.toSorted((left, right) => (left.path < right.path ? -1 : 1));
  const isInTheWay = ({ before, after }: FileChange): boolean =>
    before !== undefined && (!after || (before.kind === 'folder') !== (after.kind === 'folder'));
  const isOnlyMode = ({ path, before, after }: FileChange): boolean =>
    before !== undefined && after !== undefined && hasContentOf(path, before, after);
  const [ofMode, ofContent] = [new Set<FileChange>(), [] as FileChange[]];
  for (const change of outerFirst.filter(({ after }) => after)) {
    if (change.after?.kind === 'folder' || isOnlyMode(change)) ofMode.add(change);
    else ofContent.push(change);
  }

  each(outerFirst.filter(isInTheWay).reverse(), remove);
  each([...ofMode], ({ path, after }) => after?.kind === 'folder' && makeFolders(path, after.mode | 0o700));
  each(
    ofContent.filter(({ after }) => !after?.heldIn),
    (change) => {
      const { kind, content = '' } = change.after as Entry;
      place(change, (draft) =>
        kind === 'link' ? fs.symlinkSync(native(content), draft) : copyOut(store, content, draft),
      );
    },
  );
  for (const [objects, byId] of groupedByBlob(ofContent)) {
    try {
      for (const [id, bytes] of readBlobs(store.git, objects, sizesOf(store.git, objects, [...byId.keys()]))) {
        each(byId.get(id) ?? [], (change) =>
          place(change, (draft) =>
            change.after?.kind === 'link'
              ? fs.symlinkSync(bytes, draft)
              : fs.writeFileSync(draft, bytes, { flag: 'wx', mode: 0o600 }),
          ),
        );
        byId.delete(id);
      }
    } catch {
      // What is left is named below.
    }
    for (const change of [...byId.values()].flat()) fail(change, 'git no longer has the commit that held it');
  }
  each([...ofMode].reverse(), ({ path, after }) => {
    makeFolders(posix.dirname(path));
    if (after && after.kind !== 'link' && !statusOf(path)?.isSymbolicLink()) fs.chmodSync(native(path), after.mode);
  });
}

function groupedByBlob(changes: readonly FileChange[]) {
  const groups = new Map<string, [NonNullable<Entry['heldIn']>, Map<string, FileChange[]>]>();
  for (const change of changes) {
    const { heldIn, content = '' } = change.after as Entry;
    if (!heldIn) continue;
    const group = groups.get(heldIn.common) ?? [heldIn, new Map()];
    groups.set(heldIn.common, group);
    if (!group[1].get(content)?.push(change)) group[1].set(content, [change]);
  }
  return groups.values();
}

function remove({ path, before }: FileChange): void {
  makeFolders(posix.dirname(path));
  if (!isSame(path, entryAt(path), before)) throw new Error(CHANGED_SINCE);
  try {
    if (before?.kind === 'folder') fs.rmdirSync(native(path));
    else fs.unlinkSync(native(path));
  } catch (error) {
    throw codeOf(error) === 'ENOTEMPTY' ? new Error('a folder with other files is there now') : error;
  }
}

function replace({ path, before, after }: FileChange, callId: string, fill: (draft: string | Buffer) => void): void {
  const folder = posix.dirname(path);
  makeFolders(folder);
  const name = `.portcullis-undo-${callId}`;
  const draft = native(below(folder, name));
  fs.rmSync(draft, { force: true });
  try {
    fill(draft);
    if (after?.kind === 'file') fs.chmodSync(draft, after.mode);
    const now = entryAt(path);
    const isShared = now?.shared !== undefined && now.shared === after?.shared;
    // It may have been restored just now, under another of its names.
    if (now && !isSame(path, now, before) && !(isShared && isSame(path, now, after))) throw new Error(CHANGED_SINCE);
    if (isShared) rewrite(path, below(folder, name), after.mode);
    else fs.renameSync(draft, native(path));
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** The call wrote to all of a file's hard links at once, and a new file in its place would restore only one. */
function rewrite(path: Bytes, source: Bytes, mode: number): void {
  const output = fs.openSync(native(path), fs.constants.O_WRONLY | fs.constants.O_TRUNC | fs.constants.O_NOFOLLOW);
  try {
    readBlob(source, undefined, (chunk) => fs.writeFileSync(output, chunk));
    fs.fchmodSync(output, mode);
  } finally {
    fs.closeSync(output);
  }
}

/** Nothing is synced when it is saved, so after a crash of the machine a content may not be whole. */
function copyOut(store: UndoStore, content: string, draft: string | Buffer): void {
  const output = fs.openSync(draft, 'wx', 0o600);
  try {
    const source = toBytes(pathOfContent(store.folder, content));
    if (readBlob(source, content, (chunk) => fs.writeFileSync(output, chunk)) !== content)
      throw new Error('its saved copy is damaged');
  } finally {
    fs.closeSync(output);
  }
}

/** Makes sure that the path and all above it are folders. */
function makeFolders(path: Bytes, mode = 0o777): void {
  for (const folder of [...upwardsFrom(path)].reverse()) {
    const status = statusOf(folder);
    if (!status) fs.mkdirSync(native(folder), folder === path ? mode : 0o777);
    else if (!status.isDirectory() && folder !== '/') throw new Error('a link or a file stands where its folder was');
  }
}
