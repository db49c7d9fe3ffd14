import type { JSX } from 'preact';
import { printable } from '../../../shared/terminal.ts';
import { BUILTIN } from '../../../shared/types.ts';
import type { Outcome } from '../../outcome.ts';
import type { CallLine } from '../../shapes.ts';
import { clock } from '../format.ts';
import { LOOKS, remarkOn } from '../outcomes.ts';
import { hrefOf } from '../route.ts';

interface Props {
  readonly call: CallLine;
  readonly href?: string;
  readonly isSelected?: boolean;
  /** Its client is named above it. */
  readonly isInConversation?: boolean;
}

export function CallRow({
  call,
  href = hrefOf('calls', { call: call.callId }),
  isSelected,
  isInConversation,
}: Props): JSX.Element {
  const { timestamp, outcome, server, tool, subagent, summary, detail, ruleIds, marks } = call;
  const source = server !== BUILTIN ? server : isInConversation ? undefined : call.client;
  const ofFiles = marks.findLast((mark) => mark !== 'asked');
  const why = [remarkOn(call), ruleIds.join(', ')].filter(Boolean).join(' · ');
  return (
    <a class="call" href={href} aria-current={isSelected}>
      <time dateTime={timestamp}>{clock(timestamp)}</time>
      <span class="what clip">
        <code>{printable(summary || tool)}</code> <span class="quiet">{printable(detail)}</span>
      </span>
      <span class="why">
        {why && <span class="quiet clip">{why}</span>}
        {ofFiles && <span class="tag changed">{LOOKS[ofFiles].label.toLowerCase()}</span>}
      </span>
      <span class="name quiet clip">{[tool, source, subagent && 'subagent'].filter(Boolean).join(' · ')}</span>
      <OutcomeBadge outcome={outcome} />
    </a>
  );
}

export function OutcomeBadge({ outcome }: { outcome: Outcome }): JSX.Element {
  const { tone, label, about } = LOOKS[outcome];
  return (
    <span class={`badge ${tone}`} title={about}>
      {label}
    </span>
  );
}
