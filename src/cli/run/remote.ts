// What `wrap` needs for a URL. The stdio path never loads it.
import { loginCommand } from '../../clients/login.ts';
import { secretsInUrl } from '../../clients/secrets.ts';
import { secretValuesOf } from '../../secrets/known-values.ts';
import type { Redactor } from '../../secrets/redactor.ts';
import { networkValue } from '../../shared/http/network.ts';
import { warn } from '../../shared/terminal.ts';
import { isEncryptedOrLocal, readAddress } from '../../transport/remote/address.ts';
import { RemoteLink } from '../../transport/remote/link.ts';
import type { ServerLink } from '../../transport/server-link.ts';
import type { Limits } from '../../wire/messages.ts';
import { absolute } from '../common/settings.ts';

interface RemoteParts {
  readonly headers: readonly string[] | undefined;
  readonly home: string;
  readonly redactor: Redactor;
  readonly limits: () => Limits;
}

/** `identity` is the URL with its variables filled in and its tokens taken out, since pins are stored under it. */
export function reachRemote(
  url: string,
  { headers = [], home, redactor, limits }: RemoteParts,
): { link: ServerLink; identity: string } {
  const address = readAddress(url, headers, process.env);
  for (const name of address.unset) warn(`the environment variable ${name} is not set, so its header is left out.`);
  if (!isEncryptedOrLocal(address.url)) {
    warn(`${address.url.host} is reached over plain HTTP: the network can read and change calls, replies and headers.`);
  }
  // A proxy's own error page may quote its password.
  redactor.learn(
    secretValuesOf(
      {},
      ['HTTP_PROXY', 'HTTPS_PROXY'].flatMap((name) => networkValue(name) ?? []),
    ),
  );
  // A terminal does not have the environment that the client gave us.
  const command = loginCommand(address.url.href, home === absolute('~/.config/portcullis') ? undefined : home);
  const link = new RemoteLink({ address, home, loginCommand: command, redactor, limits });
  const { origin, pathname, href } = address.url;
  return {
    link,
    identity: origin + secretsInUrl(href).reduce((path, secret) => path.replaceAll(secret, '-'), pathname),
  };
}
