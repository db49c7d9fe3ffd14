import { posix } from 'node:path';
import { hasWildcard } from '../../shared/glob.ts';
import { findProgram, programsMatching } from '../programs/programs.ts';
import { isTold } from '../programs/told.ts';
import { unknownProgram } from '../programs/unknown.ts';
import { Invocation, reportUnresolved, type Setting } from './invocation.ts';
import { addForms } from './segments.ts';
import { EMPTY, isKnown, literal, Mark, textsOf, UNKNOWN, type Value } from './value.ts';

const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/;
const OTHER_LANGUAGE = /^#!(?![^\n]{0,80}sh\b)/;
/** The cost of trying a pattern on every program's name. */
const MATCHING_WORK = 16_384;

/** Reads one program with its arguments, and returns what it would print. */
export function execute(words: readonly Value[], setting: Setting): Value {
  const [first, ...args] = words;
  if (!first) return EMPTY;
  const name = nameOf(first.text);
  setting.report.spend('work', 64 + 2 * args.reduce((sum, argument) => sum + argument.text.length + 1, 0));
  addForms(setting.forms, name, args);
  const run = new Invocation(name, args, setting);
  setting.report.spend('work', setting.input.text.length);
  if (name.startsWith(UNKNOWN) || isKnown(first)) run.interpret(first);
  if (name.includes(UNKNOWN) || (first.marks & Mark.pattern && hasWildcard(name) && name !== '[')) runUnresolved(run);
  else {
    const isFile = first.text.includes('/') && !SYSTEM_FOLDER.test(first.text);
    if (isFile || !isTold(name, args)) run.mayChangeAnything();
    if (isFile) runFile(run, first);
    (findProgram(name) ?? unknownProgram)(run);
  }
  return run.output;
}

/** macOS and Windows find `RM` and `rm.exe` as `rm`, and zsh so finds `=rm` and `zf_rm`. */
function nameOf(text: string): string {
  if (/^[a-z][a-z\d-]*$/.test(text)) return text;
  const name = posix.basename(text.replaceAll('\\', '/')).replace(/^(=|zf_)(?=\w)/, '');
  return name.toLowerCase().replace(/\.(exe|cmd)$|(?<=\w)@[\w.^~-]{1,32}$/, '');
}

function runUnresolved(run: Invocation): void {
  reportUnresolved(run.report, run.evidence);
  const flags = textsOf(run.args).filter((text) => text.startsWith('-'));
  if (flags.includes('-r') && flags.includes('-f')) run.deed('unresolved-destructive');
  if (hasWildcard(run.name)) run.report.spend('work', MATCHING_WORK);
  for (const name of programsMatching(run.name)) run.start([literal(name), ...run.args]);
  // As in `$SUDO rm x`, it may be a wrapper, or nothing at all.
  if (run.name === UNKNOWN && findProgram(nameOf(run.args[0]?.text ?? ''))) run.start(run.args);
  else unknownProgram(run);
}

/** A file that the command line has just written or fetched is read as the script that it is. */
function runFile(run: Invocation, file: Value): void {
  if (run.report.contents.size === 0) return;
  const content = run.read(file, {}, 'use');
  run.interpret(content);
  if (content.text === UNKNOWN || OTHER_LANGUAGE.test(content.text)) return;
  const child = run.fork();
  child.scope.positional = run.args;
  run.print(child.evaluate(content));
}
