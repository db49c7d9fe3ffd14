// What is stored in place of a value: 48 bits, so that a hash is an exact JavaScript number.
import { sha256 } from '../shared/digest.ts';

export interface Key {
  readonly text: string;
  readonly seeds: readonly [number, number];
}

export function keyOf(text: string): Key {
  const digest = Buffer.from(sha256(text), 'hex');
  return { text, seeds: [digest.readInt32LE(0), digest.readInt32LE(4)] };
}

export function hashOfSecret({ text }: Key, secret: string): number {
  return Number.parseInt(sha256(text + secret).slice(0, 12), 16);
}

/**
 * Not cryptographic: a page has hundreds of fragments, and a call of SHA-256 for each costs more than the relay.
 * The page's author sees neither the key nor a hash, and so cannot aim for a collision.
 */
export function hashOfFragment({ seeds }: Key, fragment: string): number {
  let low = seeds[0];
  let high = seeds[1];
  for (let index = 0; index < fragment.length; index++) {
    low = Math.imul(low ^ fragment.charCodeAt(index), 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high + low, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return (high >>> 16) * 2 ** 32 + ((low ^ Math.imul(high, 0xc2b2ae35)) >>> 0);
}
