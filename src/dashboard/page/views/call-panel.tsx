import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { PLACES } from '../../../approval/answers.ts';
import { at, isObject, listOf } from '../../../shared/json.ts';
import { printable } from '../../../shared/terminal.ts';
import { BUILTIN } from '../../../shared/types.ts';
import type { Outcome } from '../../outcome.ts';
import type { CallDetail, ChangedFiles, FullRecord, Pulse } from '../../shapes.ts';
import { clock, day, duration, sentence, visible } from '../format.ts';
import { LOOKS, wouldHave } from '../outcomes.ts';
import { Badge, Command, Failure, Notice, Values } from '../parts/basics.tsx';
import { CallRow, OutcomeBadge } from '../parts/call-row.tsx';
import { Icon } from '../parts/icon.tsx';
import { nameOf, titleOf } from '../parts/whose.ts';
import { hrefOf } from '../route.ts';
import { useLoaded } from '../server.ts';
import { Changes } from './changes.tsx';
import { Exception } from './exception.tsx';

const TIER_TONES = { low: 'allowed', medium: 'flagged', high: 'blocked' } as const;
const EXPLAINED = ['observed', 'abandoned'];
const APPROVERS: Readonly<Record<string, string>> = {
  ...PLACES,
  'earlier answer': 'by an earlier answer',
};

export function CallPanel(props: { callId: string; pulse: Pulse; closeHref: string }): JSX.Element {
  const { callId, pulse, closeHref } = props;
  const { value, error } = useLoaded<CallDetail>(`calls/${encodeURIComponent(callId)}`, pulse.revision);
  const files = useLoaded<ChangedFiles | null>(`calls/${encodeURIComponent(callId)}/changes`, pulse.revision).value;
  const [showsJson, setShowsJson] = useState(false);
  return (
    <aside class="card panel" aria-label="Selected call">
      <header>
        {value && <OutcomeBadge outcome={value.line.outcome} />}
        <h2>
          <span class="quiet">{value?.line.server === BUILTIN ? value.line.client : value?.line.server}</span>{' '}
          {value?.line.tool}
        </h2>
        <button type="button" aria-pressed={showsJson} onClick={() => setShowsJson(!showsJson)}>
          JSON
        </button>
        <a class="button" href={closeHref} aria-label="Close">
          <Icon name="close" />
        </a>
      </header>
      <Failure error={error} />
      {pulse.approvals.some((approval) => approval.callId === callId && approval.waiting) && (
        <a class="notice held" href={hrefOf('approvals')}>
          It waits for your approval <Icon name="next" />
        </a>
      )}
      {value &&
        (showsJson ? <Command text={JSON.stringify(value.records, null, 2)} /> : <Story {...value} files={files} />)}
    </aside>
  );
}

