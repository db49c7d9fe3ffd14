import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import { UserError } from '../../shared/errors.ts';
import { type Address, isEncryptedOrLocal } from './address.ts';
import { type Callback, listenForCallback } from './callback.ts';
import { Failure, Rejection } from './failures.ts';
import type { Grant, LoginFile } from './login-file.ts';
import { oauthFetch, renewalTimeOf, requireSafe } from './oauth.ts';
import { senderTo } from './sender.ts';

export interface SignInOptions {
  readonly address: Address;
  readonly file: LoginFile;
  /** Undefined to use the one given last time, or else to register one. */
  readonly client: StoredOAuthClientInformation | undefined;
  readonly port: number | undefined;
  /** Gets a person to the page where they agree. */
  readonly visit: (page: URL) => Promise<void>;
}

interface Flow extends Pick<SignInOptions, 'address' | 'client' | 'visit'> {
  readonly callback: Callback;
  readonly scope: string | undefined;
  readonly resourceMetadataUrl: URL | undefined;
}

const PROBE_MS = 20_000;
const PROBE = '{"jsonrpc":"2.0","id":"portcullis-login","method":"tools/list"}';

/** The earlier login stays as it is until the new one is complete. */
export async function signIn({ address, file, client, port, visit }: SignInOptions): Promise<Grant> {
  if (!isEncryptedOrLocal(address.url)) throw new UserError('a token must not travel over plain HTTP. Use https://');
  const earlier = file.read();
  const [asked, noted] = [parseChallenge(await challengeOf(address)), parseChallenge(earlier.challenge)];
  const needed = computeScopeUnion(asked.scope, noted.scope);
  const registered = client ?? earlier.registered?.client;
  const wantedPort = port ?? earlier.registered?.port ?? 0;
  const callback = await listenForCallback(wantedPort);
  try {
    const grant = await authorize({
      address,
      callback,
      visit,
      client: registered,
      scope: needed && computeScopeUnion(earlier.grant?.tokens.scope, needed),
      resourceMetadataUrl: asked.resourceMetadataUrl ?? noted.resourceMetadataUrl,
    });
    const kept = { client: grant.client, port: wantedPort };
    await file.update(() => ({
      grant,
      registered: grant.client.client_id === registered?.client_id ? kept : undefined,
    }));
    return grant;
  } finally {
    callback.close();
  }
}

/** What the server says to a request without a token. */
async function challengeOf(address: Address): Promise<string | undefined> {
  for (const request of [{ method: 'POST', body: PROBE }, { method: 'GET' }] as const) {
    try {
      (
        await senderTo(address)({ ...request, url: address.url, headers: {}, signal: AbortSignal.timeout(PROBE_MS) })
      ).close();
      return undefined;
    } catch (error) {
      if (error instanceof Rejection && [404, 405].includes(error.status)) continue;
      if (error instanceof Rejection) return error.challenge;
      throw error instanceof Failure ? new UserError(`the server ${error.message}`) : error;
    }
  }
  return undefined;
}

function parseChallenge(challenge: string | undefined): ReturnType<typeof extractWWWAuthenticateParams> {
  return extractWWWAuthenticateParams(new Response(null, { headers: { 'www-authenticate': challenge ?? '' } }));
}

async function authorize(flow: Flow): Promise<Grant> {
  const { address, callback, resourceMetadataUrl } = flow;
  let { client } = flow;
  let discovery: OAuthDiscoveryState | undefined;
  let verifier = '';
  let page: URL | undefined;
  let grant: Grant | undefined;
  const provider: OAuthClientProvider = {
    redirectUrl: callback.url.href,
    clientMetadata: {
      client_name: 'Portcullis',
      redirect_uris: [callback.url.href],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    // Its notices are for the authors of providers.
    sdkLogger: {},
    state: () => callback.state,
    // The client library sets aside one that is stamped with another issuer.
    clientInformation: () => client,
    saveClientInformation(saved) {
      client = saved;
    },
    discoveryState: () => discovery,
    saveDiscoveryState(saved) {
      discovery = saved;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(saved) {
      verifier = saved;
    },
    redirectToAuthorization(url) {
      requireSafe(url, address.url);
      page = url;
      return flow.visit(url);
    },
    tokens: () => undefined,
    saveTokens(tokens) {
      if (!discovery || !client) return;
      grant = {
        authorizationServerUrl: discovery.authorizationServerUrl,
        metadata: discovery.authorizationServerMetadata,
        resource: page?.searchParams.get('resource') ?? undefined,
        client,
        // An issuer names the scope only where it differs from what was asked.
        tokens: { scope: page?.searchParams.get('scope') ?? undefined, ...tokens },
        renewAt: renewalTimeOf(tokens),
      };
    },
  };
  const options = { serverUrl: address.url, scope: flow.scope, resourceMetadataUrl, fetchFn: oauthFetch(address) };
  await auth(provider, options);
  const answer = await callback.answer();
  const [authorizationCode, iss] = [answer.get('code'), answer.get('iss') ?? undefined];
  if (!authorizationCode) {
    // Another issuer's words are not shown as this one's.
    const expectedIssuer = discovery?.authorizationServerMetadata?.issuer;
    validateAuthorizationResponseIssuer({ iss, expectedIssuer, issParameterSupported: false });
    throw new UserError(
      `it was refused: ${answer.get('error_description') ?? answer.get('error') ?? 'no reason given'}`,
    );
  }
  await auth(provider, { ...options, authorizationCode, iss });
  if (!grant) throw new UserError('the issuer gave no token');
  return grant;
}
