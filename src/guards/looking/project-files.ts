// A file in a project or a temporary folder that has a secret's name is judged by what it holds.
import { changesFile } from '../../facts/changes.ts';
import { isMissing, mayLookAt, textOf } from '../../facts/disk.ts';
import type { Facts, PathFact, Surroundings } from '../../facts/types.ts';
import { comparable, isInside, isTemporary, placesOf } from '../places.ts';
import { ALWAYS_SECRET, isLogin, isSecretFile, nameOf } from '../secret-files.ts';
import { isHarmlessText, isSettings } from './lines.ts';

const MAX_BYTES = 64 * 1024;
const MAX_FILES = 32;

/** For one call. */
export class ProjectFiles {
  readonly #facts: Facts;
  readonly #surroundings: Surroundings;
  readonly #harmless = new Map<string, boolean>();
  #changed: ReadonlySet<string> | undefined;

  constructor(facts: Facts, surroundings: Surroundings) {
    this.#facts = facts;
    this.#surroundings = surroundings;
  }

  /** Whether nothing secret is shown or lost, though the path has a secret's name. */
  isHarmless(path: PathFact): boolean {
    if (path.remote || this.#surroundings.isRemote || /[*?…]/.test(path.target)) return false;
    const named = path.locations.filter((location) => isSecretFile(comparable(location)));
    if (named.length === 0 || !named.every(mayLookAt) || !this.#isInProject(path.target, named)) return false;
    if (path.sizeOnly) return named.every((location) => this.#isOurs(location));
    const present = named.filter((location) => !isMissing(location));
    if (changesFile(path)) {
      if (!named.every((location) => this.#isOurs(location))) return false;
      return present.length > 0 ? present.every((location) => this.#holdsNoSecret(location)) : this.#mayCreate(path);
    }
    // A relative path has a location under each base, and the server can open only one that is there.
    if (present.length === 0 || path.unsettled || named.some((location) => this.#isChanged(location, path)))
      return false;
    return present.every((location) => this.#isOurs(location) && this.#holdsNoSecret(location));
  }

  /** Nothing is there. A tool that deletes the file all the same may see another disk than we do. */
  #mayCreate({ access, commandIndex, target }: PathFact): boolean {
    const isMain = ALWAYS_SECRET.includes(nameOf(comparable(target)));
    if (commandIndex !== undefined) return access !== 'delete' || !isMain;
    return access === 'write' && (!isMain || this.#facts.contents.some(isSettings));
  }

  /** A link in the project may lead to any file of the home, under any name. */
  #isInProject(target: string, named: readonly string[]): boolean {
    return named.includes(target) || this.#isOurs(target);
  }

  #isOurs(location: string): boolean {
    const path = comparable(location);
    const places = placesOf(this.#surroundings);
    const { home, projects } = places;
    // A tool's own folder in the home is no project, even where it is a root.
    const isProject = (project: string): boolean =>
      isInside(path, project) && (!project.startsWith(`${home}/.`) || project.includes('/worktrees/'));
    return (projects.some(isProject) || isTemporary(path, places)) && !isLogin(path);
  }

  /** By this same call, which may come first. A tool that edits a file reads it too, and shows only what was there. */
  #isChanged(location: string, { commandIndex }: PathFact): boolean {
    if (commandIndex === undefined && this.#facts.commands.length === 0) return false;
    // Commands in separate arguments run in an order that is not known.
    if (this.#facts.commands.length > 1 && this.#facts.unreadIn.length > 0) return true;
    this.#changed ??= new Set(
      this.#facts.paths
        .filter(({ access }) => access === 'write' || access === 'append')
        .flatMap(({ locations }) => locations),
    );
    for (let end = location.length; end > 0; end = location.lastIndexOf('/', end - 1)) {
      if (this.#changed.has(location.slice(0, end))) return true;
    }
    return false;
  }

  #holdsNoSecret(location: string): boolean {
    let isHarmless = this.#harmless.get(location);
    if (isHarmless === undefined) {
      isHarmless = this.#harmless.size < MAX_FILES && holdsNoSecret(location);
      this.#harmless.set(location, isHarmless);
    }
    return isHarmless;
  }
}

/** For a file that has a secret's name. */
export function holdsNoSecret(location: string): boolean {
  const name = nameOf(comparable(location));
  const text = ALWAYS_SECRET.includes(name) ? undefined : textOf(location, MAX_BYTES);
  return text !== undefined && isHarmlessText(text, name);
}
