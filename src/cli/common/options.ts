// Flags that several commands share, and readers for the values of flags.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration, parseSize } from '../../shared/quantities.ts';
import { MODE_ALIASES, MODES, type Mode } from '../../shared/types.ts';
import { adviceOn } from '../../shared/words.ts';

export interface HomeFlags {
  readonly home?: string;
  readonly rootDir?: string;
}

export interface PolicyFlags extends HomeFlags {
  readonly mode?: Mode;
  readonly config?: string;
  readonly profile?: string;
  readonly name?: string;
  readonly root?: string;
  readonly agentId?: string;
  readonly sessionId?: string;
}

export interface WrapFlags extends PolicyFlags {
  readonly filterTools?: boolean;
  readonly confine?: boolean;
  readonly auditDir?: string;
  readonly verbose?: boolean;
  readonly dashboard?: boolean;
  readonly header?: readonly string[];
}

const QUANTITIES = {
  duration: { parse: parseDuration, example: '30d or 12h' },
  size: { parse: parseSize, example: '500MB' },
};

export function homeOptions(command: Command): Command {
  return command
    .option('--home <folder>', 'where policy, log and state are kept (default: ~/.config/portcullis)')
    .addOption(new Option('--root-dir <folder>').hideHelp());
}

export function policyOptions(command: Command): Command {
  command
    .option('--mode <mode>', "observe, protect or strict (default: the policy's)", choice(MODES, MODE_ALIASES))
    .option('--config <file>', 'the policy file')
    .option('--profile <name>', "which of the policy's profiles to use")
    .option('--name <name>', "the server's name in policies and the log")
    .option('--root <folder>', 'the project folder (default: guessed)')
    .option('--agent-id <id>', 'the agent, for policies and the log (default: mcp-client)')
    .option('--session-id <id>', 'the session, for policies and the log (default: mcp-proxy)');
  return homeOptions(command);
}

export function yesOption(command: Command): Command {
  return command.option('-y, --yes', 'do not ask');
}

export function choice<Word extends string>(
  words: readonly Word[],
  aliases: Readonly<Record<string, Word>> = {},
): (value: string) => Word {
  return (value) => {
    const word = Object.hasOwn(aliases, value) ? aliases[value] : words.find((known) => known === value);
    return word ?? invalid(adviceOn(value, words));
  };
}

export function repeated<Value>(read: (text: string) => Value): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, read(text)];
}

export function countOption(value: string): number {
  return /^\d{1,15}$/.test(value) ? Number(value) : invalid('Give a whole number.');
}

export function quantityOption(kind: keyof typeof QUANTITIES): (value: string) => number {
  const { parse, example } = QUANTITIES[kind];
  return (value) => parse(value) ?? invalid(`Give a ${kind} such as ${example}.`);
}

/** A time with no zone is local, as the log's table shows it. `timeOfDay` is what a bare date stands for. */
export function momentOption(timeOfDay: string): (value: string) => string {
  return (value) => {
    const age = parseDuration(value);
    const day = value.slice(0, 10);
    const written = new Date(day).toJSON()?.startsWith(day) ? value.replace(/^.{10}$/, `$&T${timeOfDay}`) : '';
    const moment = new Date(age === undefined ? written : Date.now() - age);
    return moment.toJSON() ?? invalid('Give a time such as 2027-01-31T18:00, or an age such as 2h.');
  };
}

function invalid(advice: string): never {
  throw new InvalidArgumentError(advice);
}
