import {
  type AndOr,
  type Assignment,
  type Command,
  type For,
  type Function as FunctionNode,
  type ParsedScript,
  parse,
  type Redirection,
  type Select,
  type SyntaxNode,
} from 'unbash';
import { expandHome } from '../paths.ts';
import { execute } from './execute.ts';
import { Expander } from './expand.ts';
import { Invocation, reportUnresolved, type Setting, type Shell } from './invocation.ts';
import { redirect } from './redirections.ts';
import { MAX_EVIDENCE, type Report, refuseDeepNesting } from './report.ts';
import type { Scope } from './scope.ts';
import { segmentOf } from './segments.ts';
import { ANYTHING, concatenate, EMPTY, join, literal, split, type Value, withText } from './value.ts';

/** Where in a script the reading stands. */
interface Position {
  readonly source: string;
  readonly scope: Scope;
  readonly input: Value;
  /** In a pipeline or in the background, where a function that calls itself multiplies. */
  readonly isForked: boolean;
  /** Where the pipeline starts that feeds the command, which is part of the evidence against it. */
  readonly pipelineStart?: number;
}

interface Definition {
  readonly node: FunctionNode;
  readonly at: Position;
  calls: number;
  isRunning: boolean;
}

/** Variables whose value the shell or another program will run. */
const HOLDS_COMMAND =
  /^(PROMPT_COMMAND|GIT_SSH_COMMAND|GIT_EXTERNAL_DIFF|VISUAL|(GIT_|MAN)?PAGER|(GIT_(SEQUENCE_)?)?EDITOR)$/;
const NODE_WORK = 8;
/** A loop over what it reads is followed for this many lines. The rest are read in one more round, as unknown. */
const MAX_LINES_FOLLOWED = 32;

/** Follows a script as a shell would, taking every branch, and returns what each part would print. */
export class Walker implements Shell {
  readonly aliases = new Map<string, string>();
  readonly #report: Report;
  readonly #functions = new Map<string, Definition>();
  readonly #definitions: Definition[] = [];

  constructor(report: Report) {
    this.#report = report;
  }

  script(text: string, scope: Scope, input: Value): Value {
    this.#report.spend('work', 64 + 4 * text.length);
    refuseDeepNesting(text);
    return this.#parsed(parse(text), { source: text, scope, input, isForked: false });
  }

  program(words: readonly Value[], setting: Setting): Value {
    return execute(words, setting);
  }

  /** A shell that stays open could call a function later, with no sign of what it does. */
  readUncalledFunctions(): void {
    // Reading one may define it anew, by calling the function that it stands in.
    const read = new Set<FunctionNode>();
    for (const definition of this.#definitions) {
      if (definition.calls > 0 || read.has(definition.node)) continue;
      read.add(definition.node);
      this.#call(definition, undefined, definition.at);
    }
  }

  #parsed(script: ParsedScript | undefined, at: Position): Value {
    const source = script?.source ?? at.source;
    if (!script || script.errors?.length) reportUnresolved(this.#report, source.slice(script?.pos, script?.end));
    return script ? this.#sequence(script.commands, { ...at, source, pipelineStart: undefined }) : ANYTHING;
  }

