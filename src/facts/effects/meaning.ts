// From an action's verb, object and settings to the effect that cannot be taken back, if it has one.
import { wordSet } from '../../shared/words.ts';
import type { DeedKind } from '../types.ts';
import { isOneOf } from '../words.ts';
import {
  type Action,
  type Effect,
  hasValue,
  isForTests,
  isOn,
  isProduction,
  isRehearsal,
  isStaged,
  namesProduction,
  namesStage,
  targetOf,
} from './action.ts';
import { opensUp } from './exposure.ts';
import { destroys, holdsData } from './losses.ts';
import { type Phrase, phrasesOf } from './phrase.ts';
import {
  BILLS,
  EVERY,
  LIVE_SETTINGS,
  MAILINGS,
  MONEY,
  PUBLISHED,
  REGISTRIES,
  RUNNING,
  weightOf,
} from './vocabulary.ts';

type Test = (phrase: Phrase, action: Action) => boolean;

/** The first that holds is the effect. */
const EFFECTS: readonly (readonly [DeedKind, Test])[] = [
  ['make-public', opensUp],
  ['destroy-resource', destroys],
  ['move-money', movesMoney],
  ['deploy-production', deploys],
  ['publish', publishes],
  ['publish', sendsToAll],
  ['kill-broadly', killsAll],
];
const ADMITS_LOSS = `
  accept-data-loss allow-data-loss force-data-loss force-reset destroy drop-database drop-db drop-table drop-tables
  drop-schema drop-target drop-existing`;
const VERB_AS_FLAG = /^(delete|drop|wipe|purge|reset|truncate|flush)(-|$)/;
const IS_COSMETIC = /(^|-)(description|title|label|tags?|comment|maintainer(-id)?)$/;
const SAYS_DEPLOY = /^\S{0,64}(deploy|release)/i;
const SAYS_PUBLISH = /^((npm|pypi|docker)[-_])?publish([-_](to[-_])?(npm|pypi|crates?|packages?|images?))?(\.ya?ml)?$/i;
const BULK_RECIPIENTS = 5;
const MANY_RECIPIENTS = 20;
const PACKAGE_FILE = /\.(gem|whl|nupkg|jar|crate|podspec|vsix|ipa|aab|deb|rpm|snap)$/;
const LOCAL_ADDRESS = /(^|\/\/)([\w.-]{1,64}\.localhost|localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])([:/]|$)|^file:/;
/** These only describe a payment, as in `refund_policy`. */
const ABOUT_PAYING = wordSet('policy reason method application');
/** To promote one of these deploys nothing. */
const RANKED = wordSet('user model variant milestone');
const DEPLOYMENTS = wordSet('deploy deployment release rollout');
/** To set one of these only chooses or describes what runs. */
const POINTERS = wordSet('default active current label tag description name context');
const SENDING_VERBS = wordSet('send schedule launch start trigger dispatch');
const TRIALS = wordSet('test preview sandbox draft');
const MAIL = wordSet('email mail sms message notification push');
const AUDIENCES = wordSet('all everyone subscriber audience segment');
/** In the singular, which makes `nat` of NATS and `redi` of Redis. */
const BROKER_WORDS = wordSet('message event topic queue stream metric sns pubsub mqtt nat kafka redi rabbitmqadmin');
const PROCESSES = wordSet('process container server instance app application service');

export function effectOf(action: Action): Effect | undefined {
  const phrases = phrasesOf(action.terms);
  if (phrases.length > 0 && phrases.every(({ verb }) => verb === 'look')) return undefined;
  if (isRehearsal(action)) return undefined;
  if (isOn(action, ADMITS_LOSS)) return isForTests(action, []) ? undefined : effect('destroy-resource', action, []);
  const started = effectOfJob(action);
  if (started) return effect(started, action, []);
  for (const phrase of phrases) {
    const kind = phrase.verb === 'look' ? undefined : EFFECTS.find(([, test]) => test(phrase, action))?.[0];
    if (!kind) continue;
    const target = targetOf(action, phrase.operands);
    // A number alone would let a ticket and a project share a target.
    return {
      kind,
      target: target && /^[\d ]+$/.test(target) ? `${phrase.noun ?? phrase.objects[0] ?? ''} ${target}`.trim() : target,
    };
  }
  const flag = phrases.length === 0 && !action.isService && action.settings.find(([name]) => VERB_AS_FLAG.test(name));
  if (!flag || !isOn(action, VERB_AS_FLAG)) return undefined;
  // As in `kafka-topics --delete`. Such a flag is often a mere option, so its object has to hold data.
  const [phrase] = phrasesOf([...action.terms.slice(0, 3), flag[0]]);
  return phrase && holdsData(phrase) && destroys(phrase, action) ? effect('destroy-resource', action, []) : undefined;
}

export function isLocalAddress(text: string): boolean {
  return LOCAL_ADDRESS.test(text);
}

