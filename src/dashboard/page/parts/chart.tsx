import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type Counts, OUTCOMES, totalOf } from '../../outcome.ts';
import type { Overview } from '../../shapes.ts';
import { counted, day, dayAndMinute, minute, number } from '../format.ts';
import { LOOKS } from '../outcomes.ts';
import { Card } from './basics.tsx';

const HOUR_MS = 3_600_000;
const LABELS = 6;

export function Chart({ overview: { buckets, stepMs, totals } }: { overview: Overview }): JSX.Element {
  const [pointed, setPointed] = useState<number>();
  const top = roundUp(Math.max(...buckets.map(({ counts }) => totalOf(counts))));
  const bucket = buckets[pointed ?? -1];
  const every = stepMs === 3 * HOUR_MS ? 8 : Math.round(buckets.length / LABELS);
  const counts = bucket?.counts ?? totals;
  const legend = (
    <p class="legend">
      {bucket && <b>{(stepMs < 24 * HOUR_MS ? dayAndMinute : day)(bucket.start)}</b>}
      {OUTCOMES.filter((outcome) => totals[outcome] > 0).map((outcome) => (
        <span key={outcome} class={`dot ${LOOKS[outcome].tone}`}>
          {bucket && `${number(counts[outcome])} `}
          {LOOKS[outcome].label}
        </span>
      ))}
    </p>
  );
  return (
    <Card title="Calls over time" aside={legend}>
      <div class="chart" role="img" aria-label={`${counted(totalOf(totals), 'call')} over time, by outcome`}>
        <div class="scale">
          {[top, top / 2, 0].map((mark) => (
            <span key={mark}>{number(mark)}</span>
          ))}
        </div>
        <div class="columns" onPointerLeave={() => setPointed(undefined)}>
          {buckets.map(({ start, counts }, place) => (
            <div key={start} class="column" onPointerEnter={() => setPointed(place)}>
              <Stack counts={counts} size={{ height: `${(100 * totalOf(counts)) / top}%` }} />
              {place % every === every >> 1 && <time>{(stepMs < HOUR_MS ? minute : day)(start)}</time>}
            </div>
          ))}
        </div>
      </div>
    </Card>
  );
}

export function Stack({ counts, size }: { counts: Counts; size: { height: string } | { width: string } }): JSX.Element {
  return (
    <span class="stack" style={size}>
      {OUTCOMES.filter((outcome) => counts[outcome] > 0).map((outcome) => (
        <i key={outcome} class={LOOKS[outcome].tone} style={{ flexGrow: String(counts[outcome]) }} />
      ))}
    </span>
  );
}

/** To a number whose half is round too. */
function roundUp(count: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(count, 10)));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * unit >= count) ?? 10);
}
