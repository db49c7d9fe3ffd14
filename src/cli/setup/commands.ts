// The commands that set Portcullis up in a client. Each one's code is loaded only when it runs.
import { type Command, Option } from 'commander';
import { JUDGE_PROVIDERS, MODE_ALIASES, MODES } from '../../shared/types.ts';
import { choice, homeOptions, repeated, yesOption } from '../common/options.ts';
import { FAILURES, STARTER_NAMES } from './words.ts';

export function addSetupCommands(program: Command): void {
  const mode = choice(MODES, MODE_ALIASES);

  yesOption(homeOptions(program.command('init')))
    .description('choose a mode and a judge, then protect your clients; or write a starter policy here')
    .option('--mode <mode>', 'set the mode: observe, protect or strict', mode)
    .option('--judge <provider>', `the judge's provider: ${JUDGE_PROVIDERS.join(', ')}`, choice(JUDGE_PROVIDERS))
    .option('--model <name>', "the judge's model")
    .option('--url <url>', 'the base address of an OpenAI-compatible or Ollama service')
    .option('--key-stdin', "read the judge's API key from standard input")
    .option('--local', "keep the judge's settings in ./.env, not in the home")
    .option('--protect', 'go on to protect every server and built-in tool')
    .option(
      '--profile <name>',
      `write ./portcullis.yaml from a starter: ${STARTER_NAMES.join(', ')}`,
      choice(STARTER_NAMES),
    )
    .option('--force', 'let --profile replace that file')
    .action(async (flags) => (await import('./init.ts')).init(flags));

  yesOption(homeOptions(program.command('doctor')))
    .description("check every client's servers and hook, and Portcullis's own set-up; changes nothing")
    .option('--json', 'print the report as JSON')
    .option('--probe', 'ask, then start each protected server and hook, and see that a call is refused')
    .option('--config <file>', 'the policy file')
    .option('--fail-on <finding>', `exit 2 on ${FAILURES.join(', ')}; repeats`, repeated(choice(FAILURES)))
    .addOption(new Option('--fail-on-risk').hideHelp())
    .action(async (flags) => (await import('./doctor.ts')).doctor(flags));

  selectionOptions(program.command('protect'))
    .description("put Portcullis in front of your clients' servers and built-in tools")
    .option('--no-hooks', "leave the clients' built-in tools alone")
    .option('--confine', "also start each local server inside the operating system's sandbox")
    .option('--mode <mode>', "write observe, protect or strict into each entry and hook (default: the policy's)", mode)
    .action(async (names, flags) => (await import('./protect.ts')).protect(names, flags));
  selectionOptions(program.command('unprotect'))
    .description("take Portcullis out of your clients' files")
    .action(async (names, flags) => (await import('./protect.ts')).unprotect(names, flags));

  yesOption(homeOptions(program.command('lock')))
    .description("ask, then start this project's servers and write their tools to portcullis.lock")
    .option('--check', 'write nothing; print the differences, and exit 2 on any, or on a poisoned definition')
    .action(async (flags) => (await import('./lock/lock.ts')).lock(flags));
}

function selectionOptions(command: Command): Command {
  return yesOption(homeOptions(command))
    .argument('[name...]', 'only these clients or servers')
    .option('--client <name>', 'only this client; repeats', repeated(String))
    .option('--server <name>', 'only this server; repeats', repeated(String))
    .option('--dry-run', 'show the changes, and make none');
}
