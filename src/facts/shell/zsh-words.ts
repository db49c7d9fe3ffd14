// Reads a text word by word as zsh does, and spells each word so that bash would make the same of it.
import { LIMITS, PastLimit } from './report.ts';

const BLANKS = /(?:[ \t]|\\\n)*(?:#.*)?/y;
const NUMBERS = /<\d*-\d*>/y;
/** `$=x`, `$x[1]` and `$x:h`. */
const BARE_PARAMETER = /\$([=~^]*)([a-z_]\w*|\d)(\[\d+\])?((?::[htreaAPlu](?![a-z]))*)/iy;
/** `${=x}`, `${(U)x}` and `${${x:h}:h}`. */
const FLAGS = /\$\{(?:\([^()]{1,32}\)|[=~^]){1,8}/g;
const NESTED = /\$\{"?\$\{([^{}]*)\}"?([^{}]*)\}/g;
const HERE_DOCUMENT = /(\d*)<<(?!<)(-?)[ \t]*/y;
const ENDS_WORD = ' \t\n;&|<>)';
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '{': '}', '"': '"', '`': '`' };

export class ZshWords {
  /** Something was met that bash would read in another way, or not at all. */
  isZsh = false;
  /** False once something had to be skipped or closed, which zsh may not understand either. */
  isSound = true;
  position = 0;
  /** The here-documents, as words. The text holds `\0` and a number in each one's place. */
  readonly documents: string[] = [];
  readonly #text: string;
  #awaited: { index: number; end: string; isQuoted: boolean; stripsTabs: boolean }[] = [];

  constructor(text: string) {
    this.#text = text;
  }

  get isAtEnd(): boolean {
    return this.sees(/$/y);
  }

  /** Whether the next thing fits a sticky pattern. */
  sees(pattern: RegExp): boolean {
    this.#match(BLANKS);
    pattern.lastIndex = this.position;
    return pattern.test(this.#text);
  }

  take(pattern: RegExp): string | undefined {
    this.#match(BLANKS);
    const taken = this.#match(pattern)?.[0];
    if (taken?.endsWith('\n')) this.#readDocuments();
    return taken;
  }

  /** A here-document becomes a here-string, which can move with its command. */
  hereDocument(): string | undefined {
    const [, descriptor, dash] = (this.sees(HERE_DOCUMENT) && this.#match(HERE_DOCUMENT)) || [];
    if (descriptor === undefined) return undefined;
    const word = this.word();
    const index = this.documents.push("''") - 1;
    const end = word.replace(/["'\\]/g, '');
    this.#awaited.push({ index, end, isQuoted: end !== word, stripsTabs: dash === '-' });
    return `${descriptor}<<< \0${index}\0`;
  }

  /** Empty where no word starts. Inside `{ ... }`, a brace that the word did not open ends it. */
  word(isInBraces = false): string {
    this.#match(BLANKS);
    let word = '';
    let last = '';
    for (let braces = 0; this.position < this.#text.length; word += last) {
      const character = this.#text.charAt(this.position);
      if (character === '<' && this.#match(NUMBERS)) last = this.#zsh('[0-9]*');
      else if (last === '' && this.#match(/[<>=](?=\()/y)) {
        last = (character === '=' ? this.#zsh('<') : character) + this.#enclosed(0);
      } else if (character === '(') {
        const isBash = /[@*?+!]$/.test(last) || (last === '=' && word.length < 256 && /^\w+\+?=$/.test(word));
        last = (isBash ? '' : this.#zsh('@')) + this.#enclosed(0);
      } else if (ENDS_WORD.includes(character) || (character === '}' && braces === 0 && isInBraces)) break;
      else {
        braces += character === '{' ? 1 : character === '}' ? -1 : 0;
        last = this.#piece(0, false);
      }
    }
    return word;
  }

  /** A pair of brackets, with all that they hold. */
  brackets(): string {
    this.#match(BLANKS);
    return this.#enclosed(0);
  }

  #piece(nesting: number, isQuoted: boolean): string {
    const character = this.#text.charAt(this.position);
    if (character === '\\') return this.#match(/\\.?/sy)?.[0] ?? '';
    if (character === '`' || (character === '"' && !isQuoted)) return this.#enclosed(nesting + 1);
    if (!isQuoted && (character === "'" || this.#text.startsWith("$'", this.position))) {
      const quoted = this.#match(/'[^']*'|\$'(?:[^'\\]|\\.)*'/sy);
      if (quoted) return quoted[0];
      this.isSound = false;
      return this.#match(/\$?'/y) ? '' : character;
    }
    if (character === '$') return this.#expansion(nesting);
    this.position++;
    return character;
  }

  #expansion(nesting: number): string {
    const [bare, flags, name, index = '', modifiers] = this.#match(BARE_PARAMETER) ?? [];
    // A slice of it all is no longer known to be quoted, so its `~` counts.
    if (flags?.includes('~')) return this.#zsh(`\${${name}:0}`);
    if (bare) return flags || index || modifiers ? this.#zsh(`\${${name}${fromZero(index)}${modifiers}}`) : bare;
    const opener = this.#text.charAt(++this.position);
    if (opener !== '(' && opener !== '{') return '$';
    const written = `$${this.#enclosed(nesting + 1)}`;
    if (opener === '(') return written;
    const plain = written
      .replace(FLAGS, '${')
      .replace(NESTED, (_, inner, outer) => `\${${inner}${outer}}`)
      .replace(/^\$\{(\$\(.*\))\}$/s, '$1')
      .replace(/(?<=^\$\{\w{1,64})\[\d+\]/, fromZero);
    return plain === written ? written : this.#zsh(plain);
  }

  #enclosed(nesting: number): string {
    const opener = this.#text.charAt(this.position++);
    const closer = CLOSERS[opener];
    let inside = '';
    while (this.#text.charAt(this.position) !== closer) {
      if (nesting > 2 * LIMITS.depth) throw new PastLimit('depth');
      if (opener === '(') this.#match(/(?<=\s)#.*/y);
      if (this.position >= this.#text.length) {
        this.isSound = false;
        break;
      }
      const isInner = opener !== closer && this.#text.charAt(this.position) === opener;
      inside += isInner ? this.#enclosed(nesting + 1) : this.#piece(nesting, opener === closer);
    }
    this.position = Math.min(this.position + 1, this.#text.length);
    return opener + inside + closer;
  }

  #readDocuments(): void {
    for (const { index, end, isQuoted, stripsTabs } of this.#awaited.splice(0)) {
      const lines: string[] = [];
      while (this.position < this.#text.length) {
        const line = this.#match(/([^\n]*)\n?/y)?.[1] ?? '';
        if ((stripsTabs ? line.replace(/^\t+/, '') : line) === end) break;
        lines.push(line);
      }
      const body = lines.join('\n');
      this.documents[index] = isQuoted ? `'${body.replaceAll("'", "'\\''")}'` : `"${body.replaceAll('"', '\\"')}"`;
    }
  }

  #zsh(spelling: string): string {
    this.isZsh = true;
    return spelling;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.#text);
    if (match) this.position = pattern.lastIndex;
    return match;
  }
}

/** zsh counts from one. */
function fromZero(index: string): string {
  return index.replace(/\d+/, (digits) => String(Math.max(0, Number(digits) - 1)));
}
