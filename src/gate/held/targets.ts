// What a demand is about, so that a yes for the conversation or run reaches that and no further.
import { type Demand, isAboutPin } from '../../engine/verdict.ts';
import { UNKNOWN } from '../../facts/shell/value.ts';
import type { Access, CommandFact, Deed, Facts, PathFact, SqlFact } from '../../facts/types.ts';
import type { Subject } from '../../policy/subject.ts';
import { machineOf, otherArguments, placeOf, stepsAround } from './settings.ts';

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
const ON_TABLE =
  /^(?:drop table(?: if exists)?|truncate(?: table)?|delete from|update|alter table) ([\w."`]+)(?:$| (?:set|where|restart|drop column) )/i;
const REACHES_FURTHER = /\b(drop|delete|truncate|update|cascade|exec|execute)\b/i;
/** Any other statement may change what a table's name means. */
const LEAVES_NAMES = /^\s*(begin|start transaction|commit|end|insert|vacuum|analyze|select(?!.*set_config))\b/is;

/** None for a changed definition: a yes to one change is no yes to the next. `identity` is the call's. */
export function targetsOf(demand: Demand, subject: Subject, identity: string, isJudged: boolean): Target[] {
  if (isAboutPin(demand)) return [];
  const { facts, name, surroundings } = subject;
  const { finding, ruleId, action } = demand;
  if (ruleId === 'judge-unavailable') return [unjudged(`calls of ${name}`)];
  const exact = (commands: readonly CommandFact[]): Target[] =>
    commands.length > 0
      ? commands.map((command) => ({ name: command.text, setting: placeOf(command, subject), isExact: true }))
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
    ...paths.map((path) => ofPath(path, subject)),
    ...urls.map(({ host, otherHost }) => ({ name: host, setting: [otherHost, machineOf(subject)] })),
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

function ofPath(
  { access, target, locations, recursive, sent, remote }: PathFact,
  subject: Subject,
): Target | undefined {
  if (locations.length === 0 || remote || target.includes(UNKNOWN)) return undefined;
  return {
    name: `${sent ? 'sending' : VERBS[access]} ${target}${recursive ? ' and all in it' : ''}`,
    setting: machineOf(subject),
  };
}

function ofDeed(deed: Deed, subject: Subject): Target | undefined {
  const { kind, target, commandIndex } = deed;
  if (target === undefined) return undefined;
  const { commands, deeds } = subject.facts;
  const command = commands[commandIndex ?? -1];
  const setting = command
    ? [placeOf(command, subject), stepsAround(deed, command, deeds)]
    : [subject.name, otherArguments(subject)];
  return { name: target, setting: [kind, setting] };
}

/** The rest of the command, or the other arguments and statements, say which database it is. */
function ofStatement({ text, commandIndex }: SqlFact, subject: Subject): Target | undefined {
  const statement = text.replace(/\s+/g, ' ');
  const [head, table] = ON_TABLE.exec(statement) ?? [];
  if (!head || REACHES_FURTHER.test(statement.slice(head.length))) return undefined;
  const { commands, sql } = subject.facts;
  const command = commands[commandIndex ?? -1];
  const holdsIt = (value: unknown): boolean => typeof value === 'string' && value.includes(text);
  const database = command
    ? [placeOf(command, subject), command.text.replace(text, '').replace(/["';]/g, '')]
    : [otherArguments(subject, holdsIt), sql.filter((other) => !other.destroys && !LEAVES_NAMES.test(other.text))];
  return { name: `table ${table}`, setting: database };
}
