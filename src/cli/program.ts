// The whole public surface of the command. Each command's code is loaded only when it runs.

import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { UserError } from '../shared/errors.ts';
import { DECISIONS, MODES } from '../shared/types.ts';
import { isWebAddress } from '../shared/web-address.ts';
import { describeUnknown } from '../shared/words.ts';
import {
  choice,
  countOption,
  homeOptions,
  momentOption,
  policyOptions,
  quantityOption,
  repeated,
  yesOption,
} from './common/options.ts';
import { addTuningCommands } from './policy/tuning-commands.ts';
import { addReviewCommands } from './review/commands.ts';
import { addSetupCommands } from './setup/commands.ts';

export function buildProgram(): Command {
  const program = new Command('portcullis')
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error: /, 'portcullis: ')) })
    .showHelpAfterError('Add --help to see how it is used.')
    .addHelpText('after', '\nStart with "portcullis protect". Every command takes --help.');

  addSetupCommands(program.commandsGroup('Set up:'));
  addServerCommands(program.commandsGroup('Stand in front of tools:'));
  program.commandsGroup('See and review:');
  logCommands(program.command('log'));
  dashboardCommand(program.command('dashboard'));
  addReviewCommands(program);
  addPolicyCommands(program.commandsGroup('Work on the policy:'));
  addTuningCommands(program);
  program.commandsGroup('Help:').helpCommand(true);
  for (const name of ['log', 'approvals', 'pins', 'taint']) prepareSubcommands(program, name);
  return program;
}

/** A command that has both an action and subcommands takes the flags that they share, and any word that is misspelt. */
function prepareSubcommands(program: Command, name: string): void {
  const parent = program.commands.find((command) => command.name() === name);
  parent?.allowExcessArguments().hook('preAction', (_, acting) => {
    const known = parent.commands.map((command) => command.name());
    if (acting === parent && parent.args.length > 0)
      throw new UserError(`${name}: ${describeUnknown('command', parent.args[0], known)}`);
    for (const [flag, value] of Object.entries(parent.opts())) acting.setOptionValue(flag, value);
  });
}

function addServerCommands(program: Command): void {
  proxyCommand(program.command('wrap').description('run a server behind the firewall'));
  const alias = proxyCommand(program.command('mcp').description('the same as wrap'));
  proxyCommand(alias.command('proxy').description('the same as wrap'));
  alias
    .command('scan', { hidden: true })
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => {
      throw new UserError('scan starts no server and writes no policy. Run "portcullis init" for a starter policy.');
    });

  // `start.ts` hands every use of it to an entry of its own, so this is only its help.
  program
    .command('hook')
    .description("decide one event of a client's hook, read from standard input; protect installs it")
    .argument('<client>', 'claude-code, codex, gemini-cli, opencode, cursor or copilot-cli')
    .option('--mode <mode>', "observe, protect or strict (default: the policy's)")
    .option('--config <file>', 'the policy file')
    .option('--profile <name>', "which of the policy's profiles to use")
    .option('--home <folder>', 'where policy, log and state are kept (default: ~/.config/portcullis)');

  headerOption(homeOptions(program.command('login')))
    .description('sign in to a remote server, in the browser')
    .argument('<url>', "the server's URL, as given to wrap")
    .option('--client-id <id>', 'a client that you registered, or the URL of its metadata document')
    .option('--client-secret <secret>', `its secret; takes \${VARIABLE}`)
    .option('--port <port>', 'the port in its redirect URL, http://127.0.0.1:PORT/callback', countOption)
    .option('--no-browser', 'only print the address to visit')
    .action(async (url, flags) => (await import('./run/login.ts')).login(url, flags));
}

function addPolicyCommands(program: Command): void {
  policyOptions(program.command('check'))
    .description('show the verdict for a call and why, without a server; exits 2 if it is stopped')
    .argument('<tool>', 'a tool, as TOOL or SERVER:TOOL, or resources/read or prompts/get')
    .argument('[json]', 'its arguments, or - to read them from standard input', '{}')
    .option('--json', 'print the verdict as JSON')
    .action(async (tool, json, flags) => (await import('./policy/check.ts')).check(tool, json, flags));

  const config = program.command('config').description("print the policy in force, its schema, or a client's entry");
  policyOptions(config.command('show'))
    .description('print the policy in force')
    .option('--json', 'print it as JSON')
    .action(async (flags) => (await import('./policy/config.ts')).showConfig(flags));
  config
    .command('schema')
    .description("print the policy's JSON Schema")
    .action(async () => (await import('./policy/config.ts')).showSchema());
  config
    .command('example')
    .description("print a wrapped server in a client's own format")
    .option('--client <name>', 'such as cursor, vscode or codex', 'claude-desktop')
    .action(async (flags) => (await import('./setup/example.ts')).showExample(flags));

  yesOption(homeOptions(program.command('trust')))
    .description("let this folder's policy file, lock file and .env take full effect")
    .action(async (flags) => (await import('./policy/trust.ts')).trustProject(flags));
}

