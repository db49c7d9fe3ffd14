import { isWithin } from '../facts/locations.ts';
import type { CommandFact, Facts, Segment } from '../facts/types.ts';
import { hasWildcard } from '../shared/glob.ts';
import { at } from '../shared/json.ts';
import {
  anyOf,
  anyTool,
  caseless,
  containsPattern,
  domainPattern,
  generalPattern,
  type Pattern,
  pathPattern,
  urlPattern,
} from './patterns.ts';
import type { Match, When } from './schema.ts';
import type { Caller, Subject } from './subject.ts';

export type Condition<Input = Subject> = (input: Input) => boolean;

/**
 * A rule that stops must hold for any part of a call, and a rule that permits for every part: otherwise adding a
 * harmless part would carry a harmful one through.
 */
export type Leaning = 'stops' | 'permits';

const IGNORES_CASE = process.platform === 'win32' || process.platform === 'darwin';

export function compileMatch(match: Match | undefined): Condition<Caller> {
  const tool = match?.tool && anyTool(match.tool);
  const agent = match?.agent && anyOf(match.agent.map(generalPattern));
  return allOf<Caller>([
    tool ?? (({ keepsBooks }) => !keepsBooks),
    agent && ((caller) => agent(caller.agent)),
    sessionCondition(match?.session),
  ]);
}

/** The folders in which a call runs. None where it runs on another machine. */
export function foldersOf({ facts, surroundings }: Subject): string[] {
  if (surroundings.isRemote) return [];
  const usual = surroundings.bases[0] ?? '';
  const folders = facts.commands.flatMap(({ runnable }) => (runnable ? (runnable.directory ?? usual) : []));
  return folders.length > 0 ? folders : [usual];
}

export function projectCondition(projects: readonly string[]): Condition {
  return (subject) =>
    holdsFor(foldersOf(subject), 'permits', (folder) => projects.some((project) => isWithin(folder, project)));
}

export function compileWhen(when: When | undefined, leaning: Leaning, home: string): Condition {
  if (!when || when.default) return () => true;
  const conditions = [
    commandCondition(when, leaning),
    assignmentCondition(when),
    pathCondition(when, leaning, home),
    ...urlConditions(when, leaning),
    textCondition(when.recipient_matches, leaning, ({ facts }) => facts.recipients.map((text) => text.trim())),
    textCondition(when.sql_matches, leaning, ({ facts }) => facts.sql.map(({ text }) => text.trim())),
    parameterCondition(when, leaning),
    ...contextConditions(when),
  ].filter((condition) => condition !== undefined);
  // As in Rampart, an exclusion with nothing to exclude from matches nothing.
  if (conditions.length === 0) return () => Object.keys(when).length === 0;
  return allOf([...conditions, ...loneExclusions(when, leaning, home)]);
}

export function allOf<Input>(conditions: readonly (Condition<Input> | undefined)[]): Condition<Input> {
  const all = conditions.filter((condition) => condition !== undefined);
  return (input) => all.every((condition) => condition(input));
}

function sessionCondition(patterns: readonly string[] | undefined): Condition<Caller> | undefined {
  const matches = patterns && anyOf(patterns.map(generalPattern));
  return matches && (({ session }) => matches(session));
}

/**
 * The exclusions that no list of their own kind takes in. To be let off a rule that stops is to be permitted, so
 * the leaning turns round.
 */
function loneExclusions(when: When, leaning: Leaning, home: string): Condition[] {
  const opposite = leaning === 'stops' ? 'permits' : 'stops';
  const otherPaths = !when.path_matches && pathCondition({ path_matches: when.path_not_matches }, opposite, home);
  const otherSession = sessionCondition(when.session_not_matches);
  return [
    when.command_matches || when.command_contains
      ? undefined
      : commandCondition({ command_matches: when.command_not_matches }, opposite),
    otherPaths &&
      ((subject: Subject) => otherPaths(subject) && (leaning === 'permits' || namesAllPaths(subject.facts))),
    otherSession,
  ].flatMap((isExcluded) => (isExcluded ? (subject: Subject) => !isExcluded(subject) : []));
}

