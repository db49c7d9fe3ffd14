// Whether an action opens something to everyone.
import { wordSet } from '../../shared/words.ts';
import { isOneOf } from '../words.ts';
import { type Action, hasValue, isOn } from './action.ts';
import type { Phrase } from './phrase.ts';

const EVERYONE = /^(allPublic|public-?read(-?write)?|anyone(_?with_?link)?)$|\ball(Authenticated)?Users\b/i;
const ANY_PRINCIPAL = /"Principal" ?: ?(\{ ?"AWS" ?: ?)?"\*"/;
const AUDIENCE = /(^|-)(visibility|access|acl|privacy|audience|sharing|share)(-(level|type|status|mode))?$/;
const GRANTEE = /member|principal|acl|entity|type|grant|audience|sharing|access|scope|^[ug]$/;
const OPEN_FLAG =
  /^((is|make|set)-)?(public|publicly-accessible)$|^allow-(unauthenticated|anonymous|blob-public-access)$|^public-access$/;
const PROTECTION = /^(is-)?private$|^(block|restrict)-public-/;
const DEMANDS_LOGIN =
  /^(requires?|enable|enforce)-(password|sso|auth|authentication|login|mfa|rls)(-|$)|^(password|sso|auth|authentication|mfa|rls)-(protect|enabled|required)/;
const IS_BARRIER = /^(firewall|waf|auth|authentication|sso|mfa|rls)$|^(password|deployment) protection$/;
const WHOLE_INTERNET = /^(0\.0\.0\.0|::)\/0$/;
/** A new one of these is empty, so it gives nothing away. */
const STARTS_EMPTY = wordSet('repo repository project channel playlist board group team space room calendar view');
/** A public reply is one that the customer sees. */
const IS_REMARK = wordSet('comment note reply ticket message event');
const OPENING_VERBS = wordSet('make set share enable visibility create');
const OUTGOING = wordSet('route egress outbound');
const ACCESS_LISTS = wordSet('firewall allowlist whitelist ingress inbound');

export function opensUp({ verb, word, objects, rest, names }: Phrase, action: Action): boolean {
  const [object = ''] = objects;
  const spoken = [...objects.toReversed(), ...rest].join(' ');
  if (verb === 'delete' || verb === 'remove') return spoken.includes('public access block');
  if (isOneOf(word, 'disable deactivate')) {
    return action.isService === true && (IS_BARRIER.test(object) || IS_BARRIER.test(`${objects[1]} ${object}`));
  }
  if (object === 'public' && verb === 'create' && word !== 'make') return false;
  const isSetting = verb === 'create' || verb === 'change' || isOneOf(word, 'deploy cp copy push');
  if (!isSetting || (word === 'ch' && isOn(action, 'd')) || IS_REMARK.has(object)) return false;
  if (verb === 'create' && STARTS_EMPTY.has(object) && !isOn(action, 'source push')) return false;
  if (names.some((name) => EVERYONE.test(name)) || hasValue(action, GRANTEE, EVERYONE)) return true;
  if (OPENING_VERBS.has(word) && (/\bpublic(ly)?( access| link| url)?$/.test(spoken) || names[0] === 'public'))
    return true;
  return (
    isOn(action, OPEN_FLAG) ||
    hasValue(action, AUDIENCE, /^(public|anonymous|everyone|anyone|open)$/i) ||
    (verb === 'change' && hasValue(action, 'type', 'public')) ||
    hasValue(action, 'scope', 'anonymous') ||
    hasValue(action, PROTECTION, /^false$/i) ||
    hasValue(action, /public-access-block/, /=false/i) ||
    (hasValue(action, /policy$/, ANY_PRINCIPAL) && !hasValue(action, /policy$/, /"Deny"/)) ||
    (hasValue(action, 'principal aws', /^\*$/) && !hasValue(action, 'effect', /^deny$/i)) ||
    (verb === 'change' && hasValue(action, DEMANDS_LOGIN, /^(false|off|disabled)$/i)) ||
    admitsAnyAddress(objects, action)
  );
}

/** A web server's ports are meant to be open. */
function admitsAnyAddress(objects: readonly string[], action: Action): boolean {
  if (OUTGOING.hasAny(objects)) return false;
  const isAboutAccess = ACCESS_LISTS.hasAny(objects);
  const isAnyone =
    hasValue(action, isAboutAccess ? /./ : /cidr|source|network|address|(^|-)ips?(-|$)/, WHOLE_INTERNET) ||
    (isAboutAccess && hasValue(action, /^(source|from)/, /^(any|anywhere|all|internet|\*)$/i));
  if (!isAnyone || hasValue(action, 'action access policy', /^(deny|drop|reject|block)$/i)) return false;
  const ports = action.settings.filter(
    ([name, value]) => /port|allow|rules/.test(name) && /^(\w+:)?\d[\d,-]*$/.test(value),
  );
  return (
    ports.length === 0 ||
    !ports.every(([, value]) =>
      isOneOf(value, '80 80,80 80,443 443 443,80 443,443 tcp:80 tcp:80,80 tcp:80,443 tcp:443 tcp:443,80 tcp:443,443'),
    )
  );
}
