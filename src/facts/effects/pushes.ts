// What a `git push` does to the remote that cannot be taken back.

import { join } from 'node:path';
import { once } from '../../shared/once.ts';
import { textOf } from '../disk.ts';
import type { Options } from '../programs/options.ts';
import type { Invocation } from '../shell/invocation.ts';
import { textsOf, UNKNOWN } from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import { gitFoldersOf } from '../worktrees.ts';
import { asTarget } from './action.ts';

/** Branches that others build on, whichever of them is the default one. */
const SHARED_BRANCH =
  /^(main|master|trunk|develop|development|dev|default|staging|stable|prod|production|release([/-].*)?)$/;
const DEPLOYING_REMOTE = /^(heroku|dokku|prod|production|live)$|[-_](prod|production)$/;

export function reportPush(run: Invocation, options: Options): void {
  const [remote = 'origin', ...refspecs] = textsOf(options.operands);
  const isLeased = options.has('force-with-lease');
  const isForced =
    options.has('f d force') ||
    ['mirror', 'delete', 'prune'].some((long) => options.abbreviates(long)) ||
    (!isLeased && options.abbreviates('force-with-lease')) ||
    textsOf(options.operands).some((text) => /^[+:]./.test(text));
  if (DEPLOYING_REMOTE.test(remote)) run.deed('deploy-production', asTarget(remote));
  if (!isForced && !isLeased) return;
  const current = once(() => currentBranch(run));
  const usual = once(() => defaultBranch(run, remote) ?? UNKNOWN);
  const isSweeping = options.has('all branches tags') || ['mirror', 'prune'].some((long) => options.abbreviates(long));
  const branches = (refspecs.length > 0 ? refspecs : ['HEAD']).map((refspec) => {
    const name = refspec.slice(refspec.indexOf(':') + 1).replace(/^\+?(refs\/heads\/)?/, '');
    return isSweeping || name.includes('*') ? UNKNOWN : isOneOf(name, 'HEAD @') ? current() : name;
  });
  const isOwn = (branch: string): boolean =>
    !/\uE000|^refs\/|^v?\d+\.\d/.test(branch) && !SHARED_BRANCH.test(branch) && branch !== usual();
  if (!isForced && branches.every(isOwn)) return;
  // A yes to rewriting a branch is none to deleting it.
  const deletesAll = options.has('d') || options.abbreviates('delete');
  const targets = branches.map(
    (branch, index) => `${deletesAll || /^\+?:/.test(refspecs[index] ?? '') ? 'deleting ' : ''}${remote}/${branch}`,
  );
  run.deed('rewrite-history', asTarget(targets.join(' ')));
}

function currentBranch(run: Invocation): string {
  // By the time of the push, the line may have moved to another branch.
  const moves = /\bgit\b.{0,200} (checkout|switch|--git-dir|rebase \w\S* \w)|\bgh pr checkout/;
  const earlier = run.report.segments.slice(-64);
  if (earlier.some(({ spellings }) => moves.test(spellings[0]?.slice(0, 256) ?? ''))) return UNKNOWN;
  const branch = /^ref: refs\/heads\/(.+)/.exec(gitFile(run, 'own', 'HEAD'))?.[1];
  // With this setting, a bare push goes to the branch that this one follows.
  const follows = /^\s*(default\s*=\s*(upstream|tracking|matching)|push\s*=)/im;
  return branch && !follows.test(gitFile(run, 'common', 'config')) ? branch : UNKNOWN;
}

function defaultBranch(run: Invocation, remote: string): string | undefined {
  const name = /^\w[\w-]*$/.test(remote) ? remote : 'origin';
  return /^ref: refs\/remotes\/[^/]+\/(.+)/.exec(gitFile(run, 'common', `refs/remotes/${name}/HEAD`))?.[1];
}

/** Running git would cost more than the hook, and would obey the repository's configuration. */
function gitFile({ localFolder }: Invocation, place: 'own' | 'common', name: string): string {
  const folder = localFolder && gitFoldersOf(localFolder)?.[place];
  return (folder && textOf(join(folder, name))) || '';
}
