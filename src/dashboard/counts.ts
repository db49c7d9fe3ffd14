// What is counted over many calls.

import { made } from '../shared/maps.ts';
import type { Activity, CallFilter } from './activity.ts';
import { linesOf, whoseOf } from './calls.ts';
import type { IndexedCall, IndexedConversation } from './log-index.ts';
import { type Counts, noCounts, OUTCOMES, type Outcome, totalOf } from './outcome.ts';
import type { Period } from './periods.ts';
import type { ConversationPage, Names, Overview, Tally } from './shapes.ts';

interface Gathering {
  readonly counts: Counts;
  readonly servers: Set<string>;
  readonly newest: IndexedCall;
  oldest: IndexedCall;
  /** The newest first. */
  readonly notable: IndexedCall[];
}

const TOP = 8;
const MAX_NAMES = 1000;
const NOTABLE_CALLS = 6;
/** A conversation's card leaves these to its counts. */
const ORDINARY: readonly Outcome[] = ['allowed', 'error', 'flagged'];

/** Each count is of the list that its chip would open: an outcome's takes the place of the chosen ones, as a mark's does. */
export async function tallyOf(activity: Activity, filter: CallFilter): Promise<Tally> {
  const counts = noCounts();
  let newest: IndexedCall | undefined;
  await activity.walk({ ...filter, outcomes: [...OUTCOMES, 'noted'], mark: undefined }, (call, outcome) => {
    count(activity, counts, call, outcome);
    newest ??= call;
  });
  const whose = newest && filter.conversation ? whoseOf(activity.index, newest.conversation) : undefined;
  return { counts, whose };
}

export async function overviewOf(activity: Activity, { since, stepMs, steps }: Period): Promise<Overview> {
  const buckets = Array.from({ length: steps }, (_, bar) => ({ start: since + bar * stepMs, counts: noCounts() }));
  const [totals, servers, rules] = [noCounts(), new Map<string, Counts>(), new Map<string, Counts>()];
  await activity.walk({ since }, ({ time, server, ruleIds }, outcome) => {
    // One from the future, after the clock was set back, is in the lists too.
    const { counts } = buckets[Math.min(steps - 1, Math.floor((time - since) / stepMs))] as { counts: Counts };
    counts[outcome]++;
    totals[outcome]++;
    made(servers, server, noCounts)[outcome]++;
    for (const ruleId of ruleIds) made(rules, ruleId, noCounts)[outcome]++;
  });
  return { stepMs, buckets, totals, servers: top(servers), rules: top(rules) };
}

/** The one that made a call last comes first. */
export async function conversationsOf(
  activity: Activity,
  since: number,
  offset: number,
  limit: number,
): Promise<ConversationPage> {
  const { index } = activity;
  const [totals, all] = [noCounts(), new Map<IndexedConversation, Gathering>()];
  await activity.walk({ since }, (call, outcome) => {
    const own = made(all, call.conversation, () => {
      return { counts: noCounts(), servers: new Set<string>(), newest: call, oldest: call, notable: [] };
    });
    count(activity, totals, call, outcome);
    count(activity, own.counts, call, outcome);
    own.servers.add(call.server);
    own.oldest = call;
    // What a rule or a person had a say in is not pushed out by a day of edits.
    const isEventful = !ORDINARY.includes(outcome) || activity.marksOf(call).includes('undone');
    if (own.notable.length < NOTABLE_CALLS && isEventful) own.notable.push(call);
  });
  const conversations = [...all].slice(offset, offset + limit).map(([conversation, own]) => ({
    ...whoseOf(index, conversation),
    servers: [...own.servers].sort(),
    firstAt: own.oldest.time,
    lastAt: own.newest.time,
    counts: own.counts,
    notable: linesOf(activity, own.notable.length > 0 ? own.notable.reverse() : [own.newest]),
  }));
  return { conversations, total: all.size, totals, isNew: index.isWhole && index.calls.length === 0 };
}

/** What the filters offer. */
export async function namesIn(activity: Activity, { since, conversation, server }: CallFilter): Promise<Names> {
  const [servers, tools, rules] = [new Set<string>(), new Set<string>(), new Set<string>()];
  await activity.walk({ since, conversation }, (call) => {
    servers.add(call.server);
    if (server && call.server !== server) return;
    tools.add(call.tool);
    for (const ruleId of call.ruleIds) rules.add(ruleId);
  });
  const sorted = (names: Set<string>): string[] => [...names].slice(0, MAX_NAMES).sort();
  return { server: sorted(servers), tool: sorted(tools), rule: sorted(rules) };
}

function count(activity: Activity, counts: Counts, call: IndexedCall, outcome: Outcome): void {
  counts[outcome]++;
  if (outcome !== 'noted') for (const mark of activity.marksOf(call)) counts[mark]++;
}

function top(all: ReadonlyMap<string, Counts>): Overview['servers'] {
  const named = [...all].map(([name, counts]) => ({ name, counts }));
  return named.sort((one, other) => totalOf(other.counts) - totalOf(one.counts)).slice(0, TOP);
}
