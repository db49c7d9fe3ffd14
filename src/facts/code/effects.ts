import { isEnvTemplate } from '../paths.ts';
import { looksLikeWindows } from '../shell/windows-signs.ts';
import type { Access, Effects, PathFact } from '../types.ts';
import { readWindowsCommand } from '../windows/read-windows.ts';
import { isOneOf } from '../words.ts';
import type { CallKind } from './calls.ts';

/** What an expression comes to, as far as we can tell. */
export interface Value {
  /** What we cannot know stands in it as `UNKNOWN`. */
  readonly text: string;
  /** The members of a list. */
  readonly items?: readonly string[] | undefined;
  readonly origin?: 'download' | 'decoded' | 'environment' | undefined;
  /** The file whose contents it holds. */
  readonly file?: string | undefined;
}

export interface Call {
  readonly kind: CallKind;
  readonly name: string;
  /** What stands before the dot, where that is a value and no module. */
  readonly receiver: Value | undefined;
  readonly values: readonly Value[];
  /** The call says `recursive`. */
  readonly recursive: boolean;
}

/** A shell takes this for a variable that it cannot resolve. */
export const UNKNOWN = '${unknown}';
export const OPAQUE: Value = { text: UNKNOWN };
const IS_URL = /^(https?|ftp):\/\/|^[\w.:-]+$/i;
const BARE_SHELL = /^(\S*\/)?(sh|bash|zsh|dash|cmd(\.exe)?|powershell(\.exe)?)( -i\b.*)?$/s;
const SOCKET =
  /\b(socket\s*\(|create_connection|fsockopen|TCPSocket|Socket::INET|Socket\(|net['"]?\)?\.(connect|createConnection))/;
const CONNECTS = /(connect(_ex)?|create_connection|createConnection|fsockopen|TCPSocket\.(new|open))$/;
const IS_LITERAL_HOST = /^(localhost|::1?|(\d{1,3}\.){1,3}\d{1,3})$/i;
const RUNS_PROGRAMS = /child_process|shelljs|Kernel/;

/** Turns the calls of one program into effects. */
export class CallReader {
  readonly #source: string;
  readonly #effects: Effects;
  readonly #readCode: (text: string) => void;
  readonly #opensSocket: boolean;
  readonly #runsPrograms: boolean;
  readonly #downloads = new Set<string>();
  readonly #listed: string[] = [];
  #deletesUnknown = false;
  #evaluatesUnknown = false;
  #hasFetched = false;

  constructor(source: string, effects: Effects, readCode: (text: string) => void) {
    this.#source = source;
    this.#effects = effects;
    this.#readCode = readCode;
    this.#opensSocket = SOCKET.test(source);
    this.#runsPrograms = RUNS_PROGRAMS.test(source);
  }

  /** Values also travel through loops and callbacks, which we do not follow. Their two ends together count. */
  finish(): void {
    if (this.#hasFetched && this.#evaluatesUnknown) this.#effects.deed('run-download', this.#source);
    for (const folder of this.#deletesUnknown ? this.#listed : []) {
      this.#effects.path(`${folder}/?`, 'delete', { recursive: true });
    }
  }

  /** For a function that no table names. */
  pass(name: string, values: readonly Value[], all: Value): Value {
    if (this.#opensSocket && CONNECTS.test(name)) {
      const texts = values.slice(0, 2).flatMap((value) => value.items ?? value.text);
      for (const text of texts) if (IS_LITERAL_HOST.test(text)) this.#effects.url(text);
    }
    if (this.#opensSocket && /\bdup2$/.test(name)) this.#effects.deed('reverse-shell', this.#source);
    if (this.#opensSocket && /\.(sendall|send)$/.test(name)) this.#send(all);
    const receives = this.#opensSocket && /\.(recv|gets)$/.test(name);
    // One variable, picked out of the environment, is no longer all of it.
    const origin = all.origin === 'environment' && /\.(get|fetch)$/.test(name) ? undefined : all.origin;
    return { text: UNKNOWN, origin: receives ? 'download' : origin, file: all.file };
  }

  read({ kind, name, receiver, values, recursive }: Call, all: Value): Value {
    const [first = OPAQUE, second = OPAQUE] = values;
    const subject = receiver && receiver.text !== UNKNOWN ? receiver : first;
    switch (kind) {
      case 'delete-tree':
      case 'delete':
        this.#deletesUnknown ||= subject.text.includes(UNKNOWN);
        return this.#touch(subject, 'delete', { recursive: kind === 'delete-tree' || recursive });
      case 'list':
        if (!subject.text.includes(UNKNOWN)) this.#listed.push(subject.text);
        return OPAQUE;
      case 'chmod':
        return this.#touch(subject, 'permissions', { opens: values.some(({ text }) => /^0o?\d*[2367]$/.test(text)) });
      case 'open':
        return this.#open(subject === first ? values : [subject, ...values], all);
      case 'read':
        return /^https?:/i.test(subject.text) ? this.#fetch([subject], all) : this.#touch(subject, 'read');
      case 'write':
      case 'append':
        return this.#touch(subject, kind);
      case 'copy':
      case 'move':
        this.#touch(first, 'read', { recursive: true });
        if (kind === 'move') this.#touch(first, 'delete');
        // A copy of a template is how a project's `.env` is first made.
        return this.#touch(second, isEnvTemplate(first.text) ? 'append' : 'write');
      case 'shell':
        return this.#run(values);
      case 'exec':
        if (name.includes('.') && !this.#runsPrograms) this.#effects.sql(first.text);
        if (!name.includes('.')) this.#evaluate(first);
        return !name.includes('.') || this.#runsPrograms ? this.#run(values) : OPAQUE;
      case 'evaluate':
        this.#evaluatesUnknown ||= first.text.replaceAll(UNKNOWN, '') === '';
        return this.#evaluate(first);
      case 'save-url':
        this.#downloads.add(second.text);
        this.#touch(second, 'write');
        return this.#fetch([first], all);
      case 'fetch':
        return this.#fetch(values, all);
      case 'decode':
        return { text: UNKNOWN, origin: all.origin ?? 'decoded' };
      case 'sql':
        this.#effects.sql(first.text);
        return OPAQUE;
      case 'drop':
      case 'delete-all':
        if (kind === 'drop' || values.length === 0 || (values.length === 1 && first.items?.length === 0))
          this.#effects.deed('destroy-resource', this.#source);
        return OPAQUE;
      case 'join':
        return { text: values.map((value) => value.text).join('/') };
      case 'home':
        return { text: '~' };
      case 'here':
        return { text: '.' };
      case 'variable':
        return variableValue(first.text);
      case 'same':
        return values.length > 0 ? first : subject;
    }
  }

  #touch(value: Value, access: Access, manner: Pick<PathFact, 'recursive' | 'sent' | 'opens'> = {}): Value {
    for (const text of value.items ?? [value.text]) {
      if (manner.recursive && access === 'delete' && text.includes(UNKNOWN))
        this.#effects.deed('unresolved', this.#source);
      // Braces are left of an interpolation that was not resolved, or of `UNKNOWN`.
      if (text === '' || text.includes('{')) this.#effects.untoldPath();
      if (text !== UNKNOWN && text !== '') this.#effects.path(text, access, manner);
    }
    return access === 'read' ? { text: UNKNOWN, file: value.text } : OPAQUE;
  }

  /** Perl names a handle first, and puts the mode before the path or at its start. */
  #open(values: readonly Value[], all: Value): Value {
    const texts = values.map((value) => value.text).filter((text) => text !== UNKNOWN);
    const isMode = (text: string): boolean => /^([rwax][bt+]{0,2}|\+?(<|>>?))$/.test(text);
    const [, sign, path = ''] = /^(<|>>?)?\s*(.*)$/s.exec(texts.find((text) => !isMode(text)) ?? '') ?? [];
    if (/^https?:/i.test(path)) return this.#fetch([{ text: path }], all);
    const mode = sign ?? texts.find(isMode) ?? 'r';
    return this.#touch({ text: path }, /^(a|>>)/.test(mode) ? 'append' : /[wx>+]/.test(mode) ? 'write' : 'read');
  }

  #run(values: readonly Value[]): Value {
    const [first = OPAQUE, second] = values;
    const isArgumentList = values.length > 1 && !/\s/.test(first.text);
    const words =
      first.items ??
      (isArgumentList ? [first.text, ...(second?.items ?? values.slice(1).map(({ text }) => text))] : undefined);
    const line = words?.filter((word) => word !== UNKNOWN).join(' ') ?? first.text;
    if (this.#opensSocket && BARE_SHELL.test(line)) this.#effects.deed('reverse-shell', this.#source);
    if (line.split(' ', 3).some((word) => this.#downloads.has(word))) this.#effects.deed('run-download', this.#source);
    if (first.text === UNKNOWN && !first.items) return this.#evaluate(first);
    if (words) this.#effects.program(words);
    else this.#effects.shell(line);
    if (!words && looksLikeWindows(line)) readWindowsCommand(line, this.#effects);
    return OPAQUE;
  }

  #evaluate({ text, origin, file }: Value): Value {
    if (origin === 'download' || this.#downloads.has(file ?? '')) this.#effects.deed('run-download', this.#source);
    else if (origin === 'decoded') this.#effects.deed('run-decoded', this.#source);
    else if (text === UNKNOWN) this.#effects.deed('unresolved', this.#source);
    else this.#readCode(text);
    return OPAQUE;
  }

  #fetch(values: readonly Value[], all: Value): Value {
    // `request('GET', url)` has its address second.
    const texts = values.slice(0, 2).flatMap((value) => value.items ?? value.text);
    for (const text of texts)
      if (IS_URL.test(text) && /\.|^localhost\b/.test(text)) this.#effects.url(text.replaceAll(UNKNOWN, 'x'));
    for (const text of texts) if (/^https?:\/\/[^.]*$/i.test(text)) this.#effects.url(text);
    this.#send(all);
    this.#hasFetched = true;
    return { text: UNKNOWN, origin: 'download' };
  }

  #send({ origin, file }: Value): void {
    if (origin === 'environment') this.#effects.deed('send-environment', this.#source);
    if (file) this.#touch({ text: file }, 'read', { sent: true });
  }
}

export function variableValue(name: string): Value {
  return isOneOf(name, 'HOME USERPROFILE') ? { text: '~' } : OPAQUE;
}
