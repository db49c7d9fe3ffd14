// The words and colours for what became of a call.
import type { Action } from '../../shared/types.ts';
import type { Mark, Outcome } from '../outcome.ts';
import type { CallLine } from '../shapes.ts';

/** A class of the style sheet, which gives a colour. */
export type Tone = Exclude<Outcome, 'noted'> | 'changed';

export const LOOKS: Readonly<Record<Outcome | Mark, { label: string; tone: Tone; about: string }>> = {
  allowed: { label: 'Allowed', tone: 'allowed', about: 'No rule objected' },
  error: { label: 'Failed', tone: 'error', about: 'It was allowed, and the tool reported a failure' },
  flagged: { label: 'Flagged', tone: 'flagged', about: 'It ran, and is worth a look' },
  redacted: { label: 'Redacted', tone: 'redacted', about: 'It ran, and a secret in its reply was masked' },
  observed: { label: 'Would have stopped', tone: 'observed', about: 'It ran, because observe mode stops nothing' },
  prompted: {
    label: 'Ran after prompt',
    tone: 'prompted',
    about: 'The client ran it after its own prompt, and did not say who answered',
  },
  approved: { label: 'Approved', tone: 'approved', about: 'It ran because a person said yes' },
  held: { label: 'Held', tone: 'held', about: 'It waits, or no answer to it was seen' },
  abandoned: { label: 'Abandoned', tone: 'abandoned', about: 'The process that held it ended before it was cleared' },
  blocked: { label: 'Blocked', tone: 'blocked', about: 'It was refused, or its reply was withheld' },
  noted: { label: 'Not a call', tone: 'error', about: 'Another record of the log, such as an undo or a changed tool' },
  asked: { label: 'Asked', tone: 'held', about: 'It needed a yes, whatever came of that' },
  changed: { label: 'Made changes', tone: 'changed', about: 'It changed files, and what it replaced is saved' },
  undone: { label: 'Undone', tone: 'changed', about: 'Its changes were taken back, wholly or in part' },
};

export function wouldHave(action: Action | 'ask'): string {
  const deeds: Partial<Record<typeof action, string>> = { deny: 'blocked', approve: 'asked', ask: 'asked' };
  return `would have ${deeds[action] ?? 'held'}`;
}

/** What the outcome leaves unsaid. */
export function remarkOn({ outcome, approval, action }: CallLine): string | undefined {
  if (outcome === 'observed') return action === 'deny' ? undefined : wouldHave(action);
  if (outcome === 'held') return approval?.approver === 'client' ? 'no answer seen' : 'waiting';
  if (outcome !== 'blocked' || !approval || approval.granted) return undefined;
  if (approval.granted === false) return 'you said no';
  return approval.approver === 'client' ? 'the client declined' : 'nobody answered';
}
