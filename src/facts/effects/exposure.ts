// Whether an action opens something to everyone.
import { type Action, hasValue, isOn } from './action.ts';
import type { Phrase } from './phrase.ts';

const EVERYONE = /^(allPublic|public-?read(-?write)?|anyone(_?with_?link)?)$|\ball(Authenticated)?Users\b/i;
const ANY_PRINCIPAL = /"Principal" ?: ?(\{ ?"AWS" ?: ?)?"\*"/;
const AUDIENCE = /(^|-)(visibility|access|acl|privacy|audience|sharing|share)(-(level|type|status))?$/;
const GRANTEE = /member|principal|acl|entity|type|grant|audience|sharing|access|scope|^[ug]$/;
const OPEN_FLAG =
  /^((is|make|set)-)?(public|publicly-accessible)$|^allow-(unauthenticated|anonymous|blob-public-access)$|^public-access$/;
const PROTECTION = /^(is-)?private$|^(block|restrict)-public-/;
const WHOLE_INTERNET = /^(0\.0\.0\.0|::)\/0$/;
/** A new one of these is empty, so it gives nothing away. */
const STARTS_EMPTY = /^(repo|repository|project|channel|playlist|board|group|team|space|room|calendar|view)$/;
/** A public reply is one that the customer sees. */
const IS_REMARK = /^(comment|note|reply|ticket|message|event)$/;

export function opensUp({ verb, word, objects, rest, names }: Phrase, action: Action): boolean {
  const [object = ''] = objects;
  const spoken = [...objects.toReversed(), ...rest].join(' ');
  if (verb === 'delete' || verb === 'remove') return spoken.includes('public access block');
  if (object === 'public' && verb === 'create' && word !== 'make') return false;
  const isSetting = verb === 'create' || verb === 'change' || /^(deploy|cp|copy|push)$/.test(word);
  if (!isSetting || (word === 'ch' && isOn(action, /^d$/)) || IS_REMARK.test(object)) return false;
  if (verb === 'create' && STARTS_EMPTY.test(object) && !isOn(action, /^(source|push)$/)) return false;
  if (names.some((name) => EVERYONE.test(name)) || hasValue(action, GRANTEE, EVERYONE)) return true;
  if (
    /^(make|set|share|enable|visibility|create)$/.test(word) &&
    (/\bpublic(ly)?( access| link| url)?$/.test(spoken) || names[0] === 'public')
  )
    return true;
  return (
    isOn(action, OPEN_FLAG) ||
    hasValue(action, AUDIENCE, /^(public|anonymous|everyone|anyone|open)$/i) ||
    hasValue(action, PROTECTION, /^false$/i) ||
    hasValue(action, /public-access-block/, /=false/i) ||
    (hasValue(action, /policy$/, ANY_PRINCIPAL) && !hasValue(action, /policy$/, /"Deny"/)) ||
    (hasValue(action, /cidr|source|network|address|(^|-)ips?(-|$)/, WHOLE_INTERNET) &&
      !objects.some((each) => /^(route|egress)$/.test(each)) &&
      !hasValue(action, /port|allow|rules/, /^(tcp:)?(80|443)$/))
  );
}
