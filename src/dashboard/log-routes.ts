import { type Context, Hono } from 'hono';
import type { Activity, CallFilter } from './activity.ts';
import { describeCall, listCalls } from './calls.ts';
import { conversationsOf, namesIn, overviewOf, tallyOf } from './counts.ts';
import { MARKS, OUTCOMES } from './outcome.ts';
import { periodOf, RANGES, startOf } from './periods.ts';
import { fail, runNamed, sliceIn, textIn, wholeNumber, word } from './requests.ts';

const USUAL_LIMIT = 100;
const CHARTED = RANGES.filter((range) => range !== 'all');

/** What the page reads from the log. */
export function logRoutes(activity: Activity): Hono {
  return new Hono()
    .get('/conversations', async (context) => {
      const { offset, limit } = sliceIn(context, USUAL_LIMIT);
      return context.json(await conversationsOf(activity, filterIn(context).since, offset, limit));
    })
    .get('/overview', async (context) => {
      const range = word('range', context.req.query('range') ?? '24h', CHARTED);
      return context.json(await overviewOf(activity, periodOf(range, new Date())));
    })
    .get('/calls', async (context) => {
      const [before, after] = ['before', 'after'].map((name) => wholeNumber(name, context.req.query(name)));
      const [filter, { limit }] = [filterIn(context), sliceIn(context, USUAL_LIMIT)];
      const page = await listCalls(activity, { ...filter, before }, limit, after);
      if (filter.run !== undefined && page.calls.length === 0) await runNamed(activity.index, filter.run);
      return context.json(page);
    })
    .get('/calls/:callId', async (context) => {
      const detail = await describeCall(activity, context.req.param('callId'));
      return context.json(detail ?? fail(404, 'This call is not in the log.'));
    })
    .get('/counts', async (context) => context.json(await tallyOf(activity, filterIn(context))))
    .get('/names', async (context) => context.json(await namesIn(activity, filterIn(context))));
}

function filterIn(context: Context): CallFilter {
  const text = (name: string): string | undefined => textIn(context, name);
  const mark = text('mark');
  return {
    since: startOf(word('range', text('range') ?? 'all', RANGES), new Date()),
    outcomes: text('decision')
      ?.split(',')
      .map((one) => word('decision', one, [...OUTCOMES, 'noted'])),
    mark: mark === undefined ? undefined : word('mark', mark, MARKS),
    conversation: text('conversation'),
    run: text('run'),
    server: text('server'),
    tool: text('tool'),
    rule: text('rule'),
    text: text('text'),
    signal: context.req.raw.signal,
  };
}
