import { isOneOf } from '../facts/words.ts';
import { wordSet } from '../shared/words.ts';
import { PathTable } from './path-table.ts';
import { foldersAbove, fromHome, holdsHome } from './places.ts';

// Every path here is in the form that `comparable` gives.

/** Folders in which every file counts, but for the harmless ones below. */
export const SECRET_FOLDERS = new PathTable(`
  .ssh, .aws, .azure, .gnupg, .kube, .oci, .password-store, .mcp-auth, .config/gcloud, .config/gh, .config/hcloud,
  .config/1password, .aliyun, .wrangler/config, .config/.wrangler, .config/glab-cli, .config/doctl, .config/op,
  .config/sops/age, .config/github-copilot, appdata/local/github-copilot, .copilot/mcp-oauth-config,
  .copilot/mcp-secrets, .local/share/keyrings, .local/share/kwalletd, .ethereum/keystore, .electrum/wallets,
  library/keychains, library/cookies, appdata/roaming/gcloud, appdata/roaming/gnupg, appdata/roaming/github cli,
  appdata/roaming/microsoft/credentials, appdata/roaming/microsoft/protect, appdata/local/microsoft/credentials,
  etc/ssl/private, etc/pki/tls/private, etc/sudoers.d, etc/wireguard, etc/networkmanager/system-connections,
  run/secrets`);

/**
 * Where coding agents keep their logins and their servers' tokens. A path starts at the agent's own folder, which is
 * called the same below XDG's folders, `Library/Application Support` and `AppData`.
 */
export const AGENT_LOGINS = new PathTable(`
  .claude*/.credentials.json, .codex*/auth.json, .codex/secrets/*.age, .gemini/oauth_creds.json,
  .gemini/*-oauth-tokens*.json, .gemini/gemini-credentials.json, .qwen/oauth_creds.json, .qwen/mcp-oauth-tokens*.json,
  .iflow/oauth_creds.json, opencode/auth.json, opencode/mcp-auth.json, share/kilo/auth.json, share/kilo/mcp-auth.json,
  .kilocode/cli/config.json, .copilot/config.json, .config/cursor/auth.json, .cursor/auth.json,
  roaming/cursor/auth.json, .cursor/projects/*/mcp-auth.json, .continue/auth.json, .factory/auth.*,
  .augment/session.json, .pi/agent/auth.json, .pi/agent/oauth.json, share/crush/crush.json, local/crush/crush.json,
  amazon-q/data.sqlite3, kiro-cli/data.sqlite3, agent/auth-profiles.json, .hermes/auth.json, .codeium/config.json`);

/** Files, by the end of their path. */
export const SECRET_FILES = new PathTable(`
  .env, .envrc, .dev.vars, .netrc, _netrc, .npmrc, .pypirc, .pgpass, pgpass.conf, .my.cnf, .mylogin.cnf,
  .git-credentials, .config/git/credentials, .htpasswd, .s3cfg, .boto, .passwd-s3fs, .smbcredentials, .msmtprc,
  .sentryclirc, .pg_service.conf, .config/netlify/config.json, com.vercel.cli/auth.json,
  .config/configstore/firebase-tools.json, .config/pypoetry/auth.toml, .config/helm/registry/config.json,
  .config/argocd/config, .config/ngrok/ngrok.yml, .snowsql/config, .dbt/profiles.yml, .vault-token, .vault_pass,
  .terraformrc, .databrickscfg, .authinfo, .dockercfg, .docker/config.json, containers/auth.json, .cargo/credentials,
  .cargo/credentials.toml, .gem/credentials, .composer/auth.json, .config/composer/auth.json, .config/hub,
  .config/rclone/rclone.conf, .config/solana/id.json, .config/stripe/config.toml, .fly/config.yml,
  .kaggle/kaggle.json, .m2/settings.xml, .m2/settings-security.xml, .gradle/gradle.properties,
  .pulumi/credentials.json, credentials.tfrc.json, huggingface/token, application_default_credentials.json,
  terraform.tfstate, terraform.tfstate.backup, kubeconfig, wallet.dat, .bash_history, .zsh_history, fish_history,
  .python_history, .node_repl_history, .mysql_history, .psql_history, consolehost_history.txt, login data,
  logins.json, key4.db, cookies.sqlite, default/cookies, profile */cookies, bitwarden*/data.json, network/cookies,
  etc/shadow, etc/shadow-, etc/gshadow, etc/master.passwd, etc/sudoers, etc/security/opasswd, etc/mysql/debian.cnf,
  etc/krb5.keytab, etc/kubernetes/admin.conf, etc/rancher/k3s/k3s.yaml, system32/config/sam, system32/config/security,
  system32/config/system, ntds.dit`);

/** These are where secrets are meant to go, whatever they hold today. */
export const ALWAYS_SECRET = ['.env', '.envrc'];

