import type { FactFinding, Facts, Surroundings } from '../facts/types.ts';
import type { Party } from '../shared/types.ts';
import type { NamedTool } from './patterns.ts';

/** Rampart's defaults, which its users' policies name. Both doors have them, so that such a rule holds at both. */
export const DEFAULT_IDS = { agent: 'mcp-client', session: 'mcp-proxy' };

/** Who makes which call, to which server. */
export interface Caller extends NamedTool, Party {
  readonly agent: string;
  readonly session: string;
  /** What the server would be called by its command or URL, where a flag or a variable calls it otherwise. */
  readonly derivedName?: string | undefined;
}

/** Everything that a rule may ask about a call. Nothing here touches the disk or reads a clock. */
export interface Subject extends Caller {
  readonly arguments: unknown;
  readonly facts: Facts;
  readonly surroundings: Surroundings;
  /** Set where the floor reads the call otherwise, since it takes no hint and no root from the user. */
  readonly floorView?: { readonly reading: Reading; readonly findings: readonly FactFinding[] } | undefined;
  readonly now: number;
  isSpent(ruleDigest: string): boolean;
  /** How many calls that match a tool pattern were made since a time, this one included. It may stop at `upTo`. */
  countCalls(pattern: string, since: number, upTo: number): number;
}

export type Reading = Pick<Subject, 'facts' | 'categories' | 'surroundings'>;
