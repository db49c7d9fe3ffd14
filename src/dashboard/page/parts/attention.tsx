import type { JSX } from 'preact';
import type { PolicyView, Pulse } from '../../shapes.ts';
import { counted } from '../format.ts';
import type { Tone } from '../outcomes.ts';
import { hrefOf } from '../route.ts';
import { useLoaded } from '../server.ts';
import { Icon } from './icon.tsx';

export function Attention({ pulse }: { pulse: Pulse }): JSX.Element | null {
  const policy = useLoaded<PolicyView>('policy', pulse.policy).value;
  const [warnings, pins] = [policy?.warnings.length ?? 0, pulse.pins.length];
  const waiting = pulse.approvals.filter((approval) => approval.waiting).length;
  const late = pulse.approvals.length - waiting;
  const all: [isDue: unknown, view: string, tone: Tone, text: string][] = [
    [waiting, 'approvals', 'held', `${counted(waiting, 'call')} waiting for your approval`],
    [late, 'approvals', 'error', `${counted(late, 'request')} still open for a retry`],
    [pins, 'pins', 'flagged', `${counted(pins, 'tool definition')} to review`],
    [policy?.error, 'policy', 'blocked', 'The policy has an error, so no server can start'],
    [warnings, 'policy', 'flagged', `${counted(warnings, 'warning')} about the policy`],
    [
      policy?.inForce?.mode === 'observe',
      'policy',
      'observed',
      'Observe mode: calls are recorded, and none is stopped',
    ],
  ];
  const due = all.filter(([isDue]) => isDue);
  if (due.length === 0) return null;
  return (
    <section class="attention" aria-label="Needs attention">
      {due.map(([, view, tone, text]) => (
        <a key={text} class={`notice ${tone}`} href={hrefOf(view)}>
          {text} <Icon name="next" />
        </a>
      ))}
    </section>
  );
}
