// What it means that a call carries something from an earlier result.

import type { FactFinding, Facts, PathFact, Surroundings } from '../facts/types.ts';
import { textsIn } from '../shared/json.ts';
import { findingOf, type RuleId } from '../shared/rules.ts';
import { shorten } from '../shared/terminal.ts';
import {
  type Carried,
  carriedInCommand,
  carriedInRecipients,
  carriedInText,
  carriedInUrls,
  contactedByCommands,
  onlyWritesText,
  spellingsOf,
} from './carried.ts';
import type { Labels } from './labels.ts';
import { Project } from './project.ts';
import type { Source } from './rows.ts';
import type { View } from './view.ts';

export interface TaintSubject {
  readonly server: string;
  readonly arguments: unknown;
  readonly facts: Facts;
  readonly surroundings: Surroundings;
  readonly now: number;
  readonly conversation?: string | undefined;
}

interface Suspects {
  readonly place: 'command' | 'contacted' | 'recipient' | 'text';
  readonly values: readonly Carried[];
  readonly about: Partial<Facts>;
}

/** Files that a shell, a build or a pipeline runs. */
const EXECUTED =
  /\.(sh|bash|zsh|fish|ps1|bat|cmd|py|rb|pl|php|[cm]?js|service|plist|desktop)$|\/(makefile|justfile|dockerfile|package\.json|requirements[\w.-]*\.txt|pyproject\.toml|cargo\.toml|build\.rs|go\.mod|gemfile|(docker-)?compose\.ya?ml|\.?mcp\.json|tasks\.json|\.gitlab-ci\.yml|\.\w*(rc|profile))$|\/(\.github\/workflows|\.git\/hooks|\.husky|bin)\//i;
const VALUE_LENGTH = 80;
/** Shorter than this beside a URL, a text is a method or a format, and no body. */
const MIN_BODY_LENGTH = 20;

/** False for most calls, which then need no look at the store. */
export function hasSink({ commands, paths }: Facts, labels: Labels): boolean {
  return labels.outbound || commands.length > 0 || paths.some(isExecutedLater);
}

/**
 * The result that a value came from, or `ifUnknown` where nothing is known of it. The closest spelling decides, so a
 * host that the client used or the person typed stays their own when a page names the domain.
 */
export function taintOf(carried: Carried, view: View, ifUnknown: Source | undefined): Source | undefined {
  const spellings = spellingsOf(carried);
  let source: Source | undefined;
  let tried = 0;
  while (!source && tried < spellings.length) source = view.sourceOf(spellings[tried++] as string);
  source ??= ifUnknown;
  if (!source || source.kind === 'used') return undefined;
  return spellings.slice(0, tried).some((spelling) => view.isTyped(spelling)) ? undefined : source;
}

/** The values of a call that would matter if a page had named them. It takes no look at the store to tell. */
export function suspectsIn(facts: Facts, labels: Labels): Suspects[] {
  const { commands, recipients, contents, paths, urls } = facts;
  const hasBody = labels.outbound && contents.some((text) => text.length >= MIN_BODY_LENGTH);
  const writesProgram = paths.some(isExecutedLater);
  const writesNotes = urls.length === 0 && commands.every(onlyWritesText);
  const watched = [
    ...(hasBody ? carriedInUrls(facts) : []),
    ...(hasBody || writesProgram ? carriedInText(contents) : []),
    ...(writesNotes && writesProgram ? carriedInText(commands.map(({ text }) => text)) : []),
  ];
  const all: Suspects[] = [
    ...(writesNotes ? [] : commands).map(
      (command): Suspects => ({ place: 'command', values: carriedInCommand(command), about: { commands: [command] } }),
    ),
    { place: 'contacted', values: commands.length > 0 ? contactedByCommands(facts) : [], about: { commands } },
    { place: 'recipient', values: labels.outbound ? carriedInRecipients(facts) : [], about: { recipients } },
    { place: 'text', values: watched, about: {} },
  ];
  return all.filter(({ values }) => values.length > 0);
}

export function untrustedFindings(subject: TaintSubject, suspects: readonly Suspects[], view: View): FactFinding[] {
  const overflow = view.latest('overflow');
  if (!overflow && !view.has('untrusted')) return [];
  const project = new Project(subject.facts, subject.surroundings);
  const find = (where: Suspects['place'], ruleId: RuleId): FactFinding[] =>
    suspects.flatMap(({ place, values, about }) => {
      for (const carried of place === where ? values : []) {
        const source = taintOf(carried, view, ruleId === 'taint-match' ? undefined : overflow);
        if (!source || project.has(carried)) continue;
        const value = shorten(carried.value, VALUE_LENGTH);
        const isLost = source.kind === 'overflow';
        const lead = isLost ? `${value} cannot be checked, since there was no room to remember` : `${value}, from`;
        return [traced(ruleId, lead, source, about)];
      }
      return [];
    });
  const inCommands = find('command', 'tainted-command');
  const asking = [
    ...(inCommands.length > 0 ? inCommands : find('contacted', 'tainted-command')),
    ...find('recipient', 'tainted-recipient'),
  ];
  return asking.length > 0 ? asking : find('text', 'taint-match');
}

export function secretFindings(subject: TaintSubject, labels: Labels, view: View): FactFinding[] {
  if (!view.has('secret')) return [];
  const { commands, urls, recipients, categories } = subject.facts;
  // A secret can ride in any argument, whatever its role, and in a key. A shell may also put one together.
  const spellings = commands.flatMap(({ segments }) => segments.flatMap((segment) => segment.spellings));
  const project = new Project(subject.facts, subject.surroundings);
  const text = [...new Set([...textsIn(subject.arguments), ...spellings])].join('\0');
  const found = view.secretIn(text, (secret) => project.isNamedBy(secret));
  if (!found) return [];
  const { source, encoding } = found;
  const namesHost = commands.some((command) => carriedInCommand(command).some(({ kind }) => kind === 'address'));
  // As a service's own token is, in a request for the next page.
  const isHandedBack =
    source.server === subject.server &&
    categories.every((category) => category === 'read') &&
    urls.length + recipients.length + commands.length === 0;
  const ruleId = (labels.outbound || namesHost) && !isHandedBack ? 'secret-exfiltration' : 'taint-match';
  return [traced(ruleId, `a secret${encoding === 'plain' ? '' : ` (${encoding})`}, from`, source, {})];
}

/** Matching text misses a paraphrase. This does not depend on what the call says. */
export function exposureFindings(labels: Labels, view: View): FactFinding[] {
  const secret = labels.outbound && view.latest('secret');
  const text = secret && (view.latest('untrusted') ?? view.latest('overflow'));
  if (!secret || !text) return [];
  return [traced('outbound-after-exposure', `a secret from ${describe(secret)}, and text from`, text, {})];
}

function traced(ruleId: RuleId, lead: string, source: Source, about: Partial<Facts>): FactFinding {
  return { ...findingOf(ruleId, `${lead} ${describe(source)}`), sourceCallId: source.callId, about };
}

function describe({ server, tool, location, seenAt }: Source): string {
  const time = new Date(seenAt).toISOString().replace(/\.\d+/, '');
  return `${server}:${tool}${location && ` (${shorten(location, VALUE_LENGTH)})`} at ${time}`;
}

function isExecutedLater({ access, target }: PathFact): boolean {
  return (access === 'write' || access === 'append') && EXECUTED.test(target);
}
