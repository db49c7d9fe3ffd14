// The commands that tune the policy from history.
import type { Command } from 'commander';
import { MODE_ALIASES, MODES } from '../../shared/types.ts';
import { choice, homeOptions, yesOption } from '../common/options.ts';

const SOURCES = `a run's id, "latest", "all", or a file of JSON Lines`;

export function addTuningCommands(program: Command): void {
  yesOption(homeOptions(program.command('except')))
    .description('add the narrowest exception that lets a recorded call through')
    .argument('<call-id>', 'from the refusal, or from "portcullis log"')
    .option('--config <file>', "the policy file to add it to (default: the one that the call's run reads)")
    .action(async (callId, flags) => (await import('./except.ts')).except(callId, flags));
  homeOptions(program.command('replay'))
    .description("print a run's timeline, or what another policy would change in it; executes nothing")
    .argument('[run]', SOURCES, 'latest')
    .option('--config <file>', 'decide the calls again under this policy file')
    .option('--mode <mode>', 'decide them again in observe, protect or strict', choice(MODES, MODE_ALIASES))
    .option('--profile <name>', 'decide them again under this profile')
    .action(async (source, flags) => (await import('./replay.ts')).replay(source, flags));
  homeOptions(program.command('learn'))
    .description('print a least-privilege policy for the calls that passed')
    .argument('[run]', SOURCES, 'all')
    .option('--config <file>', 'the policy file to start from (default: the one that the last call ran under)')
    .action(async (source, flags) => (await import('./learn.ts')).learn(source, flags));
}
