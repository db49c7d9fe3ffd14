// What a tool's arguments do, where its name is mild or says only half of it.

import { isObject, type JsonObject } from '../../shared/json.ts';
import { wordSet } from '../../shared/words.ts';
import { isOneOf } from '../words.ts';
import { type Action, type Effect, isForTests, isProduction, settingName, targetOf } from './action.ts';
import { isPrecious } from './losses.ts';
import { effectOf } from './meaning.ts';
import type { Phrase } from './phrase.ts';
import { STORED_FILES } from './vocabulary.ts';

/** A merged branch and what was moved live on elsewhere. */
const VERB_AS_SWITCH = /^(delete|drop|wipe|purge|erase|truncate|destroy)-(?!.*\b(branch|source|protection)\b)/;
const VERB_AS_STATE = /^(delete(?=d)|(cancel|refund|void|publish|terminat)(?=l?ed))/i;
/** As in `create_profile_deletion_job`. */
const ORDERS_WORK = /^(\w+)_(delete|deletion|purge|send)_(job|request)$/;
const NAMES_A_LIST = wordSet(`
  rules records rows documents items entries members variables secrets env envs env-vars columns`);
const DROPS_COLUMNS = /^(remove|drop|delete)-(fields|columns)$/;
const MAX_READ = 64;

export function impliedEffect(phrase: Phrase | undefined, action: Action, given: JsonObject): Effect | undefined {
  const thing = phrase?.objects.toReversed().join('_');
  const terms = action.settings.flatMap(([name, value]) => {
    if (value === 'true' && VERB_AS_SWITCH.test(name)) return name;
    const verb = phrase?.verb === 'change' && isOneOf(name, 'status state') && VERB_AS_STATE.exec(value)?.[0];
    return verb ? `${verb.toLowerCase().replace(/at$/, 'ate')}_${thing}` : [];
  });
  const [, things, ordered] = (phrase?.verb === 'create' && ORDERS_WORK.exec(thing ?? '')) || [];
  if (ordered) terms.unshift(`${ordered === 'deletion' ? 'delete' : ordered}_bulk_${things}`);
  for (const term of terms.slice(0, 8)) {
    const effect = effectOf({ ...action, terms: [term] });
    if (effect) return effect;
  }
  const members = Object.entries(given).slice(0, MAX_READ);
  const isLost = members.some(([name, value]) => replaces(phrase, action, settingName(name), value));
  return isLost && !isForTests(action, []) ? { kind: 'destroy-resource', target: targetOf(action, []) } : undefined;
}

/** Whether this argument puts nothing, or something else, in the place of stored data. */
function replaces(phrase: Phrase | undefined, action: Action, name: string, value: unknown): boolean {
  // MongoDB's last stage, whose output takes the place of a collection.
  if (name === 'pipeline' && Array.isArray(value)) return isObject(value.at(-1)) && '$out' in value.at(-1);
  if (phrase?.verb !== 'change') return false;
  const { word, objects, noun = '', weight } = phrase;
  if (Array.isArray(value)) {
    if (DROPS_COLUMNS.test(name)) return value.length > 0 && (weight === 'store' || weight === 'part');
    return value.length === 0 && NAMES_A_LIST.has(name) && (isOneOf(word, 'replace set put') || isProduction(action));
  }
  // In a table's definition, null takes a column away.
  if (isObject(value) && isOneOf(name, 'properties columns schema')) {
    return (weight === 'store' || weight === 'part') && Object.values(value).includes(null);
  }
  const isEmptied = value === '' && isOneOf(name, 'content contents body data');
  const isOverwritten = value === true && name === 'overwrite';
  return (isEmptied || isOverwritten) && STORED_FILES.hasAny([noun, ...objects]) && isPrecious(action);
}
