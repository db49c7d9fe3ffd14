import type { Store } from '../store/store.ts';
import { keyOf } from './hashes.ts';
import type { Encoding } from './secret-marks.ts';
import { type Entry, type Kind, LIFETIME_MS, packed, View } from './view.ts';

export { LIFETIME_MS };

export interface Origin {
  readonly server: string;
  readonly tool: string;
  /** The URL or path that was read, redacted. */
  readonly location: string;
  readonly callId: string;
  readonly conversation?: string | undefined;
}

export interface Source extends Origin {
  readonly kind: Kind;
  readonly seenAt: number;
  readonly fragments: number;
}

interface Row extends Entry {
  readonly hashes: Uint8Array | null;
}

const MAX_FRAGMENTS = 4_000_000;
/** What a row costs beside its hashes, counted in fragments, so that empty results cannot pile up either. */
const ROW_COST = 25;
/** Secrets have room of their own beyond the limit, so that a flood of text does not keep them out. */
const SECRET_RESERVE = 400_000;
const SOURCE_COLUMNS = 'kind, server, tool, location, call_id AS callId, seen_at AS seenAt, fragments';
/** All that a look needs. `STATUS` also walks the expired rows, which only a write removes. */
const LATEST = 'SELECT key, (SELECT max(id) FROM taint) AS lastId FROM taint_key';
/** Each row holds the cost of all rows up to it, so the load is a subtraction. */
const STATUS = `SELECT key, (SELECT max(id) FROM taint) AS lastId,
  (SELECT running FROM taint ORDER BY id DESC LIMIT 1) AS running,
  (SELECT running - fragments - ${ROW_COST} FROM taint WHERE seen_at > ? ORDER BY id LIMIT 1) AS expired FROM taint_key`;
const INSERT = `INSERT INTO taint (kind, server, tool, location, call_id, seen_at, fragments, running, hashes)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`;
/** Only the last row, since a search by kind would read them all. That still keeps such rows from piling up. */
const DROP_OVERFLOW = "DELETE FROM taint WHERE id = ? AND kind = 'overflow'";
const EXPIRE = 'DELETE FROM taint WHERE id < (SELECT id FROM taint WHERE seen_at > ? ORDER BY id LIMIT 1)';

/**
 * What all processes have seen in the last hour. A result is one row of keyed hashes, because a row for each fragment
 * would touch a page for each. A process reads the rows that are new to it into its own index before it looks.
 */
export class TaintMemory {
  readonly #state: Store;
  readonly #capacity: number;
  #view = new View(keyOf(''), 0);
  /** The key as last seen. */
  #key = this.#view.key;

  constructor(state: Store, capacity = MAX_FRAGMENTS) {
    this.#state = state;
    this.#capacity = capacity;
  }

  /** Committed on return. False where there was no room: nothing that is remembered makes way. */
  remember(kind: Kind, origin: Origin, values: ReadonlySet<string>, now: number): boolean {
    const state = this.#state;
    // Hashing a large result takes a while, so it is done outside the lock.
    if (this.#key.text === '') this.#key = keyOf(state.read(() => this.#status(now)).key);
    let hashes = packed(kind, this.#key, values);
    return state.transaction(() => {
      const status = this.#status(now);
      if (status.key !== this.#key.text) {
        this.#key = keyOf(status.key);
        hashes = packed(kind, this.#key, values);
      }
      const running = status.running ?? 0;
      const room = this.#capacity + (kind === 'secret' ? SECRET_RESERVE : 0) - (running - (status.expired ?? running));
      const fits = values.size + ROW_COST <= room;
      if (!fits && kind === 'used') return false;
      if (!fits) state.statement(DROP_OVERFLOW).run(status.lastId);
      const { server, tool, location, callId } = origin;
      const stored = fits ? [values.size, running + values.size + ROW_COST, hashes] : [0, running, new Uint8Array(8)];
      state.statement(INSERT).run(fits ? kind : 'overflow', server, tool, location, callId, now, ...stored);
      state.statement(EXPIRE).run(now - LIFETIME_MS);
      return fits;
    });
  }

  /** Catches up with the other processes. The lookups below answer as of the last call to this. */
  refresh(now: number): void {
    this.#state.read(() => {
      const { key, lastId }: { key: string; lastId: number | null } = this.#state.statement(LATEST).get();
      // Starting again each hour is what sheds the expired.
      if (key !== this.#view.key.text || now - this.#view.startedAt > LIFETIME_MS)
        this.#view = new View(keyOf(key), now);
      this.#view.now = now;
      const query = 'SELECT id, kind, seen_at AS seenAt, hashes FROM taint WHERE id > ? ORDER BY id LIMIT 500';
      for (let rows: Row[] | undefined; this.#view.lastId < (lastId ?? 0) && rows?.length !== 0; ) {
        rows = this.#state.statement(query).all(this.#view.lastId) as Row[];
        for (const row of rows) this.#view.add(row, row.hashes);
      }
    });
  }

  latest(kind: Kind): Source | undefined {
    return this.sourceOf(this.#view.latest(kind));
  }

  has(kind: Kind): boolean {
    return this.#view.latest(kind) !== undefined;
  }

  entryOf(fragment: string): Entry | undefined {
    return this.#view.entryOf(fragment);
  }

  secretIn(text: string): { readonly source: Source; readonly encoding: Encoding } | undefined {
    const found = this.#view.secretIn(text);
    const source = this.sourceOf(found?.entry);
    return found && source && { source, encoding: found.encoding };
  }

  sourceOf(entry: Entry | undefined): Source | undefined {
    const query = `SELECT ${SOURCE_COLUMNS} FROM taint WHERE id = ?`;
    return entry && this.#state.read(() => this.#state.statement(query).get(entry.id));
  }

  sources(now: number): Source[] {
    const query = `SELECT ${SOURCE_COLUMNS} FROM taint WHERE seen_at > ? AND kind != 'used' ORDER BY id`;
    return this.#state.read(() => this.#state.statement(query).all(now - LIFETIME_MS));
  }

  /** A new key tells every process to drop its index. */
  clear(): void {
    this.#state.transaction(() => {
      this.#state.statement('DELETE FROM taint').run();
      this.#state.statement('UPDATE taint_key SET key = hex(randomblob(16))').run();
    });
  }

  #status(now: number): { key: string; lastId: number | null; running: number | null; expired: number | null } {
    return this.#state.statement(STATUS).get(now - LIFETIME_MS);
  }
}
