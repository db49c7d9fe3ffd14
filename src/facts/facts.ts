import { at, isObject, type JsonObject, listOf } from '../shared/json.ts';
import type { Role } from '../shared/types.ts';
import { type Use, usesOf } from './access.ts';
import { readCode } from './code/code.ts';
import { Collector } from './collector.ts';
import { type CommandLine, commandLinesOf, impliedCommandLine } from './command-lines.ts';
import { isForTests } from './effects/action.ts';
import { callAction, callEffect } from './effects/service.ts';
import { weightOf } from './effects/vocabulary.ts';
import { type Language, languagesOf } from './languages.ts';
import { readPath, remotePath } from './paths.ts';
import { type Profile, profileOf } from './profile.ts';
import { isAddressName, SHELL_WORDS } from './roles.ts';
import { readCommand, readWithEffects } from './shell/read-command.ts';
import { reachesMachine, readSqlEffects } from './sql/effects.ts';
import { opensToAll, readSql } from './sql/sql.ts';
import { declaredAs, isNamed, type Tool } from './tool.ts';
import { typedIn } from './typed.ts';
import type { Effects, Facts, Surroundings } from './types.ts';
import { readUrl } from './urls.ts';
import {
  asCommandLine,
  embeddedJson,
  filesPatchedBy,
  fileUrlIn,
  hasScheme,
  isWord,
  looksLikePath,
  looksLikeUrl,
  TooDense,
} from './values.ts';
import { isOneOf } from './words.ts';

interface Member {
  readonly name: string;
  readonly role: Role | undefined;
  readonly schema: unknown;
}

/** Where in the arguments a value stands. */
interface Place extends Member {
  readonly siblings: JsonObject;
  readonly surroundings: Surroundings;
}

const RUNNABLE: readonly (Role | undefined)[] = ['command', 'code', 'arguments'];

/** Says once what a call would do. This is the only step of a decision that looks at the disk. */
export function readFacts(tool: Tool, callArguments: unknown, surroundings: Surroundings): Facts {
  const profile = profileOf(tool);
  const found = new Collector(profile.categories);
  const reader = new ArgumentReader(profile, found, profile.worksRemotely(callArguments));
  try {
    reader.read(callArguments, { name: '', role: undefined, schema: tool.schema, siblings: {}, surroundings });
  } catch (error) {
    if (!(error instanceof TooDense)) throw error;
    return { ...found.facts, deeds: [...found.facts.deeds, { kind: 'past-limit', evidence: error.message }] };
  }
  const { facts } = found;
  const given = isObject(callArguments) ? callArguments : {};
  if (profile.isDestructive) facts.deeds.push({ kind: 'destructive-tool', evidence: tool.name });
  // Only its deeds count: the paths are already read, and rules on commands see such a tool by its name.
  const implied = facts.commands.length === 0 && impliedCommandLine(profile, given);
  const reading = implied ? readCommand(implied, surroundings) : undefined;
  for (const deed of reading?.deeds ?? []) facts.deeds.push(deed);
  const effect = isServiceCall(profile, facts) ? callEffect(tool, given) : undefined;
  if (effect && !facts.deeds.some(({ kind }) => kind === effect.kind)) {
    facts.deeds.push({ ...effect, evidence: [tool.name, effect.target].filter(Boolean).join(' ') });
  }
  if (
    facts.commands.length === 0 &&
    ((profile.runs && !tool.looks) || reading?.unreadIn.length || reading?.discards.length)
  ) {
    // Such a tool says in an argument where it works, if it says so at all.
    const folders = facts.paths.filter(({ remote, access }) => !remote && access !== 'mention');
    facts.unreadIn.push(...surroundings.bases.slice(0, 1), ...folders.slice(0, 1).map(({ target }) => target));
  }
  return facts;
}

/** A call that runs a command is judged by that command, and one that works on this disk by its paths. */
function isServiceCall({ tool, program }: Profile, { commands, paths }: Facts): boolean {
  // Most calls are such, and need no table of words.
  if (tool.looks && isOneOf(tool.words[0], 'read list get grep')) return false;
  const isToldHarmless = tool.hints.categories?.every((category) => !category.startsWith('mcp'));
  if (isToldHarmless || program === 'git' || commands.some(({ text }) => /\s/.test(text))) return false;
  // To a shell, one word is a command too. Elsewhere it may be a verb, as in `command: "delete"`.
  if (commands.length > 0 && isNamed(tool, SHELL_WORDS)) return false;
  const local = paths.filter(({ access, remote }) => !remote && access !== 'mention');
  if (local.length > 0 && tool.words.some((word) => isOneOf(word, 'branch file edit patch'))) return false;
  const deletesHere = local.some(({ access }) => access === 'delete');
  return !deletesHere || tool.words.some((word) => isOneOf(weightOf(word), 'store part')) || tool.words.includes('api');
}

