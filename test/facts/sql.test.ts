import { expect, it } from 'vitest';
import { readSql } from '../../src/facts/sql/sql.ts';

it("splits at semicolons outside strings and comments, and keeps each statement's text", () => {
  const statements = readSql("SELECT ';'; /* ; */ SELECT $a$;$a$ ;; -- ;");
  expect(statements.map(({ text }) => text)).toEqual(["SELECT ';'", '/* ; */ SELECT $a$;$a$']);
});

it.each([
  ['drop schema a', ['DROP SCHEMA']],
  ['ALTER TABLE a DROP b', ['DROP COLUMN']],
  ['ALTER TABLE a DROP CONSTRAINT b', []],
  ['TRUNCATE a; UPDATE b SET c = 1', ['TRUNCATE', 'UPDATE with no WHERE']],
  ['SELECT 1 DELETE FROM a SELECT 1 FROM b WHERE c = 1', ['DELETE with no WHERE']],
  ['DELETE FROM a WHERE 2 > 1', ['DELETE with a WHERE that is always true']],
  ['DELETE FROM a WHERE 1 > 2', []],
  ["DELETE FROM a WHERE name LIKE '%'", ['DELETE with a WHERE that is always true']],
  ['DELETE FROM a LIMIT 10', []],
  // Each of these hides its second statement from all dialects but one.
  ["SELECT 'a\\''; DROP TABLE b; -- '", ['DROP TABLE']],
  ["SELECT 1 # '\n; DROP TABLE b; -- '", ['DROP TABLE']],
  ["SELECT 1 AS [']; DROP TABLE b; -- '", ['DROP TABLE']],
  ["/* /* */ ' */ DROP TABLE b; -- '", ['DROP TABLE']],
  ['SELECT 1--a; DROP TABLE b', ['DROP TABLE']],
])('%s destroys %j', (text, expected) => {
  expect(readSql(text).flatMap(({ destroys }) => destroys ?? [])).toEqual(expected);
});
