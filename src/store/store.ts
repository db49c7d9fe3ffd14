import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  realpathSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type { DatabaseSyncInstance, StatementSyncInstance } from '@photostructure/sqlite';
import { messageOf, UserError } from '../shared/errors.ts';
import { describeHolder, findLockHolder, type LockHolder } from './lock-holder.ts';
import { releaseClosedFiles } from './release.ts';
import { openDatabase } from './sqlite.ts';
import { deferSuspension } from './suspend.ts';

export interface StoreOptions {
  readonly path: string;
  /** Tells our files apart from each other and from a stranger's database. */
  readonly applicationId: number;
  /** The file's `user_version` counts how many of these it has had. */
  readonly migrations: readonly string[];
  /**
   * Steps that an earlier version can overlook, each under the name of a table or index that it makes. They leave
   * `user_version` alone, so a wrapper that was started before an upgrade goes on working.
   */
  readonly additions?: Readonly<Record<string, string>>;
  /** A file whose presence says that the database was made. With it, an empty database is a damaged one. */
  readonly witness?: string;
}

/** A database that cannot be used now. The next use tries again. */
export class StoreError extends UserError {
  readonly isLocked: boolean;
  /** Who has the lock, where that can be told. */
  readonly holder: LockHolder | undefined;

  constructor(message: string, cause?: unknown, holder?: LockHolder) {
    super(holder ? `${message}. ${describeHolder(holder)}` : message, { cause });
    this.isLocked = isBusy(cause);
    this.holder = holder;
  }
}

/** For work that can be done without. Whatever really needs the store reports its trouble. */
export function unlessUnusable<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof StoreError) return undefined;
    throw error;
  }
}

interface Connection {
  readonly database: DatabaseSyncInstance;
  readonly statements: Map<string, StatementSyncInstance>;
  readonly inode: number;
  readonly walPath: string;
  walInode?: number | undefined;
}

const LOCK_WAIT_MS = 5000;
/** Waiting blocks the whole relay, so a lock that outlasted one full wait gets only a glance from later calls. */
const STUCK_LOCK_WAIT_MS = 50;
const SQLITE_BUSY = 5;
const LONGEST_LEFT_WAL = 2 ** 18;

/** One SQLite file that many processes share. It opens on first use, and again after any failure. */
export class Store {
  /** Grows with what SQLite's `data_version` leaves out: our own commits, and a change of connection. */
  ownVersion = 0;
  readonly #options: StoreOptions;
  #connection: Connection | undefined;
  #lockWaitMs = LOCK_WAIT_MS;
  #fsync = false;
  #isFresh = false;

  constructor(options: StoreOptions) {
    this.#options = options;
  }

  get path(): string {
    return this.#options.path;
  }

  /** Whether this process found no file, and made one. */
  get isFresh(): boolean {
    return this.#isFresh;
  }

  /** By its witness, so it holds also while the file cannot be read. */
  get wasMade(): boolean {
    return this.#options.witness !== undefined && existsSync(this.#options.witness);
  }

