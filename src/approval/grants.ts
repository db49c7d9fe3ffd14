import { hash } from 'node:crypto';
import { isRunning } from '../store/dashboards.ts';
import { Scoped } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';
import type { Answer, Approver, Asker } from './answers.ts';

/** One rule on one target. `key` is a digest of all that makes it that target, and `target` is redacted. */
export interface Cover {
  readonly key: string;
  readonly ruleId: string;
  readonly target: string;
}

/** What a yes for the conversation or run would grant, and to whom. */
export interface Offer {
  readonly scope: string;
  /** The process that asks. A run ends with it. */
  readonly pid: number;
  readonly covers: readonly Cover[];
}

/** These names are public: `approvals grants --json` prints them. */
export interface Grant extends Asker {
  readonly id: string;
  readonly ruleId: string;
  readonly target: string;
  readonly server: string;
  /** The call that was asked about. */
  readonly callId: string;
  readonly approver: Approver;
  readonly expiresAt: string;
}

type Stored = Omit<Grant, 'id' | 'expiresAt'> & { readonly pid: number };

/** Nothing tells us that a conversation is over, and one that is resumed after so long is asked again. */
const GRANT_MS = 7 * 86_400_000;

/** The yeses that outlast their call. */
export class Grants {
  readonly #state: Store;
  readonly #grants: Scoped<Stored>;

  constructor(state: Store) {
    this.#state = state;
    this.#grants = new Scoped(state, 'target-grant', GRANT_MS);
  }

  give({ scope, pid, covers }: Offer, asked: Asker & Pick<Grant, 'server' | 'callId'>, { approver }: Answer): void {
    const { server, callId, client, project, conversation, runId } = asked;
    const given = { server, callId, client, project, conversation, runId, approver, pid };
    this.#state.transaction(() => {
      for (const { key, ruleId, target } of covers) this.#grants.set(scope, key, { ruleId, target, ...given });
    });
  }

  /** False for no covers at all: what has no target is never granted. */
  cover(scope: string, covers: readonly Cover[]): boolean {
    return covers.length > 0 && covers.every(({ key }) => this.#grants.get(scope, key));
  }

  open(): Grant[] {
    return this.#grants.all().flatMap(({ scope, key, value: { pid, ...grant }, expiresAt }) => {
      const isOver = grant.conversation === undefined && !isRunning(pid);
      return isOver ? [] : { id: idOf(scope, key), ...grant, expiresAt: new Date(expiresAt).toISOString() };
    });
  }

  /** Undefined where there is no such grant. */
  revoke(id: string): Omit<Grant, 'expiresAt'> | undefined {
    const found = this.#grants.all().find(({ scope, key }) => idOf(scope, key) === id);
    return found && this.#grants.delete(found.scope, found.key) ? { id, ...found.value } : undefined;
  }
}

export function describeCover({ target, ruleId }: Pick<Cover, 'target' | 'ruleId'>): string {
  return `${target} (${ruleId})`;
}

function idOf(scope: string, key: string): string {
  return hash('sha256', `${scope}\n${key}`).slice(0, 10);
}
