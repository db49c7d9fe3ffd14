import type { Range } from './literals.ts';
import type { Word } from './shell-words.ts';

/** A stretch of a word's text. */
export interface Part extends Range {
  readonly word: Word;
}

/** That stretch, or what `part` matches in it. */
export function partOf(word: Word, start: number, end: number, part: RegExp | undefined): Part[] {
  if (!part) return [{ word, start, end }];
  const match = part.exec(word.text.slice(start, end));
  return match ? [{ word, start: start + match.index, end: start + match.index + match[0].length }] : [];
}

export function programOf(word: Word | undefined): string {
  const text = word?.text ?? '';
  return text.length > 256 ? '' : text.slice(text.lastIndexOf('/') + 1).replace(/\.exe$|@[\w.]+$/, '');
}
