import { hash } from 'node:crypto';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type {
  AuthorizationServerMetadata,
  OAuthTokens,
  StoredOAuthClientInformation,
} from '@modelcontextprotocol/client';
import type { LoginStatus } from '../../clients/login.ts';
import { UserError } from '../../shared/errors.ts';
import { at, isObject, jsonIn } from '../../shared/json.ts';
import { readTextFile } from '../../shared/text-file.ts';
import { tryLock } from '../../store/file-lock.ts';
import { readAddress } from './address.ts';

/** What one issuer gave for one server, with all that is needed to renew it there and nowhere else. */
export interface Grant {
  readonly authorizationServerUrl: string;
  readonly metadata: AuthorizationServerMetadata | undefined;
  readonly resource: string | undefined;
  readonly client: StoredOAuthClientInformation;
  readonly tokens: OAuthTokens;
  /** In milliseconds since 1970. */
  readonly renewAt: number | undefined;
}

export interface Login {
  readonly grant?: Grant | undefined;
  /** A client that a person registered by hand, and the port in its redirect URL. */
  readonly registered?: { readonly client: StoredOAuthClientInformation; readonly port: number } | undefined;
  /** The `WWW-Authenticate` that a proxy last could not meet. It may ask for more than `login` would by itself. */
  readonly challenge?: string | undefined;
}

/** Longer than a renewal can take. */
const LOCK_WAIT_MS = 30_000;
const LOCK_POLL_MS = 25;

/** From the file alone: only the server can say whether stored tokens are still good. */
export function loginStatusOf(url: string, home: string): LoginStatus {
  const { grant, challenge } = new LoginFile(home, readAddress(url, [], {}).url).read();
  if (!grant) return challenge === undefined ? 'unknown' : 'needed';
  const hasRunOut = !grant.tokens.refresh_token && (grant.renewAt ?? Number.POSITIVE_INFINITY) < Date.now();
  return hasRunOut ? 'needed' : 'stored';
}

/** The login to one server, in an owner-only file that `login` and every proxy share. */
export class LoginFile {
  readonly path: string;

  constructor(home: string, url: URL) {
    const digest = hash('sha256', url.href).slice(0, 16);
    this.path = join(home, 'logins', `${url.hostname.replace(/[^\w.-]/g, '').slice(0, 64)}-${digest}.json`);
  }

  /** A damaged file counts as none: the remedy for both is to log in. */
  read(): Login {
    const login = jsonIn(readTextFile(this.path) ?? '{}');
    if (!isObject(login)) return {};
    const isWhole =
      typeof at(login.grant, 'tokens', 'access_token') === 'string' && isObject(at(login.grant, 'client'));
    return isWhole ? login : { ...login, grant: undefined };
  }

  /** One process at a time, because a refresh token may be good for one use only. */
  async update(change: (login: Login) => Login | Promise<Login>): Promise<Login> {
    const lock = await this.#lock();
    try {
      const before = this.read();
      const after = await change(before);
      if (after !== before) {
        writeFileSync(`${this.path}.new`, JSON.stringify(after, null, 2), { mode: 0o600, flush: true });
        renameSync(`${this.path}.new`, this.path);
      }
      return after;
    } finally {
      lock.close();
    }
  }

  async #lock(): Promise<{ close(): void }> {
    const path = this.path.replace(/json$/, 'lock');
    for (const deadline = Date.now() + LOCK_WAIT_MS; Date.now() < deadline; await sleep(LOCK_POLL_MS)) {
      const lock = tryLock(path);
      if (lock) return lock;
    }
    throw new UserError(`${path}: database is locked`);
  }
}
