// What each chat service is sent. A call's text goes only where the service reads no markup and no mention.
import { printable, shorten } from '../shared/terminal.ts';

export interface NotifyEvent {
  readonly action: 'deny' | 'watch' | 'ask';
  /** Rampart's receivers expect a category here. */
  readonly tool: string;
  /** The call's command, path or URL, or whatever else best says what it was. */
  readonly command: string;
  readonly policy: string;
  readonly message: string;
  readonly agent: string;
}

type Notice = NotifyEvent & { readonly timestamp: string };

const HEADINGS = {
  deny: { title: 'Portcullis: call denied', colour: 0xd1242f },
  watch: { title: 'Portcullis: call flagged', colour: 0xbf8700 },
  ask: { title: 'Portcullis: a call needs approval', colour: 0xbf8700 },
} as const;

const LABELS = { tool: 'Tool', command: 'Call', policy: 'Policy', message: 'Reason', agent: 'Agent' } as const;

/** Under Discord's 1,024 for a field with its fence, which is the least that any of them allows. */
const LONGEST_VALUE = 1000;

export const PLATFORMS = {
  slack: { domains: ['hooks.slack.com', 'hooks.slack-gov.com'], payload: slack },
  discord: { domains: ['discord.com', 'discordapp.com'], payload: discord },
  teams: { domains: ['webhook.office.com', 'outlook.office.com', 'environment.api.powerplatform.com'], payload: teams },
  openclaw: { domains: ['openclaw.ai', 'openclaw.dev', 'openclaw.io'], payload: openclaw },
  webhook: { domains: [], payload: (notice) => notice },
} satisfies Record<string, { domains: string[]; payload(notice: Notice): object }>;

export type Platform = keyof typeof PLATFORMS;

export function platformOf(url: string): Platform {
  const host = `.${URL.parse(url)?.hostname ?? ''}`;
  const names = Object.keys(PLATFORMS) as Platform[];
  return names.find((name) => PLATFORMS[name].domains.some((domain) => host.endsWith(`.${domain}`))) ?? 'webhook';
}

function slack(notice: Notice): object {
  const { title, colour } = HEADINGS[notice.action];
  const entities = (text: string): string =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const blocks = fieldsOf(notice, entities).map(({ label, value }) => ({
    type: 'section',
    text: { type: 'plain_text', text: `${label}: ${value}`, emoji: false },
  }));
  return { text: title, attachments: [{ color: `#${colour.toString(16)}`, blocks }] };
}

function discord(notice: Notice): object {
  const { title, colour } = HEADINGS[notice.action];
  const fields = fieldsOf(notice, unfenced).map(({ label, value }) => ({ name: label, value: fenced(value) }));
  return { embeds: [{ title, color: colour, fields, timestamp: notice.timestamp }], allowed_mentions: { parse: [] } };
}

/** An Adaptive Card, which both connectors and workflows take. Its `TextRun` is the one element without Markdown. */
function teams(notice: Notice): object {
  const body = [
    { type: 'TextBlock', text: HEADINGS[notice.action].title, weight: 'Bolder' },
    ...fieldsOf(notice, (text) => text).map(({ label, value }) => ({
      type: 'RichTextBlock',
      inlines: [
        { type: 'TextRun', text: `${label}: `, weight: 'Bolder' },
        { type: 'TextRun', text: value },
      ],
    })),
  ];
  const content = { type: 'AdaptiveCard', version: '1.2', body };
  return { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }] };
}

/** An agent reads this one, so the fields that would let it answer an approval stay empty. */
function openclaw(notice: Notice): object {
  const lines = fieldsOf(notice, unfenced).map(({ label, value }) => `${label}: ${value}`);
  const text = `${HEADINGS[notice.action].title}\n${fenced(lines.join('\n'))}`;
  return { text, approval_id: '', resolve_url: '', expires_at: '' };
}

/** Each is one line, so that no value can pose as another field. Services refuse an empty one. */
function fieldsOf(notice: Notice, escaped: (text: string) => string): { label: string; value: string }[] {
  return (Object.keys(LABELS) as (keyof typeof LABELS)[])
    .filter((key) => notice[key] !== '')
    .map((key) => ({ label: LABELS[key], value: shorten(escaped(printable(notice[key])), LONGEST_VALUE) }));
}

function fenced(text: string): string {
  return `\`\`\`\n${text}\n\`\`\``;
}

/** With a space between its backticks, a text cannot close the fence around it. */
function unfenced(text: string): string {
  return text.replace(/`(?=`)/g, '` ');
}
