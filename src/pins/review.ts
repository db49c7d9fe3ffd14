// What a person does with pins, across all servers.
import { hash } from 'node:crypto';
import { Scoped } from '../store/scoped.ts';
import { wakeWrappers } from '../store/state.ts';
import type { Store } from '../store/store.ts';
import { INSTRUCTIONS, type PinOwner, type Standing } from './standing.ts';

export interface PinnedServer extends PinOwner {
  readonly tools: number;
  readonly waiting: readonly Standing[];
  readonly rejected: readonly Standing[];
}

const REJECTION_MS = 100 * 365 * 86_400_000;
const REVISE = 'UPDATE pinned_servers SET revision = hex(randomblob(8)) WHERE key = ?';

/** The pinned server that a call to this tool would go to: the one so named, or else the only one that has the tool. */
export function ownerOf(state: Store, tool: string, server: string | undefined): PinOwner | undefined {
  const query = `SELECT key, pinned_servers.name FROM pinned_servers JOIN pins ON server = key
    WHERE pins.name = ? AND coalesce(?, pinned_servers.name) = pinned_servers.name LIMIT 2`;
  const owners = state.read(() => state.statement(query).all(tool, server ?? null)) as PinOwner[];
  return owners.length === 1 ? owners[0] : undefined;
}

export function listPins(state: Store): PinnedServer[] {
  const servers = `SELECT key, name, (SELECT count(pinned) FROM pins WHERE server = key AND pins.name != ?) AS tools
    FROM pinned_servers ORDER BY name, key`;
  const waiting = 'SELECT name, pinned, offered FROM pins WHERE server = ? AND offered IS NOT NULL ORDER BY name';
  return state.read(() =>
    (state.statement(servers).all(INSTRUCTIONS) as Omit<PinnedServer, 'waiting' | 'rejected'>[]).map((server) => {
      const rows = state.statement(waiting).all(server.key) as Standing[];
      const offers = rows.map((row) => ({ ...row, pinned: row.pinned ?? undefined }));
      const rejected = new Set(offers.filter((offer) => isRejected(state, server.key, offer)));
      return { ...server, waiting: offers.filter((offer) => !rejected.has(offer)), rejected: [...rejected] };
    }),
  );
}

/** Pins the definition that the person saw. If the server has offered another since, that one goes on waiting. */
export function acceptPin(state: Store, server: string, { name, offered }: Standing): void {
  state.transaction(() => {
    const update = 'UPDATE pins SET pinned = ?, offered = nullif(offered, ?) WHERE server = ? AND name = ?';
    state.statement(update).run(offered, offered, server, name);
    rejectionsIn(state).delete(`server:${server}`, name);
    state.statement(REVISE).run(server);
  });
  wakeWrappers(state);
}

/** Holds for the definition that the person saw. Any other that the server offers waits for review. */
export function rejectPin(state: Store, server: string, { name, offered }: Standing): void {
  state.transaction(() => {
    rejectionsIn(state).set(`server:${server}`, name, hash('sha256', offered));
    state.statement(REVISE).run(server);
  });
  wakeWrappers(state);
}

export function isRejected(state: Store, server: string, { name, offered }: Standing): boolean {
  const digest = rejectionsIn(state).get(`server:${server}`, name);
  return digest !== undefined && digest === hash('sha256', offered);
}

export function resetPins(state: Store, server: string): void {
  state.transaction(() => {
    const rejections = rejectionsIn(state);
    for (const [name] of rejections.entries(`server:${server}`)) rejections.delete(`server:${server}`, name);
    state.statement('DELETE FROM pins WHERE server = ?').run(server);
    state.statement('DELETE FROM pinned_servers WHERE key = ?').run(server);
  });
  wakeWrappers(state);
}

function rejectionsIn(state: Store): Scoped<string> {
  return new Scoped(state, 'rejected-pin', REJECTION_MS);
}
