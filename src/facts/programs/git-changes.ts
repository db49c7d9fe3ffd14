// What git's subcommands do to the work that lies on this disk.
import { wordSet } from '../../shared/words.ts';
import type { Invocation } from '../shell/invocation.ts';
import { readable } from '../shell/report.ts';
import { isKnown, textsOf, UNKNOWN, type Value } from '../shell/value.ts';
import type { Discard } from '../types.ts';
import { isOneOf } from '../words.ts';
import { Options } from './options.ts';

/** True where it changes no work besides what it discards. */
type Subcommand = (discard: Discarder, options: Options, args: readonly string[]) => boolean;
type Discarder = (kind: Discard['kind'], names?: readonly string[], more?: Pick<Discard, 'spares' | 'source'>) => void;

const LOOKS = wordSet(`
  status log show diff blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree ls-remote cat-file
  show-ref for-each-ref merge-base name-rev check-ignore check-attr count-objects diff-tree diff-files diff-index
  whatchanged cherry range-diff show-branch version help var config remote tag`);
const VALUED = 'b B c C e s m exclude source orphan conflict message contains merged no-merged sort format points-at';

const SUBCOMMANDS: Readonly<Record<string, Subcommand>> = {
  reset: (discard, options) => {
    if (options.abbreviates('hard')) discard('edits', [], sourceIn(options));
    if (options.operands.length > 0) discard('ref', ['HEAD']);
    return false;
  },
  checkout: (discard, options, args) => {
    const names = args.includes('--') ? args.slice(args.indexOf('--') + 1) : textsOf(options.operands);
    const hasSource = options.operands.length > (args.includes('--') ? names.length : 1);
    if (options.has('f force') && !args.includes('--')) discard('edits', [], sourceIn(options));
    // A branch's name is taken for a path too, and then matches no file.
    else if (names.length > 0 && !options.has('b B orphan'))
      discard('edits', names, hasSource ? sourceIn(options) : {});
    if (options.has('B')) discard('ref', branches(options.all('B')));
    return args.includes('--') && names.length > 0 && !options.has('recurse-submodules');
  },
  switch: (discard, options) => {
    if (options.has('f force discard-changes')) discard('edits', [], sourceIn(options));
    if (options.has('C')) discard('ref', branches(options.all('C')));
    return false;
  },
  restore: (discard, options) => {
    if (options.has('S staged') && !options.has('W worktree')) return false;
    discard('edits', textsOf(options.operands), { source: options.texts('s source').map(readable)[0] });
    return !options.has('recurse-submodules');
  },
  rm: (discard, options) => {
    if (options.has('f force') && !options.has('cached n dry-run')) discard('edits', textsOf(options.operands));
    return false;
  },
  'checkout-index': (discard, options) => {
    if (options.has('f force')) discard('edits', textsOf(options.operands));
    return false;
  },
  clean: (discard, options) => {
    if (options.has('n dry-run')) return true;
    const names = options.operands.length > 0 ? textsOf(options.operands) : ['.'];
    const entersFolders = options.has('d') || options.operands.length > 0;
    const spares = [...options.texts('e exclude'), ...(entersFolders ? [] : ['*/'])];
    if (!options.has('X')) discard('untracked', names, { spares });
    if (options.has('x X')) discard('ignored', names, { spares });
    if (options.all('f force').length > 1) discard('repositories', names, { spares });
    return false;
  },
  stash: (discard, { operands: [action] }) => {
    if (action?.text === 'drop' || action?.text === 'clear') discard('ref', ['refs/stash']);
    return isOneOf(action?.text, 'list show drop clear');
  },
  branch: (discard, options) => {
    if (options.has('d D delete M f force')) discard('ref', branches(options.operands));
    return !options.has('m M move C');
  },
  'update-ref': (discard, { operands }) => {
    discard('ref', textsOf(operands.slice(0, 1)));
    return false;
  },
  worktree: (discard, { operands: [action, ...names] }) => {
    if (action?.text === 'remove') discard('worktree', textsOf(names));
    return action?.text === 'list' || action?.text === 'remove';
  },
  reflog: (discard, { operands: [action] }) => {
    const erases = isOneOf(action?.text, 'expire delete drop');
    // The list of stashes is a reflog.
    if (erases) discard('ref', ['refs/stash']);
    return !erases;
  },
  gc: (discard, options) => {
    if (options.all('prune').some(({ text }) => isOneOf(text, 'now all'))) discard('unreachable');
    return false;
  },
  prune: (discard, options) => {
    if (!options.has('n dry-run')) discard('unreachable');
    return false;
  },
};

/** `run` is the subcommand, in the folder that git was told to work in. `isRedirected`: its repository is named apart. */
export function reportChanges(run: Invocation, isRedirected: boolean): void {
  const isElsewhere = isRedirected || ['GIT_DIR', 'GIT_WORK_TREE'].some((name) => run.scope.assigned(name));
  const folder = readable(isElsewhere ? UNKNOWN : run.scope.folder.path);
  const discard: Discarder = (kind, names = [], more = {}) => {
    if (!run.scope.elsewhere) run.report.discards.push({ kind, folder, names: names.map(readable), ...more });
  };
  const options = new Options(run.args, run.name === 'branch' ? 'sort format' : VALUED);
  const isTold = Object.hasOwn(SUBCOMMANDS, run.name)
    ? SUBCOMMANDS[run.name]?.(discard, options, textsOf(run.args)) && run.args.every(isKnown)
    : LOOKS.has(run.name) && !options.has('output');
  if (!isTold) run.mayChangeAnything();
}

function sourceIn({ operands }: Options): Pick<Discard, 'source'> {
  return { source: readable(operands[0]?.text ?? 'HEAD') };
}

function branches(names: readonly Value[]): string[] {
  return names.map(({ text }) => `refs/heads/${text}`);
}
