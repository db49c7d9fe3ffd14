// What a call changed on the disk, and taking it back. Names only: no saved content ever reaches the page.
import { hash } from 'node:crypto';
import { Hono } from 'hono';
import type { Installation } from '../engine/tuning/redecide.ts';
import { takeBack } from '../gate/undoing.ts';
import type { Policy } from '../policy/policy.ts';
import { at, jsonIn } from '../shared/json.ts';
import { listingOf, savedCall } from '../undo/history.ts';
import { type Plan, planUndo, type Step } from '../undo/plan.ts';
import { UndoStore } from '../undo/store.ts';
import { changesOf } from '../undo/unended.ts';
import { fail } from './requests.ts';
import type { ChangedFiles, UndoSteps } from './shapes.ts';

const MAX_SHOWN = 200;

export function undoRoutes({ home, auditPath }: Installation, policy: () => Promise<Policy>): Hono {
  const store = new UndoStore(home);
  const planFor = (callId: string): Plan =>
    planUndo(store, savedCall(store, callId) ?? fail(404, 'Nothing is saved for this call any longer.'), false);
  return new Hono()
    .get('/calls/:callId/changes', (context) => {
      const call = savedCall(store, context.req.param('callId'));
      if (!call) return context.json(null);
      const { changes, skipped, ended, undone } = listingOf(call, changesOf(store, call));
      return context.json({
        changes: changes.slice(0, MAX_SHOWN),
        count: changes.length,
        skipped,
        ended,
        undone,
      } satisfies ChangedFiles);
    })
    .get('/calls/:callId/undo', (context) => context.json(shown(planFor(context.req.param('callId')).steps)))
    .post('/calls/:callId/undo', async (context) => {
      const [digest, inForce] = [at(jsonIn(await context.req.text()), 'digest'), await policy()];
      const plan = planFor(context.req.param('callId'));
      if (shown(plan.steps).digest !== digest)
        fail(409, 'The files have changed since the plan was shown. Nothing was undone.');
      const { callId, steps } = takeBack(store, plan, inForce, auditPath, 'dashboard');
      return context.json({ ...shown(steps), callId } satisfies UndoSteps);
    });
}

/** What is left alone comes first, since a long list is cut short. */
function shown(steps: readonly Step[]): UndoSteps {
  const all = steps.map(({ name, verb, obstacle }) => ({ name, verb, obstacle }));
  const [left, due] = [all.filter(({ obstacle }) => obstacle), all.filter(({ obstacle }) => !obstacle)];
  const digest = hash('sha256', JSON.stringify(all));
  return { steps: [...left, ...due].slice(0, MAX_SHOWN), count: all.length, due: due.length, digest };
}
