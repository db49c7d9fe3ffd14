import type { Strength } from './names.ts';

/** A value is judged by its start, so that judging costs the same however long it is. */
export const JUDGED_LENGTH = 128;

/** Stands for a value without being one. */
const REFERENCE = anyOf(
  /^[\s*.•…#_?-]*$|^x{3,}$|^X{3,}$/,
  /^\\?\$[{(]|^\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_]*(?:[Pp]ass|[Ss]ecret|[Tt]oken|[Kk]ey|pw|auth)[A-Za-z_]*|env:\w+|\d)$/,
  /^(?:\{\{|\{%|#\{|<%)|^\{[\w.[\]'"]*\}$|^<[\w .:|/-]+>$|^%(?:\w+%|[sdvq]|\(\w+\)s)$/,
  /^\[REDACTED[:\]]|^(?:process\.env|os\.environ|op:\/\/)/,
  /^(?:[Tt]rue|[Ff]alse|null|NULL|[Nn]one|nil|undefined|yes|no|on|off|string|include|omit|same-origin)$/,
);
/** A sample value, or a checksum. */
const SAMPLE =
  /(?:^|[^a-z])(?:your|example|sample|dummy|todo|here)(?:[^a-z]|$)|^sha\d+-|placeholder|change.?me|fill.?in|replace.?me|xxxx|\*{3}|\.{3}|…/i;
/** A label, a field's name or a message: `Password`, `x-api-key`, `invalid_token`. */
const LABEL = /^(?=[\D]*$).*(?:pass(?:word|wd|phrase)?\b|password|secret|token|key\b|auth|credential)/i;
const SENTENCE = /^[^a-z][^ ]* |^ |[^\0-\u024f]/;
const LOCATION = /^(?:[a-z]{2,10}:\/\/|~?\.{0,2}\/[a-z._-]+(?:\/|$)|[A-Z]:\\)/;
const VARIABLE = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|^\$[A-Za-z_]+$/;

/** Whether a literal value, found under a name of that strength, is to be masked. */
export function isSecretValue(whole: string, strength: Strength, eager: boolean): boolean {
  const value = whole.slice(0, JUDGED_LENGTH);
  if (REFERENCE.test(value)) return false;
  if (eager && strength !== 'possible') return true;
  if (SAMPLE.test(value) || LOCATION.test(value) || value.includes('${')) return false;
  if (looksRandom(value)) return true;
  if (strength === 'possible' || value.length < 6) return false;
  if (strength === 'likely') return value.length >= 8 && /^(?=.*\d)(?=.*[a-z])[\w.+/=:~-]+$/i.test(value);
  return !LABEL.test(value) && !SENTENCE.test(value) && !VARIABLE.test(value);
}

/** A mail address, a host, a path, a file, a day or a UUID. */
const ORDINARY =
  /^[\w.*~:-]*(?:\/[\w.*-]*)+$|^[\w.+-]*\.[a-z]{2,6}(?::\d+)?$|@[\w.-]+\.[A-Za-z]{2,}$|^\d{4}-\d\d-\d\d|^[\da-f]{8}-[\da-f]{4}-/;

/** For a place that often takes a password and does not say so: one word, of letters with digits or signs. */
export function looksLikePassword(value: string): boolean {
  if (!/^\S{6,128}$/.test(value) || ORDINARY.test(value) || LOCATION.test(value)) return false;
  return /\p{Ll}/u.test(value) && /[\d!@#$%^&*]/.test(value);
}

/** Generated text changes between digits, capitals and small letters far more often than names do. */
export function looksRandom(value: string): boolean {
  if (value.length < 12 || !/^[\w+/=.~!@#$%^&*|:-]+$/.test(value)) return false;
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  const characters = pieces.join('').length;
  if (pieces.length < 5 || characters / pieces.length >= (/\d/.test(value) ? 4 : 3)) return false;
  const inWords = pieces.filter((piece) => /^(?=.*[g-z])(?=.*[aeiouy])[a-z]{4,}$/i.test(piece)).join('').length;
  return inWords < characters * 0.55;
}

function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}
