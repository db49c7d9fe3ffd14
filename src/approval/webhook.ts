import type { Redactor } from '../secrets/redactor.ts';
import { spoilerOf } from '../shared/http/network.ts';
import { CANCELLED, postJson } from '../shared/http/post.ts';
import { at, isObject, type JsonObject } from '../shared/json.ts';
import { printable } from '../shared/terminal.ts';
import type { Call } from '../shared/types.ts';
import { timestampOf } from './timestamp.ts';

export interface Webhook {
  readonly url: string;
  readonly timeoutMs: number | undefined;
}

export interface WebhookRequest {
  readonly call: Call;
  /** The one category that stands for the tool, which Rampart's receivers read as `tool`. */
  readonly category: string;
  readonly agent: string;
  readonly session: string;
  /** The name of the policy whose rule asked. */
  readonly policy: string;
}

/** `failed` is the endpoint's failure, and the only outcome that `fail_open` may let through. */
export interface WebhookAnswer {
  readonly kind: 'allowed' | 'denied' | 'failed';
  /** One short, redacted line that stands alone. It never holds the address. */
  readonly reason: string;
}

const DEFAULT_TIMEOUT_MS = 5000;
const LONGEST_TIMEOUT_MS = 30_000;
const LONGEST_PARAMS = 16_000_000;
const LONGEST_REASON = 500;

/** Receivers read these keys, whatever the tool calls its arguments. */
const ALIASES = {
  command: ['command', 'cmd', 'input'],
  path: ['path', 'file', 'filepath', 'target'],
  url: ['url', 'uri', 'href'],
} as const;

/** Asks an endpoint to decide a call, by Rampart's contract. */
export async function askWebhook(
  { url, timeoutMs }: Webhook,
  { call, category, agent, session, policy }: WebhookRequest,
  redactor: Redactor,
  signal?: AbortSignal,
): Promise<WebhookAnswer> {
  const params = redactor.json(paramsOf(call), LONGEST_PARAMS);
  // Not a failure, or padding a call would be a way past a rule with `fail_open`.
  if (params.truncated)
    return { kind: 'denied', reason: 'the call is too large or too deep to show the webhook whole' };

  const labels = JSON.stringify({ tool: category, agent, session, policy, timestamp: timestampOf(new Date()) });
  const answer = await postJson({
    url,
    // Joined as text, since parsing it would merge two keys that have the same mask.
    body: `${labels.slice(0, -1)},"params":${params.text}}`,
    timeoutMs: Math.min(timeoutMs || DEFAULT_TIMEOUT_MS, LONGEST_TIMEOUT_MS),
    signal,
  });
  if (signal?.aborted) return { kind: 'denied', reason: CANCELLED };
  if (answer.kind === 'failed') {
    // Or a project that sets a hook's environment would have a way past a rule with `fail_open`.
    const spoiler = URL.canParse(url) && spoilerOf(new URL(url), answer.code);
    if (!spoiler) return failed(answer.cause);
    return { kind: 'denied', reason: `the webhook failed, perhaps because ${spoiler} is set: ${answer.cause}` };
  }
  if (!answer.ok) return failed(`HTTP ${answer.status}`);

  const decision = textAt(answer.json, 'decision')?.toLowerCase();
  if (decision === 'allow') return { kind: 'allowed', reason: 'allowed by the webhook' };
  if (decision !== 'deny') return failed('its reply has no decision of "allow" or "deny"');
  const reason = withoutAddress(textAt(answer.json, 'reason') ?? 'denied by the webhook', new URL(url));
  return { kind: 'denied', reason: printable(redactor.text(reason, LONGEST_REASON).text) };
}

function paramsOf({ method, name, arguments: given }: Call): JsonObject {
  const values = isObject(given) ? given : { ...(given != null && { arguments: given }) };
  const [command, path, url] = [ALIASES.command, ALIASES.path, ALIASES.url].map((keys) =>
    keys.map((key) => textAt(values, key)).find(Boolean),
  );
  const parsed = URL.parse(url ?? '');
  const address = parsed?.host ? parsed : undefined;
  const somePath = path ?? address?.pathname;
  return {
    ...(command && { command }),
    ...(somePath && { path: somePath }),
    ...values,
    // These come last, so that an argument of the same name cannot pose as them.
    ...(url && { url }),
    ...(address && { domain: address.hostname.replace(/^\[|\]$/g, ''), scheme: address.protocol.slice(0, -1) }),
    mcp_method: method,
    mcp_tool: name,
  };
}

function textAt(value: unknown, key: string): string | undefined {
  const text = at(value, key);
  return (typeof text === 'string' && text.trim()) || undefined;
}

/** A reason reaches the model, and an endpoint may quote the request in it. A path as short as `/check` hides nothing. */
function withoutAddress(reason: string, { href, pathname, search, password }: URL): string {
  return [href, pathname, search, password]
    .filter((part) => part.length > 8)
    .reduce((text, part) => text.replaceAll(part, '…'), reason);
}

function failed(cause: string): WebhookAnswer {
  return { kind: 'failed', reason: `the webhook failed: ${cause}` };
}
