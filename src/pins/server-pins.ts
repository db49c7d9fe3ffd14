import type { FactFinding } from '../facts/types.ts';
import { at } from '../shared/json.ts';
import { Recent } from '../shared/recent.ts';
import { findingOf, REJECTED_REASON } from '../shared/rules.ts';
import type { Store } from '../store/store.ts';
import { canonical } from './canonical.ts';
import type { LockVerdict, ServerLock } from './lock/server-lock.ts';
import { isRejected } from './review.ts';
import { findingsOf, INSTRUCTIONS, type PinOwner, poisonIn, type Standing } from './standing.ts';

export interface Page {
  readonly cursor: unknown;
  readonly nextCursor: unknown;
  readonly tools: readonly unknown[];
}

interface ServerRow {
  readonly pages: number;
  readonly complete: number;
  readonly revision: string;
}

interface PinRow {
  readonly pinned: string | null;
  readonly offered: string | null;
}

const MAX_CURSORS = 1000;
const ADD_SERVER = `INSERT INTO pinned_servers (key, name, pages, complete, revision)
  VALUES (?, ?, 0, 0, hex(randomblob(8))) ON CONFLICT DO NOTHING`;
const PUT_PIN = 'INSERT OR REPLACE INTO pins (server, name, pinned, offered) VALUES (?, ?, ?, ?)';

/**
 * One server's pins, as one process sees them. What this copy of the server offers is kept here and not read back
 * from the store, because another process may be running another version of it.
 */
export class ServerPins {
  readonly #state: Store;
  readonly #owner: PinOwner;
  #lock: ServerLock | undefined;
  readonly #standings = new Map<string, Standing>();
  /** The tools whose latest offer could not be compared with their pins, and why. */
  readonly #unreviewed = new Map<string, unknown>();
  /** Called once, when a page of tools is just as it was pinned. */
  onMatch: (() => void) | undefined;
  readonly #pageNumbers = new Recent<unknown, number>(MAX_CURSORS);
  #revision: string | undefined;

  constructor(state: Store, owner: PinOwner) {
    this.#state = state;
    this.#owner = owner;
  }

  get owner(): PinOwner {
    return this.#owner;
  }

  get key(): string {
    return this.#owner.key;
  }

  /** Before the first list. */
  holdTo(lock: ServerLock | undefined): void {
    this.#lock = lock;
  }

