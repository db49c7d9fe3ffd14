import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { realLocation } from '../facts/locations.ts';
import { expandHome } from '../facts/paths.ts';
import type { ToolHints } from '../facts/types.ts';
import { UserError } from '../shared/errors.ts';
import {
  defaultSetting,
  GUARD_SETTINGS,
  type GuardSetting,
  RULE_IDS,
  type RuleId,
  UNLIFTABLE,
} from '../shared/rules.ts';
import { MODES, type Mode, UNDO_LIMITS, type UndoLimits } from '../shared/types.ts';
import { describeUnknown } from '../shared/words.ts';
import type { Limits } from '../wire/messages.ts';
import { allOf, type Condition, compileMatch, compileWhen, projectCondition } from './conditions.ts';
import { noticesOf, type PolicyText } from './lookup.ts';
import { type Parser, parseAnew } from './parse-cache.ts';
import { anyTool, byTool, type NamedTool, toolPattern } from './patterns.ts';
import { locate } from './positions.ts';
import { type PolicyFile, profilesOf, RuleSet, ruleIdsOf, type View } from './rule-set.ts';
import type { PolicyDocument } from './schema.ts';
import { type ServiceOverrides, type Services, servicesOf } from './services.ts';
import type { Caller, Subject } from './subject.ts';

/** What flags and the environment say, which beats the files. */
export interface PolicyOverrides extends ServiceOverrides {
  readonly mode?: Mode | undefined;
  readonly profile?: string | undefined;
  readonly root?: string | undefined;
}

/** The policy in force: every file, flag and default, merged and compiled. */
export interface Policy extends Services {
  readonly files: readonly PolicyFile[];
  readonly warnings: readonly string[];
  readonly mode: Mode;
  /** Nothing is stopped: the mode is `observe`, and no floor says otherwise. */
  readonly observes: boolean;
  readonly floor?: Floor;
  readonly profile: string;
  readonly root: string | undefined;
  readonly allowlist: readonly string[];
  readonly guards: Readonly<Record<RuleId, GuardSetting>>;
  /** What a rule does with a finding that is often meant. */
  mildSetting(ruleId: RuleId): GuardSetting;
  readonly ruleSets: readonly RuleSet[];
  readonly exceptions: readonly {
    readonly ruleId: string;
    readonly applies: (caller: Caller) => boolean;
    readonly holds: Condition;
  }[];
  /** The tool patterns of `call_count` that match a tool, each with the most that any rule counts up to, and looks back. */
  readonly counted: (
    tool: NamedTool,
  ) => readonly { readonly pattern: string; readonly upTo: number; readonly windowMs: number }[];
  readonly refusal: 'error' | 'result';
  readonly secretReplies: 'pass' | 'mask' | 'block';
  readonly limits: Limits;
  readonly audit: { readonly fsync: boolean; readonly maxAgeMs: number; readonly maxBytes: number };
  /** Undefined where it is switched off. */
  readonly undo: UndoLimits | undefined;
  readonly pins: boolean;
  readonly taint: boolean;
  hintsFor(tool: NamedTool): ToolHints;
  /** Undefined where the policy leaves the guess alone. */
  labelsFor(tool: NamedTool): { readonly untrusted: boolean | undefined; readonly outbound: boolean | undefined };
}

/** An administrator's policy. With a `problem` it has no rules, and refuses every call. */
export interface Floor extends Policy {
  readonly path: string;
  readonly problem?: string;
}

const UNTRUSTED = 'is not trusted, so it can only tighten the policy. Read it, then run "portcullis trust".';

