import type { Kind } from './mask.ts';
import type { Strength } from './names.ts';
import { endOf, matchAt, type Reader } from './spans.ts';
import { isSecretValue } from './values.ts';

/** A secret with no shape of its own, known by what stands before it. */
interface Context {
  readonly kind: Kind;
  readonly cues: readonly string[];
  /** Reads a bounded stretch, and ends with the value as its one group. */
  readonly pattern: RegExp;
  readonly strength: Strength;
  /** The rest of a value that is longer than the pattern reads. */
  readonly rest?: RegExp;
}

const TOKEN_REST = /[\w.~+/=|%-]*/y;

const CONTEXTS: readonly Context[] = [
  {
    kind: 'bearer',
    cues: ['bearer'],
    pattern: /bearer(?: {1,4}|%20)((?=[\w.~+/=|-]{0,40}\d|[a-z]{16})[\w.~+/=|-]{8,64})/iy,
    strength: 'likely',
    rest: TOKEN_REST,
  },
  { kind: 'bearer', cues: ['bearer'], pattern: /bearer ([\w.~+/-]{12,64})/iy, strength: 'possible', rest: TOKEN_REST },
  {
    kind: 'basic-auth',
    cues: ['Basic'],
    pattern: /Basic ([A-Za-z\d+/]{12,64})/y,
    strength: 'possible',
    rest: TOKEN_REST,
  },
  {
    // The proof in a Digest or an AWS authorization header.
    kind: 'bearer',
    cues: ['response=', 'signature='],
    pattern: /(?<=, ?)(?:response|Signature)=\\?"?([a-f\d]{32,128})/y,
    strength: 'sure',
  },
  {
    kind: 'url-password',
    cues: ['://', ':\\/'],
    // What follows the colon is no port, and is taken up to the last `@`, since people leave those unescaped.
    pattern:
      /(?<=[\w}]):\\?\/\\?\/[^\s/:"'`[]{0,128}:(?!\d{1,5}[/?#,\\])([^\s"`@\\]{1,256}(?:@[^\s"'`@/,\\]{0,64}|@\w{1,32}\/\w{1,32}){0,3})(?=@)/y,
    strength: 'sure',
  },
  {
    kind: 'url-password',
    cues: ['://'],
    pattern: /:\/\/[^\s/:"'`[]{0,128}:([\w.~%+=-]{256})/y,
    strength: 'sure',
    rest: /[^\s"'`@]*/y,
  },
  {
    // Go's MySQL driver.
    kind: 'url-password',
    cues: ['@tcp', '@unix(', '@cloudsql'],
    pattern: /(?=@[a-z\d-]{3,16}\()(?<=(?:^|[\s"'`=(/])[\w.-]{1,64}:(?!\/\/)([^\s"'`]{1,128}))/y,
    strength: 'sure',
  },
  {
    kind: 'url-password',
    cues: ['jdbc:'],
    pattern: /jdbc:oracle:\w{3,4}:\w{1,64}\/([^\s"'@]{1,128})(?=@)/y,
    strength: 'sure',
  },
  {
    kind: 'url-token',
    cues: ['://'],
    pattern: /:\/\/([\w-]{20,256})(?=@|:(?:x-oauth-basic)?@)/y,
    strength: 'possible',
  },
  {
    kind: 'url-token',
    cues: ['sig', 'key', 'code', 'sid', 'ticket', 'otp', 'hmac'],
    pattern:
      /(?<=[?&#]|&amp;|X-Amz-|X-Goog-|oauth_)(?:sig|signature|key|code|sid|ticket|otp|hmac)=((?=[\w.~+/%-]{0,40}\d|[a-z]{20})[\w.~+/%-]{10,64})/iy,
    strength: 'likely',
    rest: TOKEN_REST,
  },
  {
    kind: 'password',
    cues: ["by '", 'password'],
    pattern:
      /(?:(?<=identified (?:with \w{1,32} )?)by|(?<=(?:with|login|encrypted|user \S{1,64}) )password) '([^'\n]{1,256})(?=')/iy,
    strength: 'sure',
  },
  {
    kind: 'password',
    cues: ['password'],
    pattern:
      /(?<=\smachine \S{1,80}\s{1,8}login \S{1,80}\s{1,8}|^machine \S{1,80}\s{1,8}login \S{1,80}\s{1,8})password ([^\s"]{1,256})/y,
    strength: 'sure',
  },
];

export const CONTEXT_READERS: readonly Reader[] = CONTEXTS.map(({ kind, cues, pattern, strength, rest }) => ({
  cues,
  read({ text, eager, found }, index) {
    const match = matchAt(pattern, text, index);
    const value = match?.[1];
    if (!match || !value || !isSecretValue(value, strength, eager)) return index;
    const read = index + match[0].length;
    const end = rest ? endOf(rest, text, read) : read;
    found.push({ start: read - value.length, end, kind });
    return end;
  },
}));
