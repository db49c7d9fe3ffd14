/** The lower-case words of a name in any style: `readHTTPFile_v2` has read, http, file and v2. */
export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** Without regard to case, by Unicode's folding, in which `ſ` is an `s`. This is how Go reads the keys of JSON. */
export function folded(key: string): string {
  return key.toUpperCase().toLowerCase();
}

/** A table of words, written as a line of text. A hook asks few of them, so each is built when it is first asked. */
export class WordSet {
  readonly #text: string;
  #words: ReadonlySet<string> | undefined;

  constructor(text: string) {
    this.#text = text;
  }

  get #built(): ReadonlySet<string> {
    this.#words ??= new Set(this.#text.trim().split(/\s+/));
    return this.#words;
  }

  has(word: unknown): boolean {
    return this.#built.has(word as string);
  }

  hasAny(words: readonly unknown[]): boolean {
    return words.some((word) => this.has(word));
  }

  [Symbol.iterator](): Iterator<string> {
    return this.#built.values();
  }

  /** So that one table can stand in the text of another. */
  toString(): string {
    return this.#text;
  }
}

export function wordSet(words: string): WordSet {
  return new WordSet(words);
}

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearestWord(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.toLowerCase().slice(0, 64);
  const [best] = candidates
    .map((candidate) => ({ candidate, distance: editDistance(typed, candidate.toLowerCase()) }))
    .sort((left, right) => left.distance - right.distance);
  return best && best.distance <= Math.max(2, typed.length / 2) ? best.candidate : undefined;
}

export function describeUnknown(kind: string, word: unknown, known: readonly string[]): string {
  const found = word === undefined || word === null ? `missing ${kind}` : `unknown ${kind} ${JSON.stringify(word)}`;
  return `${found}. ${adviceOn(word, known)}`;
}

export function adviceOn(word: unknown, known: readonly string[]): string {
  const nearest = typeof word === 'string' ? nearestWord(word, known) : undefined;
  return nearest ? `Did you mean "${nearest}"?` : `Use one of: ${known.join(', ')}.`;
}

function editDistance(left: string, right: string): number {
  let row = Array.from({ length: right.length + 1 }, (_, index) => index);
  for (let i = 0; i < left.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < right.length; j++) {
      const replaced = (row[j] as number) + Number(left[i] !== right[j]);
      next.push(Math.min(replaced, (row[j + 1] as number) + 1, (next[j] as number) + 1));
    }
    row = next;
  }
  return row[right.length] as number;
}
