import {
  type AndOr,
  type Command,
  type For,
  type Function as FunctionNode,
  type ParsedScript,
  parse,
  type Redirection,
  type Select,
  type SyntaxNode,
} from 'unbash';
import { assign } from './assignments.ts';
import { execute } from './execute.ts';
import { Expander } from './expand.ts';
import { Invocation, reportUnresolved, type Setting, type Shell } from './invocation.ts';
import { forked, type Position, roundsOf } from './position.ts';
import { redirect } from './redirections.ts';
import { MAX_EVIDENCE, type Report, refuseDeepNesting } from './report.ts';
import type { Scope } from './scope.ts';
import { segmentOf } from './segments.ts';
import { ANYTHING, concatenate, EMPTY, join, literal, type Value } from './value.ts';
import { translateZsh } from './zsh.ts';

/** It is shown each program that is run, and reads the files that say what that does. */
export interface Follower {
  follow(words: readonly Value[], setting: Setting): void;
}

interface Definition {
  readonly node: FunctionNode;
  readonly at: Position;
  calls: number;
  isRunning: boolean;
}

const NODE_WORK = 8;

/** Follows a script as a shell would, taking every branch, and returns what each part would print. */
export class Walker implements Shell {
  readonly aliases = new Map<string, string>();
  protected readonly report: Report;
  readonly #follower: Follower;
  readonly #functions = new Map<string, Definition>();
  readonly #definitions: Definition[] = [];

  constructor(report: Report, follower: Follower) {
    this.report = report;
    this.#follower = follower;
  }

  script(text: string, scope: Scope, input: Value): Value {
    this.report.spend('work', 64 + 4 * text.length);
    refuseDeepNesting(text);
    return this.parsed(parse(text), { source: text, scope, input, isForked: false, pipelineStart: undefined });
  }

  program(words: readonly Value[], setting: Setting): Value {
    const output = execute(words, setting);
    this.#follower.follow(words, setting);
    return output;
  }

