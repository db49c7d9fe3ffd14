// Finds a remembered secret anywhere in a text, without holding the secret. A mark is a 16-bit hash of the secret's
// first characters, which says where to look, with its length; the keyed hash of that stretch then says if it is there.
import { unescape as percentDecode } from 'node:querystring';
import { findSecrets } from '../secrets/find.ts';
import type { Redactor } from '../secrets/redactor.ts';

export type Encoding = 'plain' | 'base64' | 'hex' | 'percent-encoded';

const ANCHOR_LENGTH = 8;
const MAX_LENGTH = 63;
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
  let anchor = 0;
  for (let index = 0; index < ANCHOR_LENGTH; index++) anchor = rolled(anchor, secret.charCodeAt(index));
  return anchor * (MAX_LENGTH + 1) + secret.length;
}

export function anchorOf(mark: number): number {
  return Math.floor(mark / (MAX_LENGTH + 1));
}

export class Marks {
  readonly #load: (anchors: Uint16Array) => void;
  /** For each anchor, a bit for each length. Pages that are never touched cost nothing. */
  #lengths: Int32Array | undefined;

  /** `load` adds the marks that have these anchors, before a text is searched. */
  constructor(load: (anchors: Uint16Array) => void = () => {}) {
    this.#load = load;
  }

  add(mark: number): void {
    this.#lengths ??= new Int32Array(2 * 2 ** 16);
    this.#lengths[mark >>> 5] = (this.#lengths[mark >>> 5] as number) | (1 << (mark & 31));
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
    for (let start = 0; lengths && start < anchors.length; start++) {
      for (let half = 0; half < 2; half++) {
        for (let bits = lengths[2 * (anchors[start] as number) + half] as number; bits !== 0; bits &= bits - 1) {
          const end = start + 32 * half + 31 - Math.clz32(bits & -bits);
          if (end <= text.length) stretches.add(text.slice(start, end));
        }
      }
    }
    return stretches;
  }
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
