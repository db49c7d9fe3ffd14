// Finds the verb and its object among an action's terms.
import { wordSet, wordsOf } from '../../shared/words.ts';
import { isOneOf } from '../words.ts';
import { ALSO_NOUNS, PREPOSITIONS, singular, type Verb, verbOf, type Weight, weightOf } from './vocabulary.ts';

export interface Phrase {
  readonly verb: Verb;
  readonly word: string;
  /** The words that may be its object, the likeliest first, each in the singular. */
  readonly objects: readonly string[];
  /** The first of them that the vocabulary knows. */
  readonly noun: string | undefined;
  readonly weight: Weight | undefined;
  /** What follows a preposition, as `group` does in `remove_user_from_group`. */
  readonly rest: readonly string[];
  /** The terms that name the things themselves. */
  readonly names: readonly string[];
  /** Every term after the verb, since `postgres` may be a kind of thing or the name of one. */
  readonly operands: readonly string[];
}

interface Place {
  readonly term: number;
  readonly index: number;
}

const MAX_TERMS = 7;
/** A subcommand or a task, and not a path, an address or a sentence. */
const IS_NAME = /^([a-z:+][\w:.-]{0,95},?|migrate\/\w+)$/i;
const IS_FILE = /\.([a-z]{1,2}|[jt]sx|[cm][jt]s|json|ya?ml|toml|txt|sql|csv|log|html?|css|xml|zip|tgz|com|org|net)$/i;
/** A name that ends in one of these only checks what its verb would do. */
const CHECKS = wordSet('check status preview help verify validate analysis');

/** One phrase, or one for each side of an `and`. */
export function phrasesOf(terms: readonly string[]): Phrase[] {
  const words = terms
    .slice(0, MAX_TERMS)
    .map((term) => (IS_NAME.test(term) && !IS_FILE.test(term) ? wordsOf(term) : []));
  const first = findVerb(words);
  if (!first) return [];
  const own = words[first.term] ?? [];
  const joined = own.flatMap((word, index) =>
    index > first.index && isOneOf(own[index - 1], 'and then') && verbOf(word) ? { ...first, index } : [],
  );
  return [first, ...joined].map((place) => phraseAt(terms, words, place));
}

/** The first verb decides, so that `get-delete-status` and `create delete-me` delete nothing. */
function findVerb(words: readonly (readonly string[])[]): Place | undefined {
  let doubtful: Place | undefined;
  const removal = words.findIndex((own) => own.length === 1 && isOneOf(own[0], 'delete destroy'));
  for (const [term, own] of words.entries()) {
    // In `vm availability-set delete`, `set` is part of a noun.
    if (term > 0 && term < removal && own.length > 1) continue;
    for (const [index, word] of own.entries()) {
      const verb = verbOf(word);
      // After `deploy`, a verb in the middle of `shop-list-api` is part of a name.
      if (!verb || (doubtful && doubtful.term !== term && index > 0)) continue;
      // Neither `purchase_new_server` nor `not-in-publish` does what its second verb says.
      if ((word === 'new' && doubtful?.term === term) || (own[index - 1] === 'in' && index === own.length - 1))
        continue;
      // `search_index_delete` deletes, and `preview_delete` does not.
      const isModifier = own.at(-1) === 'delete' && !isOneOf(word, 'preview plan check');
      const leads =
        verb === 'look' && !isModifier && index === 0 && term <= 1 && (term === 0 || !words[0]?.some(weightOf));
      const isChecked = verb !== 'delete' && verb !== 'remove' && CHECKS.has(own.at(-1));
      if (isChecked) return { term, index: own.length - 1 };
      if (!ALSO_NOUNS.has(word) || leads || own[index + 1] === 'and') return { term, index };
      // `deploy:check` checks, and `migrate deploy` deploys.
      if (!doubtful || verb === 'deploy' || (verb === 'look' && index === own.length - 1)) {
        const isLooking = doubtful && verbOf(words[doubtful.term]?.[doubtful.index] ?? '') === 'look';
        if (!isLooking) doubtful = { term, index };
      }
    }
  }
  return doubtful;
}

function phraseAt(terms: readonly string[], words: readonly (readonly string[])[], { term, index }: Place): Phrase {
  const own = words[term] ?? [];
  const word = own[index] ?? '';
  const end = own.findIndex((each, position) => position > index && PREPOSITIONS.has(each));
  const after = own.slice(index + 1, end === -1 ? undefined : end);
  const before = [...words.slice(0, term).flat(), ...own.slice(0, index)];
  const next = words[term + 1] ?? [];
  // In `delete cluster main` the object is a term of its own. In `cluster delete cache` that term is a name.
  const isNextObject =
    after.length === 0 &&
    next.length > 0 &&
    next.length <= 2 &&
    weightOf(next.at(-1) ?? '') !== undefined &&
    (term <= 1 ? next.length === 1 || terms.length > term + 2 : !before.some(weightOf));
  // In English the last word of a name says what the thing is.
  const objects = [after, isNextObject ? next : [], before].flatMap((part) => part.map(singular).reverse());
  const weights = objects.map((object, at) => weightOf(`${objects[at + 1]}_${object}`) ?? weightOf(object));
  return {
    verb: verbOf(word) ?? 'other',
    word,
    objects,
    noun: objects[weights.findIndex(Boolean)],
    weight: weights.find(Boolean),
    rest: end === -1 ? [] : own.slice(end).map(singular),
    names: terms.slice(term + (isNextObject ? 2 : 1)),
    operands: terms.slice(term + 1),
  };
}