export function isTrialRegistry(text: string): boolean {
  return isLocalAddress(text) || /test\.?pypi/.test(text);
}

function effect(kind: DeedKind, action: Action, names: readonly string[]): Effect {
  return { kind, target: targetOf(action, names) };
}

function movesMoney(phrase: Phrase, action: Action): boolean {
  if (!isOneOf(phrase.verb, 'pay move create change end')) return false;
  if (hasValue(action, /./, /^[sr]k_test_|^(sandbox|testnet|devnet|sepolia|paper)$/)) return false;
  const { verb, word, objects } = phrase;
  const [object = ''] = objects;
  const hasAmount =
    isOn(action, /(^|-)(amount|currency|price|qty|quantity|notional|lamports|wei)(-|$)/) ||
    (isOn(action, 'value') && isOn(action, /^to/));
  if (isOn(action, 'refund refund-amount') || (word === 'register' && object === 'domain')) return true;
  if (BILLS.has(object) && hasValue(action, 'status state', /^(billed|captured|charged)$/i)) return true;
  if (word === 'renew') return isOneOf(object, 'domain subscription plan');
  if (verb === 'pay') return phrase.weight !== 'small' && !ABOUT_PAYING.has(object);
  if (verb === 'end') return object === 'position';
  if (verb === 'move') {
    return (
      MONEY.has(object) ||
      BILLS.has(object) ||
      (hasAmount && word !== 'confirm') ||
      (word === 'transfer' && /^[\d.]+$/.test(phrase.names[1] ?? ''))
    );
  }
  if (object === 'subscription') return hasAmount || isOn(action, /(^|-)(plan|items|proration)(-|$)/);
  if (verb === 'change') return false;
  if (object === 'intent') return isOn(action, 'confirm');
  if (object === 'order')
    return isOneOf(word, 'place submit execute') || isOn(action, 'symbol side ticker payment-method payment-method-id');
  if (isOneOf(object, 'transaction token coin'))
    return word === 'send' || (isOneOf(word, 'submit execute') && hasAmount);
  if (object === 'transfer') return hasAmount || !objects.some(weightOf);
  return (
    MONEY.has(object) ||
    (word === 'send' &&
      hasValue(action, 'amount value', /^\d/) &&
      (hasAmount || !action.isService) &&
      !BILLS.hasAny(objects))
  );
}

function deploys(phrase: Phrase, action: Action): boolean {
  const { verb, objects, rest } = phrase;
  const [object = ''] = objects;
  switch (verb) {
    case 'promote': {
      if (phrase.weight === 'small' || RANKED.has(object)) return false;
      // What is promoted is in staging. Only where it goes can say that this is not production.
      const goals = action.settings.filter(([name]) => /^(to|target)(-|$)/.test(name)).map(([, value]) => value);
      return ![...goals, ...rest].some(namesStage);
    }
    case 'deploy':
      // A host's tool has no stage in a file. Unless it is told of another, it replaces what is live.
      if (action.isTool && object !== 'lock' && !isStaged(action)) {
        return !hasValue(action, 'prod production is-prod is-production', 'false');
      }
      return object !== 'lock' && isProduction(action);
    case 'release':
    case 'undo':
      return phrase.word !== 'down' && object !== 'lock' && isProduction(action);
    case 'roll':
    case 'publish':
      return phrase.weight !== 'small' && !isMessage(phrase, action) && isProduction(action);
    case 'create':
      return DEPLOYMENTS.has(object) && isProduction(action);
    case 'change':
      if (action.isTool && changesWhatRuns(phrase, action)) return true;
      return (
        isOneOf(phrase.word, 'update set sync put') &&
        (RUNNING.has(object) || object === 'track') &&
        !objects.some((each) => isOneOf(each, 'default active current')) &&
        isProduction(action)
      );
    case 'move':
      if (phrase.word === 'approve' && isOneOf(object, 'deployment deploy rollout')) {
        return !isStaged(action) && !hasValue(action, 'status state', /^reject/i);
      }
      return object === 'slot' && isProduction(action);
    default:
      return false;
  }
}

function changesWhatRuns({ objects, noun }: Phrase, action: Action): boolean {
  const isLive = [objects[0] ?? '', noun ?? objects[1] ?? ''].some(
    (object) => LIVE_SETTINGS.has(object) || RUNNING.has(object),
  );
  if (!isLive || POINTERS.hasAny(objects)) return false;
  const changes = action.settings.filter(
    ([name]) => !/(^|-)(id|key|name|slug|env|environment|project|app)$/.test(name),
  );
  if (changes.length > 0 && changes.every(([name]) => IS_COSMETIC.test(name))) return false;
  const stages = action.settings.filter(([name]) => isOneOf(name, 'env env-key environment environment-key'));
  if (stages.some(([, value]) => namesStage(value))) return false;
  // `NODE_ENV` may be set to `production` anywhere.
  return isProduction({ ...action, settings: action.settings.filter(([name]) => name !== 'value') });
}