function dashboardCommand(command: Command): void {
  homeOptions(command)
    .description('serve the local web page: calls, approvals, pins and policy')
    .option('--port <port>', 'the port on 127.0.0.1 (default: the last one used, or any free one)', countOption)
    .option('--no-open', 'print the link, and open no browser')
    .option('--config <file>', 'the policy file to show')
    // A wrapper that starts the page passes these on.
    .addOption(new Option('--mode <mode>').choices(MODES).hideHelp())
    .addOption(new Option('--profile <name>').hideHelp())
    .addOption(new Option('--root <folder>').hideHelp())
    .action(async (flags) => (await import('./review/dashboard.ts')).dashboard(flags));
}

function proxyCommand(command: Command): Command {
  return headerOption(policyOptions(command))
    .usage('[options] [--] <command...> | <url>')
    .argument('<command...>', "the server's command line, with all that follows it; or a remote server's URL")
    .option('--filter-tools', 'hide the tools that the policy always denies')
    .option('--confine', "start the server inside the operating system's sandbox")
    .option('--audit-dir <folder>', 'also write each run to a JSONL file there')
    .option('--dashboard', 'serve the dashboard while the server runs, unless one is running')
    .option('--verbose', 'report every decision on standard error')
    .passThroughOptions()
    .action(async (words) => (await import('./run/wrap.ts')).wrap(serverIn(words, command), command.optsWithGlobals()));
}

function headerOption(command: Command): Command {
  const help = `'Name: value', for a URL; repeats, and takes \${VARIABLE}`;
  return command.option('-H, --header <header>', help, repeated(String));
}

/** A URL has no arguments of its own, so the flags after it are ours. */
function serverIn([first, ...rest]: [string, ...string[]], command: Command): [string, ...string[]] {
  if (!isWebAddress(first)) {
    if (command.optsWithGlobals().header) throw new UserError('--header is for a server that is given as a URL.');
    return [first, ...rest];
  }
  const { operands, unknown } = command.parseOptions(rest);
  if (operands.length + unknown.length > 0) throw new UserError('only flags of wrap can follow a URL. See --help.');
  return [first];
}

function logCommands(log: Command): void {
  homeOptions(log)
    .description('read, verify, trim or export the audit log')
    .option('--json', 'print every record as a line of JSON')
    .option('-f, --follow', 'keep printing new records')
    .option('-n, --limit <count>', 'only the last so many (default: 50, or all with --json)', countOption)
    .option('--run <id>', 'only this run, or "latest"')
    .option('--server <glob>', 'only these servers')
    .option('--tool <glob>', 'only these tools')
    .option('--client <glob>', 'only these clients, such as claude-code')
    .option('--conversation <glob>', 'only these conversations')
    .option('--decision <decision>', `only one of ${DECISIONS.join(', ')}`, choice(DECISIONS))
    .option('--since <time>', 'only from a time such as 2027-01-31T18:00, or an age such as 2h', momentOption('00:00'))
    .option('--until <time>', 'only up to such a time or age', momentOption('23:59:59.999'))
    .action(async (flags) => (await import('./review/log.ts')).showLog(flags));
  homeOptions(log.command('verify'))
    .description('check the hash chain; exits 2 at the first altered or missing record')
    .action(async (flags) => (await import('./review/log-upkeep.ts')).verify(flags));
  yesOption(homeOptions(log.command('prune')))
    .description('remove the oldest records, keeping the rest verifiable')
    .option('--max-age <duration>', "keep this long (default: the policy's, else 90d)", quantityOption('duration'))
    .option('--max-size <size>', "keep this much (default: the policy's, else 1GB)", quantityOption('size'))
    .action(async (flags) => (await import('./review/log-upkeep.ts')).prune(flags));
  homeOptions(log.command('export'))
    .description('send the records that a Collector does not have yet, as OpenTelemetry logs')
    .option('--otlp [url]', 'its OTLP/HTTP address (default: OTEL_EXPORTER_OTLP_ENDPOINT)')
    .option('-f, --follow', 'keep sending new records')
    .option('--arguments', 'also send arguments, results, and the reasons that quote them')
    .action(async (flags) => (await import('./review/log-export.ts')).exportLog(flags));
}
