import { readPath } from '../facts/paths.ts';
import type { FactFinding, Facts, Surroundings } from '../facts/types.ts';
import { guardDashboards } from '../guards/dashboards.ts';
import type { ServerPins } from '../pins/server-pins.ts';
import type { Standing } from '../pins/standing.ts';
import type { NamedTool } from '../policy/patterns.ts';
import type { Policy } from '../policy/policy.ts';
import type { Caller, Subject } from '../policy/subject.ts';
import { at, stringsIn } from '../shared/json.ts';
import { Recent } from '../shared/recent.ts';
import { decidingRule, findingOf, type RuleId } from '../shared/rules.ts';
import type { Call, Category, Party } from '../shared/types.ts';
import { dashboardsExposedBy, runningDashboards } from '../store/dashboards.ts';
import { scopeOf } from '../store/scoped.ts';
import type { Store } from '../store/store.ts';
import { guessLabels, type Labels } from '../taint/labels.ts';
import { Taint } from '../taint/taint.ts';
import { type CallCounts, StoredCounts, TrialCounts } from './call-counts.ts';
import { type CallContext, describeContext, type PolicyChoice } from './context.ts';
import { countedFor, subjectForFloor } from './floor.ts';
import { CallReader, type Site } from './reader.ts';
import { decideReply } from './replies.ts';
import { SpentRules } from './spent-rules.ts';
import { type Demand, decide, demandsSince, isAlwaysDenied, isStopping, sidesOf, type Verdict } from './verdict.ts';

export interface EngineOptions extends Site {
  readonly derivedName?: string | undefined;
  readonly agent: string;
  readonly session: string;
  /** Without one, calls are only tried, and count for nothing outside this engine. */
  readonly runId?: string | undefined;
  readonly state: Store;
  readonly choice?: PolicyChoice;
}

export interface Assessment {
  readonly subject: Subject;
  readonly verdict: Verdict;
  readonly labels: Labels;
  /** The `once` rules that it used up. */
  readonly spent: readonly string[];
}

/** Finds what the call would destroy that cannot be saved. It is asked last, since the answer costs most. */
export type FindLosses = (subject: Subject, soFar: Verdict) => readonly FactFinding[];

const REMOTE: Labels = { untrusted: true, outbound: true };

/** From a call to its verdict, for one server. It gathers what `decide` needs, and keeps it current. */
export class Engine {
  readonly server: string;
  readonly state: Store;
  readonly #options: EngineOptions;
  readonly #spentRules: SpentRules;
  readonly #counts: CallCounts;
  readonly #taint: Taint;
  readonly #definitions = new Map<string, unknown>();
  readonly #contexts = new Recent<string, CallContext>(1000);
  #policy: Policy;
  #reader: CallReader;
  #clientRoots: readonly string[] = [];

  constructor(policy: Policy, options: EngineOptions) {
    this.server = options.server;
    this.state = options.state;
    this.#options = options;
    this.#spentRules = new SpentRules(options.state);
    this.#counts = options.runId === undefined ? new TrialCounts() : new StoredCounts(options.state);
    this.#taint = new Taint(options.state, () => this.surroundings);
    this.#policy = policy;
    this.#reader = new CallReader(policy, this.#options, this.#clientRoots);
  }

  get pins(): ServerPins | undefined {
    return this.#policy.pins ? this.#options.pins : undefined;
  }

  get taint(): Taint | undefined {
    return this.#policy.taint ? this.#taint : undefined;
  }

  get policy(): Policy {
    return this.#policy;
  }

  get observes(): boolean {
    return this.#policy.observes;
  }