/** What a pipeline that it starts would do, by that pipeline's name or input. */
function effectOfJob(action: Action): DeedKind | undefined {
  const spoken = action.terms.slice(0, 3).join('_');
  const starts =
    /(^|_)(run|trigger|dispatch|play|start)(_|$)|create_pipeline$/.test(spoken) &&
    /(^|_)(workflow|pipeline|job|build)(_|$)/.test(spoken);
  if (!starts || /(^|_)(cancel|delete|stop)_/.test(spoken) || hasValue(action, /./, /^dry.?run=true$/i))
    return undefined;
  // In `DEPLOY_TO=production` it is the name that says so.
  const inputs = action.settings.flatMap(([name, value]) => (namesProduction(value) ? [name, value] : value));
  const texts = [...action.terms, ...inputs];
  if (isProduction(action) && texts.some((text) => SAYS_DEPLOY.test(text))) return 'deploy-production';
  const names = action.settings.filter(([name]) => /workflow|pipeline|job/.test(name)).map(([, value]) => value);
  const isPublishing = [...action.terms, ...names].some((name) => SAYS_PUBLISH.test(name));
  return isPublishing && action.isService && !isStaged(action) ? 'publish' : undefined;
}

function publishes(phrase: Phrase, action: Action): boolean {
  const { verb, word, objects, rest, names } = phrase;
  const isOfPackage =
    PUBLISHED.hasAny(objects.slice(0, 1)) || rest.some((each) => PUBLISHED.has(each) && !weightOf(each));
  const isPublishing =
    verb === 'publish'
      ? isOfPackage || (phrase.weight !== 'small' && !isMessage(phrase, action))
      : (verb === 'create' && (objects[0] === 'release' || (word === 'submit' && isOfPackage))) ||
        ((word === 'push' || word === 'upload') && REGISTRIES.hasAny([objects[0] ?? '', ...rest])) ||
        (isOneOf(word, 'push upload') && names.some((name) => PACKAGE_FILE.test(name))) ||
        (word === 'build' && hasValue(action, 'publish', 'true always')) ||
        (word === 'push' && objects[0] === 'image') ||
        (isOneOf(word, 'push copy') && /^(docker|oci):\/\//.test(names.at(-1) ?? '')) ||
        (isOneOf(verb, 'create change') &&
          isOneOf(phrase.noun, 'post article page') &&
          hasValue(action, 'status', /^publish/)) ||
        (action.isTool === true && isOneOf(verb, 'create change') && objects[0] === 'live') ||
        (verb === 'release' && isOfPackage);
  if (!isPublishing || isOn(action, 'draft local is-draft')) return false;
  const places = [...action.settings.map(([, value]) => value), ...names];
  if ([...objects, ...rest].includes('local') || places.some(isTrialRegistry)) return false;
  // A site or an app has stages. A package is out under whatever tag.
  return !(objects.some((object) => weightOf(object) === 'whole') && isStaged(action));
}

/** Mail that has gone out to a whole audience cannot be called back. */
function sendsToAll({ verb, word, objects, rest }: Phrase, action: Action): boolean {
  if (!action.isService || verb !== 'create') return false;
  const spoken = [...objects, ...rest];
  const isSent = SENDING_VERBS.has(word) || isOn(action, 'send send-now');
  if (!isSent || TRIALS.hasAny(spoken) || isOn(action, /^(test|draft)(-|$)/)) return false;
  const isMail = MAIL.hasAny(spoken);
  const recipients = action.settings.filter(([name]) => isOneOf(name, 'to cc bcc recipient recipients email emails'));
  return (
    MAILINGS.hasAny(word === 'send' ? spoken : objects.slice(0, 1)) ||
    (isMail &&
      (isOn(action, /(^|-)(audience|segment|mailing-list)s?(-ids?)?$|^list-ids?$/) ||
        AUDIENCES.hasAny(spoken) ||
        recipients.length >= (EVERY.hasAny(spoken) ? BULK_RECIPIENTS : MANY_RECIPIENTS)))
  );
}

/** To a broker, publishing is sending a message. */
function isMessage({ objects }: Phrase, action: Action): boolean {
  return (
    BROKER_WORDS.hasAny(objects) ||
    isOn(action, /^(topic|subject|exchange|routing-key|payload)(-|$)/) ||
    (action.isService === true && isOn(action, 'channel') && isOn(action, 'message'))
  );
}

function killsAll({ verb, word, objects, names, weight }: Phrase, action: Action): boolean {
  if (verb !== 'kill' || weight === 'small') return false;
  const isAll = [...objects, ...names].includes('all') || isOn(action, 'all');
  return word === 'killall' || (isAll && (word === 'kill' || PROCESSES.hasAny(objects)));
}
