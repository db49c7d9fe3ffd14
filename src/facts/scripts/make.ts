import { posix } from 'node:path';
import { Options } from '../programs/options.ts';
import { literal, UNKNOWN, type Value } from '../shell/value.ts';
import type { Launch } from './launch.ts';
import { MakeVariables, wordsIn } from './make-variables.ts';
import { Makefile, type MakeRule } from './makefile.ts';

const NAMES = ['GNUmakefile', 'makefile', 'Makefile'];
const RUNS_NOTHING = 'n q t v h dry-run just-print recon question touch version help';
const MAX_CHAIN = 64;

export function runMake(launch: Launch): void {
  const options = new Options(launch.args, 'C f I o W directory file makefile include-dir');
  if (options.has(RUNS_NOTHING)) return;
  const folder = launch.folder(options.last('C directory'));
  const named = options.texts('f file makefile').map((name) => launch.files.open(name, folder));
  const files = named.length > 0 ? named : [launch.files.first(NAMES, folder)];
  const [first] = files;
  if (!first) return;

  const given: Record<string, Value> = {};
  const variables = new MakeVariables(launch, folder, (text) =>
    launch.read({ label: `${first.name} $(shell)`, text: `: "$(${text})"`, folder, isShallow: true }),
  );
  const goals: string[] = [];
  for (const { text } of options.operands) {
    const [assignment, name = ''] = /^(\w+):?=/.exec(text) ?? [];
    if (assignment) {
      given[name] = literal(text.slice(assignment.length));
      variables.fix(name, text.slice(assignment.length));
    }
    // A number is that of `-j 4`.
    else if (!/^[\d\uE000]+$/.test(text)) goals.push(text);
  }
  variables.fix('MAKECMDGOALS', goals.join(' '));
  const makefile = new Makefile(variables, (name) => launch.files.open(name, folder));
  for (const file of files) {
    launch.report.spend('work', 4 * (file?.text.length ?? 0));
    makefile.read(file);
  }

  const phony = new Set(makefile.rules.get('.PHONY')?.flatMap(({ prerequisites }) => prerequisites));
  const patterns = [...makefile.rules.keys()].filter((target) => target.includes('%'));
  const made = new Set<string>();
  const make = (target: string, inherited: ReadonlyMap<string, string>, mayBeThere: boolean, chain: number): void => {
    if (made.has(target) || chain > MAX_CHAIN || target.includes(UNKNOWN)) return;
    made.add(target);
    launch.report.spend('work', 64 + 8 * (patterns.length + inherited.size));
    const { rules, stem } = rulesFor(target, makefile, chain < 4 ? patterns : []);
    const prerequisites = rules.flatMap((rule) => rule.prerequisites).map((name) => name.replace('%', () => stem));
    const own = new Map([...inherited, ...(makefile.own.get(target) ?? [])]);
    // A file that is up to date is not made again: `bin/linter` is downloaded once.
    const isDoubtful = mayBeThere || (chain > 0 && !phony.has(target) && /[./]/.test(target));
    for (const name of prerequisites) make(name, own, isDoubtful, chain + 1);
    const automatic = { '@': target, '@D': posix.dirname(target), '<': prerequisites[0] ?? '', '*': stem };
    for (const [name, value] of Object.entries(automatic)) own.set(name, value);
    for (const { file, recipe } of rules) {
      const lines = recipe.map((line) => ({ ...line, text: withoutPrefixes(variables.expand(line.text, own)) }));
      const whole = [{ text: lines.map(({ text }) => text).join('\n'), isDoubtful: false }];
      for (const line of makefile.rules.has('.ONESHELL') ? whole : lines) {
        const label = `${file} "${target}"`;
        launch.read({ label, text: line.text, folder, variables: given, isDoubtful: isDoubtful || line.isDoubtful });
      }
    }
  };
  const usual = wordsIn(
    variables.isSet('.DEFAULT_GOAL') ? variables.expand('$(.DEFAULT_GOAL)') : (makefile.firstTarget ?? ''),
  );
  for (const goal of goals.length > 0 ? goals : usual) make(goal, new Map(), false, 0);
}

/** A target with no recipe of its own takes that of the first pattern that fits. */
function rulesFor(
  target: string,
  makefile: Makefile,
  patterns: readonly string[],
): { rules: MakeRule[]; stem: string } {
  const rules = makefile.rules.get(target) ?? [];
  if (rules.some(({ recipe }) => recipe.length > 0)) return { rules, stem: UNKNOWN };
  for (const pattern of patterns) {
    const [start = '', end = ''] = pattern.split('%');
    const fits = target.length > start.length + end.length && target.startsWith(start) && target.endsWith(end);
    if (!fits || (pattern === '%' && rules.length > 0)) continue;
    const stem = target.slice(start.length, target.length - end.length);
    return { rules: [...rules, ...(makefile.rules.get(pattern) ?? [])], stem };
  }
  return { rules, stem: UNKNOWN };
}

/** `@`, `-` and `+`, and a variable such as `$(Q)` that stands for one. */
function withoutPrefixes(text: string): string {
  return text.replace(/(?<=^|[^\\]\n)[ \t@+-]*(\uE000(?=[a-z]))?/g, '');
}
