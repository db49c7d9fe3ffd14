import {
  forEachChild,
  type ParameterExpansionPart,
  type ParsedScript,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash';
import { hasWildcard } from '../../shared/glob.ts';
import { isOneOf } from '../words.ts';
import { expandBraces, type Piece } from './braces.ts';
import { expandGroups, qualifiersOf } from './groups.ts';
import { applyModifiers, applyOperation } from './parameters.ts';
import type { Report } from './report.ts';
import { type Elements, MATCHES_DOTS, type Scope } from './scope.ts';
import {
  ANYTHING,
  asWord,
  concatenate,
  derived,
  EMPTY,
  isKnown,
  join,
  literal,
  Mark,
  type Value,
  withMarks,
  withText,
} from './value.ts';

/** A word in which the shell leaves the `~` at its start as it is. */
export const QUOTES_TILDE = /^(\\|\$?'|")~/;
/** The cost of a word, beside its characters. */
const WORD_WORK = 16;

/** Expands the words of one command. */
export class Expander {
  /** The most values that any variable seen here may have. */
  alternatives = 1;
  /** The scripts in `>(...)`, which read what the command writes. */
  readonly sinks: (ParsedScript | undefined)[] = [];
  readonly #report: Report;
  readonly #scope: Scope;
  readonly #substitute: (script: ParsedScript | string | undefined) => Value;
  readonly #choice: number;

  /** `choice` says which value to take of a variable that may have several. */
  constructor(
    report: Report,
    scope: Scope,
    substitute: (script: ParsedScript | string | undefined) => Value,
    choice = 0,
  ) {
    this.#report = report;
    this.#scope = scope;
    this.#substitute = substitute;
    this.#choice = choice;
  }

  /** The arguments that a word becomes. Wildcards and `~` are left for whoever takes it as a path. */
  fields(word: Word): Value[] {
    const { parts } = word;
    const isQuoted = QUOTES_TILDE.test(word.text);
    if (!parts) return [asWord(this.#paid(literal(word.value)), isQuoted)];
    const hasBraces = parts.some((part) => part.type === 'BraceExpansion');
    const words = hasBraces ? expandBraces(parts, this.#report) : [parts];
    const hasGroups = parts.some((part) => part.type === 'ExtendedGlob');
    let fields: Value[] = [];
    for (const pieces of hasGroups ? words.flatMap((word) => expandGroups(word, this.#report)) : words) {
      for (const [index, field] of this.#fieldsOf(pieces).entries()) {
        fields.push(asWord(field, field.isExact || (isQuoted && index === 0)));
      }
    }
    if (hasGroups) fields = this.#qualified(fields, parts);
    if (this.#scope.assigned(MATCHES_DOTS)) fields = fields.flatMap(withDotFiles);
    const [only] = fields;
    return fields.length === 1 && only && only.text !== word.value ? [{ ...only, written: word.value }] : fields;
  }

  /** A word that is not split: an assignment's value, a here-document. */
  whole(word: Pick<Word, 'parts' | 'value'>): Value {
    if (!word.parts) return this.#paid(literal(word.value));
    const values = word.parts.map((part) => join(this.#valuesOf(part)));
    return this.#paid(join(values, ''));
  }

  /** Runs the substitutions in a test or in arithmetic, whose own value is of no interest. */
  visit(root: SyntaxNode): void {
    const pending = [root];
    for (let node = pending.pop(); node; node = pending.pop()) {
      this.#report.spend('work', WORD_WORK);
      if ('script' in node) this.#substitute(node.script);
      else forEachChild(node, (child) => void pending.push(child));
    }
  }

  #qualified(fields: Value[], parts: readonly WordPart[]): Value[] {
    const { text = '', command } = qualifiersOf(parts) ?? {};
    if (command) {
      this.#scope.bind('REPLY', fields.slice(0, 1));
      this.#substitute(command);
    }
    const matched = text.includes('D') ? fields.flatMap(withDotFiles) : fields;
    return matched.map((field) => applyModifiers(field, text.replace(/^[^:]*/, '')) ?? field);
  }

  #fieldsOf(pieces: readonly Piece[]): Value[] {
    const fields: Value[] = [];
    let open: Value | undefined;
    const add = (value: Value): void => {
      const startsQuoted = open?.isExact && open.text.startsWith('~');
      open = open ? concatenate(open, value) : value;
      if (startsQuoted) open = asWord(open, true);
    };
    const close = (): void => {
      if (open) fields.push(this.#paid(open));
      open = undefined;
    };
    const addEach = (values: Elements, addOne: (value: Value) => void): void =>
      values.forEach((value, index) => {
        if (index > 0) close();
        addOne(value);
      });
    const addSplit = (value: Value): void =>
      addEach(this.#split(value), (field) => field.text !== '' && add(unquoted(field)));

    for (const piece of pieces) {
      if (typeof piece === 'string') add(unquoted(literal(piece)));
      else if (piece.type === 'DoubleQuoted' || piece.type === 'LocaleString') {
        if (piece.parts.length === 0) add(EMPTY);
        for (const part of piece.parts) addEach(this.#valuesOf(part), add);
      } else addEach(this.#valuesOf(piece), piece.type.endsWith('Expansion') ? addSplit : add);
    }
    close();
    return fields;
  }

  #split(value: Value): Value[] {
    const separators = this.#scope.text('IFS').slice(0, 8);
    let texts = [value.text];
    for (const separator of separators) texts = texts.flatMap((text) => text.split(separator));
    return texts.length === 1 ? [value] : texts.map((text) => withText(value, text));
  }

  #valuesOf(part: WordPart): Elements {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return [literal(part.value)];
      case 'Glob':
        return [literal(part.value, Mark.pattern)];
      case 'DoubleQuoted':
      case 'LocaleString':
        return [this.whole({ parts: part.parts, value: '' })];
      case 'SimpleExpansion':
        // In zsh, an array's name stands for all of it.
        return this.#variable(part.text.slice(1), isOneOf(part.text, '$@ $*') || this.#scope.isZsh ? '@' : '0');
      case 'ParameterExpansion':
        return this.#report.nested(() => this.#parameter(part));
      case 'CommandExpansion': {
        const output = this.#paid(this.#substitute(part.script));
        return [withText(output, output.text.trimEnd())];
      }
      case 'ProcessSubstitution': {
        if (part.operator === '>') {
          this.sinks.push(part.script);
          return [literal('/dev/stdout')];
        }
        const output = this.#substitute(part.script);
        const path = `/dev/fd/${63 + this.#report.contents.size}`;
        this.#report.contents.set(path, output);
        return [literal(path)];
      }
      case 'ExtendedGlob':
        this.visit(part);
        return [literal(part.operator === '!' ? '*' : part.pattern.replace(/\|.*/s, ''), Mark.pattern)];
      default:
        this.visit(part);
        return [part.type === 'BraceExpansion' ? literal(part.text) : ANYTHING];
    }
  }

  #parameter({ parameter, prefix, index, operation }: ParameterExpansionPart): Elements {
    const subscript = index ? this.whole(index).text : parameter === '@' || parameter === '*' ? '@' : '0';
    let values = this.#variable(parameter, subscript);
    if (prefix === '#') values = [ANYTHING];
    if (prefix === '!') values = this.#variable(join(values).text, '0');
    if (!operation) return values;
    const value = join(values);
    const result = applyOperation(value, operation, (word) => this.whole(word), this.#report);
    if (operation.type === 'Default' && operation.operator.endsWith('=')) this.#scope.set(parameter, [result]);
    return [this.#paid(result)];
  }

  #variable(name: string, subscript: string): Elements {
    const { positional } = this.#scope;
    if (/^[1-9]\d*$/.test(name)) return [this.#paid(positional ? (positional[Number(name) - 1] ?? EMPTY) : ANYTHING)];
    if (name === '#' && positional?.every(isKnown)) return [literal(String(positional.length))];
    const isAll = name === '@' || name === '*';
    const choices = isAll
      ? [positional ?? [ANYTHING]]
      : (this.#scope.assigned(name) ?? [[this.#scope.inherited(name)]]);
    this.alternatives = Math.max(this.alternatives, choices.length);
    const elements = choices[Math.min(this.#choice, choices.length - 1)] ?? [];
    if (subscript === '@' || subscript === '*') return elements.map((element) => this.#paid(element));
    const first = elements[0] ?? EMPTY;
    return [this.#paid(/^\d+$/.test(subscript) ? (elements[Number(subscript)] ?? first) : derived(first))];
  }

  #paid(value: Value): Value {
    this.#report.spend('work', WORD_WORK + value.text.length);
    return value;
  }
}

function withDotFiles(field: Value): Value[] {
  const dotted =
    field.marks & Mark.pattern ? field.text.replace(/(^|\/)(\?|(?=\*))(?=[^/]{0,255}$)/, '$1.') : field.text;
  return dotted === field.text ? [field] : [field, withText(field, dotted)];
}

function unquoted(value: Value): Value {
  return hasWildcard(value.text) ? withMarks(value, Mark.pattern) : value;
}
