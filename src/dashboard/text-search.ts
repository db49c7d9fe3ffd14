import { setImmediate as breathe } from 'node:timers/promises';
import { Recent } from '../shared/recent.ts';
import type { Store } from '../store/store.ts';

const BLOCK_RECORDS = 64;
const GRAM = 4;
const KEPT_WORDS = 8;
const WORD = /"([^"\s]+\s[^"]*)"|\S+/g;
const CHARACTERS_PER_WORD = 48;
/** No stored text has a line break or a tab, so each record is one line. */
const BLOCK = `SELECT group_concat(concat_ws(char(9), seq, call_id, server, tool, rule_ids, reason, arguments, result), char(10))
  AS text FROM records WHERE seq >= ? AND seq < ?`;

/**
 * Finds any piece of text, whatever its case. Each block of records has a Bloom filter of its runs of four
 * characters, so that most blocks are never read. One that has no filter yet is read, so the answer is the same.
 */
export class TextSearch {
  readonly #log: Store;
  readonly #filters = new Map<number, Int32Array>();
  /** For the latest words, the records of each block that hold it. An open page repeats its search at every call. */
  readonly #found = new Recent<string, Map<number, readonly number[]>>(KEPT_WORDS);
  /** Changes when records are forgotten, which ends the work that was begun on them. */
  #edition = 0;
  #isPreparing = false;

  constructor(log: Store) {
    this.#log = log;
  }

  /** A test of whether these records, between them, hold every word. Quotes keep several words together. */
  matcherFor(text: string): (seqs: readonly number[]) => boolean {
    const words = [...text.matchAll(WORD)].map(([word, phrase]) => phrase ?? word);
    // The longest is the likeliest to spare the reading of a block.
    const matchers = [...new Set(words)]
      .sort((one, other) => other.length - one.length)
      .map((word) => this.#matcherOf(word));
    return (seqs) => matchers.every((holds) => seqs.some(holds));
  }

  #matcherOf(text: string): (seq: number) => boolean {
    // Arguments are stored as JSON, where a quote or a backslash is spelled otherwise.
    const needles = [...new Set([text, JSON.stringify(text).slice(1, -1)])].map(folded);
    const grams = needles.map((needle) => gramsOf(needle));
    const [found, kept] = [new Map<number, readonly number[]>(), this.#found.get(text) ?? new Map()];
    this.#found.set(text, kept);
    return (seq) => {
      const block = Math.floor(seq / BLOCK_RECORDS);
      let seqs = found.get(block) ?? kept.get(block);
      if (!seqs) {
        const filter = this.#filters.get(block);
        const mayHold = !filter || grams.some((all) => all.every((gram) => isSet(filter, gram)));
        seqs = mayHold ? recordsHolding(this.#textOf(block), needles) : [];
        // Only a block that is full has a filter.
        (filter && mayHold ? kept : found).set(block, seqs);
      }
      return seqs.includes(seq);
    };
  }

  /** Makes the missing filters in the background, the newest first. The last block is still growing, and gets none. */
  async prepare(prunedSeq: number, lastSeq: number): Promise<void> {
    if (this.#isPreparing) return;
    this.#isPreparing = true;
    const edition = this.#edition;
    try {
      for (let block = Math.floor(lastSeq / BLOCK_RECORDS) - 1; block * BLOCK_RECORDS > prunedSeq; block--) {
        if (this.#filters.has(block)) continue;
        await breathe();
        if (edition !== this.#edition) break;
        this.#filters.set(block, filterOf(this.#textOf(block)));
      }
    } catch {
      // The filters only save time, and the next request reports a log that cannot be read.
    } finally {
      this.#isPreparing = false;
    }
  }

  forget(upTo: number): void {
    this.#edition++;
    this.#found.clear();
    for (const block of this.#filters.keys()) if (block * BLOCK_RECORDS <= upTo) this.#filters.delete(block);
  }

  #textOf(block: number): string {
    const first = block * BLOCK_RECORDS;
    return folded(this.#log.read(() => this.#log.statement(BLOCK).get(first, first + BLOCK_RECORDS)).text ?? '');
  }
}

/** A sigma's lower case depends on its place in the word, which a piece of a word does not know. */
function folded(text: string): string {
  return text.toLowerCase().replaceAll('ς', 'σ');
}

function recordsHolding(text: string, needles: readonly string[]): number[] {
  if (!needles.some((needle) => text.includes(needle))) return [];
  const holds = (line: string): boolean => needles.some((needle) => line.includes(needle, line.indexOf('\t')));
  return text
    .split('\n')
    .filter(holds)
    .map((line) => Number.parseInt(line, 10));
}

function filterOf(text: string): Int32Array {
  const filter = new Int32Array(2 ** Math.ceil(Math.log2(1 + text.length / CHARACTERS_PER_WORD)));
  const mask = filter.length - 1;
  for (let index = 0, window = 0; index < text.length; index++) {
    window = slide(window, text, index);
    const gram = mixed(window);
    (filter[(gram >>> 5) & mask] as number) |= 1 << gram;
  }
  return filter;
}

function gramsOf(text: string): number[] {
  const grams: number[] = [];
  for (let index = 0, window = 0; index < text.length; index++) {
    window = slide(window, text, index);
    if (index >= GRAM - 1) grams.push(mixed(window));
  }
  return grams;
}

/** The low bytes of the last four characters. */
function slide(window: number, text: string, index: number): number {
  return (window << 8) | (text.charCodeAt(index) & 0xff);
}

function mixed(window: number): number {
  const product = Math.imul(window, 0x9e_37_79_b1);
  return product ^ (product >>> 15);
}

function isSet(filter: Int32Array, gram: number): boolean {
  return ((filter[(gram >>> 5) & (filter.length - 1)] as number) & (1 << gram)) !== 0;
}
