// Finds a remembered secret anywhere in a text, without holding the secret. A mark has an anchor, a 16-bit hash of the
// secret's first characters that says where to look; its length; and a check, a 16-bit hash of all of it that takes no
// time for any stretch of a text. The keyed hash of the few stretches that pass then says if the secret is there.
import { unescape as percentDecode } from 'node:querystring';
import { findSecrets } from '../secrets/find.ts';
import type { Redactor } from '../secrets/redactor.ts';

export type Encoding = 'plain' | 'base64' | 'hex' | 'percent-encoded';

const ANCHOR_LENGTH = 8;
const MAX_LENGTH = 63;
/** Below this lie anchor and length. Above it lies the check plus 1, or 0 in a mark that an earlier version stored. */
export const CHECK_UNIT = 2 ** 22;
const MULTIPLIER = 0x2c1b3c6d;
const MAX_DECODINGS = 2;
/** With many secrets remembered, a long text has more stretches than memory or a set can hold at once. */
const WINDOW = 2 ** 16;
/** Such as `postgres` or `development`: a local default, and in too many honest texts to be followed. */
const PLAIN_WORD = /^[A-Za-z][a-z]{0,10}$/;
/**
 * A run that was cut from a longer one, or follows other letters, may start at any offset.
 * Written with `{n,}`, these overflow the stack on a run of some megabytes.
 */
const ENCODINGS = [
  { name: 'base64', run: /[\w+/-][\w+/\r\n-]{10}[\w+/\r\n-]*/g, offsets: [0, 1, 2, 3] },
  { name: 'hex', run: /[\da-f][\da-f\\x :,\r\n-]{15}[\da-f\\x :,\r\n-]*/gi, offsets: [0, 1] },
] as const;

/** The stretches to remember. A long secret, such as a private key, is remembered by each line and by its end. */
export function secretsIn(texts: readonly string[], isUntrusted: boolean, redactor: Redactor): Set<string> {
  const secrets = new Set<string>();
  for (const text of texts) {
    if (text.length < ANCHOR_LENGTH) continue;
    // A signed link is meant to be followed.
    const spans = findSecrets(text).filter(({ kind }) => !isUntrusted || kind !== 'url-token');
    for (const secret of [...spans.map(({ start, end }) => text.slice(start, end)), ...redactor.knownValuesIn(text)]) {
      for (const line of secret.split(/\n|\\n/).map((part) => part.trim())) {
        if (line.length >= ANCHOR_LENGTH && !line.startsWith('-----') && !PLAIN_WORD.test(line))
          secrets.add(line.slice(-MAX_LENGTH));
      }
    }
  }
  return secrets;
}

export function markOf(secret: string): number {
  let [anchor, sum] = [0, 0];
  for (let index = 0; index < ANCHOR_LENGTH; index++) anchor = rolled(anchor, secret.charCodeAt(index));
  for (let index = 0; index < secret.length; index++) sum = summed(sum, secret.charCodeAt(index));
  return checkOf(sum) * CHECK_UNIT + anchor * (MAX_LENGTH + 1) + secret.length;
}

export function anchorOf(mark: number): number {
  return (mark % CHECK_UNIT) >>> 6;
}

export class Marks {
  readonly #load: (anchors: Uint16Array) => void;
  /** For each anchor, a bit for each length. Pages that are never touched cost nothing. */
  #lengths: Int32Array | undefined;
  readonly #marks = new Set<number>();
  #hasUnchecked = false;

  /** `load` adds the marks that have these anchors, before a text is searched. */
  constructor(load: (anchors: Uint16Array) => void = () => {}) {
    this.#load = load;
  }

  add(mark: number): void {
    const [anchorAndLength, check] = [mark % CHECK_UNIT, Math.floor(mark / CHECK_UNIT)];
    this.#lengths ??= new Int32Array(CHECK_UNIT / 32);
    const word = anchorAndLength >>> 5;
    this.#lengths[word] = (this.#lengths[word] as number) | (1 << (anchorAndLength & 31));
    this.#marks.add(mixed(anchorAndLength, check));
    this.#hasUnchecked ||= check === 0;
  }

