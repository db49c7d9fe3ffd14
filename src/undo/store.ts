// What is kept of each call, in a database of its own: deleting the folder erases all of it, and nothing else.
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { UndoLimits } from '../shared/types.ts';
import { Store } from '../store/store.ts';
import type { Bytes } from './bytes.ts';
import { type Incoming, pathOfContent, roomFor } from './contents.ts';
import { namesIn } from './disk.ts';
import { Git } from './git/run.ts';
import type { Change, Entry, Omission, Snapshot } from './types.ts';

export interface SavedCall {
  readonly id: string;
  readonly project: Bytes;
  readonly tool: string;
  /** The command or path, with its secrets masked. */
  readonly summary: string;
  readonly startedAt: number;
  readonly expiresAt: number;
  /** Undefined until its end is seen. It then has `changes` in place of `snapshot`. */
  readonly endedAt?: number | undefined;
  readonly snapshot?: Snapshot | undefined;
  readonly changes?: readonly Change[] | undefined;
  readonly skipped: readonly Omission[];
  /** Set where it is itself an undo: the call that it took back. */
  readonly undoes?: string | undefined;
  readonly undone?: 'wholly' | 'partly' | undefined;
}

/** A content that a save took for stored has been cleaned up since. */
export class Gone extends Error {}

/** Append only. `total` spares a sum over everything at each save. */
const MIGRATIONS = [
  `CREATE TABLE calls (
     id TEXT PRIMARY KEY, project TEXT NOT NULL, started_at INTEGER NOT NULL, ended_at INTEGER,
     expires_at INTEGER NOT NULL, undone TEXT, bytes INTEGER NOT NULL, needs TEXT NOT NULL, body TEXT NOT NULL
   );
   CREATE TABLE contents (id TEXT PRIMARY KEY, bytes INTEGER NOT NULL, expires_at INTEGER NOT NULL) WITHOUT ROWID;
   CREATE TABLE seen (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, content TEXT NOT NULL) WITHOUT ROWID;
   CREATE TABLE total (bytes INTEGER NOT NULL, next_expiry INTEGER NOT NULL);
   INSERT INTO total VALUES (0, 0);`,
];
/** A sweep leaves this share of the cap, so that the next call needs none. */
const SWEEPS_TO = 0.9;
const SEEN_ROW_BYTES = 256;
const NEVER = Number.MAX_SAFE_INTEGER;

export class UndoStore {
  readonly folder: string;
  readonly git: Git;
  readonly #database: Store;
  /** Files that were read since the last commit. */
  #read: [path: Bytes, stamp: string, content: string][] = [];
  #hasSwept = false;

  constructor(home: string) {
    this.folder = join(home, 'undo');
    this.git = new Git(join(this.folder, 'git'));
    const path = join(this.folder, 'undo.db');
    this.#database = new Store({ path, applicationId: 0x50_43_55_4e, migrations: MIGRATIONS });
  }

  get path(): string {
    return this.#database.path;
  }

  /** For a process that may end without closing it. */
  leave(): void {
    this.#database.leave();
  }

  close(): void {
    this.#database.close();
  }

  /** Runs work that asks many small questions. */
  reading<Result>(work: () => Result): Result {
    return this.#database.read(work);
  }

  /** The content that this very file had when it was last read. For use inside `reading`. */
  recall(path: Bytes, { stamp, changedAt }: Entry): string | undefined {
    const query = this.#database.statement('SELECT content FROM seen WHERE path = ? AND stamp = ?');
    return changedAt ? query.get(path, `${stamp} ${changedAt}`)?.content : undefined;
  }

  remember(path: Bytes, { stamp, changedAt, content }: Entry): void {
    if (changedAt && content) this.#read.push([path, `${stamp} ${changedAt}`, content]);
  }

  has(content: string): boolean {
    return this.#all('SELECT 1 FROM contents WHERE id = ?', content).length > 0;
  }

  call(id: string): SavedCall | undefined {
    return this.#all('SELECT body, undone FROM calls WHERE id = ? AND expires_at > ?', id, Date.now()).map(callOf)[0];
  }

