// What the project's lock says of the one server that a wrapper runs. Loaded only where there is a lock.
import { lstatSync } from 'node:fs';
import { readConfigFile } from '../../clients/config-file.ts';
import { serverOf } from '../../clients/entry.ts';
import { findLocations, thisMachine } from '../../clients/locations.ts';
import { type Identify, pinnedName, plainName } from '../../clients/names.ts';
import { startOf } from '../../clients/start.ts';
import { readWrapper } from '../../clients/wrapper.ts';
import { UserError } from '../../shared/errors.ts';
import { INSTRUCTIONS } from '../standing.ts';
import { type LockedServer, lockText, readLock } from './file.ts';
import { isProjectFile, type LockPlace } from './place.ts';
import { type Launched, Portable } from './portable.ts';

export interface Wrapped extends Launched {
  readonly name: string;
  /** Whether `--name` or a variable gave the name. */
  readonly isNamed: boolean;
  readonly identify: Identify;
  isTrusted(path: string, text: string): boolean;
  tell(text: string): void;
}

export type LockVerdict =
  /** `vouched`: it is what a trusted lock holds, to the letter. */
  | { readonly kind: 'agrees' | 'vouched' }
  | { readonly kind: 'differs' | 'unreadable'; readonly locked: string | undefined; readonly isTrusted: boolean };

/** Undefined for a server that is none of a locked project's, such as one of the person's own. */
export function lockFor(places: readonly LockPlace[], wrapped: Wrapped): ServerLock | undefined {
  for (const place of places) {
    const lock = new ServerLock(place, wrapped);
    if (lock.holds) return lock;
  }
  return undefined;
}

export class ServerLock {
  readonly #place: LockPlace;
  readonly #wrapped: Wrapped;
  readonly #names: readonly string[];
  readonly #isListed: boolean;
  /** A server that is started below the project may name either folder as its own. */
  readonly #portables: readonly [Portable, ...Portable[]];
  #stamp: string | undefined;
  /** Undefined while the file cannot be read. */
  #read: { readonly text: string; readonly servers: readonly LockedServer[] } | undefined;
  #isTrusted = false;

  constructor(place: LockPlace, wrapped: Wrapped) {
    this.#place = place;
    this.#wrapped = wrapped;
    ({ names: this.#names, isListed: this.#isListed } = namesInLock(place.folder, wrapped));
    const below = place.folder === process.cwd() ? [] : [new Portable(process.cwd(), wrapped)];
    this.#portables = [new Portable(place.folder, wrapped), ...below];
    this.wasRevised();
  }

  /** A lock that cannot be read may have held any of the project's servers. */
  get holds(): boolean {
    return this.#read ? this.#read.servers.length > 0 : this.#isListed;
  }

  verdictOn(name: string, offered: string): LockVerdict {
    // Instructions that disappear are no change, any more than a tool that does.
    if (name === INSTRUCTIONS && offered === '""') return { kind: 'agrees' };
    if (!this.#read) return { kind: 'unreadable', locked: undefined, isTrusted: false };
    const known = this.#read.servers.flatMap(({ definitions }) => definitions.get(name) ?? []);
    const found = known.flatMap((json) => this.#portables.map((portable) => portable.compare(json, offered)));
    if (found.includes('same')) return { kind: this.#isTrusted ? 'vouched' : 'agrees' };
    if (found.includes('masked')) return { kind: 'agrees' };
    return { kind: 'differs', locked: known[0] && this.#portables[0].filled(known[0]), isTrusted: this.#isTrusted };
  }

  /** Follows the file, and the trust in it. One that is gone goes on holding: git removes a file before it writes it. */
  wasRevised(): boolean {
    const status = lstatSync(this.#place.path, { throwIfNoEntry: false });
    const stamp = status ? `${status.ino} ${status.size} ${status.ctimeMs}` : this.#stamp;
    const isEdited = stamp !== this.#stamp;
    this.#stamp = stamp;
    if (isEdited) this.#load();
    const [text, wasTrusted] = [this.holds ? this.#read?.text : undefined, this.#isTrusted];
    this.#isTrusted = text !== undefined && this.#place.trustedAt.some((path) => this.#wrapped.isTrusted(path, text));
    return isEdited || this.#isTrusted !== wasTrusted;
  }

  #load(): void {
    const { path } = this.#place;
    try {
      const all = readLock(path);
      const servers = all.filter(({ name }) => this.#names.includes(plainName(name)));
      this.#read = { text: lockText(all), servers };
      if (this.#isListed && !this.holds) this.#wrapped.tell(`it is not in ${path}. To add it, run "portcullis lock".`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.#read = undefined;
      this.#wrapped.tell(`${error.message} Restore it, or write it anew with "portcullis lock".`);
    }
  }
}

/**
 * The lock goes by the names of entries, which `protect` and another machine leave as they are. A wrapper's own name
 * may be another, so it looks for its entry. `isListed`: the project's files know it.
 */
function namesInLock(project: string, wrapped: Wrapped): { names: string[]; isListed: boolean } {
  const { name, isNamed, words, identify } = wrapped;
  const machine = { ...thisMachine(), workingDirectory: project };
  const files = findLocations(machine).filter((location) => isProjectFile(location, project));
  const entries = files.map(readConfigFile).flatMap((file) =>
    file.entries.map((entry) => {
      const start = startOf(entry, file, machine);
      const isFilled = typeof start !== 'string' && entry.launch.kind === 'local';
      const server = isFilled ? (readWrapper(start.words)?.server ?? start.words) : serverOf(entry);
      const folder = isFilled ? start.folder : project;
      return { name: plainName(entry.name), pinned: pinnedName(entry), server, folder };
    }),
  );
  const { source } = identify(words, process.cwd());
  const namesakes = entries.filter((entry) => entry.name === plainName(name));
  const own = [
    entries.filter(({ pinned }) => isNamed && pinned === name),
    entries.filter(({ server }) => server.join('\0') === words.join('\0')),
    entries.filter(({ server, folder }) => !isNamed && identify(server, folder).source === source),
    // Where `protect` gave the project's server another name, it did so to tell it from this one.
    namesakes.filter(({ pinned }) => isNamed && pinned === undefined),
  ].find((found) => found.length > 0);
  if (own) return { names: own.map((entry) => entry.name), isListed: true };
  return { names: namesakes.length > 0 ? [] : [plainName(name)], isListed: false };
}