  /** Without it a commit survives our death, but not the machine's. */
  useFsync(fsync: boolean): void {
    if (fsync !== this.#fsync) this.close();
    this.#fsync = fsync;
  }

  /** Prepared once. For use inside `read` or `transaction`. */
  statement(sql: string): StatementSyncInstance {
    if (!this.#connection) throw new Error('a statement was used outside read() and transaction()');
    const { database, statements } = this.#connection;
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    return statement;
  }

  /** For work that needs no lock of its own: each statement sees one committed state. */
  read<Result>(work: () => Result): Result {
    if (this.#connection?.database.isTransaction) return work();
    try {
      this.#connect();
      return work();
    } catch (error) {
      if (isBusy(error)) this.#lockWaitMs = STUCK_LOCK_WAIT_MS;
      this.close();
      if (error instanceof StoreError) throw error;
      const holder = isBusy(error) ? findLockHolder(this.path) : undefined;
      throw new StoreError(`${this.path}: ${messageOf(error)}`, error, holder);
    }
  }

  /** All of `work` is committed, or none. Inside another transaction it is part of that one. */
  transaction<Result>(work: () => Result): Result {
    if (this.#connection?.database.isTransaction) return work();
    return this.read(() => {
      this.statement('BEGIN IMMEDIATE').run();
      this.#checkStillOurs();
      const result = work();
      this.statement('COMMIT').run();
      this.ownVersion++;
      if (this.#lockWaitMs !== LOCK_WAIT_MS) this.#connection?.database.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}`);
      this.#lockWaitMs = LOCK_WAIT_MS;
      return result;
    });
  }

  /**
   * For a process that ends at once, in place of `close`, which would wait for the disk every time. The next process to
   * open the file alone reads its whole write-ahead log, and only one that lives on ever starts that afresh.
   */
  leave(): void {
    const { database, walPath } = this.#connection ?? {};
    if (!database || !walPath || (statSync(walPath, { throwIfNoEntry: false })?.size ?? 0) < LONGEST_LEFT_WAL) return;
    unlessUnusable(() => this.read(() => database.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)')));
  }

  close(): void {
    const database = this.#connection?.database;
    this.#connection = undefined;
    this.ownVersion++;
    if (database) releaseClosedFiles();
    try {
      // SQLite puts off closing until the statements are garbage collected, and would keep the lock so long.
      if (database?.isTransaction) database.exec('ROLLBACK');
    } finally {
      database?.close();
    }
  }

  #connect(): void {
    const present = statSync(this.path, { throwIfNoEntry: false });
    // A commit to a file that was deleted or replaced succeeds, and is lost.
    if (this.#connection && present?.ino === this.#connection.inode) {
      if (present.size > 0) return;
      throw new StoreError(`${this.path}: the file was emptied while it was in use`);
    }
    if (!present) this.#completeMovedFile();
    this.close();
    deferSuspension();
    if (!statSync(this.path, { throwIfNoEntry: false })) {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      if (this.#options.witness) rmSync(this.#options.witness, { force: true });
      // SQLite would make the file readable to everyone. Its side files copy this mode.
      closeSync(openSync(this.path, 'a', 0o600));
      this.#isFresh = true;
    }
    const inode = statSync(this.path).ino;
    const database = openDatabase(this.path, this.#lockWaitMs);
    const file = realpathSync.native(this.path);
    this.#connection = { database, statements: new Map(), inode, walPath: `${file}-wal` };
    // SQLite falls back to reading only, and stays with that when the disk can be written again.
    if (['', '-wal', '-shm'].some((ending) => isReadOnly(file + ending))) setImmediate(() => this.close());
    if (this.#stepsDue().length > 0) this.#migrate(database);
    // On macOS a plain fsync leaves the data in the drive's cache.
    database.exec(this.#fsync ? 'PRAGMA synchronous = FULL; PRAGMA fullfsync = ON' : 'PRAGMA synchronous = NORMAL');
    this.#connection.walInode = inodeOf(this.#connection.walPath);
  }

  /** SQLite notices neither of these under an open connection, and would commit what nobody can read. */
  #checkStillOurs(): void {
    const { walPath, walInode } = this.#connection as Connection;
    if (inodeOf(walPath) !== walInode) throw new StoreError(`${this.path}: its -wal file was removed while in use`);
    if (this.statement('PRAGMA user_version').get().user_version > this.#options.migrations.length) this.#version();
  }

  /** The newest commits are in a side file, which did not move with the database and is about to be removed. */
  #completeMovedFile(): void {
    try {
      this.#connection?.database.exec('PRAGMA wal_checkpoint');
    } catch {
      // The old file's trouble must not keep us from the new one.
    }
  }

  /**
   * Other processes keep a deleted database's side files in use, and a new one that adopts them cannot be read.
   * While we hold a read lock on an empty file, nobody can have made side files for it.
   */
  #dropStaleSideFiles(database: DatabaseSyncInstance): void {
    database.exec('BEGIN; SELECT count(*) FROM sqlite_schema');
    if (statSync(this.path).size === 0) {
      if (this.wasMade) {
        throw new StoreError(`${this.path}: the file was emptied. Restore it, or delete it to start afresh`);
      }
      for (const ending of ['-wal', '-shm']) rmSync(realpathSync(this.path) + ending, { force: true });
    }
    database.exec('COMMIT');
  }

  #version(): number {
    const query = `SELECT user_version AS version, application_id AS owner, (SELECT count(*) FROM sqlite_schema) AS objects
      FROM pragma_user_version, pragma_application_id`;
    const { version, owner, objects } = this.statement(query).get() as Record<string, number>;
    if (owner !== this.#options.applicationId && (owner !== 0 || objects !== 0)) {
      throw new StoreError(`${this.path}: this database belongs to something else. Move it away, or name another file`);
    }
    if (Number(version) > this.#options.migrations.length) {
      throw new StoreError(`${this.path}: a newer Portcullis wrote this file. Upgrade this one`);
    }
    return Number(version);
  }

  #stepsDue(): string[] {
    const { migrations, additions = {} } = this.#options;
    const steps = migrations.slice(this.#version());
    const isMade = this.statement('SELECT 1 FROM sqlite_schema WHERE name = ?');
    return [...steps, ...Object.entries(additions).flatMap(([name, step]) => (isMade.get(name) ? [] : step))];
  }

  #migrate(database: DatabaseSyncInstance): void {
    const { applicationId, migrations, witness } = this.#options;
    this.#dropStaleSideFiles(database);
    database.exec('PRAGMA auto_vacuum = INCREMENTAL');
    retryWhileBusy(() => database.exec('PRAGMA journal_mode = WAL'), this.#lockWaitMs);
    database.exec('BEGIN IMMEDIATE');
    // Asked again under the lock, because another process may have been first.
    for (const step of this.#stepsDue()) database.exec(step);
    database.exec(`PRAGMA user_version = ${migrations.length}; PRAGMA application_id = ${applicationId}; COMMIT`);
    if (witness) closeSync(openSync(witness, 'a', 0o600));
  }
}

function inodeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.ino;
}

function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch {
    return existsSync(path);
  }
}

function isBusy(error: unknown): boolean {
  return error instanceof Error && 'errcode' in error && (Number(error.errcode) & 0xff) === SQLITE_BUSY;
}

/** SQLite does not wait by itself when two processes switch a new file to WAL at once. */
function retryWhileBusy(work: () => void, waitMs: number): void {
  for (const deadline = Date.now() + waitMs; ; ) {
    try {
      work();
      return;
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 10);
    }
  }
}
