import { existsSync } from 'node:fs';
import type { AuditRecord } from '../../audit/records.ts';
import type { FactFinding } from '../../facts/types.ts';
import { compileFloor, readFloor, withFloor } from '../../policy/floor.ts';
import { findPolicyTexts, noticesOf, type PolicyText } from '../../policy/lookup.ts';
import { parsePolicy } from '../../policy/parse.ts';
import { compilePolicy, type Policy } from '../../policy/policy.ts';
import { profilesOf } from '../../policy/rule-set.ts';
import type { Subject } from '../../policy/subject.ts';
import { holdsMask } from '../../secrets/mask.ts';
import { at, listOf } from '../../shared/json.ts';
import { Recent } from '../../shared/recent.ts';
import { findingOf, GUARD_RULES, isOftenMeant, RULE_IDS, type RuleId } from '../../shared/rules.ts';
import { warn } from '../../shared/terminal.ts';
import { scopeOf } from '../../store/scoped.ts';
import type { Store } from '../../store/store.ts';
import { type CallCounts, TrialCounts } from '../call-counts.ts';
import type { CallContext, PolicyChoice } from '../context.ts';
import { Engine } from '../engine.ts';
import { countedFor } from '../floor.ts';
import { SpentRules } from '../spent-rules.ts';
import { decide, type Verdict } from '../verdict.ts';
import type { RecordedCall } from './recorded-calls.ts';

/** Where our own files are. */
export interface Installation {
  readonly home: string;
  readonly state: Store;
  readonly auditPath: string;
}

/** What is to differ from the run. Another `config` brings its own mode. */
export interface Changes extends PolicyChoice {
  /** Text to read in place of what one policy file holds. */
  readonly draft?: Pick<PolicyText, 'path' | 'text'>;
}

export interface Redecision {
  readonly subject: Subject;
  readonly verdict: Verdict;
  readonly policy: Policy;
  /** Why the call itself might get another verdict than its record does. */
  readonly doubts: readonly string[];
}

const PIN_RULE = /^tool-|^unpinned-tool$/;
const MAX_KEPT = 200;

/** Decides recorded calls again, each where its run stood. It runs nothing, and writes nothing that wrappers share. */
export class Redecider {
  readonly #installation: Installation;
  readonly #changes: Changes;
  readonly #policies = new Recent<string, Promise<Policy>>(MAX_KEPT);
  readonly #engines = new Recent<string, Engine>(MAX_KEPT);
  readonly #counts = new Recent<string, CallCounts>(MAX_KEPT);
  readonly #spent = new Set<string>();

  constructor(installation: Installation, changes: Changes) {
    this.#installation = installation;
    this.#changes = changes;
  }

