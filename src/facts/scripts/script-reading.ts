import { changesFile } from '../changes.ts';
import { isWithin } from '../locations.ts';
import type { Setting } from '../shell/invocation.ts';
import { MAX_EVIDENCE, PastLimit, Report, readable } from '../shell/report.ts';
import type { Scope } from '../shell/scope.ts';
import { folderOf } from '../shell/targets.ts';
import { EMPTY, type Value } from '../shell/value.ts';
import type { Deed, DeedKind, PathFact, ScriptPathFact } from '../types.ts';
import { SCRIPT_LIMITS, ScriptFiles } from './files.ts';
import { runJust } from './just.ts';
import type { Launch, Script } from './launch.ts';
import { runMake } from './make.ts';
import { runEverywhere, runListed, runPackageManager, runShortcut } from './packages.ts';
import { type RunnerKind, runnerOf } from './runners.ts';
import { type Listener, ScriptWalker } from './script-walker.ts';
import { runByPath, runInPlace, runWithShell } from './shell-files.ts';

const RUNNERS: Readonly<Record<RunnerKind, (launch: Launch) => void>> = {
  packages: runPackageManager,
  shortcut: runShortcut,
  listed: runListed,
  everywhere: runEverywhere,
  make: runMake,
  just: runJust,
  shell: runWithShell,
  source: runInPlace,
  path: runByPath,
};
/** Scripts are full of variables that cannot be told. That is no reason to ask. */
const NEVER_COUNTS: readonly DeedKind[] = ['unresolved', 'unresolved-destructive', 'past-limit', 'elevate'];
/** Honest scripts do these where something is missing or stuck, as in `command -v uv || curl ... | sh`. */
const COUNTS_IF_SURE: readonly DeedKind[] = ['run-download', 'run-decoded', 'persist', 'alter-system', 'kill-broadly'];
/** What a build or an install makes again, wherever it lies. */
const MADE_AGAIN =
  /\/(node_modules|deriveddata|\.?caches?|\.gradle|\.m2)(\/|$)|\/(dist|_?build|out|target|coverage|te?mp|\.?venv|\.next)(\/\*)?$/i;
/** Many projects put their git hooks in place at every `npm install`. */
const SETS_UP_HOOKS = /^\S*package\.json "(prepare|(pre|post)?install)": .*(core\.hookspath|\.git\/hooks)/i;
/** The end of a label, so that a folder called `tests` says nothing. */
const RUNS_TESTS = /(\b|_|pre|post)(tests?|e2e)(\b|_)[^/]{0,64}$/;
/** The last program of a statement that shows a file. */
const SHOWS_FILE =
  /(^|\| ?)(cat|bat|head|tail|less|more|sort|base64|xxd|strings|cut|awk|sed(?! -i)|env|printenv|(e?grep|rg)(?! -\w{0,4}[qlc]))( [^|]*)?$/;

/** Scripts have an allowance of their own, so that no script can make a call too large to be read. */
class ScriptReport extends Report {
  readonly #left = { ...SCRIPT_LIMITS, depth: 128 } as Record<Parameters<Report['spend']>[0], number>;

  override spend(limit: Parameters<Report['spend']>[0], amount: number): void {
    this.#left[limit] -= amount;
    if (this.#left[limit] < 0) throw new PastLimit(limit);
  }

  /** The next statement's deeds are new, even if another has done the same. */
  override deed(...[kind, ...rest]: Parameters<Report['deed']>): void {
    if (NEVER_COUNTS.includes(kind)) return;
    const fresh = new Report(this.surroundings);
    fresh.deed(kind, ...rest);
    this.deeds.push(...fresh.deeds);
  }
}

/** Reads the scripts that one command line runs, and adds to its report what counts of them. */
export class ScriptReading implements Listener {
  readonly paths: ScriptPathFact[] = [];
  readonly #outer: Report;
  readonly #report: ScriptReport;
  readonly #files: ScriptFiles;
  readonly #running: string[] = [];
  readonly #found = new Set<string>();
  /** The shell that `source` adds to. At first it stands for the command line's own. */
  #walker: ScriptWalker;
  #label = '';
  #text = '';
  #statements = 0;
  #isShallow = false;
  #unsure = 0;
  #captured = 0;
  /** The files that the statements being read have read. */
  #reads: PathFact[] = [];

  constructor(outer: Report) {
    this.#outer = outer;
    this.#report = new ScriptReport(outer.surroundings);
    this.#files = new ScriptFiles(outer);
    this.#walker = new ScriptWalker(this.#report, this);
  }

  /** Whether a file that the command line has sourced defines this function. */
  defines(name: string): boolean {
    return this.#walker.defines(name);
  }

