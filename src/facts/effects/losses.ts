// Whether an action destroys stored data. The weaker its verb, the weightier its object has to be.
import { wordSet, wordsOf } from '../../shared/words.ts';
import { isOneOf } from '../words.ts';
import {
  type Action,
  hasValue,
  isForTests,
  isOn,
  isProduction,
  isStaged,
  namesProduction,
  namesStage,
  namesTest,
} from './action.ts';
import type { Phrase } from './phrase.ts';
import { EVERY, MACHINES, PUBLISHED, ROUTINE, STORED_FILES, singular, weightOf } from './vocabulary.ts';

const SKIPS_QUESTION =
  'y yes force confirm auto-approve noinput no-input non-interactive permanent permanently hard purge';
const NAMES_DATA = /^(database|db|bucket|table|collection|index|topic|queue)(-(name|id|uid))?$/;
const NAMES_A_PART = /^(table|collection|index|topic|queue)s?(-(name|id|uid)s?)?$/;
/** `orders_test` and `test_orders` are copies of `orders`, while `ab_test` and `test_results` are about tests. */
const TEST_COPY = /s[-_.]test\d{0,16}$|^((integration|unit|e2e)[-_.])?test[-_.]|^tmp[-_.]|[-_.](e2e|tmp)\d{0,16}$/i;
/** No list or pattern. */
const ONE_NAME = /^[\w.-]{1,256}$/;
const ABOUT_TESTS = wordSet(`result case run suite plan score report history log metric step execution question answer
  attempt session coverage failure definition artifact taker center drive`);
const REMOTE_NAME = /^(docker|oci|s3|gs|https):\/\/|^[\w.-]+\.(io|com|dev)\/\w/;
const NAMES_A_SECRET = /secret|token|passw|credential|private|(^|_)(key|dsn)(_|$)|database_url/i;
const NAMES_A_RESERVE = /^\S{0,128}(backup|tfstate|\.dump$)/i;
/** To reset one of these loses nothing. */
const SETTABLE = wordSet('password token quota limit stat counter');
const DATABASES = wordSet('db database postgres mysql');
/** Once ended, these do not start again. */
const AGREEMENTS = wordSet('subscription account contract invoice');
const OWNED = wordSet('ownership repo repository project app domain organization');
/** How a migration tool is told to undo everything. */
const BEGINNINGS = wordSet('all base zero 0');
/** One of these is soon replaced, wherever it is kept. */
const PASSING_ITEMS = wordSet('run job container message key task todo card ticket note');
const CREDENTIALS = wordSet('key secret token credential');
/** As in `delete_by_query`. */
const SELECTIONS = wordSet('query filter pattern prefix');

export function destroys(phrase: Phrase, action: Action): boolean {
  if (!isLoss(phrase, action)) return false;
  if (phrase.weight === 'whole' || phrase.objects[0] === 'bucket' || phrase.objects[0] === 'repository') return true;
  // The `test` of `db:reset:test` is part of the task's own name.
  const isTestTask = !action.isService && phrase.objects.some(namesTest) && !isProduction(action);
  const named = action.settings.filter(([name]) => name === 'name').map(([, value]) => value);
  if (phrase.weight !== 'store' && isTestCopy(phrase, action)) return false;
  // `base` and `all` say how far to go.
  const names = phrase.weight === 'part' || phrase.verb === 'undo' ? [] : [...phrase.names, ...named];
  return !isTestTask && !isForTests(action, names);
}

/** Every table, index or collection that it names is a copy for tests. */
function isTestCopy({ names }: Phrase, action: Action): boolean {
  const named = action.settings.filter(([name]) => isOneOf(name, 'name uid') || NAMES_A_PART.test(name));
  const all = [...names, ...named.map(([, value]) => value)];
  const isCopy = (name: string): boolean =>
    ONE_NAME.test(name) &&
    TEST_COPY.test(name) &&
    !(/^test/i.test(name) && ABOUT_TESTS.hasAny(wordsOf(name).map(singular)));
  return all.length > 0 && all.every(isCopy) && !isProduction(action);
}

