// What a line of a file with a secret's name holds. Only what is recognised is harmless: no list of secrets is whole.
import { findSecrets } from '../../secrets/find.ts';
import { holdsMask } from '../../secrets/mask.ts';
import { strengthOf } from '../../secrets/names.ts';
import { looksRandom } from '../../secrets/values.ts';
import { wordsOf } from '../../shared/words.ts';

/** `doubtful` is plain words that nothing says to be secret, nor to be a setting. */
export type Standing = 'harmless' | 'doubtful' | 'secret';

const MAX_LINE = 1000;
const STRUCTURE = /^([{}[\],\s]*|---|-----(BEGIN|END) [A-Z ]+-----)$/;
const SECTION = /^\[{1,2}([^\]]*)\]{1,2}$/;
const COMMENT = /^(#+|;+|\/\/(?= ))/;
const ASSIGNMENT = /^(?:export\s+|- )?["']?([\w@/.][\w@/.:-]*?)(?:\[\])?["']?\s*(=|(?<=["']):|:(?=[\s"']|$))\s*(.*)$/;
const SECRET_WORD =
  /pass|pwd|secret|token|key|auth(?!or\b)|cred|salt|pepper|seed|mnemonic|phrase|private|cookie|signing|\b(pw|pin|pat|otp|psk|cvv|dsn)\b/;
/** `# the password is hunter2`. A sentence goes on after its word, unless that has a digit. */
const TOLD_SECRET =
  /(?:pass(?:word|phrase)?|pwd|secret|token|key|pin)\w{0,20} ?(?:= ?["']?([^\s"']+)|(?::| is| was) ["']?([^\s"']{0,64}\d[^\s"']*|[^\s"'.]+["']?$))/gi;
const FLAG = /^(true|false|yes|no|on|off|null|none|[01])?$/i;
const STAND_IN =
  /^(\$\{\w+(\?|:?-)?\}|\$[A-Z_]+|<[a-z _-]+>|x{3,}|\*{3,}|\.{3}|(your|test|dummy|fake|mock|placeholder|example)([_-][a-z]{1,12}){0,5})$/i;
const QUANTITY = /^(-1|\d{1,5}(\.\d{1,3}){0,3}|\d{1,5} ?(ms|[smhd]|[kmg]i?b?|%))$/i;
const USUAL_VALUE =
  /^(dev(elopment)?|prod(uction)?|staging|testing|local(host)?|debug|info|warn|error|auto|(en|dis)abled)$/i;
/** In a name, these say that the value is a setting. */
const SETTING_WORD =
  /\b(env|environment|mode|stage|level|loglevel|log|host|hostname|domain|origins?|url|uri|endpoint|registry|proxy|port|region|zone|tz|timezone|locale|lang|language|currency|name|title|user|username|database|schema|bucket|queue|path|dir|folder|file|cafile|cache|store|prefix|pattern|format|type|driver|provider|adapter|connection|model|theme|version|tag|access|scope|strategy|linker|method|shell|options|features?|flags?|timeout|interval|delay|ttl|size|limit|max|min|retries|email|from|message|mirror|target|runtime|browser|author|repository|license|protocol|packages|omit|debug|mailer|class)\b/;
/** After a secret's name, these say something about it. */
const ABOUT_SECRET =
  /\b(url|uri|host|port|path|file|dir|ttl|timeout|length|expiry|expires in|provider|type|mode|header)$/;
const PLAIN_PIECE =
  /^([a-z\d]{0,4}|[A-Z\d]{1,4}|\d{5}|([A-Z]{1,16}|[A-Za-z][a-z]{1,15}([A-Z][a-z]{1,15}){0,5}|\P{ASCII}+)\d{0,2})$/u;
/** Every line of these is part of the secret, however plain it looks. */
const BARE_SECRET = /pass|token|key|netrc|history|authinfo|shadow|^id_|\.pem$/;

export function standingOf(written: string, fileName: string): Standing {
  const line = written.trim();
  if (STRUCTURE.test(line)) return 'harmless';
  if (line.length > MAX_LINE) return 'secret';
  const marker = COMMENT.exec(line)?.[0];
  const remark = marker === undefined ? SECTION.exec(line)?.[1] : line.slice(marker.length).trim();
  if (remark !== undefined) return standingOfRemark(remark, marker !== undefined && BARE_SECRET.test(fileName));
  const [, name, sign, rest = ''] = ASSIGNMENT.exec(line) ?? [];
  if (name === undefined)
    return isPlain(line) && !BARE_SECRET.test(fileName) && !tellsSecret(line) ? 'doubtful' : 'secret';
  const [, quoted, bare, comment = ''] =
    /^(?:["']([^"']*)["']|(.*?)),?(?:\s[#;](.*))?$/.exec(rest.replace(/\s+/g, ' ')) ?? [];
  if (!isPlain(name) || standingOfRemark(comment, false) !== 'harmless') return 'secret';
  const value = quoted ?? bare ?? '';
  // What is nested below `passwords:` is secret, whatever it is called.
  const opens = sign === ':' && /^[{[|>]?$/.test(rest);
  if (opens) return SECRET_WORD.test(wordsOf(name).join(' ')) ? 'doubtful' : 'harmless';
  return standingOfValue(name, value);
}

/** A key's file that is still empty is waiting for its key. */
export function isHarmlessText(text: string, fileName: string): boolean {
  if (text.trim() === '') return !BARE_SECRET.test(fileName);
  // JSON may be all in one line.
  const spread = fileName.endsWith('.json') ? text.replace(/(?<=[{,])\s*(?=")|(?=\})/g, '\n') : text;
  return linesOf(spread).every((line) => standingOf(line, fileName) === 'harmless');
}

/** Names with values, of which none is a generated secret. A development password is fine. */
export function isSettings(text: string): boolean {
  const hasToken = findSecrets(text).some(({ start, end }) =>
    looksRandom(text.slice(start, Math.min(end, start + 128))),
  );
  // In a recorded call, a mask stands where the token was.
  return !hasToken && !holdsMask(text) && /^(export )?\w+=/m.test(text);
}

/** A certificate is made to be shown. Its lines are blanked, so that the others keep their numbers. */
export function linesOf(text: string): string[] {
  let isPublic = false;
  return text.split(/\r\n|\r|\n/).map((line) => {
    if (line.startsWith('-----'))
      isPublic = /^-----BEGIN (CERTIFICATE( REQUEST)?|(RSA )?PUBLIC KEY)-----\s*$/.test(line);
    return isPublic && /^[A-Za-z\d+/=]+\s*$/.test(line) ? '' : line;
  });
}

function standingOfValue(name: string, value: string): Standing {
  if (FLAG.test(value) || STAND_IN.test(value)) return 'harmless';
  // In an `.npmrc` a registry's address stands before the name.
  const words = wordsOf(name.slice(name.lastIndexOf(':') + 1)).join(' ');
  const isAboutSecret =
    (strengthOf(name) === undefined && ABOUT_SECRET.test(words)) || /\bmax (\w+ )?tokens$/.test(words);
  if (SECRET_WORD.test(words) && !isAboutSecret) return 'secret';
  const isSetting = isAboutSecret || SETTING_WORD.test(words);
  if (QUANTITY.test(value) || USUAL_VALUE.test(value) || (isSetting && /^\d{1,10}$/.test(value))) return 'harmless';
  const filled = value.replace(/\$\{\w+\}/g, '1');
  if (!isPlain(filled) || tellsSecret(filled)) return 'secret';
  return isSetting || /^[a-z+]+:\/\/|^[.~]?\//.test(value) ? 'harmless' : 'doubtful';
}

function standingOfRemark(remark: string, mayBeSecret: boolean): Standing {
  const [, name, , value = ''] = ASSIGNMENT.exec(remark) ?? [];
  const isOldSecret =
    name !== undefined && remark.includes('=') && standingOfValue(name, value.replace(/["']/g, '')) === 'secret';
  if (isOldSecret || !isPlain(remark) || tellsSecret(remark)) return 'secret';
  return mayBeSecret ? 'doubtful' : 'harmless';
}

function tellsSecret(text: string): boolean {
  const told = [...text.matchAll(TOLD_SECRET)].map((match) => match[1] ?? match[2] ?? '');
  return (
    told.some((value) => !STAND_IN.test(value) && !FLAG.test(value) && !/^https?:/.test(value)) ||
    findSecrets(text).length > 0
  );
}

/** Words and small numbers, and no login in an address. */
function isPlain(text: string): boolean {
  return text.split(/\s+/).every((word) => {
    if (
      /:[^/@]*@|\/\/[^/]*@/.test(word.replace(/^npm:@/, '')) ||
      (looksRandom(word) && !/[/.]|^--|^[A-Z\d]+(_[A-Z\d]+)+$/.test(word))
    )
      return false;
    return word
      .split(/[^A-Za-z\d\P{ASCII}]+/u)
      .every((piece) => PLAIN_PIECE.test(piece.replace(/(?<=[A-Za-z])\P{ASCII}+|\P{ASCII}+(?=[A-Za-z])/gu, '')));
  });
}
