import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { Store } from './store.ts';

/** Append only: a released step never changes. */
const MIGRATIONS = [
  `CREATE TABLE trusted_files (path TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;
   CREATE TABLE spent_rules (digest TEXT PRIMARY KEY, spent_at INTEGER NOT NULL) WITHOUT ROWID;`,
  `CREATE TABLE pinned_servers (
     key TEXT PRIMARY KEY, name TEXT NOT NULL, pages INTEGER NOT NULL, complete INTEGER NOT NULL, revision TEXT NOT NULL
   ) WITHOUT ROWID;
   CREATE TABLE pins (server TEXT NOT NULL, name TEXT NOT NULL, pinned TEXT, offered TEXT, PRIMARY KEY (server, name));
   CREATE TABLE taint (
     id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, server TEXT NOT NULL, tool TEXT NOT NULL,
     location TEXT NOT NULL, call_id TEXT NOT NULL, seen_at INTEGER NOT NULL, fragments INTEGER NOT NULL,
     running INTEGER NOT NULL, hashes BLOB
   );
   CREATE TABLE taint_key (key TEXT NOT NULL);
   INSERT INTO taint_key VALUES (hex(randomblob(16)));`,
  `CREATE TABLE approvals (
     id TEXT PRIMARY KEY, binding TEXT NOT NULL, prompt TEXT NOT NULL, created_at INTEGER NOT NULL,
     waits_until INTEGER NOT NULL, expires_at INTEGER NOT NULL, choice TEXT, approver TEXT
   );`,
  'CREATE TABLE parsed_policies (path TEXT PRIMARY KEY, digest TEXT NOT NULL, parsed TEXT NOT NULL)',
  `CREATE TABLE dashboards (
     port INTEGER PRIMARY KEY, pid INTEGER, log TEXT NOT NULL, token TEXT NOT NULL, called INTEGER NOT NULL DEFAULT 0
   );`,
];

/** Append only too. A wrapper of an earlier version may be using the file, so none may change what it relies on. */
const ADDITIONS = {
  scoped: `CREATE TABLE scoped (
      scope TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, expires_at INTEGER NOT NULL,
      PRIMARY KEY (scope, kind, key)
    ) WITHOUT ROWID;
    CREATE INDEX scoped_by_expiry ON scoped (expires_at);`,
  call_counts: `CREATE TABLE call_counts (
      scope TEXT NOT NULL, pattern TEXT NOT NULL, made_at INTEGER NOT NULL, expires_at INTEGER NOT NULL
    );
    CREATE INDEX call_counts_by_scope ON call_counts (scope, pattern, made_at);
    CREATE INDEX call_counts_by_expiry ON call_counts (expires_at);`,
  taint_folds: `ALTER TABLE taint ADD COLUMN conversation TEXT;
    CREATE INDEX taint_by_kind ON taint (kind, seen_at);
    CREATE INDEX taint_by_conversation ON taint (kind, conversation, seen_at);
    CREATE TABLE taint_folds (up_to INTEGER PRIMARY KEY, buckets TEXT NOT NULL);
    CREATE TABLE taint_buckets (
      bucket INTEGER NOT NULL, up_to INTEGER NOT NULL, records BLOB NOT NULL, PRIMARY KEY (bucket, up_to)
    ) WITHOUT ROWID;`,
  taint_upkeep: `ALTER TABLE taint ADD COLUMN checks BLOB;
    CREATE TABLE taint_upkeep (compacted_up_to INTEGER NOT NULL, ahead_up_to INTEGER, ahead_since INTEGER);
    INSERT INTO taint_upkeep VALUES (0, NULL, NULL);`,
  // A file that has a version already was made by a release that kept no policy, though its home had one.
  kept_policies: `CREATE TABLE kept_policies (path TEXT PRIMARY KEY, text TEXT NOT NULL);
    INSERT INTO kept_policies SELECT '', '' FROM pragma_user_version WHERE user_version > 0;`,
};

/** What all wrappers and hooks share. It is apart from the log, so that deleting the log resets nothing. */
export function openState(home: string): Store {
  const path = join(home, 'state.db');
  return new Store({
    path,
    applicationId: 0x50_43_53_54,
    migrations: MIGRATIONS,
    additions: ADDITIONS,
    witness: witnessOf(path),
  });
}

export function witnessOf(statePath: string): string {
  return `${statePath}-made`;
}

/** For a person's decision. Idle wrappers watch the witness, since every call of every process writes to the database. */
export function wakeWrappers(state: Store): void {
  try {
    utimesSync(witnessOf(state.path), new Date(), new Date());
  } catch {
    // They learn of it at their next call.
  }
}
