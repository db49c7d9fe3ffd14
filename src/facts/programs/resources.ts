import { asTarget, isRehearsal, namesProduction } from '../effects/action.ts';
import { actionOf } from '../effects/command.ts';
import { bodySettings, queryEffect, requestEffect } from '../effects/requests.ts';
import type { Invocation, Program, Programs } from '../shell/invocation.ts';
import { Mark, textsOf } from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import { transfer } from './network.ts';
import { Options } from './options.ts';
import { readOperands, unknownProgram } from './unknown.ts';

/** Options that come before a subcommand and take a value, in one tool or another. */
const GLOBAL_VALUED = `n R a g namespace context kube-context kubeconfig profile region project subscription repo app output
  query endpoint-url resource-group name stack cwd config title body message description exclude include acl`;
const PRINTS_CREDENTIAL = /^(auth (token|print-\w+-token)|configure (get|export-credentials)|sts get-session-token)/;
const TAKES_SQL =
  /^(query|db (shell|query)|pg:psql|spanner databases (ddl|execute-sql)|athena start-query-execution)\b/;
const COPIES = /^(s3 |storage )?(cp|mv|rsync|copy|copyto|sync|put) /;

/** Tools that manage what lives elsewhere, and send files, run SQL or print credentials. `effects/` reads what they destroy. */
export const RESOURCE_TOOLS: Programs = {
  'aws gsutil gcloud rclone s3cmd mc azcopy': manager((run, line, { operands }) => {
    const copy = COPIES.exec(line);
    if (copy) transfer(run, operands.slice(copy[1] ? 2 : 1), true);
  }),
  'az doctl fly flyctl heroku bq turso pscale supabase neon neonctl databricks railway netlify wrangler firebase copilot':
    manager(),
  rsync: (run) => {
    const action = actionOf(run, run.args);
    const destination = run.args.at(-1)?.text ?? '';
    const isSent = /^[\w@.-]+:/.test(destination) && namesProduction(destination);
    if (isSent && !isRehearsal(action) && !new Options(run.args, 'e').has('n'))
      run.deed('deploy-production', asTarget(destination));
  },
  'gh glab hub': manager((run, line) => {
    const options = new Options(
      run.args,
      'X d f F H b t method desc field raw-field header body title body-file input',
    );
    const uploads = /^(gist create|snippet create|release (upload|create)) /.test(line)
      ? options.operands.slice(2)
      : [];
    for (const file of [...uploads, ...options.all('body-file input')]) run.send(run.read(file));
    if (/^(gist|snippet|issue|pr|api)\b/.test(line)) for (const value of [run.input, ...run.args]) run.send(value);
    if (line.startsWith('api ')) callApi(run, options);
  }),
};

/** `more` is given the operands as one line, such as `sql instances delete main`. */
function manager(more?: (run: Invocation, line: string, options: Options) => void): Program {
  return (run) => {
    const first = run.args[0]?.text;
    if (first === 'api' && isOneOf(run.name, 'gh glab hub')) readOperands(run);
    else if (first !== 'search' || run.name === 'az') unknownProgram(run);
    const options = new Options(run.args, GLOBAL_VALUED);
    if (options.has('help dry-run dry_run dryrun')) return;
    const line = textsOf(options.operands).join(' ').slice(0, 512);
    if (TAKES_SQL.test(line)) for (const { text } of run.args) if (text.includes(' ')) run.sql(text);
    if (PRINTS_CREDENTIAL.test(line)) run.mark(Mark.credential);
    more?.(run, line, options);
  };
}

function callApi(run: Invocation, options: Options): void {
  run.mark(Mark.downloaded);
  const fields = options.texts('f F field raw-field');
  const method = options.last('X method')?.text ?? (fields.length > 0 ? 'POST' : 'GET');
  const route = options.operands[1]?.text ?? '';
  const mutation = fields.find((field) => field.startsWith('query='))?.slice('query='.length);
  const effect =
    route === 'graphql'
      ? queryEffect(mutation ?? '', actionOf(run, []))
      : requestEffect(method, route, fields.flatMap(bodySettings), true);
  if (effect) run.deed(effect.kind, effect.target);
}
