/** A scan costs about a thirtieth of building the table, which a process that checks one short call never needs. */
const SCANS_BEFORE_TABLE = 32;

/** Records of `width` numbers, each starting with a hash. */
export class HashList {
  readonly numbers: Float64Array;
  readonly #width: number;
  #scans = 0;
  /** Chains of positions, counted from 1. A `Map` would take several times the memory, and hold up garbage collection. */
  #table: { readonly heads: Uint32Array; readonly next: Uint32Array } | undefined;

  constructor(numbers: Float64Array, width: number) {
    this.numbers = numbers;
    this.#width = width;
  }

  /** Where each record with this hash starts, the last first. */
  positionsOf(hash: number): number[] {
    const { numbers } = this;
    const found: number[] = [];
    if (this.#scans++ < SCANS_BEFORE_TABLE) {
      for (let at = numbers.indexOf(hash); at >= 0; at = numbers.indexOf(hash, at + 1)) {
        if (at % this.#width === 0) found.push(at);
      }
      return found.reverse();
    }
    this.#table ??= this.#buildTable();
    const { heads, next } = this.#table;
    for (let link = heads[hash & (heads.length - 1)] as number; link > 0; link = next[link - 1] as number) {
      if (numbers[link - 1] === hash) found.push(link - 1);
    }
    return found;
  }

  #buildTable(): { heads: Uint32Array; next: Uint32Array } {
    const { numbers } = this;
    const heads = new Uint32Array(2 ** (32 - Math.clz32(numbers.length / this.#width)));
    const next = new Uint32Array(numbers.length);
    for (let at = 0; at < numbers.length; at += this.#width) {
      const slot = (numbers[at] as number) & (heads.length - 1);
      next[at] = heads[slot] as number;
      heads[slot] = at + 1;
    }
    return { heads, next };
  }
}
