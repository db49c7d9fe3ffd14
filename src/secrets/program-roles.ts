import { wordSet } from '../shared/words.ts';

/**
 * Where a program is given a secret that has no name or shape of its own.
 *
 * `command` is the program, then words and flags that it must have. `a|b` is either, and `?` is any word that names a
 * secret. `places` are flags, whose value is meant; `#N`, the last of at least N operands in a row; `#*`, every operand;
 * `<`, the standard input; and `<1`, its first line. Where there is a `part`, only what it matches is the secret.
 */
export type Role = readonly [command: string, places: string, part?: RegExp];

const AFTER_NAME = /(?<=^[\w.-]+=).+/s;
const AFTER_USER = /(?<=^[\w.@\\/-]+[:%,]).+/;
/** For a place that is only often secret. Words, numbers, regions, versions, paths and addresses stay readable. */
const UNLIKE_A_SETTING = /(?<=^(?:\w+=)?)(?!\w+=.|\$|[a-z_-]*[\d.:]+$)(?=[^\s/]*\d)(?=[^\s/]*[A-Za-z])[^\s/]{8,}$/;

export const ROLES: readonly Role[] = [
  // Accounts and disks.
  ['sudo -S|--stdin', '<1'],
  ['su', '<1', /^\S+$/],
  ['kinit|openconnect', '<1'],
  ['passwd|smbpasswd|vncpasswd|cryptsetup|mkpasswd|htpasswd|argon2', '<'],
  ['chpasswd', '<', AFTER_USER],
  ['useradd|usermod', '-p'],
  ['htpasswd -b', '#2'],
  ['mosquitto_passwd -b', '#3'],
  ['net user', '#2'],
  ['plink|pscp|putty', '-pw'],
  ['dscl -passwd', '#2'],
  ['ConvertTo-SecureString -AsPlainText', '#1 -String'],
  ['security add-generic-password|add-internet-password', '-w'],
  ['security create-keychain|unlock-keychain|set-keychain-password', '-p -o'],
  ['security import', '-P'],
  ['security set-key-partition-list', '-k'],
  ['secret-tool store', '<'],
  ['pass|gopass insert', '<'],
  ['bw unlock', '#1'],
  ['bw login', '#2'],
  ['op signin', '<'],
  // Keys and archives.
  ['gpg|gpg2 --passphrase-fd', '<1'],
  ['ssh-keygen', '-N -P'],
  ['keytool|jarsigner', '-storepass -keypass -srcstorepass -deststorepass -srckeypass -destkeypass -new'],
  ['openssl', '-k'],
  ['rclone obscure', '#1 <'],
  ['caddy hash-password', '--plaintext -p <'],
  ['signtool sign', '/p'],
  ['openssl passwd', '#1 <'],
  ['7z|7zr|rar|unrar', '-p'],
  ['ansible-vault encrypt_string', '#1 <'],
  // Signing in.
  ['gh|glab auth login', '< -t'],
  ['az|oc|cf login|auth', '-p'],
  ['az', '-p', UNLIKE_A_SETTING],
  ['twine|uv|poetry upload|publish', '-p'],
  ['aws configure set ?', '#2'],
  ['mc alias set', '#4'],
  ['grafana|grafana-cli', 'reset-admin-password'],
  ['cargo login', '#1 <'],
  ['dotnet|nuget push', '-k'],
  ['ngrok', 'add-authtoken authtoken'],
  ['vault|bao login', '#1 <', /^[^=]{9,}$/],
  ['vault|bao operator unseal', '#1'],
  // Stores of secrets.
  ['gh secret set', '-b --body <'],
  ['glab variable set ?', '#2 -v --value <'],
  ['vercel env add|update', '< --value'],
  ['vercel secret|secrets add', '#2'],
  ['wrangler secret put|bulk', '<'],
  ['wrangler pages|versions secret put|bulk', '<'],
  ['firebase functions:secrets:set|apphosting:secrets:set', '<'],
  ['fly|flyctl|supabase|doppler|infisical secrets set|import', '#* <', AFTER_NAME],
  ['doppler|dotnet|sst secrets|user-secrets|secret set', '#2 <'],
  ['eas secret:create|env:create', '--value'],
  ['aws ssm put-parameter ?', '--value'],
  ['aws secretsmanager', '--secret-string --secret-binary'],
  ['az keyvault secret set', '--value'],
  ['gcloud secrets', '<'],
  ['docker|podman secret create', '<'],
  ['kubectl|oc create secret', '--from-literal', AFTER_NAME],
  ['kubectl|oc patch secret', '-p --patch', /(?<=ata": ?\{)[^{}]+/],
  ['vault|bao kv put|patch', '#*', AFTER_NAME],
  ['vault|bao write ?', '#*', AFTER_NAME],
  // Settings, some of which are secret.
  ['heroku|dokku|netlify|railway config:set|env:set|variables', '#* --set', UNLIKE_A_SETTING],
  ['setx|setenv ?', '#2'],
  ['launchctl setenv ?', '#2'],
  ['netlify env:set ?', '#2'],
  ['git|npm|pnpm|yarn|pip|poetry|bundle|composer|pulumi config ?', '#2'],
  // Databases and networks.
  ['redis-cli|valkey-cli auth', '#1'],
  ['redis-cli|valkey-cli config set requirepass|masterauth', '#1'],
  ['redis-cli|valkey-cli acl setuser', '#*', /(?<=^>).+/],
  ['redis-cli|valkey-cli', '<', /(?<=^auth ).+/i],
  ['redis-benchmark', '-a'],
  ['redis-server|valkey-server', '--requirepass --masterauth'],
  ['mysqladmin|mariadb-admin password', '#1'],
  ['rabbitmqctl add_user|change_password|authenticate_user', '#2'],
  ['sqlplus|expdp|impdp', '#*', /(?<=^\w+\/)[^@]+/],
  ['cqlsh|cypher-shell|mongoexport|mongoimport', '-p'],
  ['bcp|ipmitool', '-P'],
  ['ldappasswd|ldapdelete|ldapwhoami|slappasswd', '-w -s'],
  ['smbclient|rpcclient|lftp|http|https|xh', '-U -u --user -a --auth', AFTER_USER],
  ['nmcli', 'password wifi-sec.psk 802-11-wireless-security.psk'],
  ['networksetup -setairportnetwork', '#3'],
  ['wpa_passphrase', '#2'],
];

/** Any program that is given a user in this way. Elsewhere `-p` is a port, a project or a priority. */
export const WITH_USER: Role = ['* -u|--user|--username', '-p', UNLIKE_A_SETTING];

/** With one of these, any program reads a secret from its standard input. */
export const INPUT_FLAG =
  /--(?:[a-z-]{0,24}(?:pass(?:word|phrase|wd)?|token|secret|key)(?:-from|-on)?-stdin|stdin-?pass|with-(?:token|api-key))/;

/** What stands before a program that it runs, be it a wrapper, a keyword or a prompt. */
export const RUNNERS =
  wordSet(`sudo doas env time timeout nohup exec command xargs npx bunx pnpm yarn npm uv uvx docker podman kubectl
  oc ssh wsl if then else do while until ! $ - = run: RUN`);
