import type { Command } from 'commander';
import { buildProgram } from '../../src/cli/program.ts';
import { code, sentence, table } from './markdown.ts';

/** The page explains these once. */
const EVERYWHERE = ['--help', '--home'];

/** A command with its subcommands, as `--help` shows them. */
export function command(name: string): string {
  const found = buildProgram().commands.find((known) => known.name() === name);
  if (!found) throw new Error(`there is no command "${name}".`);
  return sectionOf(found, '##');
}

function sectionOf(command: Command, level: string): string {
  const help = command.createHelp();
  const usage = help.commandUsage(command).replace(/ \[(options|command)\]/g, '');
  const rows = [
    ...command.registeredArguments.map((word) => [code(word.name()), help.argumentDescription(word)]),
    ...help
      .visibleOptions(command)
      .filter(({ long = '' }) => !EVERYWHERE.includes(long))
      .map((option) => [code(option.flags), help.optionDescription(option)]),
  ];
  const hasRows = rows.length > 0 && !command.description().startsWith('the same as');
  return [
    `${level} ${usage.replace(/^portcullis | [[<].*/g, '')}`,
    code(usage),
    sentence(command.description()),
    ...(hasRows ? [table(['argument or flag', 'meaning'], rows)] : []),
    ...help.visibleCommands(command).flatMap((inner) => (inner.name() === 'help' ? [] : sectionOf(inner, '###'))),
  ].join('\n\n');
}
