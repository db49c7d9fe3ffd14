import type { AndOr, Case, Command, If, SyntaxNode, While, Word } from 'unbash';
import type { Setting } from '../shell/invocation.ts';
import type { Position } from '../shell/position.ts';
import type { Report } from '../shell/report.ts';
import type { Scope } from '../shell/scope.ts';
import { ANYTHING, concatenate, EMPTY, isKnown, join, literal, textsOf, UNKNOWN, type Value } from '../shell/value.ts';
import { type Follower, Walker } from '../shell/walk.ts';
import { isOneOf } from '../words.ts';
import { every, fits, not, some, type Truth, truthOfCommand, truthOfCount, truthOfTest } from './conditions.ts';

/** It is told how each command stands in its script. */
export interface Listener extends Follower {
  /** Reads what runs only under a condition that cannot be told. */
  unsure(read: () => Value): Value;
  /** Reads a simple command or a pipeline, which is the evidence for what is found in it. */
  statement(text: string, read: () => Value): Value;
  /** Reads what a substitution runs, whose output the script keeps for itself. */
  captured(read: () => Value): Value;
}

const JUMPS = 'exit return break continue';
const MAX_ROUNDS = 32;
const MAX_SAME_CALLS = 2;

/** Follows a project's script as the call's arguments would lead it: a branch that they rule out is not read. */
export class ScriptWalker extends Walker {
  readonly #listener: Listener;
  readonly #calls = new Map<string, number>();
  #locals = new Set<string>();
  #status: Truth;
  /** `exit`, `return`, `break` or `continue`, until the reading has left what that ends. */
  #jump: string | undefined;

  constructor(report: Report, listener: Listener) {
    super(report, listener);
    this.#listener = listener;
  }

  /** Reads a file, whose `exit` or `return` ends only that. */
  file(text: string, scope: Scope): Value {
    return this.#apart(() => this.script(text, scope, ANYTHING));
  }

  /** A script's own function hides the program of that name. */
  override program(words: readonly Value[], setting: Setting): Value {
    return this.defines(words[0]?.text ?? '') ? EMPTY : super.program(words, setting);
  }

  protected override substitute(read: () => Value): Value {
    return this.#apart(() => this.#listener.captured(read));
  }

