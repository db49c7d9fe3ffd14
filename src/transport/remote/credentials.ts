import { setTimeout as sleep } from 'node:timers/promises';
import type { Redactor } from '../../secrets/redactor.ts';
import type { Reply } from '../../shared/http/request.ts';
import type { Address } from './address.ts';
import { causeOf, Failure, Rejection } from './failures.ts';
import { type Grant, LoginFile } from './login-file.ts';
import type { Send, ServerRequest } from './sender.ts';

export interface CredentialOptions {
  readonly address: Address;
  readonly home: string;
  /** What a person is told to run when the server wants a login. */
  readonly loginCommand: string;
  readonly redactor: Redactor;
}

/** The issuer may already have spent the old refresh token, so leaving without the new one would end the login. */
const LAST_RENEWAL_MS = 5000;
/** After an early renewal has failed, requests go on with the token that we have rather than wait for each try. */
const EARLY_RETRY_MS = 30_000;

/** Adds the stored token to each request, and renews it. It never starts a login: only a person does. */
export class Credentials {
  readonly #options: CredentialOptions;
  readonly #send: Send;
  readonly #file: LoginFile;
  #renewal: Promise<Grant | undefined> | undefined;
  #noEarlyRenewalUntil = 0;
  #knownToken: string | undefined;
  #refusedWhenNew: string | undefined;

  constructor(options: CredentialOptions, send: Send) {
    this.#options = options;
    this.#send = send;
    this.#file = new LoginFile(options.home, options.address.url);
    this.#learn(this.#file.read().grant);
  }

  async send(request: ServerRequest): Promise<Reply> {
    if (this.#options.address.headers.authorization !== undefined) return this.#send(request);
    // Read each time, so that a login, or another proxy's renewal, takes effect at once.
    let grant = this.#learn(this.#file.read().grant);
    if (grant?.renewAt && Date.now() >= Math.max(grant.renewAt, this.#noEarlyRenewalUntil)) {
      grant = await this.#renewEarly(grant);
    }
    for (let isRenewed = false; ; isRenewed = true) {
      const bearer = grant && { authorization: `Bearer ${grant.tokens.access_token}` };
      try {
        return await this.#send({ ...request, headers: { ...request.headers, ...bearer } });
      } catch (error) {
        if (!(error instanceof Rejection)) throw error;
        if (!asksForLogin(error)) throw this.#hidesLogin(error, request) ? this.#loginFailure('needs a login') : error;
        if (isRenewed) this.#refusedWhenNew = grant?.tokens.access_token;
        // A server may refuse its stream to every token, and that stream is asked for again and again.
        const isHopeless =
          isRenewed || (request.method === 'GET' && grant?.tokens.access_token === this.#refusedWhenNew);
        // A request that was turned away with 401 has not run.
        grant = grant && error.status === 401 && !isHopeless ? await this.#renew(grant) : undefined;
        if (!grant) throw await this.#loginNeeded(error);
      }
    }
  }

  async saved(): Promise<void> {
    if (this.#renewal) await Promise.race([this.#renewal.catch(() => {}), sleep(LAST_RENEWAL_MS)]);
  }

  async #renewEarly(grant: Grant): Promise<Grant> {
    const renewed = await this.#renew(grant).catch(() => undefined);
    if (!renewed) this.#noEarlyRenewalUntil = Date.now() + EARLY_RETRY_MS;
    return renewed ?? grant;
  }

  /** Undefined where only a new login can help. */
  #renew(stale: Grant): Promise<Grant | undefined> {
    const isStale = (grant: Grant): boolean =>
      grant.tokens.access_token === stale.tokens.access_token && grant.renewAt === stale.renewAt;
    this.#renewal ??= this.#file
      .update(async (login) => {
        if (!login.grant?.tokens.refresh_token || !isStale(login.grant)) return login;
        const { renewGrant } = await import('./oauth.ts');
        return { ...login, grant: await renewGrant(this.#options.address, login.grant) };
      })
      .then(
        ({ grant }) => (grant && !isStale(grant) ? this.#learn(grant) : undefined),
        (error: unknown) => {
          const advice = `If this lasts, run: ${this.#options.loginCommand}`;
          throw new Failure(`needs a new token, which could not be had: ${causeOf(error)}. ${advice}`);
        },
      )
      .finally(() => {
        this.#renewal = undefined;
      });
    return this.#renewal;
  }

  async #loginNeeded({ status, challenge = '' }: Rejection): Promise<Failure> {
    if (challenge !== this.#file.read().challenge) {
      // Without the note, `login` still has what the server tells it.
      await this.#file.update((login) => ({ ...login, challenge })).catch(() => {});
    }
    const need = status === 401 ? 'needs a login' : 'needs a login with more permissions for this';
    return this.#loginFailure(challenge ? need : `${need}, or a key given with --header`);
  }

  /**
   * A client takes any error from `server/discover` for a sign of an old server, and sends `initialize` instead, maybe
   * through another proxy. A server of 2026-07-28 then complains of that, and the real cause would go unseen.
   */
  #hidesLogin(error: Rejection, { headers }: ServerRequest): boolean {
    return error.isModern && !headers['mcp-protocol-version'] && this.#file.read().challenge !== undefined;
  }

  #loginFailure(need: string): Failure {
    const { address, loginCommand } = this.#options;
    const other = address.unset.length > 0 ? `, or a value for ${address.unset.join(' and ')}, which is not set` : '';
    return new Failure(`${need}${other}. Run in a terminal: ${loginCommand}`);
  }

  #learn(grant: Grant | undefined): Grant | undefined {
    if (!grant || grant.tokens.access_token === this.#knownToken) return grant;
    const { access_token, refresh_token = '', id_token = '' } = grant.tokens;
    this.#options.redactor.learn([access_token, refresh_token, id_token, grant.client.client_secret ?? '']);
    this.#knownToken = access_token;
    return grant;
  }
}

function asksForLogin({ status, challenge }: Rejection): boolean {
  return status === 401 || (status === 403 && /\binsufficient_scope\b/.test(challenge ?? ''));
}