class ArgumentReader {
  readonly #profile: Profile;
  readonly #found: Collector;
  readonly #isRemote: boolean;
  /** Many statements can stand beside one database's name. */
  readonly #forTests = new Map<JsonObject, boolean>();

  constructor(profile: Profile, found: Collector, isRemote: boolean) {
    this.#profile = profile;
    this.#found = found;
    this.#isRemote = isRemote;
  }

  read(value: unknown, place: Place): void {
    if (typeof value === 'string') this.#readText(value, place);
    else if (typeof value === 'object' && value !== null && this.#found.affords('levels of nesting', 1)) {
      if (isObject(value)) this.#readObject(value, place);
      else this.#readList(listOf(value), place);
      this.#found.affords('levels of nesting', -1);
    }
  }

  #readList(items: readonly unknown[], place: Place): void {
    const itemPlace = { ...place, schema: at(place.schema, 'items') };
    for (const item of items) {
      const line = place.role === 'command' ? asCommandLine(item) : undefined;
      if (line) this.#readCommand(line, undefined, { ...itemPlace, name: '' });
      else this.read(item, itemPlace);
    }
  }

  #readObject(siblings: JsonObject, outer: Place): void {
    const members = Object.keys(siblings).map((name) => this.#memberOf(name, siblings, outer));
    const directory = siblings[members.find(({ role }) => role === 'directory')?.name ?? ''];
    const surroundings =
      typeof directory === 'string' ? this.#within(directory, outer.surroundings) : outer.surroundings;
    const lineOf = (member: Member, role: Role): CommandLine | undefined =>
      member.role === role ? asCommandLine(siblings[member.name]) : undefined;
    const argumentList = members.find((member) => lineOf(member, 'arguments'));
    const args = argumentList && lineOf(argumentList, 'arguments');
    const hasCommand = members.some((member) => lineOf(member, 'command'));
    for (const member of members) {
      // `files: { "src/a.ts": "..." }` names its paths in its keys.
      const isFileName = outer.role === 'path' && /[./\\]/.test(member.name);
      if (isFileName) this.#readPath(member.name, outer);
      const around = member.role === 'directory' ? outer.surroundings : surroundings;
      const { name, schema, role } = member;
      const place: Place = { name, schema, role: isFileName ? 'content' : role, siblings, surroundings: around };
      const command = lineOf(place, 'command');
      if (command) this.#readCommand(command, args, place);
      else if (member !== argumentList || !(hasCommand || this.#readCommand(undefined, args, place))) {
        this.read(siblings[member.name], place);
      }
    }
  }

  #memberOf(name: string, siblings: JsonObject, outer: Place): Member {
    const declared = declaredAs(name, at(outer.schema, 'properties'));
    const schema = at(outer.schema, 'properties', declared);
    const isAddress = outer.role === 'recipient' && isAddressName(name);
    const role = this.#profile.roleOf(declared, schema) ?? (isAddress ? 'recipient' : undefined);
    const isText = outer.role === 'content' && (role === undefined || RUNNABLE.includes(role));
    return { name, schema, role: isText ? 'content' : this.#roleBeside(siblings, { name, schema, role }) };
  }

  /** Where an argument's value or its neighbours say more than its name. */
  #roleBeside(siblings: JsonObject, { name, schema, role }: Member): Role | undefined {
    const { tool, program, runs } = this.#profile;
    const value = siblings[name];
    if (at(tool.hints.arguments, name)) return role;
    if (role === 'path' && runs) {
      if (name === 'path' && 'command' in siblings) return 'directory';
      if ('args' in siblings && isWord(value) && !value.includes('.')) return 'command';
    }
    if (role !== 'command' || !isWord(value)) return role;
    // An editor's `command: "view"` and `shell: "bash"` beside a command choose a way to work, and run nothing.
    const isChoice = program === undefined && listOf(at(schema, 'enum')).includes(value);
    return isChoice || (name === 'shell' && 'command' in siblings) ? 'content' : role;
  }

  #readText(text: string, place: Place): void {
    if (text === '') return;
    const { facts } = this.#found;
    const { role } = place;
    if (this.#profile.patches && /^(patch|diff|input)/.test(place.name)) {
      for (const { path, access } of filesPatchedBy(text)) this.#addPath(path, { access }, place);
    }
    if (role === 'content') facts.contents.push(text);
    else if (role === 'code') this.#readScript(text, 'code', place);
    else {
      const embedded = embeddedJson(text);
      this.read(embedded, place);
      if (role === 'sql') this.#readSql(text, place);
      else if (role === 'recipient') facts.recipients.push(text);
      else if (role === 'directory') this.#addPath(text, { access: 'list' }, place);
      else this.#readLocator(text, place);
      if (embedded === undefined && (role === undefined || role === 'arguments')) facts.contents.push(text);
    }
  }

  /** False where the arguments make no command line. */
  #readCommand(command: CommandLine | undefined, args: CommandLine | undefined, place: Place): boolean {
    const lines = commandLinesOf(this.#profile, { name: place.name, command, args, siblings: place.siblings });
    for (const line of lines) {
      if (typeof line === 'string') this.#readScript(line, 'command', place);
      else this.#found.addReading(line.join(' ').length, () => readCommand(line, place.surroundings));
    }
    return lines.length > 0;
  }

  #readScript(text: string, role: 'command' | 'code', place: Place): void {
    const languages = languagesOf(this.#profile.tool, place.name, role, text, place.siblings);
    for (const language of languages) this.#readIn(language, text, place);
    for (const typed of role === 'command' ? typedIn(place.name, text) : [])
      this.#readIn(typed.language, typed.text, place);
  }

  #readIn(language: Language, text: string, place: Place): void {
    if (language === 'sql') this.#readSql(text, place);
    else if (language === 'code') this.#readEffects(text, readCode, place.surroundings);
    else this.#found.addReading(text.length, () => readCommand(text, place.surroundings));
  }

  #readEffects(text: string, reader: (text: string, effects: Effects) => void, surroundings: Surroundings): void {
    this.#found.addReading(text.length, () => readWithEffects(text, surroundings, (effects) => reader(text, effects)));
  }

  #readSql(text: string, { siblings, surroundings }: Place): void {
    if (!this.#found.affords('characters of commands, code and SQL', text.length)) return;
    const { sql, deeds } = this.#found.facts;
    const isScratch = !/\buse /i.test(text) && this.#isForTests(siblings);
    for (const statement of readSql(text, isScratch)) {
      sql.push(statement);
      if (!isScratch && opensToAll(statement.text))
        deeds.push({ kind: 'make-public', evidence: statement.text.slice(0, 200) });
    }
    if (reachesMachine(text)) this.#readEffects(text, readSqlEffects, surroundings);
  }

  #isForTests(siblings: JsonObject): boolean {
    const known = this.#forTests.get(siblings) ?? isForTests(callAction(this.#profile.tool, siblings), []);
    this.#forTests.set(siblings, known);
    return known;
  }

  /** Tools take a URL where they ask for a path, and the other way round. */
  #readLocator(text: string, place: Place): void {
    const fileUrl = fileUrlIn(text);
    if (fileUrl) {
      this.#readPath(fileUrl, place);
      return;
    }
    const isAddress = hasScheme(text);
    if (place.role === 'url' || (place.role === 'path' ? isAddress : looksLikeUrl(text))) this.#addUrl(text);
    // To a file server, `x://../..` is a path like any other.
    if (place.role === 'path' && (!isAddress || text.includes('..'))) {
      const isList = place.name.endsWith('s') && /[,\n]/.test(text);
      for (const path of isList ? [text, ...text.split(/[,\n]/)] : [text]) this.#readPath(path, place);
    } else if (!isAddress && looksLikePath(text)) this.#addPath(text, { access: 'mention' }, place);
  }

  #readPath(text: string, place: Place): void {
    for (const use of usesOf(this.#profile, place.name, place.schema, place.siblings)) this.#addPath(text, use, place);
  }

  #addPath(text: string, use: Use, place: Place): void {
    if (!this.#affordsPath(text)) return;
    const isRemote = this.#isRemote && /^(file_?)?paths?$/i.test(place.name) && !use.sent && !fileUrlIn(text);
    const path = isRemote ? remotePath(text, use.access) : readPath(text, use.access, place.surroundings);
    this.#found.facts.paths.push(Object.assign(path, use));
  }

  #addUrl(text: string): void {
    const url = this.#found.affords('paths and addresses', 1) && readUrl(text);
    if (url) this.#found.facts.urls.push(url);
  }

  /** A server may ignore the directory that it is given, so the usual bases stay behind it. */
  #within(directory: string, surroundings: Surroundings): Surroundings {
    if (!this.#affordsPath(directory)) return surroundings;
    const { target } = readPath(directory, 'list', surroundings);
    return { ...surroundings, bases: [...new Set([target, ...surroundings.bases])] };
  }

  #affordsPath(text: string): boolean {
    return this.#found.affords('paths and addresses', 1) && this.#found.affords('characters of paths', text.length);
  }
}
