// Programs that print the lines of files which match. Which files and lines those are, only the disk tells.
import { globOfKind, NO_LINE } from '../searches.ts';
import type { Invocation, Programs } from '../shell/invocation.ts';
import { derived, isKnown, literal, Mark, textsOf, UNKNOWN, type Value, withText } from '../shell/value.ts';
import type { LineTest, Search } from '../types.ts';
import { Options, splitAt } from './options.ts';

interface Searcher {
  /** The options that take a value, besides the common ones, and those with which it shows no line. */
  readonly valued: string;
  readonly quiet: string;
  /** The options with which it goes down folders. Left out, it always does. */
  readonly recursive?: string;
  readonly particulars: (options: Options, run: Invocation) => Partial<Search>;
}

const VALUED = 'e f m A B C regexp file max-count context after-context before-context max-depth';
const QUIET = 'l c quiet count files-with-matches files-without-match';

const GREP: Searcher = {
  valued: 'd D include exclude exclude-dir exclude-from directories label binary-files',
  quiet: 'q L silent',
  recursive: 'r R recursive dereference-recursive',
  particulars: (options, { name }) => ({
    syntax: syntaxOf(options, name === 'egrep' ? 'extended' : name === 'fgrep' ? 'fixed' : 'basic'),
    followsLinks: options.has('R dereference-recursive'),
    globs: [
      ...options.texts('include'),
      ...options.all('exclude').map(({ text }) => `!${text}`),
      ...options.all('exclude-dir').map(({ text }) => `!${text.replace(/\/$/, '')}/`),
    ],
  }),
};

const RIPGREP: Searcher = {
  valued:
    'g t T j M d r E glob iglob type type-not type-add threads max-columns replace sort sortr color ignore-file max-filesize',
  quiet: 'q files count-matches',
  particulars: (options, { args }) => {
    const unrestricted = options.all('u unrestricted').length;
    const kinds = options.texts('t type').map(globOfKind);
    return {
      ...(options.has('S smart-case') && { ignoresCase: hasNoCapital(options) }),
      ...(options.has('passthru passthrough') && { patterns: [''] }),
      skipsHidden: unrestricted < 2 && !options.has('. hidden'),
      skips: unrestricted > 0 || options.has('no-ignore no-ignore-vcs') ? undefined : 'ignored',
      followsLinks: options.has('L follow'),
      maxDepth: numberOf(options.last('d max-depth')),
      globs: [...options.texts('g glob iglob'), ...options.all('T type-not').map(({ text }) => `!${globOfKind(text)}`)],
      globsPrevail: true,
      kinds: kinds.length > 0 && !textsOf(args).includes('--type-add') ? kinds : undefined,
    };
  },
};

const SILVER_SEARCHER: Searcher = {
  valued: 'g G p file-search-regex ignore ignore-dir depth path-to-ignore',
  quiet: 'g L',
  particulars: (options) => ({
    syntax: options.has('Q F literal fixed-strings') ? 'fixed' : 'extended',
    ...(!options.has('i ignore-case s case-sensitive') && { ignoresCase: hasNoCapital(options) }),
    skipsHidden: !options.has('u unrestricted hidden'),
    skips: options.has('u U a unrestricted skip-vcs-ignores all-types') ? undefined : 'ignored',
    globs: (options.has('u unrestricted') ? [] : options.all('ignore ignore-dir')).map(({ text }) => `!${text}`),
    pathTests: options
      .all('G file-search-regex')
      .map(({ text }) => ({ ...NO_LINE, patterns: [text], syntax: 'extended' })),
  }),
};

const ACK: Searcher = {
  valued: 'g t type ignore-dir ignore-file',
  quiet: 'g L',
  particulars: (options) => ({
    syntax: options.has('Q literal') ? 'fixed' : 'extended',
    globs: options.all('ignore-dir').map(({ text }) => `!${text}/`),
    kinds: options.has('t type') ? options.texts('t type').map(globOfKind) : undefined,
  }),
};

/** The search whose lines a value holds, by the value's list of files: a step that adds to that list ends the trail. */
const FOUND_BY = new WeakMap<Value['files'], { readonly search: Search; readonly evidence: string }>();

export const SEARCHERS: Programs = {
  'grep egrep fgrep zgrep ugrep': (run) => search(run, GREP),
  rg: (run) => search(run, RIPGREP),
  ag: (run) => search(run, SILVER_SEARCHER),
  ack: (run) => search(run, ACK),
};

/** Its operands after the pattern are revisions and pathspecs. A revision is taken for the work tree. */
export function gitGrep(run: Invocation): void {
  const options = new Options(run.args, `${VALUED} threads`);
  if (options.has(`${QUIET} q L name-only`)) return;
  const [, paths] = splitAt(run.args, '--');
  const given = textsOf(options.operands.slice(options.has('e f') ? 0 : 1));
  const specs = paths ? textsOf(paths) : given.filter((text) => !REVISION.test(text));
  const isUnindexed = options.has('no-index');
  const heedsIgnores = options.has('exclude-standard') || !(isUnindexed || options.has('no-exclude-standard'));
  const found: Search = {
    ...commonTo(run, options),
    syntax: syntaxOf(options, 'basic'),
    skips: !isUnindexed && !options.has('untracked') ? 'untracked' : heedsIgnores ? 'ignored' : undefined,
    globs: specs
      .map(globOfPathspec)
      .sort((left, right) => Number(left.startsWith('!')) - Number(right.startsWith('!'))),
  };
  show(run, found, run.read(literal('.'), { recursive: true, search: found }));
}

