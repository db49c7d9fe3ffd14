// A command line, a tool's call and an HTTP request, in the one form in which their meaning is read.
import { wordSet, wordsOf } from '../../shared/words.ts';
import { UNKNOWN } from '../shell/value.ts';
import type { DeedKind } from '../types.ts';
import { isOneOf } from '../words.ts';

/** A flag, an argument or a variable. The name is in kebab case, and a flag that is only given is `true`. */
export type Setting = readonly [name: string, value: string];

export interface Action {
  /** What it is called, and then what it is done to: `sql`, `instances`, `delete`, `main`. */
  readonly terms: readonly string[];
  readonly settings: readonly Setting[];
  /** Where the command line runs it: variables, a wrapper's options, a folder. */
  readonly circumstances?: () => readonly Setting[];
  /** It is known to work on a service, so what it deletes matters even under a name that we do not know. */
  readonly isService?: boolean;
  /** It is a tool's call. Its name is a whole sentence, and its arguments are no local options. */
  readonly isTool?: boolean;
  /** It is a cloud's own tool. */
  readonly isCloud?: boolean;
  /** How many things it picks, where that is known. */
  readonly picks?: 'few' | 'many' | 'every' | undefined;
  /** What the service says of it. A stranger wrote that, so it only ever adds. */
  readonly warning?: 'destructive' | 'permanent' | undefined;
}

export interface Effect {
  readonly kind: DeedKind;
  readonly target: string | undefined;
}

/** A list of words, or a pattern where no list would do. */
type Wanted = string | RegExp;

export const MAX_NAME = 256;

const OFF = wordSet('false none no off 0');
const REHEARSES = `
  help dryrun dryrun-only dry-run dry-run-only dry preview-only plan-only check-only validate-only whatif what-if
  noop no-op simulate pretend syntax-check generate-cli-skeleton no-execute-changeset build-only just-print dump-sql
  show-sql list-tasks list-hosts list-tags`;
/** These can also take a name, as a plan has one. */
const MAY_REHEARSE = 'preview plan check dump';
const SAYS_PRODUCTION = `
  prod production live livemode is-prod is-production is-live is-livemode to-prod to-production to-live to-livemode`;
const PRODUCTION = /(?<!\b(non|pre|not|no) )\b(prod|production|prd|mainnet)\d*\b|\blive$|\b[sr]k live\b/;
const TEST = /\b(tests?|testing|testdb|e2 e|tmp|temp|scratch|ephemeral|throwaway)\d*\b|^memory$/;
const REHEARSAL_STAGE =
  /\b(dev|development|staging|stage|stg|preview|test|testing|qa|uat|sandbox|local|localhost|canary|beta|demo|review|pr|preprod|nonprod|testnet)\d*\b/;
/** Text for people, and names of what is only read or written on the side. */
const IS_ASIDE =
  /(^|-)(m|message|msg|title|body|description|notes?|comment|reason|text|content|summary|grep|exclude|skip|filter|pattern|query|out|output|outdir|log|from|source|final-\S+)$/;
const NAMES_A_STAGE =
  /(^|-)(p?env|environment|stage|[def]|profile|settings|config|configuration|file|wrapper|namespace|p|project-name|stack|schema|ur[il])$/;
const NAMES_A_DATABASE = /(^|-)(pgdatabase|database|db|dbname)(-(name|url|uri))?$/;
const NAMES_A_PLACE =
  /(^|-)(ids?|names?|identifier|slug|arn|ur[il]|database|db|dbname|namespace|project|app|stack|workspace|context|cluster|environment|env|stage|owner|org|repo|repository|group|bucket|table|collection|index|branch|site|service|topic|queue|package|subscription|intent|charge|customer|invoice|instance|domain|volume|symbol|target|to|key|[adn])$/;

export function settingName(name: string): string {
  return wordsOf(name.slice(0, MAX_NAME)).join('-');
}

