// What the page and the server say to each other.

import type { PendingApproval } from '../approval/inbox.ts';
import type { AuditRecord } from '../audit/records.ts';
import type { ClientRisk } from '../clients/combinations.ts';
import type { HookReport } from '../clients/hooks/inspect.ts';
import type { ConfigReport } from '../clients/inspect.ts';
import type { Difference } from '../pins/difference.ts';
import type { Action, Finding, Mode } from '../shared/types.ts';
import type { Counts, Mark, Outcome } from './outcome.ts';

/** One line of the timeline. */
export interface CallLine {
  readonly seq: number;
  readonly callId: string;
  readonly timestamp: string;
  readonly server: string;
  readonly tool: string;
  readonly client: string | undefined;
  readonly subagent: string | undefined;
  readonly outcome: Outcome;
  readonly marks: readonly Mark[];
  /** The last word on its question, while it still waited. */
  readonly approval: FullRecord['approval'];
  /** What the rules asked for. */
  readonly action: Action;
  readonly ruleIds: readonly string[];
  /** Its command, path or the like, and then its other arguments. */
  readonly summary: string;
  readonly detail: string;
  /** From the request to the call's last record, where it has a later one. */
  readonly durationMs: number | undefined;
}

export interface CallPage {
  readonly calls: readonly CallLine[];
  /** The `before` or `after` of the next page. */
  readonly next: number | undefined;
}

/** A record, with the members that come from its details. */
export interface FullRecord extends AuditRecord {
  readonly findings?: readonly Finding[];
  readonly judge?: { risk_tier?: string; score?: number; reasoning?: string; cause?: string; flags?: string[] };
  readonly approval?: { granted?: boolean; approver?: string; choice?: string; late?: true } | undefined;
  readonly webhook?: { outcome: string };
  readonly sandbox?: string;
  readonly truncated?: boolean;
}

export interface CallDetail {
  readonly line: CallLine;
  readonly records: readonly FullRecord[];
  /** The calls that its taint findings lead back to, less any that were pruned. */
  readonly sources: readonly CallLine[];
  readonly whose: Whose | undefined;
  readonly advice: CallAdvice | undefined;
}

export interface CallAdvice {
  readonly text: string | undefined;
  /** Whether an exception would let the call through. */
  readonly canExcept: boolean;
}

export interface Whose {
  /** What the filter `conversation` takes. */
  readonly key: string;
  /** Undefined where the client named no conversation, so that the calls are those of a run. */
  readonly id: string | undefined;
  readonly client: string | undefined;
  readonly project: string | undefined;
}

export interface ConversationLine extends Whose {
  readonly servers: readonly string[];
  readonly firstAt: number;
  readonly lastAt: number;
  readonly counts: Counts;
  /** The last few that were stopped, asked about or undone, in order. Where there are none, its last call. */
  readonly notable: readonly CallLine[];
}

export interface ConversationPage {
  readonly conversations: readonly ConversationLine[];
  readonly total: number;
  readonly totals: Counts;
  /** The log has no call, in any period. */
  readonly isNew: boolean;
}

export interface Tally {
  readonly counts: Counts;
  /** Where the calls are those of one conversation. */
  readonly whose: Whose | undefined;
}

export interface Overview {
  readonly stepMs: number;
  readonly buckets: readonly { readonly start: number; readonly counts: Counts }[];
  readonly totals: Counts;
  readonly servers: readonly { readonly name: string; readonly counts: Counts }[];
  readonly rules: readonly { readonly name: string; readonly counts: Counts }[];
}

export type Names = Readonly<Record<'server' | 'tool' | 'rule', readonly string[]>>;

/** The longest that a stream of pulses stays silent. */
export const HEARTBEAT_MS = 1500;

/** Sent to an open page whenever it changes. A null in its place says that newer pages have taken over. */
export interface Pulse {
  /** Differs whenever a list of calls may. */
  readonly revision: string;
  /** Differs whenever the policy's files do. */
  readonly policy: string;
  readonly approvals: readonly Pick<PendingApproval, 'id' | 'callId' | 'server' | 'tool' | 'waiting'>[];
  /** The digest of each definition that waits for review. */
  readonly pins: readonly string[];
  readonly problems: readonly string[];
}

export interface PinChange {
  /** Names the server, the tool and both definitions, so that a yes is to what was shown. */
  readonly digest: string;
  readonly server: string;
  readonly tool: string;
  readonly isNew: boolean;
  readonly poison: { readonly problem: string; readonly excerpt: string } | undefined;
  readonly differences: readonly Difference[];
}

export interface PinReview {
  readonly changes: readonly PinChange[];
  readonly rejected: readonly PinChange[];
  readonly servers: readonly { readonly name: string; readonly key: string; readonly tools: number }[];
}

/** The part of `config show --json` that the page lays out. */
export interface InForce {
  readonly mode: Mode;
  readonly profile: string;

  readonly approval: { readonly mode: string; readonly timeout: string };
  readonly judge: { readonly provider: string };
  readonly guards: Readonly<Record<string, string | undefined>>;
  readonly files: readonly { readonly path: string; readonly trusted: boolean }[];
}

export interface PolicyView {
  readonly error?: string | undefined;
  readonly warnings: readonly string[];
  /** With all of it as `config show` prints it. */
  readonly inForce?: InForce & { readonly text: string };
}

export interface Advice {
  readonly reason: string;
  readonly guide?: string;
}

/** The part of `doctor --json` that the page shows. */
export interface DoctorView {
  readonly seatbeltConfig: { readonly effective: { readonly mode: string } };
  readonly mcpConfigs: readonly ConfigReport[];
  readonly hooks: readonly HookReport[];
  readonly clientRisks: readonly ClientRisk[];
  readonly checks: readonly (Advice & { readonly id: string; readonly status: string })[];
}

export interface ExceptionOffer {
  /** What to send back to accept it. */
  readonly id: string;
  readonly file: string;
  /** The exceptions, as YAML. */
  readonly text: string;
  readonly others: { readonly count: number; readonly latest: readonly CallLine[] };
  readonly caveats: readonly string[];
}

/** A long list is cut short, and `count` is of all. */
export interface ChangedFiles {
  readonly changes: readonly { readonly name: string; readonly change: string }[];
  readonly count: number;
  readonly skipped: readonly { readonly path: string; readonly why: string }[];
  readonly ended: boolean;
  readonly undone: 'wholly' | 'partly' | null;
}

/** The plan of an undo, or how it went. */
export interface UndoSteps {
  readonly steps: readonly { readonly name: string; readonly verb: string; readonly obstacle?: string | undefined }[];
  readonly count: number;
  /** How many are not left alone. */
  readonly due: number;
  readonly digest: string;
  /** The undo's own, once it has been done. */
  readonly callId?: string | undefined;
}
