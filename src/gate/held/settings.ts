// A name means one thing only in its setting: two servers may each have a database of that name. All of a call counts
// as its setting but what is known to choose nothing, so a flag that nobody thought of costs a question, and allows nothing.
import type { CommandFact, Deed } from '../../facts/types.ts';
import { canonical } from '../../pins/canonical.ts';
import type { Subject } from '../../policy/subject.ts';
import { isObject } from '../../shared/json.ts';
import { wordsOf } from '../../shared/words.ts';

/** Arguments that say why or how patiently, and those whose folder a command's fact has. */
const IS_ASIDE =
  /^(description|justification|explanation|reason|comment|message|note|confirm|force|timeout( \w+)?|(run in |is )?background|yield time ms|max output tokens)$/;
const NAMES_A_FOLDER = /^(cwd|workdir|(working )?directory|dir path)$/;
const NAMES_A_MACHINE =
  /^((ssh|remote) )?(host|hostname|server|machine|connection|container|pod|namespace|cluster|context|instance|sandbox|bucket|account|profile)( (id|name|alias))?$/;
/** Steps that leave alone which repository, machine or account the next one reaches. */
const BYSTANDER =
  /^(git (status|add|commit|rebase|reset|fetch|pull|merge|log|diff|show|stash|checkout|switch|rev-parse)|(npm|pnpm|yarn|bun) (test|(run )?(build|lint))|echo|printf|cat|head|tail|tee|grep|wc|ls|pwd|sleep|true)( |$)/;
/** Its deed's target has its remote and all its branches. */
const PUSH = /^(git(?: -[Cc] \S+| --\S+)*) push(?! (?:.* )?--(?:repo|exec|receive-pack))(?: .*)?$/s;
const SAYS_HOW = / (-[fqy]|--(force|yes|quiet|verbose|if-exists|auto-approve)|--otp[ =]\S+|2>&1)(?= |$)/g;
/** A command may be told what to act on through its input. */
const FEEDS = /<|(?<!\|)\|(?!\||&?\s*(head|tail|cat|tee|grep|wc)\b)/;
const NAMES_A_BACKEND =
  /(host|dsn|database|dbname|db|connection|context|kubeconfig|project|profile|ur[il])([_-]\w+)?$/i;
const IS_BACKEND = /:\/\/|\.(db|sqlite3?|duckdb)$/;

/** What a server was pointed at. Two of one package may go by one name, and a restart changes much else. */
export function backendOf(commandLine: readonly string[], variables: NodeJS.ProcessEnv): unknown[] {
  const flags = commandLine.map((word, place) =>
    /^-.*=/.test(word) ? word.split('=') : [commandLine[place - 1], word],
  );
  const isFlag = (name = ''): boolean => name.startsWith('-') && NAMES_A_BACKEND.test(name);
  return [
    flags.filter(([name, value = '']) => isFlag(name) || IS_BACKEND.test(value)).map((words) => words.slice(1)),
    Object.entries(variables)
      .filter(([name]) => NAMES_A_BACKEND.test(name))
      .sort(),
  ];
}

/** The arguments beside the one that holds the command or the statement. */
export function otherArguments(
  { arguments: given, facts }: Subject,
  holdsTarget = (_value: unknown): boolean => false,
): string {
  const hasFolder = facts.commands.some(({ runnable }) => runnable?.directory !== undefined);
  return argumentsWhere(
    given,
    (name, value) => !IS_ASIDE.test(name) && !(hasFolder && NAMES_A_FOLDER.test(name)) && !holdsTarget(value),
  );
}

/** The arguments that say whose disk a path is on, or from where an address is reached. */
export function machineOf({ arguments: given }: Subject): string {
  return argumentsWhere(given, (name) => NAMES_A_MACHINE.test(name));
}

/** Where a command runs. A tool may take a host or a container beside it. */
export function placeOf({ text, runnable }: CommandFact, subject: Subject): unknown {
  const isLine = (value: unknown): boolean => (Array.isArray(value) ? value.join(' ') : value) === text;
  return [subject.surroundings.bases, runnable?.directory, otherArguments(subject, isLine)];
}

/** The steps of a line that may decide what its deed reaches. The step of another deed needs a grant of its own. */
export function stepsAround(deed: Deed, { text, segments }: CommandFact, deeds: readonly Deed[]): unknown {
  const others = new Set(deeds.map(({ evidence }) => evidence).filter((evidence) => evidence !== deed.evidence));
  const steps = segments
    .filter(({ spellings }) => !spellings.some((spelling) => others.has(spelling)))
    .map(({ spellings }) => spellings.at(-1) ?? '')
    .filter((step) => !BYSTANDER.test(step));
  const kept = [...new Set(steps.map((step) => step.replace(PUSH, '$1 push').replace(SAYS_HOW, '')))];
  const isFed = !PUSH.test(deed.evidence) && FEEDS.test(text);
  return kept.length === 0 || isFed || kept.some((step) => /[$`]/.test(step)) ? text : kept;
}

function argumentsWhere(given: unknown, counts: (name: string, value: unknown) => boolean): string {
  const entries = Object.entries(isObject(given) ? given : {});
  return canonical(Object.fromEntries(entries.filter(([name, value]) => counts(wordsOf(name).join(' '), value))));
}
