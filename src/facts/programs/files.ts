import { posix } from 'node:path';
import type { Invocation, Program, Programs } from '../shell/invocation.ts';
import { ANYTHING, concatenate, isKnown, literal, Mark, type Value, withText } from '../shell/value.ts';
import type { PathFact } from '../types.ts';
import { Options } from './options.ts';

const DISK = /^\/dev\/(?!null|zero|std|fd\/|tty|shm\/)/;

/** Programs that delete, copy and move files, or change who may use them. */
export const FILE_PROGRAMS: Programs = {
  'rm srm': remover('', 'r R recursive'),
  'unlink rmdir': remover('', ''),
  shred: remover('n s iterations size random-source', ''),
  'rimraf trash trash-put del-cli wipe': remover('', undefined),
  'cp install ditto': copier('copies'),
  mv: copier('moves'),
  ln: copier('links'),
  chmod: (run) => {
    // `-w` and `-x` are modes, not options.
    const args = run.args.map((argument) =>
      /^-[rwxst]+$/.test(argument.text) ? literal(`a${argument.text}`) : argument,
    );
    const options = new Options(args, 'reference');
    const mode = options.has('reference') ? '' : (options.operands.shift()?.text ?? '');
    changePermissions(run, options, opens(mode));
  },
  'chown chgrp chattr chflags chcon': (run) => {
    const options = new Options(run.args, 'reference from');
    if (!options.has('reference') && options.operands.length > 1) options.operands.shift();
    changePermissions(run, options, false);
  },
  setfacl: (run) => changePermissions(run, new Options(run.args, 'm x M X modify remove set'), false),
  setcap: (run) => changePermissions(run, new Options(run.args.slice(1)), true),
  ddrescue: (run) => {
    const [source, target] = new Options(run.args).operands;
    if (source && target) run.write(target, run.read(source));
  },
  'dd dcfldd dc3dd': (run) => {
    const operand = (name: string): Value | undefined => {
      const argument = run.args.findLast(({ text }) => text.startsWith(name));
      return argument && withText(argument, argument.text.slice(name.length));
    };
    const [source, target] = [operand('if='), operand('of=')];
    const content = source ? run.read(source) : run.input;
    if (target && DISK.test(target.text)) run.deed('erase-disk');
    if (target) run.write(target, content);
    else run.print(content);
  },
  'tee sponge': (run) => {
    const options = new Options(run.args);
    for (const file of options.operands) run.write(file, run.input, options.has('a append') ? 'append' : 'write');
    // A list of its own, since what a later step drops of a search's lines has been written all the same.
    run.print({ ...run.input, files: [...run.input.files] });
  },
  'truncate fallocate': (run) => {
    for (const file of new Options(run.args, 's r l o size reference length').operands) run.path(file, 'write');
  },
  touch: (run) => {
    for (const file of new Options(run.args, 'd r t date reference').operands) run.path(file, 'append');
  },
};

/** `recursive` names the options that make it so. Left out, the program always is. */
function remover(valued: string, recursive: string | undefined): Program {
  return (run) => {
    const options = new Options(run.args, valued);
    if (options.has('help version')) return;
    // A flag that cannot be told may be `-r`.
    const mayRecurse = run.args.some((argument) => argument.text.startsWith('-') && !isKnown(argument));
    const isRecursive =
      recursive === undefined || options.has(recursive) || options.abbreviates('recursive') || mayRecurse;
    for (const file of options.operands) {
      if (DISK.test(file.text) && run.name !== 'rm') run.deed('erase-disk');
      run.path(file, 'delete', isRecursive ? { recursive: true } : {});
    }
  };
}

function copier(kind: 'copies' | 'moves' | 'links'): Program {
  return (run) => {
    const options = new Options(run.args, 't S m o g target-directory suffix mode owner group');
    const sources = [...options.operands];
    if (options.has('help version') || (run.name === 'install' && options.has('d directory'))) return;
    const target = options.last('t target-directory') ?? (sources.length > 1 ? sources.pop() : literal('.'));
    if (!target) return;
    const manner = kind === 'moves' || options.has('r R a recursive archive') ? { recursive: true } : {};
    const isFolder = options.has('t target-directory') || sources.length > 1 || namesFolder(target);
    for (const source of sources) {
      const inside = concatenate(target, withText(source, posix.basename(source.text)), '/');
      if (kind === 'links') link(run, source, isFolder ? inside : target, options.has('s symbolic'));
      else {
        const content = run.read(source, manner);
        if (kind === 'moves') moveAway(run, source, target);
        copyInto(run, content, target, inside, isFolder);
      }
    }
    if (opens(options.last('m mode')?.text ?? '')) run.path(target, 'permissions', { opens: true });
  };
}

/** Whether the target is a folder may only be known when the command runs, so the content is expected in both places. */
export function copyInto(run: Invocation, content: Value, target: Value, inside: Value, isFolder: boolean): void {
  if (!isFolder) run.write(target, content);
  if (isFolder || !/[^/.]\.\w+$|\.env$/.test(target.text.slice(-64))) run.write(inside, content);
}

export function namesFolder({ text }: Value): boolean {
  return /(^|\/)(\.{0,2}|~)$/.test(text);
}

/** Moving a file loses nothing, but moving a root, the home or `.git` breaks as much as deleting it. */
function moveAway(run: Invocation, source: Value, target: Value): void {
  const whole = withText(source, source.text.replace(/(^|\/)\*$/, '$1.'));
  const isVital = ({ target: path }: PathFact): boolean =>
    path === run.report.surroundings.home || /^\/[^/]*$|\/\.git$/.test(path);
  const places = target.text === '/dev/null' ? undefined : run.path(whole, 'list');
  if (!places || places.some(isVital)) run.path(source, 'delete', { recursive: true });
  else if (whole.text === source.text) run.path(source, 'delete', { moved: true });
  else for (const folder of places) run.report.unreadIn.add(folder.target);
}

function link(run: Invocation, source: Value, name: Value, isSymbolic: boolean): void {
  const [destination] = run.path(source, isSymbolic ? 'mention' : 'read');
  const [made] = run.write(name, { ...ANYTHING, files: destination ? [destination] : [] });
  if (destination && made && !(source.marks & Mark.pattern)) run.report.links.set(made.target, destination.target);
}

function changePermissions(run: Invocation, options: Options, isOpening: boolean): void {
  const isRecursive = options.has('R') || options.abbreviates('recursive');
  const manner = { ...(isRecursive && { recursive: true }), ...(isOpening && { opens: true }) };
  for (const file of options.operands) run.path(file, 'permissions', manner);
}

/** The mode lets everyone write, or lets a program run as its owner. */
function opens(mode: string): boolean {
  if (/^[0-7]+$/.test(mode)) return (Number.parseInt(mode, 8) & 0o4002) !== 0;
  return mode
    .split(',')
    .some((clause) => /^([ug]{0,2}[oa][ugoa]{0,3}[+=][rxX]{0,3}w|[ugoa]{0,4}[+=][rwxX]{0,4}s)/.test(clause));
}