function Story({
  line,
  records,
  sources,
  whose,
  advice,
  files,
}: CallDetail & { files: ChangedFiles | null | undefined }): JSX.Element {
  const request = records[0] as FullRecord;
  const response = records.findLast(({ phase }) => phase === 'response');
  const latest = <Key extends keyof FullRecord>(key: Key): FullRecord[Key] | undefined =>
    records.findLast((record) => record[key] !== undefined)?.[key];
  const [judge, webhook, sandbox] = [latest('judge'), latest('webhook'), latest('sandbox')];
  const reasons = [...new Set(records.flatMap((record) => (isAboutAnswer(record) ? [] : (record.reason ?? []))))];
  const late = records.findLast((record) => record.approval?.late)?.approval;
  const { outcome, approval } = line;
  return (
    <>
      {EXPLAINED.includes(outcome) && <Notice tone={LOOKS[outcome].tone}>{sentence(LOOKS[outcome].about)}</Notice>}
      {(reasons.length > 0 || line.ruleIds.length > 0) && (
        <Part title="Why" aside={line.ruleIds.map((rule) => <RuleLink key={rule} rule={rule} />)}>
          {reasons.map((reason) => (
            <p key={reason}>{reason}</p>
          ))}
          {advice?.text && <p class="advice">{advice.text}</p>}
          {advice?.canExcept && <Exception callId={line.callId} />}
        </Part>
      )}
      {request.findings?.some(({ sourceCallId }) => sourceCallId) && (
        <Part title="Flow">
          <div class="flow calls">
            <h4>It came from</h4>
            {sources.map((source) => (
              <CallRow key={source.callId} call={source} />
            ))}
            {sources.length === 0 && <p class="quiet">A call that is no longer in the log.</p>}
            <h4>And reached</h4>
            <CallRow call={line} />
          </div>
        </Part>
      )}
      {files && files.count > 0 && (
        <Part title="Changed files" aside={files.undone && `${files.undone} undone`}>
          <Changes key={line.callId} callId={line.callId} files={files} />
        </Part>
      )}
      {request.arguments !== undefined && (
        <Part title="Request" aside={`decided in ${duration(request.durationMs)}`}>
          <Values value={request.arguments} />
          {request.truncated && <Notice tone="flagged">The log keeps only part of these arguments.</Notice>}
        </Part>
      )}
      {judge && (
        <Part title="Judge" aside={<Score judge={judge} />}>
          <p>{visible(judge.reasoning ?? sentence(`It could not score the call: ${judge.cause}`))}</p>
        </Part>
      )}
      {(approval || late) && outcome !== 'noted' && (
        <Part title="Approval">
          {approval && <p>{describeApproval(approval, outcome, response !== undefined || outcome === 'prompted')}</p>}
          {late && <p>After it was refused: {describeApproval(late, outcome)}</p>}
        </Part>
      )}
      {response && (
        <Part title="Response" aside={`after ${duration(response.durationMs)}`}>
          {response.result === undefined ? (
            <p class="quiet">None was passed on.</p>
          ) : (
            <Reply result={response.result} />
          )}
          {response.truncated && <p class="quiet">The log keeps only part of it.</p>}
        </Part>
      )}
      <dl class="facts">
        {Object.entries({
          Time: `${day(line.timestamp)}, ${clock(line.timestamp)}`,
          From: whose && (
            <a href={hrefOf('conversations', { range: 'all', conversation: whose.key, call: line.callId })}>
              {titleOf(whose)}, {nameOf(whose)}
            </a>
          ),
          Project: whose?.project && printable(whose.project),
          Subagent: line.subagent,
          Mode: `${request.mode}, profile ${request.profile}`,
          Action: outcome === 'observed' ? wouldHave(line.action) : request.action,
          Webhook: webhook?.outcome,
          Sandbox: sandbox,
          Run: <a href={hrefOf('calls', { range: 'all', run: request.runId, call: line.callId })}>{request.runId}</a>,
          Call: line.callId,
        }).map(([name, fact]) => fact && [<dt key="name">{name}</dt>, <dd key="fact">{fact}</dd>])}
      </dl>
    </>
  );
}

function Part(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <section class="part" aria-label={props.title}>
      <header>
        <h3>{props.title}</h3>
        <span class="quiet">{props.aside}</span>
      </header>
      {props.children}
    </section>
  );
}

function RuleLink({ rule }: { rule: string }): JSX.Element {
  return (
    <a class="tag" href={hrefOf('calls', { range: 'all', rule })}>
      {rule}
    </a>
  );
}

function Score({
  judge: { risk_tier: tier, score, flags = [] },
}: {
  judge: NonNullable<FullRecord['judge']>;
}): JSX.Element {
  const tone = TIER_TONES[tier as keyof typeof TIER_TONES];
  return (
    <>
      {printable(flags.join(', '))} <Badge tone={tone ?? 'error'}>{tone ? `${tier} risk, ${score}` : 'No score'}</Badge>
    </>
  );
}

/** Most replies are text in an envelope, which is shown without the envelope. */
function Reply({ result }: { result: unknown }): JSX.Element {
  const parts = listOf(at(result, 'content'));
  if (!isObject(result) || parts.length === 0) return <Values value={result} />;
  const { content: _content, ...rest } = result;
  return (
    <>
      {parts.map((part, place) => (
        <Values key={place} value={at(part, 'text') ?? part} />
      ))}
      {Object.keys(rest).length > 0 && <Values value={rest} />}
    </>
  );
}

/** Its reason only repeats what the part on the approval says. */
function isAboutAnswer({ approval, phase, decision }: FullRecord): boolean {
  return approval !== undefined && phase === 'decision' && (decision === 'allowed' || decision === 'held');
}

function describeApproval(
  { granted, approver = '', choice }: NonNullable<FullRecord['approval']>,
  outcome: Outcome,
  hasRun = false,
): string {
  if (granted !== undefined) {
    const answer = granted ? (choice === 'run' ? 'Allowed, also for later calls,' : 'Allowed') : 'Denied';
    return `${answer} ${APPROVERS[approver] ?? approver}.`;
  }
  if (approver !== 'client') return 'Nobody answered.';
  if (outcome === 'held') return "It was left to the client's own prompt. No answer and no result were seen.";
  return hasRun ? sentence(LOOKS.prompted.about) : 'The client declined it. Whether a person was asked is not known.';
}
