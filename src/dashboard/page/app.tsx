import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Pulse } from '../shapes.ts';
import { announce } from './notifications.ts';
import { Command, Empty, Notice } from './parts/basics.tsx';
import { Icon } from './parts/icon.tsx';
import { hrefOf, useRoute } from './route.ts';
import { type Contact, followPulse } from './server.ts';
import { Approvals } from './views/approvals.tsx';
import { Conversations } from './views/conversations.tsx';
import { Overview } from './views/overview.tsx';
import { Pins } from './views/pins.tsx';
import { Policy } from './views/policy.tsx';
import { Setup } from './views/setup.tsx';
import { Timeline } from './views/timeline.tsx';

const VIEWS = [
  { id: 'conversations', title: 'Conversations', View: Conversations },
  { id: 'calls', title: 'Calls', View: Timeline },
  { id: 'overview', title: 'Overview', View: Overview },
  { id: 'approvals', title: 'Approvals', View: Approvals },
  { id: 'pins', title: 'Pins', View: Pins },
  { id: 'policy', title: 'Policy', View: Policy },
  { id: 'setup', title: 'Setup', View: Setup },
] as const;
const CONTACT_LABELS = { connecting: 'Connecting', live: 'Live', lost: 'Not connected', resting: 'Resting' };

export function App(): JSX.Element {
  const { pulse, contact } = usePulse();
  const { view, query } = useRoute();
  const current = VIEWS.find(({ id }) => id === view) ?? VIEWS[0];
  if (contact === 'locked') return <Locked />;
  const waiting: Partial<Record<string, number>> = { approvals: pulse?.approvals.length, pins: pulse?.pins.length };
  return (
    <div class="shell">
      <header class="sidebar">
        <a class="brand" href={hrefOf('conversations')}>
          <img src="/icon.svg" alt="" /> Portcullis
        </a>
        <nav aria-label="Views">
          {VIEWS.map(({ id, title }) => (
            <a key={id} href={hrefOf(id, { range: query.range })} aria-current={id === current.id ? 'page' : undefined}>
              <Icon name={id} />
              <span class="label">{title}</span>
              {waiting[id] ? <span class="count">{waiting[id]}</span> : null}
            </a>
          ))}
        </nav>
        <p class={`contact ${contact}`} role="status">
          {CONTACT_LABELS[contact]}
        </p>
      </header>
      <main key={current.id}>
        {contact === 'lost' && (
          <Notice tone="blocked">
            The dashboard has stopped answering, so this is no longer current. Run <code>portcullis dashboard</code> to
            open it again.
          </Notice>
        )}
        {contact === 'resting' && <Notice tone="held">Newer tabs have taken over. Click to wake this one.</Notice>}
        {pulse?.problems.map((problem) => (
          <Notice key={problem} tone="blocked">
            {problem}
          </Notice>
        ))}
        {pulse && <current.View query={query} pulse={pulse} />}
      </main>
    </div>
  );
}

function usePulse(): { pulse: Pulse | undefined; contact: Contact } {
  const [pulse, setPulse] = useState<Pulse>();
  const [contact, setContact] = useState<Contact>('connecting');
  useEffect(() => {
    void followPulse((next) => {
      // A page that a waiting call opened starts at that call.
      if (location.hash === '') location.replace(hrefOf(next.approvals.length > 0 ? 'approvals' : 'conversations'));
      announce(next.approvals);
      setPulse(next);
    }, setContact);
    addEventListener('keydown', ({ key, target, ctrlKey, metaKey, altKey }) => {
      const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
      const view = isTyping || ctrlKey || metaKey || altKey ? undefined : VIEWS[Number(key) - 1];
      if (view) location.hash = hrefOf(view.id);
    });
  }, []);
  // What waited when contact ended may not wait any more.
  useEffect(() => {
    if (contact === 'lost' || contact === 'resting') announce([]);
  }, [contact]);
  return { pulse, contact };
}

function Locked(): JSX.Element {
  return (
    <main class="locked">
      <Empty icon="lock" title="Open the dashboard from its link">
        <p>
          This page can approve calls, so it needs the link's token, which is new at each start. To get the link, run:
        </p>
        <Command text="portcullis dashboard" />
      </Empty>
    </main>
  );
}