export async function compilePolicy(
  texts: readonly PolicyText[],
  overrides: PolicyOverrides,
  parse: Parser = parseAnew,
): Promise<Policy> {
  const files: PolicyFile[] = [];
  for (const { text, ...file } of texts) {
    const parsed = await parse(file.path, text);
    files.push({ ...parsed, ...file, locate: (keys) => locate(file.path, parsed.lines, keys) });
  }
  const trusted = files.filter((file) => file.trusted);
  const strangers = files.filter((file) => !file.trusted).map((file) => file.document);
  const first = <Value>(pick: (document: PolicyDocument, file: PolicyFile) => Value | undefined): Value | undefined =>
    trusted.map((file) => pick(file.document, file)).find((value) => value !== undefined);
  const home = realLocation(homedir());
  const root = overrides.root ?? first((document, file) => document.root && beside(file, document.root, home));

  const ownMode = first((document) => document.mode) ?? 'protect';
  const mode =
    overrides.mode ??
    strictest(
      MODES,
      ownMode,
      strangers.map((document) => document.mode),
    );
  const guardSetting = (id: RuleId, isOftenMeant = false): GuardSetting => {
    if (id === UNLIFTABLE) return 'deny';
    const own = first((document) => document.guards?.[id]) ?? defaultSetting(id, mode, isOftenMeant);
    return strictest(
      GUARD_SETTINGS,
      own,
      strangers.map((document) => document.guards?.[id]),
    );
  };
  const profiles = chooseProfiles(files, overrides.profile);
  const hintsOn = byTool(
    trusted
      .flatMap((file) => Object.entries(file.document.tools ?? {}))
      .map(([pattern, hint]) => ({ matches: toolPattern(pattern), hint })),
  );
  const ruleIds = [...RULE_IDS, ...trusted.flatMap((file) => ruleIdsOf(file.document))];
  const exceptions = trusted.flatMap((file) => compileExceptions(file, ruleIds, home, viewOf(file, root)));
  const triesToLift =
    exceptions.some(({ ruleId }) => ruleId === UNLIFTABLE) ||
    trusted.some(({ document }) => (document.guards?.[UNLIFTABLE] ?? 'deny') !== 'deny');
  const taint = first((document) => document.taint);
  const [isUntrusted, isOutbound] = [label(taint?.untrusted, taint?.trusted), label(taint?.outbound, taint?.local)];

  return {
    files,
    warnings: [
      ...files.flatMap(noticesOf),
      ...files.flatMap((file) => (file.trusted ? [] : `${file.path} ${UNTRUSTED}`)),
      ...(triesToLift ? [`nothing lifts ${UNLIFTABLE}, so what the policy says of it has no effect.`] : []),
    ],
    mode,
    observes: mode === 'observe',
    profile: overrides.profile ?? profiles[0] ?? 'default',
    root,
    allowlist: trusted.flatMap((file) =>
      (file.document.allowlist?.paths ?? []).map((path) => beside(file, path, home)),
    ),
    guards: Object.fromEntries(RULE_IDS.map((id) => [id, guardSetting(id)])) as Policy['guards'],
    mildSetting: (id) => guardSetting(id, true),
    ruleSets: files.map((file, index) => new RuleSet(file, profiles[index] ?? '', home, viewOf(file, root))),
    exceptions: exceptions.filter(({ ruleId }) => ruleId !== UNLIFTABLE),
    counted: countedPatterns(files),
    ...servicesOf(
      trusted.map((file) => file.document),
      overrides,
    ),
    refusal: first((document) => document.refusal) ?? 'error',
    secretReplies: first((document) => document.secrets?.replies) ?? (mode === 'strict' ? 'mask' : 'pass'),
    limits: {
      messageBytes: first((document) => document.limits?.message_size) ?? 64 * 2 ** 20,
      depth: first((document) => document.limits?.depth) ?? 128,
    },
    audit: {
      fsync: first((document) => document.audit?.fsync) ?? false,
      maxAgeMs: first((document) => document.audit?.max_age) ?? 90 * 86_400_000,
      maxBytes: first((document) => document.audit?.max_size) ?? 1e9,
    },
    undo:
      first((document) => document.undo?.enabled) === false
        ? undefined
        : {
            callBytes: first((document) => document.undo?.max_call) ?? UNDO_LIMITS.callBytes,
            maxBytes: first((document) => document.undo?.max_size) ?? UNDO_LIMITS.maxBytes,
            maxAgeMs: first((document) => document.undo?.max_age) ?? UNDO_LIMITS.maxAgeMs,
          },
    pins: first((document) => document.pins?.enabled) ?? true,
    taint: taint?.enabled ?? true,
    labelsFor: (tool) => ({ untrusted: isUntrusted(tool), outbound: isOutbound(tool) }),
    hintsFor(tool) {
      const fitting = hintsOn(tool).map(({ hint }) => hint);
      return {
        categories: fitting.find((hint) => hint.categories)?.categories,
        arguments: Object.assign({}, ...fitting.reverse().map((hint) => hint.arguments)),
      };
    },
  };
}

