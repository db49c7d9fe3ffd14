import { posix } from 'node:path';
import { UNKNOWN } from '../shell/value.ts';
import type { Launch } from './launch.ts';

const MAX_NESTING = 32;
const eachWord =
  (change: (word: string) => string) =>
  (text = ''): string =>
    wordsIn(text).map(change).join(' ');
/** Any other function gives a text that cannot be told. */
const FUNCTIONS: Readonly<Record<string, (...args: string[]) => string>> = {
  strip: eachWord(String),
  sort: eachWord(String),
  abspath: eachWord(String),
  realpath: eachWord(String),
  wildcard: () => UNKNOWN,
  dir: eachWord((word) => `${posix.dirname(word)}/`),
  notdir: eachWord((word) => posix.basename(word)),
  firstword: (text = '') => wordsIn(text)[0] ?? '',
  lastword: (text = '') => wordsIn(text).at(-1) ?? '',
  addprefix: (prefix = '', text = '') => (prefix.length > 256 ? UNKNOWN : eachWord((word) => prefix + word)(text)),
  info: () => '',
  warning: () => '',
};

export function wordsIn(text: string): string[] {
  return text.split(/\s+/).filter((word) => word !== '');
}

/** The variables of one run of make. One that nothing sets may come from the environment, and cannot be told. */
export class MakeVariables {
  readonly #launch: Launch;
  readonly #values = new Map<string, string>();
  readonly #fixed = new Set<string>();
  readonly #shell: (command: string) => void;
  #nesting = 0;

  /** `shell` is given what `$(shell ...)` would run. */
  constructor(launch: Launch, folder: string, shell: (command: string) => void) {
    this.#launch = launch;
    this.#shell = shell;
    for (const [name, value] of Object.entries({ MAKE: 'make', RM: 'rm -f', CURDIR: folder, PWD: folder })) {
      this.#values.set(name, value);
    }
  }

  /** What the command line sets, no line of the file changes. */
  fix(name: string, value: string): void {
    this.#values.set(name, value);
    this.#fixed.add(name);
  }

  assign(name: string, operator: string, text: string): void {
    if (this.#fixed.has(name) || (operator === '?=' && this.isSet(name))) return;
    if (operator === '!=') this.#shell(this.expand(text));
    const value =
      operator === '!=' ? UNKNOWN : operator.startsWith(':') ? this.expand(text).replaceAll('$', '$$$$') : text;
    const earlier = operator === '+=' ? this.#values.get(name) : undefined;
    this.#values.set(name, earlier ? `${earlier} ${value}` : value);
  }

  isSet(name: string): boolean {
    return this.#values.has(name) || this.#launch.scope.assigned(name) !== undefined;
  }

  /** `own` holds the variables of one target or one `call`. `unset` is what a variable that nothing sets comes to. */
  expand(text: string, own: ReadonlyMap<string, string> = new Map(), unset = UNKNOWN): string {
    if (this.#nesting > MAX_NESTING) return UNKNOWN;
    this.#nesting++;
    let result = '';
    let position = 0;
    for (let start = text.indexOf('$'); start !== -1; start = text.indexOf('$', position)) {
      const opener = text.charAt(start + 1);
      const isLong = opener === '(' || opener === '{';
      const end = isLong ? endOfBrackets(text, start + 1) : start + 1;
      const inside = isLong ? text.slice(start + 2, end) : opener;
      result += text.slice(position, start) + (opener === '$' ? '$' : this.#reference(inside, own, unset));
      position = end + 1;
    }
    this.#nesting--;
    this.#launch.report.spend('work', 16 + text.length + result.length);
    return result + text.slice(position);
  }

  #reference(inside: string, own: ReadonlyMap<string, string>, unset: string): string {
    const expand = (text = ''): string => this.expand(text, own, unset);
    const [head, name = ''] = /^([a-z-]+)\s+/.exec(inside) ?? [];
    if (!head) {
      const variable = expand(inside);
      const value = (this.#fixed.has(variable) ? undefined : own.get(variable)) ?? this.#values.get(variable);
      if (value !== undefined) return expand(value);
      const inherited = this.#launch.scope.text(variable);
      return inherited === UNKNOWN && /^\w+$/.test(variable) ? unset : inherited;
    }
    const rest = inside.slice(head.length);
    if (name === 'shell') {
      const command = expand(rest).trim();
      this.#shell(command);
      return command === 'pwd' ? expand('$(CURDIR)') : UNKNOWN;
    }
    const args = splitArguments(rest);
    if (name === 'if') return expand(this.expand(args[0] ?? '', own, '').trim() === '' ? args[2] : args[1]);
    if (name === 'foreach') {
      const variable = (args[0] ?? '').trim();
      return eachWord((word) => this.expand(args[2] ?? '', new Map([...own, [variable, word]]), unset))(
        expand(args[1]),
      );
    }
    if (name === 'call') {
      const given = args.map((argument, index) => [String(index), expand(argument).replaceAll('$', '$$$$')] as const);
      return this.expand(`$(${args[0]?.trim()})`, new Map([...own, ...given]), unset);
    }
    if (name === 'filter') {
      const [wanted = [], words = []] = args.map((argument) => wordsIn(expand(argument)));
      const kept = new Set(wanted);
      return /[%\uE000]/.test([...wanted, ...words].join(''))
        ? UNKNOWN
        : words.filter((word) => kept.has(word)).join(' ');
    }
    return Object.hasOwn(FUNCTIONS, name) ? (FUNCTIONS[name]?.(...args.map(expand)) ?? UNKNOWN) : UNKNOWN;
  }
}

/** At the commas that stand in no brackets. */
export function splitArguments(text: string): string[] {
  const args: string[] = [];
  let start = 0;
  for (let index = 0; index < text.length; index++) {
    if (text[index] === '(' || text[index] === '{') index = endOfBrackets(text, index);
    else if (text[index] === ',') {
      args.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...args, text.slice(start)];
}

export function endOfBrackets(text: string, start: number): number {
  const [opener, closer] = text[start] === '(' ? '()' : '{}';
  let depth = 0;
  for (let index = start; index < text.length; index++) {
    if (text[index] === opener) depth++;
    else if (text[index] === closer && --depth === 0) return index;
  }
  return text.length;
}
