import { windowsLanguageOf } from '../shell/windows-signs.ts';
import type { Effects } from '../types.ts';
import { isOneOf } from '../words.ts';
import { DEEDS, verbOf } from './commands.ts';
import { merge, NOTHING, type Value } from './parameters.ts';
import { type Command, type Language, type Pipeline, parse, type Word } from './syntax.ts';
import { Machine } from './verbs.ts';

const MAX_SCRIPT_DEPTH = 8;
/** Variables and nested scripts can multiply a text, so all of them draw on one allowance of characters. */
const MAX_EXPANSION = 2 ** 21;
/** The start of a command tells its deed, and the limit keeps the patterns' time flat. */
const DEED_LENGTH = 512;
const VARIABLE = /\$(?:env:)?\w+(?:\.(?:fullname|content|path))?|%\w+%/gi;
const ASSIGNMENT = /^(\$(?:env:)?\w+)(?:=(.*))?$/is;
const LAUNCH_OPTION_WITH_VALUE = /^[-/](ex|ep|w|v|inp|outp|conf|psc)/;

/** Reads a line of PowerShell or cmd, also one that only starts either of them. */
export function readWindowsCommand(text: string, effects: Effects): void {
  new ScriptReader(text, effects).read(text, windowsLanguageOf(text));
}

/** Walks a script of PowerShell or cmd, following values through variables and pipes. */
class ScriptReader {
  readonly #effects: Effects;
  readonly #machine: Machine;
  readonly #evidence: string;
  readonly #variables = new Map<string, Value>([['pwd', { texts: ['.'] }]]);
  #depth = 0;
  #allowance = MAX_EXPANSION;

  constructor(evidence: string, effects: Effects) {
    this.#evidence = evidence;
    this.#effects = effects;
    this.#machine = new Machine(evidence, effects, (text) => this.read(text, 'powershell'));
  }

  read(text: string, language: Language): void {
    const script = this.#depth < MAX_SCRIPT_DEPTH && this.#afford(text.length) ? parse(text, language) : undefined;
    if (!script) this.#effects.deed('past-limit', 'PowerShell or cmd that is too long or too deeply nested to read');
    this.#depth++;
    this.#runScript(script ?? [], NOTHING);
    this.#depth--;
    if (/sockets\.tcpclient/i.test(text) && /\b(iex|invoke-expression)\b/i.test(text)) {
      this.#effects.deed('reverse-shell', this.#evidence);
    }
  }

  #afford(length: number): boolean {
    const wasLeft = this.#allowance >= 0;
    this.#allowance -= length;
    if (wasLeft && this.#allowance < 0) this.#effects.deed('past-limit', 'PowerShell or cmd that expands too far');
    return this.#allowance >= 0;
  }

  #runScript(script: readonly Pipeline[], input: Value): Value {
    if (input !== NOTHING) this.#variables.set('_', input);
    return merge(script.map((pipeline) => this.#runPipeline(pipeline)));
  }

  #runPipeline([first = [], ...rest]: Pipeline): Value {
    const [, name, attached] = ASSIGNMENT.exec(first[0]?.text ?? '') ?? [];
    const assigns = name !== undefined && (attached !== undefined || first[1]?.text === '=' || first[1]?.text === 'in');
    const glued = { ...first[0], text: attached ?? '', quoted: /[\\/ ]/.test(attached ?? '') };
    const head =
      attached === undefined ? first.slice(2) : [...(glued.text || glued.inner ? [glued] : []), ...first.slice(1)];
    let value = this.#runCommand(assigns ? head : first, NOTHING, assigns);
    for (const command of rest) value = this.#runCommand(command, value, false);
    if (assigns) this.#variables.set(variableName(name), value);
    return value;
  }

  #runCommand(command: Command, input: Value, isAssigned: boolean): Value {
    const words: Value[] = [];
    for (const [index, word] of command.entries()) {
      if (isRedirection(word)) continue;
      const value = this.#valueOf(word, input);
      const before = command[index - 1];
      if (!before || !isRedirection(before)) words.push(value);
      else this.#machine.touch(value, before.text === '<' ? 'read' : before.text === '>' ? 'write' : 'append');
    }
    const [first] = command;
    if (!first) return input;
    const name = nameOf(words[0]);
    const isOperand = first.quoted || first.inner !== undefined || /^[$[]/.test(first.text);
    const isCalled =
      !isAssigned && (words.length > 1 || input !== NOTHING) && (verbOf(name) !== undefined || isShell(name));
    if (first.inner && verbOf(first.text.toLowerCase()) === 'evaluate') return this.#machine.run('iex', words, input);
    if (!isOperand || isCalled) return this.#runProgram(words, input);
    if (!isAssigned) this.#machine.launch(words[0] ?? NOTHING);
    const value = merge(words);
    const isSum = command[1]?.text === '+';
    return isSum ? { ...value, texts: [value.texts.filter((text) => text !== '+').join('')] } : value;
  }

