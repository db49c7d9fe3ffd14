import open from 'open';
import { Redactor } from '../../secrets/redactor.ts';
import { UserError } from '../../shared/errors.ts';
import { expandVariables, readAddress } from '../../transport/remote/address.ts';
import { causeOf } from '../../transport/remote/failures.ts';
import { LoginFile } from '../../transport/remote/login-file.ts';
import { signIn } from '../../transport/remote/sign-in.ts';
import type { HomeFlags } from '../common/options.ts';
import { printLines } from '../common/output.ts';
import { readHome } from '../common/settings.ts';

interface LoginFlags extends HomeFlags {
  readonly header?: readonly string[];
  readonly clientId?: string;
  readonly clientSecret?: string;
  readonly port?: number;
  readonly browser: boolean;
}

const MAX_PORT = 65_535;
const MAX_CAUSE_LENGTH = 600;
const NO_REGISTRATION = /dynamic client registration/i;
const REGISTRATION_ADVICE =
  ' If the server uses OAuth, register a client with its provider and give --client-id. If it takes a key, give wrap a --header.';

export async function login(url: string, flags: LoginFlags): Promise<void> {
  const address = readAddress(url, flags.header ?? [], process.env);
  const { clientId, port } = flags;
  if (flags.clientSecret && !clientId) throw new UserError('--client-secret needs --client-id.');
  if (port !== undefined && port > MAX_PORT) throw new UserError(`--port is at most ${MAX_PORT}.`);
  const secret = flags.clientSecret && expandVariables(flags.clientSecret, '--client-secret', process.env);
  const client = clientId ? { client_id: clientId, client_secret: secret } : undefined;
  const file = new LoginFile(readHome(flags).home, address.url);
  const visit = async (page: URL): Promise<void> => {
    printLines(`To log in, ${flags.browser ? 'use the browser that opens, or ' : ''}visit:\n\n${page.href}`);
    // Where there is no browser, the address above serves.
    if (flags.browser) (await open(page.href).catch(() => undefined))?.on('error', () => {});
  };
  const grant = await signIn({ address, file, client, port, visit }).catch((error: unknown) => {
    const cause = new Redactor([...address.secrets, secret ?? '']).text(causeOf(error), MAX_CAUSE_LENGTH).text;
    const advice = NO_REGISTRATION.test(cause) ? REGISTRATION_ADVICE : '';
    throw new UserError(`cannot log in to ${address.url.host}: ${cause}.${advice}`);
  });
  const scope = grant.tokens.scope ? `, for: ${grant.tokens.scope}` : '';
  printLines(`\nLogged in to ${address.url.host}${scope}.\nTo log out, delete ${file.path}`);
}