  /** As if the client sent it again now, and nothing before it. */
  async now(call: RecordedCall): Promise<Redecision> {
    const { state } = this.#installation;
    const isSpent = (digest: string): boolean => existsSync(state.path) && new SpentRules(state).isSpent(digest);
    return decideAgain(await this.#engineFor(call), call, { now: Date.now(), isSpent, countCalls: () => 1 });
  }

  /** At its own time, after the calls given before it. `once` rules start unspent, and are spent only in memory. */
  async inTurn(call: RecordedCall): Promise<Redecision> {
    const engine = await this.#engineFor(call);
    const { runId, conversation, timestamp } = call.record;
    const scope = scopeOf(conversation, runId);
    const counts = this.#counts.get(scope) ?? new TrialCounts();
    this.#counts.set(scope, counts);
    const past = { now: Date.parse(timestamp), isSpent: (digest: string) => this.#spent.has(digest) };
    const countCalls: Subject['countCalls'] = (...range) => counts.count(scope, ...range);
    const result = decideAgain(engine, call, { ...past, countCalls }, (subject) =>
      counts.note(scope, countedFor(subject, engine.policy), past.now),
    );
    if (result.verdict.outcome !== 'deny')
      for (const { once } of result.verdict.matched) if (once) this.#spent.add(once);
    return result;
  }

  async #engineFor({ record, context }: RecordedCall): Promise<Engine> {
    const { server, agent, session } = record;
    const { workingDirectory, folders, config, mode, profile, root, judgeProvider } = context ?? {
      workingDirectory: process.cwd(),
      folders: [],
    };
    const policyKey = JSON.stringify([workingDirectory, config, mode, profile, root, judgeProvider]);
    const key = JSON.stringify([policyKey, folders, context?.currentFolder, context?.isRemote, server, agent, session]);
    let engine = this.#engines.get(key);
    if (!engine) {
      const policy = this.#policies.get(policyKey) ?? this.#load(context ?? { workingDirectory, folders });
      this.#policies.set(policyKey, policy);
      const options = { ...this.#installation, server, agent, session, workingDirectory, serverFolders: folders };
      engine = new Engine(await policy, {
        ...options,
        currentFolder: context?.currentFolder,
        isRemote: context?.isRemote,
      });
      this.#engines.set(key, engine);
    }
    return engine;
  }

  async #load(run: CallContext): Promise<Policy> {
    const { home, state } = this.#installation;
    const { config, mode, profile, root, draft } = this.#changes;
    const lookup = { home, state, workingDirectory: run.workingDirectory, named: config ?? run.config, readOnly: true };
    const texts = findPolicyTexts(lookup, 'create').map((file) =>
      file.path === draft?.path ? { ...file, text: draft.text } : file,
    );
    for (const notice of texts.flatMap(noticesOf)) warn(notice);
    const hasProfile = ({ path, text }: PolicyText): boolean =>
      at(profilesOf(parsePolicy(path, text).document), run.profile ?? '') !== undefined;
    const own = await compilePolicy(texts, {
      mode: mode ?? (config === undefined ? run.mode : undefined),
      profile: profile ?? (run.profile !== undefined && texts.some(hasProfile) ? run.profile : undefined),
      root: root ?? run.root,
      judgeProvider: run.judgeProvider,
    });
    return withFloor(own, await compileFloor(readFloor()));
  }
}

/** The flags in a record also speak of its result, but a request has none. */
function isPartial(record: AuditRecord): boolean {
  return at(record, 'redacted') === true || at(record, 'truncated') === true;
}

function decideAgain(
  engine: Engine,
  call: RecordedCall,
  past: Pick<Subject, 'now' | 'isSpent' | 'countCalls'>,
  count?: (subject: Subject) => void,
): Redecision {
  const { record, context } = call;
  const { policy } = engine;
  const { description, inputSchema, annotations } = context ?? {};
  engine.learnTool({ name: record.tool, description, inputSchema, annotations });
  const party = { client: record.client, subagent: record.subagent };
  const examined = engine.examine({
    method: record.method,
    name: record.tool,
    arguments: record.arguments ?? {},
    party,
  });
  const subject = { ...examined.subject, ...past };
  count?.(subject);
  const findings = withRecorded(examined.findings, call, policy);
  return { subject, verdict: decide(subject, findings, policy), policy, doubts: doubtsAbout(call) };
}

/** Pins and taint depend on what was known then, and a guard cannot find again what the log did not keep. */
function withRecorded(found: readonly FactFinding[], { record, hasOwnContext }: RecordedCall, policy: Policy) {
  const recorded = recordedFindings(record);
  const has = (findings: readonly FactFinding[], id: RuleId): boolean => findings.some(({ ruleId }) => ruleId === id);
  // The log's own masks are not the call's.
  const isReal = ({ ruleId }: FactFinding): boolean =>
    ruleId !== 'masked-secret' || at(record, 'redacted') !== true || has(recorded, ruleId);
  const stillStands = ({ ruleId, evidence }: FactFinding): boolean => {
    if (!Object.hasOwn(GUARD_RULES, ruleId)) return PIN_RULE.test(ruleId) ? policy.pins : policy.taint;
    const mayBeLost = !hasOwnContext || at(record, 'truncated') === true || (isPartial(record) && holdsMask(evidence));
    return mayBeLost && !has(found, ruleId);
  };
  return [...found.filter(isReal), ...recorded.filter(stillStands)];
}

/** A record keeps only its first findings, but names every rule that spoke. */
function recordedFindings(record: AuditRecord): FactFinding[] {
  const kept = listOf(at(record, 'findings'));
  return RULE_IDS.flatMap((ruleId) => {
    const finding = kept.find((candidate) => at(candidate, 'ruleId') === ruleId);
    if (!finding && !(kept.length > 0 && record.ruleIds.includes(ruleId))) return [];
    // The record may have had no room for a graver finding of the same rule.
    const isMild = record.action !== 'deny' && isOftenMeant(ruleId, at(finding, 'reason'));
    return { ...findingOf(ruleId, String(at(finding, 'evidence') ?? 'as recorded'), isMild), about: {} };
  });
}

function doubtsAbout({ record, context, hasOwnContext }: RecordedCall): string[] {
  return [
    at(record, 'redacted') === true && 'secrets in its arguments were redacted',
    at(record, 'truncated') === true && 'its arguments were truncated',
    context?.truncated === true && "its tool's schema was truncated",
    !hasOwnContext && `the record of ${context ? "its tool's schema" : 'where it ran'} is missing`,
  ].filter((doubt) => doubt !== false);
}