  /** The newest first. */
  ids(): { id: string; project: Bytes }[] {
    return this.#all(
      'SELECT id, project FROM calls WHERE expires_at > ? ORDER BY started_at DESC, rowid DESC',
      Date.now(),
    );
  }

  /** The other calls that began after one moment or ended after another. */
  since(id: string, begunAfter: number, endedAfter: number): SavedCall[] {
    const query = 'SELECT body, undone FROM calls WHERE id != ? AND (started_at >= ? OR ended_at >= ?)';
    return this.#all(query, id, begunAfter, endedAfter).map(callOf);
  }

  mark(id: string, undone: SavedCall['undone']): void {
    this.#database.transaction(() => this.#run('UPDATE calls SET undone = ? WHERE id = ?', undone ?? null, id));
  }

  forget(id: string): void {
    this.#database.transaction(() => this.#delete(id));
  }

  /**
   * Stores a call with all that it needs, and cleans up, under one lock. So no clean-up can come between the check that
   * a content is there and the row that keeps it there.
   */
  commit(call: SavedCall, needs: readonly string[], incoming: Incoming, limits: UndoLimits): void {
    const [body, needed, read] = [JSON.stringify(call), JSON.stringify([...new Set(needs)]), this.#read];
    this.#read = [];
    const isWhole = this.#database.transaction(() => {
      // The person may have deleted the contents alone.
      if (mkdirSync(join(this.folder, 'contents'), { recursive: true, mode: 0o700 })) this.#emptied();
      const lacking = this.#all<{ value: string }>(
        'SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM contents)',
        needed,
      );
      if (lacking.some(({ value }) => !incoming.waiting.has(value))) return false;
      this.#delete(call.id);
      let added = body.length + needed.length;
      const row = [call.id, call.project, call.startedAt, call.endedAt ?? null, call.expiresAt, added, needed, body];
      this.#run('INSERT INTO calls VALUES (?, ?, ?, ?, ?, NULL, ?, ?, ?)', ...row);
      for (const { value: id } of lacking) {
        const { file = '', size = 0 } = incoming.waiting.get(id) ?? {};
        renameSync(file, pathOfContent(this.folder, id));
        this.#run('INSERT INTO contents VALUES (?, ?, ?)', id, roomFor(size) + SEEN_ROW_BYTES, call.expiresAt);
        added += roomFor(size) + SEEN_ROW_BYTES;
      }
      const kept = new Set(needs);
      for (const values of read)
        if (kept.has(values[2])) this.#run('INSERT OR REPLACE INTO seen VALUES (?, ?, ?)', ...values);
      this.#run('UPDATE total SET bytes = bytes + ?, next_expiry = min(next_expiry, ?)', added, call.expiresAt);
      this.#sweepIfDue(limits, call);
      return true;
    });
    if (!isWhole) throw new Gone('a saved content was cleaned up meanwhile');
    this.#removeUnlisted();
  }

  sweep(limits: UndoLimits): void {
    this.#database.transaction(() => this.#sweepIfDue(limits, undefined));
    this.#removeUnlisted();
  }

  #sweepIfDue({ maxBytes, maxAgeMs }: UndoLimits, current: SavedCall | undefined): void {
    const now = Date.now();
    const [total] = this.#all<{ bytes: number; next_expiry: number }>('SELECT * FROM total');
    // A shorter age applies at once, but only to the project whose policy it is.
    const shorten = 'UPDATE calls SET expires_at = started_at + ?1 WHERE project = ?2 AND expires_at > started_at + ?1';
    const isShortened = this.#database.statement(shorten).run(maxAgeMs, current?.project ?? '').changes > 0;
    if (!total || (total.bytes <= maxBytes && total.next_expiry > now && !isShortened)) return;

    const contents = this.#all<{ id: string; bytes: number; expires_at: number }>(
      'SELECT * FROM contents ORDER BY expires_at DESC',
    );
    const sizes = new Map(contents.map(({ id, bytes }) => [id, bytes]));
    // Room goes to this call, then to those that may still be running, then to the newest.
    const order = 'id = ? DESC, ended_at IS NULL AND started_at > ? DESC, started_at DESC';
    const calls = this.#all<{ id: string; bytes: number; needs: string; expires_at: number }>(
      `SELECT id, bytes, needs, expires_at FROM calls ORDER BY ${order}`,
      current?.id ?? '',
      now - 600_000,
    );
    const room = total.bytes > maxBytes ? maxBytes * SWEEPS_TO : maxBytes;
    const kept = new Set<string>();
    let [used, nextExpiry, isFull] = [0, NEVER, false];
    for (const { id, bytes, needs, expires_at } of calls) {
      const fresh = (JSON.parse(needs) as string[]).filter((content) => !kept.has(content));
      const more = fresh.reduce((sum, content) => sum + (sizes.get(content) ?? 0), bytes);
      isFull ||= id !== current?.id && expires_at > now && used + more > room;
      if (id !== current?.id && (isFull || expires_at <= now)) this.#delete(id);
      else {
        for (const content of fresh) kept.add(content);
        [used, nextExpiry] = [used + more, Math.min(nextExpiry, expires_at)];
      }
    }
    // What no call needs is kept only to spare the next one a copy.
    for (const { id, bytes, expires_at } of contents.filter((content) => !kept.has(content.id))) {
      if (expires_at > now && !isShortened && used + bytes <= room) {
        kept.add(id);
        [used, nextExpiry] = [used + bytes, Math.min(nextExpiry, expires_at)];
      } else this.#run('DELETE FROM contents WHERE id = ?', id);
    }
    this.#run('DELETE FROM seen WHERE content NOT IN (SELECT id FROM contents)');
    this.#run(
      'UPDATE total SET bytes = ?, next_expiry = ?',
      used,
      Math.max(nextExpiry, now + Math.min(maxAgeMs / 100, 3_600_000)),
    );
    this.#all('PRAGMA incremental_vacuum');
    this.#hasSwept = true;
  }

  /** Files go only once their rows have, so that a kill between the two leaves no row without its file. */
  #removeUnlisted(): void {
    if (!this.#hasSwept) return;
    this.#hasSwept = false;
    this.#database.transaction(() => {
      const kept = new Set(this.#all<{ id: string }>('SELECT id FROM contents').map(({ id }) => id));
      for (const id of namesIn(join(this.folder, 'contents')))
        if (!kept.has(id)) rmSync(pathOfContent(this.folder, id), { force: true });
    });
    this.#all('PRAGMA wal_checkpoint(TRUNCATE)');
  }

  #emptied(): void {
    for (const table of ['contents', 'seen']) this.#run(`DELETE FROM ${table}`);
  }

  #delete(id: string): void {
    this.#run('UPDATE total SET bytes = bytes - coalesce((SELECT bytes FROM calls WHERE id = ?), 0)', id);
    this.#run('DELETE FROM calls WHERE id = ?', id);
  }

  #run(sql: string, ...values: (string | number | null)[]): void {
    this.#database.statement(sql).run(...values);
  }

  #all<Row = { body: string; undone: SavedCall['undone'] | null }>(sql: string, ...values: (string | number)[]): Row[] {
    return this.#database.read(() => this.#database.statement(sql).all(...values)) as Row[];
  }
}

function callOf({ body, undone }: { body: string; undone: SavedCall['undone'] | null }): SavedCall {
  return { ...JSON.parse(body), undone: undone ?? undefined };
}
