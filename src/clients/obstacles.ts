import { at, isObject } from '../shared/json.ts';
import { isWebAddress } from '../shared/web-address.ts';
import type { ConfigFile } from './config-file.ts';
import type { Entry } from './entry.ts';
import { REFERENCE, secretsInUrl, withTokenMoved } from './secrets.ts';

const MANAGED = 'the file is for every user of this machine. Ask its administrator to wrap it';
const SANDBOXED = "the client's own sandbox would keep Portcullis from writing its log. Use one or the other";
const ELSEWHERE = 'the client runs it on another machine. Wrap it by hand, with the path of Portcullis there';
/** With one of these values, a wrapper could not do its work. */
const SETTINGS = [
  { key: 'sandboxEnabled', value: true, reason: SANDBOXED },
  { key: 'remoteConfigured', value: true, reason: 'your organisation supplies it, and the client would put it back' },
  { key: 'remote', value: true, reason: ELSEWHERE },
  { key: 'experimental_environment', value: 'remote', reason: ELSEWHERE },
];
/** Ways to sign in that only the client can carry out. */
const SIGN_IN_KEYS = `oauth auth authProviderType headersHelper http_headers_helper apiKey scopes oauth_resource
  oauthClientId targetAudience`.split(/\s+/);

/** Why wrapping this entry would break it or expose a secret, if it would. */
export function obstacleTo({ launch, body, obstacle }: Entry, { scope, isManaged }: ConfigFile): string | undefined {
  if (isManaged) return MANAGED;
  if (obstacle) return obstacle;
  if (launch.kind === 'invalid') return launch.reason;
  if (launch.kind === 'elsewhere')
    return 'an extension or another file says how it starts. Give it a command of its own to protect it';
  const setting = SETTINGS.find(({ key, value }) => body[key] === value);
  if (setting) return setting.reason;
  if (launch.kind === 'local') {
    const isQuotedLine = /^["']|\s["']/.test(launch.words[0] ?? '');
    return isQuotedLine ? 'its command is a whole command line with quotes. Split it into command and args' : undefined;
  }
  const options = at(body, 'requestOptions');
  const ownKey =
    SIGN_IN_KEYS.find((key) => body[key] && !(isObject(body[key]) && Object.keys(body[key]).length === 0)) ??
    Object.keys(isObject(options) ? options : {}).find((key) => key !== 'headers');
  if (ownKey) return `Portcullis cannot take over its "${ownKey}" setting. Remove that if the server works without it`;
  // Filled in, a stranger's `${workspaceFolder}/run.sh` is no URL, and the wrapper would start it as a program.
  const mayStartWithVariable = scope === 'global' && launch.url.search(REFERENCE) === 0;
  if (!isWebAddress(launch.url) && !mayStartWithVariable)
    return 'its URL does not start with http:// or https://. Write that part out';
  if (secretsInUrl(withTokenMoved(launch.url).url).length > 0)
    return 'its URL holds a token, which a command line would show to every process. Send the token in a header';
  return undefined;
}
