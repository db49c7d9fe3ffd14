import type { Invocation, Programs } from '../shell/invocation.ts';
import { concatenate, derived, join, literal, Mark, split, type Value, withMarks, withText } from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import { Options, splitAt } from './options.ts';

const TAR_VALUED = 'f C T X I file directory files-from exclude exclude-from transform to-command checkpoint-action';

export const ARCHIVERS: Programs = {
  'tar bsdtar': (run) => {
    const options = new Options(withDashes(run.args), TAR_VALUED);
    const archive = options.last('f file') ?? literal('-');
    const inner = run.fork();
    for (const folder of options.all('C directory')) inner.changeFolder(folder);
    for (const command of options.all('to-command checkpoint-action')) {
      run.fork().evaluate(withText(command, command.text.replace(/^exec=/, '')));
    }
    if (options.has('c r u create append update')) {
      const listed = options.all('T files-from').flatMap((list) => split(run.read(list), /[\n\0]/));
      const files = [...options.operands, ...listed];
      pack(run, archive, files, inner);
      if (options.has('remove-files')) for (const file of files) inner.path(file, 'delete', { recursive: true });
    } else if (options.has('x extract get')) {
      run.print(withMarks(derived(run.read(archive)), Mark.decoded));
      if (options.has('O to-stdout')) return;
      for (const member of options.operands) inner.path(member, 'write');
      if (options.has('C directory')) inner.path(literal('.'), 'write');
      if (inner.scope.folder.path === '/' && options.has('C directory') && !run.scope.elsewhere)
        run.deed('alter-system');
    } else run.path(archive, 'list');
  },
  'zip 7z 7za 7zz rar': (run) => {
    // Everything after `-x` is left out.
    const options = new Options(splitAt(run.args, '-x --exclude')[0], 'P password');
    if (run.name !== 'zip' && !isOneOf(options.operands.shift()?.text, 'a u')) return;
    const [archive, ...files] = options.operands;
    if (archive) pack(run, archive, files);
    if (options.has('m move sdel')) for (const file of files) run.path(file, 'delete', { recursive: true });
  },
  unzip: (run) => {
    const options = new Options(run.args, 'd P');
    for (const archive of options.operands.slice(0, 1)) run.read(archive);
    for (const folder of options.all('d')) run.path(folder, 'write');
  },
};

/** `source` is the run in the folder that the files are taken from. */
function pack(run: Invocation, archive: Value, files: readonly Value[], source = run): void {
  const contents = files.map((file) => source.read(file, { recursive: true }));
  const packed = derived(join(contents, ''));
  run.write(archive, packed);
  run.print(packed);
}

/** In `tar cfz a.tgz src`, the letters that need a value take the following words in turn. */
function withDashes(args: readonly Value[]): Value[] {
  const [first, ...rest] = args;
  if (!first || !/^[a-z]{1,16}$/i.test(first.text)) return [...args];
  const options = [...first.text].map((letter) => {
    const value = /[fCTXI]/.test(letter) ? rest.shift() : undefined;
    return value ? concatenate(literal(`-${letter}`), value) : literal(`-${letter}`);
  });
  return [...options, ...rest];
}
