import { codeOf } from '../errors.ts';
import { howToSet } from './network.ts';

/** A firewall may drop, refuse or cut a connection, or hide the name. */
const NO_WAY_OUT = /^(ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|ETIMEDOUT|ECONN(REFUSED|RESET)|UND_ERR_CONNECT_TIMEOUT)$/;
const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)|CERT_UNTRUSTED/;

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
  /** What to do if a company's network is the cause: a sentence after a full stop and a space, or nothing. */
  readonly advice: string = '';

  constructor(cause: unknown, wasSent: boolean, proxy: string | undefined, isLocal: boolean) {
    super('the connection failed', { cause });
    this.wasSent = wasSent;
    this.proxy = proxy;
    const code = String(codeOf(cause));
    if (UNTRUSTED.test(code)) this.advice = `. For a private authority, ${howToSet('NODE_EXTRA_CA_CERTS')}`;
    else if (!wasSent && !proxy && !isLocal && NO_WAY_OUT.test(code))
      this.advice = `. If this network needs a proxy, ${howToSet('HTTPS_PROXY')}`;
  }
}
