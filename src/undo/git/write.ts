// The only writing to a person's repository, for an undo that the person asked for.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { below, native, toText } from '../bytes.ts';
import { pathOfContent } from '../contents.ts';
import type { IndexChange, LostCommits, RefChange, StashChange } from '../types.ts';
import { blobsOf } from './look.ts';
import { sizesOf } from './objects.ts';
import { isBranchName, parseIndex } from './repository.ts';
import type { Git } from './run.ts';
import { viewOf } from './view.ts';

const REASON = ['-m', 'portcullis undo'];

/** Objects that the repository still has are passed over. */
export function unpack(git: Git, storeFolder: string, { repository, pack }: LostCommits): void {
  git.onObjects(repository, ['unpack-objects', '-q'], { input: readFileSync(pathOfContent(storeFolder, pack)) });
}

export function writeRef(git: Git, { repository, name, before, after, upstream }: RefChange): void {
  if (after && isBranchName(after)) git.own(repository, ['symbolic-ref', ...REASON, name, toText(after)]);
  else {
    // Git refuses if the branch has moved since we looked.
    const expected = name === 'HEAD' ? '' : (before ?? '0'.repeat(after?.length ?? 0));
    const input = after ? `update ${name}\0${after}\0${expected}\0` : `delete ${name}\0${expected}\0`;
    git.own(repository, ['update-ref', ...REASON, '--no-deref', '-z', '--stdin'], { input });
  }
  for (const [key, value] of after && !before ? upstream : [])
    git.own(repository, ['config', '--', toText(key), toText(value)]);
}

/** The new list goes on top before the old one is taken away, so a kill between the two leaves only doubles. */
export function writeStashes(git: Git, { repository, before, after }: StashChange): void {
  if (after.length === 0) git.own(repository, ['update-ref', '-d', 'refs/stash']);
  for (const { commit, message } of after.toReversed()) {
    git.own(repository, ['update-ref', '--create-reflog', '-m', toText(message) || 'stash', 'refs/stash', commit]);
  }
  // Git adds no entry for the commit that is on top already.
  const surplus = after.length === 0 ? 0 : before.length - Number(before[0]?.commit === after.at(-1)?.commit);
  const oldestFirst = Array.from(
    { length: surplus },
    (_, index) => `refs/stash@{${after.length + surplus - 1 - index}}`,
  );
  if (surplus > 0) git.own(repository, ['reflog', 'delete', '--rewrite', ...oldestFirst]);
}

/** All of them are of one repository, whose files have been restored. */
export function writeIndex(git: Git, storeFolder: string, changes: readonly IndexChange[]): void {
  const repository = changes[0]?.repository;
  if (!repository) return;
  const known = sizesOf(
    git,
    repository,
    changes.flatMap(({ after }) => blobsOf(after)),
  );
  for (const { path, after, stored } of changes) {
    for (const id of blobsOf(after).filter((blob) => !known.has(blob))) {
      const input = readFileSync(
        stored.includes(id) ? pathOfContent(storeFolder, id) : native(below(repository.root, path)),
      );
      const made = git.onObjects(repository, ['hash-object', '-w', '--stdin'], { input }).toString().trim();
      if (made !== id) throw new Error(`git no longer has what was staged of ${toText(path)}`);
    }
  }
  const { folder } = viewOf(git, repository);
  const variables = { GIT_INDEX_FILE: join(repository.gitFolder, 'index') };
  const update = (option: string[], lines: readonly string[]): void => {
    const input = lines.map((line) => `${line}\0`).join('');
    if (lines.length > 0) git.inView(folder, repository, ['update-index', '-z', ...option], { input, variables });
  };
  const { overlooked } = parseIndex(git.inView(folder, repository, ['ls-files', '-z', '-s', '-v']));
  const none = `0 ${'0'.repeat(repository.format === 'sha1' ? 40 : 64)}`;
  const entries = changes.flatMap(({ path, after }) => after.map((entry) => `${entry}\t${path}`));
  update(['--index-info'], [...changes.map(({ path }) => `${none}\t${path}`), ...entries]);
  const tagged = (tag: RegExp): string[] =>
    changes.flatMap(({ path, after }) => (after.length === 1 && tag.test(overlooked.get(path) ?? '') ? path : []));
  update(['--skip-worktree', '--stdin'], tagged(/s/i));
  update(['--assume-unchanged', '--stdin'], tagged(/[a-z]/));
}
