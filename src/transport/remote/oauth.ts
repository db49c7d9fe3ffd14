// The official client's OAuth. It is large, so a proxy loads it only to renew a token.
import { type FetchLike, OAuthError, type OAuthTokens, refreshAuthorization } from '@modelcontextprotocol/client';
import { UserError } from '../../shared/errors.ts';
import { boundedBody, request } from '../../shared/http/request.ts';
import { type Address, isEncryptedOrLocal, isLoopback } from './address.ts';
import { causeOf } from './failures.ts';
import type { Grant } from './login-file.ts';

const REQUEST_MS = 20_000;
const MAX_BODY_BYTES = 2 ** 20;
const EARLY_SECONDS = 60;
/** Any other error may pass, and must not cost the person their login. */
const FINAL_ERRORS = ['invalid_grant', 'invalid_client', 'unauthorized_client'];

/** Undefined where the issuer has ended the login. */
export async function renewGrant(address: Address, grant: Grant): Promise<Grant | undefined> {
  try {
    const tokens = await refreshAuthorization(grant.authorizationServerUrl, {
      metadata: grant.metadata,
      clientInformation: grant.client,
      refreshToken: grant.tokens.refresh_token ?? '',
      resource: grant.resource,
      fetchFn: oauthFetch(address),
    });
    return { ...grant, tokens: { scope: grant.tokens.scope, ...tokens }, renewAt: renewalTimeOf(tokens) };
  } catch (error) {
    if (error instanceof OAuthError && FINAL_ERRORS.includes(error.code)) return undefined;
    throw error;
  }
}

export function renewalTimeOf({ expires_in: seconds }: OAuthTokens): number | undefined {
  return seconds ? Date.now() + Math.max(seconds - EARLY_SECONDS, seconds / 2) * 1000 : undefined;
}

/** The server chooses these addresses, and must not turn them into a way to this machine, or off TLS. */
export function requireSafe(url: URL, server: URL): void {
  if (isEncryptedOrLocal(url) && (!isLoopback(url) || isLoopback(server))) return;
  throw new UserError(`the login leads to ${url.protocol}//${url.host}, which is not a remote HTTPS address`);
}

/** Bounded in time and size. The client follows redirects itself, within one origin. */
export function oauthFetch(address: Address): FetchLike {
  return async (target, init) => {
    const url = new URL(target);
    requireSafe(url, address.url);
    const asked = new Request(url, init);
    // A gateway in front of the server may want its headers for the metadata too.
    const own = url.origin === address.url.origin ? address.headers : {};
    const reply = await request({
      method: asked.method,
      url,
      headers: { accept: '*/*', ...own, ...Object.fromEntries(asked.headers) },
      body: (await asked.text()) || undefined,
      signal: AbortSignal.timeout(REQUEST_MS),
    }).catch((error: unknown) => {
      // By this type the client knows a failure of the network, after which it tries its other addresses.
      throw new TypeError(causeOf(error));
    });
    const body = await boundedBody(reply, MAX_BODY_BYTES);
    if (!body) throw new UserError(`${url.host} sent more than the limit of 1 MiB`);
    return new Response(body.length > 0 ? body : null, { status: reply.status, headers: reply.headers });
  };
}
