// Keys of a shape that we do not know, among a program's arguments. Only their randomness gives them away.
import { looksRandom } from './values.ts';

const TOKEN = /[\w+/.~-]{20,}={0,2}/g;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const LONG_RUN = /[A-Za-z\d]{16,}/g;
const HEX = /^(?=.*\d)(?=.*[a-f])[\da-f]{24,}$/i;
const UNSPEAKABLE = /[b-df-hj-np-tv-xz]{7}|[B-DF-HJ-NP-TV-XZ]{7}/;
/** A path or a file. A key in base64 may start with a slash too, but not with a folder's plain name. */
const PLACE = /^(~|\.{1,2})\/|^\/(\.?[a-z][a-z\d_-]*|[A-Z][a-z]+)\/|\.[a-z]{1,5}$/;
/** What pins a package or an image is a checksum, and public. So is the rest of a Windows path. */
const PUBLIC = /(?:sha\d{1,3}[:-]|[#@])[\da-f]{40,}|\b[a-z]:\\[^"]*/gi;

export function randomValuesIn(word: string): string[] {
  return (word.replace(PUBLIC, ' ').match(TOKEN) ?? []).filter((token) => !PLACE.test(token) && isRandom(token));
}

function isRandom(token: string): boolean {
  if (UUID.test(token)) return true;
  // Names change case and have digits too, but hardly ever both all along, nor for long without a separator.
  const isMixed = (token.match(/[a-z][A-Z]|[A-Z]\d|\d[A-Z]/g) ?? []).length >= 3 && /\d/.test(token);
  if (isMixed && looksRandom(token)) return true;
  return (token.match(LONG_RUN) ?? []).some((run) => HEX.test(run) || looksRandom(run) || UNSPEAKABLE.test(run));
}