  /** One standing for each tool of the page, in order. Tools of a page that was never seen before are pinned. */
  reviewPage({ cursor, nextCursor, tools }: Page): Standing[] {
    const number = cursor === undefined ? 0 : (this.#pageNumbers.get(cursor) ?? -1);
    const isLast = typeof nextCursor !== 'string';
    if (!isLast) this.#pageNumbers.set(nextCursor, number + 1);
    // A server that lists nothing until it is signed in has not been seen yet.
    if (tools.length === 0 && number === 0) return [];
    const offers = tools.map((tool) => ({ name: nameOf(tool), offered: canonical(tool) }));
    const isFirstSight = (server: ServerRow): boolean => {
      // Counted by page, so that a list which never ends cannot keep its first sight open.
      if (server.complete || (number < server.pages && server.pages > 0)) return false;
      const update = this.#state.statement('UPDATE pinned_servers SET pages = ?, complete = ? WHERE key = ?');
      update.run(number + 1, Number(isLast), this.#owner.key);
      return true;
    };
    try {
      const standings = this.#review(offers, isFirstSight);
      if (standings.length > 0 && standings.every(({ pinned, offered }) => pinned === offered)) {
        this.onMatch?.();
        this.onMatch = undefined;
      }
      return standings;
    } catch (error) {
      for (const { name } of offers) this.#unreviewed.set(name, error);
      throw error;
    }
  }

  /** Having none is pinned too, so that instructions which appear later are a change. */
  reviewInstructions(instructions: unknown): Standing {
    const offer = { name: INSTRUCTIONS, offered: canonical(instructions ?? '') };
    return this.#review([offer], () => true)[0] as Standing;
  }

  get hasWaiting(): boolean {
    return [...this.#standings.values()].some(({ pinned, offered }) => pinned !== offered);
  }

  wasListed(name: string): boolean {
    return this.#standings.has(name);
  }

  isUnreviewed(name: string): boolean {
    return this.#unreviewed.has(name);
  }

  /** Where this server did not list the tool, what any process last saw waiting for review stands in. */
  standingOf(name: string): Standing | undefined {
    // A locked store can still be read, and would answer for a definition that is no longer the one offered.
    if (this.isUnreviewed(name)) throw this.#unreviewed.get(name);
    const standing = this.#standings.get(name);
    if (standing && standing.pinned === standing.offered) return standing;
    // Accepting it on this machine does not change the lock.
    if (standing?.drift) return standing;
    const row = this.#state.read(() => this.#pinOf(name));
    // Someone may have accepted it a moment ago.
    if (standing) return { ...standing, pinned: row?.pinned ?? undefined };
    return row?.offered ? { name, pinned: row.pinned ?? undefined, offered: row.offered } : undefined;
  }

  /** Takes what a wrapper last saw of a tool as if the server had listed it. */
  recall(name: string): Standing | undefined {
    const row = this.#state.read(() => this.#pinOf(name));
    const offered = row?.offered ?? row?.pinned;
    if (offered) this.#standings.set(name, { name, offered, pinned: row?.pinned ?? undefined });
    return this.#standings.get(name);
  }

  isRejected(standing: Standing): boolean {
    return standing.pinned !== standing.offered && isRejected(this.#state, this.#owner.key, standing);
  }

  /** A definition that a person rejected is refused, and not asked about again. */
  findingsOf(standing: Standing, stops: (finding: FactFinding) => boolean): FactFinding[] {
    const findings = findingsOf(standing, stops);
    if (!this.isRejected(standing)) return findings;
    const rejection = { reason: REJECTED_REASON, evidence: 'until it is accepted by name', about: {} };
    return [{ ...findingOf(findings[0]?.ruleId ?? 'tool-rug-pull', ''), ...rejection }, ...findings];
  }

  /** Whether a person has accepted, rejected or reset something since the last look, or the lock has changed. */
  wasRevised(): boolean {
    if (this.#lock?.wasRevised()) return true;
    if (this.#revision === undefined) return false;
    if (this.#state.read(() => this.#serverRow())?.revision === this.#revision) return false;
    this.#revision = undefined;
    return true;
  }

  #review(offers: readonly Omit<Standing, 'pinned'>[], isFirstSight: (server: ServerRow) => boolean): Standing[] {
    const { key, name: serverName } = this.#owner;
    const seen = new Set<string>();
    const verdicts = offers.map(({ name, offered }) => this.#lock?.verdictOn(name, offered));
    const atHome =
      this.#unchanged(offers) ??
      this.#state.transaction(() => {
        this.#state.statement(ADD_SERVER).run(key, serverName);
        const server = this.#serverRow() as ServerRow;
        this.#revision ??= server.revision;
        const isFirst = isFirstSight(server);
        return offers.map(({ name, offered }, index) => {
          const row = this.#pinOf(name);
          const verdict = verdicts[index];
          const isClean = (): boolean => !poisonIn({ name, offered, pinned: undefined });
          const trusts = (row ? row.pinned === null && row.offered === null : isFirst) && isClean();
          const standing = { name, offered, pinned: trusts ? offered : (row?.pinned ?? undefined) };
          // What the lock holds back is not pinned. An empty row keeps its first sight open.
          if (trusts && verdict && 'locked' in verdict) {
            if (!row) this.#state.statement(PUT_PIN).run(key, name, null, null);
            return standing;
          }
          // The home's pin stays as it is, for other projects.
          const isOverridden = verdict?.kind === 'vouched' && standing.pinned !== offered && isClean();
          if (isOverridden && !this.isRejected(standing)) {
            if (row?.offered === offered) this.#withdraw(name, row);
            return { name, offered, pinned: offered };
          }
          // Instructions that disappear are no change, any more than a tool that does.
          if (name === INSTRUCTIONS && offered === '""') standing.offered = standing.pinned ?? offered;
          // Of two entries with one name, the one that differs counts.
          const waiting = standing.offered === standing.pinned ? null : offered;
          if (waiting === null && seen.has(name)) return standing;
          seen.add(name);
          if (trusts || row?.offered !== waiting)
            this.#state.statement(PUT_PIN).run(key, name, standing.pinned ?? null, waiting);
          return standing;
        });
      });
    const standings = atHome.map((home, index) => underLock(home, verdicts[index]));
    for (const { name } of standings) {
      this.#standings.delete(name);
      this.#unreviewed.delete(name);
    }
    for (const standing of standings) {
      const counts = standing.pinned !== standing.offered || !this.#standings.has(standing.name);
      if (counts && standing.name !== INSTRUCTIONS) this.#standings.set(standing.name, standing);
    }
    return standings;
  }

  /** The usual case, which needs no write and so waits for no lock. */
  #unchanged(offers: readonly Omit<Standing, 'pinned'>[]): Standing[] | undefined {
    return this.#state.read(() => {
      const server = this.#serverRow();
      const isPinned = ({ name, offered }: Omit<Standing, 'pinned'>): boolean => {
        const row = this.#pinOf(name);
        return row?.pinned === offered && row.offered === null;
      };
      if (!server?.complete || !offers.every(isPinned)) return undefined;
      this.#revision ??= server.revision;
      return offers.map((offer) => ({ ...offer, pinned: offer.offered }));
    });
  }

  /** Nothing is left to review. An empty row would open the tool's first sight again. */
  #withdraw(name: string, { pinned }: PinRow): void {
    if (pinned === null) this.#state.statement('DELETE FROM pins WHERE server = ? AND name = ?').run(this.key, name);
    else this.#state.statement(PUT_PIN).run(this.key, name, pinned, null);
  }

  #serverRow(): ServerRow | undefined {
    return this.#state.statement('SELECT * FROM pinned_servers WHERE key = ?').get(this.#owner.key);
  }

  #pinOf(name: string): PinRow | undefined {
    return this.#state.statement('SELECT * FROM pins WHERE server = ? AND name = ?').get(this.#owner.key, name);
  }
}

/** A stranger's text must not reach the model, so only a trusted lock's definition is shown in the offer's place. */
function underLock(home: Standing, verdict: LockVerdict | undefined): Standing {
  if (!verdict || !('locked' in verdict)) return home;
  const { locked, isTrusted, kind } = verdict;
  const isShown = locked !== undefined && isTrusted && !poisonIn({ ...home, offered: locked });
  const pinned = isShown ? locked : home.pinned === home.offered ? undefined : home.pinned;
  return { ...home, pinned, drift: { locked, isUnreadable: kind === 'unreadable', home } };
}

function nameOf(tool: unknown): string {
  const name = at(tool, 'name');
  return typeof name === 'string' && name !== INSTRUCTIONS ? name : '(unnamed)';
}
