import { dirname, isAbsolute } from 'node:path';
import type { FactFinding, Facts, Surroundings } from '../facts/types.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { at } from '../shared/json.ts';
import { printable } from '../shared/terminal.ts';
import { type Store, unlessUnusable } from '../store/store.ts';
import { type Carried, carriedInCommand, carriedInRecipients, carriedInText, carriedInUrls } from './carried.ts';
import { fragmentsOf } from './fragments.ts';
import type { Labels } from './labels.ts';
import { LIFETIME_MS, type Origin, TaintMemory } from './memory.ts';
import { isPartOf } from './project.ts';
import type { Kind } from './rows.ts';
import { SavedPages } from './saved-pages.ts';
import { secretsIn } from './secrets.ts';
import {
  exposureFindings,
  hasSink,
  secretFindings,
  suspectsIn,
  type TaintSubject,
  taintOf,
  untrustedFindings,
} from './sinks.ts';

const NO_ORIGIN: Origin = { server: '', tool: '', location: '', callId: '' };
const MAX_QUERY_LENGTH = 300;
const ORIGIN_LENGTH = 200;

/** Ties what a call carries to the results that any wrapper has seen. */
export class Taint {
  readonly #memory: TaintMemory;
  readonly #pages: SavedPages | undefined;

  /** Without surroundings, no saved file is followed. */
  constructor(state: Store, surroundings?: () => Surroundings) {
    this.#memory = new TaintMemory(state);
    this.#pages = surroundings && new SavedPages(state, surroundings);
  }

  readsSavedPage(facts: Facts): boolean {
    // With no usable store, whatever could act on the text is refused anyway.
    return unlessUnusable(() => this.#pages?.areReadBy(facts)) ?? false;
  }

  findingsFor(subject: TaintSubject, labels: Labels, watchesExposure: boolean): FactFinding[] {
    if (!hasSink(subject.facts, labels)) return [];
    const mayHave = (kind: Kind): boolean => this.#memory.mayHave(kind, subject.now);
    const suspects = mayHave('untrusted') || mayHave('overflow') ? suspectsIn(subject.facts, labels) : [];
    if (suspects.length === 0 && !mayHave('secret')) return [];
    return this.#memory.consult(subject.conversation, subject.now, (view) => [
      ...secretFindings(subject, labels, view),
      ...untrustedFindings(subject, suspects, view),
      ...(watchesExposure ? exposureFindings(labels, view) : []),
    ]);
  }

  /**
   * For a call that passed. What the client came up with by itself stays its own, whichever page names it later.
   */
  noteUse({ facts, now, conversation }: TaintSubject, labels: Labels): void {
    if (labels.untrusted) this.#pages?.noteWritten(facts);
    if (!hasSink(facts, labels)) return;
    const urls = carriedInUrls(facts);
    const checked = [...urls, ...carriedInRecipients(facts), ...facts.commands.flatMap(carriedInCommand)];
    const words = labels.untrusted ? wordsAskedFor(facts) : [];
    if (checked.length + words.length === 0) return;
    const fresh = this.#memory.consult(conversation, now, (view) => {
      // Whether a value is the client's own cannot be told while a result is missing.
      if (view.has('overflow')) return [];
      const isFromPage = (carried: Carried): boolean => taintOf(carried, view, undefined) !== undefined;
      const isFresh = ({ value }: Carried): boolean => now - (view.sourceOf(value)?.seenAt ?? 0) > LIFETIME_MS / 2;
      const asked = words.filter(isFresh);
      const followsLink = asked.length > 0 && urls.some(isFromPage);
      return [...checked.filter(isFresh), ...(followsLink ? [] : asked)].filter((carried) => !isFromPage(carried));
    });
    const values = new Set(fresh.map(({ value }) => value));
    if (values.size > 0) this.#memory.remember('used', { conversation, ...NO_ORIGIN }, values, now);
  }

  /** The client chose the file's name, so the ids in it are its own, though an untrusted result gives them. */
  noteOutputFile(conversation: string | undefined, file: string): void {
    this.#pages?.noteFile(file);
    const ids = carriedInText([file]).flatMap(({ kind, value }) => (kind === 'literal' ? value : []));
    if (ids.length > 0) this.#memory.remember('used', { conversation, ...NO_ORIGIN }, new Set(ids), Date.now());
  }

  /** What the person typed is trusted in that conversation, whether a page names it before or after. */
  noteTyped(conversation: string | undefined, text: string): void {
    this.#memory.rememberTyped(conversation, text);
  }

  /** Committed on return, so other processes know it before the client does. False where there was no room. */
  noteResult(origin: Origin, output: unknown, isUntrusted: boolean, redactor: Redactor): boolean {
    const texts = readableTexts(output);
    if (isUntrusted) this.#pages?.noteNamed(texts);
    const secrets = secretsIn(texts, isUntrusted, redactor);
    // A password that names the folder of its file is that project's name, also to a wrapper that knows no project.
    const folders = !isUntrusted && isAbsolute(origin.location) ? [dirname(origin.location)] : [];
    for (const secret of secrets) if (isPartOf(folders, secret)) secrets.delete(secret);
    if (!isUntrusted && secrets.size === 0) return true;
    const shown = (text: string): string => printable(redactor.text(text, ORIGIN_LENGTH).text);
    const redacted = { ...origin, tool: shown(origin.tool), location: shown(origin.location) };
    const keptSecrets = secrets.size === 0 || this.#memory.remember('secret', redacted, secrets, Date.now());
    return (
      (!isUntrusted || this.#memory.remember('untrusted', redacted, fragmentsOf(texts), Date.now())) && keptSecrets
    );
  }
}

/** Whoever looks up a package by its name has not learnt that name from the answer. */
function wordsAskedFor({ commands, urls, contents }: Facts): Carried[] {
  if (commands.length > 0) return [];
  const queries = [...urls.map(({ href }) => href), ...contents].filter((text) => text.length <= MAX_QUERY_LENGTH);
  const text = queries.join(' ').toLowerCase();
  const words = [...(text.match(/@[\w.-]+\/[\w.-]+/g) ?? []), ...(text.match(/\b[a-z][\w.-]*\w/g) ?? [])];
  // Taken as a package and as a host, so that neither becomes the client's own by a search for another spelling.
  return words.map((value) => ({ value, kind: value.includes('.') ? 'address' : 'package' }));
}

/** Each once, since structured content often repeats the text. Pictures and sound are left out. */
function readableTexts(value: unknown, found: string[] = []): string[] {
  if (typeof value === 'string' && value !== found.at(-1)) found.push(value);
  if (typeof value !== 'object' || value === null) return found;
  const type = at(value, 'type');
  const binary = type === 'image' || type === 'audio' ? at(value, 'data') : at(value, 'uri') && at(value, 'blob');
  for (const member of Object.values(value)) if (member !== binary) readableTexts(member, found);
  return found;
}
