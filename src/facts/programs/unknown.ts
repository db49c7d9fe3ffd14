import { posix } from 'node:path';
import { wordSet } from '../../shared/words.ts';
import { passOptions, reportEffects } from '../effects/command.ts';
import { LOCAL_PROGRAMS, SERVICE_PROGRAMS } from '../effects/exceptions.ts';
import { verbOf } from '../effects/vocabulary.ts';
import type { Invocation } from '../shell/invocation.ts';
import { UNKNOWN, type Value, withText } from '../shell/value.ts';
import { isOneOf } from '../words.ts';

const URL_START = /^(https?|ftps?|wss?|tcp|gopher|dict):\/\//i;
/** Three words or more are a sentence. */
const LOOKS_LIKE_PATH = /^(?!\S+ \S+ )(~|\.{1,2}\/|\/|\.\w\S*$|[^\s/]+\/\S*$)/;
const COMMAND_OPTION = wordSet('--exec --execute --command --cmd --run --sql');
const WRAPPED = /^(rm -([rR]f|f[rR])v?|(\/bin\/)?(ba|z)?sh -l?c)$/;
const STATEMENT = /^(drop|truncate|delete|update|alter|select|insert|create|with|begin) [^-]/i;
/** The program takes the file's contents for its own use, as a key or as settings. */
const CONSUMING_OPTION =
  /^-(i|e|-?[\w-]{0,40}(key|cert|config|conf|identity|credentials?|env|secrets?|keyring)[\w-]{0,20})$/i;
const TEXT_OPTION = /^-(m|t|k|-(message|title|body|description|notes|grep|exclude|ignore|filter|pattern|query)[\w-]*)$/;

/** Names that mean a program wherever they stand, unlike `find`, `init` or `reboot`. */
const COMMANDS =
  wordSet(`git docker docker-compose podman kubectl oc terraform tofu terragrunt npm npx pnpm yarn bun bunx
  uv uvx poetry cargo gem twine mvn gradle gradlew make rails rake bundle php artisan python python3 node manage.py prisma
  psql mysql mariadb sqlite3 mongosh redis-cli dropdb pg_restore gsutil bq curl wget ssh sudo pkill killall xargs dotnet
  dd shred rsync`);
const TAKES_SQL = /^(\w+:)?(p?sql|query)$/;
const MAX_WRAPPER_WORDS = 12;

/** A program that no table knows is read for what its words say, and for a command among them. */
export function unknownProgram(run: Invocation, args: readonly Value[] = run.args): void {
  readOperands(run, args);
  if (
    args.slice(0, 3).some(({ text }) => TAKES_SQL.test(text)) &&
    !args.some(({ text }) => isOneOf(text, '--dry-run --dry_run'))
  ) {
    for (const { text } of args) if (STATEMENT.test(text)) run.sql(text);
  }
  // An interpreter passes only its script's arguments.
  const script = args === run.args ? undefined : run.args[run.args.length - args.length - 1];
  if (script && /\.\w{1,4}$|\/|^(artisan|ace|spark|yii)$/.test(script.text) && !/\s/.test(script.text)) {
    reportEffects(run, posix.basename(script.text).toLowerCase(), args);
    return;
  }
  const start = LOCAL_PROGRAMS.has(run.name)
    ? -1
    : wrappedAt(run.args, SERVICE_PROGRAMS.has(run.name), run.report.surroundings.home);
  reportEffects(run, run.name, start === -1 ? run.args : run.args.slice(0, start));
  if (start === -1) return;
  const [first, ...rest] = run.args.slice(start) as [Value, ...Value[]];
  const child = first.text.includes(' ') ? run.elsewhere() : run.fork();
  passOptions(child, run.args.slice(0, start));
  run.print(first.text.includes(' ') ? child.evaluate(first) : child.start([first, ...rest]));
}

/** Where a wrapped command starts. After a verb, as in `install git`, a program's name is only a name. */
function wrappedAt(args: readonly Value[], needsRun: boolean, home: string): number {
  let runs = false;
  for (const [index, { text }] of args.slice(0, MAX_WRAPPER_WORDS).entries()) {
    const [word = '', second] = text.slice(0, 256).split(' ', 2);
    const name = word.replace(/^(\.\/|(\/usr)?(\/local)?\/?bin\/)/, '');
    const next = args[index + 1]?.text;
    const isProgram = COMMANDS.has(name) || (SERVICE_PROGRAMS.has(name) && !verbOf(name));
    const isValue = /^-(?!-?$)/.test(args[index - 1]?.text ?? '') && (next?.startsWith('-') || COMMANDS.has(next));
    // A cloud has services called `mysql` and `docker`.
    const isService = !runs && (needsRun || (isOneOf(name, 'mysql mariadb') && !next?.startsWith('-')));
    if (isProgram && !isService && (second === undefined ? next !== undefined && !isValue : runs)) return index;
    if (index === 0 && name === 'rm' && args.some(({ text }) => /^(\/$|~)/.test(text) || text.startsWith(home)))
      return index;
    runs ||= isOneOf(text, 'run exec ssh shell --');
    if (!runs && verbOf(text)) break;
  }
  return -1;
}

/** Reports the arguments that look like a path, an address or a statement. */
export function readOperands(run: Invocation, args: readonly Value[] = run.args): void {
  // Inside `~/.aws`, a bare `credentials` is a path worth knowing.
  const { path } = run.scope.folder;
  const isInHiddenFolder = path !== run.report.surroundings.bases[0] && path.includes('/.');
  // No table knows every wrapper, but `rm -rf` and `sh -c` among the arguments can mean only one thing.
  const start = args.findIndex(({ text }, index) => WRAPPED.test(`${text} ${args[index + 1]?.text.slice(0, 8)}`));
  if (start !== -1) run.fork().start(args.slice(start));
  let previous = '';
  for (const argument of start === -1 ? args : args.slice(0, start)) {
    const equals = /^[\w.-]+=/.exec(argument.text)?.[0] ?? '';
    const option = equals ? equals.slice(0, -1) : previous;
    const text = argument.text.slice(equals.length).replace(/^(@|fileb?:\/\/)/, '');
    previous = equals ? '' : argument.text;
    if (text.startsWith('-') || TEXT_OPTION.test(option)) continue;
    run.report.hasUntoldPath ||= text.includes(UNKNOWN);
    if (COMMAND_OPTION.has(option) && text.includes(' ')) {
      if (STATEMENT.test(text)) run.sql(text);
      else run.elsewhere().evaluate(withText(argument, text));
    } else if (URL_START.test(text)) run.contact(text);
    else if (isInHiddenFolder || LOOKS_LIKE_PATH.test(text)) {
      run.path(withText(argument, text), CONSUMING_OPTION.test(option) ? 'use' : 'mention');
    }
  }
}