/** Where both lists name a tool, the careful one wins. */
function label(careful: readonly string[] = [], lax: readonly string[] = []): (tool: NamedTool) => boolean | undefined {
  const [holds, doesNot] = [anyTool(careful), anyTool(lax)];
  return (tool) => {
    if (holds(tool)) return true;
    return doesNot(tool) ? false : undefined;
  };
}

export function strictest<Word>(order: readonly Word[], own: Word, others: readonly (Word | undefined)[]): Word {
  return order.findLast((word) => word === own || others.includes(word)) ?? own;
}

/** The profile that each file uses: the one asked for where the file has it, else the file's own default. */
function chooseProfiles(files: readonly PolicyFile[], asked: string | undefined): string[] {
  const namesIn = (file: PolicyFile): string[] => Object.keys(profilesOf(file.document) ?? {});
  const known = files.flatMap(namesIn);
  if (asked !== undefined && !(known.length > 0 ? known : ['default']).includes(asked)) {
    throw new UserError(
      `${files[0]?.path}: ${describeUnknown('profile', asked, known.length > 0 ? known : ['default'])}`,
    );
  }
  return files.map((file) => {
    const names = namesIn(file);
    const named = file.document.default_profile ?? file.document.default_role;
    const profile = asked !== undefined && names.includes(asked) ? asked : (named ?? 'default');
    if (names.includes(profile) || (names.length === 0 && profile === 'default')) return profile;
    const cause = named ? describeUnknown('profile', named, names) : 'none is named "default". Set default_profile.';
    throw new UserError(`${file.locate([named ? 'default_profile' : 'profiles'])}: ${cause}`);
  });
}

function beside(file: PolicyFile, path: string, home: string): string {
  return realLocation(expandHome(path, home), dirname(file.path));
}

/** For a file from above, relative patterns start at its own folder in place of the working directory. */
function viewOf({ path, subfolder }: PolicyFile, root: string | undefined): View {
  if (subfolder === undefined) return (subject) => subject;
  // A stated root counts wherever the client starts.
  const instead = [realLocation(dirname(path)), ...(root === undefined ? [] : [realLocation(root)])];
  return (subject) => {
    const anchors = subject.surroundings.anchors.flatMap((anchor) => (anchor === subfolder ? instead : anchor));
    return { ...subject, surroundings: { ...subject.surroundings, anchors } };
  };
}

function compileExceptions(
  file: PolicyFile,
  ruleIds: readonly string[],
  home: string,
  view: View,
): Policy['exceptions'] {
  return (file.document.exceptions ?? []).map(({ rule, match, when, expires_at = Number.POSITIVE_INFINITY }, index) => {
    if (!ruleIds.includes(rule)) {
      const path = ['exceptions', index, 'rule'];
      throw new UserError(`${file.locate(path)}: ${path.join('.')}: ${describeUnknown('rule', rule, ruleIds)}`);
    }
    const [applies, holds] = [compileMatch(match), compileWhen(when, 'permits', home)];
    const isHere = match?.project && projectCondition(match.project.map((path) => beside(file, path, home)));
    const conditions = [applies, isHere, (subject: Subject) => holds(view(subject))];
    return { ruleId: rule, applies, holds: allOf<Subject>([({ now }) => now < expires_at, ...conditions]) };
  });
}

function countedPatterns(files: readonly PolicyFile[]): Policy['counted'] {
  const conditions = files
    .flatMap(({ document }) => [
      ...(document.policies ?? []).flatMap((policy) => policy.rules ?? []),
      ...(document.exceptions ?? []),
    ])
    .flatMap((rule) => rule.when?.call_count ?? []);
  const counted = new Map<string, { pattern: string; upTo: number; windowMs: number }>();
  for (const { tool: pattern = '*', gte, window } of conditions) {
    const { upTo = 0, windowMs = 0 } = counted.get(pattern) ?? {};
    counted.set(pattern, { pattern, upTo: Math.max(upTo, gte), windowMs: Math.max(windowMs, window) });
  }
  return byTool([...counted.values()].map((entry) => ({ ...entry, matches: toolPattern(entry.pattern) })));
}
