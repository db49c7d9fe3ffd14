// Every count is a link to the list that it counts.
import type { JSX } from 'preact';
import { type Counts, MARKS, type Mark, OUTCOMES, type Outcome, totalOf } from '../../outcome.ts';
import { RANGES, type Range } from '../../periods.ts';
import { number } from '../format.ts';
import { LOOKS } from '../outcomes.ts';
import { hrefOf, type Query } from '../route.ts';

const RANGE_LABELS: Partial<Record<Range, string>> = { today: 'Today', all: 'All' };

export function rangeIn(query: Query): Range {
  return RANGES.find((known) => known === query.range) ?? 'today';
}

export function Periods(props: {
  chosen: Range;
  among?: readonly Range[];
  hrefFor: (range: Range) => string;
}): JSX.Element {
  const { chosen, among = RANGES, hrefFor } = props;
  return (
    <nav class="segments" aria-label="Period">
      {among.map((range) => (
        <a key={range} href={hrefFor(range)} aria-current={range === chosen}>
          {RANGE_LABELS[range] ?? range}
        </a>
      ))}
    </nav>
  );
}

/** All calls, and then each outcome that any has. */
export function Tiles({ counts, range }: { counts: Counts; range: Range }): JSX.Element {
  return (
    <div class="tiles totals">
      <a class="card tile" href={hrefOf('calls', { range })}>
        <span>Calls</span> <b>{number(totalOf(counts))}</b>
      </a>
      {OUTCOMES.filter((outcome) => counts[outcome] > 0).map((decision) => (
        <a key={decision} class="card tile" href={hrefOf('calls', { range, decision })} title={LOOKS[decision].about}>
          <span class={`dot ${LOOKS[decision].tone}`}>{LOOKS[decision].label}</span> <b>{number(counts[decision])}</b>
        </a>
      ))}
    </div>
  );
}

/** The outcomes add up to the total. The marks, after them, are of the same calls. */
export function Breakdown({ counts, hrefFor }: { counts: Counts; hrefFor: (filter: Query) => string }): JSX.Element {
  const link = (name: Outcome | Mark, look: string, filter: Query): JSX.Element | false =>
    counts[name] > 0 && (
      <a key={name} class={`${look} ${LOOKS[name].tone}`} href={hrefFor(filter)} title={LOOKS[name].about}>
        {number(counts[name])} {LOOKS[name].label.toLowerCase()}
      </a>
    );
  return (
    <p class="breakdown">
      <span class="badges">{OUTCOMES.map((decision) => link(decision, 'badge', { decision }))}</span>
      <span class="badges">{MARKS.map((mark) => link(mark, 'tag', { mark }))}</span>
    </p>
  );
}
