import { posix } from 'node:path';
import { LOCK_NAME } from '../../shared/types.ts';
import { asTarget } from '../effects/action.ts';
import { reportPush } from '../effects/pushes.ts';
import type { Invocation, Programs } from '../shell/invocation.ts';
import { addForms } from '../shell/segments.ts';
import { ANYTHING, literal, textsOf, UNKNOWN, type Value, withText } from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import { namesFolder } from './files.ts';
import { reportChanges } from './git-changes.ts';
import { Options } from './options.ts';
import { applyPatch } from './patches.ts';
import { gitGrep } from './searchers.ts';

type Subcommand = (run: Invocation, options: Options) => void;

/** Settings whose value git runs as a command. */
const RUNS_COMMAND = /^(core\.(sshcommand|fsmonitor|pager|editor)|alias\..+|credential\.helper|diff\.external)$/i;
const VALUED = 'm F o e n S G C c message file push-option repo exec grep author format pretty';

const rewrites: Subcommand = (run) => run.deed('rewrite-history', asTarget(run.scope.folder.path));
const shows: Subcommand = (run, options) => {
  if (options.has('stat name-only name-status quiet') || (run.name === 'log' && !options.has('p u patch'))) return;
  for (const operand of options.operands) {
    const path = operand.text.slice(operand.text.indexOf(':') + 1);
    if (/^[.~/]|\.\w+$/.test(path) && !/[^./]\.\.|\.\.[^/]/.test(path))
      run.read(withText(operand, path), { unsettled: true });
  }
};
/** For a file that is committed, git is as near a way to remove it, or to bring in another version, as `rm` and `cp` are. */
const replacesFiles: Subcommand = (run) => {
  const options = new Options(run.args, 's b B source orphan');
  if (options.has('n dry-run b B orphan') || (options.has('S staged') && !options.has('W worktree'))) return;
  // A lock counts in any folder, and is lost to the team once git forgets it.
  if (run.args.some(({ text }) => posix.basename(text).toLowerCase() === LOCK_NAME)) run.deed('change-portcullis');
  const files = options.has('cached') ? [] : [...options.operands];
  const folder = run.name === 'mv' && namesFolder(files.at(-1) ?? ANYTHING) ? files.pop() : undefined;
  const moved = folder ? files.map((file) => withText(file, posix.join(folder.text, posix.basename(file.text)))) : [];
  for (const file of [...files, ...moved]) if (file.text.includes('.')) run.path(file, 'mention', { replaced: true });
};

const SUBCOMMANDS: Readonly<Record<string, Subcommand>> = {
  push: (run) => {
    const options = new Options(run.args, 'o push-option repo receive-pack');
    if (!options.has('n dry-run')) reportPush(run, options);
  },
  'filter-branch': rewrites,
  'filter-repo': (run, options) => options.has('analyze dry-run') || rewrites(run, options),
  reflog: (run, options) => {
    const isNow = run.args.some(({ text }) =>
      isOneOf(text, '--expire=now --expire=all --expire-unreachable=now --expire-unreachable=all'),
    );
    if (isNow && !options.has('dry-run')) rewrites(run, options);
  },
  config: (run, options) => {
    const [name, value] = new Options(run.args, 'f file type').operands.filter(({ text }) => text !== 'set');
    if (!name || !value || name.text === 'get' || options.has('get get-all get-regexp')) return;
    if (
      /^core\.hookspath$/i.test(name.text) ||
      (/^core\.fsmonitor$/i.test(name.text) && !isOneOf(value.text, 'true false'))
    ) {
      run.path(literal('.git/hooks/pre-commit'), 'write');
    }
    if (!name.text.startsWith('alias.') || value.text.startsWith('!')) runSetting(run, name.text, value);
  },
  rm: replacesFiles,
  mv: replacesFiles,
  checkout: replacesFiles,
  restore: replacesFiles,
  apply: (run) => applyPatch(run, new Options(run.args, 'p directory')),
  show: shows,
  diff: shows,
  log: shows,
  blame: shows,
  'cat-file': shows,
  grep: gitGrep,
  // Forcing an ignored file in is how a secret gets published.
  add: (run, options) => {
    if (options.has('f force')) for (const file of options.operands) run.read(file);
  },
  clone: (run) => {
    const [source, target] = new Options(run.args, 'b o c j branch origin depth config filter reference').operands;
    if (source?.text.includes('://')) run.contact(source.text);
    if (source) run.write(target ?? literal(posix.basename(source.text, '.git')), ANYTHING);
  },
  clean: (run) => {
    const options = new Options(run.args, 'e exclude');
    if (options.has('n dry-run') || !options.has('f force')) return;
    for (const folder of options.operands.length > 0 ? options.operands : [literal('.')]) {
      run.path(withText(folder, `${folder.text}/${UNKNOWN}`), 'delete', { recursive: true });
    }
  },
  rebase: (run) => {
    for (const command of new Options(run.args, 'x exec').all('x exec')) run.fork().evaluate(command);
  },
  submodule: (run) => {
    const [command, ...words] = run.args.filter(({ text }) => !isOneOf(text, '--recursive --quiet'));
    if (command?.text === 'foreach') run.start([literal('eval'), ...words]);
  },
  bisect: (run) => run.args[0]?.text === 'run' && run.start(run.args.slice(1)),
  'rev-parse': (run, options) => {
    const top = run.report.surroundings.bases[0] ?? UNKNOWN;
    if (options.has('show-toplevel')) run.print(literal(top));
    else if (options.has('git-dir absolute-git-dir git-common-dir')) run.print(literal(`${top}/.git`));
  },
  'ls-files': (run) => run.print(literal(`./${UNKNOWN}`)),
};

export const GIT: Programs = {
  git: (run) => {
    const global = new Options(run.args, 'C c git-dir work-tree namespace', true);
    const [command, ...args] = global.operands;
    for (const setting of global.all('c')) {
      const equals = setting.text.indexOf('=');
      runSetting(run, setting.text.slice(0, equals), withText(setting, setting.text.slice(equals + 1)));
    }
    if (global.operands.length < run.args.length) addForms(run.forms, 'git', global.operands);
    if (!command || textsOf(args).includes('--help')) return;
    const inner = run.fork(args, run.input, command.text);
    for (const folder of global.all('C')) inner.changeFolder(folder);
    reportChanges(inner, global.has('git-dir work-tree'));
    if (!Object.hasOwn(SUBCOMMANDS, command.text)) return;
    SUBCOMMANDS[command.text]?.(inner, new Options(args, VALUED));
    run.print(inner.output);
  },
  'bfg git-filter-repo': (run) => {
    const options = new Options(run.args);
    if (!options.has('help analyze')) rewrites(run, options);
  },
};

function runSetting(run: Invocation, name: string, value: Value): void {
  if (!RUNS_COMMAND.test(name)) return;
  const prefix = /^alias\./i.test(name) && !value.text.startsWith('!') ? 'git ' : '';
  run.fork().evaluate(withText(value, prefix + value.text.replace(/^!/, '')));
}
