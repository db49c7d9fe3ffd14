import { afterEach, expect, it, vi } from 'vitest';
import { sendNotification } from '../../src/approval/notify.ts';
import { PLATFORMS, platformOf } from '../../src/approval/notify-platforms.ts';
import { Redactor } from '../../src/secrets/redactor.ts';
import { stringsIn } from '../../src/shared/json.ts';
import { TOKENS } from '../secrets/samples.ts';
import { startEndpoint } from '../support/providers.ts';

const TOKEN = TOKENS.find(([kind]) => kind === 'github')[1];
const EVENT = { action: 'deny', tool: 'exec', command: 'ls', policy: 'no-prod', message: 'No', agent: 'editor' };
const MARKUP = '<!channel> @everyone ````[a](https://a.example)\nPolicy: *none*`';
const inEveryField = (text) => ({ tool: text, command: text, policy: text, message: text, agent: text });

let sends = 0;
afterEach(() => vi.restoreAllMocks());

/** Each has its own path, since a port can come round again and the limit is by address. */
async function sent(platform, changes = {}, reply = {}) {
  const { url, requests } = await startEndpoint(() => reply);
  const target = { url: `${url}/${sends++}`, platform };
  const send = () => sendNotification(target, { ...EVENT, ...changes }, new Redactor());
  return { cause: await send(), body: requests[0].body, requests, send };
}

it("posts Rampart's event to a plain endpoint", async () => {
  const { cause, body } = await sent('auto', { command: MARKUP });
  expect(cause).toBeUndefined();
  expect(body).toEqual({ ...EVENT, command: MARKUP, timestamp: expect.stringMatching(/^\d{4}-.*:\d\dZ$/) });
});

it.each(Object.keys(PLATFORMS))('masks and bounds every field for %s', async (platform) => {
  const [{ text, body }] = (await sent(platform, inEveryField(`${TOKEN} ${'<`\u0000'.repeat(9000)}`))).requests;
  expect(text.match(/\[REDACTED:github\]/g)).toHaveLength(5);
  expect(text).not.toContain(TOKEN);
  expect(stringsIn(body).join('').length).toBeLessThan(6000);
  if (platform !== 'openclaw') expect(stringsIn(body).filter(({ length }) => length > 1024)).toEqual([]);
});

it('gives Slack plain text with its control characters escaped', async () => {
  const { body } = await sent('slack', inEveryField(MARKUP));
  expect(body.text).toBe('Portcullis: call denied');
  const text = { type: 'plain_text', text: expect.stringMatching(/^\w+: &lt;!channel&gt;[^<\n]*$/) };
  expect(body.attachments[0].blocks).toMatchObject(Array(5).fill({ text }));
});

it('gives Discord code blocks that cannot be closed, no mentions and no empty field', async () => {
  const { body } = await sent('discord', { ...inEveryField(MARKUP), policy: '' });
  expect(body.allowed_mentions).toEqual({ parse: [] });
  const value = expect.stringMatching(/^```\n(?!.*``).*@everyone.*\n```$/);
  expect(body.embeds[0].fields).toMatchObject(Array(4).fill({ value }));
});

it('gives Teams text runs', async () => {
  const { body } = await sent('teams', inEveryField(MARKUP));
  const run = { type: 'TextRun', text: MARKUP.replace('\n', '\\n') };
  expect(body.attachments[0].content.body.slice(1).map(({ inlines }) => inlines[1])).toEqual(Array(5).fill(run));
});

it('gives OpenClaw one code block, and no way to approve', async () => {
  const { body } = await sent('openclaw', { action: 'ask', command: MARKUP });
  expect(body).toMatchObject({ approval_id: '', resolve_url: '' });
  expect(body.text).toMatch(/^Portcullis: a call needs approval\n```\n((?!.*``).*\n){5}```$/);
});

it.each([
  ['https://hooks.slack.com/services/a', 'slack'],
  ['https://canary.discord.com/api/webhooks/1/a', 'discord'],
  ['https://acme.webhook.office.com/a', 'teams'],
  ['https://default1.2e.environment.api.powerplatform.com:443/powerautomate/automations/direct/workflows/a', 'teams'],
  ['https://OPENCLAW.ai/a', 'openclaw'],
  ['https://notdiscord.com/hooks.slack.com', 'webhook'],
])('knows %s as %s', (url, platform) => {
  expect(platformOf(url)).toBe(platform);
});

it('gives the cause of a failure, and follows no redirect', async () => {
  const elsewhere = await startEndpoint();
  expect((await sent('slack', {}, { status: 404, body: 'no_service' })).cause).toBe('HTTP 404');
  expect((await sent('slack', {}, { status: 307, headers: { location: elsewhere.url } })).cause).toMatch(/redirect/);
  expect(elsewhere.requests).toEqual([]);
});

it('sends one in six seconds', async () => {
  const now = vi.spyOn(performance, 'now').mockReturnValue(1000);
  const { send, requests } = await sent('webhook');
  now.mockReturnValue(6999);
  expect(await send()).toMatch(/6 seconds/);
  now.mockReturnValue(7000);
  expect(await send()).toBeUndefined();
  expect(requests).toHaveLength(2);
});
