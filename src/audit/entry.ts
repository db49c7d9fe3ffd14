import type { Action, Category, Decision, Finding, Mode, Party } from '../shared/types.ts';

/** What stays the same for one process. */
export interface Run {
  readonly runId: string;
  readonly server: string;
  readonly agent: string;
  readonly session: string;
  /** The engine that the server runs in. */
  readonly confined?: string | undefined;
}

/** `decision` is any later word on a held call, such as a person's answer or the client's cancellation. `pruning` is of no call. */
export type Phase = 'request' | 'decision' | 'webhook_result' | 'response' | 'pruning';

/** One step in the life of a call, before redaction. The log bounds and redacts every field. */
export interface AuditEntry {
  readonly callId: string;
  readonly phase: Phase;
  readonly method: string;
  readonly tool: string;
  readonly party?: Party;
  readonly profile: string;
  readonly mode: Mode;
  readonly decision: Decision;
  /** The strictest thing that the policy or a guard asked for. In `observe` it is not carried out. */
  readonly action: Action;
  readonly categories?: readonly Category[];
  readonly ruleIds: readonly string[];
  readonly reason?: string;
  readonly findings?: readonly Finding[];
  /** For a request, the time spent deciding; for later phases, the time since the request. */
  readonly durationMs: number;
  readonly arguments?: unknown;
  /** The reply's `result` or `error`, as parsed. */
  readonly result?: unknown;
  /** What it takes to decide the call again. The same object for as long as nothing in it changes. */
  readonly context?: object | undefined;
  readonly clearance?: Clearance | undefined;
}

/** What was asked about a held call, and what came of it. These names are public. */
export interface Clearance {
  readonly judge?: object;
  readonly webhook?: { readonly outcome: string };
  readonly approval?: {
    /** Left out where no person is known to have answered. */
    readonly granted?: boolean;
    readonly approver?: string;
    readonly choice?: string;
    /** The call had been refused by then. */
    readonly late?: true;
  };
  /** The engine that ran the command, or `host`. */
  readonly sandbox?: string;
}
