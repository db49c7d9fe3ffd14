// Splits any text as a shell would, keeping where each character stood. It never fails, since most text is no script.
import { endOf, matchAt } from './spans.ts';

export interface Word {
  /** Without its quotes, and only as far as the first command substitution, which no mask may cover. */
  text: string;
  /** For each character, its index in the script. */
  readonly offsets: number[];
}

export interface Command {
  readonly words: Word[];
  /** Its here-strings and here-documents. */
  readonly input: Word[];
  /** The commands whose output is piped to it. */
  readonly upstream: readonly Command[];
}

export interface Script {
  readonly commands: Command[];
  /** What may be a script in its turn: quoted text, substitutions, comments and here-documents. */
  readonly inner: Word[];
}

const OPERATOR = /\|\||\|&?|&&|<<<|<<-?|\d?[<>]{1,2}&?|&>>?|[;&()\n]|[{}](?=[\s|]|$)/y;
const BLANK = /(?:[ \t\r]|\\\r?\n){1,256}/y;
const PLAIN = /[^ \t\r\n;&|()<>"'`\\$]*/y;
const IN_QUOTES = /[^"`\\$]*/y;
const REST_OF_LINE = /[^\n]*/y;
const LARGEST_GROUP = 8;

export function readScript(text: string): Script {
  const script: Script = { commands: [], inner: [] };
  const { commands, inner } = script;
  const begin = (upstream: readonly Command[]): Command => {
    commands.push({ words: [], input: [], upstream });
    return commands.at(-1) as Command;
  };
  const groups: number[] = [];
  let documents: { command: Command; delimiter: string }[] = [];
  let command = begin([]);
  let producers = 0;
  let redirection = '';
  for (let position = 0; position < text.length; ) {
    const blankEnd = endOf(BLANK, text, position);
    const operator = matchAt(OPERATOR, text, position)?.[0];
    if (blankEnd >= 0) position = blankEnd;
    else if (text[position] === '#') {
      const end = endOf(REST_OF_LINE, text, position);
      inner.push(stretch(text, position + 1, end));
      position = end;
    } else if (operator === undefined) {
      const word: Word = { text: '', offsets: [] };
      position = readWord(text, position, word, inner);
      if (redirection === '') command.words.push(word);
      else if (redirection === '<<<') command.input.push(word);
      else if (redirection.startsWith('<<')) documents.push({ command, delimiter: word.text });
      redirection = '';
    } else {
      position += operator.length;
      redirection = /[<>]/.test(operator) ? operator : '';
      if (operator === '\n') {
        for (const { command, delimiter } of documents)
          position = readDocument(text, position, delimiter, command, inner);
        documents = [];
      }
      if (operator === ')' || operator === '}') producers = groups.pop() ?? producers;
      else if (operator === '(' || operator === '{') groups.push(commands.length);
      if (redirection || (operator === '\n' && command.words.length === 0)) continue;
      const isPipe = operator === '|' || operator === '|&';
      command = begin(isPipe ? commands.slice(producers, producers + LARGEST_GROUP) : []);
      if (operator !== ')' && operator !== '}') producers = commands.length - 1;
    }
  }
  return script;
}

function readWord(text: string, start: number, word: Word, inner: Word[]): number {
  let target = word;
  let isQuoted = false;
  let position = start;
  const keep = (from: number, end: number, next = end): void => {
    target.text += text.slice(from, end);
    for (let index = from; index < end; index++) target.offsets.push(index);
    position = next;
  };
  while (position < text.length) {
    keep(position, endOf(isQuoted ? IN_QUOTES : PLAIN, text, position));
    const [character, next = ''] = [text[position], text[position + 1]];
    if (character === '"') isQuoted = !isQuoted && opensQuote(text, position);
    if (character === '"' || (character === '$' && next === "'" && !isQuoted)) position++;
    else if (character === "'" && opensQuote(text, position)) {
      const end = text.indexOf("'", position + 1);
      keep(position + 1, end, end + 1);
    } else if (character === '`' || (character === '$' && next === '(')) {
      const from = position + (character === '`' ? 1 : 2);
      const end = character === '`' ? Math.max(from - 1, text.indexOf('`', from)) : closingBracket(text, from);
      inner.push(stretch(text, from, end));
      if (/\s/.test(target.text)) inner.push(target);
      target = { text: '', offsets: [] };
      position = end + 1;
    } else if (character === '\\' && next !== '' && (!isQuoted || '"\\$`'.includes(next))) {
      keep(position + 1, position + 2);
    } else if (character === '\\' || character === '$' || character === "'") keep(position, position + 1);
    else break;
  }
  if (/\s/.test(target.text)) inner.push(target);
  return position;
}

/** A quote that nothing closes is a character, and so is the apostrophe of a sentence. */
function opensQuote(text: string, index: number): boolean {
  const isApostrophe = /^[a-z]'(?:s|t|d|m|re|ve|ll)\s/i.test(text.slice(Math.max(0, index - 1), index + 4));
  return !isApostrophe && text.includes(text[index] as string, index + 1);
}

function closingBracket(text: string, start: number): number {
  for (let position = start, depth = 1; position < text.length; position++) {
    if (text[position] === '(') depth++;
    else if (text[position] === ')' && --depth === 0) return position;
  }
  return text.length;
}

function readDocument(text: string, start: number, delimiter: string, command: Command, inner: Word[]): number {
  let end = start;
  let lineEnd = start;
  for (; end < text.length; end = lineEnd + 1) {
    lineEnd = endOf(REST_OF_LINE, text, end);
    if (text.slice(end, lineEnd).trim() === delimiter) break;
  }
  const body = stretch(text, start, Math.min(end, text.length));
  inner.push(body);
  command.input.push({ ...body, text: body.text.split(/\$\(|`/, 1)[0] as string });
  return Math.min(lineEnd + 1, text.length);
}

function stretch(text: string, start: number, end: number): Word {
  const offsets: number[] = [];
  for (let index = start; index < end; index++) offsets.push(index);
  return { text: text.slice(start, end), offsets };
}
