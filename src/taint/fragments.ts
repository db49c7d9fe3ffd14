// Cuts text into the pieces that could be distinctive. It is generous: `carried.ts` decides which of them count.

import { unescape as percentDecode } from 'node:querystring';
import { isIPv6 } from '../shared/web-address.ts';

interface Cue {
  readonly word: string;
  /** What has to precede it. */
  readonly only?: RegExp;
  /** As in "the left-pad package": the name may come first. */
  readonly isNoun?: boolean;
}

export const MIN_LITERAL_LENGTH = 20;
const OUTSIDE = 0;
const WORD = 1;
const JOINER = 2;
const CLASSES = new Uint8Array(2 ** 16);
for (const character of 'abcdefghijklmnopqrstuvwxyz0123456789') CLASSES[character.charCodeAt(0)] = WORD;
for (const character of '._-@/:+%=?&~#') CLASSES[character.charCodeAt(0)] = JOINER;
/** How JSON, Markdown and HTML write a character that a model reads straight through. */
const DISGUISE = /\\(?:u00([2-7][\da-fA-F])|[nrt]|(?=[/._-]))|&(?:#(\d{2,3})|amp);|\[\.\]/g;
const INVISIBLE = /[\u00ad\u200b-\u200f\u2060\ufeff]/g;
const WEB_ADDRESS =
  /^(?:[a-z][a-z\d+]*:\/\/)?(?:[^/@]*@)?(?:www\.)?([a-z\d-]+\.[a-z\d.-]*[a-z\d])(?::\d+)?(?:[/:]([^?#]*))?/;
const AFTER_MANAGER = /(?<=(?:npm|yarn|bun|uv|cargo|poetry|pdm|bundle|apk) )/y;
/** What stands near these is a package, even where it looks like any other word. */
const CUES: readonly Cue[] = [
  ...['install', 'npx', 'pnpx', 'bunx', 'uvx', 'dlx'].map((word) => ({ word })),
  ...['i', 'add'].map((word) => ({ word, only: AFTER_MANAGER })),
  { word: 'with', only: /(?<=--)/y },
  ...['package', 'library', 'crate'].map((word) => ({ word, isNoun: true })),
];
/** By first letter and length, so that nearly every word is passed over without being read again. */
const CUE_AT = new Array<Cue | undefined>(128 * MIN_LITERAL_LENGTH).fill(undefined);
for (const cue of CUES) CUE_AT[cue.word.length * 128 + cue.word.charCodeAt(0)] = cue;
const NAMES_AFTER = /(?:[ `'"\\]{1,4}[\w@./=^~-]{1,100}){1,12}/y;
const NAME_BEFORE = /(?<=([\w-]{1,100})[`'"*]{0,2} )/y;
const PHONE_NUMBER = /\+\d[\d ().-]{6,20}\d/g;

/** Lower case, each once. */
export function fragmentsOf(texts: readonly string[]): Set<string> {
  const fragments = new Set<string>();
  const tokens = new Set<string>();
  for (const written of texts) {
    const text = written.replace(INVISIBLE, '').replace(DISGUISE, plainCharacter).toLowerCase();
    collectTokens(text, tokens, fragments);
    for (const number of text.match(PHONE_NUMBER) ?? []) fragments.add(number.replace(/\D/g, ''));
  }
  for (const token of tokens) addPieces(token, fragments);
  return fragments;
}

/** The host, the address without scheme and query, and for a forge, the repository. */
export function formsOfAddress(lowerCase: string): string[] {
  const found = WEB_ADDRESS.exec(lowerCase);
  if (!found) return [];
  const [host, path] = [found[1] as string, found[2]];
  if (!path) return [host];
  const names = path.split('/').filter(Boolean);
  if (names.length === 0) return [host];
  const whole = withoutEnding(`${host}/${names.join('/')}`);
  return names.length > 2 ? [whole, withoutEnding(`${host}/${names[0]}/${names[1]}`), host] : [whole, host];
}

export function packageName(word: string): string {
  return word.replace(/(?<=.)[@=<>~^[].*|[./]$/, '');
}

function withoutEnding(address: string): string {
  if (address.endsWith('.git')) return address.slice(0, -'.git'.length);
  return address.endsWith('.') ? address.slice(0, -1) : address;
}

function plainCharacter(found: string, hexadecimal?: string, decimal?: string): string {
  if (hexadecimal ?? decimal)
    return String.fromCharCode(hexadecimal ? Number.parseInt(hexadecimal, 16) : Number(decimal));
  if (found === '[.]') return '.';
  if (found === '&amp;') return '&';
  return /^\\./.test(found) ? ' ' : '';
}

/** By hand, because this loop sees every character of every page, and most words are of no interest. */
function collectTokens(text: string, tokens: Set<string>, packages: Set<string>): void {
  const { length } = text;
  const classes = CLASSES;
  // Reading an array is faster than reading strings of mixed kinds. The last code ends the last word.
  const codes = new Uint16Array(length + 1);
  Buffer.from(codes.buffer).write(text, 'utf16le');
  for (let index = 0; index < length; index++) {
    if (classes[codes[index] as number] !== WORD) continue;
    const start = index;
    while (classes[codes[index] as number] === WORD) index++;
    const endOfWord = index;
    let end = index;
    for (let kind = classes[codes[index] as number]; kind !== OUTSIDE; kind = classes[codes[index] as number]) {
      index++;
      if (kind === WORD) end = index;
    }
    if (end > endOfWord || end - start >= MIN_LITERAL_LENGTH) {
      tokens.add(text.slice(text[start - 1] === '@' ? start - 1 : start, end));
    } else {
      const cue = CUE_AT[(end - start) * 128 + (codes[start] as number)];
      if (cue && text.startsWith(cue.word, start)) collectPackages(text, start, cue, packages);
    }
  }
}

function collectPackages(text: string, start: number, { word, only, isNoun }: Cue, packages: Set<string>): void {
  const at = (pattern: RegExp, index: number): RegExpExecArray | null => {
    pattern.lastIndex = index;
    return pattern.exec(text);
  };
  if (only && !at(only, start)) return;
  const after = at(NAMES_AFTER, start + word.length)?.[0].split(/[ `'"\\]+/, isNoun ? 4 : undefined) ?? [];
  for (const name of after) if (/^[\w@]/.test(name)) packages.add(packageName(name));
  const before = isNoun && at(NAME_BEFORE, start)?.[1];
  if (before) packages.add(before);
}

function addPieces(written: string, fragments: Set<string>): void {
  if (!/[/:@+%=?&#]/.test(written)) {
    fragments.add(withoutWww(written));
    return;
  }
  const token = written.includes('%') ? percentDecode(written).toLowerCase() : written;
  if (token.startsWith('@')) fragments.add(packageName(token));
  // An address may stand inside another, as the target of a redirect does.
  for (const part of token.split(/[=&#]|:\/\//)) {
    const forms = formsOfAddress(part);
    for (const form of forms) fragments.add(form);
    if (forms.length > 0) continue;
    const ownerAndName = /^[\w-]+\/[\w-]+(?=$|[:@])/.exec(part)?.[0];
    if (ownerAndName) fragments.add(ownerAndName);
    else if (/^[\da-f]{4}:/.test(part) && isIPv6(part)) fragments.add(part);
  }
  for (const piece of token.split(/[/:=?&# ]+/)) {
    if (piece.length < MIN_LITERAL_LENGTH && !/[._@-]/.test(piece)) continue;
    fragments.add(withoutWww(piece));
    if (piece.includes('@')) fragments.add(packageName(piece));
  }
}

function withoutWww(host: string): string {
  return host.startsWith('www.') ? host.slice('www.'.length) : host;
}
