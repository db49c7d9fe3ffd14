import { validateHeaderName } from 'node:http';
import { secretsInUrl } from '../../clients/secrets.ts';
import { secretValuesOf } from '../../secrets/known-values.ts';
import { isSecretName } from '../../secrets/names.ts';
import { UserError } from '../../shared/errors.ts';

/** Where a remote server is, and what every request to it carries. */
export interface Address {
  readonly url: URL;
  /** By name in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  /** What in the URL and the headers must be masked wherever it turns up. */
  readonly secrets: readonly string[];
  /** Variables that were to be a whole header and are not there at all, which may be a slip. */
  readonly unset: readonly string[];
}

const VARIABLE = /\$\{([^}]*)\}?/g;
/** Published entries make a key optional this way, and some clients drop a variable that is empty. */
const ONLY_A_VARIABLE = /^[^:]+:\s*\$\{([A-Za-z_]\w*)(:-)?\}\s*$/;
/** What `Bearer ${KEY:-}` comes to without a key. */
const ONLY_A_SCHEME = /^(bearer|basic|token|api-?key)$/i;
const SET_BY_TRANSPORT =
  /^(content-(length|type)|transfer-encoding|accept-encoding|last-event-id|mcp-(session-id|method|name|param-.*))$/;
/** A setting such as `X-Toolsets: issues,repos`. Masking those words would damage every reply that uses them. */
const PLAIN_WORDS = /^[a-z]{1,15}(, ?[a-z_]{1,15})*$/;
const SHORTEST_SECRET = 6;

/** No error here quotes what it was given, which may be a credential. */
export function readAddress(text: string, headerLines: readonly string[], environment: NodeJS.ProcessEnv): Address {
  const url = URL.parse(expandVariables(text, 'the URL', environment));
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError('the address of the server is not a URL such as https://example.com/mcp.');
  }
  if (url.username || url.password) {
    throw new UserError(`the URL holds a user name. Use --header 'Authorization: Basic \${VARIABLE}' instead.`);
  }
  url.hash = '';
  const headers = new Map<string, string>();
  const secrets = [
    ...secretsInUrl(url.href),
    ...valuesIn(text, 'the URL', environment).filter(
      (value) => !url.origin.includes(value) && !PLAIN_WORDS.test(value),
    ),
  ];
  const unset: string[] = [];
  for (const [index, line] of headerLines.entries()) {
    const [, variable, isOptional] = ONLY_A_VARIABLE.exec(line) ?? [];
    if (variable && !environment[variable]?.trim()) {
      if (!isOptional && environment[variable] === undefined) unset.push(variable);
      continue;
    }
    const { name, value, parts } = readHeader(line, index + 1, environment);
    // Sent, it would be refused as a bad key, keep a login from being used, and have its word masked everywhere.
    if (name.endsWith('authorization') && ONLY_A_SCHEME.test(value)) continue;
    const earlier = headers.get(name);
    headers.set(name, earlier === undefined ? value : `${earlier}${name === 'cookie' ? ';' : ','} ${value}`);
    secrets.push(...parts.filter((part) => isSecretName(name) || !PLAIN_WORDS.test(part)));
  }
  return {
    url,
    headers: Object.fromEntries(headers),
    unset,
    secrets: secrets.filter((secret) => secret.length >= SHORTEST_SECRET),
  };
}

/** Replaces each `${NAME}` and `${NAME:-default}`. `place` names the text in an error. */
export function expandVariables(text: string, place: string, environment: NodeJS.ProcessEnv): string {
  return text.replace(VARIABLE, (written) => {
    const [, name, otherwise] = /^\$\{([A-Za-z_]\w*)(?::-(.*))?\}$/.exec(written) ?? [];
    if (!name) throw new UserError(`${place}: write a variable as \${NAME}.`);
    // A token read from a file often brings its line end along.
    const value = environment[name]?.trim() || otherwise;
    if (value === undefined) throw new UserError(`${place} needs the environment variable ${name}, which is not set.`);
    return value;
  });
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

export function isEncryptedOrLocal(url: URL): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url));
}

function valuesIn(template: string, place: string, environment: NodeJS.ProcessEnv): string[] {
  return (template.match(VARIABLE) ?? []).map((variable) => expandVariables(variable, place, environment));
}

function readHeader(
  line: string,
  position: number,
  environment: NodeJS.ProcessEnv,
): { name: string; value: string; parts: string[] } {
  const [, written = '', template = ''] = /^([^:]*):(.*)$/s.exec(line) ?? [];
  const name = written.trim().toLowerCase();
  try {
    validateHeaderName(name);
  } catch {
    throw new UserError(`--header number ${position} is not of the form 'Name: value'.`);
  }
  const place = `the header ${written.trim()}`;
  if (SET_BY_TRANSPORT.test(name)) throw new UserError(`${place} is set by Portcullis itself. Leave it out.`);
  const value = expandVariables(template, place, environment).trim();
  if (/[^\t\x20-\x7e]/.test(value)) throw new UserError(`${place} holds a line break, or a character outside ASCII.`);
  const variables = valuesIn(template, place, environment);
  const withoutScheme = value.replace(/^(bearer|basic|token)\s+/i, '');
  return { name, value, parts: [value, withoutScheme, ...variables, ...secretValuesOf({}, [`${name}: ${value}`])] };
}
