import { hash } from 'node:crypto';
import { sha256 as inJavaScript } from '@noble/hashes/sha2.js';

/** Loading `node:crypto` takes a hook as long as hashing this many characters without it, and most hooks hash far fewer. */
let charactersLeft = 8000;

/** SHA-256, in hexadecimal. */
export function sha256(text: string): string {
  charactersLeft -= text.length + 64;
  return charactersLeft < 0 ? hash('sha256', text) : Buffer.from(inJavaScript(Buffer.from(text))).toString('hex');
}
