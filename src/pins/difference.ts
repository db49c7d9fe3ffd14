import { hash } from 'node:crypto';
import { printable } from '../shared/terminal.ts';
import type { Standing } from './standing.ts';

/** A place is repeated for every value below it, so a longer one would make the whole grow with the square. */
const MAX_PLACE_LENGTH = 200;

export interface Difference {
  /** Such as `inputSchema.properties.path.description`. */
  readonly where: string;
  /** Printable lines. Empty where that side has no such value. */
  readonly before: readonly string[];
  readonly after: readonly string[];
}

/** Each value that differs, by its place, so that a change to a schema names the parameter. */
export function differencesOf({ pinned, offered, drift }: Standing): Difference[] {
  const [before, after] = [leavesOf(drift ? drift.locked : pinned), leavesOf(offered)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((where) => before.get(where) !== after.get(where))
    .sort()
    .map((where) => {
      const sides = [before.get(where), after.get(where)];
      // Without its quotes, "1" would look the same as 1.
      const showsQuotes = sides.every(Boolean) && sides[0]?.startsWith('"') !== sides[1]?.startsWith('"');
      const [old = [], current = []] = sides.map((json) => linesOf(json, showsQuotes));
      return { where: printable(where), ...withoutSharedEnds(old, current) };
    });
}

/** The JSON text of every value that holds no object, by its place. */
function leavesOf(json: string | undefined): Map<string, string> {
  const leaves = new Map<string, string>();
  const visit = (value: unknown, where: string): void => {
    const members = typeof value === 'object' && value !== null ? Object.entries(value) : [];
    const isFlatList = Array.isArray(value) && value.every((item) => typeof item !== 'object');
    if (members.length === 0 || isFlatList) leaves.set(where || 'text', JSON.stringify(value));
    else if (where.length > MAX_PLACE_LENGTH) {
      const label = `#${hash('sha256', where).slice(0, 16)}`;
      leaves.set(`${label} stands for`, JSON.stringify(where));
      visit(value, label);
    } else {
      // A key with a dot in it must not be able to pose as another place.
      const step = (key: string): string => (/^[\w$-]+$/.test(key) ? key : JSON.stringify(key));
      for (const [key, member] of members) visit(member, where ? `${where}.${step(key)}` : step(key));
    }
  };
  if (json !== undefined) visit(JSON.parse(json), '');
  return leaves;
}

function linesOf(json: string | undefined, showsQuotes: boolean): string[] {
  if (json === undefined) return [];
  const text = json.startsWith('"') && !showsQuotes ? (JSON.parse(json) as string) : json;
  return text
    .split('\n')
    .map((line) => printable(line).replace(/\s{20,}|(?<!\s)\s+$/g, (gap) => `[${gap.length} blank]`));
}

function withoutSharedEnds(before: readonly string[], after: readonly string[]): Omit<Difference, 'where'> {
  const most = Math.min(before.length, after.length) - 1;
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { before: before.slice(head, before.length - tail), after: after.slice(head, after.length - tail) };
}
