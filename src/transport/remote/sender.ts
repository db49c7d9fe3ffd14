import { NetworkError, Unanswered } from '../../shared/http/errors.ts';
import { type HeaderMap, type HttpRequest, type Reply, request } from '../../shared/http/request.ts';
import type { Address } from './address.ts';
import { Cookies } from './cookies.ts';
import { dropped, Failure, Rejection, unreachable } from './failures.ts';

export interface ServerRequest extends HttpRequest {
  readonly method: 'GET' | 'POST' | 'DELETE';
}

/** Gives a successful answer, or throws a `Failure`. */
export type Send = (request: ServerRequest) => Promise<Reply>;

const MAX_REDIRECTS = 5;
const ERROR_BODY_BYTES = 2 ** 20;
const ERROR_BODY_MS = 3000;
const STANDARD_HEADERS: Readonly<Record<ServerRequest['method'], HeaderMap>> = {
  GET: { accept: 'text/event-stream' },
  POST: { accept: 'application/json, text/event-stream', 'content-type': 'application/json' },
  DELETE: {},
};

/** Nothing is ever sent outside the origin of the address, wherever the server points. */
export function senderTo(address: Address): Send {
  const cookies = new Cookies();
  return async (asked) => {
    const { method } = asked;
    const headers = { ...address.headers, ...STANDARD_HEADERS[method], ...asked.headers };
    let { url } = asked;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (url.origin !== address.url.origin) {
        throw new Failure(`points to ${url.origin}${url.pathname}, another origin. If you trust it, use that URL.`);
      }
      const response = await sendOnce({ ...asked, url, headers: { ...headers, ...cookies.header(headers.cookie) } });
      cookies.keep(response.cookies);
      const { status } = response;
      if (status < 300) return response;
      const body = await errorBodyOf(response);
      const { location } = response.headers;
      // The other redirects would turn a POST into a GET, or follow one that has already run.
      const keepsMethod = status === 307 || status === 308 || (method === 'GET' && status < 400);
      const target = status < 400 && location && URL.parse(location, url.href);
      if (!target || (!keepsMethod && target.origin === url.origin)) throw new Rejection(response, body);
      url = target;
    }
    throw new Failure(`redirects more than ${MAX_REDIRECTS} times.`);
  };
}

export function mediaTypeOf(response: Reply): string {
  return (response.headers['content-type'] ?? '')
    .replace(/[;,].*/, '')
    .trim()
    .toLowerCase();
}

function sendOnce(asked: ServerRequest): Promise<Reply> {
  return request(asked).catch((error: unknown) => {
    if (error instanceof Unanswered && error.wasSent) throw dropped();
    throw error instanceof Unanswered || error instanceof NetworkError ? unreachable(error) : error;
  });
}

/** As much of it as comes soon. */
async function errorBodyOf(response: Reply): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  const timer = setTimeout(response.close, ERROR_BODY_MS);
  try {
    for await (const chunk of response.body) {
      chunks.push(chunk);
      length += chunk.length;
      if (length > ERROR_BODY_BYTES) break;
    }
  } catch {
    // The status says enough.
  }
  clearTimeout(timer);
  return Buffer.concat(chunks);
}
