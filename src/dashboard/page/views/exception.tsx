import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { printable } from '../../../shared/terminal.ts';
import type { ExceptionOffer } from '../../shapes.ts';
import { counted, sentence, visible } from '../format.ts';
import { Failure, Notice, useAction } from '../parts/basics.tsx';
import { CallRow } from '../parts/call-row.tsx';
import { post } from '../server.ts';

export function Exception({ callId }: { callId: string }): JSX.Element {
  const [offer, setOffer] = useState<ExceptionOffer>();
  const [isAdded, setAdded] = useState(false);
  const { isBusy, error, run } = useAction();
  const propose = (): void =>
    run(() => post<ExceptionOffer>(`calls/${encodeURIComponent(callId)}/exception`).then(setOffer));
  if (!offer) {
    return (
      <>
        <div class="actions">
          <button type="button" disabled={isBusy} onClick={propose}>
            Propose an exception
          </button>
        </div>
        <Failure error={error && sentence(error)} />
      </>
    );
  }
  const { id, file, text, others, caveats } = offer;
  if (isAdded)
    return (
      <Notice tone="allowed">
        Added to {file}. Running servers, and calls that wait for it, use it within a second. A client that has run
        since before you upgraded Portcullis may have to be restarted.
      </Notice>
    );
  return (
    <div class="offer">
      <p>
        To let this call through, add to <code>exceptions</code> in <code>{file}</code>:
      </p>
      <pre>{visible(text.trimEnd())}</pre>
      <p>
        That lets through{' '}
        {others.count === 0 ? 'no other recorded call.' : `${counted(others.count, 'other recorded call')} too:`}
      </p>
      {others.count > 0 && (
        <div class="calls">
          {others.latest.map((call) => (
            <CallRow key={call.callId} call={call} />
          ))}
        </div>
      )}
      {caveats.map((caveat) => (
        <Notice key={caveat} tone="flagged">
          {printable(caveat)}
        </Notice>
      ))}
      <Failure error={error} />
      <div class="actions">
        <button
          type="button"
          class="primary"
          disabled={isBusy}
          onClick={() => run(() => post(`exceptions/${id}/accept`).then(() => setAdded(true)))}
        >
          Add to the policy
        </button>
        <button type="button" onClick={() => setOffer(undefined)}>
          Cancel
        </button>
      </div>
    </div>
  );
}