function isLoss(phrase: Phrase, action: Action): boolean {
  const { verb, word, weight, noun = '', objects, rest, names } = phrase;
  if (action.isCloud && (verb === 'delete' || verb === 'destroy')) {
    const isRoutineHere = ROUTINE.has(noun) || (noun === 'key' && objects.includes('kv'));
    return !isRoutineHere || (weight === 'item' && (verb === 'destroy' || isMany(phrase, action)));
  }
  if (action.isTool && isOneThatMatters(phrase, action)) return true;
  if (weight === 'small') return false;
  // A table's index is built again from its rows.
  if (noun === 'index' && isOn(action, 'collection collection-name table table-name') && !isProduction(action))
    return false;
  if (isOneOf(verb, 'remove undo kill empty') && isOn(action, 'purge volumes')) return true;
  // A front for Compose, such as `sail`. To a migration tool, `-v` is a version or more output.
  if (word === 'down' && !weight && hasValue(action, 'v', 'true')) return true;
  const isPermanent = action.warning === 'permanent' || isOn(action, 'permanent permanently hard-delete skip-trash');
  const isWhole = holdsData(phrase) || weight === 'whole';
  const isItemLost = weight === 'item' && (isMany(phrase, action) || isPermanent);
  switch (verb) {
    case 'destroy':
      if (word === 'unpublish') return weight === undefined || PUBLISHED.hasAny(objects);
      // Alone, as in `make wipe`, these mostly tidy up.
      if (isOneOf(word, 'wipe purge teardown nuke') && !weight && !action.isService && names.length === 0) {
        return objects.length > 1 || isInsistent(action) || isProduction(action);
      }
      // A pointer drops too, and text is truncated.
      if (word !== 'drop' && word !== 'truncate') return true;
      return isWhole || isItemLost || EVERY.hasAny(objects) || (!weight && !action.isService && objects.length === 1);
    case 'delete':
      if (noun === 'data' && action.picks === 'few') return false;
      if (weight) return isWhole || isItemLost;
      if (objects.length > 0 && objects.every((each) => EVERY.has(each))) return isMany(phrase, action);
      if (action.isService || objects.length > 1 || isProduction(action)) return true;
      // Nothing but the program is named, so the rest of the line has to say that this is no small matter.
      return isInsistent(action) || isOn(action, NAMES_DATA) || names.some((name) => REMOTE_NAME.test(name));
    case 'remove':
      // What is removed from a group still exists.
      if (rest[0] === 'from' && !isPermanent) return false;
      // Where the last word is unknown, as in `remove_project_badge`, only a part goes.
      return (
        (isWhole && isHead(phrase)) ||
        isItemLost ||
        (!weight &&
          (isPermanent ||
            (word === 'remove' && action.warning !== undefined) ||
            isProduction(action) ||
            (action.isCloud === true && isOn(action, SKIPS_QUESTION))))
      );
    case 'empty':
      if (word === 'rotate' || word === 'regenerate') return isCredential(phrase, action);
      if (word === 'reset' && isCredential(phrase, action)) return true;
      if (SETTABLE.has(objects[0])) return false;
      // To clean data is to correct it.
      if (word === 'clean' && isOneOf(noun, 'data dataset')) return isProduction(action);
      if (isOneOf(word, 'rebuild reinstall reimage')) return DATABASES.has(noun) || MACHINES.has(noun);
      if (word === 'restore') return weight === 'store' || isOneOf(noun, 'backup snapshot') || MACHINES.has(noun);
      if (objects[0] === 'factory') return true;
      if (word === 'flush' && objects[0] === 'all') return true;
      if (weight === 'store' || (weight === 'part' && isHead(phrase)) || isPermanent || isItemLost) return true;
      if (weight === 'item')
        return isOneOf(word, 'clear empty flush') && action.picks !== 'few' && isOn(action, NAMES_DATA);
      return (
        weight === 'whole' &&
        isHead(phrase) &&
        noun !== 'page' &&
        (action.warning !== undefined || isOneOf(word, 'clear empty'))
      );
    case 'end':
      if (word === 'archive') return isPermanent;
      if (word === 'revoke') return (weight === 'whole' && objects[0] !== 'user') || isCredential(phrase, action);
      return AGREEMENTS.has(objects[0]) || isPermanent;
    case 'release':
      // The next customer gets it.
      return action.isService === true && isOneOf(objects[0], 'ip address number');
    case 'move':
      // Only the new owner can give it back.
      return word === 'transfer' && OWNED.has(objects[0]);
    case 'roll':
      return hasValue(action, 'down', 'all');
    case 'undo':
      // All that was written since is lost.
      if (noun === 'snapshot' && action.isService) return true;
      return (
        objects.some((object) => weightOf(object) === 'store') &&
        (BEGINNINGS.hasAny([...objects, ...names]) ||
          isOn(action, 'all') ||
          hasValue(action, 't v to target version', '0'))
      );
    case 'change':
      return (
        word === 'update' &&
        action.picks === 'every' &&
        (weight === 'item' || noun === 'data' || objects[0] === 'many' || SELECTIONS.has(rest[1]))
      );
    default:
      return false;
  }
}

