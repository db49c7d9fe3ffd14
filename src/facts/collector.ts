import type { Category } from '../shared/types.ts';
import type { CommandReading } from './shell/read-command.ts';
import type { CommandFact, Deed, Discard, Facts, PathFact, ScriptPathFact, SqlFact, UrlFact } from './types.ts';

/** For one call. A command line has limits of its own. */
export const CALL_LIMITS = {
  'paths and addresses': 20_000,
  'matches of wildcards': 500_000,
  'characters of paths': 1024 * 1024,
  'commands and scripts': 256,
  'characters of commands, code and SQL': 4 * 1024 * 1024,
  'levels of nesting': 128,
} as const;
type Limit = keyof typeof CALL_LIMITS;

/** It has no location, so no rule stops it, and no rule that permits by path can vouch for it. */
const UNTOLD_PATH: PathFact = { written: '…', access: 'mention', locations: [], target: '…', climbs: false };

/** The facts of one call, as they are found, and what finding them has cost. */
export class Collector {
  readonly facts;
  readonly #spent = new Map<Limit, number>();
  #isPastLimit = false;

  constructor(categories: readonly Category[]) {
    this.facts = {
      categories,
      paths: [] as PathFact[],
      scriptPaths: [] as ScriptPathFact[],
      urls: [] as UrlFact[],
      commands: [] as CommandFact[],
      sql: [] as SqlFact[],
      deeds: [] as Deed[],
      recipients: [] as string[],
      contents: [] as string[],
      discards: [] as Discard[],
      unreadIn: [] as string[],
    } satisfies Facts;
  }

  /** Once any limit is passed the call is refused, so nothing more is worth reading. */
  affords(limit: Limit, amount: number): boolean {
    const spent = (this.#spent.get(limit) ?? 0) + amount;
    this.#spent.set(limit, spent);
    if (!this.#isPastLimit && spent > CALL_LIMITS[limit]) {
      this.#isPastLimit = true;
      this.facts.deeds.push({ kind: 'past-limit', evidence: `more than ${CALL_LIMITS[limit]} ${limit}` });
    }
    return !this.#isPastLimit;
  }

  addReading(length: number, read: () => CommandReading): void {
    if (!this.affords('commands and scripts', 1) || !this.affords('characters of commands, code and SQL', length))
      return;
    const { command, paths, scriptPaths, urls, sql, deeds, hasUntoldPath, discards, unreadIn } = read();
    const commandIndex = this.facts.commands.push(command) - 1;
    for (const path of paths) this.facts.paths.push({ commandIndex, ...path });
    for (const path of scriptPaths) this.facts.scriptPaths.push({ commandIndex, ...path });
    if (hasUntoldPath) this.facts.paths.push({ commandIndex, ...UNTOLD_PATH });
    for (const url of urls) this.facts.urls.push(url);
    for (const statement of sql) this.facts.sql.push({ commandIndex, ...statement });
    for (const deed of deeds) this.facts.deeds.push({ commandIndex, ...deed });
    for (const discard of discards) this.facts.discards.push({ commandIndex, ...discard });
    for (const folder of unreadIn) this.facts.unreadIn.push(folder);
    const matches = paths.filter(({ matched }) => matched).length;
    this.affords('paths and addresses', paths.length - matches + urls.length);
    this.affords('matches of wildcards', matches);
    this.#isPastLimit ||= deeds.some(({ kind }) => kind === 'past-limit');
  }
}
