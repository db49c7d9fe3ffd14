import type { JSX } from 'preact';
import { printable } from '../../../shared/terminal.ts';
import { BUILTIN } from '../../../shared/types.ts';
import { totalOf } from '../../outcome.ts';
import type { Range } from '../../periods.ts';
import type { ConversationLine, ConversationPage } from '../../shapes.ts';
import { counted, span } from '../format.ts';
import { Attention } from '../parts/attention.tsx';
import { Card, Command, Empty, Failure, Heading } from '../parts/basics.tsx';
import { CallRow } from '../parts/call-row.tsx';
import { Breakdown, Periods, rangeIn, Tiles } from '../parts/counts.tsx';
import { Icon } from '../parts/icon.tsx';
import { nameOf, titleOf } from '../parts/whose.ts';
import { hrefOf, type Query, useMinutes, type ViewProps } from '../route.ts';
import { useLoaded } from '../server.ts';
import { Timeline } from './timeline.tsx';

const PAGE_CONVERSATIONS = 20;

export function Conversations(props: ViewProps): JSX.Element {
  return props.query.conversation ? <Timeline {...props} /> : <AllConversations {...props} />;
}

function AllConversations({ query, pulse }: ViewProps): JSX.Element {
  const [range, offset] = [rangeIn(query), Number(query.offset) || 0];
  const path = `conversations?range=${range}&offset=${offset}&limit=${PAGE_CONVERSATIONS}`;
  const { value, error, path: shown } = useLoaded<ConversationPage>(path, `${pulse.revision} ${useMinutes()}`);
  const hrefAt = (other: number): string => hrefOf('conversations', { range, offset: String(Math.max(0, other)) });
  return (
    <>
      <Heading title="Conversations">
        {!value?.isNew && <Periods chosen={range} hrefFor={(one) => hrefOf('conversations', { range: one })} />}
      </Heading>
      <Failure error={error} />
      <Attention pulse={pulse} />
      {value?.isNew && <FirstSteps />}
      {!value && !error && <p class="quiet loading">Reading the log…</p>}
      {value && !value.isNew && (
        <div class="pile" aria-busy={shown !== path}>
          {value.total > 0 && <Tiles counts={value.totals} range={range} />}
          {value.conversations.map((conversation) => (
            <Conversation key={conversation.key} conversation={conversation} range={range} />
          ))}
          {value.total === 0 && (
            <section class="card">
              <Empty icon="conversations" title={range === 'today' ? 'No calls today' : 'No calls in this period'}>
                <a href={hrefOf('conversations', { range: 'all' })}>Show earlier conversations</a>
              </Empty>
            </section>
          )}
        </div>
      )}
      <nav class="pager" aria-label="Pages">
        {offset > 0 && (
          <a class="button" href={hrefAt(offset - PAGE_CONVERSATIONS)}>
            Newer
          </a>
        )}
        {offset + PAGE_CONVERSATIONS < (value?.total ?? 0) && (
          <a class="button" href={hrefAt(offset + PAGE_CONVERSATIONS)}>
            Older
          </a>
        )}
      </nav>
    </>
  );
}

function Conversation({ conversation, range }: { conversation: ConversationLine; range: Range }): JSX.Element {
  const { key, project, servers, firstAt, lastAt, counts, notable } = conversation;
  const hrefFor = (filter: Query): string => hrefOf('conversations', { range, conversation: key, ...filter });
  const tools = servers.map((server) => (server === BUILTIN ? 'built-in tools' : server)).join(', ');
  const total = totalOf(counts);
  return (
    <article class="card conversation" aria-label={titleOf(conversation)}>
      <header>
        <div class="grow">
          <h2>
            <a href={hrefFor({})} title={project && printable(project)}>
              {titleOf(conversation)}
            </a>
          </h2>
          <p class="quiet">{[span(firstAt, lastAt), tools, nameOf(conversation)].join(' · ')}</p>
        </div>
        <a class="button" href={hrefFor({})}>
          {counted(total, 'call')} <Icon name="next" />
        </a>
      </header>
      <Breakdown counts={counts} hrefFor={hrefFor} />
      <div class="calls">
        {notable.map((call) => (
          <CallRow key={call.seq} call={call} href={hrefFor({ call: call.callId })} isInConversation />
        ))}
      </div>
    </article>
  );
}

function FirstSteps(): JSX.Element {
  return (
    <Card title="No calls yet">
      <ol class="steps">
        <li>
          <b>Put Portcullis in front of your agents.</b>
          <p class="quiet">
            This finds your clients' files, shows the change and asks first. Or{' '}
            <a href={hrefOf('setup')}>copy a snippet</a>.
          </p>
          <Command text="portcullis protect" />
        </li>
        <li>
          <b>Restart the client.</b>
          <p class="quiet">It reads its hooks and its list of servers when it starts.</p>
        </li>
        <li>
          <b>Have it use a tool.</b>
          <p class="quiet">The call appears here as it happens.</p>
        </li>
      </ol>
    </Card>
  );
}
