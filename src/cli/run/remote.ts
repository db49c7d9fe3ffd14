// What `wrap` needs for a URL. The stdio path never loads it.
import { loginCommand } from '../../clients/login.ts';
import { secretsInUrl } from '../../clients/secrets.ts';
import { secretValuesOf } from '../../secrets/known-values.ts';
import { networkValue } from '../../shared/http/network.ts';
import { warn } from '../../shared/terminal.ts';
import { type Address, isEncryptedOrLocal, readAddress } from '../../transport/remote/address.ts';
import { RemoteLink, type RemoteOptions } from '../../transport/remote/link.ts';
import type { ServerLink } from '../../transport/server-link.ts';
import { absolute } from '../common/settings.ts';

type RemoteParts = Pick<RemoteOptions, 'home' | 'redactor' | 'limits'>;

/** `identity` is the URL with its variables filled in and its tokens taken out, since pins are stored under it. */
export function reachRemote(
  url: string,
  { headers = [], ...parts }: RemoteParts & { readonly headers: readonly string[] | undefined },
): { link: ServerLink; identity: string } {
  const address = readAddress(url, headers, process.env);
  for (const name of address.unset) warn(`the environment variable ${name} is not set, so its header is left out.`);
  if (!isEncryptedOrLocal(address.url)) {
    warn(`${address.url.host} is reached over plain HTTP: the network can read and change calls, replies and headers.`);
  }
  const link = linkTo(address, parts);
  const { origin, pathname, href } = address.url;
  return {
    link,
    identity: origin + secretsInUrl(href).reduce((path, secret) => path.replaceAll(secret, '-'), pathname),
  };
}

export function linkTo(address: Address, parts: RemoteParts): ServerLink {
  const { home, redactor } = parts;
  // A proxy's own error page may quote its password.
  const proxies = ['HTTP_PROXY', 'HTTPS_PROXY'].flatMap((name) => networkValue(name) ?? []);
  redactor.learn(secretValuesOf({}, proxies));
  // A terminal does not have the environment that the client gave us.
  const command = loginCommand(address.url.href, home === absolute('~/.config/portcullis') ? undefined : home);
  return new RemoteLink({ ...parts, address, loginCommand: command });
}
