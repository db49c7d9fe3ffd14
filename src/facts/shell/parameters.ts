import { posix } from 'node:path';
import type { ParameterOperation, Word } from 'unbash';
import { compileGlob, hasWildcard } from '../../shared/glob.ts';
import type { Report } from './report.ts';
import { concatenate, derived, EMPTY, isKnown, UNKNOWN, type Value, withText } from './value.ts';

/** Trimming tries every length, so it is done only on a text as short as a path. */
const MAX_TRIMMED = 256;

/** Those that only make a path absolute are left out, since it stays the same path. */
const MODIFIERS: Readonly<Record<string, (text: string) => string>> = {
  h: (text) => (/(^|\/)(\.{1,2}|~)$/.test(text) ? `${text}/..` : posix.dirname(text)),
  t: (text) => posix.basename(text),
  r: (text) => text.replace(/\.[^./]*$/, ''),
  e: (text) => /\.([^./]*)$/.exec(text)?.[1] ?? '',
  l: (text) => text.toLowerCase(),
  u: (text) => text.toUpperCase(),
};

/** What `${name<operation>}` comes to. */
export function applyOperation(
  value: Value,
  operation: ParameterOperation,
  expand: (word: Word) => Value,
  report: Report,
): Value {
  if (operation.type === 'Default') {
    const fallback = expand(operation.operand);
    if (operation.operator.endsWith('?')) return value;
    if (operation.operator.endsWith('+')) return value.text === '' ? EMPTY : fallback;
    // A variable that the line did not set is most likely unset, or else set to something like its default.
    const isUnset = value.text === '' || (value.text === UNKNOWN && fallback.text !== '');
    return isUnset ? concatenate(withText(value, ''), fallback) : value;
  }
  const modified =
    operation.type === 'Slice' &&
    applyModifiers(value, [operation.offset, operation.length].map((word) => (word ? `:${word.text}` : '')).join(''));
  if (modified) return modified;
  const text = transform(value.text, operation, (word) => expand(word).text, report);
  return text === undefined || !isKnown(value) ? derived(value) : withText(value, text);
}

/** zsh's `:h`, `:t` and their like. Undefined where the text is no list of modifiers. */
export function applyModifiers(value: Value, modifiers: string): Value | undefined {
  if (!/^(:[htreaAPlu]){1,16}$/.test(modifiers)) return undefined;
  if (value.text.endsWith(UNKNOWN)) return derived(value);
  const letters = modifiers.split(':').slice(1);
  return withText(
    value,
    letters.reduce((text, letter) => MODIFIERS[letter]?.(text) ?? text, value.text),
  );
}

function transform(
  text: string,
  operation: ParameterOperation,
  expand: (word: Word) => string,
  report: Report,
): string | undefined {
  switch (operation.type) {
    case 'Remove': {
      const pattern = expand(operation.operand);
      if (Math.max(text.length, pattern.length) > MAX_TRIMMED || pattern.includes(UNKNOWN)) return undefined;
      report.spend('work', text.length * text.length * pattern.length);
      return trim(text, pattern, operation.operator);
    }
    case 'Replace': {
      const [pattern, replacement] = [expand(operation.pattern), expand(operation.replacement)];
      if (hasWildcard(pattern) || pattern.includes(UNKNOWN) || pattern === '') return undefined;
      if (operation.operator !== '//') return text.replace(pattern, () => replacement);
      const pieces = text.split(pattern);
      report.spend('work', pieces.length * replacement.length);
      return pieces.join(replacement);
    }
    case 'Slice': {
      const offset = Number(expand(operation.offset));
      const length = operation.length ? Number(expand(operation.length)) : text.length;
      return Number.isNaN(offset + length) ? undefined : text.slice(offset).slice(0, length);
    }
    case 'CaseModification': {
      if (operation.operand) expand(operation.operand);
      const end = operation.operator.length === 1 ? 1 : text.length;
      const start = text.slice(0, end);
      return (operation.operator.startsWith('^') ? start.toUpperCase() : start.toLowerCase()) + text.slice(end);
    }
    default:
      return undefined;
  }
}

function trim(text: string, pattern: string, operator: string): string {
  const matches = compileGlob(pattern.replaceAll('*', '**'));
  const lengths = Array.from({ length: text.length + 1 }, (_, length) => length);
  if (operator.length === 2) lengths.reverse();
  if (operator.startsWith('#')) return text.slice(lengths.find((length) => matches(text.slice(0, length))) ?? 0);
  return text.slice(0, text.length - (lengths.find((length) => matches(text.slice(text.length - length))) ?? 0));
}
