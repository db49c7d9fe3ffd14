// What the page and the server say to each other.

import type { PendingApproval } from '../approval/inbox.ts';
import type { AuditRecord } from '../audit/records.ts';
import type { Difference } from '../pins/difference.ts';
import type { HookSummary } from '../shared/hook-notes.ts';
import type { Decision, Finding, Mode } from '../shared/types.ts';

export type Counts = Record<Decision, number>;

/** One line of the timeline. */
export interface CallLine {
  readonly seq: number;
  readonly callId: string;
  readonly timestamp: string;
  readonly server: string;
  readonly tool: string;
  /** What became of the call as a whole. */
  readonly decision: Decision;
  readonly ruleIds: readonly string[];
  readonly summary: string;
  /** From the request to the call's last record, where it has a later one. */
  readonly durationMs: number | undefined;
}

export interface CallPage {
  readonly calls: readonly CallLine[];
  /** The `before` of the next page. A search that ran out of time has one too, and a page that is not full. */
  readonly next: number | undefined;
}

/** A record, with the members that come from its details. */
export interface FullRecord extends AuditRecord {
  readonly findings?: readonly Finding[];
  readonly judge?: { risk_tier?: string; score?: number; reasoning?: string; cause?: string; flags?: string[] };
  readonly approval?: { granted?: boolean; approver?: string; choice?: string };
  readonly webhook?: { outcome: string };
  readonly sandbox?: string;
  readonly truncated?: boolean;
}

export interface CallDetail {
  readonly line: CallLine;
  readonly records: readonly FullRecord[];
  /** The calls that its taint findings lead back to, less any that were pruned. */
  readonly sources: readonly CallLine[];
}

export const RANGES = ['1h', '24h', '7d', '30d', '90d'] as const;
export type Range = (typeof RANGES)[number];

export interface Overview {
  readonly stepMs: number;
  readonly buckets: readonly { readonly start: number; readonly counts: Counts }[];
  readonly totals: Counts;
  readonly servers: readonly { readonly name: string; readonly counts: Counts }[];
  readonly rules: readonly { readonly name: string; readonly counts: Counts }[];
  /** In the whole log, whatever the range. */
  readonly callsEver: number;
}

export interface RunLine {
  readonly runId: string;
  readonly server: string;
  readonly mode: string;
  readonly startedAt: string;
  readonly lastAt: string;
  readonly counts: Counts;
}

export type Names = Readonly<Record<'server' | 'tool' | 'rule', readonly string[]>>;

/** Sent to an open page whenever it changes. A null in its place says that newer pages have taken over. */
export interface Pulse {
  /** Differs whenever the log does. */
  readonly revision: string;
  /** From 0 to 1, while much of the log is still to be read. */
  readonly progress: number | undefined;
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
  readonly servers: readonly { readonly name: string; readonly key: string; readonly tools: number }[];
}

/** The part of `config show --json` that the page lays out. */
export interface InForce {
  readonly mode: Mode;
  readonly profile: string;
  readonly roots: readonly string[];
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
  readonly mcpConfigs: readonly {
    readonly client: string;
    readonly path: string;
    readonly parseError?: string | undefined;
    readonly servers: readonly {
      readonly name: string;
      readonly project?: string | undefined;
      readonly status: string;
      readonly risks: readonly (Advice & { readonly id: string })[];
      readonly wrapSnippet?: object | undefined;
    }[];
  }[];
  readonly hooks: readonly (HookSummary & {
    readonly client: string;
    readonly title: string;
    readonly guarded: boolean;
    readonly risks: readonly Advice[];
  })[];
  readonly clientRisks: readonly (Advice & { readonly client: string; readonly guarded: boolean })[];
  readonly checks: readonly (Advice & { readonly id: string; readonly status: string })[];
}

export interface Snippet {
  readonly client: string;
  readonly title: string;
  readonly path: string;
  readonly text: string;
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
