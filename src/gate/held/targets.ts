// What a demand is about, so that a yes for the conversation or run reaches that and no further.
import { type Demand, isAboutPin } from '../../engine/verdict.ts';
import { UNKNOWN } from '../../facts/shell/value.ts';
import type { Access, CommandFact, Deed, Facts, PathFact, SqlFact } from '../../facts/types.ts';
import type { Subject } from '../../policy/subject.ts';
import { isObject } from '../../shared/json.ts';

export interface Target {
  /** As a person would name it. */
  readonly name: string;
  /** What else has to be the same: two databases may each have a table of that name. */
  readonly setting?: unknown;
  /** For a list of grants, where "this exact call" says nothing. */
  readonly isExact?: boolean;
}

/** Undefined where a target cannot be told. */
type Targets = readonly (Target | undefined)[];

const VERBS: Readonly<Record<Access, string>> = {
  read: 'reading',
  list: 'reading',
  use: 'using',
  mention: 'naming',
  write: 'writing',
  append: 'writing',
  delete: 'deleting',
  permissions: 'changing the permissions of',
};
/** These rules are about where a call's data goes, and their findings name no fact. */
const ABOUT_DESTINATIONS = ['secret-exfiltration', 'outbound-after-exposure'];
/** What takes a command to another repository, machine or account. */
const MOVES =
  /(?<![\w-])(?:(?:cd|pushd|chdir|ssh|source|exec|set-url)\s[^;&|\n]*|(?:-C|--git-dir|--work-tree)[\s=]+(?:"[^"]*"|'[^']*'|\S+))/g;
const ON_TABLE =
  /^(?:drop table(?: if exists)?|truncate(?: table)?|delete from|update|alter table) ([\w."`]+)(?:$| (?:set|where|restart|drop column) )/i;
const REACHES_FURTHER = /\b(drop|delete|truncate|update|cascade|exec|execute)\b/i;
const CHOOSES_DATABASE = /^(use|set|attach|connect|\\c)/i;

/** None for a changed definition: a yes to one change is no yes to the next. `identity` is the call's. */
export function targetsOf(demand: Demand, subject: Subject, identity: string, isJudged: boolean): Target[] {
  if (isAboutPin(demand)) return [];
  const { facts, name, surroundings } = subject;
  const { finding, ruleId, action } = demand;
  if (ruleId === 'judge-unavailable') return [unjudged(`calls of ${name}`)];
  const exact = (commands: readonly CommandFact[]): Target[] =>
    commands.length > 0
      ? commands.map(({ text, runnable }) => ({
          name: text,
          setting: [surroundings.bases, runnable?.directory],
          isExact: true,
        }))
      : [{ name: `this exact call of ${name}`, setting: [surroundings.bases, identity] }];
  // A score is about the whole call.
  if (isJudged && action !== 'approve') return exact([]);
  const told = finding ? foundIn(finding.about, subject) : touchedBy(facts, subject);
  const targets = told.length === 0 && ABOUT_DESTINATIONS.includes(ruleId) ? destinationsOf(facts) : told;
  const named = targets.filter((target) => target !== undefined);
  const isKnown = named.length > 0 && named.length === targets.length;
  // A policy's rules share their id, and the same command may meet another script, loss or secret another time.
  const grounds = finding ? (!isKnown || told.length === 0) && finding.evidence : [name, demand.reason];
  return (isKnown ? named : exact(finding?.about.commands ?? facts.commands)).map((target) => ({
    ...target,
    setting: [target.setting, grounds],
  }));
}

export function unjudged(what: string): Target {
  return { name: `${what} that the judge cannot score` };
}

function foundIn(
  { paths = [], urls = [], sql = [], deeds = [], recipients = [] }: Partial<Facts>,
  subject: Subject,
): Targets {
  return [
    ...paths.map(ofPath),
    ...urls.map(({ host, otherHost }) => ({ name: host, setting: otherHost })),
    ...recipients.map((name) => ({ name })),
    ...sql.map((statement) => ofStatement(statement, subject)),
    ...deeds.map((deed) => ofDeed(deed, subject)),
  ];
}

/** For a rule of the policy, which is about all that the call does. A command does more than its facts tell. */
function touchedBy(facts: Facts, subject: Subject): Targets {
  if (facts.commands.length > 0) return [];
  // What merely looks like a path says nothing about what the tool acts on.
  return foundIn({ ...facts, paths: facts.paths.filter(({ access }) => access !== 'mention') }, subject);
}

function destinationsOf({ commands, urls, recipients }: Facts): Targets {
  return commands.length > 0 ? [] : [...urls.map(({ host }) => host), ...recipients].map((name) => ({ name }));
}

function ofPath({ access, target, locations, recursive, sent, remote }: PathFact): Target | undefined {
  if (locations.length === 0 || remote || target.includes(UNKNOWN)) return undefined;
  return { name: `${sent ? 'sending' : VERBS[access]} ${target}${recursive ? ' and all in it' : ''}` };
}

function ofDeed(
  { kind, target, evidence, commandIndex }: Deed,
  { facts, surroundings, name }: Subject,
): Target | undefined {
  if (target === undefined) return undefined;
  const command = facts.commands[commandIndex ?? -1];
  if (!command) return { name: target, setting: [kind, name] };
  const { text, segments, runnable } = command;
  const place = [
    surroundings.bases,
    runnable?.directory,
    text.match(MOVES),
    segments.flatMap(({ assignments }) => assignments),
  ];
  return { name: target, setting: [kind, evidence.split(' ', 1), place] };
}

/** The rest of the command, or the other arguments, say which database it is. */
function ofStatement(
  { text, commandIndex }: SqlFact,
  { facts, surroundings, arguments: given }: Subject,
): Target | undefined {
  const statement = text.replace(/\s+/g, ' ');
  const [head, table] = ON_TABLE.exec(statement) ?? [];
  if (!head || REACHES_FURTHER.test(statement.slice(head.length))) return undefined;
  const command = facts.commands[commandIndex ?? -1];
  const others = Object.entries(isObject(given) ? given : {}).filter(
    ([, value]) => !(typeof value === 'string' && value.includes(text)),
  );
  const database = command
    ? [surroundings.bases, command.runnable?.directory, command.text.replace(text, '').replace(/["';]/g, '')]
    : [
        others.sort(([left], [right]) => left.localeCompare(right)),
        facts.sql.filter((other) => CHOOSES_DATABASE.test(other.text)),
      ];
  return { name: `table ${table}`, setting: database };
}
