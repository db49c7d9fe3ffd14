import { Fragment, type JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { printable } from '../../../shared/terminal.ts';
import { type Mark, type Outcome, totalOf } from '../../outcome.ts';
import type { CallPage, Tally } from '../../shapes.ts';
import { counted, day } from '../format.ts';
import { Empty, Failure, Heading } from '../parts/basics.tsx';
import { CallRow } from '../parts/call-row.tsx';
import { Periods, rangeIn } from '../parts/counts.tsx';
import { nameOf, titleOf } from '../parts/whose.ts';
import { hrefOf, type Query, useMinutes, type ViewProps, withQuery } from '../route.ts';
import { useLoaded } from '../server.ts';
import { CallPanel } from './call-panel.tsx';
import { Filters } from './filters.tsx';

const STEPS: Readonly<Record<string, number>> = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };
/** A conversation reads from its start, and the calls of all from the newest. */
const ORDERS = {
  conversations: { limit: '300', cursor: 'after', start: '0', first: 'First', further: 'Later' },
  calls: { limit: '100', cursor: 'before', start: undefined, first: 'Newest', further: 'Older' },
} as const;

export function Timeline({ query, pulse }: ViewProps): JSX.Element {
  const { call: selected, before: _before, after: _after, decision, mark, ...others } = query;
  const [view, range] = [query.conversation ? 'conversations' : 'calls', rangeIn(query)] as const;
  const { limit, cursor, start, first, further } = ORDERS[view];
  const [pausedAt, setPausedAt] = useState<string>();
  const revision = `${pulse.revision} ${useMinutes()}`;
  const path = withQuery('calls', { ...others, range, decision, mark, limit, [cursor]: query[cursor] ?? start });
  const page = useLoaded<CallPage>(path, pausedAt ?? revision);
  const tallyPath = withQuery('counts', { ...others, range });
  const tally = useLoaded<Tally>(tallyPath, pausedAt ?? revision);
  const { calls = [], next } = page.value ?? {};
  const { whose } = tally.value ?? {};
  const counts = tally.path === tallyPath ? tally.value?.counts : undefined;
  const total =
    counts && (mark ? counts[mark as Mark] : totalOf(counts, decision?.split(',') as Outcome[] | undefined));
  const hrefWith = (change: Query): string => hrefOf(view, { ...query, ...change });
  const refiltered = (change: Query): string => hrefWith({ [cursor]: undefined, ...change });
  const about = whose && [printable(whose.project ?? ''), nameOf(whose)].filter(Boolean).join(' · ');
  useKeys(selected, hrefWith({ call: undefined }));
  useWayBack(selected);
  useEffect(() => void scrollTo(0, 0), [query[cursor]]);
  return (
    <div class={selected ? 'timeline with-panel' : 'timeline'}>
      <div class="listing">
        <Heading title={view === 'calls' ? 'Calls' : whose ? titleOf(whose) : 'Conversation'} about={about}>
          <div class="actions">
            <Periods chosen={range} hrefFor={(one) => refiltered({ range: one })} />
            <button type="button" onClick={() => setPausedAt(pausedAt ? undefined : revision)}>
              {pausedAt ? 'Resume' : 'Pause'}
            </button>
          </div>
        </Heading>
        <Filters query={{ ...query, range }} counts={counts} revision={revision} hrefWith={refiltered} />
        <Failure error={page.error ?? tally.error} />
        <section class="card calls" aria-label="Timeline" aria-busy={page.path !== path}>
          <p class="total">
            <b>{total === undefined ? 'Counting…' : counted(total, decision?.includes('noted') ? 'record' : 'call')}</b>
            {view === 'calls' ? ', the newest first' : ', in order'}
          </p>
          {calls.map((call, place) => (
            <Fragment key={call.seq}>
              {day(call.timestamp) !== day(calls[place - 1]?.timestamp ?? Date.now()) && <h2>{day(call.timestamp)}</h2>}
              <CallRow
                call={call}
                href={hrefWith({ call: call.callId })}
                isSelected={call.callId === selected}
                isInConversation={view === 'conversations'}
              />
            </Fragment>
          ))}
          {page.value && calls.length === 0 && (
            <Empty icon="search" title="No call matches">
              {range !== 'all' && <a href={refiltered({ range: 'all' })}>Look in the whole log</a>}
              <a href={hrefOf(view, { range, conversation: query.conversation })}>Clear the filters</a>
            </Empty>
          )}
        </section>
        <nav class="pager" aria-label="Pages">
          {query[cursor] && (
            <a class="button" href={refiltered({})}>
              {first}
            </a>
          )}
          {next !== undefined && (
            <a class="button" href={hrefWith({ [cursor]: String(next) })}>
              {further}
            </a>
          )}
        </nav>
      </div>
      {selected && (
        <CallPanel key={selected} callId={selected} pulse={pulse} closeHref={hrefWith({ call: undefined })} />
      )}
    </div>
  );
}

function useKeys(selected: string | undefined, closeHref: string): void {
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const { key, target, ctrlKey, metaKey, altKey, shiftKey } = event;
      if (ctrlKey || metaKey || altKey || target instanceof HTMLSelectElement) return;
      const rows = [...document.querySelectorAll<HTMLAnchorElement>('.listing .call')];
      const focused = rows.indexOf(target as HTMLAnchorElement);
      const place = focused === -1 ? rows.findIndex((row) => row.ariaCurrent === 'true') : focused;
      const step = STEPS[key];
      if (target instanceof HTMLInputElement) {
        if (key !== 'ArrowDown' && key !== 'Enter') return;
        rows[0]?.focus();
      } else if (key === '/') document.querySelector<HTMLElement>('input[type=search]')?.focus();
      else if (key === 'Escape' && selected) location.hash = closeHref;
      else if (key === 'Tab' && !shiftKey && rows[focused]?.ariaCurrent === 'true') {
        // The rest of the list stands between a row and its panel.
        document.querySelector<HTMLElement>('.panel button')?.focus();
      } else if (step && (focused !== -1 || !key.startsWith('Arrow'))) {
        const row = rows[place + step];
        row?.focus();
        if (row && selected) location.replace(row.href);
      } else return;
      event.preventDefault();
    };
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  }, [selected, closeHref]);
}

/** A panel that closes gives the focus back to its row. In a narrow window that also finds the place in the list. */
function useWayBack(selected: string | undefined): void {
  const row = useRef<HTMLElement | null>(null);
  useLayoutEffect(() => {
    if (!selected) row.current?.focus();
    row.current = document.querySelector('.listing .call[aria-current=true]');
  });
}
