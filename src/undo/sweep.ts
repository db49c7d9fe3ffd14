// Holds the store to its caps on size and age.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { UndoLimits } from '../shared/types.ts';
import { believedTime, noteReading } from '../store/clock-readings.ts';
import type { Store } from '../store/store.ts';
import { pathOfContent } from './contents.ts';
import { namesIn } from './disk.ts';
import type { SavedCall } from './types.ts';

interface Row {
  readonly id: string;
  readonly bytes: number;
  readonly expires_at: number;
}

/** A sweep leaves this share of the cap, so that the next call needs none. */
const SWEEPS_TO = 0.9;
const MAY_STILL_RUN_MS = 600_000;
const LONGEST_REST_MS = 3_600_000;
/** A shorter age applies at once, but only to the project whose policy it is. */
const SHORTEN = 'UPDATE calls SET expires_at = started_at + ?1 WHERE project = ?2 AND expires_at - started_at > ?1';
/** Room goes to this call, then to those that may still be running, then to the newest. */
const CALLS = `SELECT id, bytes, needs, expires_at FROM calls
  ORDER BY id = ?1 DESC, ended_at IS NULL AND started_at BETWEEN ?2 - ${MAY_STILL_RUN_MS} AND ?2 DESC, rowid DESC`;
/** A call from the future was saved while the clock was ahead, and is older than every call that was stored after it. */
const OUTDATED = `DELETE FROM calls
  WHERE started_at > ? AND rowid < (SELECT max(rowid) FROM calls WHERE expires_at <= ?)`;

/** Inside a transaction. It removes only rows, and says whether it ran. */
export function sweepIfDue(
  database: Store,
  { maxBytes, maxAgeMs }: UndoLimits,
  current: SavedCall | undefined,
): boolean {
  noteReading(database, maxAgeMs);
  const [clock, now] = [Date.now(), believedTime(database, maxAgeMs)];
  const total = database.statement('SELECT * FROM total').get();
  const isShortened = database.statement(SHORTEN).run(Math.ceil(maxAgeMs), current?.project ?? '').changes > 0;
  if (total.bytes <= maxBytes && total.next_expiry > now && !isShortened) return false;

  database.statement(OUTDATED).run(clock, now);
  const contents: Row[] = database.statement('SELECT * FROM contents ORDER BY expires_at DESC').all();
  const sizes = new Map(contents.map(({ id, bytes }) => [id, bytes]));
  const calls: (Row & { needs: string })[] = database.statement(CALLS).all(current?.id ?? '', clock);
  const room = total.bytes > maxBytes ? maxBytes * SWEEPS_TO : maxBytes;
  const kept = new Set<string>();
  let [used, nextExpiry, isFull] = [0, Number.MAX_SAFE_INTEGER, false];
  for (const { id, bytes, needs, expires_at } of calls) {
    const fresh = (JSON.parse(needs) as string[]).filter((content) => !kept.has(content));
    const more = fresh.reduce((sum, content) => sum + (sizes.get(content) ?? 0), bytes);
    // An undo that is under way still needs the call that it takes back.
    const isCurrent = id === current?.id || id === current?.undoes;
    isFull ||= !isCurrent && expires_at > now && used + more > room;
    if (!isCurrent && (isFull || expires_at <= now)) database.statement('DELETE FROM calls WHERE id = ?').run(id);
    else {
      for (const content of fresh) kept.add(content);
      [used, nextExpiry] = [used + more, Math.min(nextExpiry, expires_at)];
    }
  }
  // What no call needs is kept only to spare the next one a copy.
  for (const { id, bytes, expires_at } of contents.filter((content) => !kept.has(content.id))) {
    const isInDate = expires_at > now && expires_at <= clock + Math.ceil(maxAgeMs);
    if (isInDate && !isShortened && used + bytes <= room)
      [used, nextExpiry] = [used + bytes, Math.min(nextExpiry, expires_at)];
    else database.statement('DELETE FROM contents WHERE id = ?').run(id);
  }
  database.statement('DELETE FROM seen WHERE content NOT IN (SELECT id FROM contents)').run();
  // Once calls begin to expire, one does so every few seconds.
  const nextSweep = Math.max(nextExpiry, now + Math.min(maxAgeMs / 100, LONGEST_REST_MS));
  database.statement('UPDATE total SET bytes = ?, next_expiry = ?').run(used, nextSweep);
  database.statement('PRAGMA incremental_vacuum').all();
  return true;
}

/** Files go only once their rows have, so that a kill between the two leaves no row without its file. */
export function removeUnlisted(database: Store, folder: string): void {
  database.transaction(() => {
    const kept = new Set(
      database
        .statement('SELECT id FROM contents')
        .all()
        .map(({ id }) => id),
    );
    for (const id of namesIn(join(folder, 'contents')))
      if (!kept.has(id)) rmSync(pathOfContent(folder, id), { force: true });
  });
  database.read(() => database.statement('PRAGMA wal_checkpoint(TRUNCATE)').all());
}
