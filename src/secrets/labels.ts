import { wordSet, wordsOf } from '../shared/words.ts';
import { isSecretName } from './names.ts';

const LONGEST_LABEL = 200;
const PASSWORD = /^(?:pass(?:word|wd|phrase|code|wort)|pwd?|psw)\d*$/;
/** In a form, these are secret too. */
const CODES = wordSet('pin otp totp cvv cvc');
/** After a secret word, these say only what the field is like. */
const CONTROLS = wordSet('input field textbox text box textarea area entry element code value');
/** After `password`, these say that the field is for something else: `Password hint`. */
const OTHER_FIELDS = wordSet(`hint email username search filter length name title description label note notes comment
  url expiry expiration policy question limit count file path reset required enabled md txt`);
/** Where the field is, a remark on it, and the names of a selector's attributes. */
const ASIDES =
  /\s(?:on|in|of|for|under|below|above|next to)\s.*|\s\(.*|\b[\w-]+(?:[*^$~]?=|: ?(?=["'/]))|\bexact: \w+/gs;

/** Whether a form's field takes a secret, by its description, its label or a selector for it. */
export function isSecretLabel(label: string): boolean {
  if (label.length > LONGEST_LABEL) return false;
  const words = wordsOf(label.replace(/\bfor (?=(?:the |your )?(?:new )?pass)/i, '').replace(ASIDES, ' '));
  if (words[0] === 'search') return false;
  const at = words.findLastIndex((word) => PASSWORD.test(word));
  if (at >= 0) return !words.slice(at + 1).some((word) => OTHER_FIELDS.has(word));
  if (/(?:verification|security|recovery|backup|2fa|mfa)[ _-]?code/i.test(label)) return true;
  while (CONTROLS.has(words.at(-1) ?? '')) words.pop();
  const last = words.at(-1) ?? '';
  return CODES.has(last) || isSecretName(words.filter((word) => !CONTROLS.has(word)).join('_'));
}
