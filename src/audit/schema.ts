import { sha256 } from '../shared/digest.ts';
import type { Action, Decision, Mode } from '../shared/types.ts';
import { Store } from '../store/store.ts';
import type { Phase } from './entry.ts';

/** A stored record. No text in it has a line break, which is what makes `hashOf` unambiguous. */
export interface Row {
  readonly seq: number;
  readonly timestamp: string;
  readonly run_id: string;
  readonly call_id: string;
  readonly phase: Phase;
  readonly server: string;
  readonly method: string;
  readonly tool: string;
  readonly profile: string;
  readonly mode: Mode;
  readonly agent: string;
  readonly session: string;
  readonly decision: Decision;
  readonly action: Action;
  readonly rule_ids: string;
  readonly reason: string | null;
  readonly duration_us: number;
  readonly arguments: string | null;
  readonly result: string | null;
  /** JSON. New facts about a record go here, because the hashed columns can never change. */
  readonly details: string;
  readonly hash: string;
}

/** The two ends of the chain. With them, records missing from either end show too. */
export interface ChainEnds {
  readonly pruned_seq: number;
  readonly pruned_hash: string;
  readonly last_seq: number;
  readonly last_hash: string;
}

export const HASHED_COLUMNS = [
  'seq',
  'timestamp',
  'run_id',
  'call_id',
  'phase',
  'server',
  'method',
  'tool',
  'profile',
  'mode',
  'agent',
  'session',
  'decision',
  'action',
  'rule_ids',
  'reason',
  'duration_us',
  'arguments',
  'result',
  'details',
] as const satisfies readonly (keyof Row)[];

/** Append only: a released step never changes. Each full index costs every commit a page, so there is one. */
const MIGRATIONS = [
  `CREATE TABLE records (
     seq INTEGER PRIMARY KEY, timestamp TEXT NOT NULL, run_id TEXT NOT NULL, call_id TEXT NOT NULL,
     phase TEXT NOT NULL, server TEXT NOT NULL, method TEXT NOT NULL, tool TEXT NOT NULL, profile TEXT NOT NULL,
     mode TEXT NOT NULL, agent TEXT NOT NULL, session TEXT NOT NULL, decision TEXT NOT NULL, action TEXT NOT NULL,
     rule_ids TEXT NOT NULL, reason TEXT, duration_us INTEGER NOT NULL, arguments TEXT, result TEXT,
     details TEXT NOT NULL, hash TEXT NOT NULL);
   CREATE INDEX records_by_call ON records (call_id);
   CREATE TABLE chain (
     pruned_seq INTEGER NOT NULL, pruned_hash TEXT NOT NULL, last_seq INTEGER NOT NULL, last_hash TEXT NOT NULL);
   INSERT INTO chain VALUES (0, '', 0, '');
   CREATE VIEW audit_logs AS
     SELECT request.seq AS id, rtrim(request.timestamp, 'Z') AS timestamp, request.tool AS tool_name,
       request.arguments, request.profile, request.action AS policy_verdict,
       json_extract(final.details, '$.judge.risk_tier') AS judge_verdict,
       json_extract(final.details, '$.judge.reasoning') AS judge_reasoning,
       json_extract(final.details, '$.approval.granted') AS human_approved,
       CASE WHEN final.decision NOT IN ('allowed', 'flagged') THEN 'deny'
         WHEN json_extract(final.details, '$.sandbox') != 'host' THEN 'sandbox' ELSE 'allow' END AS final_action
     FROM records AS request JOIN records AS final ON final.seq =
       (SELECT max(seq) FROM records WHERE call_id = request.call_id AND phase != 'response')
     WHERE request.phase = 'request' AND request.method IN ('tools/call', 'resources/read', 'prompts/get');`,
];

export function openAudit(path: string): Store {
  return new Store({ path, applicationId: 0x50_43_41_55, migrations: MIGRATIONS });
}

export function chainEnds(store: Store): ChainEnds {
  const ends = store.statement('SELECT * FROM chain').get() as ChainEnds | undefined;
  if (!ends) throw new Error('the table "chain" is empty, so the log was altered. Move the file away to start anew');
  return ends;
}

/** `values` are a row's hashed columns, in order. */
export function hashOf(previousHash: string, values: readonly unknown[]): string {
  return sha256(`${previousHash}\n${values.join('\n')}`);
}
