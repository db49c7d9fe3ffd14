// Secrets that the words around them give away, in SQL, in code that fills in a form, and in connection strings.
import { isSecretLabel } from './labels.ts';
import { takeLiteral } from './literals.ts';
import type { Search } from './spans.ts';
import { looksLikePassword } from './values.ts';

/**
 * Texts in lower case, one of which must be there, and a bounded pattern that is built only then. Its `value` is
 * secret, if its `label` says so or it has none. A `guess` is, if it looks like a password.
 */
type Phrase = readonly [cues: readonly string[], pattern: () => string];

const quoted = (name: string): string =>
  String.raw`(?<${name}Quote>\\?["'\x60])(?!\k<${name}Quote>)(?<${name}>(?:''|\\.|[^\\\n]){1,256}?)\k<${name}Quote>`;
const VALUE = quoted('value');
const LABEL = quoted('label');
const TYPES = 'fill|type|pressSequentially|press_sequentially|send_?keys|setValue';
const TYPING = ['.fill(', '.type(', 'sequentially(', 'sendkeys(', 'send_keys(', 'setvalue('];
const WORD = String.raw`[^\s"'\x60;|<>(){}=\\]{8,128}`;
const ACCOUNT = String.raw`[^\s;]{1,80}`;

const PHRASES: readonly Phrase[] = [
  [TYPING, () => String.raw`\.(?:${TYPES})\(\s{0,40}${LABEL},\s{0,40}${VALUE}`],
  [
    [...TYPING, '.value =', '.value='],
    () =>
      String.raw`\.(?=(?:${TYPES})\(|value ?=)(?<=(?<label>\([^()\n]{1,160}\)|\b\w{3,40})(?:\.\w{1,12}\(\d?\)){0,2}\s{0,40}\.)\w+(?:\(| ?= ?)${VALUE}(?!, ?["'])`,
  ],
  // A page as a browser's tools describe it.
  [
    ['textbox'],
    () => String.raw`textbox "(?<label>[^"\n]{1,80})"(?: \[[^\]\n]{1,24}\]){0,4}(?:: | value=")(?<value>[^"\n]{1,256})`,
  ],
  [
    ['" in', "' in", '` in', '" as ', "' as "],
    () =>
      String.raw`\b(?:type|enter|fill in|input) ${VALUE} (?:in|into|as) (?<label>[\w -]{1,60}?) (?:field|box|input)`,
  ],
  [['fill ', 'fill_in '], () => String.raw`\bfill(?: in|_in)? (?<label>[\w '"-]{1,60}?),? with:? ${VALUE}`],
  [
    ['crypt(', 'md5(', 'sha1(', 'sha2(', 'password('],
    () => String.raw`\b(?<label>\w{3,40})["\x60]? ?= ?(?:\w{1,20}\.)?(?:crypt|md5|sha[12]|password)\(${VALUE}`,
  ],
  [
    ['alter ', 'create ', 'set password'],
    () =>
      String.raw`\b(?:(?:alter|create) (?:role|user|login)|set(?= password))\b[^;]{1,160}?(?<=\bpassword(?: for ${ACCOUNT})?)(?: ?= ?| )[NE]?${VALUE}`,
  ],
  [
    ['identified'],
    () => String.raw`\bidentified(?<=\b(?:user|to) ${ACCOUNT}\s{1,40}identified) (?:with \w{1,32} )?by ${VALUE}`,
  ],
  [
    ['identified'],
    () =>
      String.raw`\buser (?:if not exists )?${ACCOUNT} identified by (?!password\b|random\b|values\b)(?<value>[\w#$-]{1,128})`,
  ],
  [
    ['where'],
    () => String.raw`\bset \w{0,20}value ?= ?${VALUE}\s{1,40}where ["\x60]?\w{0,20}(?:name|key)["\x60]? ?= ?${LABEL}`,
  ],
  [
    ['auth(', 'auth=(', 'login(', 'password(', 'credential('],
    () => String.raw`(?:auth ?=? ?|\.login|changeUserPassword|Credential)\(${quoted('user')}, ?${VALUE}\)`,
  ],
  [['pwd={', 'password={'], () => String.raw`;(?:pwd|password)=\{(?<value>(?:[^}\n]|\}\}){1,256})\}(?!\})`],
  [['value='], () => String.raw`(?:key|name)=(?<label>[\w./-]{1,80}),\w{0,12}value=(?<value>[^\s,;&|"']{1,256})`],
  [['getconnection('], () => String.raw`getConnection\([^\n]{1,256}?, ?${quoted('user')}, ?${VALUE}\)`],
  [
    ['password(', 'bcrypt.', 'password_hash('],
    () => String.raw`\b(?:(?:set|hash|make)_?password|password_hash|bcrypt\.hash(?:Sync|pw)?)\(b?${VALUE}`,
  ],
  [['pgpass'], () => String.raw`:(?:\d{4,5}|\*):[\w*-]{1,64}:[\w.*-]{1,64}:(?<value>[^\s"']{1,256})`],
  [['gen_salt('], () => String.raw`\bcrypt\(${VALUE}, ?gen_salt\(`],
  [['pragma '], () => String.raw`\bpragma (?:re)?key ?= ?${VALUE}`],
  [['user('], () => String.raw`\bcreate_(?:super)?user\(${quoted('user')}, ?${quoted('mail')}, ?${VALUE}`],
  [
    ['assword:'],
    () => String.raw`\bexpect [^\n;]{0,40}assword:[^\n;]{0,8}[;\n]\s{0,40}send (?:-- )?\\?"(?<value>[^"\\\n]{1,128})`,
  ],
  // A sentence, as in a task for another agent, and a line of `.netrc`.
  [
    ['password ', 'passphrase '],
    () => String.raw`(?<![\w-])pass(?:word|phrase) (?:is |to )?["'\x60]?(?<guess>${WORD}?)(?=[.,]?(?:[\s"'\x60;]|$))`,
  ],
  [[' field'], () => String.raw`\b(?:type|enter) (?<guess>${WORD}) (?:in|into) (?<label>[\w -]{1,60}?) field`],
  // A browser's command line.
  [['fill '], () => String.raw` fill @?e\d{1,6} ["']?(?<guess>${WORD})`],
  [['fill '], () => ` fill ${LABEL} ${VALUE}`],
  // Go's MySQL driver, with the default address.
  [['@/'], () => String.raw`@(?=/\w)(?<=(?:^|[\s"'=])[\w.-]{1,64}:(?!//)(?<value>[^\s"'\x60]{1,128})@)`],
];

const compiled: RegExp[] = [];
/** One pass in place of one for each cue, which pays only in a text that is longer than most commands. */
const ANY_CUE = new RegExp(
  PHRASES.flatMap(([cues]) => cues)
    .join('|')
    .replace(/[.({]/g, '\\$&'),
);
const LONG = 256;

export function readPhrases(search: Search, lowerCase: string): void {
  if (lowerCase.length > LONG && !ANY_CUE.test(lowerCase)) return;
  PHRASES.forEach(([cues, source], index) => {
    if (!cues.some((cue) => lowerCase.includes(cue))) return;
    compiled[index] ??= new RegExp(source(), 'dgi');
    for (const { groups, indices } of search.text.matchAll(compiled[index])) {
      const [start, end] = indices?.groups?.value ?? indices?.groups?.guess ?? [0, 0];
      if (groups?.guess !== undefined && !looksLikePassword(groups.guess)) continue;
      if (groups?.label === undefined || isSecretLabel(groups.label)) takeLiteral(search, { start, end });
    }
  });
}