/** For a later step of a search's own pipe, which lets only some of its lines through, or none. */
export function narrowFound({ input, evidence }: Invocation, sieve: LineTest = NO_LINE): void {
  const found = FOUND_BY.get(input.files);
  if (found && evidence.includes(found.evidence)) found.search.sieves.push(sieve);
}

const REVISION = /^(HEAD|main|master|origin\/.*|v\d.*|[\da-f]{7,40})$|[~^]\d*$/;

/** In a pathspec `*` crosses folders, and a folder stands for all that is in it. */
function globOfPathspec(spec: string): string {
  const [, magic = '', path = ''] = /^(:\([^)]*\)|:[!^/]*)?(.*)$/s.exec(spec) ?? [];
  const glob = path.replace(/^\.(\/|$)|\/$/g, '').replace(/\*+/g, '**') || '**';
  return `${/[!^]|exclude/.test(magic) ? '!' : ''}/${glob}{,/**}`;
}

function search(run: Invocation, searcher: Searcher): void {
  const options = new Options(run.args, `${VALUED} ${searcher.valued}`);
  const named = options.operands.slice(options.has('e f regexp file files') ? 0 : 1);
  for (const file of options.all('f file')) run.read(file);
  if (options.has(QUIET) || options.has(searcher.quiet)) {
    for (const file of named) run.path(file, 'list');
    if (named.length === 0) narrowFound(run);
    run.print(literal(`${named.length === 1 ? named[0]?.text : '.'}/${UNKNOWN}`));
    return;
  }
  const found: Search = Object.assign(commonTo(run, options), searcher.particulars(options, run));
  const recurses = options.has(searcher.recursive ?? '') || options.last('d directories')?.text === 'recurse';
  const isRecursive = recurses || (searcher.recursive === undefined && (named.length > 0 || run.input.text === ''));
  if (named.length === 0 && !isRecursive) {
    sift(run, found);
    return;
  }
  // Where the disk cannot be looked at, a filter such as `--include=.env` says what is read.
  if (run.localFolder === undefined) {
    for (const glob of found.globs) if (!glob.startsWith('!')) run.read(literal(glob));
  }
  for (const file of named.length > 0 ? named : [literal('.')]) {
    // A wildcard that stands for a whole folder has left out the hidden names at its top.
    const isVisible = file.marks & Mark.pattern && !(file.marks & Mark.tree) && file.text.endsWith('/*');
    const search = isVisible ? { ...found, globs: [...found.globs, '!/.*'] } : found;
    run.read(file, isRecursive ? { recursive: true, search } : { search });
  }
  show(run, found, run.output);
}

function show(run: Invocation, found: Search, content: Value): void {
  const files = [...content.files];
  run.print({ ...derived(content), files });
  FOUND_BY.set(files, { search: found, evidence: run.evidence });
}

/** A search of its input. One that keeps some of a list of files no longer names all that is in their folder. */
function sift(run: Invocation, sieve: Search): void {
  const { input } = run;
  const isNarrowed = !sieve.inverts && input.marks & Mark.pattern;
  run.print(
    isNarrowed ? withText(input, input.text.replace(/^\*$/gm, './*').replace(/\/\*$/gm, `/${UNKNOWN}`)) : input,
  );
  if (sieve.before + sieve.after === 0 && sieve.patterns.length > 0) narrowFound(run, sieve);
}

function commonTo(run: Invocation, options: Options): Search {
  const listed = options.all('f file').map((file) => run.report.contents.get(file.text) ?? literal(UNKNOWN));
  const given = options.has('e f regexp file') ? [...options.all('e regexp'), ...listed] : options.operands.slice(0, 1);
  // `-3` is short for `-C 3`.
  const around =
    numberOf(options.last('C context')) ?? -(numberOf(run.args.find(({ text }) => /^-\d+$/.test(text))) ?? 0);
  return {
    id: run.report.paths.length,
    patterns: textsOf(given.filter(isKnown)).flatMap((text) => text.split('\n')),
    syntax: syntaxOf(options, 'extended'),
    ignoresCase: options.has('i ignore-case'),
    inverts: options.has('v invert-match'),
    whole: options.has('x line-regexp') ? 'line' : options.has('w word-regexp') ? 'word' : undefined,
    before: numberOf(options.last('B before-context')) ?? around,
    after: numberOf(options.last('A after-context')) ?? around,
    showsOnlyMatch: options.has('o only-matching'),
    globs: [],
    labels: { path: !options.has('h no-filename'), number: options.has('n line-number') },
    sieves: [],
  };
}

function syntaxOf(options: Options, usual: LineTest['syntax']): LineTest['syntax'] {
  if (options.has('F fixed-strings')) return 'fixed';
  return options.has('E P extended-regexp perl-regexp') ? 'extended' : usual;
}

function hasNoCapital(options: Options): boolean {
  return !/(?<!\\)[A-Z]/.test((options.last('e regexp') ?? options.operands[0])?.text ?? '');
}

function numberOf(value: Value | undefined): number | undefined {
  return value && /^-?\d+$/.test(value.text) ? Number(value.text) : undefined;
}
