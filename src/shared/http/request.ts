// Every request that Portcullis makes. Not `fetch`, which cannot say whether a failed request was sent.
import type { IncomingHttpHeaders } from 'node:http';
import { PassThrough } from 'node:stream';
import type { Dispatcher } from 'undici';
import { decoded } from './decoding.ts';
import { NetworkError, Unanswered } from './errors.ts';
import type { Certificates } from './network.ts';
import { isLocal, proxyFor } from './proxies.ts';

/** By name in lower case. */
export type HeaderMap = Readonly<Record<string, string>>;

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: HeaderMap;
  readonly body?: string | Buffer | undefined;
  readonly certificates?: Certificates | undefined;
  /** The only limit on how long an answer may take. */
  readonly signal: AbortSignal;
}

export interface Reply {
  readonly status: number;
  readonly headers: HeaderMap;
  /** Each `Set-Cookie`. */
  readonly cookies: readonly string[];
  /** Unpacked. It gives all that came, and then throws if that was not the whole. */
  readonly body: AsyncIterable<Buffer>;
  /** Lets the body pass unread, which keeps the connection fit for another request. */
  skip(): void;
  close(): void;
}

const CONNECT_MS = 10_000;
/** A server that compresses a stream of events often holds them back. */
const DEFAULT_HEADERS = { 'user-agent': 'portcullis', 'accept-encoding': 'identity' };
/** undici gives a proxy's status only in these words. */
const PROXY_REFUSAL = /^Proxy (?:response|Authentication Required) \((\d+)\)/;

/** One request, through the proxy if there is one. No redirect is followed, and nothing is sent twice. */
export async function request({ method, url, headers, body, signal, certificates }: HttpRequest): Promise<Reply> {
  const { agentFor } = await import('./agents.ts');
  signal.throwIfAborted();
  const proxy = proxyFor(url);
  const agent = agentFor(url, proxy, CONNECT_MS, certificates);
  return new Promise((resolve, reject) => {
    const received = new PassThrough();
    let controller: Dispatcher.DispatchController | undefined;
    let failure: Unanswered | undefined;
    let isOver = false;
    const finish = (): void => {
      isOver = true;
      clearTimeout(timer);
      signal.removeEventListener('abort', close);
      received.end();
    };
    const fail = (error: Error): void => {
      if (isOver) return;
      const refusal = refusalIn(error);
      failure = new Unanswered(refusal ?? error, !refusal && controller !== undefined, proxy?.host, isLocal(url));
      finish();
      controller?.abort(error);
      reject(failure);
    };
    const close = (): void => fail(new Error(signal.reason?.name === 'TimeoutError' ? 'timed out' : 'aborted'));
    const timer = setTimeout(() => fail(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' })), CONNECT_MS);
    signal.addEventListener('abort', close);
    async function* read(encodings: string | undefined): AsyncGenerator<Buffer> {
      try {
        yield* decoded(received, encodings);
        if (failure) throw failure;
      } finally {
        close();
      }
    }
    const target = { origin: url.origin, path: url.pathname + url.search };
    agent.dispatch(
      { ...target, method, headers: { ...DEFAULT_HEADERS, ...headers }, body, headersTimeout: 0, bodyTimeout: 0 },
      {
        onRequestStart(started) {
          clearTimeout(timer);
          controller = started;
          if (failure) started.abort(failure);
          received.on('drain', () => started.resume());
        },
        onResponseStart(_, status, given) {
          if (status < 200) return;
          const joined = joinRepeated(given);
          const cookies = [given['set-cookie'] ?? []].flat();
          const skip = (): void => void received.resume();
          resolve({ status, headers: joined, cookies, body: read(joined['content-encoding']), skip, close });
        },
        onResponseData(running, chunk) {
          if (!isOver && !received.write(chunk)) running.pause();
        },
        onResponseEnd: finish,
        onResponseError: (_, error) => fail(error),
      },
    );
  });
}

/** The whole body, or undefined if it is longer than `maxBytes`. */
export async function boundedBody({ body }: Reply, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body) {
    length += chunk.length;
    if (length > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function joinRepeated(headers: IncomingHttpHeaders): HeaderMap {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value].flat().join(', ')]));
}

function refusalIn({ message }: Error): NetworkError | undefined {
  const [, status] = PROXY_REFUSAL.exec(message) ?? [];
  if (!status) return undefined;
  const advice = status === '407' ? ': it wants a user name and password in its URL, or other ones' : '';
  return new NetworkError(`the proxy answered ${status}${advice}`);
}
