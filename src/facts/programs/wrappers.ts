import { wordSet } from '../../shared/words.ts';
import { asTarget } from '../effects/action.ts';
import { passOptions } from '../effects/command.ts';
import type { Invocation, Program, Programs } from '../shell/invocation.ts';
import { ANYTHING, concatenate, EMPTY, join, literal, split, textsOf, type Value, withText } from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import { assignEach } from './builtins.ts';
import { Options, splitAt } from './options.ts';
import { unknownProgram } from './unknown.ts';

interface Wrapping {
  /** The options that take a value. */
  readonly valued?: string;
  /** How many operands come before the command. */
  readonly skips?: number;
  /** The options whose value is a command line. */
  readonly script?: string;
  /** The options whose value is the working directory. */
  readonly folder?: string;
  /** The options with which it runs nothing. */
  readonly idle?: string;
  /** It joins its operands and gives them to a shell. */
  readonly joins?: boolean;
  /** What it runs when it is given no command. */
  readonly otherwise?: (run: Invocation, options: Options) => void;
}

const startsShell = (run: Invocation): void => run.print(run.start([literal('sh')]));
const packageRunner = wrapper({ valued: 'p package from with python spec', script: 'c call' });
/** A package manager runs these by their bare names. */
const PACKAGE_PROGRAMS = wordSet(`
  portcullis claude codex gemini opencode copilot rimraf prisma cdk wrangler vercel supabase`);

/** Programs that run another program. */
export const WRAPPERS: Programs = {
  'sudo doas pkexec run0 gsudo': elevated(
    wrapper({
      valued: 'u g h p r t C T U R user group host prompt role type',
      folder: 'D chdir',
      idle: 'l list',
      otherwise: (run, options) => options.has('s i shell login') && startsShell(run),
    }),
  ),
  sudoedit: elevated((run) => {
    for (const file of new Options(run.args, 'u g').operands) run.path(file, 'write');
  }),
  'su runuser sg': elevated((run) => {
    const options = new Options(run.args, 'c command s shell g group u user');
    const script = options.last('c command');
    if (script) run.print(run.fork().evaluate(script));
    else if (options.has('u user')) run.print(run.start(options.operands));
    else startsShell(run);
  }),
  env: wrapper({
    valued: 'u unset P',
    script: 'S split-string',
    folder: 'C chdir',
    otherwise: (run) => run.printEnvironment(),
  }),
  'command builtin': (run) => {
    const options = new Options(run.args, '', true);
    run.print(run.start(options.has('v V') ? [literal('which'), ...options.operands] : options.operands));
  },
  [`nohup setsid busybox toybox unbuffer chronic caffeinate torsocks torify proxychains fakeroot eatmydata noglob nocorrect
    cross-env valgrind catchsegv firejail rlwrap winpty arch dbus-launch dbus-run-session systemd-inhibit daemonize
    ccache sccache corepack`]: wrapper({}),
  exec: wrapper({ valued: 'a' }),
  'nice ionice': wrapper({ valued: 'n c adjustment class classdata' }),
  time: wrapper({ valued: 'f o format output' }),
  stdbuf: wrapper({ valued: 'i o e input output error' }),
  timeout: wrapper({ valued: 's k signal kill-after', skips: 1 }),
  'taskset chrt setarch gosu su-exec setuidgid faketime': wrapper({ skips: 1 }),
  chroot: wrapper({ valued: 'userspec groups', skips: 1, otherwise: startsShell }),
  flock: (run) => {
    const options = new Options(run.args, 'w E timeout wait', true);
    const [, first, script] = options.operands;
    const isScript = script && isOneOf(first?.text, '-c --command');
    run.print(isScript ? run.fork().evaluate(script) : run.start(options.operands.slice(1)));
  },
  'strace ltrace dtruss': wrapper({ valued: 'e o p s u E P' }),
  'nsenter unshare setpriv prlimit numactl cpulimit': wrapper({ valued: 't l target limit reuid regid' }),
  'systemd-run xvfb-run sandbox-exec': wrapper({
    valued: 'p u s n f E unit property setenv server-args on-calendar on-active',
  }),
  sshpass: wrapper({ valued: 'p f d P' }),
  'dotenv dotenv-cli dotenvx env-cmd': (run) =>
    handOver(
      run,
      wrapper({ valued: 'e f v c env-file' }),
      run.fork(run.args.slice(run.args[0]?.text === 'run' ? 1 : 0)),
    ),
  wsl: (run) => {
    if (run.args[0]?.text === '--unregister') run.deed('destroy-resource', asTarget(run.args[1]?.text ?? ''));
    else if (run.args[0]?.text === '--shutdown') run.deed('kill-broadly', 'wsl');
    else wrapper({ valued: 'd u distribution user', folder: 'cd', joins: true })(run);
  },
  watch: wrapper({ valued: 'n interval', joins: true }),
  'entr watchexec': wrapper({ valued: 'e w exts watch', joins: true }),
  screen: wrapper({ valued: 'S c t', idle: 'r X l' }),
  'script nix-shell': (run) => runScripts(run, new Options(run.args, 'c command run').all('c command run')),
  'hyperfine concurrently': (run) => runScripts(run, new Options(run.args, 'w r n c warmup runs names').operands),
  tmux: (run) => {
    const options = new Options(run.args, 't s n c L S');
    const [command, ...words] = options.operands;
    if (command?.text === 'kill-server' && !options.has('L S')) run.deed('kill-broadly', 'tmux');
    if (/^(new|send|split|run|respawn)/.test(command?.text ?? ''))
      runScripts(run, [join(words.filter(({ text }) => !isOneOf(text, 'Enter C-m')))]);
  },
  'at batch': (run) => {
    if (new Options(run.args).has('l c r d V')) return;
    run.deed('persist');
    runScripts(run.fork([], EMPTY), [run.input]);
  },
  'npx pnpx bunx uvx': packageRunner,
  'npm pnpm yarn': subcommands('exec dlx x', packageRunner),
  'uv poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba bundle asdf rbenv pyenv volta fnm': subcommands(
    'run exec',
    wrapper({
      valued: 'n p name prefix with python project package extra group env-file spec',
      folder: 'directory cwd',
    }),
  ),
  'mise op doppler aws-vault direnv infisical nix devbox': (run) => {
    const [own, command] = splitAt(run.args, '-- -c --command');
    if (!command) unknownProgram(run);
    else {
      const child = run.fork();
      passOptions(child, own);
      run.print(child.start(command));
    }
  },
  xargs: (run) => {
    const options = new Options(run.args, 'a d E I J L n P s arg-file delimiter max-args max-procs max-lines', true);
    const file = options.last('a arg-file');
    const placeholder = options.last('I J replace')?.text || (options.has('i replace') ? '{}' : undefined);
    const separator = placeholder || options.has('0 null d delimiter') ? /[\n\0]/ : /[\s\0]/;
    const command = options.operands.length > 0 ? options.operands : [literal('echo')];
    runForEach(run, command, split(file ? run.read(file) : run.input, separator), placeholder);
  },
  parallel: (run) => {
    const { operands } = new Options(run.args, 'j n N S a I jobs', true);
    const [words, items = split(run.input, /[\n\0]/)] = splitAt(operands, ':::');
    const command = join(words);
    const line = command.text.includes('{}') ? command : concatenate(command, literal(' {}'));
    runForEach(run, [literal('eval'), line], items, '{}');
  },
};

