// Finds a remembered secret anywhere in a text, without holding the secret. A mark has an anchor, a 16-bit hash of the
// secret's first characters that says where to look; its length; and a check, a 16-bit hash of all of it that takes no
// time for any stretch of a text. The keyed hash of the few stretches that pass then says if the secret is there.
import { decodingsOf, type Encoding } from './decodings.ts';

export const ANCHOR_LENGTH = 8;
export const MAX_LENGTH = 63;
/** Below this lie anchor and length. Above it lies the check plus 1, or 0 in a mark that an earlier version stored. */
export const CHECK_UNIT = 2 ** 22;
const MULTIPLIER = 0x2c1b3c6d;
const LINE_WORDS = 16;
const LENGTH_WORDS = 2;
const MAX_DECODINGS = 2;
/** With many secrets remembered, a long text has more stretches than memory or a set can hold at once. */
const WINDOW = 2 ** 16;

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
  /**
   * Lines of the processor's cache, chosen by anchor: a bit for each length, then a bit for each mark at its slot, which
   * spares nearly every look into `#known`. Anchors share a line while there are few marks.
   */
  #lines = new Int32Array(0);
  readonly #marks: number[] = [];
  readonly #known = new Set<number>();

  /** `load` adds the marks that have these anchors, before a text is searched. */
  constructor(load: (anchors: Uint16Array) => void = () => {}) {
    this.#load = load;
  }

  add(mark: number): void {
    this.#marks.push(mark);
    this.#known.add(mixed(mark % CHECK_UNIT, Math.floor(mark / CHECK_UNIT)));
    const count = this.#lines.length / LINE_WORDS;
    if (count < 2 ** 16 && this.#marks.length * 4 > count) {
      this.#lines = new Int32Array(Math.max(2 ** 8, count * 16) * LINE_WORDS);
      for (const one of this.#marks) this.#enter(one);
    } else this.#enter(mark);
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

  #enter(mark: number): void {
    const lines = this.#lines;
    const line = lineOf(lines, anchorOf(mark));
    setBit(lines, line, mark % (MAX_LENGTH + 1));
    if (mark < CHECK_UNIT) lines.fill(-1, line + LENGTH_WORDS, line + LINE_WORDS);
    else setBit(lines, line, slotOf(Math.floor(mark / CHECK_UNIT)));
  }

  #stretchesIn(text: string): Set<string> {
    const stretches = new Set<string>();
    const anchors = anchorsIn(text);
    this.#load(anchors);
    const lines = this.#lines;
    if (lines.length === 0) return stretches;
    const sums = new Int32Array(text.length + 1);
    for (let index = 0; index < text.length; index++)
      sums[index + 1] = summed(sums[index] as number, text.charCodeAt(index));
    const powers = new Int32Array(MAX_LENGTH + 1).fill(1);
    for (let length = 1; length <= MAX_LENGTH; length++) powers[length] = summed(powers[length - 1] as number, 0);
    for (let start = 0; start < anchors.length; start++) {
      const anchor = anchors[start] as number;
      const line = lineOf(lines, anchor);
      for (let word = 0; word < LENGTH_WORDS; word++) {
        for (let bits = lines[line + word] as number; bits !== 0; bits &= bits - 1) {
          const length = 32 * word + 31 - Math.clz32(bits & -bits);
          if (start + length > text.length) break;
          const sum = (sums[start + length] as number) - Math.imul(sums[start] as number, powers[length] as number);
          const check = checkOf(sum);
          if (hasBit(lines, line, slotOf(check)) && this.#has(anchor * (MAX_LENGTH + 1) + length, check))
            stretches.add(text.slice(start, start + length));
        }
      }
    }
    return stretches;
  }

  #has(anchorAndLength: number, check: number): boolean {
    return this.#known.has(mixed(anchorAndLength, check)) || this.#known.has(mixed(anchorAndLength, 0));
  }
}

function lineOf(lines: Int32Array, anchor: number): number {
  return (anchor * LINE_WORDS) & (lines.length - 1);
}

function slotOf(check: number): number {
  return 32 * LENGTH_WORDS + (check % (32 * (LINE_WORDS - LENGTH_WORDS)));
}

function setBit(words: Int32Array, from: number, bit: number): void {
  words[from + (bit >> 5)] = (words[from + (bit >> 5)] as number) | (1 << bit);
}

function hasBit(words: Int32Array, from: number, bit: number): boolean {
  return ((words[from + (bit >> 5)] as number) & (1 << bit)) !== 0;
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
