import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { printable } from '../../../shared/terminal.ts';
import type { ChangedFiles, UndoSteps } from '../../shapes.ts';
import { counted, sentence } from '../format.ts';
import { Failure, Notice, useAction } from '../parts/basics.tsx';
import { hrefOf } from '../route.ts';
import { ask, post } from '../server.ts';

/** What a call changed, and the way to take it back: the plan first, then the deed. */
export function Changes({ callId, files }: { callId: string; files: ChangedFiles }): JSX.Element {
  const [plan, setPlan] = useState<UndoSteps>();
  const [outcome, setOutcome] = useState<UndoSteps>();
  const { isBusy, error, run } = useAction();
  const path = `calls/${encodeURIComponent(callId)}/undo`;
  const showPlan = (): void => run(() => ask<UndoSteps>(path).then(setPlan));
  const carryOut = (): void =>
    run(() =>
      post<UndoSteps>(path, { digest: plan?.digest })
        .then(setOutcome)
        .finally(() => setPlan(undefined)),
    );
  const left = outcome?.steps.filter(({ obstacle }) => obstacle) ?? [];
  return (
    <>
      <Names rows={files.changes.map(({ name, change }) => [change, name])} count={files.count} />
      {!files.ended && <p class="quiet">Its end was not seen, so only what it named is listed.</p>}
      {files.skipped.length > 0 && (
        <Names rows={files.skipped.map(({ path: name, why }) => ['not saved', `${name} (${why})`])} />
      )}
      {outcome?.callId && (
        <Notice tone="allowed">
          Took back {counted(outcome.due, 'change')}.{' '}
          <a href={hrefOf('calls', { call: outcome.callId })}>See the undo</a>
        </Notice>
      )}
      {left.length > 0 && <Names rows={left.map(rowOf)} />}
      <Failure error={error && sentence(error)} />
      {plan ? (
        <div class="offer">
          {plan.count === 0 ? (
            <p>All is already as it was.</p>
          ) : (
            <Names rows={plan.steps.map(rowOf)} count={plan.count} />
          )}
          <div class="actions">
            <button type="button" class="primary" disabled={isBusy || plan.due === 0} onClick={carryOut}>
              Take back {counted(plan.due, 'change')}
            </button>
            <button type="button" onClick={() => setPlan(undefined)}>
              Cancel
            </button>
          </div>
        </div>
      ) : (
        files.undone !== 'wholly' && (
          <div class="actions">
            <button type="button" disabled={isBusy} onClick={showPlan}>
              Undo
            </button>
          </div>
        )
      )}
    </>
  );
}

function rowOf({ name, verb, obstacle }: UndoSteps['steps'][number]): [string, string] {
  return obstacle ? ['leave', `${name} (${obstacle})`] : [verb, name];
}

function Names({
  rows,
  count = rows.length,
}: {
  rows: readonly (readonly [string, string])[];
  count?: number;
}): JSX.Element {
  return (
    <dl class="facts">
      {rows.map(([what, name]) => [
        <dt key="what">{what}</dt>,
        <dd key="name">
          <code>{printable(name)}</code>
        </dd>,
      ])}
      {count > rows.length && [<dt key="what">and</dt>, <dd key="name">{count - rows.length} more</dd>]}
    </dl>
  );
}
