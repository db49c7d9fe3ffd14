import { ProjectScripts } from '../scripts/project-scripts.ts';
import type { CommandFact, Effects, Facts, PathFact, Surroundings } from '../types.ts';
import { readWindowsCommand } from '../windows/read-windows.ts';
import { Invocation } from './invocation.ts';
import { LIMITS, PastLimit, Report, readable } from './report.ts';
import { Scope } from './scope.ts';
import { EMPTY, literal, Mark, UNKNOWN } from './value.ts';
import { Walker } from './walk.ts';
import { looksLikeWindows } from './windows-signs.ts';

export interface CommandReading extends Omit<Facts, 'categories' | 'commands' | 'recipients' | 'contents'> {
  readonly command: CommandFact;
  readonly hasUntoldPath: boolean;
}

/** What a command would do. A string is a line for a shell; an array is a program and its arguments. */
export function readCommand(input: string | readonly string[], surroundings: Surroundings): CommandReading {
  const runnable = { line: input, directory: surroundings.bases[0] };
  if (typeof input !== 'string') {
    return read(input.join(' '), runnable, surroundings, (run) => {
      run.report.segments.push({ spellings: [run.evidence], unwrapped: run.forms, assignments: run.assignments });
      // Many servers join the words and give them to a shell after all, so wildcards count.
      run.start(input.map((word) => literal(word, Mark.pattern)));
    });
  }
  return read(input, runnable, surroundings, (run) => {
    if (looksLikeWindows(input)) {
      run.report.complete = false;
      readWindowsCommand(input, run.effects);
    }
    run.evaluate(literal(input));
  });
}

/** The same for a text in another language, whose reader reports to the effects that it is given. */
export function readWithEffects(
  text: string,
  surroundings: Surroundings,
  reader: (effects: Effects) => void,
): CommandReading {
  return read(text, undefined, surroundings, (run) => {
    run.report.complete = false;
    reader(run.effects);
  });
}

function read(
  text: string,
  runnable: CommandFact['runnable'],
  surroundings: Surroundings,
  begin: (run: Invocation) => void,
): CommandReading {
  const report = new Report(surroundings);
  const scripts = new ProjectScripts(report);
  const shell = new Walker(report, scripts);
  try {
    if (text.length > LIMITS.length) throw new PastLimit('length');
    const scope = new Scope(surroundings);
    begin(new Invocation('', [], { shell, report, scope, input: EMPTY, evidence: text, forms: [], assignments: [] }));
    shell.readUncalledFunctions();
  } catch (error) {
    // The parser recurses, and a text made for it can exhaust the stack.
    if (!(error instanceof PastLimit || error instanceof RangeError)) throw error;
    report.deed('past-limit', (error instanceof PastLimit ? error : new PastLimit('depth')).message);
  }
  const { urls, sql, deeds, segments, complete, loaded, hasUntoldPath, discards, unreadIn } = report;
  if (!complete) unreadIn.add(surroundings.bases[0] ?? UNKNOWN);
  const paths = report.paths.map((path): PathFact => (loaded.has(path) ? { ...path, access: 'use' } : path));
  const outlives = report.outlives && segments.at(-1)?.spellings[0] !== 'wait';
  return {
    command: { text, segments, complete, outlives, runnable },
    paths: distinct(paths, keyOfPath),
    scriptPaths: distinct(scripts.paths, (path) => `${path.isSure}${keyOfPath(path)}`),
    urls: distinct(urls, (url) => url.written),
    sql,
    deeds,
    hasUntoldPath,
    discards,
    unreadIn: [...unreadIn].map(readable),
  };
}

/** A loop says the same thing many times. */
function distinct<Fact>(facts: Fact[], keyOf: (fact: Fact) => string): Fact[] {
  return facts.length < 2 ? facts : [...new Map(facts.map((fact) => [keyOf(fact), fact])).values()];
}

function keyOfPath(path: PathFact): string {
  const manner = [path.recursive, path.sent, path.opens, path.moved, path.remote, path.unsettled, path.downloaded];
  return [path.access, path.target, path.written, path.climbs, path.search?.id, ...manner].join('\0');
}
