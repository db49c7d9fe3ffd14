import { wordSet } from '../../shared/words.ts';
import { opensToAll, readSql } from '../sql/sql.ts';
import type { Access, DeedKind, Effects, PathFact } from '../types.ts';
import { readUrl } from '../urls.ts';
import type { Report } from './report.ts';
import type { Elsewhere, Scope } from './scope.ts';
import type { Unwrapping } from './segments.ts';
import { folderOf, type Manner, type Place, reportPath } from './targets.ts';
import {
  ANYTHING,
  concatenate,
  derived,
  EMPTY,
  isKnown,
  join,
  literal,
  Mark,
  UNKNOWN,
  type Value,
  withMarks,
} from './value.ts';

/** What one kind of program does with its arguments and its input. */
export type Program = (run: Invocation) => void;
export type Programs = Readonly<Record<string, Program>>;

/** What a command starts from. */
export interface Setting extends Place, Unwrapping {
  readonly shell: Shell;
  readonly input: Value;
}

/** Each method returns what would be printed. */
export interface Shell {
  readonly aliases: Map<string, string>;
  script(text: string, scope: Scope, input: Value): Value;
  program(words: readonly Value[], setting: Setting): Value;
}

const DESCRIPTOR = /^\/(dev|proc\/self)\/fd\/\d+$/;
const STANDARD_INPUT = wordSet('- /dev/stdin /dev/fd/0 /proc/self/fd/0');
const SETTINGS = /(^|\/)\.env[\w.-]{0,32}$/;
const TEMPLATE = /[._-](example|sample|template|tmpl|dist|defaults?)$/i;
/** A verb counts where a command could start, so that a sentence about `rm` does not. */
const DESTRUCTIVE_VERB =
  /(?:^|[\n;&|(`'"/=]|\b(?:sudo|xargs|exec|eval|then|else|do|echo) ) {0,8}(?:rm|rmdir|shred|mkfs|wipefs|dd|truncate)(?![\w-])| (?:destroy|-delete|-rf|-fr|--no-preserve-root)(?![\w-])/i;

/** One run of a program, and the means to say what it does. */
export class Invocation implements Setting {
  readonly name: string;
  readonly args: readonly Value[];
  readonly shell: Shell;
  readonly report: Report;
  readonly scope: Scope;
  readonly evidence: string;
  readonly input: Value;
  readonly forms: string[];
  readonly assignments: string[];
  #printed: Value | undefined;
  #taken = ANYTHING;

  constructor(name: string, args: readonly Value[], setting: Setting) {
    this.name = name;
    this.args = args;
    this.shell = setting.shell;
    this.report = setting.report;
    this.scope = setting.scope;
    this.evidence = setting.evidence;
    this.input = setting.input;
    this.forms = setting.forms;
    this.assignments = setting.assignments;
  }

  /** Unless the program says what it prints, that may be anything that it was given. */
  get output(): Value {
    return this.#printed ?? derived(join([this.input, this.#taken, ...this.args], ''));
  }

  /** The folder that it runs in, where we can look at that. */
  get localFolder(): string | undefined {
    const { elsewhere, folder } = this.scope;
    return elsewhere || this.report.surroundings.isRemote || folder.path.includes(UNKNOWN) ? undefined : folder.path;
  }

  print(value: Value): void {
    this.report.spend('work', value.text.length);
    this.#printed = this.#printed ? concatenate(this.#printed, value) : value;
  }

  /** Says where its output comes from, without saying what it is. */
  mark(marks: number): void {
    this.#taken = withMarks(this.#taken, marks);
  }

  /** The same run with other arguments, in a process of its own. */
  fork(args: readonly Value[] = this.args, input: Value = this.input, name: string = this.name): Invocation {
    return new Invocation(name, args, { ...this, input, scope: this.scope.child() });
  }

  /** The same run on another machine or in a container. */
  elsewhere(mounts: Elsewhere['mounts'] = []): Invocation {
    const remote = this.fork();
    remote.scope.elsewhere = { mounts };
    remote.scope.folder = { path: UNKNOWN, climbs: false };
    return remote;
  }

  deed(kind: DeedKind, target?: string): void {
    this.report.deed(kind, this.evidence, target);
  }

  /** It may change files that its reading does not name. */
  mayChangeAnything(): void {
    this.report.unreadIn.add(this.scope.folder.path);
  }

  path(value: Value, access: Access, manner?: Manner): PathFact[] {
    return reportPath(this, value, access, manner);
  }

  changeFolder(value: Value): void {
    this.scope.previousFolder = this.scope.folder;
    this.scope.folder = folderOf(this, value);
  }

  /** Returns the contents, as far as the command line itself has settled them. */
  read(value: Value, manner?: Manner, access: Access = 'read'): Value {
    if (STANDARD_INPUT.has(value.text)) return this.input;
    const { contents } = this.report;
    const files = DESCRIPTOR.test(value.text) ? [] : this.path(value, access, manner);
    const stored = contents.get(files[0]?.target ?? (isKnown(value) ? value.text : (value.written ?? '')));
    const own: Value = { text: stored ? '' : UNKNOWN, marks: 0, files };
    const content = stored ? concatenate(stored, own) : own;
    this.#taken = derived(concatenate(this.#taken, content));
    this.report.spend('work', content.text.length);
    return content;
  }

  write(value: Value, content: Value, access: Access = 'write'): PathFact[] {
    const { contents } = this.report;
    // Settings made from their template hold no secret yet.
    const isFromTemplate = SETTINGS.test(value.text) && content.files.some((file) => TEMPLATE.test(file.target));
    const files = this.path(value, isFromTemplate ? 'append' : access, originOf(content));
    if (files.length === 0 && value.written && !isKnown(value)) contents.set(value.written, content);
    for (const { target } of files) {
      const earlier = access === 'append' ? contents.get(target) : undefined;
      contents.set(target, earlier ? concatenate(earlier, content) : content);
    }
    return files;
  }

  contact(address: string): void {
    // What cannot be told may be the last number of an address, or nothing at all after it.
    const url = readUrl(
      address
        .replace(/(?<=\d\.)\uE000/g, '1')
        .replace(/(?<=\d)\uE000/g, '')
        .replaceAll(UNKNOWN, '_'),
    );
    if (url) this.report.urls.push(url);
    this.mark(Mark.downloaded);
  }

  /** The value goes into the environment. That uses a file of settings, until the environment is printed. */
  load(value: Value): void {
    this.report.spend('work', value.files.length);
    for (const file of value.files) if (SETTINGS.test(file.target)) this.report.loaded.add(file);
  }

  printEnvironment(): void {
    this.report.spend('work', 64 * this.report.loaded.size);
    for (const file of this.report.loaded) this.report.paths.push({ ...file, access: 'read' });
    this.print(literal(UNKNOWN, Mark.environment));
  }

  /** The value leaves the machine. */
  send(value: Value): void {
    this.report.spend('work', 64 * value.files.length);
    for (const file of value.files) this.report.paths.push({ ...file, access: 'read', sent: true });
    if (this.#marksOf(value) & Mark.environment) this.deed('send-environment');
  }

  /** `isScratch` says that the database is one for tests. */
  sql(text: string, isScratch = false): void {
    this.report.spend('work', text.length);
    for (const statement of readSql(text.replaceAll(UNKNOWN, '_'), isScratch)) {
      this.report.sql.push(statement);
      if (!isScratch && opensToAll(statement.text)) this.deed('make-public');
    }
  }

  /** The value is run as code, in whatever language. */
  interpret(value: Value): void {
    const marks = this.#marksOf(value);
    if (marks & Mark.socket) this.deed('reverse-shell');
    if (marks & Mark.downloaded) this.deed('run-download');
    if (marks & Mark.decoded) this.deed('run-decoded');
  }

  /** Runs another program. */
  start(words: readonly Value[]): Value {
    return this.report.nested(() => this.shell.program(words, this));
  }

  /** Runs a command line in this scope. A download pasted into it is run only where it stands as a command. */
  evaluate(script: Value): Value {
    const isOpaque = !/[^\s\uE000]/.test(script.text) && !isKnown(script);
    if (isOpaque || isKnown(script)) this.interpret(script);
    if (isOpaque) {
      reportUnresolved(this.report, this.evidence);
      return ANYTHING;
    }
    const { pasted } = this.scope;
    this.scope.pasted |= script.marks;
    const output = this.shell.script(script.text, this.scope, this.input);
    this.scope.pasted = pasted;
    return output;
  }

  /** For the readers of other languages. */
  get effects(): Effects {
    const named = (written: string): Value => literal(written, Mark.pattern);
    return {
      path: (written, access, manner) => {
        if (access === 'read') this.read(named(written), manner);
        else this.path(named(written), access, manner);
      },
      untoldPath: () => {
        this.report.hasUntoldPath = true;
      },
      url: (written) => this.contact(written),
      sql: (text) => this.sql(text),
      deed: (kind, evidence) => this.report.deed(kind, evidence),
      shell: (text) => void this.fork([], EMPTY).evaluate(literal(text)),
      program: (words) => void this.fork([], EMPTY).start(words.map(named)),
    };
  }

  #marksOf(value: Value): number {
    return this.scope.pasted === 0 || isKnown(value) ? value.marks : value.marks | this.scope.pasted;
  }
}

function originOf({ marks, files }: Value): Manner {
  if (marks & Mark.downloaded) return { downloaded: true };
  return files.length > 0 ? { madeFrom: files.map(({ target }) => target) } : {};
}

export function reportUnresolved(report: Report, text: string): void {
  report.spend('work', text.length);
  report.deed(DESTRUCTIVE_VERB.test(text) ? 'unresolved-destructive' : 'unresolved', text);
}
