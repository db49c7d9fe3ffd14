// Reads a program's subcommands and flags for their meaning.

import { at, jsonIn } from '../../shared/json.ts';
import { wordSet, wordsOf } from '../../shared/words.ts';
import { textOf } from '../disk.ts';
import type { Invocation } from '../shell/invocation.ts';
import { textsOf, UNKNOWN, type Value } from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import {
  type Action,
  asTarget,
  type Effect,
  hasValue,
  isForTests,
  isProduction,
  isRehearsal,
  isStaged,
  MAX_NAME,
  type Setting,
  settingName,
  targetOf,
} from './action.ts';
import { exceptionFor, LOCAL_PROGRAMS, SERVICE_PROGRAMS, TASK_RUNNERS } from './exceptions.ts';
import { effectOf, isTrialRegistry } from './meaning.ts';
import { phrasesOf } from './phrase.ts';
import { requestEffect } from './requests.ts';
import { verbOf } from './vocabulary.ts';

/** No shell can set this variable. It carries a wrapper's own options down to the command that it runs. */
const WRAPPER_OPTIONS = 'wrapper options';
const STAGE_VARIABLES = `RAILS_ENV RACK_ENV MIX_ENV NODE_ENV APP_ENV ENV ENVIRONMENT STAGE DATABASE_URL PGDATABASE
  AWS_PROFILE TF_WORKSPACE DJANGO_SETTINGS_MODULE`;
const IS_TEST_FILE = /[._](test|spec)\.(py|rb|[cm]?[jt]s)$/;
const DATABASE_VARIABLE = /\$\{?(\w*(?:(?:DATABASE|DB)_UR[IL]|DSN))\}?"?$/;
const MAX_WORDS = 256;
const MAX_TASKS = 32;
const TAKES_NO_VALUE =
  /^(y|yes|q|quiet|v|verbose|r|rf|force|all|recursive|prod|production|public|private|live|local|remote|json|silent|check|preview|noop|pretend|simulate|what-?if|help|dry-?run|if-exists|draft|(no|non|skip|auto)-.*)$/;
/** After any other flag, a verb is taken for the subcommand. */
const TAKES_A_VALUE =
  /^([acegnop]|.*(name|namespace|context|config|profile|region|project|subscription|repo|app|output|query|url|group|stack|cwd|dir|title|body|message|description|env|stage|filter|only|tag|label|target|workspace|bin|branch|mode|id|file|grep|type|action|topic|queue|table|bucket|database|collection))$/;
/** Alone, these are the shell's own, or the first word of a statement. */
const MUTE_PROGRAMS = wordSet('make task invoke del delete drop truncate erase purge remove empty release ship pay');
const ENTRY_SCRIPTS = wordSet('index main app cli server');
const TITLE_WORDS = wordSet('pack new build check');

/** Reports what a run cannot take back. `program` is its name, or that of the script that it is given. */
export function reportEffects(run: Invocation, program = run.name, args: readonly Value[] = run.args): void {
  if (LOCAL_PROGRAMS.has(program) || IS_TEST_FILE.test(program)) return;
  const action = actionOf(run, args, SERVICE_PROGRAMS.has(program));
  const name = program.replace(/(?<!manage|setup)\.\w{1,4}$/, '');
  const isEach = TASK_RUNNERS.has(name) && exceptionFor(name, () => action.terms.join(' ')) !== 'nothing';
  if (isEach && hasValue(action, 'n m list show summary', /./)) return;
  // In `just deploy production`, the second word is the task's argument.
  const stages = action.terms.filter((term) => isOneOf(term, 'prod production'));
  for (const terms of isEach
    ? action.terms.slice(0, MAX_TASKS).map((task) => [task, ...stages.slice(0, 1)])
    : [action.terms]) {
    const effect = commandEffect(name, { ...action, terms });
    if (effect)
      run.deed(effect.kind, effect.target ?? (effect.kind === 'publish' ? packageIn(run, action) : undefined));
  }
}

export function actionOf(run: Invocation, args: readonly Value[], isService = false): Action {
  const words = textsOf(args.slice(0, MAX_WORDS));
  const terms: string[] = [];
  const settings: Setting[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    const [, dashes, key = '', attached] = /^(-{0,2})([\w.-]{1,64})(?:=(.*))?$/s.exec(word) ?? [];
    if (word === '--') continue;
    if (!dashes && attached === undefined) terms.push(word.slice(0, MAX_NAME + 1));
    else {
      const name = settingName(key);
      const value = attached ?? (takes(name, words[index + 1]) ? words[++index] : undefined);
      settings.push([name, value?.slice(0, 16 * MAX_NAME) ?? 'true']);
    }
  }
  // `-h` is also a host, and `help` a name.
  if (words.at(-1) === '-h' || terms[0] === 'help' || (run.name === 'aws' && terms[2] === 'help')) {
    settings.push(['help', 'true']);
  }
  return {
    terms,
    settings,
    isService,
    isCloud: isService,
    circumstances: () => [...circumstancesOf(run), ...databasesByVariable(args)],
  };
}

