import { readFileSync } from 'node:fs';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { Example } from '../clients/examples.ts';
import type { Installation } from '../engine/tuning/redecide.ts';
import type { Policy } from '../policy/policy.ts';
import { UserError } from '../shared/errors.ts';
import { StoreError } from '../store/store.ts';
import type { Activity } from './activity.ts';
import { hardening, isSentByAnotherSite, sameOriginOnly, tokenHoldersOnly } from './gate.ts';
import { logRoutes } from './log-routes.ts';
import type { Pulses } from './pulse.ts';
import { fail } from './requests.ts';
import { reviewRoutes } from './review-routes.ts';
import { seatbeltRoutes } from './seatbelt-routes.ts';
import type { DoctorView, PolicyView } from './shapes.ts';
import { undoRoutes } from './undo-routes.ts';

/** What only the commands know. Each is asked afresh, since the files behind it change. */
export interface Reports {
  policy(): Promise<PolicyView>;
  /** Cheap, and differs whenever the policy may. */
  policyStamp(): string;
  policyInForce(): Promise<Policy>;
  seatbeltConfig(): Promise<object>;
  doctor(): Promise<DoctorView>;
  snippets(): readonly Example[];
}

export interface AppParts {
  readonly port: number;
  readonly token: string;
  readonly installation: Installation;
  readonly reports: Reports;
  readonly activity: Activity;
  readonly pulses: Pulses;
}

/** From the chunk that this file is bundled into. */
const PAGE_FOLDER = new URL('../page/', import.meta.url);
const PAGE_FILES = {
  'index.html': 'text/html',
  'page.js': 'text/javascript',
  'page.css': 'text/css',
  'icon.svg': 'image/svg+xml',
};
const MAX_BODY_BYTES = 4096;

export function buildApp({ port, token, installation, reports, activity, pulses }: AppParts): Hono {
  const { index } = activity;
  const app = new Hono().use(hardening, sameOriginOnly(port));
  // These hold no data. The token is in the link's fragment, which a browser does not send.
  for (const [name, type] of Object.entries(PAGE_FILES)) {
    const content = readFileSync(new URL(name, PAGE_FOLDER), 'utf8');
    const headers = { 'Content-Type': `${type}; charset=utf-8` };
    app.get(name === 'index.html' ? '/' : `/${name}`, (context) => {
      return context.body(
        isSentByAnotherSite(context) ? content.replace('<body>', '<body data-sent>') : content,
        200,
        headers,
      );
    });
  }
  return app
    .use(tokenHoldersOnly(token))
    .use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: () => fail(400, `A body is at most ${MAX_BODY_BYTES} bytes.`) }))
    .route('/api', seatbeltRoutes(index, reports.seatbeltConfig))
    .route('/api', logRoutes(activity))
    .route('/api', reviewRoutes(installation, index.log))
    .route('/api', undoRoutes(installation, reports.policyInForce))
    .get('/api/pulse', (context) => pulses.stream(context))
    .get('/api/policy', async (context) => context.json(await reports.policy()))
    .get('/api/doctor', async (context) => context.json(await reports.doctor()))
    .get('/api/snippets', (context) => context.json(reports.snippets()))
    .notFound((context) => context.json({ error: 'There is no such route.' }, 404))
    .onError((error, context) => {
      const isRefusal = error instanceof UserError && !(error instanceof StoreError);
      const status = error instanceof HTTPException ? error.status : isRefusal ? 409 : 500;
      return context.json({ error: error.message }, status);
    });
}
