import type { Deed, DeedKind, Discard, PathFact, Segment, SqlFact, Surroundings, UrlFact } from '../types.ts';
import { UNKNOWN, type Value } from './value.ts';

export const LIMITS = {
  /** Characters in one command line. */
  length: 1024 * 1024,
  /** Substitutions, blocks, functions and wrappers inside one another. */
  depth: 64,
  /** Words that the braces in one word may stand for. */
  expansions: 4096,
  /** Characters parsed and produced by expansion, loops and calls included. */
  work: 32 * 1024 * 1024,
  /** Different paths looked up. */
  lookups: 20_000,
  /** Names in the folders that wildcards are tried on, each time that one is. */
  names: 500_000,
} as const;

export const MAX_EVIDENCE = 200;
const MAX_DEEDS_OF_A_KIND = 32;

export class PastLimit extends Error {
  constructor(limit: keyof typeof LIMITS) {
    super(`The command is past the limit on ${limit} (${LIMITS[limit]})`);
  }
}

/** What the reading of one command line has found so far, and what that has cost. */
export class Report {
  readonly paths: PathFact[] = [];
  readonly urls: UrlFact[] = [];
  readonly sql: SqlFact[] = [];
  readonly deeds: Deed[] = [];
  readonly segments: Segment[] = [];
  readonly discards: Discard[] = [];
  readonly unreadIn = new Set<string>();
  /** Each path is looked up once, by its folder and spelling. */
  readonly lookups = new Map<string, PathFact>();
  /** What the command line itself has put into files and descriptors, by location. */
  readonly contents = new Map<string, Value>();
  /** The symbolic links that it has made, which are not on the disk yet. */
  readonly links = new Map<string, string>();
  /** The files of settings that it has loaded into the environment. */
  readonly loaded = new Set<PathFact>();
  readonly surroundings: Surroundings;
  complete = true;
  outlives = false;
  /** It may touch a path that only running it would tell. */
  hasUntoldPath = false;
  readonly #spent = { work: 0, lookups: 0, names: 0, depth: 0 };
  readonly #evidence = new Map<DeedKind, Set<string>>();

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
  }

  deed(kind: DeedKind, text: string, target?: string): void {
    if (kind.startsWith('unresolved') || kind === 'past-limit') {
      this.complete = false;
      this.hasUntoldPath = true;
    }
    const evidence = readable(text.slice(0, MAX_EVIDENCE));
    const known = this.#evidence.get(kind) ?? new Set();
    const key = `${evidence}\0${target}`;
    if (known.has(key) || known.size >= MAX_DEEDS_OF_A_KIND) return;
    this.#evidence.set(kind, known.add(key));
    // The last one stands for all that follow, so that allowing its target does not allow theirs.
    this.deeds.push(target && known.size < MAX_DEEDS_OF_A_KIND ? { kind, evidence, target } : { kind, evidence });
  }

  spend(limit: 'work' | 'lookups' | 'names' | 'depth', amount: number): void {
    this.#spent[limit] += amount;
    if (this.#spent[limit] > LIMITS[limit]) throw new PastLimit(limit);
  }

  nested<Result>(read: () => Result): Result {
    this.spend('depth', 1);
    const result = read();
    this.spend('depth', -1);
    return result;
  }
}

/** The parser goes over a substitution once for each one around it, so a deep nest is refused before it is parsed. */
export function refuseDeepNesting(text: string): void {
  if (text.length < 1024) return;
  let depth = 0;
  for (const [token] of text.matchAll(/\$[({]|[)}]/g)) {
    depth = Math.max(0, depth + (token.length === 2 ? 1 : -1));
    // Quoted text is counted too, hence the margin.
    if (depth > 2 * LIMITS.depth) throw new PastLimit('depth');
  }
}

export function readable(text: string): string {
  return text.replaceAll(UNKNOWN, '…');
}