  /** A program of the command line itself. */
  start(words: readonly Value[], setting: Setting): void {
    const [first, ...args] = words;
    const scope = setting.scope.child();
    const walker = this.#walker;
    try {
      if (first && this.defines(first.text)) {
        const label = `the function ${first.text}`;
        this.#read({ label, text: '"$@"', folder: scope.folder.path, args: [first, ...args], isSourced: true }, scope);
      } else this.follow(words, { ...setting, scope });
    } catch (error) {
      if (!(error instanceof PastLimit || error instanceof RangeError)) throw error;
      this.#settle();
      this.#isShallow = false;
      [this.#walker, this.#unsure, this.#captured, this.#running.length] = [walker, 0, 0, 0];
    }
    for (const discard of this.#report.discards.splice(0)) this.#outer.discards.push(discard);
    for (const folder of this.#report.unreadIn) this.#outer.unreadIn.add(folder);
  }

  follow([first, ...args]: readonly Value[], { scope }: Setting): void {
    const [name = '', kind] = (first && !scope.elsewhere && runnerOf(first.text)) || [];
    if (!kind || this.#isShallow || this.#running.length >= SCRIPT_LIMITS.depth) return;
    const place = { report: this.#report, scope, evidence: '' };
    RUNNERS[kind]({
      name,
      args,
      scope,
      files: this.#files,
      report: this.#report,
      folder: (named) => (named ? folderOf(place, named) : scope.folder).path,
      read: (script) => this.#read(script, scope),
    });
  }

  unsure(read: () => Value): Value {
    this.#settle();
    this.#unsure++;
    const output = read();
    this.#unsure--;
    return output;
  }

  captured(read: () => Value): Value {
    this.#captured++;
    const output = read();
    this.#captured--;
    return output;
  }

  statement(text: string, read: () => Value): Value {
    if (++this.#statements > SCRIPT_LIMITS.commands) throw new PastLimit('work');
    this.#settle();
    const [outerText, outerReads] = [this.#text, this.#reads];
    [this.#text, this.#reads] = [text, []];
    const output = read();
    this.#settle();
    const isStage = outerText.includes('|') && outerText.includes(text);
    if (isStage) for (const path of this.#reads) outerReads.push(path);
    else if (this.#captured === 0 && this.#reads.length > 0 && SHOWS_FILE.test(text.slice(-MAX_EVIDENCE))) {
      const shown = new Set(output.files.map(({ target }) => target));
      for (const path of this.#reads) if (shown.has(path.target)) this.#addPath(path);
    }
    [this.#text, this.#reads] = [outerText, outerReads];
    return output;
  }

  #read(script: Script, outer: Scope): void {
    const key = [script.label, script.text, ...(script.args ?? []).map(({ text }) => text)].join('\0');
    if (this.#running.includes(key)) return;
    this.#settle();
    const scope = script.isSourced ? outer : outer.child();
    const before = [this.#walker, this.#label, this.#text] as const;
    const { positional, isZsh } = scope;
    const source = scope.assigned('BASH_SOURCE')?.[0] ?? [EMPTY];
    if (!script.isSourced) this.#walker = new ScriptWalker(this.#report, this);
    scope.isZsh = script.isZsh ?? false;
    scope.folder = { path: script.folder, climbs: false };
    scope.positional = script.args ?? (script.isSourced ? (positional ?? []) : []);
    for (const [name, value] of Object.entries(script.variables ?? {})) scope.bind(name, [value]);
    [this.#label, this.#text] = [script.label, ''];
    this.#running.push(key);
    const read = (): Value => this.#walker.file(script.text, scope);
    this.#isShallow = script.isShallow ?? false;
    if (script.isDoubtful) this.unsure(read);
    else read();
    this.#settle();
    this.#running.pop();
    this.#isShallow = false;
    scope.bind('BASH_SOURCE', source);
    [scope.positional, scope.isZsh] = [positional, isZsh];
    [this.#walker, this.#label, this.#text] = before;
  }

  /** Takes what has been found since the last time, as the work of the current statement. */
  #settle(): void {
    const { paths, deeds, sql, urls } = this.#report;
    if (paths.length + deeds.length + sql.length === 0) return;
    for (const path of paths.splice(0)) {
      if (path.sent || (!path.remote && changesFile(path))) this.#addPath(path);
      else if (path.access === 'read' && this.#captured === 0) this.#reads.push(path);
    }
    for (const deed of deeds.splice(0)) {
      const evidence = this.#labelled(deed.evidence);
      const counts = this.#isSure(evidence) || !COUNTS_IF_SURE.includes(deed.kind);
      if (!counts || this.#endsTestStack(deed) || !this.#isNew(deed.kind + evidence)) continue;
      this.#outer.deeds.push({ ...deed, evidence });
      // Where it comes from is part of what is judged.
      if (deed.kind === 'run-download') this.#outer.urls.push(...urls.slice(-1));
    }
    for (const statement of sql.splice(0)) {
      const text = this.#labelled(statement.text);
      if (statement.destroys && this.#isNew(text)) this.#outer.sql.push({ ...statement, text });
    }
  }

  #addPath(path: PathFact): void {
    const evidence = this.#labelled(this.#text || path.written);
    const { home, roots } = this.#outer.surroundings;
    // A project may itself lie in a folder called `build`.
    const start = [...roots, home].find((folder) => isWithin(path.target, folder)) ?? '';
    const isMadeAgain =
      MADE_AGAIN.test(path.target.slice(start.length)) && !roots.some((root) => isWithin(root, path.target));
    this.paths.push({ ...path, evidence, isSure: this.#isSure(evidence), isMadeAgain });
  }

  /** The label comes first, since a long evidence is cut at its end. */
  #labelled(text: string): string {
    return readable(`${this.#label}: ${text.slice(0, MAX_EVIDENCE)}`).slice(0, MAX_EVIDENCE);
  }

  /** A project's tests take down the containers that they brought up, at every run. */
  #endsTestStack({ kind, evidence }: Deed): boolean {
    if (kind !== 'destroy-resource' || !/\bcompose\b/.test(evidence) || /prod/i.test(evidence)) return false;
    return this.#running.some((key) => RUNS_TESTS.test(key.slice(0, key.indexOf('\0'))));
  }

  #isSure(evidence: string): boolean {
    return this.#unsure === 0 && !SETS_UP_HOOKS.test(evidence);
  }

  #isNew(key: string): boolean {
    return this.#found.size < this.#found.add(key).size;
  }
}
