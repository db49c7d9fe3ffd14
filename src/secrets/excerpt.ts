import { type Place, secretsAt } from './fields.ts';
import { masked } from './spans.ts';

export interface Redacted {
  readonly text: string;
  readonly redacted: boolean;
  readonly truncated: boolean;
}

export const CUT = '…';

/** Every pattern knows a secret within this many characters of its start. */
const LOOKAHEAD = 640;

/**
 * At most `limit` characters of a text, masked. It reads a little past the cut, so that no part of a secret is left.
 * The secrets themselves are added to `taken`.
 */
export function excerpt(
  text: string,
  limit: number,
  place: Place,
  known: readonly string[],
  taken?: string[],
): Redacted {
  const reach = text.length <= limit ? limit : known.reduce((most, { length }) => Math.max(most, length), LOOKAHEAD);
  const isWhole = text.length <= limit + reach;
  const spans = secretsAt(isWhole ? text : text.slice(0, limit + reach), place, true, known);
  if (taken) for (const { start, end } of spans) taken.push(text.slice(start, end));
  const end = isWhole ? text.length : limit;
  const result = masked(text, spans, end);
  const redacted = (spans[0]?.start ?? end) < end;
  if (isWhole && result.length <= limit) return { text: result, redacted, truncated: false };
  return { text: cut(result, limit), redacted, truncated: true };
}

/** Masked text, shortened to `limit` with a marker. Neither a mask nor a character is split. */
export function cut(text: string, limit: number): string {
  if (limit < CUT.length) return '';
  const kept = text.slice(0, limit - CUT.length);
  const split = kept.slice(-32).search(/\[REDACTED:[a-z-]*$|\[[A-Z]{0,8}$|[\ud800-\udbff]$/);
  return (split < 0 ? kept : kept.slice(0, Math.max(0, kept.length - 32) + split)) + CUT;
}
