// An administrator's policy. It is evaluated beside the user's, and nothing of the user's is an input to it.
import { messageOf } from '../shared/errors.ts';
import { GUARD_RULES, type GuardSetting, RULE_IDS, type RuleId, UNLIFTABLE } from '../shared/rules.ts';
import { MODES } from '../shared/types.ts';
import { parseAnew } from './parse-cache.ts';
import { compilePolicy, type Floor, type Policy, strictest } from './policy.ts';
import type { ServiceOverrides } from './services.ts';
import { readPolicyFile } from './vacancy.ts';

/** Spelled out, since a project can set `ProgramData`. */
const PATHS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/portcullis/policy.yaml',
  win32: 'C:\\ProgramData\\portcullis\\policy.yaml',
};
export const FLOOR_PATH = PATHS[process.platform] ?? '/etc/portcullis/policy.yaml';
const SECRET_REPLIES = ['pass', 'mask', 'block'] as const;

export type FloorText = { readonly text: string } | { readonly problem: string } | undefined;

/** No copy stands in for it: any that we could keep would be the user's to edit. */
export function readFloor(): FloorText {
  try {
    const { text, vacancy } = readPolicyFile(FLOOR_PATH);
    if (vacancy === 'missing') return undefined;
    return vacancy ? { problem: `${FLOOR_PATH}: it is ${vacancy}.` } : { text };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

/** It is parsed at every start, for the same reason. Of the environment it takes only the key to its judge. */
export async function compileFloor(
  found: FloorText,
  { providers = {} }: ServiceOverrides = {},
): Promise<Floor | undefined> {
  if (!found) return undefined;
  if ('problem' in found) return { ...(await compilePolicy([], {})), path: FLOOR_PATH, problem: found.problem };
  try {
    const keys = Object.fromEntries(Object.entries(providers).map(([name, { apiKey }]) => [name, { apiKey }]));
    const floor = await compilePolicy(
      [{ path: FLOOR_PATH, text: found.text, trusted: true }],
      { providers: keys },
      parseAnew,
    );
    const { mode, guards } = floor.files[0]?.document ?? {};
    // It demands only what it says, and a mode speaks for every built-in rule. Without `self-protection` an agent could
    // answer its questions, or take the hook away.
    const ifSaid = (id: RuleId, setting: GuardSetting): GuardSetting =>
      mode || guards?.[id] || id === UNLIFTABLE ? setting : 'off';
    return {
      ...floor,
      path: FLOOR_PATH,
      guards: Object.fromEntries(RULE_IDS.map((id) => [id, ifSaid(id, floor.guards[id])])) as Policy['guards'],
      mildSetting: (id) => ifSaid(id, floor.mildSetting(id)),
    };
  } catch (error) {
    return compileFloor({ problem: messageOf(error) });
  }
}

/** The user's policy, with whatever the floor's rules depend on put out of the user's reach. */
export function withFloor(own: Policy, floor: Floor | undefined): Policy {
  if (!floor) return own;
  if (floor.mode === 'observe') return { ...own, floor };
  const said = floor.files[0]?.document ?? {};
  const mode = strictest(MODES, own.mode, [said.mode]);
  const usesAny = (isOfKind: (id: RuleId) => boolean): boolean =>
    RULE_IDS.some((id) => isOfKind(id) && floor.guards[id] !== 'off');
  const isPinRule = (id: RuleId): boolean => id.startsWith('tool-') || id === 'unpinned-tool';
  const isTaintRule = (id: RuleId): boolean =>
    !Object.hasOwn(GUARD_RULES, id) && !isPinRule(id) && id !== 'unsaved-loss';
  const needsPins = floor.pins && (said.pins?.enabled || usesAny(isPinRule));
  const needsTaint = floor.taint && (said.taint?.enabled || usesAny(isTaintRule));
  const needsUndo = said.undo?.enabled || floor.guards['unsaved-loss'] !== 'off';
  // Under `observe` the user's side still withholds nothing and tells nobody.
  const acting = mode === 'observe' ? undefined : own;
  const judge = floor.judge ?? own.judge;
  return {
    ...own,
    floor,
    mode,
    observes: false,
    pins: own.pins || Boolean(needsPins),
    taint: own.taint || Boolean(needsTaint),
    undo: own.undo ?? (needsUndo ? floor.undo : undefined),
    labelsFor(tool) {
      if (!needsTaint) return own.labelsFor(tool);
      const [users, floors] = [own.labelsFor(tool), floor.labelsFor(tool)];
      return { untrusted: users.untrusted || floors.untrusted, outbound: users.outbound || floors.outbound };
    },
    judge: judge && { ...judge, results: Boolean(floor.judge?.results || acting?.judge?.results) },
    approval: {
      mode: own.approval.mode === 'none' ? 'none' : (said.approval?.mode ?? own.approval.mode),
      timeoutMs: Math.min(own.approval.timeoutMs, said.approval?.timeout ?? Number.POSITIVE_INFINITY),
    },
    notify: acting?.notify,
    secretReplies: strictest(SECRET_REPLIES, floor.secretReplies, [acting?.secretReplies]),
    limits: {
      messageBytes: Math.min(own.limits.messageBytes, said.limits?.message_size ?? Number.POSITIVE_INFINITY),
      depth: Math.min(own.limits.depth, said.limits?.depth ?? Number.POSITIVE_INFINITY),
    },
    audit: {
      fsync: own.audit.fsync || floor.audit.fsync,
      maxAgeMs: Math.max(own.audit.maxAgeMs, said.audit?.max_age ?? 0),
      maxBytes: Math.max(own.audit.maxBytes, said.audit?.max_size ?? 0),
    },
  };
}
