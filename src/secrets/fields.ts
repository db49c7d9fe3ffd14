import { readString } from './assignments.ts';
import { knownProgram } from './commands.ts';
import { searchText } from './find.ts';
import type { Range } from './literals.ts';
import { type Strength, strengthOf } from './names.ts';
import { readRoles } from './roles.ts';
import { merged, type SecretSpan } from './spans.ts';

/** What the place of a string, in JSON or in a list of arguments, says about it. */
export interface Place {
  /** The secret name that it stands under. */
  readonly name?: string | undefined;
  readonly strength?: Strength | undefined;
  /** The program whose argument it is, and the flag before it. */
  readonly program?: string | undefined;
  readonly flag?: string | undefined;
  /** For a list, the command that it holds the arguments of. */
  readonly command?: string | undefined;
  /** The stretches that are secret by their role in a command. */
  readonly parts?: readonly Range[] | undefined;
}

export const NOWHERE: Place = {};

/** The fields that name a pair such as `{name: "API_KEY", value: "..."}`. */
export const PAIR_NAMES: readonly string[] = ['name', 'key', 'Name', 'Key', 'ParameterKey', 'variable', 'header'];
export const PAIR_VALUES: ReadonlySet<string> = new Set(['value', 'Value', 'ParameterValue']);

/** In a list, these are followed by their value: a flag, or the name of a header. */
const FLAG = /^(?:(?:-|x-)[\w-]{1,64}|authorization|cookie)$/i;
const LONGEST_ARGUMENT = 4096;

/** The place below `name`. Under a secret name everything is secret, unless its own name says more. */
export function placeUnder(name: string, outer: Place): Place {
  const strength = strengthOf(name);
  return strength === undefined || (strength === 'possible' && outer.strength) ? outer : { name, strength };
}

/** The place of the argument that follows `previous`, which stood at `place` in a list that stands at `list`. */
export function placeAfter(previous: unknown, place: Place, list: Place): Place {
  const program = (typeof previous === 'string' ? knownProgram(previous) : undefined) ?? place.program;
  if (typeof previous !== 'string' || !FLAG.test(previous)) return program ? { ...list, program } : list;
  return { ...(previous.startsWith('--no-') ? list : placeUnder(previous, list)), program, flag: previous };
}

/** The secrets in a string, by its own text and by its place. */
export function secretsAt(text: string, place: Place, eager: boolean, known: readonly string[]): SecretSpan[] {
  const found = searchText(text, eager);
  const { name, strength, program, flag, parts = [] } = place;
  if (eager) readRoles({ text, eager, found });
  for (const { start, end } of parts) found.push({ start, end, kind: 'password' });
  if (name && strength && !(flag === name && text.startsWith('-'))) {
    readString({ text, eager, found }, { start: 0, end: text.length }, name, strength);
  }
  if (program && text.length <= LONGEST_ARGUMENT) {
    const before = flag ? `${program} ${flag} ` : `${program} `;
    for (const { start, kind } of searchText(before + text, eager)) {
      if (kind === 'password' && start >= before.length)
        found.push({ start: start - before.length, end: text.length, kind });
    }
  }
  for (const value of known) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      found.push({ start, end: start + value.length, kind: 'env-value' });
    }
  }
  return merged(found);
}
