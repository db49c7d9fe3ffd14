import { unescape as percentDecode } from 'node:querystring';

export type Encoding = 'plain' | 'base64' | 'hex' | 'percent-encoded';

/** Longer than a remembered stretch is in any of the encodings. */
const REACH = 400;
/**
 * A run that was cut from a longer one, or follows other letters, may start at any offset.
 * Written with `{n,}`, these overflow the stack on a run of some megabytes.
 */
const ENCODINGS = [
  { name: 'base64', run: /[\w+/-][\w+/\r\n-]{10}[\w+/\r\n-]*/g, offsets: [0, 1, 2, 3] },
  { name: 'hex', run: /[\da-f][\da-f\\x :,\r\n-]{15}[\da-f\\x :,\r\n-]*/gi, offsets: [0, 1] },
] as const;

/** What a text may hide a secret in. */
export function decodingsOf(text: string): (readonly [string, Encoding])[] {
  const decodings = ENCODINGS.map(({ name, run, offsets }): [string, Encoding] => {
    const runs = (text.match(run) ?? []).map((found) => (name === 'hex' ? found.replace(/0x|[^\da-f]/gi, '') : found));
    return [runs.flatMap((found) => offsets.map((offset) => Buffer.from(found.slice(offset), name))).join('\0'), name];
  });
  decodings.push([percentDecode(partsAround(text, /%[\da-f]{2}/gi)), 'percent-encoded']);
  if (text.includes('+')) {
    decodings.push([percentDecode(partsAround(text, /\+/g).replaceAll('+', ' ')), 'percent-encoded']);
  }
  return decodings.filter(([decoded]) => decoded !== '' && decoded !== text);
}

/** The rest of the text would decode to itself, and has been searched as it is. */
function partsAround(text: string, pattern: RegExp): string {
  const parts: [start: number, end: number][] = [];
  for (const { index } of text.matchAll(pattern)) {
    const last = parts.at(-1);
    if (last && index - REACH <= last[1]) last[1] = index + REACH;
    else parts.push([Math.max(0, index - REACH), index + REACH]);
  }
  return parts.map(([start, end]) => text.slice(start, end)).join('\0');
}
