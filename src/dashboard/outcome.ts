// What became of a call. Every row, count and chart takes it from here.
import type { Clearance } from '../audit/entry.ts';
import type { AuditRecord } from '../audit/records.ts';

/** A call has exactly one of these, so their counts add up. */
export const OUTCOMES = [
  'allowed',
  'error',
  'flagged',
  'redacted',
  'observed',
  'prompted',
  'approved',
  'held',
  'abandoned',
  'blocked',
] as const;
/** A record that is no call of a tool, such as an undo, is `noted`. It is in no total. */
export type Outcome = (typeof OUTCOMES)[number] | 'noted';

/** What may be true of a call, whatever its outcome. */
export const MARKS = ['asked', 'changed', 'undone'] as const;
export type Mark = (typeof MARKS)[number];

export type Counts = Record<Outcome | Mark, number>;

interface Telling extends Pick<AuditRecord, 'phase' | 'method' | 'tool' | 'mode' | 'decision' | 'action'> {
  readonly approval?: Clearance['approval'] | undefined;
}

/** What a record can tell of its call. A call's signs are the union of its records', so they can be read in any order. */
export const SIGNS = {
  noCall: 1,
  held: 2,
  handedOver: 4,
  ended: 8,
  asked: 16,
  approved: 32,
  prompted: 64,
  observed: 128,
  blocked: 256,
  redacted: 512,
  flagged: 1024,
  error: 2048,
} as const;

/** The first that a call has is its outcome. */
const NOTABLE = ['approved', 'prompted', 'observed', 'redacted', 'flagged', 'error'] as const;
/** Whatever reaches a resource goes by the first name. A message that could not be read has no method. */
const CALLS = { tools: ['resources/read', 'prompts/get'], methods: ['tools/call', ''] };

export function signsOf({ phase, method, tool, mode, decision, action, approval }: Telling): number {
  // It serves a retry, which is another call. This one stays refused.
  if (approval?.late) return SIGNS.asked;
  let signs = 0;
  if (phase === 'request' && !CALLS.methods.includes(method) && !CALLS.tools.includes(tool)) return SIGNS.noCall;
  if (decision === 'held') signs |= phase === 'request' ? SIGNS.held : SIGNS.handedOver;
  else if (phase === 'decision' || phase === 'response') signs |= SIGNS.ended;
  if (decision !== 'allowed' && decision !== 'held') signs |= SIGNS[decision] || SIGNS.error;
  if (mode === 'observe' && decision === 'flagged' && action !== 'allow' && action !== 'audit') signs |= SIGNS.observed;
  if (!approval) return decision === 'held' && action === 'approve' ? signs | SIGNS.asked : signs;
  if (approval.granted === true) signs |= SIGNS.approved;
  // Only the call's running was seen. A person may have said yes, or a setting of the client.
  else if (approval.approver === 'client' && decision === 'allowed') signs |= SIGNS.prompted;
  return signs | SIGNS.asked;
}

/** `isOrphaned`: the process that held it is gone. */
export function outcomeOf(signs: number, isOrphaned: boolean): Outcome {
  if (signs === 0 || signs === SIGNS.ended) return 'allowed';
  if (signs & SIGNS.noCall) return 'noted';
  if (signs & SIGNS.blocked) return 'blocked';
  if (signs & SIGNS.held && !(signs & SIGNS.ended)) return isOrphaned && isWaiting(signs) ? 'abandoned' : 'held';
  return NOTABLE.find((outcome) => signs & SIGNS[outcome]) ?? 'allowed';
}

/** In a process of ours. One that was handed to the client's prompt needs none. */
export function isWaiting(signs: number): boolean {
  return (signs & (SIGNS.held | SIGNS.handedOver | SIGNS.ended | SIGNS.blocked)) === SIGNS.held;
}

export function noCounts(): Counts {
  return Object.fromEntries([...OUTCOMES, 'noted', ...MARKS].map((name) => [name, 0])) as Counts;
}

export function totalOf(counts: Counts, outcomes: readonly Outcome[] = OUTCOMES): number {
  return outcomes.reduce((total, outcome) => total + counts[outcome], 0);
}
