// The commands with which a person reviews what the wrappers hold back or remember.
import { type Command, Option } from 'commander';
import { homeOptions, yesOption } from '../common/options.ts';

const REQUEST = 'from "portcullis approvals", or the call id in a refusal';
const SERVER = 'only this server, as "portcullis pins" names it';
const TOOL = 'only this tool of it';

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
    .description('let the call through once')
    .option('--for-run', 'and stop asking about this tool and rule until its wrapper ends')
    .addOption(new Option('-y, --yes').hideHelp())
    .action(async (id, flags, command) =>
      (await load()).answer(id, flags.forRun ? 'run' : 'once', command.optsWithGlobals()),
    );
  homeOptions(approvals.command('deny'))
    .argument('<id>', REQUEST)
    .description('refuse the call')
    .addOption(new Option('-y, --yes').hideHelp())
    .action(async (id, _, command) => (await load()).answer(id, 'deny', command.optsWithGlobals()));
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
    .action(async (server, tool, _, command) =>
      (await load()).showDifferences(server, tool, command.optsWithGlobals()),
    );
  yesOption(homeOptions(pins.command('accept')))
    .argument('[server]', SERVER)
    .argument('[tool]', TOOL)
    .description('pin what the server offers now')
    .option('--all', 'for every server')
    .action(async (server, tool, _, command) => (await load()).accept(server, tool, command.optsWithGlobals()));
  yesOption(homeOptions(pins.command('reset')))
    .argument('[server]', SERVER)
    .description('forget pins, so that the next list is pinned without review')
    .action(async (server, _, command) => (await load()).reset(server, command.optsWithGlobals()));
}

function taintCommands(taint: Command): void {
  const load = () => import('./taint.ts');
  homeOptions(taint)
    .description('list the untrusted results and secrets seen in the last hour')
    .option('--json', 'print them as JSON')
    .action(async (flags) => (await load()).showTaint(flags));
  yesOption(homeOptions(taint.command('clear')))
    .description('forget every remembered result and secret')
    .action(async (_, command) => (await load()).clearTaint(command.optsWithGlobals()));
}