/** What a wrapper is told, as in `dotenv -e .env.test` or `aws-vault exec prod`, holds for the command that it runs. */
export function passOptions(child: Invocation, options: readonly Value[]): void {
  const earlier = child.scope.assigned(WRAPPER_OPTIONS)?.[0] ?? [];
  if (options.length > 0) child.scope.bind(WRAPPER_OPTIONS, [...options, ...earlier].slice(0, 32));
}

function commandEffect(program: string, action: Action): Effect | undefined {
  const { terms, settings } = action;
  const line = (): string =>
    (terms.join(' ') + settings.map(([name, value]) => ` --${name}=${value.slice(0, 64)}`).join('')).slice(0, 1024);
  const outcome = exceptionFor(program, line);
  const [method = '', route = ''] = terms;
  if (action.isService && isOneOf(method, 'post delete') && route.startsWith('/'))
    return requestEffect(method, route, settings, true);
  if (outcome === undefined) return effectOf({ ...action, terms: spokenTerms(program, terms) });
  if (outcome === 'nothing' || isRehearsal(action)) return undefined;
  // A row may fit a bare program, or an operand that no verb leads.
  const names = program.includes('drop')
    ? terms
    : (phrasesOf(terms).find(({ verb }) => verb !== 'look')?.operands ?? terms.slice(1));
  const target = targetOf(action, names);
  if (outcome === 'deploy' || outcome === 'staged') {
    const isDeployed = isProduction(action) || (outcome === 'deploy' && !isStaged(action));
    return isDeployed ? { kind: 'deploy-production', target } : undefined;
  }
  if (outcome === 'destroy-resource' && !action.isService && isForTests(action, names)) return undefined;
  const places = [...terms, ...settings.map(([, value]) => value)];
  if (outcome === 'publish' && places.some(isTrialRegistry)) return undefined;
  return { kind: outcome, target };
}

/** A program's name is its first term, as `deploy` and `reset-db` need. */
function spokenTerms(program: string, terms: readonly string[]): string[] {
  // A cloud names its service first, and some are called `logs`, `deploy` or `search`.
  if (program === 'aws') return terms.slice(terms[0] === 's3' ? 0 : 1);
  if (program === 'az' && terms[0] === 'search') return terms.slice(1);
  const isMute = MUTE_PROGRAMS.has(program);
  const start = terms[0] === 'run' || terms[0] === 'run-script' ? 1 : 0;
  // `wasm-pack` does more than pack, and `index.js` holds no index.
  const isTitle =
    ENTRY_SCRIPTS.has(program) ||
    wordsOf(program)
      .slice(1)
      .some((word) => TITLE_WORDS.has(word));
  return [isMute || (isTitle && terms.length > start) ? '' : program, ...terms.slice(start)];
}

function takes(flag: string, next: string | undefined): boolean {
  if (next === undefined || next.startsWith('-')) return false;
  if (isOneOf(next, 'true false')) return true;
  if (TAKES_NO_VALUE.test(flag)) return false;
  return TAKES_A_VALUE.test(flag) || /[./]/.test(next) || !verbOf(wordsOf(next.slice(0, MAX_NAME))[0] ?? '');
}

function circumstancesOf({ scope, assignments, report }: Invocation): Setting[] {
  const names = new Set([...STAGE_VARIABLES.split(/\s+/), ...assignments.slice(-16)]);
  // A variable that may hold one of several values says nothing for sure.
  const variables = [...names].flatMap((name): Setting[] =>
    scope.assigned(name)?.length === 1 ? [[settingName(name), scope.text(name)]] : [],
  );
  const options = textsOf(scope.assigned(WRAPPER_OPTIONS)?.[0] ?? []).map((text): Setting => ['wrapper', text]);
  const base = `${report.surroundings.bases[0]}/`;
  const folder = scope.folder.path.startsWith(base) ? scope.folder.path.slice(base.length) : '';
  return [...variables, ...options, ['folder', folder]];
}

/** `$TEST_DATABASE_URL` says as much as its value would. */
function databasesByVariable(args: readonly Value[]): Setting[] {
  return args.slice(0, MAX_WORDS).flatMap(({ text, written = '' }): Setting[] => {
    const name = text.endsWith(UNKNOWN) ? DATABASE_VARIABLE.exec(written.slice(-MAX_NAME))?.[1] : undefined;
    return name ? [['database', name]] : [];
  });
}

/** The name of the package that a bare `npm publish` sends. */
function packageIn({ name, localFolder }: Invocation, { terms, settings }: Action): string | undefined {
  const isBare =
    terms.at(-1) === 'publish' &&
    !settings.some(([flag]) => isOneOf(flag, 'r recursive w ws filter workspace workspaces'));
  if (!isBare || localFolder === undefined || !isOneOf(name, 'npm pnpm yarn bun')) return undefined;
  const declared = at(jsonIn(textOf(`${localFolder}/package.json`) ?? ''), 'name');
  return typeof declared === 'string' ? asTarget(declared) : undefined;
}