/** Runs a command on a list: once with all of it at the end, or once for each item where the placeholder stands. */
export function runForEach(
  run: Invocation,
  command: readonly Value[],
  items: readonly Value[],
  placeholder?: string,
): void {
  const given = items.length > 0 ? items : [ANYTHING];
  if (placeholder === undefined) {
    run.print(run.fork([], EMPTY).start([...command, ...given]));
    return;
  }
  for (const item of given) {
    const words = command.map((word) => {
      const pieces = word.text.split(placeholder);
      run.report.spend('work', word.text.length + (pieces.length - 1) * item.text.length);
      return pieces.length === 1 ? word : withText(concatenate(word, item), pieces.join(item.text));
    });
    run.print(run.fork([], EMPTY).start(words));
  }
}

function wrapper({ valued = '', skips = 0, script = '', folder = '', idle = '', joins, otherwise }: Wrapping): Program {
  const allValued = `${valued} ${script} ${folder}`;
  return (run) => {
    const options = new Options(run.args, allValued, true);
    if (options.has(idle) || options.has('help version')) return;
    const operands = options.operands.slice(skips);
    const start = operands.findIndex(
      ({ text, files }) => !/^(\w+=|--?$)/.test(text) && (run.name !== 'env' || files.length === 0),
    );
    const command = start === -1 ? [] : operands.slice(start);
    const child = run.fork();
    const directory = options.last(folder);
    const line = options.last(script);
    assignEach(child, start === -1 ? operands : operands.slice(0, start));
    if (/^(dotenv|env-cmd|uv)/.test(run.name)) passOptions(child, options.all('e f c env-file'));
    if (directory) child.changeFolder(directory);
    if (line || joins) run.print(child.evaluate(join(line ? [line, ...command] : command)));
    else if (command.length > 0) run.print(child.start(command));
    else otherwise?.(run, options);
  };
}

function elevated(program: Program): Program {
  return (run) => {
    if (!run.scope.elsewhere) run.deed('elevate');
    const child = run.fork();
    child.scope.bind('SUDO_USER', [ANYTHING]);
    handOver(run, program, child);
  };
}

function subcommands(runs: string, program: Program): Program {
  return (run) => {
    const line = textsOf(new Options(run.args).operands).join(' ');
    const index = run.args.slice(0, 3).findIndex(({ text }) => isOneOf(text, runs));
    if (index !== -1) {
      const words = run.args.slice(index + 1);
      const isScript = run.name === 'uv' && /^(-$|https?:)|\.py$/.test(words[0]?.text ?? '');
      handOver(run, program, run.fork(isScript ? [literal('python'), ...words] : words));
    } else if (PACKAGE_PROGRAMS.has(run.args[0]?.text)) run.start(run.args);
    else if (/^(un|uninstall|remove|rm) .*portcullis/.test(line)) run.deed('change-portcullis');
    else unknownProgram(run);
  };
}

function handOver(run: Invocation, program: Program, child: Invocation): void {
  program(child);
  run.print(child.output);
}

function runScripts(run: Invocation, scripts: readonly Value[]): void {
  for (const script of scripts) run.print(run.fork().evaluate(script));
}
