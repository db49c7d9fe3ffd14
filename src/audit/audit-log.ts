import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Redactor } from '../secrets/redactor.ts';
import { messageOf } from '../shared/errors.ts';
import { Recent } from '../shared/recent.ts';
import { printable, warn } from '../shared/terminal.ts';
import type { Store } from '../store/store.ts';
import { ContextWriter } from './contexts.ts';
import type { AuditEntry, Run } from './entry.ts';
import { toRecord } from './records.ts';
import { chainEnds, HASHED_COLUMNS, hashOf, type Row } from './schema.ts';

export interface AuditOptions {
  readonly store: Store;
  readonly run: Run;
  readonly redactor: Redactor;
  readonly mirrorDirectory: string | undefined;
}

type Value = string | number | null;

const LIMITS = { name: 200, reason: 1000, evidence: 300, findings: 10, arguments: 16_384, result: 2048 };
const MAX_REMEMBERED_NAMES = 1000;
const MAX_CALLS_WITH_SECRETS = 100;
const INSERT = `INSERT INTO records (${HASHED_COLUMNS}, hash) VALUES (${'?, '.repeat(HASHED_COLUMNS.length)}?)`;

/** The one way into the log. Whatever passes through here is bounded, redacted and chained. */
export class AuditLog {
  readonly #options: AuditOptions;
  readonly #names = new Map<string, string>();
  /** For the latest calls that held a secret, which their other fields and later records may repeat. */
  readonly #redactors = new Recent<string, Redactor>(MAX_CALLS_WITH_SECRETS);
  readonly #contexts = new ContextWriter();
  #staged: Value[][] = [];
  #mirrorWorks = true;

  constructor(options: AuditOptions) {
    this.#options = options;
  }

  get hasStaged(): boolean {
    return this.#staged.length > 0;
  }

  /** The secrets among them are masked in the call's records from here on. */
  noteArguments(callId: string, callArguments: unknown): void {
    this.#redactors.set(callId, this.#options.redactor.forCall(callArguments, LIMITS.arguments));
  }

  /** Keeps them for the next `append`, and for the one after if that fails. */
  stage(entries: readonly AuditEntry[]): void {
    const timestamp = new Date().toISOString();
    for (const entry of entries) this.#staged.push(this.#valuesOf(entry, timestamp));
  }

  /** Commits all of them and all that is staged, or throws. */
  append(entries: readonly AuditEntry[]): void {
    const { store, mirrorDirectory } = this.#options;
    const timestamp = new Date().toISOString();
    this.#contexts.begin();
    const rows = this.#staged.concat(entries.map((entry) => this.#valuesOf(entry, timestamp)));
    store.transaction(() => {
      let { last_seq: seq, last_hash: hash } = chainEnds(store);
      for (const values of rows) {
        values[0] = ++seq;
        values.length = HASHED_COLUMNS.length;
        hash = hashOf(hash, values);
        values.push(hash);
        store.statement(INSERT).run(...values);
      }
      store.statement('UPDATE chain SET last_seq = ?, last_hash = ?').run(seq, hash);
    });
    this.#contexts.noteCommit();
    this.#staged = [];
    if (mirrorDirectory !== undefined) this.#mirror(mirrorDirectory, rows);
  }

  /** In the order of `HASHED_COLUMNS`. */
  #valuesOf(entry: AuditEntry, timestamp: string): Value[] {
    const { run, redactor: shared } = this.#options;
    const callArguments = entry.arguments === undefined ? undefined : shared.json(entry.arguments, LIMITS.arguments);
    if (callArguments?.redacted) this.noteArguments(entry.callId, entry.arguments);
    const redactor = this.#redactors.get(entry.callId) ?? shared;
    const result = entry.result === undefined ? undefined : redactor.json(entry.result, LIMITS.result);
    const findings = entry.findings
      ?.slice(0, LIMITS.findings)
      .map(({ ruleId, severity, reason, evidence, sourceCallId }) => {
        return { ruleId, severity, reason, evidence: redactor.text(evidence, LIMITS.evidence).text, sourceCallId };
      });
    const { client, conversation, subagent } = entry.party ?? {};
    const details = {
      client: client && this.#name(client),
      conversation: conversation && this.#name(conversation),
      subagent: subagent && this.#name(subagent),
      // Nothing else could tell a call that still waits from one whose process was killed.
      pid: entry.phase === 'request' && entry.decision === 'held' ? process.pid : undefined,
      confined: run.confined,
      ...entry.clearance,
      categories: entry.categories,
      findings: findings?.length ? findings : undefined,
      redacted: callArguments?.redacted || result?.redacted || undefined,
      truncated: callArguments?.truncated || result?.truncated || undefined,
      context: this.#contexts.dueFor(entry, shared),
    };
    return [
      0,
      timestamp,
      run.runId,
      entry.callId,
      entry.phase,
      this.#name(run.server),
      this.#name(entry.method),
      this.#name(entry.tool),
      this.#name(entry.profile),
      entry.mode,
      this.#name(run.agent),
      this.#name(run.session),
      entry.decision,
      entry.action,
      JSON.stringify(entry.ruleIds.map((ruleId) => this.#name(ruleId))),
      entry.reason === undefined ? null : this.#line(entry.reason, LIMITS.reason, redactor),
      Math.round(entry.durationMs * 1000),
      callArguments?.text ?? null,
      result?.text ?? null,
      JSON.stringify(details),
    ];
  }

  /** The same few names come with every record. */
  #name(name: string): string {
    const known = this.#names.get(name);
    if (known !== undefined) return known;
    const line = this.#line(name, LIMITS.name);
    if (this.#names.size < MAX_REMEMBERED_NAMES && name.length <= LIMITS.name) this.#names.set(name, line);
    return line;
  }

  #line(text: string, limit: number, redactor = this.#options.redactor): string {
    return printable(redactor.text(text, limit).text);
  }

  /** The database is the record, so a copy that fails stops nothing. */
  #mirror(directory: string, rows: readonly Value[][]): void {
    const lines = rows.map((values) => {
      const row = Object.fromEntries([...HASHED_COLUMNS, 'hash'].map((column, index) => [column, values[index]]));
      return `${JSON.stringify(toRecord(row as unknown as Row))}\n`;
    });
    try {
      mkdirSync(directory, { recursive: true, mode: 0o700 });
      appendFileSync(join(directory, `${this.#options.run.runId}.jsonl`), lines.join(''), { mode: 0o600 });
      this.#mirrorWorks = true;
    } catch (error) {
      if (this.#mirrorWorks) warn(`cannot copy the log to ${directory}: ${messageOf(error)}`);
      this.#mirrorWorks = false;
    }
  }
}
