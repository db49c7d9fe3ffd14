import { codeOf } from '../errors.ts';
import { jsonIn } from '../json.ts';
import { LONGEST_TIMER_MS } from '../quantities.ts';
import { NetworkError, Unanswered, Undecodable } from './errors.ts';
import { basicAuthorization } from './proxies.ts';
import { boundedBody, type HeaderMap, request } from './request.ts';

export interface Post {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** JSON text. */
  readonly body: string;
  /** For the whole exchange, to the reply's last byte. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal | undefined;
}

export interface Answer {
  readonly kind: 'answered';
  readonly ok: boolean;
  readonly status: number;
  readonly headers: HeaderMap;
  /** The body's value; undefined where it is not JSON. */
  readonly json: unknown;
}

export interface NoAnswer {
  readonly kind: 'failed';
  /** Made of our own words and error codes, because an address or a header may be a secret. */
  readonly cause: string;
  readonly code?: string;
}

export const CANCELLED = 'the call was cancelled';

const LARGEST_REPLY = 64 * 1024;

/** Posts JSON and reads a bounded reply. A redirect is a failure: it would hand the call, and its fate, to a stranger. */
export async function postJson({ url, headers, body, timeoutMs, signal }: Post): Promise<Answer | NoAnswer> {
  const deadline = AbortSignal.timeout(Math.min(Math.max(Math.ceil(timeoutMs), 0), LONGEST_TIMER_MS));
  try {
    // `https://user:password@host` is sent as basic authentication, as other clients do.
    const address = new URL(url);
    const authorization = basicAuthorization(address);
    const reply = await request({
      method: 'POST',
      url: address,
      headers: {
        accept: '*/*',
        'content-type': 'application/json',
        ...(authorization && { authorization }),
        ...headers,
      },
      body,
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    const { status } = reply;
    if (status >= 300 && status < 400) {
      reply.close();
      return { kind: 'failed', cause: `HTTP ${status}, a redirect, which is not followed` };
    }
    const ok = status < 300;
    const bytes = await boundedBody(reply, LARGEST_REPLY);
    if (!bytes && ok) return { kind: 'failed', cause: `the reply is over ${LARGEST_REPLY / 1024} KiB` };
    return { kind: 'answered', ok, status, headers: reply.headers, json: jsonIn(new TextDecoder().decode(bytes)) };
  } catch (error) {
    if (signal?.aborted) return { kind: 'failed', cause: CANCELLED };
    return deadline.aborted ? { kind: 'failed', cause: 'timed out' } : noAnswer(error);
  }
}

function noAnswer(error: unknown): NoAnswer {
  if (error instanceof Undecodable) return { kind: 'failed', cause: `the reply ${error.message}` };
  const { cause, proxy, advice } = error instanceof Unanswered ? error : { cause: error, proxy: '', advice: '' };
  if (cause instanceof NetworkError) return { kind: 'failed', cause: cause.message };
  const code = error instanceof Unanswered ? codeOf(cause) : undefined;
  return typeof code === 'string' && code !== 'UND_ERR_INVALID_ARG'
    ? {
        kind: 'failed',
        cause: `the connection ${proxy ? `through the proxy ${proxy} ` : ''}failed (${code})${advice}`,
        code,
      }
    : { kind: 'failed', cause: 'the request could not be sent: check the address, its port and any key' };
}
