// The exception that covers one call, and as little else as a policy can say.
import { isWithin } from '../facts/locations.ts';
import type { Facts } from '../facts/types.ts';
import { foldersOf } from '../policy/conditions.ts';
import { literalPath, literalPattern, type NamedTool } from '../policy/patterns.ts';
import type { Subject } from '../policy/subject.ts';
import { CUT } from '../secrets/excerpt.ts';
import { isObject } from '../shared/json.ts';
import { RULES } from '../shared/rules.ts';
import { areLiftable } from './liftable.ts';
import type { Demand } from './verdict.ts';

/** As a policy file spells it. */
export interface Exception {
  readonly rule: string;
  readonly match: { readonly tool: readonly string[]; readonly project?: readonly string[] };
  readonly when?: Readonly<Record<string, unknown>> | undefined;
}

interface Kind {
  readonly facts: keyof Facts;
  readonly literal?: (text: string) => string;
  /** The keys of `when` that can name such facts, the narrowest first. */
  readonly keys: Readonly<Record<string, (facts: Facts) => readonly string[]>>;
}

const COMMANDS: Kind = {
  facts: 'commands',
  keys: { command_matches: (all) => all.commands.map(({ text }) => text.trim()) },
};
const KINDS: readonly Kind[] = [
  COMMANDS,
  {
    facts: 'paths',
    literal: literalPath,
    keys: { path_matches: ({ paths }) => paths.flatMap(({ locations }) => locations) },
  },
  {
    facts: 'urls',
    keys: {
      url_matches: ({ urls }) => urls.map(({ href }) => href),
      domain_matches: ({ urls }) => urls.map(({ host }) => host),
    },
  },
  { facts: 'sql', keys: { sql_matches: ({ sql }) => sql.map(({ text }) => text.trim()) } },
  { facts: 'recipients', keys: { recipient_matches: ({ recipients }) => recipients.map((text) => text.trim()) } },
];
const MAX_ARGUMENT_LENGTH = 200;

/** A sandbox stops nothing: it says where the call runs. */
export function isObstacle({ action }: Pick<Demand, 'action'>): boolean {
  return action !== 'allow' && action !== 'audit' && action !== 'sandbox';
}

/** The exceptions that lift these demands, or a sentence that says why there are none. */
export function exceptionsFor(demands: readonly Demand[], subject: Subject): Exception[] | string {
  const floors = demands.find(({ isFloors }) => isFloors);
  if (floors) return `no exception lifts the floor's rule at ${floors.origin}. Ask an administrator.`;
  const fixed = demands.find(({ ruleId }) => !areLiftable([ruleId]));
  if (fixed?.finding)
    return `no exception is offered for ${fixed.ruleId}. ${fixed.finding.advice ?? RULES[fixed.finding.ruleId].advice}`;
  if (fixed)
    return `no exception lifts the rule at ${fixed.origin}. Edit that file, or read it and run "portcullis trust".`;
  const exceptions: Exception[] = [];
  for (const rule of new Set(demands.map(({ ruleId }) => ruleId))) {
    const abouts = demands.filter(({ ruleId }) => ruleId === rule).map(({ finding }) => finding?.about ?? {});
    for (const about of merged(abouts)) {
      const when = narrowestWhen(about, subject);
      // What lies past a limit was never read, so only the whole command can vouch for it.
      if (!when || (rule === 'past-limit' && !when.command_matches)) {
        return `an exception to ${rule} would have to name a secret, or more than was kept of the call. Write one by hand.`;
      }
      const isEmpty = Object.keys(when).length === 0;
      exceptions.push({ rule, match: matchFor(subject, 'command_matches' in when), when: isEmpty ? undefined : when });
    }
  }
  return [...new Map(exceptions.map((exception) => [JSON.stringify(exception), exception])).values()];
}

