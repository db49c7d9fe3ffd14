import type { Store } from '../store/store.ts';
import type { Encoding } from './decodings.ts';
import type { Finder } from './finder.ts';
import { readPointer, tagOf } from './folds.ts';
import { type Kind, LIFETIME_MS, SOURCE_COLUMNS, type Source } from './rows.ts';
import type { Summary } from './summary.ts';
import { Typed } from './typed.ts';

const BY_ID = `SELECT ${SOURCE_COLUMNS} FROM taint WHERE id = ?`;
const LATEST = 'SELECT id FROM taint WHERE kind = ? AND seen_at > ? ORDER BY seen_at DESC LIMIT 1';
const LATEST_IN = `SELECT id FROM taint INDEXED BY taint_by_conversation
  WHERE kind = ? AND seen_at > ? AND conversation IS ? ORDER BY seen_at DESC LIMIT 1`;

/**
 * What one call meets. Taint is kept apart only between two conversations that are both known, while what a known
 * conversation used or typed vouches for that one alone.
 */
export class View {
  readonly #state: Store;
  readonly #finder: Finder;
  readonly #newest: Summary['newest'];
  readonly #conversation: string | null;
  readonly #tag: number;
  readonly #since: number;
  readonly #sources = new Map<number, Source | undefined>();
  readonly #fragments = new Map<string, Source | undefined>();
  #isTyped: ((fragment: string) => boolean) | undefined;

  constructor(state: Store, finder: Finder, newest: Summary['newest'], conversation: string | null, now: number) {
    this.#state = state;
    this.#finder = finder;
    this.#newest = newest;
    this.#conversation = conversation;
    this.#tag = tagOf(finder.key, conversation);
    this.#since = now - LIFETIME_MS;
  }

  has(kind: Kind): boolean {
    return this.#conversation === null ? this.#newest[kind] > this.#since : this.#latestIds(kind).length > 0;
  }

  latest(kind: Kind): Source | undefined {
    const ids = this.#latestIds(kind);
    return ids.length > 0 ? this.#sourceOf(Math.max(...ids)) : undefined;
  }

  /** The client's own use of a fragment, else the newest result that named it. */
  sourceOf(fragment: string): Source | undefined {
    if (!this.#fragments.has(fragment)) {
      const pointers = this.#finder.fragment(fragment);
      this.#fragments.set(fragment, this.#firstMet(pointers, true) ?? this.#firstMet(pointers, false));
    }
    return this.#fragments.get(fragment);
  }

  isTyped(fragment: string): boolean {
    this.#isTyped ??= new Typed(this.#state).testFor(this.#finder.key, this.#conversation);
    return this.#isTyped(fragment);
  }

  secretIn(
    text: string,
    isHarmless?: (secret: string) => boolean,
  ): { readonly source: Source; readonly encoding: Encoding } | undefined {
    for (const { secret, encoding, pointers } of this.#finder.secrets(text)) {
      const source = this.#firstMet(pointers, false);
      if (source && !isHarmless?.(secret)) return { source, encoding };
    }
    return undefined;
  }

  #latestIds(kind: Kind): number[] {
    if (this.#newest[kind] <= this.#since) return [];
    const rows =
      this.#conversation === null
        ? [this.#state.statement(LATEST).get(kind, this.#since)]
        : [this.#conversation, null].map((one) => this.#state.statement(LATEST_IN).get(kind, this.#since, one));
    return rows.flatMap((row) => row?.id ?? []);
  }

  #firstMet(pointers: readonly number[], wantsUsed: boolean): Source | undefined {
    const meetsAll = this.#conversation === null && !wantsUsed;
    for (const pointer of pointers) {
      const { id, tag, isUsed } = readPointer(pointer);
      if (isUsed !== wantsUsed || !(meetsAll || tag === 0 || tag === this.#tag)) continue;
      const source = this.#sourceOf(id);
      if (!source || source.seenAt <= this.#since) continue;
      if (meetsAll || source.conversation === null || source.conversation === this.#conversation) return source;
    }
    return undefined;
  }

  #sourceOf(id: number): Source | undefined {
    if (!this.#sources.has(id)) this.#sources.set(id, this.#state.statement(BY_ID).get(id));
    return this.#sources.get(id);
  }
}
