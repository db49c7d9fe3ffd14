// What a row of the `taint` table holds. A wrapper of an earlier version reads and writes the same rows.
import { hashOfFragment, hashOfSecret, type Key } from './hashes.ts';
import { CHECK_UNIT, markOf } from './secret-marks.ts';

export const LIFETIME_MS = 3_600_000;
/** What a row costs beside its hashes, counted in fragments, so that empty results cannot pile up either. */
export const ROW_COST = 25;

/** `used` holds what the client came up with by itself. `overflow` stands for results that did not fit. */
export const KINDS = ['untrusted', 'secret', 'used', 'overflow'] as const;
export type Kind = (typeof KINDS)[number];

export interface Origin {
  readonly server: string;
  readonly tool: string;
  /** The URL or path that was read, redacted. */
  readonly location: string;
  readonly callId: string;
  readonly conversation?: string | undefined;
}

export interface Source extends Omit<Origin, 'conversation'> {
  readonly kind: Kind;
  readonly seenAt: number;
  readonly fragments: number;
  readonly conversation: string | null;
}

export const SOURCE_COLUMNS =
  'kind, server, tool, location, call_id AS callId, seen_at AS seenAt, fragments, conversation';

export interface Packed {
  /** For a secret, each hash is followed by its mark, without the check. */
  readonly hashes: Uint8Array | null;
  /** The marks' checks, which an earlier version neither writes nor could read. */
  readonly checks: Uint8Array | null;
}

export interface Row extends Packed {
  readonly id: number;
  readonly kind: Kind;
  readonly conversation: string | null;
}

export const ROWS_AFTER = `SELECT id, kind, conversation, hashes, checks FROM taint WHERE id > ? AND kind != 'overflow' ORDER BY id`;

export function costOf({ kind, fragments }: Pick<Source, 'kind' | 'fragments'>): number {
  return kind === 'overflow' ? 0 : fragments + ROW_COST;
}

/** What one conversation used is stored negated, so that a wrapper that knows of no conversations does not find it. */
export function signOf({ kind, conversation }: Pick<Row, 'kind' | 'conversation'>): number {
  return kind === 'used' && conversation !== null ? -1 : 1;
}

export function hashed(row: Pick<Row, 'kind' | 'conversation'>, key: Key, values: ReadonlySet<string>): Float64Array {
  const numbers = new Float64Array(row.kind === 'secret' ? 2 * values.size : values.size);
  const sign = signOf(row);
  let index = 0;
  for (const value of values) {
    if (row.kind === 'secret') {
      numbers[index++] = hashOfSecret(key, value);
      numbers[index++] = markOf(value);
    } else numbers[index++] = sign * hashOfFragment(key, value);
  }
  return numbers;
}

export function packed(kind: Kind, numbers: Float64Array): Packed {
  if (kind !== 'secret') return { hashes: new Uint8Array(numbers.buffer), checks: null };
  const hashes = numbers.map((number, at) => (at % 2 === 1 ? number % CHECK_UNIT : number));
  const checks = new Float64Array(numbers.length / 2).map((_, index) =>
    Math.floor((numbers[2 * index + 1] as number) / CHECK_UNIT),
  );
  return { hashes: new Uint8Array(hashes.buffer), checks: new Uint8Array(checks.buffer) };
}

export function unpacked(row: Packed): Float64Array {
  const numbers = numbersIn(row.hashes);
  if (!row.checks) return numbers;
  const checks = numbersIn(row.checks);
  return numbers.map((number, at) => (at % 2 === 1 ? number + (checks[at >> 1] as number) * CHECK_UNIT : number));
}

export function numbersIn(bytes: Uint8Array | null): Float64Array {
  if (!bytes) return new Float64Array(0);
  const aligned = bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
  return new Float64Array(aligned.buffer, aligned.byteOffset, aligned.length >> 3);
}