export function isOn({ settings }: Action, names: Wanted): boolean {
  return settings.some(([name, value]) => fits(name, names) && value !== '' && !OFF.has(value.toLowerCase()));
}

export function hasValue({ settings }: Action, names: Wanted, values: Wanted): boolean {
  return settings.some(([name, value]) => fits(name, names) && fits(value, values));
}

function fits(text: string, wanted: Wanted): boolean {
  return typeof wanted === 'string' ? isOneOf(text, wanted) : wanted.test(text);
}

export function isRehearsal(action: Action): boolean {
  if (isOn(action, 'no-dryrun no-dry-run')) return false;
  // An endpoint on this machine is an emulator.
  if (hasValue(action, 'endpoint-url', /\/\/(localhost|127\.0\.0\.1|localstack):4566/)) return true;
  return (
    isOn(action, REHEARSES) ||
    hasValue(action, MAY_REHEARSE, 'true') ||
    action.terms.some((term) => /(^|[:_-])dry([:_-]?run)?$/i.test(term))
  );
}

export function isProduction(action: Action): boolean {
  return isOn(action, SAYS_PRODUCTION) || placesOf(action).some(namesProduction);
}

export function namesProduction(text: string): boolean {
  // This is how Stripe numbers its products.
  return PRODUCTION.test(spaced(text)) && !/^prod_(?=[a-z\d]*[A-Z])\w{8,}$/.test(text);
}

/** It names a stage that comes before production. */
export function isStaged(action: Action): boolean {
  return placesOf(action).some(namesStage) || isOn(action, 'staging dev local draft test sandbox testnet');
}

export function namesStage(text: string): boolean {
  return REHEARSAL_STAGE.test(spaced(text));
}

/** What it works on was made for tests. `names` are the things that it names, of which each has to be. */
export function isForTests(action: Action, names: readonly string[]): boolean {
  if (isProduction(action)) return false;
  const given = [...action.settings, ...(action.circumstances?.() ?? [])].filter(([name]) => !IS_ASIDE.test(name));
  if (names.length > 0) return names.every(namesTest);
  const databases = given.filter(([name, value]) => NAMES_A_DATABASE.test(name) && !value.includes(UNKNOWN));
  if (databases.length > 0) return databases.every(([, value]) => namesTest(value));
  return given.some(([name, value]) => NAMES_A_STAGE.test(name) && namesTest(value));
}

/** Only the last part of a path or an address counts: the host `db.example.test` may hold any database. */
export function namesTest(text: string): boolean {
  const name = text.slice(0, MAX_NAME).replace(/\?.*|^\w+:\/\/[^/]*/gs, '');
  return TEST.test(spaced(name.slice(name.lastIndexOf('/') + 1))) && !namesProduction(text);
}

/** Every name that says which thing is meant, so that two things do not share a target. */
export function targetOf({ settings }: Action, names: readonly string[]): string | undefined {
  const places = settings.filter(
    ([name, value]) =>
      NAMES_A_PLACE.test(name) && !/(api|secret|access|private)-key$|ur[il]$/.test(name) && value !== 'true',
  );
  return asTarget([...new Set([...places.map(([, value]) => value), ...names])].join(' '));
}

/** A target is shown and stored, so it holds no password. */
export function asTarget(text: string): string | undefined {
  const isTold = text !== '' && text.length <= MAX_NAME && !text.includes(UNKNOWN);
  return isTold ? text.replace(/(?<=:\/\/)[^/\s]*@|\?\S*/g, '') : undefined;
}

function placesOf({ terms, settings, circumstances }: Action): string[] {
  const values = [...settings, ...(circumstances?.() ?? [])]
    .filter(([name]) => !IS_ASIDE.test(name))
    .map(([, value]) => value);
  return [...terms, ...values].filter((text) => !/\s/.test(text));
}

function spaced(text: string): string {
  return wordsOf(text.slice(0, MAX_NAME)).join(' ');
}
