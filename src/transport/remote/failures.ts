import { STATUS_CODES } from 'node:http';
import { codeOf, messageOf } from '../../shared/errors.ts';
import { Unanswered, Undecodable } from '../../shared/http/errors.ts';
import type { Reply } from '../../shared/http/request.ts';
import { at, jsonIn } from '../../shared/json.ts';

/** Why a request has no answer. Its message completes "The server at HOST ...". */
export class Failure extends Error {}

export const MAY_HAVE_RUN = 'The request may have run, so it was not sent again.';
export const HEADER_MISMATCH = -32020;
/** Header mismatch, missing capability and unsupported version: only a server of 2026-07-28 or later sends them. */
const MODERN_CODES: readonly unknown[] = [HEADER_MISMATCH, -32021, -32022];

const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/^ECONNREFUSED$/, 'nothing is listening there'],
  [/^(ENOTFOUND|EAI_AGAIN)$/, 'its name cannot be looked up'],
  [/^(EHOSTUNREACH|ENETUNREACH)$/, 'there is no route to it'],
  [/^(ETIMEDOUT|UND_ERR_(CONNECT|HEADERS)_TIMEOUT)$/, 'it does not accept the connection'],
  [/^EPROTO$|WRONG_VERSION_NUMBER/, 'it does not speak TLS. Check https:// and the port'],
  [/^CERT_HAS_EXPIRED$/, 'its certificate has expired'],
  [/ALTNAME_INVALID$/, 'its certificate is for another name'],
  [/CERT|SIGNATURE/, 'its certificate is not trusted'],
];

/** An answer with a status other than success. */
export class Rejection extends Failure {
  readonly status: number;
  readonly challenge: string | undefined;
  readonly body: Buffer;
  /** The JSON-RPC error in the body, if there is one. */
  readonly error: unknown;
  /** Whether that error names a request. */
  readonly hasId: boolean;
  /** What the server said, unless it was a web page. */
  readonly detail: string;

  constructor({ status, headers }: Reply, body: Buffer) {
    const text = new TextDecoder().decode(body).trim();
    const json = jsonIn(text);
    const error = at(json, 'error');
    const said = at(error, 'message');
    const isPage = text.startsWith('<');
    const detail = typeof said === 'string' ? said : isPage ? '' : text;
    const heading = `answered ${status} ${STATUS_CODES[status] ?? ''}`.trimEnd();
    const wait = headers['retry-after']?.replace(/^\d+$/, '$& seconds');
    const advice = `${wait ? ` Try again after ${wait}.` : ''}${status >= 500 ? ` ${MAY_HAVE_RUN}` : ''}`;
    super(`${heading}${isPage ? ', with a web page' : ''}.${advice}${detail ? ` It said: ${detail}` : ''}`);
    this.status = status;
    this.challenge = headers['www-authenticate'];
    this.body = body;
    this.error = error;
    this.hasId = (at(json, 'id') ?? null) !== null;
    this.detail = detail;
  }

  get code(): unknown {
    return at(this.error, 'code');
  }

  get isModern(): boolean {
    return MODERN_CODES.includes(this.code);
  }

  /** Whether asking again later could help. */
  get isPassing(): boolean {
    return this.status >= 500 || [408, 409, 429].includes(this.status);
  }
}

export function dropped(): Failure {
  return new Failure(`closed the connection before it answered. ${MAY_HAVE_RUN}`);
}

export function unreachable(error: unknown): Failure {
  return new Failure(`cannot be reached: ${causeOf(error)}. The request was not sent.`);
}

export function causeOf(error: unknown): string {
  const { cause, proxy, advice } = error instanceof Unanswered ? error : { cause: error, proxy: '', advice: '' };
  const said = error instanceof Undecodable ? `the reply ${error.message}` : messageOf(cause).replace(/\.$/, '');
  const words = CAUSES.find(([codes]) => codes.test(String(codeOf(cause))))?.[1] ?? said;
  return `${proxy ? `through the proxy ${proxy}, ` : ''}${words}${advice}`;
}
