import { setTimeout as sleep } from 'node:timers/promises';
import { type Answer, CANCELLED, type NoAnswer, postJson } from '../shared/http/post.ts';
import { at } from '../shared/json.ts';
import type { Failure, Provider, Question } from './provider.ts';
import type { Endpoint } from './settings.ts';

const MOST_ATTEMPTS = 3;
const FIRST_WAIT_MS = 250;
/** HTTP statuses, and the errors of a kept-alive connection that the other side had closed. */
const PASSING_TROUBLE: readonly unknown[] = [408, 429, 500, 502, 503, 504, 'ECONNRESET', 'UND_ERR_SOCKET'];

/** The model's text. A cause may quote the provider, so it has to be redacted before it is shown. */
export async function exchange(
  { provider, model, url, key }: Endpoint,
  question: Question,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<string | Failure> {
  const end = performance.now() + timeoutMs;
  const headers = key ? provider.keyHeaders(key) : {};
  let body = provider.body(model, question);
  for (let attempt = 1; ; attempt++) {
    const post = { url, headers, body: JSON.stringify(body), timeoutMs: end - performance.now(), signal };
    const answer = await postJson(post);
    if (answer.kind === 'answered' && answer.ok) return provider.textOf(answer.json);

    const cause = answer.kind === 'failed' ? answer.cause : complaintOf(answer);
    const simpler = answer.kind === 'answered' ? provider.simplerBody?.(body, cause) : undefined;
    const wait = simpler ? 0 : waitAfter(answer, attempt, provider);
    // A wait that outlasts the deadline only keeps a person from being asked.
    if (attempt === MOST_ATTEMPTS || performance.now() + wait >= end) return { cause };
    body = simpler ?? body;
    try {
      await sleep(wait, undefined, { signal });
    } catch {
      return { cause: CANCELLED };
    }
  }
}

function complaintOf({ status, json }: Answer): string {
  // This one often quotes the two ends of the key, which no search for the key would find.
  if (status === 401) return 'HTTP 401: the API key is missing or was not accepted';
  const message = [at(json, 'error', 'message'), at(json, 'error'), at(json, 'message')].find(
    (text) => typeof text === 'string',
  );
  return message ? `HTTP ${status}: ${message}` : `HTTP ${status}`;
}

function waitAfter(answer: Answer | NoAnswer, attempt: number, provider: Provider): number {
  if (!PASSING_TROUBLE.includes(answer.kind === 'failed' ? answer.code : answer.status)) {
    return Number.POSITIVE_INFINITY;
  }
  const hint = answer.kind === 'failed' ? undefined : (provider.retryHint?.(answer.json) ?? hintIn(answer.headers));
  return hint ?? FIRST_WAIT_MS * 2 ** (attempt - 1);
}

function hintIn(headers: Answer['headers']): number | undefined {
  const after = headers['retry-after'] ?? '';
  const hint = [
    Number.parseFloat(headers['retry-after-ms'] ?? ''),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ].find((milliseconds) => !Number.isNaN(milliseconds));
  return hint === undefined ? undefined : Math.max(hint, 0);
}
