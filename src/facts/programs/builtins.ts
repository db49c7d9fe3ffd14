import { posix } from 'node:path';
import { expandHome } from '../paths.ts';
import type { Invocation, Programs } from '../shell/invocation.ts';
import { MATCHES_DOTS } from '../shell/scope.ts';
import { ANYTHING, derived, EMPTY, isKnown, join, literal, Mark, split, UNKNOWN, withText } from '../shell/value.ts';
import { runScriptFile } from './interpreters.ts';
import { Options, splitAt } from './options.ts';

const DOT_OPTION = /^(glob_?dots|dot_?glob)$/i;

/** The commands that change the shell's own state, or only tell about it. */
export const BUILTINS: Programs = {
  'cd pushd chdir': (run) => {
    const [folder = literal('~')] = new Options(run.args).operands;
    if (folder.text === '-') returnToPrevious(run);
    else run.changeFolder(folder);
    run.print(EMPTY);
  },
  popd: returnToPrevious,
  pwd: (run) => run.print(literal(`${run.scope.folder.path}\n`)),
  eval: (run) => run.print(run.evaluate(join(run.args))),
  'source .': (run) => {
    if (run.args[0]) run.print(runScriptFile(run, run.args[0]));
  },
  trap: (run) => {
    const [action, signal] = new Options(run.args, '', true).operands;
    if (action && signal && action.text !== '-') run.fork().evaluate(action);
  },
  alias: (run) => {
    for (const { text } of run.args) {
      // The parser takes `name=text` for an assignment, unless the name is no variable's.
      const equals = text.indexOf('=');
      if (equals > 0) run.shell.aliases.set(text.slice(0, equals), text.slice(equals + 1));
      else if (run.scope.assigned(text)) run.shell.aliases.set(text, run.scope.text(text));
    }
  },
  'export declare typeset local readonly': (run) => {
    const { operands } = new Options(run.args);
    assignEach(run, operands);
    if (operands.length === 0) run.printEnvironment();
  },
  unset: (run) => {
    for (const { text } of new Options(run.args).operands)
      run.scope.set(text, [text === 'IFS' ? literal(' \t\n') : EMPTY]);
  },
  set: (run) => {
    const { operands } = new Options(run.args, 'o', true);
    if (run.args.some(({ text }) => DOT_OPTION.test(text))) run.scope.bind(MATCHES_DOTS, []);
    if (operands.length > 0 && !operands[0]?.text.startsWith('+')) run.scope.positional = operands;
    if (run.args.length === 0) run.printEnvironment();
  },
  'setopt shopt': (run) => {
    if (run.args.some(({ text }) => DOT_OPTION.test(text))) run.scope.bind(MATCHES_DOTS, []);
    run.print(EMPTY);
  },
  // zsh's modifier that starts a program as a login shell is started.
  '-': (run) => run.print(run.start(run.args)),
  emulate: (run) => {
    for (const script of new Options(run.args, 'c o').all('c')) run.print(run.evaluate(script));
  },
  zargs: (run) => {
    const [items, command] = splitAt(splitAt(run.args, '--')[1] ?? [], '--');
    if (command) run.print(run.start([...command, ...items]));
  },
  shift: (run) => {
    run.scope.positional = run.scope.positional?.slice(Number(run.args[0]?.text ?? 1));
    run.report.spend('work', run.scope.positional?.length ?? 0);
  },
  'read mapfile readarray': (run) => {
    const options = new Options(run.args, 'a d n N p t u');
    const descriptor = options.last('u');
    const input = descriptor ? run.read(literal(`/dev/fd/${descriptor.text}`)) : run.input;
    const names = [...options.operands, ...options.all('a')];
    run.report.spend('work', input.text.length);
    const lines = split(input, /\n/);
    for (const { text } of names) {
      const isWhole = names.length === 1 && lines.length > 0;
      run.scope.bind(text, isWhole ? lines.slice(0, run.name === 'read' ? 1 : undefined) : [derived(input)]);
    }
    run.print(EMPTY);
  },
  printenv: (run) => {
    const names = new Options(run.args).operands;
    if (names.length === 0) run.printEnvironment();
    else run.print(join(names.map(({ text }) => run.scope.inherited(text))));
  },
  history: (run) => run.mark(Mark.environment),
  'whoami logname': (run) => run.print(run.scope.inherited('USER')),
  'which whereis type': (run) => run.print(withText(EMPTY, `/usr/bin/${run.args.at(-1)?.text ?? UNKNOWN}\n`)),
  mktemp: (run) => {
    const options = new Options(run.args, 'p suffix');
    const [template] = options.operands;
    const isNamed = template && !options.has('t p tmpdir');
    const folder = options.last('p tmpdir')?.text || '/tmp';
    run.print(isNamed ? template : literal(`${folder}/tmp.${run.report.segments.length}`));
  },
  'dirname basename realpath readlink': (run) => {
    const [path = ANYTHING, suffix] = new Options(run.args).operands;
    const text = expandHome(path.text, run.report.surroundings.home);
    const isTold = isKnown(path) || !text.endsWith(UNKNOWN);
    if (run.name === 'basename') run.print(withText(path, posix.basename(text, suffix?.text)));
    else if (run.name === 'dirname') run.print(isTold ? withText(path, posix.dirname(text)) : derived(path));
    else run.print(withText(path, /^[/\uE000]/.test(text) ? text : `${run.scope.folder.path}/${text}`));
  },
  ': true false test [ sleep exit return break continue wait unalias umask ulimit hash let getopts': (run) =>
    run.print(EMPTY),
};

/** Sets each `NAME=value` among the words, which may also come from a file. */
export function assignEach(run: Invocation, words: Invocation['args']): void {
  for (const word of words) {
    const name = /^\w+(?==)/.exec(word.text)?.[0];
    if (name) {
      run.assignments.push(name);
      run.scope.set(name, [withText(word, word.text.slice(name.length + 1))]);
    } else run.load(word);
  }
}

function returnToPrevious({ scope }: Invocation): void {
  const { folder, previousFolder = { path: UNKNOWN, climbs: false } } = scope;
  [scope.folder, scope.previousFolder] = [previousFolder, folder];
}
