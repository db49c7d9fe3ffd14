// What is kept of each call, in a database of its own: deleting the folder erases all of it, and nothing else.
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { realLocation } from '../facts/locations.ts';
import { UNDO_LIMITS, type UndoLimits } from '../shared/types.ts';
import { believedTime } from '../store/clock-readings.ts';
import { Store, unlessUnusable } from '../store/store.ts';
import { type Bytes, toBytes } from './bytes.ts';
import { type Incoming, pathOfContent, roomFor } from './contents.ts';
import { Git } from './git/run.ts';
import { dropViews } from './git/view.ts';
import { removeUnlisted, sweepIfDue } from './sweep.ts';
import type { Entry, SavedCall } from './types.ts';

/** A content that a save took for stored has been cleaned up since. */
export class Gone extends Error {}

/** Append only. `total` spares a sum over everything at each save. */
const MIGRATIONS = [
  `CREATE TABLE calls (
     id TEXT PRIMARY KEY, project TEXT NOT NULL, started_at INTEGER NOT NULL, ended_at INTEGER,
     expires_at INTEGER NOT NULL, undone TEXT, bytes INTEGER NOT NULL, needs TEXT NOT NULL, body TEXT NOT NULL
   );
   CREATE INDEX calls_by_start ON calls (started_at);
   CREATE INDEX calls_by_end ON calls (ended_at);
   CREATE INDEX calls_by_lifetime ON calls (project, expires_at - started_at);
   CREATE TABLE contents (id TEXT PRIMARY KEY, bytes INTEGER NOT NULL, expires_at INTEGER NOT NULL) WITHOUT ROWID;
   CREATE TABLE seen (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, content TEXT NOT NULL) WITHOUT ROWID;
   CREATE TABLE total (bytes INTEGER NOT NULL, next_expiry INTEGER NOT NULL);
   INSERT INTO total VALUES (0, 0);`,
];
const INSERT_CALL = `INSERT INTO calls (rowid, id, project, started_at, ended_at, expires_at, bytes, needs, body)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`;
const SEEN_ROW_BYTES = 256;

export function openUndo(home: string): Store {
  return new Store({ path: join(home, 'undo', 'undo.db'), applicationId: 0x50_43_55_4e, migrations: MIGRATIONS });
}

export class UndoStore {
  readonly folder: string;
  readonly git: Git;
  /** What Portcullis itself writes while a call runs. It may lie in a project, and is never the call's doing. */
  readonly ownPaths: ReadonlySet<Bytes>;
  readonly #database: Store;
  /** Files that were read since the last commit. */
  #read: [path: Bytes, stamp: string, content: string][] = [];

  constructor(home: string, logs: readonly string[] = []) {
    this.folder = join(home, 'undo');
    const own = [this.folder, join(home, 'state.db'), ...logs].map((path) => toBytes(realLocation(path)));
    this.ownPaths = new Set(own.flatMap((path) => [path, `${path}-wal`, `${path}-shm`]));
    this.git = new Git(join(this.folder, 'git'));
    this.#database = openUndo(home);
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
    return this.#all('SELECT body, undone FROM calls WHERE id = ? AND expires_at > ?', id, this.#now()).map(callOf)[0];
  }

  /** The newest first, by the order of saving, which no clock can upset. */
  ids(): { id: string; project: Bytes }[] {
    return this.#all('SELECT id, project FROM calls WHERE expires_at > ? ORDER BY rowid DESC', this.#now());
  }

  /** Those that are known to have changed something. */
  changing(): { id: string; undone: SavedCall['undone'] | null }[] {
    const query = 'SELECT id, undone FROM calls WHERE (ended_at NOT NULL OR undone NOT NULL) AND expires_at > ?';
    return this.#all(query, this.#now());
  }

  /** The other calls that began after one moment or ended after another, but for those dated in the future. */
  since(id: string, begunAfter: number, endedAfter: number): SavedCall[] {
    const query =
      'SELECT body, undone FROM calls WHERE id != ? AND (started_at BETWEEN ? AND ? OR ended_at BETWEEN ? AND ?)';
    return this.#all(query, id, begunAfter, Date.now(), endedAfter, Date.now()).map(callOf);
  }

  savedAfter(id: string): SavedCall[] {
    return this.#all('SELECT body, undone FROM calls WHERE rowid > (SELECT rowid FROM calls WHERE id = ?)', id).map(
      callOf,
    );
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
    const work = (): boolean | undefined => {
      // The person may have deleted the contents alone.
      if (mkdirSync(join(this.folder, 'contents'), { recursive: true, mode: 0o700 })) this.#emptied();
      const lacking = this.#all<{ value: string }>(
        'SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM contents)',
        needed,
      );
      if (lacking.some(({ value }) => !incoming.waiting.has(value))) return undefined;
      // Its end leaves a call where its start put it.
      const [known] = call.endedAt ? this.#all<{ rowid: number }>('SELECT rowid FROM calls WHERE id = ?', call.id) : [];
      this.#delete(call.id);
      let added = body.length + needed.length;
      const row = [call.id, call.project, call.startedAt, call.endedAt ?? null, call.expiresAt, added, needed, body];
      this.#run(INSERT_CALL, known?.rowid ?? null, ...row);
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
      return sweepIfDue(this.#database, limits, call);
    };
    let hasSwept: ReturnType<typeof work>;
    try {
      hasSwept = this.#database.transaction(work);
    } catch (error) {
      // On a full disk, what was moved in would keep it full.
      if (incoming.waiting.size > 0) unlessUnusable(() => removeUnlisted(this.#database, this.folder));
      throw error;
    }
    if (hasSwept === undefined) throw new Gone('a saved content was cleaned up meanwhile');
    if (hasSwept) removeUnlisted(this.#database, this.folder);
  }

  sweep(limits: UndoLimits): void {
    const hasSwept = this.#database.transaction(() => sweepIfDue(this.#database, limits, undefined));
    if (hasSwept) removeUnlisted(this.#database, this.folder);
    dropViews(this.git, undefined);
  }

  /** What a leap of the clock has not erased, it does not hide either. */
  #now(): number {
    return believedTime(this.#database, UNDO_LIMITS.maxAgeMs);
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
