import { Options } from '../programs/options.ts';
import { literal, type Value } from '../shell/value.ts';
import type { Launch } from './launch.ts';

/** A shebang that names no shell. */
export const OTHER_LANGUAGE = /^#!(?![^\n]{0,80}\b(ba|z|da|k|a)?sh\b)/;

/** `bash x.sh`. */
export function runWithShell(launch: Launch): void {
  const options = new Options(launch.args, 'o O rcfile init-file', true);
  const [file, ...args] = options.operands;
  if (file && !options.has('c s n command version help')) readFile(launch, file, args, 'shell');
}

/** `source x.sh`. */
export function runInPlace(launch: Launch): void {
  const [file, ...args] = launch.args;
  if (file) readFile(launch, file, args, 'source');
}

/** `./x.sh`. Without a shebang, a text file is given to the shell. */
export function runByPath(launch: Launch): void {
  readFile(launch, literal(launch.name), launch.args, 'path');
}

function readFile(launch: Launch, named: Value, args: readonly Value[], way: 'shell' | 'source' | 'path'): void {
  const folder = launch.folder();
  const file = launch.files.open(named.text.startsWith('~') ? launch.folder(named) : named.text, folder);
  if (!file || file.text.includes('\0') || (way === 'path' && OTHER_LANGUAGE.test(file.text))) return;
  const own = literal(file.path);
  const isSourced = way === 'source';
  launch.read({
    label: file.name,
    text: file.text,
    folder,
    isSourced,
    isZsh: launch.name === 'zsh' || /^#![^\n]{0,80}zsh/.test(file.text) || file.path.endsWith('.zsh'),
    variables: isSourced ? { BASH_SOURCE: own } : { 0: own, BASH_SOURCE: own },
    ...((!isSourced || args.length > 0) && { args }),
  });
}
