// macOS runs zsh, and the parser knows bash. So what only zsh understands is said again in bash's words.
import { LIMITS, PastLimit } from './report.ts';
import { ZshWords } from './zsh-words.ts';

interface Translation {
  readonly text: string;
  /** False where something had to be skipped, which zsh may not understand either. */
  readonly isSound: boolean;
}

/** What bash accepts and zsh reads in another way. */
const MAY_DIFFER =
  /\b(repeat|foreach)\s|(^|[\s;&|(])\{[^\s{}]+\s|\(#|>&?!|<\d*-\d*>|\$[=~^]|\$\{[=~^($"]|\$\{?\w+\[[1-9]|\$\w+:[htreaAPlu]/;
const SEPARATOR = /\n|;(?![;&|])/y;
const BACKGROUND = /&(?![&>])[!|]?/y;
const JOINT = /&&|\|\||\|&?/y;
const REDIRECTION = /(?!<\d*-\d*>|[<>]\()(\d*(<<<|<>|<&|<|>>?&?[|!]?)|&>>?[|!]?)/y;
const CLOSES = /[})]|;[;&|]|(then|elif|else|fi|do|done|esac|end)(?![^\s;&|()<>])/y;
const OPENS = /\{(?![^\s{}]*(,|\.\.|\}))|\{(?=\s)/y;
const NAME = /(?!(in|do)\s)\w+/y;

/** Undefined where zsh would read the text as bash does. */
export function translateZsh(text: string, isBroken: boolean): Translation | undefined {
  if (!isBroken && !MAY_DIFFER.test(text)) return undefined;
  return new Translator(text.replaceAll('\0', '')).translate(isBroken);
}

class Translator {
  readonly #words: ZshWords;
  #braces = 0;
  #depth = 0;

  constructor(text: string) {
    this.#words = new ZshWords(text);
  }

  translate(isBroken: boolean): Translation | undefined {
    const words = this.#words;
    let text = this.#list();
    // What fits no rule is stepped over, so that it hides nothing that follows.
    while (!words.isAtEnd) {
      this.#words.isSound = false;
      words.take(CLOSES) ?? words.take(/./sy);
      text += this.#list();
    }
    if (!isBroken && !words.isZsh) return undefined;
    const whole = text.replace(/\0(\d+)\0/g, (_, index) => words.documents[Number(index)] ?? '');
    return { text: whole, isSound: this.#words.isSound };
  }

  /** Each command ends with a line break. A list also ends where a short form's body follows its condition. */
  #list(): string {
    const words = this.#words;
    let text = '';
    for (this.#skipSeparators(); !words.isAtEnd && !words.sees(CLOSES); this.#skipSeparators()) {
      text += this.#sublist();
      const isInBackground = words.take(BACKGROUND) !== undefined;
      text += isInBackground ? ' &\n' : '\n';
      if (!isInBackground && !words.sees(SEPARATOR)) break;
    }
    return text || ':\n';
  }

  #sublist(): string {
    let text = this.#command();
    for (let joint = this.#words.take(JOINT); joint; joint = this.#words.take(JOINT)) {
      this.#skipSeparators();
      text += ` ${joint} ${this.#command()}`;
    }
    return text;
  }

  #command(): string {
    if (++this.#depth > LIMITS.depth) throw new PastLimit('depth');
    while (this.#words.take(/(!|time|coproc|nocorrect)(?=\s+[^\s-])/y));
    const compound = this.#compound();
    const text = compound === undefined ? this.#simple() : compound + this.#redirections();
    this.#depth--;
    return text;
  }

  #compound(): string | undefined {
    const words = this.#words;
    const keyword = words.take(/(if|while|until|for|foreach|select|repeat|case|function|\[\[)(?=[\s(])/y);
    if (keyword === 'if') return `if ${this.#branches()}`;
    if (keyword === 'while' || keyword === 'until') return `${keyword} ${this.#list()}${this.#loopBody()}`;
    if (keyword === 'case') return this.#case();
    if (keyword === '[[') return this.#test();
    if (keyword === 'function') return this.#function(words.take(/[^\s(){}]+/y));
    words.isZsh ||= keyword === 'repeat' || keyword === 'foreach';
    if (keyword === 'repeat') return `for _ in ${words.word()}\n${this.#loopBody()}`;
    if (keyword) return this.#for(keyword);
    if (words.sees(/[^\s;&|<>()'"$=]*[ \t]*\([ \t]*\)/y)) return this.#function(words.take(/[^\s(]+/y));
    if (words.sees(/\(\(/y)) return words.brackets();
    if (words.take(/\(/y)) return `( ${this.#until(/\)/y)})`;
    if (!words.sees(OPENS)) return undefined;
    const block = this.#block();
    return `{ ${block}${words.take(/always(?=\s*\{)/y) ? this.#block() : ''}}`;
  }

  #simple(): string {
    const words = this.#words;
    let text = '';
    for (;;) {
      text += this.#redirections();
      const word = words.word(this.#braces > 0);
      if (word === '') return text || ':';
      text += ` ${word}`;
    }
  }

  #redirections(): string {
    const words = this.#words;
    let text = '';
    for (;;) {
      const document = words.hereDocument();
      const operator = document ?? words.take(REDIRECTION);
      if (operator === undefined) return text;
      const plain = operator.replace(/[|!]$/, '').replace(/^\d*>>&/, '&>>');
      words.isZsh ||= operator.endsWith('!');
      text += ` ${document ?? plain + words.word(this.#braces > 0)}`;
    }
  }

  /** What follows `if` or `elif`, up to and with `fi`. */
  #branches(): string {
    const words = this.#words;
    const condition = this.#list();
    const isLong = words.take(/then\b/y) !== undefined;
    const text = `${condition}then ${isLong ? this.#list() : this.#shortBody()}`;
    if (words.take(/elif\b/y)) return `${text}elif ${this.#branches()}`;
    const hasElse = words.take(/else\b/y) !== undefined;
    if (hasElse && !isLong && words.sees(OPENS)) return `${text}else ${this.#block()}fi`;
    if (hasElse) return `${text}else ${this.#until(/fi\b/y)}fi`;
    if (isLong) this.#expect(/fi\b/y);
    return `${text}fi`;
  }

  #for(keyword: string): string {
    const words = this.#words;
    if (words.sees(/\(\(/y)) return `for ${words.brackets()}\n${this.#loopBody()}`;
    const names: string[] = [];
    for (let name = words.take(NAME); name; name = words.take(NAME)) names.push(name);
    const [first = '_', ...others] = names;
    const list = words.sees(/\(/y)
      ? words.brackets().slice(1, -1).replaceAll('\n', ' ')
      : words.take(/in\b/y) && this.#simple();
    // The list is read again in a command of its own, where its words are translated in their turn.
    const values = list === undefined ? '"$@"' : new Translator(`: ${list}`).#simple().slice(2);
    const body = keyword === 'foreach' ? `do ${this.#until(/end\b/y)}done` : this.#loopBody();
    const copies = others.map((name) => `${name}=$${first}\n`).join('');
    return `for ${first} in ${values}\ndo ${copies}${body.slice(3)}`;
  }

  #loopBody(): string {
    this.#skipSeparators();
    return `do ${this.#words.take(/do\b/y) ? this.#until(/done\b/y) : this.#shortBody()}done`;
  }

  #shortBody(): string {
    return this.#words.sees(OPENS) ? this.#block() : `${this.#sublist()}\n`;
  }

  #block(): string {
    this.#words.isZsh ||= this.#words.sees(/\{\S/y);
    this.#words.take(/\{/y);
    this.#braces++;
    const text = this.#until(/\}/y);
    this.#braces--;
    return text;
  }

  /** Every branch is read, so the patterns matter only for what they run. */
  #case(): string {
    const words = this.#words;
    let text = `{ : ${words.word()}\n`;
    this.#skipSeparators();
    const closer = words.take(/\{/y) ? /\}/y : /esac\b/y;
    words.take(/in\b/y);
    for (this.#skipSeparators(); !words.isAtEnd && !words.sees(CLOSES); this.#skipSeparators()) {
      const patterns = [words.word()];
      while (words.take(/\|/y)) patterns.push(words.word());
      if (!words.take(/\)/y) && !patterns[0]) break;
      text += `if : ${patterns.join(' ')}\nthen ${this.#list()}fi\n`;
      words.take(/;[;&|]/y);
    }
    this.#expect(closer);
    return `${text}}`;
  }

  #test(): string {
    const words = this.#words;
    let text = '[';
    while (!words.isAtEnd && !words.take(/\]\]/y)) {
      if (words.take(/[\n;&|<>()]/y) === undefined) text += ` ${words.word()}`;
    }
    return `{ ${text} ]\n}`;
  }

  /** A function with no name is called at once, with the words that follow it. */
  #function(name: string | undefined): string {
    this.#words.take(/\([ \t]*\)/y);
    this.#skipSeparators();
    const body = this.#words.sees(OPENS) ? this.#block() : `${this.#command()}\n`;
    if (name) return `${name}() { ${body}}`;
    return `{ anonymous() { ${body}}\nanonymous ${this.#simple()}\n}`;
  }

  #until(closer: RegExp): string {
    const text = this.#list();
    this.#expect(closer);
    return text;
  }

  #expect(closer: RegExp): void {
    if (this.#words.take(closer) === undefined) this.#words.isSound = false;
  }

  #skipSeparators(): void {
    while (this.#words.take(SEPARATOR));
  }
}
