import type { Invocation, Program, Programs } from '../shell/invocation.ts';
import {
  derived,
  EMPTY,
  isKnown,
  join,
  literal,
  Mark,
  UNKNOWN,
  type Value,
  withMarks,
  withText,
} from '../shell/value.ts';

import { Options } from './options.ts';
import { readFiles } from './readers.ts';

const ESCAPE = /\\(?:x([\da-f]{1,2})|u([\da-f]{4})|(0[0-7]{0,3}|[1-7][0-7]{0,2})|(.))/gis;
const ESCAPED: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '\\': '\\' };
const PLACEHOLDER = /%[-+ #\d.]{0,12}[a-z%]/gi;
const SED_FILE = /(?:^|[;{}]|\/[gip]{0,3}|^[\d,$]{1,16}) {0,4}([rw]) +([^\s;]{1,256})$/gm;
const AWK_COMMAND = /\bsystem ?\( ?"([^"]*)"|"([^"]{1,256})" ?\| ?getline|\| ?"([^"]*)"/g;
const AWK_FILE = /(getline[ \w]{0,32}<|print[^;<>]{0,64}>>?) ?"([^"]+)"/g;

/** Programs that make or rework text. What they print is worked out where it may be run or used as a path. */
export const TEXT_PROGRAMS: Programs = {
  'echo print': (run) => {
    const start = run.args.findIndex(({ text }) => !/^-[neE]+$/.test(text));
    const line = start === -1 ? EMPTY : join(run.args.slice(start));
    // Whether `echo` reads escapes without `-e` depends on the shell.
    run.print(withText(line, unescaped(line.text) + (run.args[0]?.text === '-n' ? '' : '\n')));
  },
  printf: (run) => {
    const options = new Options(run.args, 'v', true);
    const [format = EMPTY, ...values] = options.operands;
    const output = withText(join(options.operands), formatted(run, format.text, values));
    const variable = options.last('v');
    if (variable) run.scope.set(variable.text, [output]);
    run.print(variable ? EMPTY : output);
  },
  'base64 base32 basenc': decoder('d D decode', 'base64'),
  xxd: decoder('r revert', 'hex'),
  'uudecode zcat gunzip bzcat bunzip2 xzcat unxz zstdcat unzstd uncompress': decoder(undefined),
  'zstd lz4 brotli': decoder('d decompress'),
  'gzip bzip2 xz pigz lzma': (run) => {
    decoder('d decompress')(run);
    const options = new Options(run.args, 'S suffix');
    if (!options.has('c k l t stdout keep list test')) for (const file of options.operands) run.path(file, 'write');
  },
  rev: (run) => {
    const content = contentOf(run, new Options(run.args).operands);
    const lines = content.text.split('\n').map((line) => [...line].reverse().join(''));
    run.report.spend('work', 8 * content.text.length);
    run.print(withMarks(withText(content, lines.join('\n')), Mark.decoded));
  },
  tr: (run) => {
    const options = new Options(run.args);
    const [from = '', to = ''] = options.operands.map(({ text }) => unescaped(text));
    run.report.spend('work', run.input.text.length);
    const isOneForOne = from.length === 1 && to.length <= 1;
    if (isOneForOne) run.print(withText(run.input, run.input.text.split(from).join(to)));
    else if (/\w-\w/.test(to) && from.toLowerCase() !== to.toLowerCase()) run.mark(Mark.decoded);
  },
  sed: (run) => {
    // BSD sed takes the backup's suffix as a word of its own.
    const args = run.args.filter(({ text }, index) => text !== '' || run.args[index - 1]?.text !== '-i');
    const child = run.fork(args.map((argument) => (/^-i\W/.test(argument.text) ? literal('-i') : argument)));
    const options = readFiles(child, {
      pattern: 'e f expression file',
      valued: 'e expression',
      uses: 'f file',
      edits: 'i in-place',
    });
    for (const { text } of options.has('e expression') ? options.all('e expression') : options.operands.slice(0, 1)) {
      for (const [, command, file = ''] of text.matchAll(SED_FILE))
        run.path(literal(file), command === 'r' ? 'read' : 'write');
      const command = /^\d{0,9}e (.+)/.exec(text)?.[1];
      if (command) run.fork().evaluate(literal(command));
    }
    run.print(child.output);
  },
  'awk gawk mawk nawk': (run) => {
    const options = readFiles(run, { pattern: 'f file', valued: 'F v i assign', uses: 'f file', edits: 'i' });
    const script = options.has('f file') ? '' : (options.operands[0]?.text ?? '');
    for (const match of script.matchAll(AWK_COMMAND)) run.effects.shell(match[1] ?? match[2] ?? match[3] ?? '');
    for (const [, how = '', file = ''] of script.matchAll(AWK_FILE))
      run.path(literal(file), how.endsWith('<') ? 'read' : 'write');
    if (/\bsystem ?\(\$/.test(script)) run.interpret(run.input);
    if (script.includes('/inet/tcp/') && script.includes('|&')) run.deed('reverse-shell');
    if (/ in ENVIRON/.test(script)) run.printEnvironment();
  },
};

/** `decoding` names the options that make it decode. Left out, it always does. */
function decoder(decoding: string | undefined, encoding?: 'base64' | 'hex'): Program {
  return (run) => {
    const options = new Options(run.args, 'w o wrap output');
    const content = contentOf(run, options.operands);
    const decodes = decoding === undefined || options.has(decoding);
    const isPlain = decodes && encoding && run.name !== 'base32' && isKnown(content);
    run.report.spend('work', content.text.length);
    const text = isPlain ? Buffer.from(content.text.replace(/\s/g, ''), encoding).toString() : UNKNOWN;
    const output = withMarks(withText(derived(content), text), decodes ? Mark.decoded : 0);
    for (const file of options.all('o output')) run.write(file, output);
    run.print(output);
  };
}

function contentOf(run: Invocation, files: readonly Value[]): Value {
  const contents = files.map((file) => run.read(file));
  return files.length === 0 ? run.input : join(contents, '');
}

function formatted(run: Invocation, format: string, values: readonly Value[]): string {
  const template = unescaped(format);
  let output = '';
  let used = 0;
  do {
    run.report.spend('work', 8 + template.length);
    output += template.replace(PLACEHOLDER, (placeholder) => {
      if (placeholder === '%%') return '%';
      const text = values[used++]?.text ?? '';
      return placeholder === '%b' ? unescaped(text) : text;
    });
  } while (used > 0 && used < values.length);
  return output;
}

function unescaped(text: string): string {
  return text.replace(ESCAPE, (whole, byte?: string, wide?: string, octal?: string, letter?: string) => {
    if (letter !== undefined) return ESCAPED[letter] ?? whole;
    return String.fromCharCode(octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? wide ?? '', 16));
  });
}