  protected override node(node: SyntaxNode, at: Position): Value {
    if (this.#jump) return EMPTY;
    this.report.spend('work', 8);
    this.#status = undefined;
    switch (node.type) {
      case 'Command':
        return this.#command(node, at);
      case 'If':
        return this.#choose(node, at);
      case 'Case':
        return this.#select(node, at);
      case 'AndOr':
        return this.#chain(node, at);
      case 'While':
        return this.#repeat(node, at);
      case 'For': {
        const expander = this.expander(at);
        const values = node.wordlist?.flatMap((word) => expander.fields(word)) ?? at.scope.positional ?? [ANYTHING];
        const round = (value: Value): Value => {
          at.scope.bind(node.name.value, [value]);
          return this.#round(() => this.node(node.body, at));
        };
        return join(values.map(round), '');
      }
      case 'TestCommand':
        this.#status = truthOfTest(node.expression, (word) => this.#textOf(word, at));
        return EMPTY;
      case 'ArithmeticCommand':
        for (const [name] of node.body.matchAll(/[a-z_]\w*/gi)) at.scope.bind(name, [ANYTHING]);
        this.#status = truthOfCount(node.body, at.scope.positional?.length);
        return EMPTY;
      case 'Pipeline': {
        const read = (): Value => super.node(node, at);
        if (node.commands.length > 1) return this.#listener.statement(textOf(node, at), () => this.#apart(read));
        const output = read();
        for (const { type } of node.prefixes) if (type === 'Negation') this.#status = not(this.#status);
        return output;
      }
      case 'Redirected':
        return concatenate(
          super.node(node, at),
          this.#listener.statement(textOf(node, at), () => EMPTY),
        );
      case 'Subshell':
      case 'Select':
      case 'ArithmeticFor':
        return this.#apart(() => super.node(node, at));
      default:
        return super.node(node, at);
    }
  }

  protected override simple(words: readonly Value[], setting: Setting, at: Position): Value {
    const texts = textsOf(words);
    const [name = ''] = texts;
    if (this.defines(name)) return this.#call(words, setting, at);
    const output = super.simple(words, setting, at);
    for (const variable of name === 'local' ? texts.slice(1) : []) {
      this.#locals.add(variable);
      if (!setting.evidence.includes(`${variable}=`)) at.scope.bind(variable, [ANYTHING]);
    }
    if (isOneOf(name, JUMPS)) this.#jump = name;
    this.#status = name === 'getopts' ? takeOption(texts, at.scope) : truthOfCommand(texts);
    return output;
  }

  #call(words: readonly Value[], setting: Setting, at: Position): Value {
    const call = textsOf(words).join('\0');
    const count = this.#calls.get(call) ?? 0;
    this.#calls.set(call, count + 1);
    // Helpers are called again and again, and seldom show anything new with the same arguments.
    if (count >= MAX_SAME_CALLS) return ANYTHING;
    const outer = this.#locals;
    const scope = setting.scope.child();
    this.#locals = new Set();
    const output = this.#round(() => super.simple(words, setting, { ...at, scope }), 'return');
    at.scope.absorb(scope, true, this.#locals);
    this.#locals = outer;
    this.#status = undefined;
    return output;
  }

  #command(node: Command, at: Position): Value {
    const read = (): Value => super.node(node, at);
    const output = this.#listener.statement(textOf(node, at), read);
    const names = [...textOf(node, at).matchAll(/\$\{?(\w+)/g)];
    if (names.some(([, name = '']) => (at.scope.assigned(name)?.length ?? 0) > 1)) this.#status = undefined;
    return output;
  }

  #choose(node: If, at: Position): Value {
    let output = EMPTY;
    const taken: Truth[] = [];
    const branches = [node, ...node.elif].map((branch) => [branch.clause, branch.then]);
    for (const [clause, then] of [...branches, [undefined, node.else]]) {
      const isReached = not(some(taken));
      if (isReached === false || !then) break;
      this.#status = true;
      // What a test prints is rarely shown: `grep -q`, `command -v`.
      if (clause) this.#listener.captured(() => this.#when(isReached, clause, at));
      const holds = this.#status;
      taken.push(holds);
      output = concatenate(output, this.#when(every([isReached, holds]), then, at));
    }
    this.#status = undefined;
    return output;
  }

  #select({ word, items }: Case, at: Position): Value {
    const text = this.#textOf(word, at);
    let output = EMPTY;
    let isReached: Truth = true;
    let fallsThrough: Truth = false;
    for (const { pattern, body, terminator } of items) {
      const matches = some(pattern.map((choice) => fits(text, this.#textOf(choice, at))));
      const runs: Truth = some([fallsThrough, every([isReached, matches])]);
      output = concatenate(output, this.#when(runs, body, at));
      fallsThrough = terminator === ';&' && runs;
      if (terminator !== ';;&') isReached = every([isReached, not(matches)]);
    }
    this.#status = undefined;
    return output;
  }

  #chain({ commands, operators }: AndOr, at: Position): Value {
    let output = EMPTY;
    let status: Truth = true;
    // `build && deploy` means to deploy, and `test -f x && deploy` only may.
    let isMeant = true;
    for (const [index, command] of commands.entries()) {
      const isFallback = operators[index - 1] === '||';
      const runs: Truth = isFallback ? not(status) : status;
      const { folder } = at.scope;
      const read = (): Value => this.node(command, at);
      const isExpected = runs === undefined && isMeant && !isFallback;
      output = concatenate(output, isExpected ? this.#round(read, JUMPS) : this.#when(runs, command, at));
      if (runs !== false) status = (isFallback ? some : every)([status, this.#status]);
      if (isFallback && runs === undefined) at.scope.folder = folder;
      isMeant &&= !/^(!|\[|test |command |which |type |hash |grep )/.test(textOf(command, at));
    }
    this.#status = status;
    return output;
  }

  /** A loop is followed round by round for as long as it takes arguments off the list. */
  #repeat(node: While, at: Position): Value {
    let output = EMPTY;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const { positional } = at.scope;
      const taken = at.scope.text('OPTIND');
      this.node(node.clause, at);
      const runs = node.kind === 'until' ? not(this.#status) : this.#status;
      output = concatenate(
        output,
        this.#round(() => this.#when(runs, node.body, at), 'continue'),
      );
      if (runs !== true || this.#jump || (positional === at.scope.positional && taken === at.scope.text('OPTIND')))
        break;
    }
    if (this.#jump === 'break') this.#jump = undefined;
    this.#status = undefined;
    return output;
  }

  /** Inside a branch that may not run, an assignment is certain. After it, the earlier value is possible too. */
  #when(holds: Truth, node: SyntaxNode, at: Position): Value {
    if (holds === false || this.#jump) return EMPTY;
    if (holds) return this.node(node, at);
    const scope = at.scope.child();
    const output = this.#listener.unsure(() => this.node(node, { ...at, scope }));
    if (this.#jump !== 'exit' && this.#jump !== 'return') {
      at.scope.absorb(scope, false);
      at.scope.positional = scope.positional;
    }
    this.#jump = undefined;
    return output;
  }

  #round(read: () => Value, ending = 'break continue'): Value {
    if (this.#jump) return EMPTY;
    const output = read();
    if (isOneOf(this.#jump, ending)) this.#jump = undefined;
    return output;
  }

  #apart(read: () => Value): Value {
    const output = this.#round(read, JUMPS);
    this.#status = undefined;
    return output;
  }

  #textOf(word: Word, at: Position): string {
    const expander = this.expander(at);
    const { text } = expander.whole(word);
    return expander.alternatives > 1 || word.parts?.some(({ type }) => type === 'ExtendedGlob') ? UNKNOWN : text;
  }
}

function textOf({ pos, end }: SyntaxNode, { source }: Position): string {
  return source.slice(pos, end);
}

/** `getopts LETTERS NAME`. A cluster such as `-ab` is left unknown. */
function takeOption([, letters = '', name = '']: readonly string[], scope: Scope): Truth {
  const index = Number(scope.text('OPTIND')) || 1;
  const [option, value = EMPTY] = scope.positional?.slice(index - 1, index + 1) ?? [ANYTHING];
  if (!option || (isKnown(option) && !/^-[^-]/.test(option.text))) {
    scope.bind('OPTIND', [literal(String(index))]);
    return false;
  }
  const letter = /^-\w$/.test(option.text) ? option.text.slice(1) : UNKNOWN;
  scope.bind(name, [literal(letter)]);
  scope.bind('OPTARG', [letter === UNKNOWN ? ANYTHING : value]);
  scope.bind('OPTIND', [literal(String(index + (letters.includes(`${letter}:`) ? 2 : 1)))]);
  return letter === UNKNOWN ? undefined : true;
}
