// The commands with which a person reviews what the wrappers hold back or remember.
import { type Command, Option } from 'commander';
import { homeOptions, yesOption } from '../common/options.ts';

const REQUEST = 'from "portcullis approvals", or the call id in a refusal';
const SERVER = 'only this server, as "portcullis pins" names it';
const TOOL = 'only this tool of it';
const PIN_VERDICTS = [
  ['accept', 'pin what the server offers now'],
  ['reject', 'keep the pinned definition, and refuse calls while the server offers this one'],
] as const;

export function addReviewCommands(program: Command): void {
  undoCommand(program.command('undo'));
  approvalCommands(program.command('approvals'));
  pinCommands(program.command('pins'));
  taintCommands(program.command('taint'));
}

function undoCommand(undo: Command): void {
  yesOption(homeOptions(undo))
    .argument('[call-id]', 'by default, the newest call in this project that changed files')
    .description('take back what a call did to your files')
    .option('--list', 'show what can be undone')
    .option('--json', 'print it as JSON')
    .option('--dry-run', 'show the plan, and change nothing')
    .option('--force', 'also restore what has changed since')
    .action(async (callId, flags) => (await import('./undo.ts')).undo(callId, flags));
}

function approvalCommands(approvals: Command): void {
  const load = () => import('./approvals.ts');
  homeOptions(approvals)
    .description('list the calls that wait for a person')
    .option('--json', 'print them as JSON')
    .action(async (flags) => (await load()).showApprovals(flags));
  homeOptions(approvals.command('allow'))
    .argument('<id>', REQUEST)
    .description("let the call through once, and accept its tool's definition if that changed")
    .option('--for-run', 'and stop asking about this rule on this target, in that conversation or run')
    .addOption(new Option('-y, --yes').hideHelp())
    .action(async (id, flags) => (await load()).answer(id, flags.forRun ? 'run' : 'once', flags));
  homeOptions(approvals.command('deny'))
    .argument('<id>', REQUEST)
    .description('refuse the call')
    .addOption(new Option('-y, --yes').hideHelp())
    .action(async (id, flags) => (await load()).answer(id, 'deny', flags));
  homeOptions(approvals.command('grants'))
    .description('list what is allowed for a conversation or run')
    .option('--json', 'print them as JSON')
    .action(async (flags) => (await load()).showGrants(flags));
  homeOptions(approvals.command('revoke'))
    .argument('<id>', 'from "portcullis approvals grants"')
    .description('take a grant back, so that the next such call asks')
    .action(async (id, flags) => (await load()).revoke(id, flags));
}

function pinCommands(pins: Command): void {
  const load = () => import('./pins.ts');
  homeOptions(pins)
    .description('list the pinned servers, and the tools that wait for review')
    .option('--json', 'print them as JSON')
    .action(async (flags) => (await load()).showPins(flags));
  homeOptions(pins.command('diff'))
    .argument('[server]', SERVER)
    .argument('[tool]', TOOL)
    .description('show what changed, with invisible characters spelled out')
    .action(async (server, tool, flags) => (await load()).showDifferences(server, tool, flags));
  for (const [verdict, description] of PIN_VERDICTS)
    yesOption(homeOptions(pins.command(verdict)))
      .argument('[server]', SERVER)
      .argument('[tool]', TOOL)
      .description(description)
      .option('--all', 'for every server')
      .action(async (server, tool, flags) => (await load()).decide(verdict, server, tool, flags));
  yesOption(homeOptions(pins.command('reset')))
    .argument('[server]', SERVER)
    .description('forget pins, so that the next list is pinned without review')
    .action(async (server, flags) => (await load()).reset(server, flags));
}

function taintCommands(taint: Command): void {
  const load = () => import('./taint.ts');
  homeOptions(taint)
    .description('list the untrusted results and secrets seen in the last hour')
    .option('--json', 'print them as JSON')
    .action(async (flags) => (await load()).showTaint(flags));
  yesOption(homeOptions(taint.command('clear')))
    .description('forget every remembered result and secret')
    .action(async (flags) => (await load()).clearTaint(flags));
}
