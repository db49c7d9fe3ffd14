import { wordSet } from '../../shared/words.ts';
import type { Invocation, Programs } from '../shell/invocation.ts';
import { concatenate, join, literal, Mark, textsOf, UNKNOWN, type Value, withMarks, withText } from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import { Options, splitAt } from './options.ts';
import { runForEach } from './wrappers.ts';

const NAME_TEST = /^-i?(name|path|wholename)$/;
/** Tests that pick out some files, though not by a name that we could use. */
const OTHER_TEST =
  /^-(i?regex|i?lname|[acm](time|min)|[ac]?newer\w*|size|empty|perm|nouser|nogroup|inum|samefile|xtype|links)$/;
const EXCLUDES_NOTHING = /^(-i?regex \.[*+]|-size \+0c?)$/;
const ACTION = wordSet('-exec -execdir -ok -okdir');

/** Programs that print file names, which others then act on. */
export const FINDERS: Programs = {
  find,
  'fd fdfind': (run) => {
    const [own, command] = splitAt(run.args, '-x -X --exec --exec-batch');
    const options = new Options(own, 'e t d E extension type max-depth exclude');
    const [pattern, ...folders] = options.operands;
    const name =
      pattern?.text.replace(/^\^|\$$|\\/g, '').replace(/^\.\*?$/, '') || (options.has('e extension') ? UNKNOWN : '');
    const found = foundBelow(run, folders, name ? [name] : []);
    if (!command) run.print(join(found, '\n'));
    else runForEach(run, command, found, command.some(({ text }) => text.includes('{}')) ? '{}' : undefined);
  },
  'locate mlocate plocate': (run) =>
    run.print(join(foundBelow(run, [literal('/')], textsOf(new Options(run.args).operands)), '\n')),
  'ls dir exa eza lsd': (run) => {
    const options = new Options(run.args, 'I ignore');
    for (const path of options.operands) run.path(path, 'list');
    const printsOperands = options.has('d') || options.operands.some(({ marks }) => marks & Mark.pattern);
    run.print(printsOperands ? join(options.operands, '\n') : literal('*', Mark.pattern));
  },
};

function find(run: Invocation): void {
  const args = run.args.filter(({ text }, index) => index > 2 || !isOneOf(text, '-H -L -P -E -x'));
  const first = args.findIndex(({ text }) => /^[-(!]/.test(text));
  const starts = first === -1 ? args : args.slice(0, first);
  let names: string[] = [];
  let isNarrowed = false;
  let acts = false;
  const found = (): Value[] => foundBelow(run, starts, names.length === 0 && isNarrowed ? [UNKNOWN] : names);

  for (let index = starts.length; index < args.length; index++) {
    const text = args[index]?.text ?? '';
    const operand = args[index + 1];
    const isNegated = isOneOf(args[index - 1]?.text, '! -not');
    if (NAME_TEST.test(text)) {
      if (!isNegated) names.push(operand?.text.replace(/^(\*|\.)?\//, '') ?? '');
      index++;
    } else if (EXCLUDES_NOTHING.test(`${text} ${operand?.text}`)) index++;
    else if (OTHER_TEST.test(text) || (text === '-type' && operand?.text === 'l')) isNarrowed = true;
    // What is pruned before `-o` is what the action does not get.
    else if (text === '-prune' && isOneOf(operand?.text, '-o -or')) names = [];
    else if (text === '-delete') for (const path of found()) run.path(path, 'delete');
    else if (isOneOf(text, '-fprint -fprintf -fprint0 -fls') && operand) run.path(operand, 'write');
    else if (ACTION.has(text)) {
      const start = index + 1;
      while (index < args.length && !isOneOf(args[index]?.text, '; +')) index++;
      runForEach(run, args.slice(start, index), found(), '{}');
      acts = true;
    }
  }
  for (const start of starts) run.path(start, 'list');
  if (!acts) run.print(join(found(), '\n'));
}

/** A name at any depth stands as that name directly below the start. With no name, all of the start is meant. */
function foundBelow(run: Invocation, starts: readonly Value[], names: readonly string[]): Value[] {
  const folders = starts.length > 0 ? starts : [literal('.')];
  run.report.spend('work', 64 * folders.length * (names.length + 1));
  const paths = folders.flatMap((folder) =>
    (names.length > 0 ? names : ['*']).map((name) => concatenate(folder, withText(folder, name), '/')),
  );
  return paths.map((path) => withMarks(path, Mark.pattern | Mark.tree));
}
