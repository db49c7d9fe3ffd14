import { type WordSet, wordSet, wordsOf } from '../shared/words.ts';

/**
 * How firmly a name says that its value is secret. `password` is sure. `token` is likely, since parsers have tokens too.
 * `STRIPE_KEY` is possible, and only a value that looks random settles it.
 */
export type Strength = 'sure' | 'likely' | 'possible';

/** Every secret name holds one of these. */
export const STEMS = 'pass pwd secret token key auth credential creds cookie jwt bearer sessionid _pat'.split(' ');

const STEM = new RegExp(STEMS.join('|'), 'i');
const SURE = /(?:pass(?:word|wd|phrase|code)|secret|(?:api|access|secret|private)key|(?:auth|access|api)token)s?$/;
const LIKELY = wordSet('token auth authorization credential credentials creds cookie cookies jwt bearer pwd sessionid');
const POSSIBLE = wordSet('tokens pass pat');
/** Most keys name a thing, as `fileKey` does. These, and those in a variable such as `MAPS_KEY`, may be secret. */
const KEY_OWNERS = wordSet(`app application client consumer service admin server shared session ssh hmac aes jwt webhook
  deploy write stripe openai anthropic gemini google aws azure supabase sendgrid`);

/** The words that make a doubtful last word sure. */
const QUALIFIERS: ReadonlyMap<string, WordSet> = new Map([
  ['key', wordSet('api access secret private priv signing encryption master account auth license subscription role')],
  ['token', wordSet('access refresh auth api bearer oauth session secret private personal security bot id')],
  [
    'pass',
    wordSet('db database mysql pg redis smtp mail email ftp ssh admin root user auth proxy key store become sudo'),
  ],
  ['pwd', wordSet('db database mysql pg redis smtp mail email ftp ssh admin root user')],
]);

/** Before the secret word: `nextPageToken`, `publicKey`, `hasPassword`. */
const HARMLESS_BEFORE = wordSet(`page next prev previous continuation pagination cursor sync resume progress cancel
  cancellation public publishable primary foreign sort partition cache idempotency object row max min num total input
  output start end stop eos bos pad has is use show hide no require requires needs allow with enable skip ask`);
/** After it, these say something about the secret: `passwordFile`, `token_url`. */
const DESCRIPTIONS = wordSet(`id ids name names file files path dir url uri endpoint type kind count length len size
  limit field label prompt policy ref arn address env var header prefix pattern regex mode method methods provider
  error version expiry at ttl sock stdin hint format index required enabled`);
/** After it, these change nothing: `SECRET_KEY_BASE`, `API_KEY_2`. */
const NEUTRAL = wordSet('value string text data base base64 b64 hex pem hash raw plain confirm confirmation old new');

const LONGEST_NAME = 80;
const MOST_REMEMBERED = 2000;
const remembered = new Map<string, Strength | undefined>();

export function isSecretName(name: string): boolean {
  const strength = strengthOf(name);
  return strength === 'sure' || strength === 'likely';
}

export function strengthOf(fullName: string): Strength | undefined {
  const name = fullName.slice(-LONGEST_NAME);
  if (!STEM.test(name)) return undefined;
  if (remembered.has(name)) return remembered.get(name);
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  const strength = weigh(name);
  // Joined anew, because a slice would keep the whole message that it came from alive.
  remembered.set([...name].join(''), strength);
  return strength;
}

function weigh(name: string): Strength | undefined {
  if (name === 'PWD') return undefined;
  const words = wordsOf(name);
  while (NEUTRAL.has(words.at(-1) ?? '') || /^v?\d+$/.test(words.at(-1) ?? '')) words.pop();
  const last = words.at(-1)?.replace(/\d+$/, '') ?? '';
  const before = words.at(-2) ?? '';
  if (DESCRIPTIONS.has(last)) return undefined;
  if (SURE.test(last)) return HARMLESS_BEFORE.has(before) ? 'possible' : 'sure';
  if (HARMLESS_BEFORE.has(before)) return undefined;
  if (QUALIFIERS.get(last === 'keys' ? 'key' : last)?.has(before)) return 'sure';
  const isVariable = before !== '' && name === name.toUpperCase();
  if (LIKELY.has(last)) return isVariable && last === 'token' ? 'sure' : 'likely';
  if (last === 'pass' && (isVariable || before === '')) return 'likely';
  if (last === 'pat' && isVariable) return 'likely';
  if (last === 'key' || last === 'keys') return isVariable || KEY_OWNERS.has(before) ? 'possible' : undefined;
  if (POSSIBLE.has(last)) return 'possible';
  const holdsSecretWord = words.some(
    (word, index) => SURE.test(word) || word === 'token' || (word === 'key' && words[index - 1] === 'api'),
  );
  return holdsSecretWord || /(?:token|pass)$/.test(last) ? 'possible' : undefined;
}
