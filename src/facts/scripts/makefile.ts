import { UNKNOWN } from '../shell/value.ts';
import { every, not, some, type Truth } from './conditions.ts';
import type { ScriptFile } from './files.ts';
import { endOfBrackets, type MakeVariables, splitArguments, wordsIn } from './make-variables.ts';

export interface MakeRule {
  readonly file: string;
  readonly prerequisites: readonly string[];
  readonly recipe: { readonly text: string; readonly isDoubtful: boolean }[];
}

const ASSIGNMENT = /^(?:(?:export|override|private) +)*([^\s:#=+?!]+)[ \t]*(:{1,3}=|[+?!]?=)[ \t]*/;
const CONDITION = /^(else\b\s*)?(?:if(n?)(eq|def)\b\s*(.*))?$/s;

/** The rules of a makefile and of those that it includes. */
export class Makefile {
  readonly rules = new Map<string, MakeRule[]>();
  /** The variables that are set for one target. */
  readonly own = new Map<string, Map<string, string>>();
  firstTarget: string | undefined;
  readonly #variables: MakeVariables;
  readonly #open: (name: string) => ScriptFile | undefined;
  readonly #included = new Set<string>();

  constructor(variables: MakeVariables, open: (name: string) => ScriptFile | undefined) {
    this.#variables = variables;
    this.#open = open;
  }

  read(file: ScriptFile | undefined): void {
    if (!file || this.#included.has(file.path)) return;
    this.#included.add(file.path);
    this.#variables.assign('MAKEFILE_LIST', '+=', file.path);
    const lines = file.text.split(/(?<!\\)\n/).values();
    /** For each open conditional: whether this branch is read, and whether an earlier one was. */
    const branches: { holds: Truth; taken: Truth; outer: Truth }[] = [];
    let rule: MakeRule | undefined;
    for (const written of lines) {
      const holds = branches.length === 0 || branches.at(-1)?.holds;
      if (rule && written.startsWith('\t')) {
        if (holds !== false)
          rule.recipe.push({ text: written.slice(1).replaceAll('\\\n\t', '\\\n'), isDoubtful: !holds });
        continue;
      }
      const line = written
        .replace(/\\\n\s*/g, ' ')
        .replace(/(?<!\\)#.*/s, '')
        .trim();
      if (line === '') continue;
      const [isConditional, isElse, negated, kind, operands = ''] = CONDITION.exec(line) ?? [];
      if (line === 'endif') branches.pop();
      else if (isConditional) {
        const { taken, outer } = (isElse ? branches.pop() : undefined) ?? { taken: false, outer: holds };
        const test = kind === undefined || (outer !== false && this.#test(kind, operands));
        const passes = negated ? not(test) : test;
        branches.push({ holds: every([outer, not(taken), passes]), taken: some([taken, passes]), outer });
      } else if (/^((export|override) +)?define /.test(line)) {
        const body: string[] = [];
        for (let next = lines.next(); !next.done && !/^\s*endef\b/.test(next.value); next = lines.next()) {
          body.push(next.value);
        }
        if (holds !== false) this.#variables.assign(/define +([^\s:=]+)/.exec(line)?.[1] ?? '', '=', body.join('\n'));
      } else if (holds !== false) rule = this.#statement(line, written, file);
    }
  }

  /** A variable that nothing sets is taken for unset, as it is on most machines. */
  #test(kind: string, operands: string): Truth {
    const expand = (text: string): string => this.#variables.expand(text, undefined, '').trim();
    if (kind === 'def') return expand(`$(${operands})`) !== '';
    const sides = operands.startsWith('(')
      ? splitArguments(operands.slice(1, -1))
      : [...operands.matchAll(/"([^"]*)"|'([^']*)'/g)].map(([, double, single]) => double ?? single ?? '');
    const [left = '', right = ''] = sides.map(expand);
    return `${left}${right}`.includes(UNKNOWN) ? undefined : left === right;
  }

  /** Returns the rule that the next lines of recipe belong to. */
  #statement(line: string, written: string, file: ScriptFile): MakeRule | undefined {
    const variables = this.#variables;
    const [assignment, name = '', operator = ''] = ASSIGNMENT.exec(line) ?? [];
    const colon = colonIn(line);
    if (assignment) variables.assign(variables.expand(name), operator, line.slice(assignment.length));
    else if (/^[-s]?include /.test(line)) {
      for (const included of wordsIn(variables.expand(line)).slice(1)) this.read(this.#open(included));
    } else if (colon === -1) variables.expand(line);
    else {
      const targets = wordsIn(variables.expand(line.slice(0, colon)));
      const rest = line
        .slice(colon + 1)
        .replace(/^:/, '')
        .trim();
      const [specific, variable = ''] = ASSIGNMENT.exec(rest) ?? [];
      if (!specific) return this.#addRule(targets, rest, written, file);
      for (const target of targets) {
        this.own.set(target, (this.own.get(target) ?? new Map()).set(variable, rest.slice(specific.length)));
      }
    }
    return undefined;
  }

  #addRule(targets: readonly string[], rest: string, written: string, file: ScriptFile): MakeRule {
    const [needed = '', inline] = rest.split(';', 2);
    const rule: MakeRule = { file: file.name, prerequisites: wordsIn(this.#variables.expand(needed)), recipe: [] };
    if (inline !== undefined) rule.recipe.push({ text: written.slice(written.indexOf(';') + 1), isDoubtful: false });
    for (const target of targets) {
      if (!this.rules.get(target)?.push(rule)) this.rules.set(target, [rule]);
    }
    this.firstTarget ??= targets.find((target) => !/^\.[^/]*$|%/.test(target));
    return rule;
  }
}

/** The first one that is not inside a variable's brackets. */
function colonIn(line: string): number {
  for (let index = 0; index < line.length; index++) {
    if (line[index] === ':') return index;
    if (line[index] === '(' || line[index] === '{') index = endOfBrackets(line, index);
  }
  return -1;
}