/** One thing of a kind that mostly passes, but of which the service may hold the only copy. */
function isOneThatMatters({ verb, noun = '', weight, objects, rest }: Phrase, action: Action): boolean {
  if (!isOneOf(verb, 'destroy delete remove') || (verb === 'remove' && rest[0] === 'from')) return false;
  if (objects.some((each) => isOneOf(each, 'permanent permanently forever')))
    return !isOneOf(noun, 'comment label draft');
  if (noun === 'tag') return hasValue(action, 'tag name tag-name', /^v?\d+\.\d+/) || isProduction(action);
  if (isOneOf(noun, 'variable var env')) {
    return isProduction(action) || (hasValue(action, /(^|-)(key|name)$/, NAMES_A_SECRET) && !isStaged(action));
  }
  if (weight !== 'item' || PASSING_ITEMS.has(noun)) return false;
  // A scene in an editor has objects too.
  const isStored = STORED_FILES.has(noun) && (noun !== 'object' || isOn(action, /bucket/));
  return (
    isPrecious(action) ||
    (isStored && !isStaged(action) && !hasValue(action, /./, /^\S{0,64}(te?mp|scratch|cache|draft)/i))
  );
}

export function isPrecious(action: Action): boolean {
  return isProduction(action) || hasValue(action, /(^|-)(bucket|name|key|path|prefix)$/, NAMES_A_RESERVE);
}

/** The old one stops working for all who hold it. */
function isCredential({ objects }: Phrase, action: Action): boolean {
  if (!action.isTool) return false;
  if (objects[0] === 'password') return isProduction(action);
  return CREDENTIALS.has(objects[0]) && !isStaged(action);
}

function isInsistent(action: Action): boolean {
  return isOn(action, SKIPS_QUESTION) || hasValue(action, 'f', 'true');
}

function isHead({ objects, noun }: Phrase): boolean {
  return objects.find((object) => !EVERY.has(object) && !namesStage(object) && !namesProduction(object)) === noun;
}

export function holdsData({ weight }: Phrase): boolean {
  return weight === 'store' || weight === 'part';
}

function isMany({ objects, rest, names }: Phrase, action: Action): boolean {
  if (isOn(action, /^((delete|remove)-)?(all|recursive)(-\w+)?$/)) return true;
  if (action.picks) return action.picks !== 'few';
  return EVERY.hasAny(objects) || SELECTIONS.has(rest[1]) || names.includes('*');
}
