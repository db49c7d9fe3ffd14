import { readCode } from '../code/code.ts';
import type { Invocation, Program, Programs } from '../shell/invocation.ts';
import { derived, EMPTY, isKnown, literal, Mark, UNKNOWN, type Value, withMarks } from '../shell/value.ts';
import { readWindowsCommand } from '../windows/read-windows.ts';
import { Options, splitAt } from './options.ts';
import { unknownProgram } from './unknown.ts';

/** Code that runs whatever text it is given. */
const EVALUATES =
  /(?:(?<![\w.'"])(?:exec|eval|system|Function)|os\.system|runInThisContext|execSync)\b(?:[($]| (?![/|]))/;
/** What the output of some code is made from. */
const SOURCES: readonly (readonly [RegExp, number])[] = [
  [
    /b(64|32|16|85)decode|atob\(|decode_?base64|base64_decode|decode64|fromhex|unhexlify|, ?['"](base64|hex)['"]\)/i,
    Mark.decoded,
  ],
  [/(process\.env|os\.environ|%ENV)(?![\w[]|\.(?!items|copy))/, Mark.environment],
];

const APPLESCRIPT_COMMAND = /do shell script "([^"]+)"/g;
/** Scripts that the tables know as programs. */
const KNOWN_SCRIPT = /(^|\/)((mcp-)?portcullis(\.js)?|artisan|manage\.py)$/;
/** The script that starts a client, with its package's name. */
const CLIENT_SCRIPT =
  /\/(claude-code|codex|gemini-cli|opencode-ai|copilot)\/((bin|dist|bundle)\/)?[\w-]+\.[cm]?js$|\/\.?bin\/(claude|codex|gemini|opencode|copilot)$/;

export const INTERPRETERS: Programs = {
  'sh bash zsh dash ksh mksh ash fish csh tcsh rbash yash': shell,
  'python pypy py': interpreter('c', 'm W X', (run, options) => {
    const module = options.last('m');
    if (module) run.print(run.start([module, ...options.operands]));
    return module !== undefined;
  }),
  'node nodejs tsx ts-node': interpreter(
    'e eval p print pe',
    'r require import loader env-file input-type C conditions',
  ),
  perl: interpreter('e E', 'I M m F', editsInPlace),
  ruby: interpreter('e', 'I r C F', editsInPlace),
  php: interpreter('r R', 'd c S t'),
  'lua luajit osascript rscript julia tclsh expect groovy': interpreter('e c', 'l'),
  'java go make': (run) => {
    // These take source or data of many kinds, and run it only after these words.
    const file = splitAt(run.args, '-jar run -f')[1]?.[0];
    if (file) run.interpret(run.read(file, {}, 'use'));
    unknownProgram(run);
  },
  'deno bun': (run) => {
    const [command, ...rest] = new Options(run.args).operands;
    const [first] = rest;
    if (command?.text === 'x') run.print(run.start(rest));
    else if (command?.text === 'eval' && first) runCode(run, first);
    else interpreter('e eval p print', '')(run.fork(command?.text === 'run' ? rest : run.args));
  },
  'powershell pwsh cmd': (run) => {
    const words = run.args.map(({ text }) => (/\s/.test(text) && !text.includes('"') ? `"${text}"` : text));
    const line = [run.name, ...words].join(' ');
    const options = new Options(run.args);
    const [file] = options.operands.filter(({ text }) => /\.(ps1|bat|cmd)$/i.test(text));
    const takesInput = options.operands.every(({ text }) => text === '-');
    run.report.complete = false;
    run.report.spend('work', 4 * line.length);
    for (const code of [...run.args, file ? run.read(file, {}, 'use') : takesInput ? run.input : EMPTY])
      run.interpret(code);
    readWindowsCommand(takesInput ? run.input.text : line, run.effects);
  },
};

/** A script that the command line wrote or fetched. One on the disk is read in `scripts/`, where less counts. */
export function runScriptFile(run: Invocation, file: Value): Value {
  const script = run.read(file, {}, 'use');
  run.load(script);
  if (script.text !== UNKNOWN) return run.evaluate(script);
  run.interpret(script);
  return derived(run.input);
}

function shell(run: Invocation): void {
  const args = run.args.map((argument) =>
    /^\+\w+$/.test(argument.text) ? { ...argument, text: `-${argument.text.slice(1)}` } : argument,
  );
  const options = new Options(args, 'o O rcfile init-file', true);
  const [first, ...rest] = options.operands;
  if (options.has('version help') || (options.has('n') && !options.has('c'))) return;
  if (first && (options.has('c command') || !(options.has('s') || first.text === '-'))) {
    const child = run.fork();
    const isInline = options.has('c command');
    child.scope.positional = isInline ? rest.slice(1) : rest;
    if (isInline && rest[0]) child.scope.bind('0', [rest[0]]);
    if (!isInline) unknownProgram(run, rest);
    // Tracing a file of settings prints it.
    if (!isInline && options.has('v x') && first.text.includes('.env')) run.read(first);
    run.print(isInline ? child.evaluate(first) : runScriptFile(child, first));
    return;
  }
  const child = run.fork([], EMPTY);
  child.scope.positional = options.operands;
  run.print(withMarks(child.evaluate(run.input), Mark.session));
}

/** `inline` names the options that carry code. `takesOver` returns true where it has read the whole run. */
function interpreter(
  inline: string,
  valued: string,
  takesOver?: (run: Invocation, options: Options) => boolean,
): Program {
  const allValued = `${inline} ${valued}`;
  return (run) => {
    // What follows `-m module` is the module's.
    const end = run.name.startsWith('py') ? run.args.findIndex(({ text }) => text === '-m') + 2 : 0;
    const args = end > 1 ? run.args.toSpliced(end, 0, { ...EMPTY, text: '--' }) : run.args;
    const options = new Options(args, allValued, true);
    if (takesOver?.(run, options)) return;
    const codes = options.all(inline);
    const [file, ...rest] = options.operands;
    for (const code of codes) runCode(run, code);
    unknownProgram(run, codes.length > 0 ? options.operands : rest);
    if (codes.length > 0 || options.has('version help test check S')) return;
    if (file && /^https?:\/\//.test(file.text)) run.deed('run-download');
    if (file && KNOWN_SCRIPT.test(file.text)) run.start(options.operands);
    const client = CLIENT_SCRIPT.exec(file?.text ?? '');
    if (client) run.start([literal(client[1] ?? client[4] ?? ''), ...rest]);
    runCode(run, file ? run.read(file, {}, 'use') : run.input);
  };
}

function runCode(run: Invocation, code: Value): void {
  // A download that is only pasted into some code is data. One that is all of the code is run.
  if (isKnown(code) || !/[^\s\uE000]/.test(code.text) || EVALUATES.test(code.text)) run.interpret(code);
  if (code.text === '' || code.text === UNKNOWN) return;
  if (EVALUATES.test(code.text)) run.interpret(run.input);
  run.report.complete = false;
  run.report.spend('work', 4 * code.text.length);
  for (const [pattern, mark] of SOURCES) if (pattern.test(code.text)) run.mark(mark);
  const contacted = run.report.urls.length;
  readCode(code.text, run.effects);
  if (run.report.urls.length > contacted) run.send(run.input);
  for (const [, command = ''] of code.text.matchAll(APPLESCRIPT_COMMAND)) run.effects.shell(command);
}

/** With `-n`, `-p` or `-i`, Perl and Ruby go through the files that follow as `sed` does. */
function editsInPlace(run: Invocation, options: Options): boolean {
  if (!options.has('e E') || !options.has('n p i')) return false;
  for (const file of options.operands) {
    if (options.has('i')) run.path(file, 'write');
    else run.read(file);
  }
  return false;
}