  /** The stretches of a text, and of what it decodes to, that could be a remembered secret. */
  *candidates(text: string, encoding: Encoding = 'plain', depth = 0): Iterable<readonly [string, Encoding]> {
    for (let start = 0; start < text.length; start += WINDOW) {
      for (const stretch of this.#stretchesIn(text.slice(start, start + WINDOW + MAX_LENGTH)))
        yield [stretch, encoding];
    }
    if (depth === MAX_DECODINGS) return;
    for (const [decoded, inner] of decodingsOf(text)) {
      yield* this.candidates(decoded, depth === 0 ? inner : encoding, depth + 1);
    }
  }

  #stretchesIn(text: string): Set<string> {
    const stretches = new Set<string>();
    const anchors = anchorsIn(text);
    this.#load(anchors);
    const lengths = this.#lengths;
    if (!lengths) return stretches;
    const sums = new Int32Array(text.length + 1);
    for (let index = 0; index < text.length; index++)
      sums[index + 1] = summed(sums[index] as number, text.charCodeAt(index));
    const powers = new Int32Array(MAX_LENGTH + 1).fill(1);
    for (let length = 1; length <= MAX_LENGTH; length++) powers[length] = summed(powers[length - 1] as number, 0);
    for (let start = 0; start < anchors.length; start++) {
      const first = 2 * (anchors[start] as number);
      for (let word = first; word < first + 2; word++) {
        for (let bits = lengths[word] as number; bits !== 0; bits &= bits - 1) {
          const anchorAndLength = 32 * word + 31 - Math.clz32(bits & -bits);
          const length = anchorAndLength & MAX_LENGTH;
          if (start + length > text.length) break;
          const sum = (sums[start + length] as number) - Math.imul(sums[start] as number, powers[length] as number);
          if (this.#has(anchorAndLength, checkOf(sum))) stretches.add(text.slice(start, start + length));
        }
      }
    }
    return stretches;
  }

  #has(anchorAndLength: number, check: number): boolean {
    const marks = this.#marks;
    return marks.has(mixed(anchorAndLength, check)) || (this.#hasUnchecked && marks.has(mixed(anchorAndLength, 0)));
  }
}

/** The sum of a stretch follows from those of the text before it and up to its end. */
function summed(sum: number, code: number): number {
  return (Math.imul(sum, MULTIPLIER) + code) | 0;
}

function checkOf(sum: number): number {
  return 1 + (Math.imul(sum, 0x9e3779b1) >>> 16);
}

/** A small integer, which a `Set` holds without allocating. */
function mixed(anchorAndLength: number, check: number): number {
  return anchorAndLength ^ (Math.imul(check, 0x85ebca6b) >> 1);
}

/** The anchor of the stretch that starts at each character. */
function anchorsIn(text: string): Uint16Array {
  const anchors = new Uint16Array(text.length);
  for (let index = 0, anchor = 0; index < text.length; index++) {
    anchor = rolled(anchor, text.charCodeAt(index));
    anchors[index] = anchor;
  }
  return anchors.subarray(ANCHOR_LENGTH - 1);
}

/** Each character is shifted out of the 16 bits after `ANCHOR_LENGTH` steps. */
function rolled(anchor: number, code: number): number {
  return ((anchor << 2) ^ (Math.imul(code, 0x9e3779b1) >>> 16)) & 0xffff;
}

function decodingsOf(text: string): (readonly [string, Encoding])[] {
  const decodings = ENCODINGS.map(({ name, run, offsets }): [string, Encoding] => {
    const runs = (text.match(run) ?? []).map((found) => (name === 'hex' ? found.replace(/0x|[^\da-f]/gi, '') : found));
    return [runs.flatMap((found) => offsets.map((offset) => Buffer.from(found.slice(offset), name))).join('\0'), name];
  });
  if (/[%+]/.test(text)) {
    decodings.push(
      [percentDecode(text), 'percent-encoded'],
      [percentDecode(text.replaceAll('+', ' ')), 'percent-encoded'],
    );
  }
  return decodings.filter(([decoded]) => decoded !== '' && decoded !== text);
}
