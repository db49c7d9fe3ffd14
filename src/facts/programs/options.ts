import { EMPTY, textsOf, type Value, withText } from '../shell/value.ts';
import { isOneOf } from '../words.ts';

/**
 * A program's arguments, sorted into options and operands. Options are named in a line of text and without dashes,
 * as `'o output'`.
 */
export class Options {
  readonly operands: Value[] = [];
  readonly #given: (readonly [name: string, value: Value])[] = [];

  /** `valued` names the options that take a value. A wrapper's options end at its first operand. */
  constructor(args: readonly Value[], valued = '', endsAtOperand = false) {
    let hasEnded = false;
    for (let index = 0; index < args.length; index++) {
      const argument = args[index] as Value;
      const { text } = argument;
      if (hasEnded || !text.startsWith('-') || text === '-') {
        this.operands.push(argument);
        hasEnded ||= endsAtOperand;
      } else if (text === '--') hasEnded = true;
      else {
        const [name, attached] = this.#nameAndValue(text, valued);
        const separate = attached === undefined && isOneOf(name, valued) ? args[++index] : undefined;
        this.#given.push([name, attached === undefined ? (separate ?? EMPTY) : withText(argument, attached)]);
      }
    }
  }

  has(names: string): boolean {
    return this.#given.some(([name]) => isOneOf(name, names));
  }

  /** GNU programs and git take any unambiguous start of a long option. */
  abbreviates(long: string): boolean {
    return this.#given.some(([name]) => name.length > 2 && long.startsWith(name));
  }

  all(names: string): Value[] {
    return this.#given.filter(([name]) => isOneOf(name, names)).map(([, value]) => value);
  }

  texts(names: string): string[] {
    return textsOf(this.all(names));
  }

  last(names: string): Value | undefined {
    return this.all(names).at(-1);
  }

  /** Of a cluster such as `-rfo`, the last option is returned and the others are recorded. */
  #nameAndValue(text: string, valued: string): [name: string, value: string | undefined] {
    const equals = text.indexOf('=');
    const isLong = text.startsWith('--');
    const long = text.slice(isLong ? 2 : 1, equals === -1 ? undefined : equals);
    if (isLong || (long.length > 1 && isOneOf(long, valued))) {
      return [long, equals === -1 ? undefined : text.slice(equals + 1)];
    }
    let position = 1;
    while (position < text.length - 1 && !isOneOf(text.charAt(position), valued)) {
      this.#given.push([text.charAt(position++), EMPTY]);
    }
    return [text.charAt(position), text.slice(position + 1) || undefined];
  }
}

/** The words before the first of these marks, and those after it. Without one, all are before. */
export function splitAt(words: readonly Value[], marks: string): [before: Value[], after: Value[] | undefined] {
  const index = words.findIndex(({ text }) => isOneOf(text, marks));
  return index === -1 ? [[...words], undefined] : [words.slice(0, index), words.slice(index + 1)];
}