const SECRET_BEGINNINGS = ['.env.', '.env_', '.env-', '.env*', 'id_rsa', 'id_dsa', 'id_ecdsa', 'id_ed25519'];
const KEY_EXTENSIONS = wordSet('pem key p8 p12 pfx ppk jks keystore kdbx keytab keychain keychain-db kubeconfig');
/** Other names with a part that varies, by their extension. */
const SECRET_NAMES: readonly (readonly [extensions: string, name: RegExp])[] = [
  ['env', /^(?!(process|meta)\.env$)[\w.-]+\.env$/],
  ['json yaml yml toml ini csv tfvars', /^\.?(credentials|secrets?)\.(\w+|auto\.tfvars)$/],
  ['json', /^(client_secret|service[_-]?account[_-]?key)[\w.-]*\.json$|-adminsdk[\w.-]*\.json$/],
  ['json', /(service[_-]account([_-]key)?|(google|gcp|aws|firebase|oauth)[_-]credentials|[._-]sa[_-]key)\.json$/],
];
const BACKUP_ENDINGS = ['.bak', '.old', '.orig', '.backup', '.save', '.swp', '.gpg', '~'];

/** Names that are harmless wherever they are. */
const PUBLIC_NAMES = [
  /\.(pub|crt|cer|csr)$/,
  /(^|[._-])(pub(lic)?([._-]?key)?|ca|cacerts?|certs?|certificates?|(full)?chain|bundle|csr|crl|dhparams?)\.pem$/,
  /(^|[._-])pub(lic)?\.key$/,
  /^known_hosts(\.old)?$/,
];

/** Templates of secret files, and the code and documents that are named after them. */
const TEMPLATE_NAMES = [
  /(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults?|schema)(\.(env|json|ya?ml|toml|local))?$/,
  /^\.env[._-](example|sample|template)[._-]/,
  /^(\.env|id_).*\.(md|rst|[cm]?[jt]sx?|py|go|rs)$/,
];

const PROCESS_MEMORY = /^\/proc\/[^/]+\/(task\/[^/]+\/)?(environ|mem)$/;
const TRANSLATION = /\/(i18n|locales?|translations|lang)\/([\w-]+\/)?\w+\.(json|ya?ml)$/;
/** The folders of a home that have credentials somewhere below them. */
const HOLDING_FOLDERS = new Set(
  [...SECRET_FOLDERS.paths, ...SECRET_FILES.paths, ...AGENT_LOGINS.paths.filter((path) => path.startsWith('.'))]
    .concat('.local/share/opencode/')
    .flatMap(foldersAbove)
    .map((folder) => `~/${folder.replaceAll('*', '')}`),
);
/** No file system has longer names, and the limit keeps the patterns' time flat. */
const MAX_NAME_LENGTH = 255;

export function isSecretFile(path: string): boolean {
  const name = nameOf(path);
  const backup = BACKUP_ENDINGS.find((ending) => name.endsWith(ending));
  const isListed = isListedFile(path) || (backup !== undefined && isListedFile(path.slice(0, -backup.length)));
  return (isListed || isSecretName(name) || isBelowSecretFolder(path)) && !isHarmless(name, path);
}

export function isInSecretFolder(path: string): boolean {
  return isBelowSecretFolder(path) && !isHarmless(nameOf(path), path);
}

/** In a folder of credentials, or an agent's own login: never a project's settings, wherever it lies. */
export function isLogin(path: string): boolean {
  return isBelowSecretFolder(path) || AGENT_LOGINS.names(path);
}

export function holdsSecretFolder(path: string, home: string): boolean {
  return holdsHome(path, home) || HOLDING_FOLDERS.has(fromHome(path, home) ?? '');
}

/** One that many programs share, and that is too large to look through. */
export function isSharedFolder(path: string, home: string): boolean {
  return (
    holdsHome(path, home) ||
    /^~\/(\.config|\.local(\/share)?|library|appdata(\/\w+)?)$/.test(fromHome(path, home) ?? '')
  );
}

function isListedFile(path: string): boolean {
  return SECRET_FILES.names(path) || AGENT_LOGINS.names(path);
}

function isBelowSecretFolder(path: string): boolean {
  return SECRET_FOLDERS.holds(path) || (path.startsWith('/proc/') && PROCESS_MEMORY.test(path));
}

function isSecretName(name: string): boolean {
  if (name.length > MAX_NAME_LENGTH) return false;
  if (SECRET_BEGINNINGS.some((start) => name.startsWith(start))) return true;
  if (!name.includes('.')) return name.endsWith('_key') && /^ssh_host_\w+_key$/.test(name);
  const extension = name.slice(name.lastIndexOf('.') + 1);
  return (
    KEY_EXTENSIONS.has(extension) || SECRET_NAMES.some(([of, shape]) => isOneOf(extension, of) && shape.test(name))
  );
}

function isHarmless(name: string, path: string): boolean {
  if (name.length > MAX_NAME_LENGTH) return false;
  // A folder of secrets may name its files anything, `default` too.
  return (
    PUBLIC_NAMES.some((pattern) => pattern.test(name)) ||
    (!isBelowSecretFolder(path) && (TRANSLATION.test(path) || TEMPLATE_NAMES.some((pattern) => pattern.test(name))))
  );
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
