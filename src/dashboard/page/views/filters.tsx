import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Counts, MARKS, type Mark, OUTCOMES, type Outcome } from '../../outcome.ts';
import type { Names } from '../../shapes.ts';
import { number } from '../format.ts';
import { LOOKS } from '../outcomes.ts';
import { Icon } from '../parts/icon.tsx';
import { type Query, withQuery } from '../route.ts';
import { useLoaded } from '../server.ts';

interface Props {
  readonly query: Query;
  readonly counts: Counts | undefined;
  readonly revision: string;
  readonly hrefWith: (change: Query) => string;
}

const TYPING_MS = 200;
const MENUS = { server: 'Server', tool: 'Tool', rule: 'Rule' } as const;

export function Filters({ query, counts, revision, hrefWith }: Props): JSX.Element {
  const { range, conversation, server } = query;
  const names = useLoaded<Names>(withQuery('names', { range, conversation, server }), revision).value;
  const change = (changed: Query): void => location.assign(hrefWith(changed));
  const chosen = query.mark ? [query.mark] : (query.decision?.split(',') ?? []);
  // One at a time, so that the list is always the one whose count was pressed.
  const chip = (name: Outcome | Mark, kind: 'decision' | 'mark'): JSX.Element | false =>
    (chosen.includes(name) || Boolean(counts?.[name])) && (
      <button
        key={name}
        type="button"
        class={`${kind === 'mark' ? 'mark' : 'dot'} ${LOOKS[name].tone}`}
        title={LOOKS[name].about}
        aria-pressed={chosen.includes(name)}
        onClick={() => change({ decision: undefined, mark: undefined, [kind]: chosen.includes(name) ? '' : name })}
      >
        {LOOKS[name].label} <b>{counts && number(counts[name])}</b>
      </button>
    );
  return (
    <search class="filters">
      <div class="fields">
        <Search text={query.text ?? ''} hrefFor={(text) => hrefWith({ text })} />
        {(Object.keys(MENUS) as (keyof Names)[]).map((kind) => (
          <select
            key={kind}
            aria-label={MENUS[kind]}
            value={query[kind] ?? ''}
            onChange={(event) => change({ [kind]: event.currentTarget.value })}
          >
            <option value="">All {kind}s</option>
            {[...new Set([...(names?.[kind] ?? []), query[kind]])].filter(Boolean).map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        ))}
      </div>
      <div class="chips">
        {OUTCOMES.map((outcome) => chip(outcome, 'decision'))}
        <span class="grow" />
        <span class="badges">
          {MARKS.map((mark) => chip(mark, 'mark'))}
          {chip('noted', 'decision')}
        </span>
        {query.run && (
          <button type="button" class="held" aria-pressed onClick={() => change({ run: undefined })}>
            Run {query.run} <Icon name="close" />
          </button>
        )}
      </div>
    </search>
  );
}

function Search({ text, hrefFor }: { text: string; hrefFor: (text: string) => string }): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const href = typed === undefined ? undefined : hrefFor(typed);
  useEffect(() => {
    if (typed === text) setTyped(undefined);
    const timer = href && setTimeout(() => location.replace(href), TYPING_MS);
    return () => clearTimeout(timer);
  }, [href, text]);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label="Search"
        placeholder="Search calls and replies"
        maxLength={1000}
        value={typed ?? text}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
    </label>
  );
}
