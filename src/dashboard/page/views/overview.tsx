import type { JSX } from 'preact';
import { totalOf } from '../../outcome.ts';
import { RANGES } from '../../periods.ts';
import type { Overview as Figures } from '../../shapes.ts';
import { number } from '../format.ts';
import { Card, Failure, Heading } from '../parts/basics.tsx';
import { Chart, Stack } from '../parts/chart.tsx';
import { Periods, rangeIn, Tiles } from '../parts/counts.tsx';
import { hrefOf, useMinutes, type ViewProps } from '../route.ts';
import { useLoaded } from '../server.ts';

const CHARTED = RANGES.filter((range) => range !== 'all');

export function Overview({ query, pulse }: ViewProps): JSX.Element {
  const range = CHARTED.find((known) => known === rangeIn(query)) ?? '90d';
  const path = `overview?range=${range}`;
  const { value, error, path: shown } = useLoaded<Figures>(path, `${pulse.revision} ${useMinutes()}`);
  return (
    <>
      <Heading title="Overview">
        <Periods chosen={range} among={CHARTED} hrefFor={(one) => hrefOf('overview', { range: one })} />
      </Heading>
      <Failure error={error} />
      {!value && !error && <p class="quiet loading">Reading the log…</p>}
      {value && (
        <div class="pile" aria-busy={shown !== path}>
          <Tiles counts={value.totals} range={range} />
          <Chart overview={value} />
          <div class="pair">
            <Ranking
              title="Busiest servers"
              rows={value.servers}
              none="No calls in this period."
              hrefFor={(server) => hrefOf('calls', { range, server })}
            />
            <Ranking
              title="Rules that fire most"
              rows={value.rules}
              none="No rule fired in this period."
              hrefFor={(rule) => hrefOf('calls', { range, rule })}
            />
          </div>
        </div>
      )}
    </>
  );
}

function Ranking(props: {
  title: string;
  rows: Figures['servers'];
  none: string;
  hrefFor: (name: string) => string;
}): JSX.Element {
  const { title, rows, none, hrefFor } = props;
  const most = Math.max(...rows.map(({ counts }) => totalOf(counts)));
  return (
    <Card title={title}>
      {rows.length === 0 && <p class="quiet">{none}</p>}
      <div class="ranking">
        {rows.map(({ name, counts }) => (
          <a key={name} href={hrefFor(name)}>
            <span class="clip">{name}</span>
            <Stack counts={counts} size={{ width: `${(100 * totalOf(counts)) / most}%` }} />
            <span class="figure">{number(totalOf(counts))}</span>
          </a>
        ))}
      </div>
    </Card>
  );
}
