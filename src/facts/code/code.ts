import { wordSet } from '../../shared/words.ts';
import type { Effects } from '../types.ts';
import { isOneOf } from '../words.ts';
import { kindOfCall } from './calls.ts';
import { CallReader, OPAQUE, UNKNOWN, type Value, variableValue } from './effects.ts';
import { type CodeToken, isJavaScript, tokensOf } from './tokens.ts';

/** The inside of a pair of brackets, or the arguments of a call that has none. */
interface Frame {
  readonly opener: string;
  readonly name: string;
  readonly receiver: Value | undefined;
  readonly values: Value[];
  current: Value | undefined;
  assignee: string | undefined;
  recursive: boolean;
}

const MAX_BRACKETS = 256;
const MAX_EVALUATIONS = 4;
/** Variables and nested calls can multiply a text, so all of them draw on one allowance of characters. */
const MAX_EXPANSION = 2 ** 23;
const ENVIRONMENT = /^(?:os\.environ|environ|process\.env|_?ENV)(?:\.(\w+))?$/;
const KEYWORDS = wordSet('await new const let var my return with or and do then else if while for in as');
/** `const { rmSync: wipe } = require('fs')` gives a function another name. */
const DESTRUCTURING = /\b(?:const|let|var) ?\{([^{}]{1,256})\} ?=/g;
const INTERPOLATION = /[$#]?\{([^{}\n]{1,80})\}|\$ENV\{HOME\}/g;

/** Finds the plain effects of a short program in Python, JavaScript, Perl, Ruby or PHP. A printed string is data. */
export function readCode(text: string, effects: Effects): void {
  const reader = new CodeReader(text, effects);
  reader.read(text);
  reader.calls.finish();
}

class CodeReader {
  readonly #effects: Effects;
  readonly #aliases = new Map<string, string>();
  readonly calls: CallReader;
  readonly #variables = new Map<string, Value>([['__dirname', { text: '.' }]]);
  #frames: Frame[] = [];
  #evaluations = 0;
  #allowance = MAX_EXPANSION;

  constructor(source: string, effects: Effects) {
    this.#effects = effects;
    this.calls = new CallReader(source, effects, (text) => this.read(text));
  }

  read(text: string): void {
    const outer = this.#frames;
    for (const [, members = ''] of text.matchAll(DESTRUCTURING))
      for (const [, name = '', alias = ''] of members.matchAll(/\b(\w+): ?(\w+)/g)) this.#aliases.set(alias, name);
    this.#frames = [newFrame('{')];
    const tokens = this.#evaluations++ <= MAX_EVALUATIONS ? tokensOf(text, isJavaScript(text)) : undefined;
    let index = 0;
    while (tokens && index < tokens.length && this.#frames.length <= MAX_BRACKETS && this.#allowance >= 0) {
      index += this.#take(tokens[index] as CodeToken, tokens[index + 1], tokens[index - 1]);
    }
    if (!tokens || index < tokens.length) this.#effects.deed('past-limit', 'a program that nests or expands too far');
    else while (this.#frames.length > 1) this.#close();
    this.#evaluations--;
    this.#frames = outer;
  }

  get #frame(): Frame {
    return this.#frames.at(-1) as Frame;
  }

  /** Returns how many tokens it used. */
  #take(token: CodeToken, next: CodeToken | undefined, previous: CodeToken | undefined): number {
    const { kind, text } = token;
    if (kind === 'name') return this.#takeName(text, next, previous);
    if (kind === 'sign') this.#takeSign(text);
    else {
      const value = { text: text.replace(INTERPOLATION, (whole, inner) => this.#interpolate(whole, inner)) };
      this.#append(kind === 'shell' ? this.#call({ ...newFrame('(', 'system'), values: [value] }) : value);
    }
    return 1;
  }

  #takeName(name: string, next: CodeToken | undefined, previous: CodeToken | undefined): number {
    const frame = this.#frame;
    const sign = next?.kind === 'sign' ? next.text : undefined;
    if (name === 'as' && previous?.kind === 'name' && next) this.#aliases.set(next.text, previous.text);
    if (KEYWORDS.has(name)) return 1;
    if (previous?.kind === 'name' && previous.text === 'as') this.#variables.set(name, frame.current ?? OPAQUE);
    else if (next?.kind === 'name' && isOneOf(next.text, 'in of') && isOneOf(previous?.text, 'for const let')) {
      // A loop's variable stands for every member of its list.
      frame.current = undefined;
      frame.assignee = name;
      return 2;
    } else if (sign === '=' || sign === ':') {
      frame.recursive ||= name === 'recursive';
      if (sign === '=' && frame.name === '') frame.assignee = name;
      frame.current = undefined;
      return 2;
    } else if (sign === '(' || ((sign === '[' || sign === '{') && ENVIRONMENT.test(name))) {
      this.#open(sign, sign === '(' ? name : 'getenv');
      return 2;
    } else if (name === 'eval' && sign === ')') {
      this.#call({ ...newFrame('(', name), values: [frame.receiver ?? OPAQUE] });
    } else if (next && next.kind !== 'sign' && !KEYWORDS.has(next.text) && kindOfCall(name)) {
      this.#open('', name);
    } else if (name.startsWith('.') || /^Dir\.(home|pwd)$|\.gets$/.test(name)) {
      this.#open('(', name);
      this.#close();
    } else this.#append(this.#valueOf(name));
    return 1;
  }

  #takeSign(sign: string): void {
    const isEnd = sign === ';' || sign === '\n';
    const isCloser = ')]}'.includes(sign);
    while ((isEnd || isCloser) && this.#frame.opener === '') this.#close();
    if ('([{'.includes(sign)) this.#open(sign, '');
    else if (isCloser && this.#frames.length > 1) this.#close();
    else if (sign === ',' || sign === ':' || sign === '=>' || (isEnd && this.#frame.opener === '{'))
      this.#finishValue();
    else if (sign === '/') this.#append({ text: '/' });
  }

  #open(opener: string, name: string): void {
    const frame = this.#frame;
    const isChained = name.startsWith('.');
    const receiver = isChained ? frame.current : this.#variables.get(name.slice(0, Math.max(0, name.indexOf('.'))));
    if (isChained) frame.current = undefined;
    this.#frames.push({ ...newFrame(opener, name), receiver });
  }

  #close(): void {
    this.#finishValue();
    const frame = this.#frames.pop() as Frame;
    this.#frame.recursive ||= frame.recursive && frame.name === '';
    this.#append(this.#call(frame));
  }

  #call({ opener, name, receiver, values, recursive }: Frame): Value {
    const parts = receiver ? [receiver, ...values] : values;
    const all: Value = {
      text: UNKNOWN,
      origin: parts.find((value) => value.origin)?.origin,
      file: parts.find((value) => value.file)?.file,
    };
    for (const value of parts) this.#allowance -= sizeOf(value);
    if (name === '') {
      const isGroup = opener === '(' && values.length === 1;
      return isGroup ? (values[0] as Value) : { ...all, items: values.map((value) => value.text) };
    }
    // `require('fs').rmSync` is `fs.rmSync`.
    if (name === 'require' || name === '__import__') return { text: UNKNOWN, items: [values[0]?.text ?? ''] };
    const fullName = name.replace(
      /^\w*/,
      (head) => (head === '' ? receiver?.items?.[0]?.replace('node:', '') : this.#aliases.get(head)) ?? head,
    );
    const decodes = fullName === 'Buffer.from' && isOneOf(values[1]?.text, 'base64 hex');
    const kind = decodes ? 'decode' : kindOfCall(fullName);
    if (!kind) return this.calls.pass(fullName, values, all);
    return this.calls.read({ kind, name: fullName, receiver, values, recursive }, all);
  }

  #finishValue(): void {
    const frame = this.#frame;
    if (frame.current) frame.values.push(frame.current);
    if (frame.current && frame.assignee) this.#variables.set(frame.assignee, frame.current);
    frame.current = undefined;
    frame.assignee = undefined;
  }

  /** Whatever the operator, values that stand side by side are joined. */
  #append(value: Value): void {
    const { current } = this.#frame;
    this.#frame.current = current
      ? {
          text: current.text === UNKNOWN && value.text === UNKNOWN ? UNKNOWN : current.text + value.text,
          origin: current.origin ?? value.origin,
          file: current.file ?? value.file,
        }
      : value;
  }

  #valueOf(name: string): Value {
    const environment = ENVIRONMENT.exec(name);
    if (environment) return environment[1] ? variableValue(environment[1]) : { text: UNKNOWN, origin: 'environment' };
    const [head = ''] = name.split('.', 1);
    const value = this.#variables.get(head) ?? this.#frames.findLast(isCallback)?.receiver ?? OPAQUE;
    this.#allowance -= sizeOf(value);
    return head === name ? value : { ...value, text: UNKNOWN, items: undefined };
  }

  #interpolate(whole: string, inner: string | undefined): string {
    if (
      inner === undefined ||
      /^(Path\.home\(\)|Dir\.home|(os\.)?homedir\(\)|.*env\w*\W{1,2}HOME\W{0,2})$/i.test(inner)
    )
      return '~';
    return this.#variables.has(inner) ? this.#valueOf(inner).text : whole;
  }
}

function newFrame(opener: string, name = ''): Frame {
  return { opener, name, receiver: undefined, values: [], current: undefined, assignee: undefined, recursive: false };
}

/** In `fetch(url).then((text) => ...)`, the parameter holds what was fetched. */
function isCallback({ name, receiver }: Frame): boolean {
  return name === '.then' && receiver?.origin === 'download';
}

function sizeOf({ text, items = [] }: Value): number {
  return items.reduce((sum, item) => sum + item.length + 1, text === UNKNOWN ? 0 : text.length);
}
