import { Fragment, type JSX } from 'preact';
import { printable } from '../../../shared/terminal.ts';
import type { PinChange, PinReview } from '../../shapes.ts';
import { counted } from '../format.ts';
import { Badge, Card, Empty, Failure, Heading, Notice, useAction } from '../parts/basics.tsx';
import { useSettled } from '../parts/settled.ts';
import type { ViewProps } from '../route.ts';
import { post, useLoaded } from '../server.ts';

export function Pins({ pulse }: ViewProps): JSX.Element {
  const { value, error } = useLoaded<PinReview>('pins', `${pulse.pins} ${pulse.revision}`);
  // Kept here, because a card goes as soon as somebody else has decided.
  const action = useAction();
  const places = [...(value?.changes ?? []), undefined, ...(value?.rejected ?? [])].map((change) => change?.digest);
  const card = (change: PinChange, isRejected: boolean): JSX.Element => {
    const place = places.slice(0, places.indexOf(change.digest) + 1).join();
    return <Change key={change.digest} {...{ change, isRejected, place, action }} />;
  };
  return (
    <div class="reading">
      <Heading
        title="Pins"
        about="A tool's definition is pinned when first seen. A later change waits here for review."
      />
      <Failure error={error ?? action.error} />
      {value?.changes.map((change) => card(change, false))}
      {value?.changes.length === 0 && (
        <section class="card">
          <Empty icon="check" title="Nothing to review">
            <p>{value.servers.length > 0 ? 'No change waits for you.' : 'No server has listed its tools yet.'}</p>
          </Empty>
        </section>
      )}
      {value?.rejected.map((change) => card(change, true))}
      {value && value.servers.length > 0 && (
        <Card title="Pinned servers">
          <ul class="rows">
            {value.servers.map(({ name, key, tools }) => (
              <li key={key}>
                <b>{printable(name)}</b>
                <code class="quiet grow clip">{key === name ? '' : printable(key)}</code>
                <span class="figure">{counted(tools, 'tool')}</span>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </div>
  );
}

interface ChangeProps {
  readonly change: PinChange;
  readonly isRejected: boolean;
  readonly place: string;
  readonly action: ReturnType<typeof useAction>;
}

function Change({ change, isRejected, place, action: { isBusy, run } }: ChangeProps): JSX.Element {
  const { digest, server, tool, isNew, poison, differences } = change;
  const isSettled = useSettled(place);
  const isDoubted = isRejected || poison !== undefined;
  const status = poison ? 'Suspicious' : isNew ? 'Added' : 'Changed';
  return (
    <article class="card review">
      <header>
        <Badge tone={isDoubted ? 'blocked' : 'flagged'}>{isRejected ? 'Rejected' : status}</Badge>
        <h2>
          <span class="quiet">{printable(server)}</span> {printable(tool)}
        </h2>
      </header>
      {poison && <Notice tone="blocked">{printable(`It ${poison.problem}: ${poison.excerpt}`)}</Notice>}
      <div class="diff">
        {differences.map(({ where, before, after }) => (
          <Fragment key={where}>
            <div class="where">{where}</div>
            <Lines sign="-" lines={before} other={after} />
            <Lines sign="+" lines={after} other={before} />
          </Fragment>
        ))}
      </div>
      <p class="quiet">
        {isRejected
          ? 'Its calls are refused for as long as the server offers this definition.'
          : 'Accept pins this definition for good. Reject refuses its calls for as long as the server offers it.'}
      </p>
      <div class="actions">
        <button
          type="button"
          class={isDoubted ? 'danger' : 'primary'}
          disabled={isBusy || !isSettled}
          onClick={() => run(() => post(`pins/${digest}/accept`))}
        >
          {isDoubted ? 'Accept anyway' : 'Accept'}
        </button>
        {!isRejected && (
          <button
            type="button"
            disabled={isBusy || !isSettled}
            onClick={() => run(() => post(`pins/${digest}/reject`))}
          >
            Reject
          </button>
        )}
      </div>
    </article>
  );
}

/** Where one line became one line, the words between their common start and end are marked. */
function Lines({
  sign,
  lines,
  other,
}: {
  sign: string;
  lines: readonly string[];
  other: readonly string[];
}): JSX.Element {
  const theirs = lines.length === 1 && other.length === 1 ? other[0]?.split(/(?= )/) : undefined;
  const marked = (line: string): JSX.Element | string => {
    if (!theirs) return line;
    const words = line.split(/(?= )/);
    const most = Math.min(words.length, theirs.length);
    let [head, tail] = [0, 0];
    while (head < most && words[head] === theirs[head]) head++;
    while (head + tail < most && words.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
    return (
      <>
        {words.slice(0, head).join('')}
        <mark>{words.slice(head, words.length - tail).join('')}</mark>
        {words.slice(words.length - tail).join('')}
      </>
    );
  };
  return (
    <>
      {lines.map((line, row) => (
        <div key={row} class={sign === '+' ? 'allowed' : 'blocked'}>
          {sign} {marked(line)}
        </div>
      ))}
    </>
  );
}