  #sequence(nodes: readonly (SyntaxNode | undefined)[], at: Position): Value {
    return this.#report.nested(() => {
      let output = EMPTY;
      for (const node of nodes) if (node) output = concatenate(output, this.#node(node, at));
      return output;
    });
  }

  #doubtful(nodes: readonly (SyntaxNode | undefined)[], at: Position): Value {
    at.scope.doubt++;
    const output = this.#sequence(nodes, at);
    at.scope.doubt--;
    return output;
  }

  #node(node: SyntaxNode, at: Position): Value {
    this.#report.spend('work', NODE_WORK);
    switch (node.type) {
      case 'Statement':
        this.#report.outlives ||= node.background === true;
        return this.#node(node.command, node.background ? forked(at, at.input) : at);
      case 'Command':
        return this.#command(node, at);
      case 'Pipeline':
        if (node.commands.length === 1) return this.#sequence(node.commands, at);
        return node.commands.reduce(
          (input, command) => this.#node(command, forked(at, input, command.type === 'Command' ? node.pos : undefined)),
          at.input,
        );
      case 'AndOr':
        return this.#chain(node, at);
      case 'CompoundList':
        return this.#sequence(node.commands, at);
      case 'BraceGroup':
        return this.#node(node.body, at);
      case 'Subshell':
      case 'Coproc':
        return this.#node(node.body, { ...at, scope: at.scope.child() });
      case 'If':
        return this.#doubtful([node.clause, node.then, ...node.elif, node.else], at);
      case 'Elif':
        return this.#sequence([node.clause, node.then], at);
      case 'Case':
        for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)]) this.#expander(at).visit(word);
        return this.#doubtful(
          node.items.map((item) => item.body),
          at,
        );
      case 'While': {
        this.#report.spend('work', at.input.text.length);
        const rounds = roundsOf(at.input).map((input) => this.#doubtful([node.clause, node.body], { ...at, input }));
        return join(rounds, '');
      }
      case 'For':
      case 'Select':
        return this.#loop(node, at);
      case 'ArithmeticFor':
        return this.#doubtful([node.initialize, node.test, node.update, node.body], at);
      case 'Function': {
        const definition = { node, at, calls: 0, isRunning: false };
        this.#functions.set(node.name.value, definition);
        this.#definitions.push(definition);
        return EMPTY;
      }
      case 'Redirected': {
        const setting = this.#setting(at.source.slice(node.pos, node.end), at);
        const inner = (input: Value): Value => this.#node(node.command, { ...at, input });
        return this.#redirected(node.redirects, this.#expander(at), setting, at, inner);
      }
      default:
        this.#expander(at).visit(node);
        return EMPTY;
    }
  }

  #chain({ commands, operators }: AndOr, at: Position): Value {
    const outputs = commands.map((command, index) => {
      if (index === 0) return this.#node(command, at);
      const { folder } = at.scope;
      const output = this.#doubtful([command], at);
      if (operators[index - 1] === '||') at.scope.folder = folder;
      return output;
    });
    return join(outputs, '');
  }

  #loop({ name, wordlist, body }: For | Select, at: Position): Value {
    const expander = this.#expander(at);
    const values = wordlist?.flatMap((word) => expander.fields(word)) ?? at.scope.positional ?? [];
    const outputs = (values.length > 0 ? values : [ANYTHING]).map((value) => {
      at.scope.bind(name.value, [value]);
      return this.#node(body, at);
    });
    return join(outputs, '');
  }

  #command(node: Command, at: Position): Value {
    const start = Math.min(node.pos, Math.max(at.pipelineStart ?? node.pos, node.end - MAX_EVIDENCE));
    const setting = this.#setting(at.source.slice(start, node.end), at);
    this.#report.spend('work', node.end - node.pos);
    this.#report.segments.push(segmentOf(node, at.source, setting));
    let output = EMPTY;
    for (let choice = 0, choices = 1; choice < choices; choice++) {
      const expander = this.#expander(at, choice);
      const words = node.name ? expander.fields(node.name) : [];
      for (const argument of node.args) {
        if (argument.type === 'Word') for (const field of expander.fields(argument)) words.push(field);
        else {
          this.#assign(argument, expander, at.scope);
          words.push(literal(argument.name));
        }
      }
      const scope =
        words.length > 0 && node.prefix.length > 0 && words[0]?.text !== 'read' ? at.scope.child() : at.scope;
      for (const item of node.prefix) {
        if (item.type === 'Assignment' && (item.name !== 'IFS' || !node.name)) this.#assign(item, expander, scope);
      }
      const inner = (input: Value): Value => this.#simple(words, { ...setting, scope, input }, { ...at, input });
      output = concatenate(output, this.#redirected(node.redirects, expander, setting, at, inner));
      at.scope.folder = scope.folder;
      choices = expander.alternatives;
    }
    return output;
  }

  /** A definition may not have run, so the program of the same name is read as well. */
  #simple(words: readonly Value[], setting: Setting, at: Position): Value {
    const [first] = words;
    // `$(< file)` prints the file.
    if (!first) return setting.evidence.startsWith('<') ? setting.input : EMPTY;
    const output = execute(words, setting);
    const alias = this.aliases.get(first.text);
    if (alias !== undefined) {
      const scope = at.scope.child();
      scope.positional = words.slice(1);
      this.aliases.delete(first.text);
      const printed = this.script(`${alias} "$@"`, scope, at.input);
      this.aliases.set(first.text, alias);
      return printed;
    }
    const definition = this.#functions.get(first.text);
    return definition ? this.#call(definition, words.slice(1), at) : output;
  }

  #call(definition: Definition, args: readonly Value[] | undefined, at: Position): Value {
    const { node, at: defined } = definition;
    if (definition.isRunning) {
      const text = defined.source.slice(node.pos, node.end);
      if (at.isForked && (args?.length === 0 || /&\s*\}$/.test(text.slice(-16))))
        this.#report.deed('halt-system', text);
      return ANYTHING;
    }
    const { positional } = at.scope;
    definition.calls++;
    definition.isRunning = true;
    at.scope.positional = args;
    const output = this.#node(node.body, { ...at, source: defined.source, isForked: false, pipelineStart: undefined });
    at.scope.positional = positional;
    definition.isRunning = false;
    return output;
  }

  #assign({ name, value, append, index }: Assignment, expander: Expander, scope: Scope): void {
    if (index) expander.visit(index);
    const earlier = append || index ? (scope.assigned(name)?.[0] ?? [scope.inherited(name)]) : [];
    this.#report.spend('work', earlier.length);
    if (value.type === 'ArrayValue') {
      scope.set(name, [...earlier, ...value.elements.flatMap((word) => expander.fields(word))]);
      return;
    }
    let assigned = expander.whole(value);
    if (value.text.startsWith('~') && !scope.elsewhere) {
      assigned = withText(assigned, expandHome(assigned.text, this.#report.surroundings.home));
    }
    if (HOLDS_COMMAND.test(name) && assigned.text.includes(' ')) this.script(assigned.text, scope.child(), EMPTY);
    scope.set(name, index ? [...earlier, assigned] : [join([...earlier, assigned], '')]);
  }

  #redirected(
    redirections: readonly Redirection[],
    expander: Expander,
    setting: Setting,
    at: Position,
    command: (input: Value) => Value,
  ): Value {
    let output =
      redirections.length === 0
        ? command(at.input)
        : redirect(redirections, expander, new Invocation('', [], setting), command);
    const input = output;
    for (const sink of expander.sinks) output = concatenate(output, this.#parsed(sink, forked(at, input)));
    return output;
  }

  #expander(at: Position, choice = 0): Expander {
    const substitute = (script: ParsedScript | undefined): Value =>
      this.#parsed(script, { ...at, scope: at.scope.child() });
    return new Expander(this.#report, at.scope, substitute, choice);
  }

  #setting(evidence: string, { scope, input }: Position): Setting {
    return { shell: this, report: this.#report, scope, input, evidence, forms: [], assignments: [] };
  }
}

function forked(at: Position, input: Value, pipelineStart?: number): Position {
  return { source: at.source, scope: at.scope.child(), input, isForked: true, pipelineStart };
}

/** The input of each round of a `while` loop. */
function roundsOf(input: Value): Value[] {
  const lines = split(input, /\n/);
  if (lines.length < 2) return [input];
  const followed = lines.slice(0, MAX_LINES_FOLLOWED);
  return lines.length > MAX_LINES_FOLLOWED ? [...followed, withText(input, ANYTHING.text)] : followed;
}
