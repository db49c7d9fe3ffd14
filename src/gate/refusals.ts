import { distinct, reasonOf } from '../engine/explain.ts';
import type { Demand } from '../engine/verdict.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { messageOf } from '../shared/errors.ts';
import { printable, shorten } from '../shared/terminal.ts';
import { describeHolder, type LockHolder } from '../store/lock-holder.ts';
import { StoreError } from '../store/store.ts';

export interface Grounds {
  readonly ruleIds: readonly string[];
  readonly reasons: readonly string[];
}

/** Why a call or its result goes no further. Every word of it may reach the model. */
export interface Refusal extends Grounds {
  /** A call is `abandoned` where the client or the server gave it up, and `uncleared` where it lacks a yes. */
  readonly kind: 'denied' | 'withheld' | 'uncleared' | 'abandoned';
  /** What the model can do about it, as a sentence. */
  readonly note?: string | undefined;
}

const HEADINGS: Readonly<Record<Refusal['kind'], (tool: string) => string>> = {
  denied: (tool) => `Portcullis refused ${tool}.`,
  withheld: (tool) => `${tool} ran, but Portcullis withheld its reply.`,
  uncleared: (tool) => `Portcullis did not run ${tool}.`,
  abandoned: (tool) => `Portcullis did not run ${tool}.`,
};

export const NOT_APPROVED = 'It needs an approval that was not given.';

export function refusalText(tool: string, { kind, ruleIds, reasons, note }: Refusal): string {
  const heading = HEADINGS[kind](printable(shorten(tool, 100)));
  return `${heading} ${sentences(note ? [...reasons, note] : reasons)} (${ruleIds.join(', ')})`;
}

export function groundsOf(demands: readonly Demand[], redactor: Redactor): Grounds {
  const named = distinct(demands);
  return { ruleIds: named.map(({ ruleId }) => ruleId), reasons: named.map((demand) => reasonOf(demand, redactor)) };
}

/** The cause stays with the person: it names files of ours. A process that holds the lock is named to both. */
export function unrecorded(kind: Refusal['kind'], holder: LockHolder | undefined): Refusal {
  const reasons = ['The audit log cannot be written', ...(holder ? [describeHolder(holder)] : [])];
  return { kind, ruleIds: ['audit-unavailable'], reasons };
}

/** Tells the person that we could not do something, and says why in words that are fit for the model. */
export function faultOf(
  tell: (text: string) => void,
  task: string,
  error: unknown,
): { ruleId: string; reason: string } {
  tell(`cannot ${task}: ${messageOf(error)}`);
  if (!(error instanceof StoreError)) {
    return { ruleId: 'internal-error', reason: 'A fault in Portcullis kept it from reaching a decision' };
  }
  const cause = messageOf(error).replace(/^.*?state\.db: /, '');
  return { ruleId: 'state-unavailable', reason: `Its state.db cannot be used: ${cause}` };
}

export function sentences(reasons: readonly string[]): string {
  return reasons.map((reason) => (/[.!?]$/.test(reason) ? reason : `${reason}.`)).join(' ');
}

/** For a record that has more to say than why. */
export function withNote(grounds: Grounds, note: string | undefined): Grounds {
  return note === undefined ? grounds : { ...grounds, reasons: [...grounds.reasons, note] };
}
