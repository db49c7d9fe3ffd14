/** Its message is made of our own words and may be shown anywhere: it holds no URL and no password. */
export class NetworkError extends Error {}

/** A body that came, and cannot be unpacked. The message follows "the reply". */
export class Undecodable extends Error {}

/** A request without a whole answer. Its `cause` is the error of the system, or a `NetworkError`. */
export class Unanswered extends Error {
  /** Whether the server may have seen the request. */
  readonly wasSent: boolean;
  /** The host and port of the proxy that it was to go through. */
  readonly proxy: string | undefined;

  constructor(cause: unknown, wasSent: boolean, proxy: string | undefined) {
    super('the connection failed', { cause });
    this.wasSent = wasSent;
    this.proxy = proxy;
  }
}
