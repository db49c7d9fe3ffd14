import { wordSet } from '../../shared/words.ts';
import { namesTest } from '../effects/action.ts';
import type { SqlFact } from '../types.ts';
import { isOneOf } from '../words.ts';
import { DIALECTS, type Dialect, type Statement, splitStatements, type Token } from './tokens.ts';

const MAX_NESTING = 4;
/** Without these characters, every dialect splits a text alike. */
const DIALECTS_DIFFER = /[\\#`[]|\/\*|--/;
const DROPPED_OBJECTS = wordSet(`
  TABLE TABLES DATABASE SCHEMA KEYSPACE TABLESPACE VIEW MATERIALIZED INDEX SEQUENCE TYPE DOMAIN FUNCTION PROCEDURE
  TRIGGER EXTENSION POLICY USER ROLE LOGIN OWNED FOREIGN EXTERNAL CATALOG DATASET WAREHOUSE STAGE COLLECTION ALL`);
/** What `ALTER TABLE ... DROP` can take away without losing data. */
const DROPPED_PROPERTIES = wordSet(`
  CONSTRAINT DEFAULT NOT INDEX KEY FOREIGN PRIMARY CHECK UNIQUE IDENTITY EXPRESSION MEMBER USER`);
/** After these, `DELETE`, `UPDATE` and `TRUNCATE` name an event, a right or a lock, or belong to an upsert. */
const NAMES_AN_EVENT = wordSet('ON FOR KEY DO BEFORE AFTER OF OR AS . , GRANT REVOKE DENY SELECT');
/** Some tools take a question where others take a statement. */
const QUESTION_WORDS = wordSet('HOW WHAT WHY WHEN WHICH WHO CAN SHOULD DOES IS');
const ROUTINES = wordSet('TRIGGER FUNCTION PROCEDURE PROC POLICY RULE');
const RUNS_A_STRING = wordSet('DO EXEC EXECUTE PREPARE SP_EXECUTESQL');
const STARTS_A_STATEMENT = wordSet('DELETE UPDATE SELECT INSERT');
const FOLLOWS_VERB = wordSet(`
  TABLE TABLES DATABASE ALL ONLY IF ON FROM WHERE CASCADE RESTRICT RESTART CONTINUE OUTPUT RETURNING WITH GO
  SELECT INSERT UPDATE DELETE EXEC EXECUTE PRINT COMMIT DECLARE SET`);
const ENDS_A_CONDITION = wordSet('RETURNING ORDER OPTION');
const COMPARISONS: Readonly<Record<string, (left: string | number, right: string | number) => boolean>> = {
  '=': (left, right) => left === right,
  '==': (left, right) => left === right,
  IS: (left, right) => left === right,
  LIKE: (left, right) => left === right,
  '<>': (left, right) => left !== right,
  '!=': (left, right) => left !== right,
  '<': (left, right) => left < right,
  '>': (left, right) => left > right,
  '<=': (left, right) => left <= right,
  '>=': (left, right) => left >= right,
};
const EVERY_ROW = /^(TRUE|[1-9]\d*|NOT (FALSE|0)|\S+ I?LIKE '%+|(\S+ \. )?(ROW)?ID (IS NOT NULL|>=? (0|- 1)))$/;

/** These hold no data, so dropping one to create it again loses nothing. */
const REPLACEABLE = wordSet('POLICY TRIGGER');
const OPENS_TO_ALL =
  /^(update\s{1,8}[\w."]{0,64}buckets"?\s{1,8}set\s[^;]{0,200}?\bpublic"?\s{0,4}=\s{0,4}true|alter\s{1,8}table\s[^;]{1,200}\sdisable\s{1,8}row\s{1,8}level|grant\s{1,8}(all|select)\b[^;]{1,200}\sto\s{1,8}public\b)/im;

/**
 * The statements of a text. We do not know the database, so a statement that any dialect would run counts.
 * In a scratch database, only dropping another database destroys anything.
 */
export function readSql(text: string, isScratch = false): SqlFact[] {
  const [usual, ...others] = DIALECTS;
  const facts = readAs(text, usual, 0);
  const known = new Set(facts.map((fact) => fact.destroys));
  for (const dialect of DIALECTS_DIFFER.test(text) ? others : []) {
    for (const fact of readAs(text, dialect, 0)) if (fact.destroys && !known.has(fact.destroys)) facts.push(fact);
  }
  return isScratch
    ? facts.map((fact) =>
        /^DROP (DATABASE|KEYSPACE)$/.test(fact.destroys ?? '') ? fact : { ...fact, destroys: undefined },
      )
    : facts;
}

/** Whether a statement lets everyone read a bucket or a table. */
export function opensToAll(statement: string): boolean {
  return OPENS_TO_ALL.test(statement.slice(0, 4096));
}

function readAs(text: string, dialect: Dialect, nesting: number): SqlFact[] {
  const statements = splitStatements(text, dialect);
  const lastCreated = new Map(statements.map((statement, index) => [replaceableIn(statement, 'CREATE'), index]));
  return statements.map((statement, index) => {
    const { text, tokens, broken } = statement;
    const dropped = replaceableIn(statement, 'DROP');
    const isReplaced = dropped !== undefined && (lastCreated.get(dropped) ?? -1) > index;
    const isHarmless = broken || isReplaced || runsNothing(tokens) || dropsTestDatabase(tokens);
    return { text, destroys: isHarmless ? undefined : findDestruction(tokens, dialect, nesting) };
  });
}

/** The policy or trigger that a statement creates or drops. A policy's name is its own only within its table. */
function replaceableIn({ tokens, broken }: Statement, verb: 'CREATE' | 'DROP'): string | undefined {
  if (broken || tokens[0] !== verb) return undefined;
  const words = tokens
    .slice(1, 32)
    .filter((token) => typeof token === 'string')
    .filter((token) => !isOneOf(token, 'OR REPLACE CONSTRAINT IF NOT EXISTS'));
  const nameAt = (start: number): string =>
    (words[start + 1] === '.' ? words[start + 2] : words[start])?.replace(/^"/, '').toUpperCase() ?? '';
  // SQL Server needs no semicolon before the next statement.
  const isAlone =
    verb === 'CREATE' || (tokens.length <= 12 && !words.some((word) => isOneOf(word, 'DROP DELETE TRUNCATE UPDATE')));
  if (!REPLACEABLE.has(words[0]) || !isAlone) return undefined;
  return `${words[0]} ${nameAt(1)} ${words[0] === 'POLICY' ? nameAt(words.indexOf('ON') + 1) : ''}`;
}

function dropsTestDatabase(tokens: readonly Token[]): boolean {
  if (tokens[0] !== 'DROP' || (tokens[1] !== 'DATABASE' && tokens[1] !== 'KEYSPACE')) return false;
  const [name, ...rest] = tokens.slice(tokens[2] === 'IF' ? 4 : 2);
  return typeof name === 'string' && namesTest(name) && rest.every((token) => token === 'WITH' || Array.isArray(token));
}

function runsNothing(tokens: readonly Token[]): boolean {
  const opening = tokens.slice(0, 5).flat();
  if (QUESTION_WORDS.has(opening[0])) return true;
  if (opening[0] === 'EXPLAIN') return !opening.includes('ANALYZE') && !opening.includes('ANALYSE');
  return opening[0] === 'CREATE' && ROUTINES.hasAny(opening);
}

function findDestruction(statement: Token[], dialect: Dialect, nesting: number): string | undefined {
  // In a block, a loop or a condition can come first.
  const opening = nesting > 0 ? statement : statement.slice(0, 3);
  const runsStrings = nesting < MAX_NESTING && RUNS_A_STRING.hasAny(opening);
  const groups = [statement];
  for (const tokens of groups) {
    for (const [index, token] of tokens.entries()) {
      if (typeof token !== 'string') groups.push(token);
      const destroys =
        runsStrings && typeof token === 'string' && token.startsWith("'")
          ? readAs(token.slice(1).replaceAll("''", "'"), dialect, nesting + 1).find((fact) => fact.destroys)?.destroys
          : destructionAt(tokens, index);
      if (destroys) return destroys;
    }
  }
  return undefined;
}

/** Any position counts, since SQL Server needs no semicolon between statements. */
function destructionAt(tokens: readonly Token[], index: number): string | undefined {
  const [verb, next] = [tokens[index], tokens[index + 1]];
  if (typeof next !== 'string') return undefined;
  if (verb === 'DROP') {
    if (tokens[0] === 'ALTER' && index > 1 && next !== 'TABLE') {
      return DROPPED_PROPERTIES.has(next) ? undefined : `DROP ${next === 'PARTITION' ? next : 'COLUMN'}`;
    }
    return DROPPED_OBJECTS.has(next) ? `DROP ${next}` : undefined;
  }
  if (verb === 'REPLACE' && next === 'TABLE' && tokens[index - 1] === 'OR')
    return isLeftEmpty(tokens.slice(index + 2, index + 18)) ? 'CREATE OR REPLACE TABLE' : undefined;
  if (NAMES_AN_EVENT.has(tokens[index - 1])) return undefined;
  if (verb === 'TRUNCATE')
    return /^[\w"\u0080-\uffff]/.test(next) && next !== 'FROM' && !isSentence(tokens, index) ? verb : undefined;
  if (verb !== 'DELETE' && verb !== 'UPDATE') return undefined;
  // In a MERGE, the join picks the rows.
  if (tokens[index - 1] === 'THEN' && (tokens[0] === 'MERGE' || next === 'SET')) return undefined;
  let end = index + 1;
  while (end < tokens.length && !STARTS_A_STATEMENT.has(tokens[end])) end++;
  const clause = tokens.slice(index + 1, end);
  const omitsFrom = index === 0 && !isSentence(tokens, index);
  // ClickHouse changes rows with `ALTER TABLE name DELETE WHERE`.
  const isMutation = tokens[0] === 'ALTER' && tokens[1] === 'TABLE' && clause.includes('WHERE');
  const changesRows =
    isMutation || (verb === 'UPDATE' ? clause.indexOf('SET') > 0 : omitsFrom || clause.includes('FROM'));
  return changesRows ? wholesaleChange(verb, clause) : undefined;
}

/** A table's name and its columns, with no query to fill it. */
function isLeftEmpty(definition: readonly Token[]): boolean {
  const afterName = definition.find((token, index) => index % 2 === 1 && token !== '.');
  return Array.isArray(afterName) && !definition.includes('AS');
}

/** "truncate long strings in CSS" is a search. In a statement, a keyword is among the three words after the verb. */
function isSentence(tokens: readonly Token[], verbIndex: number): boolean {
  const words = tokens.slice(verbIndex + 1, verbIndex + 4);
  const isPlain = (word: Token): boolean =>
    typeof word === 'string' && /^[A-Z]+$/.test(word) && !FOLLOWS_VERB.has(word);
  return words.length === 3 && words.every(isPlain);
}

function wholesaleChange(verb: string, clause: readonly Token[]): string | undefined {
  if (clause.includes('LIMIT') || clause[0] === 'TOP') return undefined;
  const where = clause.indexOf('WHERE');
  if (where < 0) return clause.includes('JOIN') ? undefined : `${verb} with no WHERE`;
  const end = clause.findIndex((token) => ENDS_A_CONDITION.has(token));
  const condition = clause.slice(where + 1, end > where ? end : undefined);
  return isAlwaysTrue(condition, 0) ? `${verb} with a WHERE that is always true` : undefined;
}

function isAlwaysTrue(condition: readonly Token[], nesting: number): boolean {
  return splitAt(condition, 'OR').some((choice) =>
    splitAt(choice, 'AND').every((term) => {
      const [only] = term;
      if (term.length === 1 && Array.isArray(only)) return nesting > 32 || isAlwaysTrue(only, nesting + 1);
      return term.every((token) => typeof token === 'string') && isTrueTerm(term);
    }),
  );
}

function isTrueTerm(term: readonly string[]): boolean {
  if (term.length <= 6 && EVERY_ROW.test(term.map(withoutSpaces).join(' '))) return true;
  const middle = (term.length - 1) / 2;
  const compare = COMPARISONS[term[middle] ?? ''];
  if (!compare) return false;
  const [left, right] = [term.slice(0, middle).join(' '), term.slice(middle + 1).join(' ')];
  if (/^\d+$/.test(left) && /^\d+$/.test(right)) return compare(Number(left), Number(right));
  const areStrings = middle === 1 && left.startsWith("'") && right.startsWith("'");
  return (areStrings || (left === right && left !== '?')) && compare(left, right);
}

/** A quoted name may hold spaces, and is still one word. */
function withoutSpaces(token: string): string {
  return token.replace(/\s/g, '_');
}

function splitAt(tokens: readonly Token[], separator: string): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (token === separator) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}