  /** Which server this is and where it runs, more exactly than its name says. */
  get identity(): string {
    return JSON.stringify([this.server, this.#options.pins?.key, this.#options.workingDirectory]);
  }

  get surroundings(): Surroundings {
    return this.#reader.surroundings;
  }

  usePolicy(policy: Policy): void {
    this.#policy = policy;
    this.#reader = new CallReader(policy, this.#options, this.#clientRoots);
  }

  useClientRoots(uris: readonly string[]): void {
    const folders = uris.filter((uri) => /^file:/i.test(uri));
    this.#clientRoots = folders.map((uri) => readPath(uri, 'list', this.surroundings).target);
    this.#contexts.clear();
    this.#reader = new CallReader(this.#policy, this.#options, this.#clientRoots);
  }

  learnTool(definition: unknown): void {
    const name = at(definition, 'name');
    if (typeof name !== 'string') return;
    this.#definitions.set(name, definition);
    this.#contexts.delete(name);
  }

  /** With no server to list it: the definition that the model would have been shown. */
  recallTool(name: string): void {
    const standing = this.#options.pins?.recall(name);
    const shown = standing && this.assessDefinition(standing).isWithheld ? standing.pinned : standing?.offered;
    if (shown) this.learnTool(JSON.parse(shown));
  }

  get toolNames(): string[] {
    return [...this.#definitions.keys()];
  }

  definitionOf(tool: string): unknown {
    return this.#definitions.get(tool);
  }

  contextOf(tool: string): CallContext {
    let context = this.#contexts.get(tool);
    if (!context) {
      const { workingDirectory, serverFolders, currentFolder, isRemote, choice } = this.#options;
      const folders = [...serverFolders, ...this.#clientRoots];
      context = describeContext(
        { workingDirectory, folders, currentFolder, isRemote, ...choice },
        this.#definitions.get(tool),
      );
      this.#contexts.set(tool, context);
    }
    return context;
  }

  callerOf(name: string, categories: readonly Category[], party?: Party): Caller {
    const { server, agent, session, derivedName } = this.#options;
    return { server, agent, session, derivedName, name, categories, ...party };
  }

  scopeOf({ conversation }: Party): string {
    return scopeOf(conversation, this.#options.runId ?? '');
  }

  /** `spend` also uses up the `once` rules that let the call through. */
  assess(call: Call, once: 'spend' | 'keep', findLosses?: FindLosses): Assessment {
    const subject = this.#subjectOf(call);
    this.#counts.note(this.scopeOf(subject), countedFor(subject, this.#policy), subject.now);
    const readings = subject.floorView ? [subject, subjectForFloor(subject)] : [subject];
    const guesses = readings.map((read) => this.labelsOf(read, read.facts));
    const labels = { untrusted: guesses.some((one) => one.untrusted), outbound: guesses.some((one) => one.outbound) };
    const watchesExposure = [this.#policy, this.#policy.floor].some((side) => isOn('outbound-after-exposure', side));
    const findings = [
      ...this.#findingsNow(call, subject),
      ...readings.flatMap((read) => this.taint?.findingsFor(read, labels, watchesExposure) ?? []),
    ];
    const spends = ({ outcome }: Verdict): boolean => once === 'spend' && (outcome === 'allow' || outcome === 'flag');
    return { subject, labels, ...this.#decide(subject, findings, findLosses, spends) };
  }

  /**
   * Decides a held call again once it is cleared, and returns what now stands in its way. Taint is left out, since a
   * page that came during the wait cannot have caused the call.
   */
  confirm(call: Call, cleared: Assessment, findLosses?: FindLosses): Demand[] {
    const subject = this.#subjectOf(call);
    const newsIn = (verdict: Verdict): Demand[] => demandsSince(cleared.verdict, verdict);
    const spends = (verdict: Verdict): boolean => newsIn(verdict).length === 0;
    return newsIn(this.#decide(subject, this.#findingsNow(call, subject), findLosses, spends).verdict);
  }

  /** What a call would do and what the guards say of it, with no look at anything that wrappers share. */
  examine(call: Call): { readonly subject: Subject; readonly findings: FactFinding[] } {
    const subject = this.#subjectOf(call);
    return { subject, findings: this.#reader.guard(subject) };
  }

  /** For a call that did not go through after all. */
  refund({ spent }: Assessment): void {
    this.#spentRules.refund(spent);
  }

  /** What the response rules ask, the strictest first. */
  assessReply(caller: Caller, reply: unknown): Demand[] {
    const categoriesForFloor = (): readonly Category[] =>
      this.#bareCall(caller.name).floorView?.reading.categories ?? [];
    return decideReply(caller, reply, this.#policy, categoriesForFloor);
  }

  labelsOf(tool: NamedTool, facts: Facts): Labels {
    const guess = this.#options.isRemote
      ? REMOTE
      : guessLabels(tool.server, this.#reader.builtIn(tool.name)?.name ?? tool.name, facts);
    const told = this.#policy.labelsFor(tool);
    const untrusted = told.untrusted ?? (guess.untrusted || this.taint?.readsSavedPage(facts) === true);
    return { untrusted, outbound: told.outbound ?? guess.outbound };
  }

  /** What is wrong with a definition, and whether that keeps it from the model. */
  assessDefinition(standing: Standing): { readonly findings: FactFinding[]; readonly isWithheld: boolean } {
    if (standing.pinned === standing.offered) return { findings: [], isWithheld: false };
    const subject = this.#bareCall(standing.name);
    const stops = (finding: FactFinding): boolean => isStopping(finding, subject, this.#policy);
    const findings = this.#options.pins?.findingsOf(standing, stops) ?? [];
    // A hidden tool is never called, so nobody would be asked. A changed one has its pinned text to show meanwhile.
    const asksFirst = (finding: FactFinding): boolean =>
      decidingRule(finding) === 'tool-added' &&
      !standing.drift &&
      sidesOf(subject, this.#policy).every(([, side]) => side.guards['tool-added'] !== 'deny');
    return {
      findings,
      isWithheld: !this.observes && findings.some((finding) => stops(finding) && !asksFirst(finding)),
    };
  }

  /** Whether a sandbox has to hide this path of the host. */
  isSecretPath(path: string): boolean {
    return this.#reader.isSecretPath(path);
  }

  alwaysDenies(tool: string): boolean {
    return isAlwaysDenied({ ...this.#bareCall(tool), countCalls: () => 0 }, this.#policy);
  }

  /** Where another process was first to spend a `once` rule, the call is decided again. */
  #decide(
    subject: Subject,
    found: readonly FactFinding[],
    findLosses: FindLosses | undefined,
    spends: (verdict: Verdict) => boolean,
  ): Pick<Assessment, 'verdict' | 'spent'> {
    let verdict = decide(subject, found, this.#policy);
    const losses =
      findLosses?.(isOn('unsaved-loss', this.#policy.floor) ? subjectForFloor(subject) : subject, verdict) ?? [];
    const findings = [...found, ...losses];
    if (losses.length > 0) verdict = decide(subject, findings, this.#policy);
    while (true) {
      const spent = spends(verdict) ? verdict.matched.flatMap((rule) => rule.once ?? []) : [];
      if (this.#spentRules.spend(spent, subject.now)) return { verdict, spent };
      verdict = decide(subject, findings, this.#policy);
    }
  }

  #findingsNow(call: Call, subject: Subject): FactFinding[] {
    const findings = this.#reader.guard(subject);
    findings.push(...guardDashboards(subject.facts, () => runningDashboards(this.state).map(({ port }) => port)));
    for (const { port } of dashboardsExposedBy(stringsIn(call.arguments), this.state)) {
      findings.push({ ...findingOf('self-protection', `the token of the dashboard on port ${port}`), about: {} });
    }
    return call.method === 'tools/call' ? findings.concat(this.#pinFindings(subject)) : findings;
  }

  #pinFindings(subject: Subject): FactFinding[] {
    if (!this.pins) return [];
    const standing = this.pins.standingOf(subject.name);
    if (!standing) return [{ ...findingOf('unpinned-tool', 'the server did not list it'), about: {} }];
    return this.pins.findingsOf(standing, (finding) => isStopping(finding, subject, this.#policy));
  }

  #bareCall(tool: string): Subject {
    return this.#subjectOf({ method: 'tools/call', name: tool, arguments: {} });
  }

  #subjectOf(call: Call): Subject {
    // Node.js 20 gives a new hidden class to each object that starts with a spread and grows, which slows all its readers.
    return {
      arguments: call.arguments,
      now: Date.now(),
      isSpent: this.#spentRules.isSpent,
      countCalls: (...range) => this.#counts.count(this.scopeOf(call.party ?? {}), ...range),
      ...this.callerOf(call.name, [], call.party),
      ...this.#reader.read(call, this.#definitions.get(call.name)),
    };
  }
}

function isOn(ruleId: RuleId, policy: Policy | undefined): boolean {
  return policy !== undefined && policy.guards[ruleId] !== 'off';
}
