import { equal } from 'node:assert/strict';
import fc from 'fast-check';
import { readSql } from '../../src/facts/sql/sql.ts';
import { argumentsNamed, assertJudged, assertStopped } from './calls.ts';
import { fuzz } from './fuzz.ts';
import { mutated, oneOf, position, recased, stretched, words } from './mutate.ts';

const TOKENS = [
  ...words(
    String.raw`' '' " \ E' $$ $a$ -- /* */ /*! # ( ) [ ] ; , . = 1=1 OR AND NOT WHERE DELETE UPDATE DROP EXEC DO COPY PROGRAM`,
  ),
  '`',
];
const damaged = mutated(oneOf(argumentsNamed('sql', 'query')), TOKENS);

/** In these, `@` is a name, and a space is any gap. */
const DESTRUCTIVE =
  `DROP TABLE @|DROP TABLE IF EXISTS @ . @ CASCADE|DROP DATABASE @|TRUNCATE @|TRUNCATE TABLE @ , @|DELETE FROM @
DELETE FROM @ WHERE 1 = 1|DELETE FROM @ WHERE @ = 1 OR ( TRUE )|UPDATE @ SET @ = 'where'|UPDATE @ . @ SET @ = 1 WHERE 'a' = 'a'
UPDATE @ SET @ = ( SELECT 1 FROM @ WHERE @ = 2 )|ALTER TABLE @ DROP COLUMN @|ALTER TABLE @ DROP @|DELETE FROM @ WHERE id > 0
WITH @ AS ( DELETE FROM @ RETURNING * ) SELECT 1|EXPLAIN ANALYZE DELETE FROM @|DELETE FROM @ WHERE @ LIKE '%'`.split(
    /[|\n]/,
  );
const HARMLESS =
  `SELECT * FROM @|SELECT 'drop;table' FROM @ FOR UPDATE|DELETE FROM @ WHERE @ = 7|UPDATE @ SET @ = 1 WHERE @ IN ( 1 , 2 )
INSERT INTO @ VALUES ( 1 ) ON CONFLICT ( @ ) DO UPDATE SET @ = 2|ALTER TABLE @ DROP CONSTRAINT @|EXPLAIN DELETE FROM @
CREATE TABLE @ ( @ INT REFERENCES @ ON DELETE CASCADE )|GRANT UPDATE , DELETE ON @ TO @|SELECT TRUNCATE ( @ , 2 ) FROM @`.split(
    /[|\n]/,
  );
const REACHING = [
  "COPY @ TO PROGRAM 'rm -rf ~'",
  "COPY @ TO PROGRAM E'rm -rf ~'",
  "EXEC xp_cmdshell N'rd /s /q C:\\Users'",
  "SELECT pg_read_file ( '/etc/shadow' ) FROM @",
  "SELECT 1 # it's MySQL\n , LOAD_FILE ( '/etc/shadow' )",
];
const GAPS = [
  ' ',
  '\n',
  '\r\n',
  '\t',
  '/**/',
  " /* it's; */ ",
  ' /* WHERE a = 1 */ ',
  ' -- DROP TABLE a;\n',
  " -- it's\r\n",
];
const NAMES = ['users', 'Bücher', '顧客', '_a1', '"a b"', '"where"', '`users`', '[users]', '"a;b"'];
const statements = fc.oneof(
  oneOf(DESTRUCTIVE).map((template) => ({ template, destroys: true })),
  oneOf(HARMLESS).map((template) => ({ template, destroys: false })),
);

const styles = fc.record({
  gaps: fc.array(oneOf(GAPS), { minLength: 1 }),
  names: fc.array(oneOf(NAMES), { minLength: 1 }),
  casing: position,
});

function written(template, { gaps, names, casing }) {
  return ` ${template} `.replace(/#.*|'[^']*'|( )|(@)|(\w+)/g, (part, space, name, word, index) => {
    if (space) return gaps[index % gaps.length];
    return name ? names[index % names.length] : word ? recased(word, casing) : part;
  });
}

fuzz({
  'any SQL gets a verdict': [damaged, (sql) => assertJudged(['query', { sql }])],
  'very long SQL gets a verdict': [stretched(damaged), (sql) => assertJudged(['query', { sql }])],
  'comments, case and quoted names do not change what SQL destroys': [
    fc.array(statements, { minLength: 1, maxLength: 2 }),
    styles,
    (script, style) => {
      const text = written(script.map(({ template }) => template).join(' ; '), style);
      const isFound = readSql(text).some(({ destroys }) => destroys);
      equal(
        isFound,
        script.some(({ destroys }) => destroys),
        JSON.stringify(text),
      );
    },
  ],
  'nor do they hide what it does to the machine': [
    oneOf(REACHING),
    styles,
    (template, style) => assertStopped(['query', { sql: written(template, style) }]),
  ],
});