/** A command means the same in every tool that runs commands, and something else in every project. */
function matchFor(subject: Subject, namesCommand: boolean): Exception['match'] {
  const { roots, home } = subject.surroundings;
  // The home holds every project.
  const isProject = (folder: string): boolean => !isWithin(home, folder);
  const projectOf = (folder: string): string =>
    roots.find((root) => isProject(root) && isWithin(folder, root)) ?? folder;
  const project = [...new Set(foldersOf(subject).map(projectOf))];
  if (!namesCommand || project.length === 0 || !project.every(isProject)) return { tool: [patternFor(subject)] };
  return { tool: [subject.categories.includes('exec') ? 'exec' : patternFor(subject)], project };
}

/** The pattern for this tool of this server. */
export function patternFor({ server, name }: Pick<NamedTool, 'server' | 'name'>): string {
  return literalPattern(server ? `${server}:${name}` : name);
}

/** Findings about the same kinds of fact share an exception: a command may trip one rule a thousand times. */
function merged(abouts: readonly Partial<Facts>[]): Partial<Facts>[] {
  const groups = new Map<string, Record<string, unknown[]>>();
  for (const about of abouts) {
    const kinds = Object.keys(about).sort().join();
    const group = groups.get(kinds) ?? {};
    for (const kind of Object.keys(about)) group[kind] ??= [];
    for (const [kind, facts] of Object.entries(about)) for (const fact of facts) group[kind]?.push(fact);
    groups.set(kinds, group);
  }
  return [...groups.values()];
}

/** Undefined where the call names things, and none of them is known in full. */
function narrowestWhen(about: Partial<Facts>, subject: Subject): Record<string, unknown> | undefined {
  const facts = { ...subject.facts, ...about };
  const present = KINDS.filter((kind) => facts[kind.facts].length > 0);
  const named = present.filter((kind) => kind.facts in about);
  // A whole command says all that follows from it.
  const isCommandWhole = present.includes(COMMANDS) && conditionOn(COMMANDS, facts) !== undefined;
  const kinds = isCommandWhole ? [COMMANDS, ...named] : present;
  const conditions = kinds.map((kind) => conditionOn(kind, facts));
  const isLost = (kind: Kind): boolean => conditionOn(kind, facts) === undefined;
  if (named.some(isLost) || (kinds.length > 0 && kinds.every(isLost))) return undefined;
  const when = Object.assign({}, ...conditions);
  if (named.length > 0 || isCommandWhole || facts.urls.length + facts.recipients.length + facts.sql.length > 0)
    return when;
  const argument = tellingArgument(subject);
  return argument ? { ...when, tool_param_matches: argument } : when;
}

function conditionOn({ keys, literal = literalPattern }: Kind, facts: Facts): Record<string, string[]> | undefined {
  for (const [key, textsIn] of Object.entries(keys)) {
    const texts = [...new Set(textsIn(facts))];
    if (texts.every(isWhole)) return { [key]: texts.map(literal) };
  }
  return undefined;
}

/** One, because `tool_param_matches` holds as soon as any of its arguments matches. */
function tellingArgument({ arguments: given, facts }: Subject): Record<string, string> | undefined {
  const paths = new Set(facts.paths.map(({ written }) => written));
  const candidates = Object.entries(isObject(given) ? given : {})
    .filter(([, value]) => typeof value === 'string' || typeof value === 'number')
    .map(([name, value]) => [name, String(value)] as const)
    .filter(([, text]) => text.length <= MAX_ARGUMENT_LENGTH && isWhole(text) && !paths.has(text));
  const identifying = candidates.findLast(([name]) => /(id|name|number|key|branch)$/i.test(name));
  const [name, text] = identifying ?? (paths.size === 0 ? candidates[0] : undefined) ?? [];
  return name === undefined ? undefined : { [name]: literalPattern(text ?? '') };
}

/** The log masks secrets and cuts long values, and a pattern made of such text would never match the call. */
function isWhole(text: string): boolean {
  return text !== '' && !/(\[|%5B)redacted:/i.test(text) && !text.endsWith(CUT) && !text.endsWith(encodeURI(CUT));
}