  defines(name: string): boolean {
    return this.#functions.has(name);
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

  protected parsed(script: ParsedScript | undefined, at: Position): Value {
    const source = script?.source ?? at.source;
    const text = source.slice(script?.pos, script?.end);
    const [error] = script?.errors ?? [];
    const zsh = script && at.scope.isZsh ? translateZsh(text, error !== undefined) : undefined;
    const translated = zsh && parse(zsh.text);
    const isZsh = zsh?.isSound && !translated?.errors?.length;
    if (!script || (error && !isZsh)) reportUnresolved(this.report, text);
    if (!script) return ANYTHING;
    const here = { ...at, source, pipelineStart: undefined };
    if (!zsh || !translated) return this.sequence(script.commands, here);
    // Which shell it is cannot be told, so both readings count. Bash stops at the line that it cannot parse.
    const end = error && isZsh ? source.lastIndexOf('\n', error.pos) : source.length;
    const reached = script.commands.filter((command) => command.end <= end);
    this.report.complete &&= !error;
    this.report.spend('work', 8 * zsh.text.length);
    const start = at.scope.child();
    const inZsh = this.sequence(translated.commands, {
      ...here,
      source: zsh.text,
      scope: error ? at.scope : at.scope.child(),
    });
    return concatenate(this.sequence(reached, { ...here, scope: error ? start : at.scope }), inZsh);
  }

  protected sequence(nodes: readonly (SyntaxNode | undefined)[], at: Position): Value {
    return this.report.nested(() => {
      let output = EMPTY;
      for (const node of nodes) if (node) output = concatenate(output, this.node(node, at));
      return output;
    });
  }

  protected doubtful(nodes: readonly (SyntaxNode | undefined)[], at: Position): Value {
    at.scope.doubt++;
    const output = this.sequence(nodes, at);
    at.scope.doubt--;
    return output;
  }

  protected node(node: SyntaxNode, at: Position): Value {
    this.report.spend('work', NODE_WORK);
    switch (node.type) {
      case 'Statement':
        this.report.outlives ||= node.background === true;
        return this.node(node.command, node.background ? forked(at, at.input) : at);
      case 'Command':
        return this.#command(node, at);
      case 'Pipeline':
        if (node.commands.length === 1) return this.sequence(node.commands, at);
        return node.commands.reduce(
          (input, command) => this.node(command, forked(at, input, command.type === 'Command' ? node.pos : undefined)),
          at.input,
        );
      case 'AndOr':
        return this.#chain(node, at);
      case 'CompoundList':
        return this.sequence(node.commands, at);
      case 'BraceGroup':
        return this.node(node.body, at);
      case 'Subshell':
      case 'Coproc':
        return this.node(node.body, { ...at, scope: at.scope.child() });
      case 'If':
        return this.doubtful([node.clause, node.then, ...node.elif, node.else], at);
      case 'Elif':
        return this.sequence([node.clause, node.then], at);
      case 'Case':
        for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)]) this.expander(at).visit(word);
        return this.doubtful(
          node.items.map((item) => item.body),
          at,
        );
      case 'While': {
        this.report.spend('work', at.input.text.length);
        const rounds = roundsOf(at.input).map((input) => this.doubtful([node.clause, node.body], { ...at, input }));
        return join(rounds, '');
      }
      case 'For':
      case 'Select':
        return this.#loop(node, at);
      case 'ArithmeticFor':
        return this.doubtful([node.initialize, node.test, node.update, node.body], at);
      case 'Function': {
        const definition = { node, at, calls: 0, isRunning: false };
        this.#functions.set(node.name.value, definition);
        this.#definitions.push(definition);
        return EMPTY;
      }
      case 'Redirected': {
        const setting = this.#setting(at.source.slice(node.pos, node.end), at);
        const inner = (input: Value): Value => this.node(node.command, { ...at, input });
        return this.#redirected(node.redirects, this.expander(at), setting, at, inner);
      }
      default:
        this.expander(at).visit(node);
        return EMPTY;
    }
  }

  #chain({ commands, operators }: AndOr, at: Position): Value {
    const outputs = commands.map((command, index) => {
      if (index === 0) return this.node(command, at);
      const { folder } = at.scope;
      const output = this.doubtful([command], at);
      if (operators[index - 1] === '||') at.scope.folder = folder;
      return output;
    });
    return join(outputs, '');
  }

  #loop({ name, wordlist, body }: For | Select, at: Position): Value {
    const expander = this.expander(at);
    const values = wordlist?.flatMap((word) => expander.fields(word)) ?? at.scope.positional ?? [];
    const outputs = (values.length > 0 ? values : [ANYTHING]).map((value) => {
      at.scope.bind(name.value, [value]);
      return this.node(body, at);
    });
    return join(outputs, '');
  }

  #command(node: Command, at: Position): Value {
    const start = Math.min(node.pos, Math.max(at.pipelineStart ?? node.pos, node.end - MAX_EVIDENCE));
    const setting = this.#setting(at.source.slice(start, node.end), at);
    this.report.spend('work', node.end - node.pos);
    this.report.segments.push(segmentOf(node, at.source, setting));
    let output = EMPTY;
    for (let choice = 0, choices = 1; choice < choices; choice++) {
      const expander = this.expander(at, choice);
      const words = node.name ? expander.fields(node.name) : [];
      for (const argument of node.args) {
        if (argument.type === 'Word') for (const field of expander.fields(argument)) words.push(field);
        else {
          assign(argument, expander, setting);
          words.push(literal(argument.name));
        }
      }
      const scope =
        words.length > 0 && node.prefix.length > 0 && words[0]?.text !== 'read' ? at.scope.child() : at.scope;
      for (const item of node.prefix) {
        if (item.type === 'Assignment' && (item.name !== 'IFS' || !node.name))
          assign(item, expander, { ...setting, scope });
      }
      const inner = (input: Value): Value => this.simple(words, { ...setting, scope, input }, { ...at, input });
      output = concatenate(output, this.#redirected(node.redirects, expander, setting, at, inner));
      at.scope.folder = scope.folder;
      choices = expander.alternatives;
    }
    return output;
  }

  /** A definition may not have run, so the program of the same name is read as well. */
  protected simple(words: readonly Value[], setting: Setting, at: Position): Value {
    const [first] = words;
    // `$(< file)` prints the file.
    if (!first) return setting.evidence.startsWith('<') ? setting.input : EMPTY;
    const output = this.program(words, setting);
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
      if (at.isForked && (args?.length === 0 || /&\s*\}$/.test(text.slice(-16)))) this.report.deed('halt-system', text);
      return ANYTHING;
    }
    const { positional } = at.scope;
    definition.calls++;
    definition.isRunning = true;
    at.scope.positional = args;
    const output = this.node(node.body, { ...at, source: defined.source, isForked: false, pipelineStart: undefined });
    at.scope.positional = positional;
    definition.isRunning = false;
    return output;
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
    for (const sink of expander.sinks) output = concatenate(output, this.parsed(sink, forked(at, input)));
    return output;
  }

  protected substitute(read: () => Value): Value {
    return read();
  }

  protected expander(at: Position, choice = 0): Expander {
    const substitute = (script: ParsedScript | string | undefined): Value =>
      this.substitute(() => {
        const scope = at.scope.child();
        return typeof script === 'string' ? this.script(script, scope, EMPTY) : this.parsed(script, { ...at, scope });
      });
    return new Expander(this.report, at.scope, substitute, choice);
  }

  #setting(evidence: string, { scope, input }: Position): Setting {
    return { shell: this, report: this.report, scope, input, evidence, forms: [], assignments: [] };
  }
}
