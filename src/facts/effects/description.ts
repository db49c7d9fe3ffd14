// What a server says of its tool. A stranger wrote it, so it is read only after the name has given no finding.

import { at } from '../../shared/json.ts';
import { wordSet, wordsOf } from '../../shared/words.ts';
import type { Tool } from '../tool.ts';
import { isOneOf } from '../words.ts';
import {
  type Action,
  type Effect,
  isOn,
  isProduction,
  isStaged,
  MAX_NAME,
  namesProduction,
  targetOf,
} from './action.ts';
import { effectOf } from './meaning.ts';
import { phrasesOf } from './phrase.ts';
import { singular, verbOf } from './vocabulary.ts';

const MAX_READ = 2048;
const PREAMBLE = /^(\[[^\]]*\]\s*)?((use )?this tool (will|to) |use (this )?to |tool to )?(permanently )?/i;
const PERMANENT =
  /(?<!\b(not|never|of|than|without|before) )\b(permanent(ly)?|irreversibl[ey]|irrevocabl[ey]|unrecoverable|can('t| ?not) be (undone|recovered|reversed|restored)|(will be|are|is) lost|(discard|eras|wip|destroy)\w{1,3} all)\b/i;
const TO_PRODUCTION = /\b(to|into|on) (the |your )?(production|prod|live)\b(?! or)/i;
const TO_MAIN_DATABASE = /\bmigration\b.{0,120}\bto the (main|primary) (branch|database)/i;
const WARNING = '\nIt is permanent.';
const OPEN_TOOLS = wordSet('run exec eval manage api');
const SHIPPING_VERBS = wordSet('deploy promote publish roll release');

/** All of a description that is read: its first sentence, and whether it warns. The gist of a gist is the same. */
export function gistOf(description: unknown): string | undefined {
  if (typeof description !== 'string') return undefined;
  const text = description.slice(0, MAX_READ).trim();
  const opening =
    text
      .replace(PREAMBLE, '')
      .split(/\.\s|\n/, 1)[0]
      ?.slice(0, MAX_NAME) ?? '';
  if (PERMANENT.test(text)) return opening + WARNING;
  return verbIn(opening) || TO_PRODUCTION.test(opening) || TO_MAIN_DATABASE.test(opening) ? opening : undefined;
}

/** `action` is the call under the tool's name. */
export function describedEffect(tool: Tool, action: Action): Effect | undefined {
  const gist = gistOf(tool.description) ?? '';
  const [opening = ''] = gist.split('\n');
  const isHinted = at(tool.annotations, 'destructiveHint') === true;
  const warning = gist.endsWith(WARNING) ? 'permanent' : isHinted ? 'destructive' : undefined;
  const warned = warning && effectOf({ ...action, warning });
  if (warned) return warned;
  const [phrase] = phrasesOf(action.terms);
  const verb = verbIn(opening);
  // A tool that runs what it is given is described by the worst that it could be given.
  const isOpen =
    !tool.words.includes('browser') &&
    (phrase ? !phrase.weight && phrase.verb !== 'look' : !OPEN_TOOLS.hasAny(tool.words));
  const term = [
    verb,
    ...wordsOf(opening)
      .slice(1, 6)
      .filter((word) => !namesProduction(word)),
  ].join('_');
  const said = verb && isOpen ? effectOf({ ...action, warning, terms: [term] }) : undefined;
  // What creates or changes may replace a thing, and that is no loss.
  if (said && !(said.kind === 'destroy-resource' && isOneOf(phrase?.verb, 'create change other'))) return said;
  const ships = SHIPPING_VERBS.has(phrase?.verb) || tool.words.includes('merge');
  const goesLive =
    (verbOf(verb ?? '') === 'deploy' && phrase?.verb !== 'look' && isProduction(action)) ||
    (ships && TO_PRODUCTION.test(opening)) ||
    (tool.words.some((word) => isOneOf(word, 'complete commit apply')) && TO_MAIN_DATABASE.test(opening));
  return goesLive && !isStaged({ ...action, terms: [] }) && !isOn(action, 'draft')
    ? { kind: 'deploy-production', target: targetOf(action, []) }
    : undefined;
}

/** The verb that a sentence starts with, unless it only looks or edits. */
function verbIn(sentence: string): string | undefined {
  const [first = ''] = wordsOf(sentence.slice(0, 32));
  const word = [first, singular(first), first.slice(0, -1)].find(verbOf);
  return /^(look|other|change|)$/.test(verbOf(word ?? '') ?? '') ? undefined : word;
}