/** A variable or a pipe can bring a command paths that we never see. */
function namesAllPaths({ commands }: Facts): boolean {
  return commands.every(({ text, complete }) => complete && !/[$`|<]/.test(text));
}

function holdsFor<Part>(parts: readonly Part[], leaning: Leaning, test: (part: Part) => boolean): boolean {
  return leaning === 'stops' ? parts.some(test) : parts.length > 0 && parts.every(test);
}

function commandCondition(when: When, leaning: Leaning): Condition | undefined {
  if (!when.command_matches && !when.command_contains) return undefined;
  const matches = anyOf([
    ...(when.command_matches ?? []).map(generalPattern),
    ...(when.command_contains ?? []).map(leaning === 'stops' ? caseless(containsPattern) : containsPattern),
  ]);
  const excluded = anyOf((when.command_not_matches ?? []).map(generalPattern));
  // Only a pattern with no wildcard may vouch for a whole line: `git *` must not cover what follows a `;`.
  const wholeLines = (when.command_matches ?? []).filter((pattern) => !hasWildcard(pattern.replace(/\[.\]/g, '')));
  const isWholeLine = anyOf(wholeLines.map(generalPattern));
  const fits = (forms: readonly string[]): boolean => forms.some(matches) && !forms.some(excluded);
  const allForms = (segment: Segment): string[] => [...segment.spellings, ...segment.unwrapped];

  const test = ({ text, segments, complete }: CommandFact): boolean =>
    leaning === 'stops'
      ? fits([text.trim()]) || segments.some((segment) => fits(allForms(segment)))
      : isWholeLine(text.trim()) || (complete && holdsFor(segments, leaning, ({ spellings }) => fits(spellings)));
  return ({ facts, name }) => (facts.commands.length === 0 ? fits([name]) : holdsFor(facts.commands, leaning, test));
}

function assignmentCondition(when: When): Condition | undefined {
  if (!when.command_env_assignments) return undefined;
  const matches = anyOf(when.command_env_assignments.map(generalPattern));
  return ({ facts }) =>
    facts.commands.some(({ segments }) => segments.some(({ assignments }) => assignments.some(matches)));
}

function pathCondition(when: When, leaning: Leaning, home: string): Condition | undefined {
  if (!when.path_matches) return undefined;
  const exact = (pattern: string): Pattern => pathPattern(pattern, home);
  const loose = caseless((pattern) => pathPattern(pattern, home.toLowerCase()));
  const matches = anyOf(when.path_matches.map(leaning === 'stops' && IGNORES_CASE ? loose : exact));
  const excluded = anyOf((when.path_not_matches ?? []).map(exact));
  return ({ facts, surroundings }) => {
    const fits = (location: string): boolean => {
      const bases = surroundings.anchors.filter((base) => isWithin(location, base));
      const spellings = [location, ...bases.map((base) => location.slice(base.length).replace(/^\//, ''))];
      return spellings.some(matches) && !spellings.some(excluded);
    };
    return holdsFor(facts.paths, leaning, (path) => holdsFor(path.locations, leaning, fits));
  };
}

function urlConditions(when: When, leaning: Leaning): (Condition | undefined)[] {
  const url = when.url_matches && anyOf(when.url_matches.map(urlPattern));
  const domain = when.domain_matches && anyOf(when.domain_matches.map(domainPattern));
  return [
    url &&
      (({ facts }) =>
        holdsFor(
          facts.urls,
          leaning,
          ({ href, written }) => url(href) || (url(written) && isFair(href, written, leaning)),
        )),
    domain && (({ facts }) => holdsFor(facts.urls, leaning, ({ host }) => domain(host.toLowerCase()))),
  ];
}

/** A URL's spelling may stop a call, but it permits one only where it hides no `..` or other detour. */
function isFair(href: string, written: string, leaning: Leaning): boolean {
  return leaning === 'stops' || href === `${written}/`;
}

function textCondition(
  patterns: readonly string[] | undefined,
  leaning: Leaning,
  textsOf: (subject: Subject) => readonly string[],
): Condition | undefined {
  const matches = patterns && anyOf(patterns.map(caseless(generalPattern)));
  return matches && ((subject) => holdsFor(textsOf(subject), leaning, matches));
}

function parameterCondition(when: When, leaning: Leaning): Condition | undefined {
  if (!when.tool_param_matches) return undefined;
  const tests = Object.entries(when.tool_param_matches).flatMap(
    ([name, pattern]) => textCondition([pattern], leaning, (subject) => textsIn(at(subject.arguments, name))) ?? [],
  );
  return anyOf(tests);
}

function textsIn(value: unknown): string[] {
  return [value]
    .flat()
    .filter((item) => item !== undefined)
    .map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
}

function contextConditions(when: When): (Condition | undefined)[] {
  const { agent_depth: depth, call_count: calls } = when;
  return [
    sessionCondition(when.session_matches),
    depth &&
      (({ subagent }) => {
        // No client says how deep a subagent is.
        const level = subagent === undefined ? 0 : 1;
        return level >= (depth.gte ?? level) && level <= (depth.lte ?? level) && level === (depth.eq ?? level);
      }),
    calls && ((subject) => subject.countCalls(calls.tool ?? '*', subject.now - calls.window, calls.gte) >= calls.gte),
  ];
}
