// One request to a Collector, and what OTLP says that its answer means.
import { gzipSync } from 'node:zlib';
import { messageOf, UserError } from '../../shared/errors.ts';
import { Unanswered } from '../../shared/http/errors.ts';
import { boundedBody, request } from '../../shared/http/request.ts';
import { at, jsonIn } from '../../shared/json.ts';
import { shorten } from '../../shared/terminal.ts';
import type { Destination } from './destination.ts';
import { requestOf } from './encoding.ts';

export type Delivery =
  /** What was rejected here must not be sent again. */
  | { readonly kind: 'accepted'; readonly rejected: number; readonly remark: string }
  | { readonly kind: 'later'; readonly cause: string; readonly waitMs: number }
  | { readonly kind: 'too-large' };

const RETRYABLE = [429, 502, 503, 504];
const TOO_LARGE = 413;
const MAX_ANSWER_BYTES = 2 ** 22;

/** Throws where the same request must not be tried again. */
export async function deliver(destination: Destination, logRecords: readonly string[]): Promise<Delivery> {
  const { url, name, isCompressed, timeoutMs, certificates } = destination;
  const json = requestOf(destination.resource, logRecords);
  const headers = {
    ...destination.headers,
    'content-type': 'application/json',
    ...(isCompressed && { 'content-encoding': 'gzip' }),
  };
  try {
    const [body, signal] = [isCompressed ? gzipSync(json) : json, AbortSignal.timeout(timeoutMs)];
    const reply = await request({ method: 'POST', url, headers, body, signal, certificates });
    const text = (await boundedBody(reply, MAX_ANSWER_BYTES))?.toString().trim() ?? '';
    const [answer, { status }] = [jsonIn(text), reply];
    // A hotel's or a company's sign-in page answers 200 too.
    if (status < 300 && text.startsWith('<')) return { kind: 'later', cause: 'a web page answered', waitMs: 0 };
    if (status < 300) {
      const rejected = Number(at(answer, 'partialSuccess', 'rejectedLogRecords')) || 0;
      return { kind: 'accepted', rejected, remark: quoted(at(answer, 'partialSuccess', 'errorMessage')) };
    }
    if (status === TOO_LARGE && logRecords.length > 1) return { kind: 'too-large' };
    const cause = `it answered ${status}${quoted(at(answer, 'message'))}`;
    if (RETRYABLE.includes(status)) return { kind: 'later', cause, waitMs: waitOf(reply.headers['retry-after']) };
    throw new UserError(`${name} refused the records: ${cause}. The next export starts with them.`);
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (!(error instanceof Unanswered)) throw new UserError(`${name}: ${messageOf(error)}.`);
    // With several addresses to try, the message is empty.
    return { kind: 'later', cause: messageOf(error.cause) || error.message, waitMs: 0 };
  }
}

function quoted(said: unknown): string {
  return typeof said === 'string' && said !== '' ? ` ("${shorten(said, 300)}")` : '';
}

/** `Retry-After` is seconds or a date. */
function waitOf(header = ''): number {
  return (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}
