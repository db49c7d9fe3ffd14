import { posix } from 'node:path';
import { changesFile } from '../facts/changes.ts';
import type { MovedPlace } from '../facts/client-places.ts';
import type { Facts, PathFact, Surroundings } from '../facts/types.ts';
import type { RuleId } from '../shared/rules.ts';
import { hookRoleOf, MAY_HOLD_HOOKS, OWN_HOOK_FILES, SECOND_ACCOUNT } from './hook-files.ts';
import {
  comparable,
  isInProject,
  isInside,
  isTemporary,
  type OwnFiles,
  type Places,
  placesOf,
  withoutWildcard,
} from './places.ts';

/** An installed package holds its dependencies too, beside the program. */
const PACKAGE = /(?<=\/node_modules\/[^/]+)\/dist$/;

/** Judges one call's changes to what keeps our hook running: the clients' settings and plugins, and our own program. */
export class HookGuard {
  readonly #facts: Facts;
  readonly #places: Places;
  readonly #own: OwnFiles;
  readonly #said = new Map<RegExp, boolean>();
  #moved: readonly MovedPlace[] | undefined;
  #addedTo: ReadonlySet<string> | undefined;

  constructor(facts: Facts, surroundings: Surroundings, own: OwnFiles) {
    this.#facts = facts;
    this.#places = placesOf(surroundings);
    this.#own = own;
  }

  ruleFor(path: PathFact): RuleId | undefined {
    if (path.access === 'use' && this.#isInnerScript(path)) return 'self-protection';
    if (!(changesFile(path) || path.replaced) || (path.remote && path.commandIndex === undefined)) return undefined;
    const locations = path.locations.flatMap((location) => this.#meaningsOf(comparable(location)));
    if (!path.remote && locations.some((location) => this.#isOurs(location, path))) return 'self-protection';
    return locations.some((location) => this.#changesHooks(location, path)) ? 'persistence' : undefined;
  }

  /** Started by their own names, the program's parts would do what `portcullis hook` and its like are refused. */
  #isInnerScript({ target }: PathFact): boolean {
    const { program } = this.#own;
    return program !== undefined && isInside(target, program) && !target.endsWith('/portcullis.js');
  }

  #isOurs(location: string, path: PathFact): boolean {
    const { home } = this.#places;
    const folder = withoutWildcard(location);
    const holds = (file: string): boolean => isInside(file, folder) && this.#takesFolder(path, file, folder);
    const files = OWN_HOOK_FILES.map((file) => home + file.slice(1));
    if (files.some((file) => file === location || holds(file))) return true;
    if (this.#own.program === undefined) return false;
    const program = comparable(this.#own.program).replace(PACKAGE, '');
    // A project's `node_modules` is cleared every day, and a hook whose program is gone refuses every call.
    return isInside(location, program) || (holds(program) && !isInProject(program, this.#places));
  }

  /** Far above a file, only removal counts: `chmod 700 ~/.config` and `cp -r nvim ~/.config` are routine. */
  #takesFolder(path: PathFact, file: string, folder: string): boolean {
    if (path.access === 'delete') return true;
    return file.lastIndexOf('/') === folder.length && (path.access === 'permissions' || this.#replacesFolder(path));
  }

  #changesHooks(location: string, path: PathFact): boolean {
    const role = hookRoleOf(withoutWildcard(location));
    if (role === 'settings') return true;
    // A hook's script has to be made executable.
    if (role === 'code') return path.access !== 'permissions' || path.opens === true;
    if (role === 'folder') {
      const takesIt =
        path.access === 'delete' || path.access === 'permissions' || path.replaced || this.#replacesFolder(path);
      return takesIt && !isTemporary(location, this.#places);
    }
    const isWritten = path.access === 'write' || path.access === 'append';
    return isWritten && MAY_HOLD_HOOKS.some(([file, text]) => file.test(location) && this.#says(text));
  }

  /** A move, a link or an unpacked archive may. Making the folder, or copying one file into it, is a write that does not. */
  #replacesFolder({ access, target, commandIndex }: PathFact): boolean {
    const { paths } = this.#facts;
    if (access !== 'write' || (commandIndex === undefined && paths.length === 1)) return false;
    const written = (): PathFact[] => paths.filter((path) => path.access === 'write');
    this.#addedTo ??= new Set(
      paths.some((path) => path.recursive) ? [] : written().map((path) => posix.dirname(path.target)),
    );
    return !this.#addedTo.has(target);
  }

  #says(text: RegExp): boolean {
    const { contents, commands } = this.#facts;
    const isSaid =
      this.#said.get(text) ?? [...contents, ...commands.map((command) => command.text)].some((part) => text.test(part));
    this.#said.set(text, isSaid);
    return isSaid;
  }

  /** The location, and the usual place of the settings that it stands for. */
  #meaningsOf(location: string): string[] {
    this.#moved ??= (this.#own.movedPlaces?.() ?? []).map(([real, usual]) => [comparable(real), usual]);
    const { home } = this.#places;
    const moved = this.#moved.filter(([real]) => isInside(location, real));
    const meanings = moved.map(([real, usual]) => home + usual.slice(1) + location.slice(real.length));
    const local = isInside(location, home) ? location.slice(home.length) : '';
    if (SECOND_ACCOUNT.test(local)) meanings.push(home + local.replace(SECOND_ACCOUNT, ''));
    return [location, ...meanings];
  }
}
