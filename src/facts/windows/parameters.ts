import { SHORT_SWITCHES, VALUE_PARAMETERS } from './commands.ts';

/** What an expression or a command yields, as far as we can tell. */
export interface Value {
  /** The strings or paths that it holds. */
  readonly texts: readonly string[];
  /** Its paths stand for all that is below them. */
  readonly recursive?: boolean;
  /** Where it came from, if that matters to what is done with it. */
  readonly origin?: 'download' | 'decoded' | 'environment' | undefined;
  /** The file whose contents it holds. */
  readonly file?: string | undefined;
  readonly quoted?: boolean;
}

export const NOTHING: Value = { texts: [] };
const CMD_SWITCHES = /^(\/([a-z?]|mir|purge|grant|deny|reset|min|wait|transfer)(:[^/]*)?)+$/i;

/** A command's words, sorted by what they are. */
export class SortedWords {
  readonly operands: Value[] = [];
  readonly #switches: string[] = [];
  readonly #parameters = new Map<string, Value>();

  constructor(words: readonly Value[]) {
    let awaiting: string | undefined;
    for (const word of words) {
      const [text = ''] = word.texts;
      const [, name, attached] = (!word.quoted && /^(?:--?|[\u2013\u2014])([a-z][\w-]*)(?::(.+))?$/is.exec(text)) || [];
      if (name !== undefined) {
        const start = name.toLowerCase();
        awaiting = SHORT_SWITCHES.test(start) ? undefined : VALUE_PARAMETERS.find((known) => known.startsWith(start));
        if (!awaiting && attached?.toLowerCase() !== '$false') this.#switches.push(`-${start}`);
        if (!awaiting || attached === undefined) continue;
      }
      if (awaiting) this.#parameters.set(awaiting, attached === undefined ? word : { texts: [attached] });
      else if (CMD_SWITCHES.test(text))
        for (const flag of text.toLowerCase().split(/(?=\/)/)) this.#switches.push(flag);
      else this.operands.push(word);
      awaiting = undefined;
    }
  }

  has(pattern: RegExp): boolean {
    return this.#switches.some((name) => pattern.test(name));
  }

  named(...names: readonly string[]): Value[] {
    return names.flatMap((name) => this.#parameters.get(name) ?? []);
  }

  get paths(): Value[] {
    return [...this.named('path', 'literalpath', 'lp', 'pspath', 'filepath'), ...this.operands];
  }

  get isRecursive(): boolean {
    return this.has(/^(-r(e(c(u(r(se?)?)?)?)?)?|-rf|-fr|-recursive|\/[setr]|\/mir)$/);
  }
}

export function merge(values: readonly Value[]): Value {
  return {
    texts: values.flatMap((value) => value.texts),
    recursive: values.some((value) => value.recursive),
    origin: values.find((value) => value.origin)?.origin,
    file: values.find((value) => value.file)?.file,
  };
}
