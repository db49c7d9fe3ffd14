// What this process knows of a company's network. Every command loads this, so it imports nothing.

export const AUTHORITY_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'CODEX_CA_CERTIFICATE'];
export const NETWORK_VARIABLES = [
  ...['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy', 'NO_PROXY', 'no_proxy'],
  ...AUTHORITY_VARIABLES,
];

/** As PEM: one more authority to trust, and the certificate and key to show. */
export type Certificates = Readonly<Record<'ca' | 'cert' | 'key', string | undefined>>;

type Variables = Readonly<Partial<Record<string, string>>>;

let ofHome: Variables = {};
let homeFile = "the home's config.env";
let trustsEnvironment = true;

export function useHomeNetwork(variables: Variables, file: string): void {
  ofHome = variables;
  homeFile = file;
}

/** The file is the one place that reaches every wrapper and hook, whatever a client withholds. */
export function howToSet(name: string): string {
  return `set ${name} in ${homeFile}`;
}

/** Whoever chooses the proxy or an authority can answer in the place of a judge or a webhook. */
export function distrustEnvironment(): void {
  trustsEnvironment = false;
}

/** Those that are believed, the strongest first. */
function networkSources(): Variables[] {
  return trustsEnvironment ? [process.env, ofHome] : [ofHome];
}

/** In either case, as other programs read it. A reference that a client left unfilled sets nothing. */
export function networkValue(name: string): string | undefined {
  return networkSources()
    .flatMap((source) => [source[name.toLowerCase()]?.trim(), source[name]?.trim()])
    .find((value) => value && !value.startsWith('${'));
}

/** Whether Node.js has, by itself, taken authorities from an environment that is not believed. */
export function hasStrangersAuthorities(): boolean {
  return !trustsEnvironment && [...AUTHORITY_VARIABLES, 'SSL_CERT_DIR'].some((name) => process.env[name]);
}

/**
 * A variable, from an environment that is not believed, which may be why a request to this URL failed with `code`.
 * The system's libraries read these by themselves, so they cannot be set aside.
 */
export function spoilerOf({ protocol, hostname }: URL, code: string | undefined): string | undefined {
  if (trustsEnvironment) return undefined;
  const usesTls = protocol === 'https:' || /^https:/i.test(networkValue('HTTP_PROXY') ?? '');
  const isLookedUp = !/^([\d.]+|\[.*\]|localhost)$/.test(hostname);
  return [
    ...(/SELF_SIGNED|UNABLE_TO_|CERT_UNTRUSTED/.test(code ?? '') ? [...AUTHORITY_VARIABLES, 'SSL_CERT_DIR'] : []),
    ...(usesTls && code !== 'ECONNREFUSED' ? ['OPENSSL_CONF', 'OPENSSL_MODULES', 'OPENSSL_CONF_INCLUDE'] : []),
    ...(isLookedUp ? ['RES_OPTIONS', 'LOCALDOMAIN', 'HOSTALIASES'] : []),
  ].find((name) => process.env[name] !== undefined);
}
