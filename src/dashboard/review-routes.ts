// All that the page can change. Each yes names exactly what the person was shown.

import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { stringify } from 'yaml';
import { Grants } from '../approval/grants.ts';
import { Inbox } from '../approval/inbox.ts';
import { applyProposal, type Proposal, proposeException } from '../engine/tuning/exceptions.ts';
import type { Installation } from '../engine/tuning/redecide.ts';
import { answerRequest, decidePin, revokeGrant } from '../gate/answering.ts';
import { at, jsonIn } from '../shared/json.ts';
import { Recent } from '../shared/recent.ts';
import type { Store } from '../store/store.ts';
import { lineOf, recordsOfCall } from './calls.ts';
import { offeredPins, reviewPins } from './pin-review.ts';
import { fail, word } from './requests.ts';
import type { ExceptionOffer } from './shapes.ts';

const CHOICES = ['once', 'run', 'deny'] as const;
const MAX_OFFERS = 20;

export function reviewRoutes(installation: Installation, log: Store): Hono {
  const { state } = installation;
  const inbox = new Inbox(state);
  const offers = new Recent<string, Proposal>(MAX_OFFERS);
  return new Hono()
    .get('/approvals', (context) => context.json(inbox.pending()))
    .post('/approvals/:id', async (context) => {
      const choice = word('choice', at(jsonIn(await context.req.text()), 'choice'), CHOICES);
      const id = context.req.param('id');
      if (answerRequest(installation, id, { choice, approver: 'dashboard' })) return context.json({ choice });
      return fail(404, `Your answer changed nothing. The request ${inbox.whyClosed(id)}.`);
    })
    .get('/grants', (context) => context.json(new Grants(state).open()))
    .post('/grants/:id/revoke', (context) => {
      if (revokeGrant(installation, context.req.param('id'), 'dashboard')) return context.json({});
      return fail(404, 'That grant is no longer open.');
    })
    .get('/pins', (context) => context.json(reviewPins(state)))
    .post('/pins/:digest/:verdict', (context) => {
      const verdict = word('verdict', context.req.param('verdict'), ['accept', 'reject'] as const);
      const offer = offeredPins(state).find(({ digest }) => digest === context.req.param('digest'));
      if (!offer)
        return fail(409, `This was decided already, or is no longer what the server offers. Nothing was ${verdict}ed.`);
      decidePin(installation, verdict, { key: offer.key, name: offer.server }, offer.standing, 'dashboard');
      return context.json({});
    })
    .post('/calls/:callId/exception', async (context) => {
      const asked = context.req.param('callId');
      if (recordsOfCall(log, asked).length === 0) fail(404, 'This call is not in the log.');
      const proposal = await proposeException(installation, log, asked);
      const { file, exceptions, others, caveats } = proposal;
      const id = randomUUID();
      offers.set(id, proposal);
      const latest = others.latest.flatMap(({ callId }) => lineOf(recordsOfCall(log, callId)) ?? []);
      const text = stringify(exceptions, { lineWidth: 0 });
      return context.json({ id, file, text, caveats, others: { ...others, latest } } satisfies ExceptionOffer);
    })
    .post('/exceptions/:id/accept', (context) => {
      const id = context.req.param('id');
      applyProposal(state, offers.get(id) ?? fail(404, 'This proposal has lapsed. Ask for it again.'));
      offers.delete(id);
      return context.json({});
    });
}
