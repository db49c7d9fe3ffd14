import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type Choice, describeAsker, optionsOf, spanOf } from '../../../approval/answers.ts';
import type { Grant } from '../../../approval/grants.ts';
import type { PendingApproval } from '../../../approval/inbox.ts';
import { isObject } from '../../../shared/json.ts';
import { printable } from '../../../shared/terminal.ts';
import { clock, sentence, visible } from '../format.ts';
import { Badge, Card, Empty, Failure, Heading, Notice, useAction, Values } from '../parts/basics.tsx';
import { useSettled } from '../parts/settled.ts';
import { hrefOf, type ViewProps } from '../route.ts';
import { post, useLoaded } from '../server.ts';

const SIGNS: Readonly<Record<string, string>> = { '- ': 'blocked', '+ ': 'allowed' };
const LOOKS: Readonly<Record<Choice, string>> = { once: 'primary', run: '', deny: 'danger' };

type Action = ReturnType<typeof useAction>;

export function Approvals({ pulse }: ViewProps): JSX.Element {
  const { value, error } = useLoaded<PendingApproval[]>('approvals', JSON.stringify(pulse.approvals));
  const grants = useLoaded<Grant[]>('grants', `${pulse.revision} ${pulse.approvals.length}`);
  // Kept here, because the card of an answer that came second is gone by the time that is known.
  const action = useAction();
  const places = value?.map(({ id, waiting }) => `${id} ${waiting}`) ?? [];
  return (
    <div class="reading">
      <Heading title="Approvals" about="Calls that wait for you. The first answer wins, wherever it is given.">
        <NotificationSwitch />
      </Heading>
      <Failure error={error ?? grants.error} />
      {action.error && (
        <div class="in-view">
          <Failure error={action.error} />
        </div>
      )}
      {value?.map((approval, place) => (
        <Approval key={approval.id} approval={approval} action={action} place={places.slice(0, place + 1).join()} />
      ))}
      {value?.length === 0 && (
        <section class="card">
          <Empty icon="check" title="Nothing waits for you">
            <p>A call appears here when a rule or your policy asks for a person.</p>
          </Empty>
        </section>
      )}
      {grants.value && grants.value.length > 0 && <OpenGrants grants={grants.value} action={action} />}
    </div>
  );
}

function OpenGrants({ grants, action }: { grants: readonly Grant[]; action: Action }): JSX.Element {
  return (
    <Card title="Open grants">
      <ul class="rows grants">
        {grants.map((grant) => (
          <li key={grant.id}>
            <div class="grow">
              <p>
                <a href={hrefOf('calls', { call: grant.callId })}>
                  <code>{printable(grant.target)}</code>
                </a>{' '}
                <span class="tag">{printable(grant.ruleId)}</span>
              </p>
              <p class="quiet">
                On {printable(grant.server)}, for {describeAsker(grant)}
              </p>
            </div>
            <button
              type="button"
              disabled={action.isBusy}
              onClick={() => action.run(() => post(`grants/${grant.id}/revoke`))}
            >
              Revoke
            </button>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Approval({
  approval,
  place,
  action,
}: {
  approval: PendingApproval;
  place: string;
  action: Action;
}): JSX.Element {
  const { id, callId, server, tool, about, createdAt, waiting, ruleIds, reasons, effects, changes } = approval;
  const { isBusy, run } = action;
  const { covers = [], summary } = approval;
  const given = isObject(approval.arguments) ? Object.values(approval.arguments) : [];
  const isSummedUp = about === 'call' && given.length === 1 && given[0] === summary;
  const [isAnswered, setAnswered] = useState(false);
  const isSettled = useSettled(place);
  const button = (choice: Choice, label: string): JSX.Element => (
    <button
      key={choice}
      type="button"
      class={LOOKS[choice]}
      disabled={isBusy || isAnswered || !isSettled}
      onClick={() => run(() => post(`approvals/${id}`, { choice }).then(() => setAnswered(true)))}
    >
      {label}
    </button>
  );
  return (
    <article class="card review request">
      <header>
        <Badge tone={waiting ? 'held' : 'error'}>{waiting ? 'Waiting' : 'Refused for now'}</Badge>
        <h2>
          <span class="quiet">{printable(server)}</span> {printable(tool)}
        </h2>
        <a href={hrefOf('calls', { call: callId })}>{clock(createdAt)}</a>
      </header>
      {about === 'call' && approval.summary && <pre class="would">{visible(approval.summary)}</pre>}
      {reasons.map((reason) => (
        <p key={reason}>{printable(sentence(reason))}</p>
      ))}
      <p class="badges">
        {ruleIds.map((rule) => (
          <span key={rule} class="tag">
            {printable(rule)}
          </span>
        ))}
        {effects.length > 0 && <span class="quiet">It {printable(effects.join('; it '))}.</span>}
      </p>
      <p class="quiet">From {describeAsker(approval)}</p>
      {!isSummedUp && (
        <>
          <h3>{about === 'call' ? 'Arguments' : 'The result, which the model has not seen'}</h3>
          <Values value={approval.arguments} />
        </>
      )}
      {covers.length > 1 && (
        <p class="quiet">
          A yes for this {spanOf(approval)} covers: {printable(covers.join('; '))}
        </p>
      )}
      {approval.truncated && (
        <Notice tone="blocked">It is too large to show whole. Part of it is not shown anywhere.</Notice>
      )}
      {changes.length > 0 && (
        <>
          <h3>Its definition changed, and a yes accepts the new one for good</h3>
          <div class="diff">
            {changes.map((line, row) => (
              <div key={row} class={SIGNS[line.slice(0, 2)] ?? 'where'}>
                {line}
              </div>
            ))}
          </div>
        </>
      )}
      {!waiting && (
        <p class="quiet">
          The call has stopped waiting. A yes serves a retry in the same {spanOf(approval)} within five minutes.
        </p>
      )}
      <div class="actions">{optionsOf(approval).map(({ choice, label }) => button(choice, label))}</div>
    </article>
  );
}

function NotificationSwitch(): JSX.Element | null {
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  if (!permission) return null;
  if (permission !== 'default')
    return <span class="quiet">Notifications are {permission === 'granted' ? 'on' : 'blocked by the browser'}</span>;
  return (
    <button type="button" onClick={() => Notification.requestPermission().then(setPermission)}>
      Turn on notifications
    </button>
  );
}
