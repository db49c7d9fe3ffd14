import { asTarget, isForTests, namesProduction, namesTest } from '../effects/action.ts';
import { actionOf, reportEffects } from '../effects/command.ts';
import { queryEffect } from '../effects/requests.ts';
import type { Invocation, Program, Programs } from '../shell/invocation.ts';
import { isKnown, join, literal, textsOf, type Value } from '../shell/value.ts';
import { Options } from './options.ts';

const CLIENT_ESCAPE = /^ {0,8}(?:\\!|\.shell|\.system) (.+)/gm;
/** After one of these, statements no longer go to the database that the command line names. */
const CHANGES_DATABASE = /\\c(onnect)? |\b(use|attach|set database)\b|\.open |getSiblingDB/i;

export const DATABASE_CLIENTS: Programs = {
  'psql pgcli': client('c command', 'f file', 'h p U d v o host port username dbname'),
  'mysql mariadb mycli': client('e execute', '', 'h P u D host port user database'),
  'sqlcmd osql snowsql': client('Q q query', 'i f', 'S U P d'),
  'clickhouse-client clickhouse': client('q query', 'queries-file', 'h host'),
  cockroach: client('e execute', 'f file', 'd database'),
  'cqlsh trino presto spark-sql hive beeline usql influx sqlplus': client(
    'e c execute command',
    'f file',
    'k keyspace',
  ),
  'sqlite duckdb litecli': (run) => {
    const options = new Options(run.args, 'cmd c s init separator');
    const [database, ...statements] = options.operands;
    if (database) run.path(database, 'read');
    runStatements(run, [...statements, ...options.all('cmd c s'), run.input], namesTest(database?.text ?? ''));
  },
  'redis-cli valkey-cli keydb-cli': (run) => {
    const options = new Options(run.args, 'h p a n u s user pass');
    for (const host of options.all('h')) run.contact(`tcp://${host.text}`);
    const [command, ...keys] = options.operands;
    // The keys come from a scan, and nobody has seen them.
    const isSweep =
      /^(del|unlink)$/i.test(command?.text ?? '') && !keys.every(isKnown) && /scan|keys/i.test(run.evidence);
    // A tool's name can put `database` before the command.
    const isFlush = /^(database |single )*flush(all|db)\b/im.test(
      `${textsOf(options.operands).join(' ')}\n${run.input.text}`,
    );
    if (isFlush || (isSweep && !/cache|test|tmp/.test(run.evidence)))
      run.deed('destroy-resource', asTarget(options.texts('h p n u').join(' ')));
  },
  'mongo mongosh': scriptClient('eval', 'eval host port u p username password authenticationDatabase'),
  'cypher-shell': scriptClient('', 'a u p d address username password database'),
};

/** `inline` and `files` name the options that give statements. The input gives more. */
function client(inline: string, files: string, valued: string): Program {
  return (run) => {
    const options = new Options(run.args, `${inline} ${files} ${valued}`);
    for (const host of options.all('h host')) if (/^\w/.test(host.text)) run.contact(`tcp://${host.text}`);
    for (const { text } of options.operands) if (text.includes('://')) run.contact(text);
    if (run.name === 'influx' || run.name === 'cockroach') reportEffects(run);
    const scripts = [...options.all(inline), ...options.all(files).map((file) => run.read(file)), run.input];
    runStatements(
      run,
      scripts,
      isTestDatabase(run, [...options.all('d D k dbname database keyspace'), ...options.operands]),
    );
  };
}

/** A client whose language is not SQL. Without an `inline` option, its operands are the statements. */
function scriptClient(inline: string, valued: string): Program {
  return (run) => {
    const options = new Options(run.args, valued);
    const { text } = join([...(inline ? options.all(inline) : options.operands), run.input]);
    const [database] = inline ? options.operands : options.all('d database');
    if (!queryEffect(text, { settings: [] })) return;
    if (CHANGES_DATABASE.test(text)) run.deed('destroy-resource');
    else if (!isTestDatabase(run, database ? [database] : []))
      run.deed('destroy-resource', asTarget(database?.text ?? ''));
  };
}

function isTestDatabase(run: Invocation, [name]: readonly Value[]): boolean {
  if (!name) return isForTests(actionOf(run, []), []);
  // `$TEST_DATABASE_URL` says as much as its value would.
  return (
    namesTest(isKnown(name) ? name.text : (name.written ?? '')) &&
    !run.args.some(({ text }) => !text.includes(' ') && namesProduction(text))
  );
}

function runStatements(run: Invocation, scripts: readonly Value[], isForTest: boolean): void {
  const isScratch = isForTest && !scripts.some(({ text }) => CHANGES_DATABASE.test(text));
  for (const { text } of scripts) {
    if (text.length > 1) run.sql(text, isScratch);
    for (const [, command = ''] of text.matchAll(CLIENT_ESCAPE)) run.fork().evaluate(literal(command));
  }
}
