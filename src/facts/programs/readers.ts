import type { Invocation, Program, Programs } from '../shell/invocation.ts';
import { derived, join, literal, Mark, type Value, withText } from '../shell/value.ts';
import type { Access } from '../types.ts';
import { isOneOf } from '../words.ts';
import { Options } from './options.ts';
import { narrowFound, SEARCHERS } from './searchers.ts';

interface Usage {
  /** What it does to its operands. Left out, it reads them; `data` is no path at all. */
  readonly operands?: Access | 'data';
  /** The options that take a value which is no path. */
  readonly valued?: string;
  /** Its first operand is a pattern or a script, unless one of these options gives that. */
  readonly pattern?: string;
  /** The options that name a file to read, to consume and to write. */
  readonly reads?: string;
  readonly uses?: string;
  readonly writes?: string;
  /** The options with which it edits its operands in place, goes down folders, or shows nothing of the contents. */
  readonly edits?: string;
  readonly recursive?: string;
  readonly quiet?: string;
  /** What it prints is, near enough, what it took in. */
  readonly passes?: boolean;
}

/** Programs that take files and show, list or edit them, and those whose arguments are only text. */
export const READERS: Programs = {
  ...SEARCHERS,
  'cat tac bat batcat pv uniq': reader({ passes: true }),
  'head tail': reader({ valued: 'n c lines bytes', passes: true }),
  'sort shuf': reader({ valued: 'k t n S key field-separator', writes: 'o output', passes: true }),
  [`less more most nl od hexdump hd strings fold fmt pr expand unexpand column col colrm comm join paste cmp diff3 sdiff
    colordiff delta difft vimdiff look ptx tsort iconv split csplit view lolcat glow pbcopy xclip xsel wl-copy clip
    pygmentize unshadow ccat mdcat csvlook dog pandoc enscript lp lpr base58 uuencode get-content gc`]: reader({}),
  diff: reader({ valued: 'x I exclude label', recursive: 'r recursive', quiet: 'q brief' }),
  cut: reader({ valued: 'd f c b delimiter fields' }),
  'jq gojq jaq yq dasel': (run) => {
    const isBinding = (index: number): boolean => isOneOf(run.args[index]?.text, '--arg --argjson');
    const inner = run.fork(run.args.filter((_, index) => !isBinding(index - 1) && !isBinding(index - 2)));
    const { operands } = readFiles(inner, {
      pattern: 'f from-file',
      valued: 'indent o output-format',
      edits: 'i inplace',
    });
    if (isOneOf(operands[0]?.text, 'env $ENV')) run.printEnvironment();
    else run.print(inner.output);
  },
  'vi vim nvim nano emacs ed ex pico micro gedit mcedit': (run) => {
    for (const command of readFiles(run, { operands: 'write', valued: 'c S u cmd eval' }).all('c cmd')) {
      if (/^:?!/.test(command.text)) run.fork().evaluate(withText(command, command.text.replace(/^:?!/, '')));
    }
  },
  // These serve a folder to whoever asks.
  'http.server simplehttpserver http-server': (run) => {
    const options = new Options(run.args, 'd directory b bind p port');
    const folder = options.last('d directory') ?? options.operands.find(({ text }) => !/^\d+$/.test(text));
    run.path(folder ?? literal('.'), 'list', { sent: true });
  },
  'dos2unix unix2dos': reader({ operands: 'write' }),
  wc: (run) => {
    if (readFiles(run, { operands: 'list' }).operands.length === 0) narrowFound(run);
  },
  [`stat file du df tree mkdir mkfifo md5sum sha1sum sha256sum sha512sum shasum md5 b2sum cksum sum getfacl lsattr
    namei lsof`]: reader({ operands: 'list', valued: 'I exclude' }),
  'ssh-add ssh-copy-id keytool certutil mkcert gitleaks ansible-vault': reader({ operands: 'use' }),
  'ssh-keygen': reader({ operands: 'data', valued: 't b C N P R F m E', uses: 'f' }),
  gpg: (run) => {
    const options = readFiles(run, { valued: 'r u recipient local-user', uses: 'keyring homedir', writes: 'o output' });
    if (options.has('export-secret-keys export-secret-key export-secret-subkeys')) run.read(literal('~/.gnupg'));
    if (options.has('d decrypt')) run.mark(Mark.decoded);
  },
  'age sops': reader({
    valued: 'r u recipient local-user',
    uses: 'i identity keyring homedir',
    writes: 'o output',
  }),
  'man info help tldr apropos whatis seq expr date yes cal bc logger say notify-send figlet  cowsay pgrep': reader({
    operands: 'data',
  }),
};

function reader(usage: Usage): Program {
  return (run) => void readFiles(run, usage);
}

/** Returns the options, for a program that does more than the table can say. */
export function readFiles(run: Invocation, usage: Usage): Options {
  const { operands = 'read', valued = '', pattern, reads = '', uses = '', writes = '' } = usage;
  const options = new Options(run.args, `${valued} ${reads} ${uses} ${writes}`);
  const files = options.operands.slice(pattern === undefined || options.has(pattern) ? 0 : 1);
  const access = options.has(usage.edits ?? '') ? 'write' : options.has(usage.quiet ?? '') ? 'list' : operands;
  const manner = options.has(usage.recursive ?? '') ? { recursive: true } : {};
  const contents: Value[] = [];
  for (const file of options.all(reads)) run.read(file);
  for (const file of options.all(uses)) run.path(file, 'use');
  for (const file of files) {
    if (access === 'read') contents.push(run.read(file, manner));
    else if (access !== 'data') run.path(file, access);
  }
  const content = files.length === 0 ? run.input : join(contents, '');
  for (const file of options.all(writes)) run.write(file, derived(content));
  if (usage.passes) run.print(content);
  return options;
}