  #runProgram([program = NOTHING, ...words]: readonly Value[], input: Value): Value {
    // cmd needs no space before a switch, as in `rd/s/q`.
    const [, glued, switches] = /^(rd|rmdir|del|erase|cmd)(\/.*)$/i.exec(program.texts[0] ?? '') ?? [];
    if (glued && switches) return this.#runProgram([{ texts: [glued] }, { texts: [switches] }, ...words], input);
    const name = nameOf(program);
    const texts = words.flatMap((word) => word.texts);
    const line = `${[name, ...texts].join(' ').slice(0, DEED_LENGTH).toLowerCase()} `;
    const deeds = line.includes(' -whatif ') ? [] : DEEDS.filter(([, pattern]) => pattern.test(line));
    for (const [kind] of deeds) this.#effects.deed(kind, this.#evidence);
    this.#machine.launch(program);
    const [, variable, assigned] = (name === 'set' && /^(\w+)=(.*)$/s.exec(texts.join(' '))) || [];
    const hive = /^reg (?:save|export) hk\w+\\(sam|security|system) /.exec(line)?.[1];
    const body = texts.findIndex((text) => text.toLowerCase() === 'do');
    if (variable) this.#variables.set(variable.toLowerCase(), { texts: [assigned ?? ''] });
    else if (hive) this.#effects.path(`C:/Windows/System32/config/${hive}`, 'read');
    else if (name === 'cmd')
      this.read(lineOf(texts.slice(texts.findIndex((text) => /^\/+[ck]$/i.test(text)) + 1)), 'cmd');
    else if (isShell(name)) this.#runPowerShell(words, input);
    else if (/^if (not )?exist /.test(line)) this.read(lineOf(texts.slice(line.startsWith('if not') ? 3 : 2)), 'cmd');
    else if (name === 'do') this.read(lineOf(texts), 'cmd');
    else if (name === 'for') this.read(lineOf(body < 0 ? [] : texts.slice(body + 1)), 'cmd');
    else if (name === 'join-path') return { texts: [texts.filter((text) => !text.startsWith('-')).join('/')] };
    else if (line === 'set ') return { texts: [], origin: 'environment' };
    else if (deeds.every(([kind]) => kind === 'elevate')) return this.#machine.run(name, words, input, program);
    return NOTHING;
  }

  #runPowerShell(words: readonly Value[], input: Value): void {
    const texts = words.map((word) => word.texts.join(' '));
    let index = 0;
    for (; /^[-/]/.test(texts[index] ?? ''); index++) {
      const option = (texts[index] as string).toLowerCase().replace(/^(--|\/)/, '-');
      if (option === '-') break;
      if (option === '-ec' || '-encodedcommand'.startsWith(option)) {
        this.#effects.deed('run-decoded', this.#evidence);
        this.read(Buffer.from(texts[index + 1] ?? '', 'base64').toString('utf16le'), 'powershell');
        return;
      }
      if ('-file'.startsWith(option)) {
        this.#machine.launch(words[index + 1] ?? NOTHING);
        return;
      }
      if (LAUNCH_OPTION_WITH_VALUE.test(option)) index++;
    }
    const rest = texts.slice(index).filter((text) => text !== '-');
    const script = { ...merge(words.slice(index)), texts: [lineOf(rest)] };
    this.#machine.run('iex', [rest.length > 0 ? script : input], NOTHING);
  }

  #valueOf(word: Word, input: Value): Value {
    const used: Value[] = [];
    const expand = (reference: string): string => {
      const value = this.#variables.get(variableName(reference));
      if (!value || !this.#afford(value.texts.reduce((sum, text) => sum + text.length + 1, 0))) return reference;
      used.push(value);
      return value.texts[0] ?? reference;
    };
    const text = word.text.replace(VARIABLE, expand);
    if (word.inner) return this.#machine.callMethod(word.text, this.#runScript(word.inner, input));
    const [only] = used;
    if (only && only.texts[0] === text) return only;
    // A subexpression runs inside double quotes too.
    if (word.quoted && text.includes('$(')) {
      for (const [, inner = ''] of text.matchAll(/\$\(([^()]*)\)/g)) this.read(inner, 'powershell');
    }
    return { ...merge(used), texts: [text], quoted: word.quoted };
  }
}

function isRedirection({ text, quoted }: Word): boolean {
  return !quoted && isOneOf(text, '> >> <');
}

function isShell(name: string): boolean {
  return isOneOf(name, 'powershell pwsh cmd');
}

function nameOf(program: Value | undefined): string {
  const path = program?.texts[0]?.toLowerCase() ?? '';
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1).replace(/^@|\.(exe|com)$/g, '');
}

function variableName(reference: string): string {
  return reference.toLowerCase().replace(/^\$(env:)?|%|\..*/g, '');
}

/** One word is a whole quoted script. Among several, one with spaces is a quoted path. */
function lineOf(words: readonly string[]): string {
  return words.map((word, index) => (index > 0 && /^[^"]* /.test(word) ? `"${word}"` : word)).join(' ');
}
